#include "toolchain/users_tree.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/access.h"
#include "output/build.h"
#include "toolchain/narrow.h"
#include "toolchain/ninja.h"
#include "toolchain/prepare.h"
#include "toolchain/targets.h"
#include "toolchain/undeclared.h"
#include "toolchain/users_options.h"

#include <stdlib.h>

/* This has the id of the tree that we last built, and the time at which that began. */
#define BUILT_MARK "built"

static bool lies_within(const char *path, const char *directory)
{
    g_autofree char *real_path = realpath(text_or(path, ""), NULL);
    g_autofree char *real_directory = realpath(text_or(directory, ""), NULL);
    return real_path && real_directory && path_is_within(real_path, real_directory);
}

static bool are_one_place(const char *a, const char *b)
{
    return lies_within(a, b) && lies_within(b, a);
}

/* A study or a matrix may ask for these too, and not only the user. */
static const char *impossible_option(const Overrides *overrides)
{
    if (overrides->rev || overrides->patch)
        return overrides->rev ? "--rev" : "--patch";
    if (overrides->options || overrides->without)
        return overrides->options ? "--option" : "--without";
    if (overrides->compiler || overrides->container)
        return overrides->compiler ? "--compiler" : "--container";
    return overrides->mode.toolchain_varied ? "another toolchain" : NULL;
}

static bool require_as_it_stands(const Overrides *overrides, ErrorCode code, GError **error)
{
    const char *option = impossible_option(overrides);
    return !option ||
           fail(error, code,
                "--build tests your tree as it stands, so %s cannot apply; use --working-tree",
                option);
}

static const char *why_unfit(const CmakeCache *cache, const char *directory)
{
    if (!cache || !map_get(cache->all, "CMAKE_HOME_DIRECTORY"))
        return "CMake has not configured it";
    if (!text_equal(map_get(cache->all, "CMAKE_GENERATOR"), "Ninja"))
        return "it was not configured with -G Ninja";
    if (!file_exists_in(directory, "build.ninja"))
        return "CMake has not finished configuring it";
    if (!are_one_place(map_get(cache->all, "CMAKE_CACHEFILE_DIR"), directory))
        return "it was moved or copied, so ninja would build in the old place";
    if (lies_within(map_get(cache->all, "CMAKE_HOME_DIRECTORY"), directory))
        return "it holds the sources too, and cirepro writes nothing among those";
    return NULL;
}

/* Returns the top of the clone as CMake spells it, which may be through a link. */
static char *find_clone(const char *project)
{
    g_autoptr(Clone) clone = clone_open(project, NULL);
    g_autofree char *top = clone ? clone_top(clone, NULL) : NULL;
    g_autofree char *spelt = g_strdup(project);
    while (top && lies_within(spelt, top) && !are_one_place(spelt, top))
        text_take(&spelt, g_path_get_dirname(spelt));
    return g_strdup(are_one_place(spelt, top) ? spelt : top);
}

bool users_tree_adopt(Overrides *overrides, GError **error)
{
    if (!overrides->build)
        return true;
    if (!require_as_it_stands(overrides, ERROR_USAGE, error))
        return false;
    g_autoptr(CmakeCache) cache = cmake_cache_read(overrides->build, NULL);
    const char *why = why_unfit(cache, overrides->build);
    if (why)
        return fail(error, ERROR_USAGE, "--build %s: %s", overrides->build, why);
    const char *project = map_get(cache->all, "CMAKE_HOME_DIRECTORY");
    g_autofree char *clone = find_clone(project);
    if (!clone)
        return fail(error, ERROR_USAGE, "--build %s: its sources, %s, are in no git clone",
                    overrides->build, project);
    if (overrides->source && !lies_within(overrides->source, clone))
        ui_note("that build is of %s, which is tested in place of %s", clone, overrides->source);
    text_set(&overrides->build, map_get(cache->all, "CMAKE_CACHEFILE_DIR"));
    text_take(&overrides->source, g_steal_pointer(&clone));
    overrides->working_tree = true;
    return true;
}

