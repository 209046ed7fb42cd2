/* This file sends a result or a comparison everywhere that the options ask. */
#include "base/text.h"
#include "base/yaml.h"
#include "cli/deliver.h"

static bool write_report(const char *path, char *(*render)(const Comparison *),
                         const Comparison *comparison, GError **error)
{
    if (!path)
        return true;
    g_autofree char *text = render(comparison);
    return deliver_text(path, text, error);
}

static bool write_posts(const Options *options, const Comparison *comparison, GError **error)
{
    const Result *cell = report_deciding_cell(comparison);
    const char *text = text_or(cell->recipe_as_run, cell->recipe);
    g_autoptr(Recipe) recipe = NULL;
    if (text) {
        recipe = yaml_parse(&recipe_schema, text, strlen(text), "the result's recipe", error);
        if (!recipe)
            return false;
    }
    Findings found = {recipe, .result = cell};
    if (result_deciding_test(cell))
        found.failure = &result_deciding_test(cell)->expected;
    if (comparison->cells->len > 1)
        found.matrix = comparison;
    return deliver_posts(options, &found, error);
}

static bool write_reports(const Options *options, const Comparison *comparison, GError **error)
{
    if (!write_report(options->html, report_html, comparison, error))
        return false;
    if (!write_report(options->junit, report_junit, comparison, error))
        return false;
    return (!options->markdown && !options->issue) || write_posts(options, comparison, error);
}

int cli_show_result(const Options *options, const Result *result, GError **error)
{
    g_autoptr(Comparison) alone = comparison_new();
    g_ptr_array_add(alone->cells, result_copy(result));
    comparison_conclude(alone);
    if (deliver_wants_report(options))
        report_result(result);
    if (!write_reports(options, alone, error))
        return FAILED;
    if (!deliver_json(options, &result_schema, result, error))
        return FAILED;
    if (options->expect)
        return !text_equal(options->expect, verdict_names[result->verdict]);
    return verdict_exit_status(result->verdict);
}

int cli_show_comparison(const Options *options, const Comparison *comparison, GError **error)
{
    if (deliver_wants_report(options))
        report_comparison(comparison);
    if (!write_reports(options, comparison, error))
        return FAILED;
    if (!deliver_json(options, &comparison_schema, comparison, error))
        return FAILED;
    return comparison_answers(comparison) ? 0 : STATUS_UNANSWERED;
}
