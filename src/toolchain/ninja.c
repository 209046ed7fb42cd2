#include "toolchain/ninja.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "output/build.h"
#include "toolchain/cost.h"
#include "toolchain/machine.h"
#include "toolchain/targets.h"

#define FEW_STEPS 8

/* A check-* target builds a suite's tools and then runs it. A script cannot take it
 * apart, so these tell lit to run nothing. */
static char *const without_tests[] = {"LIT_FILTER=^$", "LIT_OPTS=--allow-empty-runs", NULL};

static gint64 ninja_jobs(const Task *task)
{
    if (task->overrides->jobs)
        return task->overrides->jobs;
    return machine_build_jobs(task->profile);
}

GStrv ninja_command(const Task *task, const BuildTree *tree, char *const *targets)
{
    GStrv argv = g_strdupv(WORDS(text_or(tree->users_ninja, "ninja"), "-C", tree->directory));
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

/* Each build is sized to the whole machine, so builds take turns, unless they are small. */
static bool take_turn(const Context *context, const Step *step, gint64 steps, Lock **turn,
                      GError **error)
{
    if (exec_is_dry(context->exec) || step->is_users)
        return true;
    g_autofree char *processors = g_strconcat("the processors of ", g_get_host_name(), NULL);
    *turn = lock_open(processors, error);
    return *turn && (lock_try(*turn, LOCK_EXCLUSIVE) || (steps >= 0 && steps <= FEW_STEPS) ||
                     lock_wait(*turn, LOCK_EXCLUSIVE, error));
}

static Observation *run_ninja(const Context *context, const Step *step, const char *directory,
                              const char *sought, GError **error)
{
    gint64 steps = cost_count_steps(context->exec, step);
    g_autoptr(Lock) turn = NULL;
    if (!cost_review(context, steps, directory, ninja_jobs(context->task), error) ||
        !take_turn(context, step, steps, &turn, error))
        return NULL;
    g_autoptr(StepOutput) output = exec_run(context->exec, step, error);
    if (!output)
        return NULL;
    if (output->status != 0)
        return build_observe_break(output, PHASE_BUILD, sought, error);
    return observation_new(OUTCOME_PASSED, output->text);
}

/* With other variables than the user's, CMake might configure their tree in another way. */
static Observation *run_as_user(const Context *context, Step *step, const char *directory,
                                const char *sought, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    /* A translated error would not be read, but ccache keeps objects apart by their locale. */
    if (!pattern_match("^(?:C|POSIX|en)(?:[_.]|$)", g_get_language_names()[0], NULL))
        map_set(&environment, "LC_ALL", "C.UTF-8");
    STRV_EACH (name, WORDS("GITHUB_TOKEN", "GH_TOKEN", "LANGUAGE", "NINJA_STATUS"))
        map_unset(&environment, *name);
    step->environment = exec_is_dry(context->exec) ? NULL : environment;
    step->is_users = true;
    return run_ninja(context, step, directory, sought, error);
}

Observation *ninja_build(const Context *context, const BuildTree *tree, char *const *targets,
                         const char *sought, GError **error)
{
    g_autofree char *record = g_strconcat(tree->records, LAST_TARGETS, NULL);
    g_autofree char *lines = strv_join("\n", targets);
    if (!exec_write_own_file(context->exec, record, lines, error))
        return NULL;

    g_auto(GStrv) argv = ninja_command(context->task, tree, targets);
    Step step = build_step(argv, targets);
    if (tree->users_ninja)
        return run_as_user(context, &step, tree->directory, sought, error);
    g_auto(GStrv) variables = g_strdupv((char **)step.variables);
    STRV_EACH (entry, context->task->recipe->configure.environment)
        strv_take(&variables, build_tree_fill_placeholders(tree, *entry));
    step.variables = variables;
    return run_ninja(context, &step, tree->directory, sought, error);
}

Observation *ninja_build_standalone(const Context *context, const char *directory,
                                    char *const *environment, const char *target, GError **error)
{
    g_autofree char *jobs = g_strdup_printf("-j%" G_GINT64_FORMAT, ninja_jobs(context->task));
    Step step = {.label = "build-tests",
                 .doing = "building the tests",
                 .argv = WORDS("ninja", "-C", directory, jobs, target),
                 .environment = environment};
    return run_ninja(context, &step, directory, target, error);
}

GStrv ninja_last_targets(const BuildTree *tree)
{
    return path_list_read(tree->records, LAST_TARGETS);
}

Observation *ninja_build_failed_target(const Context *context, const BuildTree *tree,
                                       const char *target, GError **error)
{
    if (exec_is_dry(context->exec))
        return ninja_build(context, tree, WORDS(target), target, error);
    const Graph *graph = build_tree_graph(tree, error);
    if (!graph)
        return NULL;
    g_autofree char *local = targets_local_name(graph, target);
    Observation *seen = ninja_build(context, tree, WORDS(local), local, error);
    if (seen && seen->failure && text_equal(seen->failure->what.name, local))
        text_set(&seen->failure->what.name, target);
    return seen;
}

/* A script cannot know which targets exist, so it tries each and lets it fail. */
static void script_optional_target(const Context *context, const BuildTree *tree,
                                   const char *target)
{
    g_auto(GStrv) argv = ninja_command(context->task, tree, WORDS(target));
    Step step = build_step(argv, WORDS(target));
    g_autofree char *line = exec_spell(context->exec, &step);
    exec_script(context->exec, "%s || true", line);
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
    if (exec_is_dry(context->exec)) {
        STRV_EACH (target, targets)
            if (!strv_has(required, *target))
                script_optional_target(context, tree, *target);
        return ninja_build(context, tree, required, NULL, error);
    }

    const Graph *graph = build_tree_graph(tree, error);
    if (!graph)
        return NULL;
    g_auto(GStrv) present = targets_resolve(graph, targets, required, checks);
    if (!targets_remove_others(graph, tree->directory, present, error))
        return NULL;
    if (!present)
        return observation_new(OUTCOME_PASSED, NULL);
    return ninja_build(context, tree, present, NULL, error);
}

Observation *ninja_build_pruned(const Context *context, const BuildTree *tree, const Graph *cut,
                                char *const *targets, GError **error)
{
    g_autofree char *path = path_join(tree->records, PRUNED_FILE);
    if (!file_write(path, graph_text(cut), error))
        return NULL;
    g_auto(GStrv) arguments = g_strdupv(WORDS("-f", path));
    strv_extend(&arguments, targets);
    return ninja_build(context, tree, arguments, NULL, error);
}

double ninja_estimate_seconds(const Task *task, const BuildTree *tree, gint64 steps)
{
    double seconds_per_step = cost_pace_in(tree->directory).seconds_each;
    return seconds_per_step * (double)steps / (double)ninja_jobs(task);
}
