#include "steps/excused.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/own_steps.h"
#include "source/history.h"
#include "steps/workflow.h"

/* The workflow is fetched only if it could choose between two steps. A step that merely reports an
 * earlier one's failures, as upstream's do, is no reason. */
static bool has_choice(const Job *job)
{
    const JobSteps *steps = &job->log->job_steps;
    gint64 first = 0;
    ARRAY_EACH (Failure, failure, job->failures) {
        gint64 number = job_steps_find_line(steps, failure->fault.line);
        if (first && number != first)
            return true;
        first = number;
    }
    return own_steps_are_known(job) && job->log->step_failures->len + (first > 0) > 1;
}

static GPtrArray *define_steps(const Job *job, const char *clone)
{
    const JobSteps *steps = &job->log->job_steps;
    if (!has_choice(job) || !steps->workspace || !job->repository || !job->commit)
        return NULL;
    g_autoptr(Repository) repository = repository_open(job->repository, clone, NULL);
    g_autoptr(Commit) commit = repository ? history_resolve(repository, job->commit, NULL) : NULL;
    return commit ? workflow_define_steps(steps, repository, commit->tree) : NULL;
}

static void remove_excused(GPtrArray *failures, const JobSteps *steps, const GPtrArray *definitions)
{
    for (guint i = failures->len; definitions && i-- > 0;) {
        const Failure *failure = failures->pdata[i];
        gint64 number = job_steps_find_line(steps, failure->fault.line);
        if (!number || !((const StepDefinition *)definitions->pdata[number - 1])->may_fail)
            continue;
        g_autofree char *title = job_step_title(steps->list->pdata[number - 1]);
        ui_note_once("the step `%s` may fail, so what failed there is left out; --test takes it",
                     title);
        g_ptr_array_remove_index(failures, i);
    }
}

bool excused_failures_remove(Job *job, const char *clone, GError **error)
{
    GPtrArray *of_steps = job->log->step_failures;
    bool had_failures = job->failures->len;
    g_autoptr(GPtrArray) definitions = define_steps(job, clone);
    remove_excused(job->failures, &job->log->job_steps, definitions);
    if (job->failures->len)
        return true;
    remove_excused(of_steps, &job->log->job_steps, definitions);
    if (of_steps->len && own_steps_are_known(job))
        g_ptr_array_add(job->failures, failure_copy(of_steps->pdata[0]));
    if (job->failures->len || !had_failures)
        return true;
    return fail(error, ERROR_UNANSWERED,
                "the job failed in another step, for a reason that cirepro does not recognise");
}
