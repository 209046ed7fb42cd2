#include "steps/excused.h"

#include "base/text.h"
#include "base/ui.h"
#include "source/history.h"
#include "steps/workflow.h"

static GPtrArray *define_steps(const Job *job, const char *clone)
{
    const JobSteps *steps = &job->log->job_steps;
    guint failed = 0;
    ARRAY_EACH (JobStep, step, steps->list)
        failed += step->failed;
    if (failed < 2 || !steps->workspace || !job->repository || !job->commit)
        return NULL;
    g_autoptr(Repository) repository = repository_open(job->repository, clone, NULL);
    g_autoptr(Commit) commit = repository ? history_resolve(repository, job->commit, NULL) : NULL;
    return commit ? workflow_define_steps(steps, repository, commit->tree) : NULL;
}

bool excused_failures_remove(Job *job, const char *clone, GError **error)
{
    g_autoptr(GPtrArray) definitions = job->failures->len ? define_steps(job, clone) : NULL;
    if (!definitions)
        return true;
    const JobSteps *steps = &job->log->job_steps;
    for (guint i = job->failures->len; i-- > 0;) {
        const Failure *failure = job->failures->pdata[i];
        gint64 number = job_steps_find_line(steps, failure->fault.line);
        if (!number || !((const StepDefinition *)definitions->pdata[number - 1])->may_fail)
            continue;
        g_autofree char *title = job_step_title(steps->list->pdata[number - 1]);
        ui_note_once("the step `%s` may fail, so what failed there is left out; --test takes it",
                     title);
        g_ptr_array_remove_index(job->failures, i);
    }
    if (job->failures->len)
        return true;
    return fail(error, ERROR_UNANSWERED,
                "the job failed in another step, for a reason that cirepro does not recognise");
}
