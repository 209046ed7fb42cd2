#include "toolchain/build.h"

#include "base/text.h"
#include "exec/environment.h"
#include "source/checkout.h"
#include "source/snapshot.h"
#include "toolchain/narrow.h"
#include "toolchain/overlay.h"
#include "toolchain/packages.h"
#include "toolchain/users_tree.h"

void build_free(Build *build)
{
    g_clear_pointer(&build->tests_workspace, workspace_free);
    g_clear_pointer(&build->from_source, source_build_free);
    g_clear_pointer(&build->toolchain, toolchain_free);
    g_clear_pointer(&build->steps, steps_free);
    g_free(build->state);
    g_free(build->tests_directory);
    g_free(build->tests_tree);
    g_strfreev(build->environment);
    g_free(build);
}

const Observation *build_break(const Build *build)
{
    if (build->steps)
        return build->steps->broken;
    return build->from_source ? build->from_source->broken : NULL;
}

static Toolchain *open_given(const Context *context, GError **error)
{
    const Task *task = context->task;
    notes_compare(context->notes, ROW_TOOLCHAIN, text_or(task->ci->nightly, "its own build"),
                  task->overrides->toolchain, true);
    return toolchain_open(context->exec, task->overrides->toolchain, error);
}

/* A nightly must be asked for, since with CI's runtime laid over it, it is closer to CI. */
static Toolchain *provide_unchanged(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    if (overrides->toolchain)
        return open_given(context, error);
    if (overrides->from == FROM_NIGHTLY)
        return nightly_obtain(context, sources, error);
    if (overrides->from != FROM_ARTIFACT && !context->task->recipe->artifact.name)
        return overlay_try(context, sources, error);

    g_autoptr(GError) trouble = NULL;
    Toolchain *toolchain = artifact_obtain(context, sources, &trouble);
    if (toolchain)
        return toolchain;
    if (origin_must_stop_for(trouble)) {
        fail_with(error, &trouble);
        return NULL;
    }
    if (overrides->from == FROM_ARTIFACT) {
        fail(error, ERROR_UNANSWERED, "%s; try --from nightly or --from source", trouble->message);
        return NULL;
    }
    notes_add(context->notes, "%s", trouble->message);
    return overlay_try(context, sources, error);
}

/* No toolchain holds the code under test as it is, but one may with some parts rebuilt. */
static Toolchain *provide_changed(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    const char *obstacle = origin_obstacle(context->task, sources);
    if (overrides->from != FROM_ANY && !overrides->mode.own_build) {
        fail(error, ERROR_USAGE, "--from %s cannot serve: %s", origin_names[overrides->from],
             obstacle);
        return NULL;
    }
    Toolchain *toolchain = overlay_try(context, sources, error);
    if (!toolchain && !*error && overrides->toolchain && obstacle)
        notes_add(context->notes, "building from source, not using --toolchain: %s", obstacle);
    return toolchain;
}

/* The toolchain is the code under test, so a source build is the way when none is ready. */
static Toolchain *provide_product(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    if (overrides->from == FROM_SOURCE || overrides->build)
        return NULL;
    if (overrides->from == FROM_OVERLAY)
        return overlay_obtain(context, sources, error);
    if (origin_needs_build(context->task, sources))
        return provide_changed(context, sources, error);
    return provide_unchanged(context, sources, error);
}

/* The toolchain only builds the project, or its kernels. Where the tests can do without it, this
 * makes the source build in its place. */
static Toolchain *provide_tool(const Context *context, const Sources *sources,
                               const BuildNeeds *needs, Build *build, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    if (overrides->from == FROM_OVERLAY) {
        fail(error, ERROR_USAGE, "--from overlay cannot serve: this job builds no toolchain");
        return NULL;
    }
    if (overrides->toolchain)
        return open_given(context, error);
    if (overrides->build)
        return NULL;
    if (narrow_may_spare_toolchain(context->task) &&
        !exec_leaves_open(context->exec, "no toolchain is fetched for a binary that needs none")) {
        build->from_source = build_without_toolchain(context, sources, needs, error);
        if (build->from_source)
            notes_compare(context->notes, ROW_TOOLCHAIN, context->task->ci->nightly,
                          "none is needed", false);
        if (build->from_source || *error)
            return NULL;
    }
    bool ci_had_nightly = context->task->recipe->nightly && overrides->from != FROM_SOURCE;
    if (ci_had_nightly || overrides->from == FROM_NIGHTLY)
        return nightly_obtain(context, sources, error);
    return NULL;
}