static BuildTree *open_tree(const Context *context, const Sources *sources, const Toolchain *tool,
                            GError **error)
{
    const Overrides *overrides = context->task->overrides;
    g_autoptr(CmakeCache) cache = cmake_cache_read(overrides->build, error);
    if (!cache)
        return NULL;
    g_autoptr(BuildTree) tree = g_new0(BuildTree, 1);
    tree->workspace =
        workspace_open(context, "builds", &sources->source, overrides->build, NULL, error);
    if (!tree->workspace)
        return NULL;
    tree->sources = overrides->source;
    tree->directory = g_strdup(overrides->build);
    tree->records = path_join(tree->workspace->directory, "records");
    /* Another release of ninja might discard the tree's logs, and build everything again. */
    tree->users_ninja = g_strdup(text_or(map_get(cache->all, "CMAKE_MAKE_PROGRAM"), "ninja"));
    tree->tool_root = tool ? g_strdup(tool->root) : NULL;

    Executor *exec = context->exec;
    exec_share(exec, tree->sources, SHARE_READ_ONLY);
    exec_share(exec, tree->directory, SHARE_WRITABLE);
    exec_spare(exec, tree->directory);
    STRV_EACH (entry, cache->settings)
        access_allow_named(exec, *entry);
    exec_set_variables(exec, WORDS("PYTHONDONTWRITEBYTECODE=1"));

    tree->compiler = host_compiler_new();
    tree->compiler->cc = g_strdup(map_get(cache->all, "CMAKE_C_COMPILER"));
    const char *cxx = text_or(map_get(cache->all, "CMAKE_CXX_COMPILER"), tree->compiler->cc);
    tree->compiler->cxx = g_strdup(text_or(cxx, ""));
    if (cxx && !compiler_identify(context, tree->compiler, error))
        return NULL;
    return g_steal_pointer(&tree);
}

static bool refuse_as_too_old(const char *name, GError **error)
{
    return fail(
        error, ERROR_UNANSWERED,
        "%s has changed but looks older than the last build, so ninja would miss that; touch it",
        name);
}

/* The third column of ninja's log is the time of each output, in nanoseconds. */
static GArray *times_of_outputs(const BuildTree *tree)
{
    g_autofree char *path = path_join(tree->directory, ".ninja_log");
    g_autofree char *log = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    GArray *times = g_array_new(FALSE, FALSE, sizeof(gint64));
    Match match;
    for (const char *at = log; pattern_match("\\n\\d+\\t\\d+\\t([1-9]\\d*)\\t", at, &match);
         at = match_rest(&match))
        g_array_append_vals(times, &(gint64){match_number(&match, 1)}, 1);
    return times;
}

/* A build by hand leaves us no mark. But the kernel knows when a file was put in its place, and a
 * build between that and the file's own time has read something else there. */
static bool require_none_put_back(const Sources *sources, const BuildTree *tree, GError **error)
{
    GitCall call = {.arguments = WORDS("ls-tree", "-r", "--name-only", "-z", sources->source.id)};
    g_auto(GStrv) names = repository_list(sources->source.repository, &call, error);
    g_autoptr(GArray) times = times_of_outputs(tree);
    const gint64 *built = (const gint64 *)(void *)times->data;
    gint64 first = G_MAXINT64;
    for (guint i = 0; i < times->len; i++)
        first = MIN(first, built[i]);
    STRV_EACH (name, names) {
        g_autofree char *path = path_join(tree->sources, *name);
        g_autoptr(GPtrArray) entries = tree_list(path);
        const TreeEntry *file = entries->len == 1 ? entries->pdata[0] : NULL;
        if (!file || file->touched == file->modified || file->touched < first)
            continue;
        for (guint i = 0; i < times->len; i++)
            if (file->modified < built[i] && built[i] < file->touched)
                return refuse_as_too_old(*name, error);
    }
    return names != NULL;
}

/* ninja goes by times, so it misses a file that `mv` or `cp -p` has put back. This fails for such a
 * file, and otherwise gives all that differ from CI's or from our last build's. */
