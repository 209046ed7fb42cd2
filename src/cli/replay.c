/* `replay` and `run` are one command: it runs a recipe, and gives a verdict. */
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
    if (options->recipe->failures->len)
        return replay_and_show(options, options->recipe, error);
    g_autoptr(Result) result = result_unanswered(options->recipe, NOTHING_TO_REPRODUCE);
    return deliver_result(options, result, error);
}
