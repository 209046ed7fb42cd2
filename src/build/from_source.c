#include "build/from_source.h"

#include "base/text.h"
#include "build/configure.h"
#include "build/leftovers.h"
#include "build/ninja.h"
#include "build/options.h"
#include "build/undeclared.h"
#include "source/checkout.h"

/* These are the arguments of the chores below. */
typedef struct {
    const Context *context;
    const BuildTree *tree;
    const Tree *source;
    const BuildNeeds *needs;
} Work;

void source_build_free(SourceBuild *build)
{
    g_clear_pointer(&build->tree, build_tree_free);
    g_clear_pointer(&build->broken, observation_free);
    g_ptr_array_unref(build->observed);
    g_free(build);
}

/* When no option points into the toolchain, CI compiled the project with it. */
static HostCompiler *choose_compiler(const Context *context, const Toolchain *tool, GError **error)
{
    const Task *task = context->task;
    g_autofree char *options = strv_join(" ", task->recipe->configure.args);
    if (tool && !text_has(options, TOOLCHAIN_PLACEHOLDER) && !task->overrides->compiler)
        return compiler_of_toolchain(tool);
    return compiler_choose(context, error);
}

/* Trees with equal identities differ only in their commit, so one can be reused for the other. */
static char *identity_of(const Context *context, const BuildTree *tree)
{
    const Configure *configure = &context->task->recipe->configure;
    const HostCompiler *compiler = tree->compiler;
    g_auto(GStrv) parts = g_strdupv(WORDS(
        context->task->profile->name, text_or(configure->directory, ""), compiler->cxx,
        text_or(compiler->banner, ""), text_or(tree->tool_root, ""), exec_identity(context->exec)));
    if (compiler->differs_from_ci)
        strv_add(&parts, "without -Werror");
    strv_extend(&parts, configure->args);
    strv_extend(&parts, configure->environment);
    return strv_join("\n", parts);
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
        ARRAY_EACH (Failure, test, batch->tests)
            strv_add(&parts, test->test);
    }
    return strv_join("\n", parts);
}

static BuildTree *open_tree(const Context *context, const Tree *source, const Toolchain *tool,
                            GError **error)
{
    g_autoptr(BuildTree) tree = g_new0(BuildTree, 1);
    tree->compiler = choose_compiler(context, tool, error);
    if (!tree->compiler)
        return NULL;
    if (tool)
        tree->tool_root = g_strdup(tool->root);

    g_autofree char *identity = identity_of(context, tree);
    g_autofree char *contents = contents_of(context->task);
    tree->workspace = workspace_open(context->exec, "builds", source, identity, contents, error);
    if (!tree->workspace)
        return NULL;
    tree->sources = tree->workspace->sources;
    tree->directory = path_join(tree->workspace->directory, "build");
    return g_steal_pointer(&tree);
}

/* Takes out what earlier tests wrote, and the build's copies of files that this commit lacks. */
static bool tidy(void *data, GError **error)
{
    const Work *work = data;
    const BuildTree *tree = work->tree;
    if (!file_exists(tree->directory))
        work->needs->warn(work->context->task);
    if (!leftovers_remove_from_sources(tree->sources, error))
        return false;
    if (!leftovers_remove_from_build(tree->directory, error))
        return false;
    g_auto(GStrv) leaving = checkout_files_not_in(tree->workspace, work->source);
    return undeclared_remove_copies(tree->directory, leaving, error);
}

static bool record_contents(void *data, GError **error)
{
    const Work *work = data;
    if (!leftovers_mark(work->tree->directory, error))
        return false;
    return leftovers_mark(work->tree->sources, error);
}

static bool check_out(Work *work, GError **error)
{
    const Context *context = work->context;
    if (!exec_chore(context->exec, &(Chore){tidy, work}, error))
        return false;
    if (!checkout_tree(context, work->tree->workspace, work->source, NULL, error))
        return false;
    if (file_exists_in(work->tree->sources, ".gitmodules"))
        notes_add(context->notes, "this commit has submodules, which cirepro does not check out");
    return true;
}

/* The tree is configured by now, so a failure of that step in CI has passed here. */
static Observation *replay_build_failure(const Work *work, const Failure *failure, GError **error)
{
    if (failure->runner == RUNNER_CONFIGURE)
        return observation_new(OUTCOME_PASSED, NULL);
    return ninja_build_failed_target(work->context, work->tree, text_or(failure->test, "all"),
                                     error);
}

static Observation *build_for_tests(const Work *work, GError **error)
{
    g_auto(GStrv) targets = work->needs->targets(work->context->task, work->tree);
    if (!targets)
        return observation_new(OUTCOME_PASSED, NULL);
    return ninja_build_those_present(work->context, work->tree, targets, error);
}

/* Returns the first step that failed, or else a pass. */
static Observation *configure_and_build(const Work *work, char *const *command, GPtrArray *observed,
                                        GError **error)
{
    g_autoptr(Observation) configured =
        configure_tree(work->context, work->tree, work->source, command, error);
    if (!configured || configured->outcome != OUTCOME_PASSED)
        return g_steal_pointer(&configured);

    ARRAY_EACH (Failure, failure, work->context->task->build_failures) {
        Observation *seen = replay_build_failure(work, failure, error);
        if (!seen)
            return NULL;
        g_ptr_array_add(observed, seen);
    }
    return build_for_tests(work, error);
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
    Work work = {context, build->tree, &sources->source, needs};
    if (!workspace->shared && !check_out(&work, error))
        return NULL;

    /* A shared tree is built already, but its differences from CI are noted all the same. */
    g_auto(GStrv) command = options_configure_command(context, build->tree, error);
    if (!command)
        return NULL;
    if (workspace->shared)
        return g_steal_pointer(&build);

    g_autoptr(Observation) outcome = configure_and_build(&work, command, build->observed, error);
    if (!outcome)
        return NULL;
    if (!exec_chore(context->exec, &(Chore){record_contents, &work}, error))
        return NULL;
    if (outcome->outcome != OUTCOME_PASSED)
        build->broken = g_steal_pointer(&outcome);
    else if (!workspace_publish(context->exec, workspace, error))
        return NULL;
    return g_steal_pointer(&build);
}
