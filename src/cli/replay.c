/* `replay` runs a recipe. `run` first makes one from a log. */
#include "base/text.h"
#include "cli/deliver.h"
#include "study/baseline.h"

static int replay_and_show(const Options *options, const Recipe *recipe, GError **error)
{
    if (options->dry_run)
        return deliver_plan(options, replay_plan(recipe, &options->overrides, error));
    g_autoptr(Result) result = replay(recipe, &options->overrides, error);
    if (!result)
        return FAILED;
    g_auto(Trials) trials = {replay_trial};
    const char *rev = text_equal(options->baseline, "") ? NULL : options->baseline;
    if (options->baseline &&
        !baseline_add(&trials, recipe, &options->overrides, rev, result, error))
        return FAILED;
    return deliver_result(options, result, error);
}

int command_replay(const Options *options, GError **error)
{
    return replay_and_show(options, options->recipe, error);
}

int command_run(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_distil(options, error);
    if (!recipe)
        return FAILED;
    if (recipe->failures->len)
        return replay_and_show(options, recipe, error);
    g_autoptr(Result) result = result_unanswered(
        recipe, "this log names nothing to reproduce; --test names a test to run anyway");
    return deliver_result(options, result, error);
}
