#include "replay/approval.h"

#include "base/text.h"
#include "base/ui.h"
#include "build/origin.h"
#include "source/consent.h"

typedef struct {
    const Task *task;
    const Sources *sources;
    Planner *plan;
} Approval;

static bool ask_if_needed(void *data, GError **error)
{
    const Approval *approval = data;
    const Task *task = approval->task;
    bool takes_artifact = origin_may_be_artifact(task, approval->sources);
    g_auto(GStrv) concerns = NULL;
    if (!consent_list_concerns(task, approval->sources, takes_artifact, &concerns, error))
        return false;
    STRV_EACH (word, task->overrides->unverified)
        strv_addf(&concerns, "the profile does not know %s", *word);
    if (!concerns)
        return true;

    g_autofree char *plan = approval->plan(task->ci, task->overrides, error);
    if (!plan)
        return false;
    g_autofree char *listed = strv_join("; ", concerns);
    const char *repository = text_or(approval->sources->source.name, task->overrides->source);
    ui_note("this would run code from %s, but %s.\n\n%s", text_or(task->recipe->origin, repository),
            listed, plan);
    if (!ui_confirm("Run this plan?"))
        return fail(error, ERROR_CONSENT, "nothing was run: %s. If you trust it, add --yes",
                    listed);
    return true;
}

bool approval_obtain(const Context *context, const Sources *sources, Planner *plan, GError **error)
{
    if (context->task->overrides->yes)
        return true;
    Approval approval = {context->task, sources, plan};
    return exec_chore(context->exec, &(Chore){ask_if_needed, &approval}, error);
}
