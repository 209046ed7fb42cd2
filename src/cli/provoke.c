/* `provoke` finds conditions under which a failure shows. Its output is the recipe that holds them.
 */
#include "cli/deliver.h"

int command_provoke(const Options *options, GError **error)
{
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Provocation) provocation =
        provoke(&trials, options->recipe, &options->overrides, deliver_file(options), error);
    if (!provocation)
        return FAILED;
    if (deliver_wants_report(options))
        report_provocation(provocation);
    if (!deliver_found_recipe(options, &provocation_schema, provocation, provocation->finding,
                              provocation->recipe, error))
        return FAILED;
    return provocation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}
