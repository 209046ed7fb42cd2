#include "cli/deliver.h"

#include "base/ui.h"
#include "base/yaml.h"

static bool is_stdout(const char *path)
{
    return text_equal(path, "-");
}

const char *deliver_file(const Options *options)
{
    return is_stdout(options->output) ? NULL : options->output;
}

bool deliver_wants_report(const Options *options)
{
    const char *const paths[] = {options->output, options->markdown, options->issue, options->html,
                                 options->junit};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (is_stdout(paths[i]))
            return false;
    return !options->json;
}

bool deliver_text(const char *path, const char *text, GError **error)
{
    if (!path)
        return true;
    if (!is_stdout(path))
        return file_write(path, text, error);
    output(stdout, "%s", text);
    return true;
}

bool deliver_json(const Options *options, const Schema *schema, const void *object, GError **error)
{
    if (deliver_file(options) && !schema_save_json(schema, object, options->output, error))
        return false;
    if (options->json || is_stdout(options->output))
        output_json(schema_to_json(schema, object));
    return true;
}

int deliver_plan(const Options *options, char *plan)
{
    g_autofree char *text = plan;
    if (!text)
        return FAILED;
    if (options->json)
        output_json(json_pack("{s:o}", "plan", json_text(text)));
    else
        output(stdout, "%s", text);
    return 0;
}

bool deliver_issue(const Options *options, const Findings *found, GError **error)
{
    if (!found->recipe || !found->failure) {
        ui_note("there is no failure to report, so %s is not written", options->issue);
        return true;
    }
    const Recipe *recipe = found->recipe;
    const Failure *failure = found->failure;
    g_autoptr(TriagedFailure) triaged = saved_finding(recipe, failure, &triaged_failure_schema);
    g_autoptr(Comparison) matrix = saved_finding(recipe, failure, &comparison_schema);
    g_autoptr(Explanation) explanation = saved_finding(recipe, failure, &explanation_schema);
    g_autoptr(Bisection) bisection = saved_finding(recipe, failure, &bisection_schema);
    Findings all = *found;
    all.triaged = all.triaged ? all.triaged : triaged;
    all.matrix = all.matrix ? all.matrix : matrix;
    all.explanation = all.explanation ? all.explanation : explanation;
    all.bisection = all.bisection ? all.bisection : bisection;

    g_autofree char *link = NULL;
    g_autofree char *text = report_issue(&all, &link);
    if (!deliver_text(options->issue, text, error))
        return false;
    if (!link)
        ui_note("the recipe names no repository, so there is no link to file the report");
    else if (deliver_wants_report(options))
        output(stdout, "\nThis link opens the form, filled in:\n%s\n", link);
    else
        ui_note("this link opens the form, filled in: %s", link);
    return true;
}

bool deliver_posts(const Options *options, const Findings *found, GError **error)
{
    g_autofree char *comment = options->markdown ? report_comment(found) : NULL;
    return deliver_text(options->markdown, comment, error) &&
           (!options->issue || deliver_issue(options, found, error));
}

bool deliver_is_of_ci_code(const Options *options)
{
    const Overrides *overrides = &options->overrides;
    return !overrides->patch && !overrides->working_tree && !overrides->rev;
}

/* A post shows in full the first cell with the weightiest verdict. */
static const Result *deciding_cell(const Comparison *comparison)
{
    const Result *deciding = comparison->cells->pdata[0];
    ARRAY_EACH (Result, cell, comparison->cells)
        if (verdict_outranks(cell->verdict, deciding->verdict))
            deciding = cell;
    return deciding;
}

static bool write_posts(const Options *options, const Comparison *comparison, GError **error)
{
    const Result *cell = deciding_cell(comparison);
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
    g_autofree char *html = options->html ? report_html(comparison) : NULL;
    g_autofree char *junit = options->junit ? report_junit(comparison) : NULL;
    if (!deliver_text(options->html, html, error) || !deliver_text(options->junit, junit, error))
        return false;
    return (!options->markdown && !options->issue) || write_posts(options, comparison, error);
}

int deliver_result(const Options *options, const Result *result, GError **error)
{
    g_autoptr(Comparison) alone = comparison_new();
    g_ptr_array_add(alone->cells, result_copy(result));
    comparison_conclude(alone);
    if (deliver_wants_report(options))
        report_result(result);
    if (!write_reports(options, alone, error) ||
        !deliver_json(options, &result_schema, result, error))
        return FAILED;
    if (options->expect)
        return !text_equal(options->expect, verdict_names[result->verdict]);
    return verdict_exit_status(result->verdict);
}

int deliver_comparison(const Options *options, const Comparison *comparison, GError **error)
{
    if (deliver_wants_report(options))
        report_comparison(comparison);
    if (!write_reports(options, comparison, error) ||
        !deliver_json(options, &comparison_schema, comparison, error))
        return FAILED;
    return comparison_answers(comparison) ? 0 : STATUS_UNANSWERED;
}
