#include "cli/cli.h"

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
    g_auto(GStrv) toolchains =
        options->toolchains ? g_strsplit(options->toolchains, ",", -1) : NULL;
    BisectRequest request = {options->good, options->bad, toolchains, options->nightlies,
                             options->confidence};
    g_autoptr(Recipe) recipe =
        check_request(options, toolchains, error) ? cli_load_recipe(options, error) : NULL;
    g_autoptr(Bisection) bisection =
        recipe ? bisect(recipe, &options->overrides, &request, error) : NULL;
    if (!bisection)
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&bisection_schema, bisection));
    else
        report_bisection(bisection);
    return bisection->first_bad ? 0 : STATUS_UNANSWERED;
}