/* Takes the build directory as the toolchain, where that is what the project makes. */
static bool adopt_own_toolchain(const Context *context, Build *build, GError **error)
{
    if (!build->tree->users_ninja)
        notes_compare(context->notes, ROW_TOOLCHAIN, "its own build", "built from source", false);
    build->toolchain = toolchain_at(context->exec, build->tree->directory);
    if (!build->toolchain && task_needs_only_toolchain(context->task))
        return fail(error, ERROR_UNANSWERED, "the build made no bin/clang++");
    return true;
}

static bool build_here(const Context *context, const Sources *sources, const BuildNeeds *needs,
                       Build *build, GError **error)
{
    if (context->task->overrides->build)
        build->from_source = users_tree_build(context, sources, build->toolchain, needs, error);
    else if (!build->from_source)
        build->from_source = build_from_source(context, sources, build->toolchain, needs, error);
    if (!build->from_source)
        return false;
    build->tree = build->from_source->tree;
    build->state = g_strdup(sources->source.id);
    if (build->tree->users_ninja) {
        g_autofree char *settings = path_join(build->tree->directory, "CMakeCache.txt");
        g_autofree char *checksum = file_checksum(settings);
        text_take(&build->state, g_strconcat(build->state, " ", checksum, NULL));
    }
    if (build_break(build) || !task_builds_toolchain(context->task))
        return true;
    return adopt_own_toolchain(context, build, error);
}

/* A toolchain that only compiled kernels has libraries that would shadow the project's own. */
static bool runs_on_toolchain(const Task *task, const Build *build)
{
    if (!build->toolchain)
        return false;
    if (task_builds_toolchain(task))
        return true;
    return build->tree && text_equal(build->tree->compiler->cxx, build->toolchain->compiler);
}

static GStrv standalone_directories(const Task *task)
{
    GStrv directories = NULL;
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->standalone)
            strv_add_once(&directories, batch->suite->standalone);
    if (directories && task->profile->lit)
        strv_take(&directories, g_path_get_dirname(task->profile->lit));
    return directories;
}

static bool tests_fill_a_repository(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->repository)
            return true;
    return false;
}

static bool has_own_tree(const Build *build)
{
    return build->tree && !build->tree->users_ninja;
}

static bool check_out_tests(const Context *context, const Sources *sources, Build *build,
                            GError **error)
{
    g_auto(GStrv) directories = standalone_directories(context->task);
    build->tests_tree = g_strdup(sources->tests.id);
    /* A standalone suite is configured beside its checkout and restored, so never in a clone. */
    bool tree_has_them = has_own_tree(build) && text_equal(sources->tests.id, sources->source.id);
    if (tree_has_them || (build->tree && !directories)) {
        build->tests_directory = g_strdup(build->tree->sources);
        return true;
    }

    if (tests_fill_a_repository(context->task))
        strv_replace(&directories, NULL);
    g_autofree char *identity = strv_join("\n", directories);
    Workspace *workspace = workspace_open(context, "tests", &sources->tests, identity, "", error);
    if (!workspace)
        return false;
    build->tests_workspace = workspace;
    build->tests_directory = g_strdup(workspace->sources);
    workspace->directories = g_steal_pointer(&directories);
    if (workspace->shared)
        return true;
    if (!exec_is_dry(context->exec) && !checkout_save_edits(workspace, error))
        return false;
    return checkout_tree(context, workspace, error) && workspace_publish(workspace, error);
}

static Build *build_by_steps(const Context *context, const Sources *sources, GError **error)
{
    notes_compare(context->notes, ROW_TOOLCHAIN, "its own build", "built by CI's steps", false);
    g_autoptr(Build) build = g_new0(Build, 1);
    build->environment = g_strdupv((char **)exec_environment(context->exec));
    build->steps = steps_run_earlier(context, sources, error);
    if (!build->steps || !compiler_compare(context, build->steps->compiler, error))
        return NULL;
    packages_compare(context, build->steps->found);
    return g_steal_pointer(&build);
}

