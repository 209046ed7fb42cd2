#include "cli/deliver.h"

#include "base/ui.h"
#include "recipe/saved.h"
#include "report/issue.h"

bool deliver_is_stdout(const char *path)
{
    return text_equal(path, "-");
}

bool deliver_wants_report(const Options *options)
{
    const char *const paths[] = {options->output, options->markdown, options->issue, options->html,
                                 options->junit};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (deliver_is_stdout(paths[i]))
            return false;
    return !options->json;
}

bool deliver_text(const char *path, const char *text, GError **error)
{
    if (!path)
        return true;
    if (!deliver_is_stdout(path))
        return file_write(path, text, error);
    output(stdout, "%s", text);
    return true;
}

bool deliver_json(const Options *options, const Schema *schema, const void *object, GError **error)
{
    bool to_stdout = deliver_is_stdout(options->output);
    if (options->output && !to_stdout && !schema_save_json(schema, object, options->output, error))
        return false;
    if (options->json || to_stdout)
        output_json(schema_to_json(schema, object));
    return true;
}

static bool write_issue(const Options *options, const Findings *findings, GError **error)
{
    g_autoptr(Issue) issue = issue_new(findings);
    if (!deliver_text(options->issue, issue->text, error))
        return false;
    if (!issue->link)
        ui_note("the recipe names no repository, so there is no link to file the report");
    else if (deliver_wants_report(options))
        output(stdout, "\nThis link opens the form, filled in:\n%s\n", issue->link);
    else
        ui_note("this link opens the form, filled in: %s", issue->link);
    return true;
}

bool deliver_issue(const Options *options, const Findings *found, GError **error)
{
    if (!found->recipe || !found->failure) {
        ui_note("there is no failure to report, so %s is not written", options->issue);
        return true;
    }
    g_autoptr(Dossier) earlier = dossier_open(found->recipe, found->failure);
    Findings all = *found;
    all.triaged = all.triaged ? all.triaged : earlier->triaged;
    all.matrix = all.matrix ? all.matrix : earlier->matrix;
    all.explanation = all.explanation ? all.explanation : earlier->explanation;
    all.bisection = all.bisection ? all.bisection : earlier->bisection;
    return write_issue(options, &all, error);
}

bool deliver_posts(const Options *options, const Findings *found, GError **error)
{
    if (options->markdown) {
        g_autofree char *comment = report_comment(found);
        if (!deliver_text(options->markdown, comment, error))
            return false;
    }
    return !options->issue || deliver_issue(options, found, error);
}

bool deliver_study(const Options *options, Findings found, GError **error)
{
    if (!options->markdown && !options->issue)
        return true;
    g_autofree char *text = saved_dump(found.recipe, &options->overrides);
    if (!saved_remember(text, &options->overrides, error))
        return false;
    g_autoptr(Recipe) as_run = recipe_parse(text, strlen(text), "the recipe", error);
    found.recipe = as_run;
    found.overrides = &options->overrides;
    return as_run && deliver_posts(options, &found, error);
}

bool deliver_is_of_ci_code(const Options *options)
{
    const Overrides *overrides = &options->overrides;
    return !overrides->patch && !overrides->working_tree && !overrides->rev;
}

const Failure *deliver_failure_of(const Recipe *recipe, const char *test)
{
    ARRAY_EACH (Failure, failure, recipe->failures)
        if (text_equal(failure->test, test))
            return failure;
    return recipe->failures->pdata[0];
}
