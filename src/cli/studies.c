/* The commands that search by trials. `bisect` finds the first commit or toolchain with a failure.
 * `explain` finds the factors that it needs, and `provoke` the conditions under which it shows; the
 * output of each of those two is a recipe. */
#include "base/limits.h"
#include "base/ui.h"
#include "cli/deliver.h"
#include "cli/last_recipe.h"
#include "recipe/saved.h"

/* The recipe's failure of that test, or else its first. */
static const Failure *failure_of(const Recipe *recipe, const char *test)
{
    ARRAY_EACH (Failure, failure, recipe->failures)
        if (text_equal(failure->what.name, test))
            return failure;
    return recipe->failures->pdata[0];
}

/* Obeys --markdown and --issue. The recipe in a post gains the typed options. */
static bool deliver_study(const Options *options, Findings found, GError **error)
{
    if (!options->markdown && !options->issue)
        return true;
    g_autofree char *text = saved_dump(found.recipe, &options->overrides, error);
    if (!text)
        return false;
    g_autoptr(Recipe) as_run = recipe_parse(text, strlen(text), "the recipe", error);
    found.recipe = as_run;
    found.overrides = &options->overrides;
    return as_run && deliver_posts(options, &found, error);
}

/* Obeys --json and `-o -`, for a study that saved a recipe at `path`, which may be NULL. When that
 * is printed, the finding becomes a note. */
static bool deliver_found_recipe(const Options *options, const Schema *schema, const void *object,
                                 const char *finding, const char *path, GError **error)
{
    if (options->json)
        output_json(schema_to_json(schema, object));
    if (options->json || !text_equal(options->output, "-"))
        return true;
    ui_note("%s", finding);
    g_autofree char *text = path ? file_read(path, LIMIT_YAML_BYTES, NULL, error) : NULL;
    if (text)
        output_yaml(text);
    return text || !path;
}

static bool check_bisect_options(const Options *options, char *const *toolchains, GError **error)
{
    if (options->good && toolchains)
        return fail(error, ERROR_USAGE,
                    "give a commit that passes with --good, or a list with --toolchains; not both");
    if (options->overrides.budget > 0)
        return fail(
            error, ERROR_USAGE,
            "a budget would cut short the runs that make a step good; lower --confidence instead");
    if (options->overrides.from == FROM_ARTIFACT || options->overrides.from == FROM_NIGHTLY)
        return fail(error, ERROR_USAGE,
                    "one prebuilt toolchain cannot stand for many commits; see --nightlies");
    STRV_EACH (directory, toolchains)
        if (!g_file_test(*directory, G_FILE_TEST_IS_DIR))
            return fail(error, ERROR_USAGE, "--toolchains: '%s' is not a directory", *directory);
    return true;
}

int command_bisect(const Options *options, GError **error)
{
    g_auto(GStrv) toolchains = NULL;
    if (options->toolchains)
        toolchains = g_strsplit(options->toolchains, ",", -1);
    if (!check_bisect_options(options, toolchains, error))
        return FAILED;
    const Recipe *recipe = options->recipe;
    BisectRequest request = {options->good, options->bad, toolchains, options->nightlies,
                             options->confidence};
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Bisection) bisection = bisect(&trials, recipe, &options->overrides, &request, error);
    if (!bisection)
        return FAILED;
    const Failure *failure = failure_of(recipe, bisection->held.what.name);
    if (bisection->first_bad || bisection->range)
        saved_findings_keep(recipe, failure, &bisection_schema, bisection);

    if (deliver_wants_report(options))
        report_bisection(bisection);
    if (!deliver_study(options, (Findings){recipe, .failure = failure, .bisection = bisection},
                       error))
        return FAILED;
    if (!deliver_json(options, &bisection_schema, bisection, error))
        return FAILED;
    return bisection->first_bad ? 0 : STATUS_UNANSWERED;
}

int command_explain(const Options *options, GError **error)
{
    const Recipe *recipe = options->recipe;
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Explanation) explanation =
        explain(&trials, recipe, &options->overrides, deliver_file(options), error);
    if (!explanation)
        return FAILED;

    /* Of several tests, the one that was explained is the one that the reduced recipe kept. */
    g_autoptr(Recipe) reduced = NULL;
    if (explanation->recipe)
        reduced = recipe_load(explanation->recipe, NULL);
    const Failure *failure = recipe->failures->pdata[0];
    if (reduced)
        failure = failure_of(recipe, ((const Failure *)reduced->failures->pdata[0])->what.name);
    if (deliver_is_of_ci_code(options) && explanation->verdict != VERDICT_INCONCLUSIVE)
        saved_findings_keep(recipe, failure, &explanation_schema, explanation);

    if (deliver_wants_report(options))
        report_explanation(explanation);
    if (!deliver_study(options, (Findings){recipe, .failure = failure, .explanation = explanation},
                       error))
        return FAILED;
    if (!deliver_found_recipe(options, &explanation_schema, explanation, explanation->finding,
                              explanation->recipe, error))
        return FAILED;
    return explanation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}

int command_provoke(const Options *options, GError **error)
{
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Provocation) provocation =
        provoke(&trials, options->recipe, &options->overrides, deliver_file(options), error);
    if (!provocation)
        return FAILED;
    if (provocation->recipe)
        last_recipe_keep_file(provocation->recipe);
    if (deliver_wants_report(options))
        report_provocation(provocation);
    if (!deliver_found_recipe(options, &provocation_schema, provocation, provocation->finding,
                              provocation->recipe, error))
        return FAILED;
    return provocation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}