static bool find_edits(const Context *context, const Sources *sources, const BuildTree *tree,
                       GStrv *edited, GError **error)
{
    g_autofree char *mark = path_join(tree->workspace->directory, BUILT_MARK);
    g_autofree char *last = file_read(mark, KIB, NULL, NULL);
    g_auto(GStrv) since =
        pattern_match(FULL_SHA, last, NULL) ? sources_paths_differing(sources, last, NULL) : NULL;
    STRV_EACH (name, since) {
        g_autofree char *path = path_join(tree->sources, *name);
        bool was_there = false;
        if (file_exists(path) && tree_modified(path) < tree_modified(mark) &&
            !task_is_in_standalone_suite(context->task, *name) &&
            repository_has_path(sources->source.repository, last, *name, &was_there, NULL) &&
            was_there)
            return refuse_as_too_old(*name, error);
        strv_add(edited, path);
    }
    STRV_EACH (name, sources->changed_paths)
        strv_take(edited, path_join(tree->sources, *name));
    return require_none_put_back(sources, tree, error) &&
           file_write(mark, sources->source.id, error);
}

/* The digest tells a tree that was configured anew from the one in which a failure was seen. */
static bool compare_with_ci(const Context *context, const BuildTree *tree, const Graph *graph,
                            GError **error)
{
    g_autoptr(CmakeCache) cache = cmake_cache_read(tree->directory, error);
    if (!cache)
        return false;
    g_autofree char *settings = strv_join("\n", cache->settings);
    g_autofree char *digest = text_digest(settings);
    g_autofree char *label = g_strdup_printf("your build (settings %.8s)", digest);
    notes_compare(context->notes, ROW_TOOLCHAIN, "its own build", label, false);
    if (!exec_is_dry(context->exec))
        users_options_compare(context, tree, graph, cache);
    if (configure_failed_in_ci(context->task))
        notes_doubt(context->notes, NULL, "CMake kept what it had found out about this machine");
    return true;
}

static bool profile_names(const Task *task, const char *target)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (strv_has(batch->suite->targets, target))
            return true;
    return strv_has(task->profile->toolchain_targets, target);
}

/* CI may have installed, cleaned or formatted, which is not ours to do here. Of a target that is
 * such a command, only what it depends on is built. */
static GStrv harmless_targets(const Context *context, const Graph *graph, char *const *whole)
{
    const Task *task = context->task;
    g_auto(GStrv) checks = task_check_targets(task);
    g_auto(GStrv) wanted = NULL;
    STRV_EACH (target, whole) {
        bool is_cis = !target_runs_tests(*target) && !profile_names(task, *target) &&
                      (strv_has(task->recipe->targets, *target) || strv_has(checks, *target));
        if (is_cis && task_builds_toolchain(task))
            continue;
        g_auto(GStrv) files = NULL;
        g_auto(GStrv) commands = is_cis ? targets_commands(graph, *target, &files) : NULL;
        strv_extend_once(&wanted, commands ? files : WORDS(*target));
        STRV_EACH (command, commands) {
            g_autofree char *name = g_path_get_basename(*command);
            if (!strv_has(checks, name) && !pattern_match("^clean|\\.util$", name, NULL))
                notes_doubt(context->notes, NULL,
                            "CI's target %s is a command, which --build leaves out", name);
        }
    }
    /* If this tree has another name for one of them, all is built. A toolchain needs only its
     * first. */
    char *const *required = wanted && task_builds_toolchain(task) ? WORDS(wanted[0]) : wanted;
    return targets_resolve(graph, wanted, required, checks);
}

/* A recipe says what a test's program is, and that becomes a target. */
static bool require_programs(const Task *task, const Graph *graph, GError **error)
{
    ARRAY_EACH (Batch, batch, task->batches) {
        ARRAY_EACH (Test, test, batch->tests) {
            g_auto(GStrv) commands =
                test->program ? targets_commands(graph, test->program, NULL) : NULL;
            if (commands)
                return fail(error, ERROR_UNANSWERED,
                            "%s is a command in your build, and no program", test->program);
        }
    }
    return true;
}

/* A case whose binary is not known is sought in all that the tree has. */
static bool seeks_binary(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        ARRAY_EACH (Test, test, batch->tests)
            if (batch->suite->runner != RUNNER_LIT && !batch->suite->standalone && !test->program)
                return true;
    return false;
}

/* A tree of our own has nothing but what the targets build. Here a test might load or start
 * something older, so that is brought up to date too. A toolchain has too much for that, and its
 * profile knows what its tests need, but for the libraries that a cut graph no longer waits for. */
