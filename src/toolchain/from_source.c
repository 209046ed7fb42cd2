#include "toolchain/from_source.h"

#include "base/text.h"
#include "toolchain/configure.h"
#include "toolchain/leftovers.h"
#include "toolchain/narrow.h"
#include "toolchain/ninja.h"
#include "toolchain/prepare.h"
#include "toolchain/reuse.h"

#define UNBUILT_LIST ".unbuilt-tools"

/* These are the arguments of the chores below. */
typedef struct {
    const Context *context;
    const BuildTree *tree;
    const Tree *source;
    const BuildNeeds *needs;
    SourceBuild *build;
    bool is_current; /* The tree is checked out and built as the task needs it. */
} SourceWork;

void source_build_free(SourceBuild *build)
{
    g_clear_pointer(&build->tree, build_tree_free);
    g_clear_pointer(&build->broken, observation_free);
    g_ptr_array_unref(build->observed);
    g_strfreev(build->unbuilt);
    g_strfreev(build->command);
    g_free(build);
}

/* When no option points into the toolchain, CI compiled the project with it. */
static HostCompiler *choose_compiler(const Context *context, const Toolchain *tool, GError **error)
{
    const Task *task = context->task;
    g_autofree char *options = strv_join(" ", task->recipe->configure.args);
    g_autofree char *in_ci = strv_join(" ", task->ci->configure.args);
    bool points_into_it =
        text_has(options, TOOLCHAIN_PLACEHOLDER) || text_has(in_ci, TOOLCHAIN_PLACEHOLDER);
    if (tool && !points_into_it && !task->overrides->compiler)
        return compiler_of_toolchain(tool);
    return compiler_choose(context, error);
}

/* Returns what decides which targets are built, or NULL if the tree must not be shared. */
static char *contents_of(const Task *task)
{
    if (task->build_failures->len)
        return NULL;
    g_auto(GStrv) parts = g_strdupv(task->recipe->targets);
    ARRAY_EACH (Batch, batch, task->batches) {
        strv_add_once(&parts, batch->suite->name);
        if (batch->suite->standalone)
            continue;
        if (task->overrides->from == FROM_SOURCE)
            strv_add_once(&parts, "all of each suite's targets");
        ARRAY_EACH (Failure, test, batch->tests)
            strv_extend(&parts, WORDS(test->what.name, text_or(test->what.program, "")));
        g_auto(GStrv) neighbours = conditions_neighbours(&task->recipe->conditions);
        if (batch->suite->runner != RUNNER_GTEST)
            strv_extend(&parts, neighbours);
    }
    return strv_join("\n", parts);
}

static BuildTree *open_tree(const Context *context, const Tree *source, const Toolchain *tool,
                            GError **error)
{
    g_autoptr(HostCompiler) compiler = choose_compiler(context, tool, error);
    if (!compiler)
        return NULL;
    g_autofree char *contents = contents_of(context->task);
    return prepare_open(context, source, compiler, tool, contents, error);
}

/* ninja looks at the sources that the sweep left out. It rewrites its file of dependencies only
 * when it has compiled something, and then one of them must have been edited. */
static bool find_if_current(void *data, GError **error)
{
    SourceWork *work = data;
    const BuildTree *tree = work->tree;
    if (!file_exists(tree->directory))
        work->needs->warn(work->context->task);
    if (!reuse_sweep(tree))
        return true;

    g_auto(GStrv) targets = ninja_last_targets(tree);
    g_autofree char *dependencies = path_join(tree->directory, ".ninja_deps");
    gint64 before = tree_modified(dependencies);
    if (targets) {
        g_autoptr(Observation) seen = ninja_build(work->context, tree, targets, NULL, error);
        if (!seen || seen->outcome != OUTCOME_PASSED)
            return seen != NULL;
    }
    work->is_current = tree_modified(dependencies) == before;
    if (!work->is_current)
        return true;
    return leftovers_renew_mark(tree->directory, error);
}

static bool record_contents(void *data, GError **error)
{
    const SourceWork *work = data;
    const BuildTree *tree = work->tree;
    if (!path_list_write(tree->directory, UNBUILT_LIST, work->build->unbuilt, error))
        return false;
    if (!leftovers_mark(tree->directory, error))
        return false;
    return leftovers_mark(tree->sources, error);
}

