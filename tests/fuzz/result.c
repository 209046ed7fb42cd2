/* A result that opens can be shown in every report. */
#include "fuzz.h"
#include "report/report.h"

static void fuzz(const char *text, size_t length)
{
    g_autoptr(json_t) json = json_loadb(text, length, 0, NULL);
    Result *result = json ? schema_read_json(&result_schema, json, "result", NULL) : NULL;
    if (!result)
        return;
    g_autoptr(Comparison) comparison = comparison_new();
    g_ptr_array_add(comparison->cells, result);
    for (int cells = 1; cells <= 2; cells++) {
        comparison_conclude(comparison);
        g_free(
            report_comment(&(Findings){.result = result, .matrix = cells > 1 ? comparison : NULL}));
        g_free(report_html(comparison));
        g_free(report_junit(comparison));
        g_ptr_array_add(comparison->cells, result_copy(result));
    }
}
