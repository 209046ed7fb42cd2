#include "toolchain/ninja.h"

#include "base/text.h"
#include "toolchain/machine.h"
#include "toolchain/path_list.h"
#include "toolchain/targets.h"

/* A check-* target builds a suite's tools and then runs it. A script cannot take it
 * apart, so these tell lit to run nothing. */
static char *const without_tests[] = {"LIT_FILTER=^$", "LIT_OPTS=--allow-empty-runs", NULL};

gint64 ninja_jobs(const Task *task)
{
    if (task->overrides->jobs)
        return task->overrides->jobs;
    return machine_build_jobs(task->profile);
}

GStrv ninja_command(const Task *task, const BuildTree *tree, char *const *targets)
{
    GStrv argv = g_strdupv(WORDS("ninja", "-C", tree->directory));
    strv_addf(&argv, "-j%" G_GINT64_FORMAT, ninja_jobs(task));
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

static Observation *run_ninja(const Context *context, const Step *step, const char *sought,
                              GError **error)
{
    /* Each build is sized to the whole machine, so builds take turns. */
    g_autofree char *processors = g_strconcat("the processors of ", g_get_host_name(), NULL);
    g_autoptr(Lock) turn = NULL;
    if (!exec_lock(context->exec, processors, LOCK_EXCLUSIVE, &turn, error))
        return NULL;

    g_autoptr(StepOutput) output = exec_run(context->exec, step, error);
    if (!output)
        return NULL;
    if (output->status != 0)
        return build_observe_break(output, PHASE_BUILD, sought, error);
    return observation_new(OUTCOME_PASSED, output->text);
}

Observation *ninja_build(const Context *context, const BuildTree *tree, char *const *targets,
                         const char *sought, GError **error)
{
    g_autofree char *record = g_strconcat(tree->directory, LAST_TARGETS, NULL);
    g_autofree char *lines = strv_join("\n", targets);
    if (!exec_write_own_file(context->exec, record, lines, error))
        return NULL;

    g_auto(GStrv) argv = ninja_command(context->task, tree, targets);
    Step step = build_step(argv, targets);
    g_auto(GStrv) variables = g_strdupv((char **)step.variables);
    STRV_EACH (entry, context->task->recipe->configure.environment)
        strv_take(&variables, build_tree_fill_placeholders(tree, *entry));
    step.variables = variables;
    return run_ninja(context, &step, sought, error);
}

Observation *ninja_build_standalone(const Context *context, const char *directory,
                                    char *const *environment, const char *target, GError **error)
{
    g_autofree char *jobs = g_strdup_printf("-j%" G_GINT64_FORMAT, ninja_jobs(context->task));
    Step step = {.label = "build-tests",
                 .doing = "building the tests",
                 .argv = WORDS("ninja", "-C", directory, jobs, target),
                 .environment = environment};
    return run_ninja(context, &step, target, error);
}

GStrv ninja_last_targets(const BuildTree *tree)
{
    return path_list_read_in_order(tree->directory, LAST_TARGETS);
}

/* This holds the arguments and the result of the chores below. */
typedef struct {
    const BuildTree *tree;
    char *const *wanted;
    char *const *required;
    GStrv chosen;
    char *const *checks;
} Selection;

static bool select_present(void *data, GError **error)
{
    Selection *selection = data;
    const char *directory = selection->tree->directory;
    g_autoptr(Graph) graph = graph_read(directory, error);
    if (!graph)
        return false;
    strv_replace(&selection->chosen,
                 targets_resolve(graph, selection->wanted, selection->required, selection->checks));
    return targets_remove_others(graph, directory, selection->chosen, error);
}

static bool select_local_name(void *data, GError **error)
{
    Selection *selection = data;
    g_autoptr(Graph) graph = graph_read(selection->tree->directory, error);
    if (!graph)
        return false;
    text_take(&selection->chosen[0], targets_local_name(graph, selection->wanted[0]));
    return true;
}

Observation *ninja_build_failed_target(const Context *context, const BuildTree *tree,
                                       const char *target, GError **error)
{
    Selection selection = {tree, WORDS(target), .chosen = g_strdupv(WORDS(target))};
    bool selected = exec_chore(context->exec, &(Chore){select_local_name, &selection}, error);
    g_auto(GStrv) local = selection.chosen;
    if (!selected)
        return NULL;
    Observation *seen = ninja_build(context, tree, local, local[0], error);
    if (seen && seen->failure && text_equal(seen->failure->what.name, local[0]))
        text_set(&seen->failure->what.name, target);
    return seen;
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

/* What CI built may be loaded by a test, so at a commit where it has another name, all is built. */
static GStrv required_targets(const Task *task, char *const *targets, char *const *checks)
{
    GStrv required = g_strdupv(WORDS(targets[0]));
    STRV_EACH (target, task->recipe->targets)
        if (!target_runs_tests(*target) && !strv_has(checks, *target))
            strv_add_once(&required, *target);
    return required;
}

Observation *ninja_build_those_present(const Context *context, const BuildTree *tree,
                                       char *const *targets, GError **error)
{
    g_auto(GStrv) checks = task_check_targets(context->task);
    g_auto(GStrv) required = required_targets(context->task, targets, checks);
    g_auto(GStrv) optional = g_strdupv((char **)targets);
    STRV_EACH (target, required)
        strv_remove(optional, *target);
    g_autofree char *script = script_for_optional(context, tree, optional);

    Selection selection = {tree, targets, required, g_strdupv(required), checks};
    bool selected =
        exec_chore(context->exec, &(Chore){select_present, &selection, .script = script}, error);
    g_auto(GStrv) present = selection.chosen;
    if (!selected)
        return NULL;
    if (!present)
        return observation_new(OUTCOME_PASSED, NULL);
    return ninja_build(context, tree, present, NULL, error);
}