/* The tree may have been built by another replay, so what was built is read from its records. */
static bool begin_use(void *data, GError **error)
{
    const SourceWork *work = data;
    const Task *task = work->context->task;
    SourceBuild *build = work->build;
    strv_replace(&build->unbuilt, path_list_read_in_order(work->tree->directory, UNBUILT_LIST));
    g_auto(GStrv) targets = ninja_last_targets(work->tree);
    if (targets)
        build->command = ninja_command(task, work->tree, targets);
    return reuse_begin_tests(work->tree, task, error);
}

/* The tree is configured by now, so a failure of that step in CI has passed here. */
static Observation *replay_build_failure(const SourceWork *work, const Test *test, GError **error)
{
    if (test_phase(test) == PHASE_CONFIGURE)
        return observation_new(OUTCOME_PASSED, NULL);
    return ninja_build_failed_target(work->context, work->tree, text_or(test->name, "all"), error);
}

static Observation *build_for_tests(const SourceWork *work, GError **error)
{
    if (!work->needs->check(work->context, work->tree, error))
        return NULL;
    g_auto(GStrv) targets = work->needs->targets(work->context->task, work->tree);
    if (!targets)
        return observation_new(OUTCOME_PASSED, NULL);
    return narrow_build(work->context, work->tree, targets, &work->build->unbuilt, error);
}

/* Returns the first step that failed, or else a pass. */
static Observation *configure_and_build(const SourceWork *work, GPtrArray *observed, GError **error)
{
    g_autoptr(Observation) configured =
        configure_tree(work->context, work->tree, work->source, error);
    if (!configured || configured->outcome != OUTCOME_PASSED)
        return g_steal_pointer(&configured);

    ARRAY_EACH (Failure, failure, work->context->task->build_failures) {
        Observation *seen = replay_build_failure(work, &failure->what, error);
        if (!seen)
            return NULL;
        g_ptr_array_add(observed, seen);
    }
    return build_for_tests(work, error);
}

static bool bring_up_to_date(SourceWork *work, GError **error)
{
    SourceBuild *build = work->build;
    g_autoptr(Observation) outcome = configure_and_build(work, build->observed, error);
    if (!outcome)
        return false;
    if (outcome->outcome != OUTCOME_PASSED) {
        build->broken = g_steal_pointer(&outcome);
        strv_replace(&build->unbuilt, NULL);
    }
    return exec_chore(work->context->exec, &(Chore){record_contents, work}, error);
}

SourceBuild *build_from_source(const Context *context, const Sources *sources,
                               const Toolchain *tool, const BuildNeeds *needs, GError **error)
{
    g_autoptr(SourceBuild) build = g_new0(SourceBuild, 1);
    build->observed = g_ptr_array_new_with_free_func(observation_free);
    build->tree = open_tree(context, &sources->source, tool, error);
    if (!build->tree)
        return NULL;
    const Workspace *workspace = build->tree->workspace;
    SourceWork work = {context, build->tree, &sources->source, needs, build, workspace->shared};
    if (!work.is_current && !exec_chore(context->exec, &(Chore){find_if_current, &work}, error))
        return NULL;
    if (!work.is_current && !prepare_check_out(context, work.tree, error))
        return NULL;

    if (work.is_current && !configure_note_differences(context, work.tree, error))
        return NULL;
    if (!work.is_current && !bring_up_to_date(&work, error))
        return NULL;
    if (build->broken)
        return g_steal_pointer(&build);

    if (!exec_chore(context->exec, &(Chore){begin_use, &work}, error))
        return NULL;
    if (!workspace->shared && !workspace_publish(context->exec, workspace, error))
        return NULL;
    return g_steal_pointer(&build);
}

static bool end_use(void *data, GError **error)
{
    const SourceWork *work = data;
    return reuse_end_tests(work->tree, work->context->task, error);
}

bool source_build_after_tests(const Context *context, const SourceBuild *build, GError **error)
{
    return exec_chore(context->exec, &(Chore){end_use, &(SourceWork){context, build->tree}}, error);
}
