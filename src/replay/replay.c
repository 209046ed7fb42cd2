#include "replay/replay.h"

#include "base/text.h"
#include "replay/approval.h"
#include "replay/climb.h"
#include "replay/proof.h"

static bool doubt_differences(Result *result, GError **error)
{
    if (result->changed || !result->directory)
        return true;
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->expected.what.in_ci == IN_CI_FAILED)
            test_result_doubt_difference(test);
    result_conclude(result);
    return result_save(result, error);
}

Result *replay(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    bool needs_proof = !overrides->mode.survey && overrides_name_a_tree(overrides);
    g_autoptr(Result) result =
        needs_proof ? proof_replay(recipe, overrides, error) : climb(recipe, overrides, error);
    return result && doubt_differences(result, error) ? g_steal_pointer(&result) : NULL;
}

Result *replay_trial(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    Overrides trial = *overrides;
    trial.mode.purpose = MAX(trial.mode.purpose, PURPOSE_TRIAL);
    return climb(recipe, &trial, error);
}

bool replay_consent(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return false;
    if (overrides->yes || !task_has_work(task))
        return true;

    /* Finding the sources runs no step, so the executor needs no directory for logs. */
    g_autoptr(Result) unused = result_new();
    g_autoptr(Executor) host = exec_new(NULL);
    g_autoptr(Notes) notes = notes_new(unused, false, exec_announce, host);
    Context context = {task, host, notes};
    g_autoptr(Sources) sources = sources_resolve(&context, error);
    if (!sources)
        return false;
    return approval_obtain(&context, sources, replay_plan, error);
}