static void add_what_is_there(const Task *task, const BuildTree *tree, bool is_narrow,
                              GStrv *targets)
{
    g_auto(GStrv) outputs = NULL;
    if (!task_builds_toolchain(task) || seeks_binary(task))
        outputs = graph_other_outputs(tree->graph, *targets);
    else if (is_narrow)
        outputs = graph_outputs(tree->graph, *targets);
    g_auto(GStrv) existing = targets_existing(tree->directory, outputs, !is_narrow);
    strv_extend_once(targets, existing);
}

static bool expire_copies(const Context *context, const BuildTree *tree, const Graph *graph,
                          char *const *targets, char *const *edited, GError **error)
{
    /* Many of a toolchain's commands name a whole directory, and all else is built on them. */
    if (task_builds_toolchain(context->task))
        return true;
    g_auto(GStrv) stale =
        undeclared_stale_outputs(graph, targets, tree->directory, tree->sources, edited);
    STRV_EACH (path, stale)
        if (!exec_remove(context->exec, *path, error))
            return false;
    return true;
}

static Observation *build_for_tests(const Context *context, const BuildNeeds *needs,
                                    SourceBuild *build, char *const *edited, GError **error)
{
    const Task *task = context->task;
    const BuildTree *tree = build->tree;
    const Graph *graph = tree->graph;
    if (!task->batches->len)
        return observation_new(OUTCOME_PASSED, NULL);
    if (!require_programs(task, graph, error))
        return NULL;
    g_auto(Narrowed) plan = narrow_choose(task, tree, graph);
    bool is_narrow = plan.targets;
    if (!is_narrow) {
        g_auto(GStrv) whole = needs->targets(task, tree);
        plan.targets = harmless_targets(context, graph, whole);
    }
    add_what_is_there(task, tree, is_narrow, &plan.targets);
    if (!plan.targets)
        return observation_new(OUTCOME_PASSED, NULL);
    if (!expire_copies(context, tree, graph, plan.targets, edited, error))
        return NULL;
    strv_extend(&build->unbuilt, plan.unbuilt);
    build->command = ninja_command(task, tree, plan.targets);
    return narrowed_build(context, tree, &plan, error);
}

/* Returns the first step that failed, or else a pass. */
static Observation *bring_up_to_date(const Context *context, const BuildNeeds *needs,
                                     SourceBuild *build, char *const *edited, GError **error)
{
    const BuildTree *tree = build->tree;
    /* ninja runs CMake first if a file of its has changed, and only then is the graph current. */
    g_autoptr(Observation) configured =
        ninja_build(context, tree, WORDS("build.ninja"), NULL, error);
    const Graph *graph = configured ? build_tree_graph(tree, error) : NULL;
    if (!graph || !compare_with_ci(context, tree, graph, error))
        return NULL;
    if (configured->outcome != OUTCOME_PASSED)
        return g_steal_pointer(&configured);
    if (!source_build_replay_failures(context, build, error) || !needs->check(context, tree, error))
        return NULL;
    return build_for_tests(context, needs, build, edited, error);
}

SourceBuild *users_tree_build(const Context *context, const Sources *sources, const Toolchain *tool,
                              const BuildNeeds *needs, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    if (!require_as_it_stands(overrides, ERROR_UNANSWERED, error))
        return NULL;
    g_autoptr(SourceBuild) build = source_build_new(open_tree(context, sources, tool, error));
    if (!build)
        return NULL;
    bool is_dry = exec_is_dry(context->exec);
    g_auto(GStrv) edited = NULL;
    /* A replay of a settled tree follows one that has looked. */
    if (!is_dry && !overrides->mode.tree &&
        !find_edits(context, sources, build->tree, &edited, error))
        return NULL;
    g_autoptr(Observation) outcome = bring_up_to_date(context, needs, build, edited, error);
    if (!outcome || (!is_dry && !sources_require_in_clone(context, sources, error)))
        return NULL;
    if (outcome->outcome != OUTCOME_PASSED) {
        build->broken = g_steal_pointer(&outcome);
        strv_replace(&build->unbuilt, NULL);
    }
    return g_steal_pointer(&build);
}
