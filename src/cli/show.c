/* Sends a result or a comparison everywhere that the options ask. */
#include "cli/cli.h"

static bool write_report(const char *path, char *(*render)(const Comparison *),
                         const Comparison *comparison, GError **error)
{
    g_autofree char *text = path ? render(comparison) : NULL;
    if (text_equal(path, "-"))
        output(stdout, "%s", text);
    return !path || text_equal(path, "-") || file_write(path, text, error);
}

static bool write_files(const Options *options, const Schema *schema, const void *object,
                        const Comparison *comparison, GError **error)
{
    return (!options->output || schema_save_json(schema, object, options->output, error)) &&
           write_report(options->markdown, report_markdown, comparison, error) &&
           write_report(options->html, report_html, comparison, error) &&
           write_report(options->junit, report_junit, comparison, error);
}

static bool report_takes_stdout(const Options *options)
{
    return text_equal(options->markdown, "-") || text_equal(options->html, "-") ||
           text_equal(options->junit, "-");
}

int cli_show_result(const Options *options, const Result *result, GError **error)
{
    g_autoptr(Comparison) alone = comparison_new();
    g_ptr_array_add(alone->cells, result_copy(result));
    comparison_conclude(alone);
    if (!options->json && !report_takes_stdout(options))
        report_result(result);
    if (!write_files(options, &result_schema, result, alone, error))
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&result_schema, result));
    return options->expect ? !text_equal(options->expect, verdict_names[result->verdict])
                           : verdict_exit_status(result->verdict);
}

int cli_show_comparison(const Options *options, const Comparison *comparison, GError **error)
{
    if (!options->json && !report_takes_stdout(options))
        report_comparison(comparison);
    if (!write_files(options, &comparison_schema, comparison, comparison, error))
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&comparison_schema, comparison));
    return comparison_answers(comparison) ? 0 : STATUS_UNANSWERED;
}
