#include "toolchain/from_source.h"

#include "base/text.h"
#include "toolchain/leftovers.h"
#include "toolchain/narrow.h"
#include "toolchain/ninja.h"
#include "toolchain/prepare.h"
#include "toolchain/targets.h"

#define UNBUILT_LIST ".unbuilt-tools"

/* This list has a digest of the contents for which the tree cannot serve. */
#define TOOLCHAIN_USERS_LIST ".need-a-toolchain"

SourceBuild *source_build_new(BuildTree *tree)
{
    if (!tree)
        return NULL;
    SourceBuild *build = g_new0(SourceBuild, 1);
    build->tree = tree;
    build->observed = g_ptr_array_new_with_free_func(observation_free);
    return build;
}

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
    if (narrow_is_possible(task))
        strv_add(&parts, "only what the tests run");
    ARRAY_EACH (Batch, batch, task->batches) {
        strv_add_once(&parts, batch->suite->name);
        if (batch->suite->standalone)
            continue;

        ARRAY_EACH (Failure, test, batch->tests)
            strv_extend(&parts, WORDS(test->what.name, text_or(test->what.program, "")));
        g_auto(GStrv) neighbours = task_other_tests(task);
        if (batch->suite->runner != RUNNER_GTEST)
            strv_extend(&parts, neighbours);
    }
    return strv_join("\n", parts);
}

/* ninja looks at what lies outside the tree, such as the system's headers. It rewrites its file of
 * dependencies only when it has compiled something. */
static bool find_if_current(const Context *context, const BuildTree *tree, bool *is_current,
                            GError **error)
{
    if (!tree->workspace->was_ready || !leftovers_sweep(tree))
        return true;

    g_auto(GStrv) targets = ninja_last_targets(tree);
    g_autofree char *dependencies = path_join(tree->directory, ".ninja_deps");
    gint64 before = tree_modified(dependencies);
    if (targets) {
        g_autoptr(Observation) seen = ninja_build(context, tree, targets, NULL, error);
        if (!seen || seen->outcome != OUTCOME_PASSED)
            return seen != NULL;
    }
    *is_current = tree_modified(dependencies) == before;
    return !*is_current || leftovers_renew_mark(tree, error);
}

/* ninja takes other spellings too, such as ./clean, so the graph must know the very name. */
static bool only_builds(const BuildTree *tree, const char *target)
{
    const Graph *graph = build_tree_graph(tree, NULL);
    if (!graph)
        return false;
    g_autofree char *local = targets_local_name(graph, target);
    g_auto(GStrv) commands = targets_commands(graph, local, NULL);
    return graph_has(graph, local) && !commands;
}

/* The tree is configured by now, so a failure of that step in CI has passed here. */
static Observation *replay_build_failure(const Context *context, const BuildTree *tree,
                                         const Test *test, GError **error)
{
    if (test_phase(test) == PHASE_CONFIGURE)
        return observation_new(OUTCOME_PASSED, NULL);
    const char *target = text_or(test->name, "all");
    if (tree->users_ninja && !only_builds(tree, target))
        return observation_not_run(
            NULL, "%s makes no file of your build, so it is not run there; use --working-tree",
            target);
    return ninja_build_failed_target(context, tree, target, error);
}

bool source_build_replay_failures(const Context *context, SourceBuild *build, GError **error)
{
    ARRAY_EACH (Failure, failure, context->task->build_failures) {
        Observation *seen = replay_build_failure(context, build->tree, &failure->what, error);
        if (!seen)
            return false;
        g_ptr_array_add(build->observed, seen);
    }
    return true;
}

static bool defines_all_binaries(const Task *task, const BuildTree *tree)
{
    const Graph *graph = build_tree_graph(tree, NULL);
    if (!graph)
        return false;
    g_auto(Narrowed) narrowed = narrow_choose(task, tree, graph);
    return narrowed.targets;
}

