#include "build/ninja.h"

#include "base/text.h"
#include "build/machine.h"

/* A check-* target builds a suite's tools and then runs it. These tell lit to run nothing. */
static char *const without_tests[] = {"LIT_FILTER=^$", "LIT_OPTS=--allow-empty-runs", NULL};

static GStrv ninja_command(const Task *task, const BuildTree *tree, char *const *targets)
{
    gint64 jobs = task->overrides->jobs;
    if (!jobs)
        jobs = machine_build_jobs(task->profile);
    GStrv argv = g_strdupv(WORDS("ninja", "-C", tree->directory));
    strv_addf(&argv, "-j%" G_GINT64_FORMAT, jobs);
    strv_extend(&argv, targets);
    return argv;
}

static Step build_step(char *const *argv, char *const *targets)
{
    Step step = {.label = "build", .doing = "building", .argv = argv};
    STRV_EACH (target, targets)
        if (text_after(*target, "check"))
            step.variables = without_tests;
    return step;
}

Observation *ninja_build(const Context *context, const BuildTree *tree, char *const *targets,
                         const char *sought, GError **error)
{
    /* Each build is sized to the whole machine, so builds take turns. */
    g_autofree char *processors = g_strconcat("the processors of ", g_get_host_name(), NULL);
    g_autoptr(Lock) turn = NULL;
    if (!exec_lock(context->exec, processors, LOCK_EXCLUSIVE, &turn, error))
        return NULL;

    g_auto(GStrv) argv = ninja_command(context->task, tree, targets);
    Step step = build_step(argv, targets);
    g_autoptr(StepOutput) output = exec_run(context->exec, &step, error);
    if (!output)
        return NULL;
    if (output->status != 0)
        return build_observe_break(output, RUNNER_BUILD, sought, error);
    return observation_new(OUTCOME_PASSED, output->text);
}

typedef struct {
    const BuildTree *tree;
    char *const *wanted;
    GStrv present;
} Selection;

static bool select_present(void *data, G_GNUC_UNUSED GError **error)
{
    Selection *selection = data;
    if (!build_tree_has_target(selection->tree, selection->wanted[0]))
        text_set(&selection->present[0], "all");
    STRV_EACH (target, selection->wanted + 1)
        if (build_tree_has_target(selection->tree, *target))
            strv_add_once(&selection->present, *target);
    return true;
}

/* A script cannot know which targets exist, so it tries each and lets it fail. */
static char *script_for_optional(const Context *context, const BuildTree *tree,
                                 char *const *targets)
{
    g_auto(GStrv) lines = NULL;
    STRV_EACH (target, targets) {
        g_auto(GStrv) argv = ninja_command(context->task, tree, WORDS(*target));
        Step step = build_step(argv, WORDS(*target));
        g_autofree char *line = exec_spell(context->exec, &step);
        strv_addf(&lines, "%s || true", line);
    }
    if (!lines)
        return NULL;
    return strv_join("\n", lines);
}

Observation *ninja_build_those_present(const Context *context, const BuildTree *tree,
                                       char *const *targets, GError **error)
{
    Selection selection = {tree, targets, g_strdupv(WORDS(targets[0]))};
    g_autofree char *script = script_for_optional(context, tree, targets + 1);
    exec_chore(context->exec, &(Chore){select_present, &selection, .script = script}, NULL);
    g_auto(GStrv) present = selection.present;
    return ninja_build(context, tree, present, NULL, error);
}
