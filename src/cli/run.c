/* The command `run` writes the recipe for a failed job, and replays it at once. */
#include "cli/cli.h"

int command_run(const Options *options, GError **error)
{
    g_autoptr(Job) job = cli_load_job(options, error);
    if (!job)
        return FAILED;
    g_autoptr(Recipe) recipe = cli_distil(options, job, error);
    if (!recipe)
        return FAILED;
    if (recipe->failures->len)
        return cli_replay(options, recipe, error);
    g_autoptr(Result) result =
        replay_unanswered(recipe, "no failure is in this log; --test names a test to run anyway");
    return cli_show_result(options, result, error);
}