Build *build_provide(const Context *context, const Sources *sources, const BuildNeeds *needs,
                     GError **error)
{
    if (task_runs_steps(context->task))
        return build_by_steps(context, sources, error);
    g_autoptr(Build) build = g_new0(Build, 1);
    g_autoptr(GError) trouble = NULL;
    if (task_builds_toolchain(context->task))
        build->toolchain = provide_product(context, sources, &trouble);
    else
        build->toolchain = provide_tool(context, sources, needs, build, &trouble);
    if (trouble) {
        fail_with(error, &trouble);
        return NULL;
    }
    if (overrides_are_for_visit(context->task->overrides) &&
        !toolchain_take_alone(build->toolchain, error))
        return NULL;
    bool is_ready = build->toolchain && task_builds_toolchain(context->task);
    build->prebuilt = is_ready && !build->toolchain->overlay;
    if (is_ready)
        build->state = g_strdup(build->toolchain->banner);
    else if (!build_here(context, sources, needs, build, error))
        return NULL;
    if (build_break(build))
        return g_steal_pointer(&build);

    build->environment = g_strdupv((char **)exec_environment(context->exec));
    if (build->from_source && build->from_source->unbuilt) {
        g_autofree char *stand_ins = narrow_stand_ins(build->tree);
        environment_prepend(&build->environment, "PATH", stand_ins);
    }
    build->toolchain_on_path = runs_on_toolchain(context->task, build);
    if (build->toolchain_on_path)
        toolchain_add_to_paths(build->toolchain, &build->environment);
    if (!check_out_tests(context, sources, build, error))
        return NULL;
    return g_steal_pointer(&build);
}

static const Workspace *workspace_of_tests(const Build *build)
{
    return build->tests_workspace ? build->tests_workspace : build->tree->workspace;
}

static bool restore_tests(const Task *task, const Workspace *workspace, Lock *turn, GError **error)
{
    g_auto(GStrv) directories = standalone_directories(task);
    if (tests_fill_a_repository(task))
        strv_replace(&directories, g_strdupv(WORDS("")));
    if (!lock_wait(turn, LOCK_SHARED, error))
        return false;
    if (checkout_is_pristine(workspace, directories))
        return true;
    lock_release(turn);
    if (!lock_wait(turn, LOCK_EXCLUSIVE, error) || !checkout_restore(workspace, directories, error))
        return false;
    return lock_wait(turn, LOCK_SHARED, error);
}

bool build_begin_tests(const Context *context, const Build *build, Lock **turn, GError **error)
{
    if (exec_is_dry(context->exec) || build->steps)
        return true;
    const Workspace *workspace = workspace_of_tests(build);
    if (!toolchain_check_unchanged(build->toolchain, error))
        return false;
    g_autofree char *name = g_strconcat("the checkout in ", workspace->directory, NULL);
    *turn = lock_open(name, error);
    return *turn && restore_tests(context->task, workspace, *turn, error);
}

bool build_begin_edits(const Build *build, GError **error)
{
    const Toolchain *toolchain = build->toolchain;
    if (toolchain && toolchain->cached && !snapshot_begin_edits(toolchain->cached, "", error))
        return false;
    if (has_own_tree(build) && !checkout_begin_edits(build->tree->workspace, error))
        return false;
    return !build->tests_workspace || checkout_begin_edits(build->tests_workspace, error);
}

/* An editor may stay open after the shell. The next replay saves what it writes then. */
static bool save_and_go_on_watching(const Workspace *workspace, GError **error)
{
    return checkout_save_edits(workspace, error) && checkout_begin_edits(workspace, error);
}

bool build_save_edits(const Build *build, GError **error)
{
    if (build->tests_workspace && !save_and_go_on_watching(build->tests_workspace, error))
        return false;
    if (has_own_tree(build) && !save_and_go_on_watching(build->tree->workspace, error))
        return false;
    return toolchain_save_edits(build->toolchain, error);
}
