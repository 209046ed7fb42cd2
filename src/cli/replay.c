#include "cli/cli.h"
#include "study/trial.h"

static int show_plan(const Options *options, const Recipe *recipe, GError **error)
{
    g_autofree char *plan = replay_plan(recipe, &options->overrides, error);
    if (plan && options->json)
        output_json(json_pack("{s:o}", "plan", json_text(plan)));
    else if (plan)
        output(stdout, "%s", plan);
    return plan ? 0 : FAILED;
}

int cli_replay(const Options *options, const Recipe *recipe, GError **error)
{
    if (options->dry_run)
        return show_plan(options, recipe, error);
    g_autoptr(Result) result = replay(recipe, &options->overrides, error);
    const char *baseline = options->baseline;
    if (!result || (baseline && !trial_baseline(recipe, &options->overrides,
                                                *baseline ? baseline : NULL, result, error)))
        return FAILED;
    return cli_show_result(options, result, error);
}

int command_replay(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_load_recipe(options, error);
    return recipe ? cli_replay(options, recipe, error) : FAILED;
}
