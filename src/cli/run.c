#include "cli/cli.h"

int command_run(const Options *options, GError **error)
{
    g_autoptr(Job) job = cli_load_job(options, error);
    g_autoptr(Recipe) recipe = job ? cli_distil(options, job, error) : NULL;
    if (!recipe)
        return FAILED;
    if (recipe->failures->len)
        return cli_replay(options, recipe, error);
    g_autoptr(Result) result =
        replay_unanswered(recipe, "no failure is in this log; --test names a test to run anyway");
    return cli_show_result(options, result, error);
}
