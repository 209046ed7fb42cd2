/* `bisect` finds the first commit or toolchain with a failure. */
#include "cli/deliver.h"

static bool check_request(const Options *options, char *const *toolchains, GError **error)
{
    if (!options->good == !toolchains)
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
    if (!check_request(options, toolchains, error))
        return FAILED;
    const Recipe *recipe = options->recipe;
    BisectRequest request = {options->good, options->bad, toolchains, options->nightlies,
                             options->confidence};
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Bisection) bisection = bisect(&trials, recipe, &options->overrides, &request, error);
    if (!bisection)
        return FAILED;
    const Failure *failure = deliver_failure_of(recipe, bisection->held.what.name);
    saved_findings_keep_bisection(recipe, failure, bisection);

    if (deliver_wants_report(options))
        report_bisection(bisection);
    if (!deliver_study(options, (Findings){recipe, .failure = failure, .bisection = bisection},
                       error))
        return FAILED;
    if (!deliver_json(options, &bisection_schema, bisection, error))
        return FAILED;
    return bisection->first_bad ? 0 : STATUS_UNANSWERED;
}
