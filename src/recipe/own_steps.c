#include "recipe/own_steps.h"

#include "base/text.h"

#define MOST_SECONDS 1000000

static char *digest_of_settings(const Recipe *recipe)
{
    g_auto(GStrv) parts = g_strdupv(recipe->configure.args);
    char *const *lists[] = {recipe->configure.environment, recipe->environment,
                            recipe->job_environment, recipe->lit,
                            WORDS(text_or(recipe->compiler.cxx, ""))};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        strv_extend(&parts, lists[i]);
    g_autofree char *all = strv_join("\n", parts);
    return text_digest(all);
}

bool own_steps_agree(const Recipe *recipe)
{
    g_autofree char *digest = digest_of_settings(recipe);
    return text_equal(digest, recipe->steps.agree_with);
}

/* Returns whether any step checks the project out. */
static bool mark_project(JobSteps *steps, const Source *project)
{
    bool found = false;
    ARRAY_EACH (JobStep, step, steps->list) {
        if (!project->commit || !text_equal(step->checkout.commit, project->commit))
            continue;
        text_set(&step->checkout.commit, NULL);
        strv_replace(&step->checkout.parents, NULL);
        found = true;
    }
    return found;
}

static bool all_scripts_have(const JobSteps *steps, const char *entry)
{
    ARRAY_EACH (JobStep, step, steps->list)
        if (step->run && !strv_has(step->environment, entry))
            return false;
    return true;
}

static void say_common_things_once(JobSteps *steps)
{
    ARRAY_EACH (JobStep, step, steps->list)
        STRV_EACH (entry, step->environment)
            if (all_scripts_have(steps, *entry))
                strv_add_once(&steps->environment, *entry);
    ARRAY_EACH (JobStep, step, steps->list) {
        STRV_EACH (entry, steps->environment)
            strv_remove(step->environment, *entry);
        if (text_equal(step->shell, USUAL_SHELL))
            text_set(&step->shell, NULL);
    }
}

/* What another job built is not made by these steps, so no change would reach it. */
bool own_steps_are_known(const Job *job)
{
    const JobSteps *steps = &job->log->job_steps;
    return steps->workspace && steps->list->len && text_equal(job->os, "linux") &&
           !job->log->toolchain_used && !job->build_log;
}

void own_steps_distil(Recipe *recipe, const Job *job)
{
    g_autoptr(JobSteps) steps = job_steps_copy(&job->log->job_steps);
    gint64 last = 0;
    ARRAY_EACH (Failure, failure, recipe->failures)
        last = MAX(last, failure->what.ci_run.step);
    g_ptr_array_set_size(steps->list, (gint)last);
    if (!own_steps_are_known(job) || !mark_project(steps, &recipe->source)) {
        ARRAY_EACH (Failure, failure, recipe->failures)
            failure->what.ci_run.step = 0;
        return;
    }
    /* A step that ran out of time has no exit code. */
    ARRAY_EACH (Failure, failure, recipe->failures)
        if (failure->what.ci_run.step)
            ((JobStep *)steps->list->pdata[failure->what.ci_run.step - 1])->failed = true;
    say_common_things_once(steps);
    steps->agree_with = digest_of_settings(recipe);
    schema_assign(&job_steps_schema, &recipe->steps, steps);
}

static bool a_script_sets(const JobSteps *steps, char *const *entries)
{
    STRV_EACH (entry, entries) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *assignment = g_strconcat(name, "=", NULL);
        ARRAY_EACH (JobStep, step, steps->list)
            if (text_has(step->run, assignment) || text_after(name, "lit."))
                return true;
    }
    return false;
}

const char *own_steps_obstacle(const Recipe *recipe, const Overrides *overrides)
{
    if (!recipe->steps.list->len || !recipe->steps.workspace)
        return "the recipe has none of CI's steps: they come from the whole log of a Linux job on "
               "GitHub that builds what it tests";
    if (overrides->options || overrides->without || overrides->compiler || overrides->toolchain ||
        overrides->from)
        return "CI's steps choose their own options, compiler and toolchain; edit them in the "
               "recipe";
    if (overrides->build)
        return "CI's steps make a build tree of their own; leave out --build";
    if (a_script_sets(&recipe->steps, overrides->environment) ||
        a_script_sets(&recipe->steps, overrides->unset))
        return "one of CI's scripts sets that variable itself; edit it in the recipe";
    if (overrides_are_for_visit(overrides))
        return "CI's steps have no one command to open a shell or make a bundle for";
    return NULL;
}

gint64 own_steps_seconds(const Recipe *recipe)
{
    gint64 seconds = 0;
    ARRAY_EACH (JobStep, step, recipe->steps.list)
        if (step->run)
            seconds += MIN(step->seconds, MOST_SECONDS);
    return seconds;
}