/* Returns the first step that failed, or else a pass. */
static Observation *configure_and_build(const Context *context, const BuildNeeds *needs,
                                        SourceBuild *build, GError **error)
{
    const BuildTree *tree = build->tree;
    g_autoptr(Observation) configured = prepare_configure(context, tree, error);
    bool has_passed = configured && configured->outcome == OUTCOME_PASSED;
    build->lacks_toolchain = configured && tree->spares_toolchain &&
                             !(has_passed && defines_all_binaries(context->task, tree));
    if (!has_passed || build->lacks_toolchain)
        return g_steal_pointer(&configured);

    if (!source_build_replay_failures(context, build, error) || !needs->check(context, tree, error))
        return NULL;
    g_auto(GStrv) targets = needs->targets(context->task, tree);
    if (!targets)
        return observation_new(OUTCOME_PASSED, NULL);
    return narrow_build(context, tree, targets, &build->unbuilt, error);
}

static bool bring_up_to_date(const Context *context, const BuildNeeds *needs, SourceBuild *build,
                             GError **error)
{
    const BuildTree *tree = build->tree;
    if (!exec_is_dry(context->exec) && !file_exists(tree->directory))
        needs->warn(context->task);
    if (!prepare_check_out(context, tree, error))
        return false;
    g_autoptr(Observation) outcome = configure_and_build(context, needs, build, error);
    /* A build that was interrupted is marked too, or later strays would pass for its own files. */
    bool is_dry = exec_is_dry(context->exec);
    if ((!is_dry && !leftovers_mark(tree, outcome ? error : NULL)) || !outcome)
        return false;
    if (outcome->outcome != OUTCOME_PASSED) {
        build->broken = g_steal_pointer(&outcome);
        strv_replace(&build->unbuilt, NULL);
    }
    return is_dry || path_list_write(tree->directory, UNBUILT_LIST, build->unbuilt, error);
}

static SourceBuild *open_build(const Context *context, const Sources *sources,
                               const Toolchain *tool, GError **error)
{
    g_autoptr(HostCompiler) compiler = choose_compiler(context, tool, error);
    if (!compiler)
        return NULL;
    g_autofree char *contents = contents_of(context->task);
    return source_build_new(
        prepare_open(context, &sources->source, compiler, tool, contents, error));
}

static bool complete(const Context *context, const BuildNeeds *needs, SourceBuild *build,
                     GError **error)
{
    const BuildTree *tree = build->tree;
    bool is_current = tree->workspace->shared;
    if (!is_current && !find_if_current(context, tree, &is_current, error))
        return false;
    if (is_current && !prepare_note_differences(context, tree, error))
        return false;
    if (!is_current && !bring_up_to_date(context, needs, build, error))
        return false;
    if (build->broken || build->lacks_toolchain || exec_is_dry(context->exec))
        return true;

    /* Another replay may have built the tree, so what was built is read from its records. */
    strv_replace(&build->unbuilt, path_list_read(tree->directory, UNBUILT_LIST));
    g_auto(GStrv) targets = ninja_last_targets(tree);
    if (targets)
        build->command = ninja_command(context->task, tree, targets);
    return tree->workspace->shared || workspace_publish(tree->workspace, error);
}

SourceBuild *build_from_source(const Context *context, const Sources *sources,
                               const Toolchain *tool, const BuildNeeds *needs, GError **error)
{
    g_autoptr(SourceBuild) build = open_build(context, sources, tool, error);
    return build && complete(context, needs, build, error) ? g_steal_pointer(&build) : NULL;
}

SourceBuild *build_without_toolchain(const Context *context, const Sources *sources,
                                     const BuildNeeds *needs, GError **error)
{
    g_autoptr(SourceBuild) build = open_build(context, sources, NULL, error);
    if (!build)
        return NULL;
    BuildTree *tree = build->tree;
    tree->spares_toolchain = true;
    g_autofree char *contents = contents_of(context->task);
    g_autofree char *digest = text_digest(contents);
    g_auto(GStrv) known = path_list_read(tree->records, TOOLCHAIN_USERS_LIST);
    if (strv_has(known, digest) || !complete(context, needs, build, error))
        return NULL;
    if (!build->lacks_toolchain)
        return g_steal_pointer(&build);
    strv_add(&known, digest);
    if (!build->broken)
        path_list_write(tree->records, TOOLCHAIN_USERS_LIST, known, error);
    return NULL;
}
