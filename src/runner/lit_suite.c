#include "runner/lit_suite.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "runner/lit_probes.h"
#include "runner/standalone.h"
#include "runner/sycl_e2e.h"
#include "toolchain/lit_tools.h"
#include "toolchain/targets.h"

void lit_suite_free(LitSuite *suite)
{
    g_clear_pointer(&suite->lock, lock_free);
    g_clear_pointer(&suite->probes, lock_free);
    g_free(suite->lit);
    g_strfreev(suite->python);
    g_free(suite->directory);
    g_strfreev(suite->params);
    g_strfreev(suite->environment);
    g_free(suite);
}

void lit_add_params(char *const *params, GStrv *argv)
{
    STRV_EACH (param, params)
        strv_extend(argv, WORDS("--param", *param));
}

void lit_suite_add_tests(const LitSuite *suite, const GPtrArray *tests, GStrv *argv)
{
    ARRAY_EACH (Test, test, tests) {
        g_autofree char *path = path_join(suite->directory, test_id(test->name).path);
        strv_add_once(argv, path);
    }
}

static void add_params_of_script(const char *script, GStrv *params)
{
    g_autoptr(GPtrArray) commands = shell_parse(script);
    ARRAY_EACH (ShellCommand, command, commands)
        command_read_lit_params(command->words, params);
}

/* A build may have several check targets for a suite. The one that covers most has the longest
 * value. */
static void add_longest_values(const Graph *graph, char *const *names, GStrv *params)
{
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        STRV_EACH (name, names) {
            if (!text_has(edge->command, *name))
                continue;
            g_auto(GStrv) own = NULL;
            add_params_of_script(edge->command, &own);
            const char *value = text_or(map_get(own, *name), "");
            if (strlen(value) > strlen(text_or(map_get(*params, *name), "")))
                map_set(params, *name, value);
        }
    }
}

/* The last check target is the narrowest: the one that failed in CI, where the log names it. */
static GStrv steps_of_last_check(const Graph *graph, const Task *task)
{
    char *const *targets = task->recipe->targets;
    g_auto(GStrv) checks = task_check_targets(task);
    for (guint i = strv_count(targets); i > 0; i--) {
        GStrv steps = targets_test_steps(graph, targets[i - 1], checks);
        if (steps)
            return steps;
    }
    return NULL;
}

static void add_params_of_steps(char *const *scripts, GStrv *params, Notes *notes)
{
    g_auto(GStrv) first = NULL;
    STRV_EACH (script, scripts) {
        g_auto(GStrv) own = NULL;
        add_params_of_script(*script, &own);
        if (!first)
            first = g_steal_pointer(&own);
        else if (own && !strv_equal(first, own))
            notes_doubt(notes, NULL,
                        "CI's check target runs lit in several ways, and only the first is "
                        "replayed");
    }
    map_merge(params, first);
}

static void add_params_of_build(const Bench *bench, GStrv *params)
{
    const Suite *suite = bench->suite;
    const BuildTree *tree = bench->build->tree;
    char *const *targets = bench->context->task->recipe->targets;
    /* Where the profile does not know the suite, the target that CI built says how lit is run. */
    bool by_target = targets && !suite->targets && !suite->standalone;
    if (!tree || !(by_target || suite->build_params))
        return;
    const Graph *graph = build_tree_graph(tree, NULL);
    if (!graph)
        return;
    add_longest_values(graph, suite->build_params, params);
    if (!by_target)
        return;
    g_auto(GStrv) steps = steps_of_last_check(graph, bench->context->task);
    g_auto(GStrv) scripts = graph_commands(graph, steps);
    add_params_of_steps(scripts, params, bench->context->notes);
}

/* CI's parameters come from the profile, from the build's own check targets and from the recipe. */
static GStrv params_of(const Bench *bench)
{
    g_auto(GStrv) params = g_strdupv(bench->suite->params);
    add_params_of_build(bench, &params);
    map_merge(&params, bench->context->task->recipe->lit);
    return bench_substitute(bench, params);
}

/* The system's FileCheck goes last on PATH, so that a toolchain's own comes before it. */
static void offer_filecheck(Executor *exec, GStrv *environment)
{
    g_autofree char *on_path = exec_find_program(exec, "FileCheck");
    g_autofree char *elsewhere = lit_tools_find_filecheck(exec);
    if (on_path || !elsewhere)
        return;
    g_autofree char *directory = g_path_get_dirname(elsewhere);
    const char *before = text_or(map_get(*environment, "PATH"), "/usr/bin");
    g_autofree char *path = g_strconcat(before, ":", directory, NULL);
    map_set(environment, "PATH", path);
}

typedef struct {
    const Bench *bench;
    LitSuite *suite;
    const char *name;
    char *complaint; /* lit said this of the first configuration that it could not load. */
} SuiteSearch;

/* Returns what `lit --show-suites` lists from the suite's heading on, or NULL. */
static char *describe_suite(SuiteSearch *search, const char *directory)
{
    g_auto(GStrv) argv =
        g_strdupv(WORDS("python3", search->suite->lit, "--show-suites", directory));
    lit_add_params(search->suite->params, &argv);
    Step step = {.label = "suites",
                 .argv = argv,
                 .environment = search->suite->environment,
                 .variables = search->bench->placement->variables,
                 .timeout = DEFAULT_TEST_SECONDS};
    g_autoptr(StepOutput) listing = exec_run(search->bench->context->exec, &step, NULL);
    if (!listing)
        return NULL;
    if (listing->status != 0 && !search->complaint)
        search->complaint = step_complaint(listing);

    g_autofree char *unindented = pattern_replace("(?m)^ +", listing->text, "");
    g_autofree char *heading = g_strconcat("\n", search->name, " - ", NULL);
    return g_strdup(strstr(unindented, heading));
}

/* Asks lit which of the configurations in a tree makes the suite, and returns one of its roots. */
static char *search_in(SuiteSearch *search, const char *tree, const char *glob,
                       const char *root_pattern)
{
    g_auto(GStrv) configurations = directory_find(tree, glob);
    STRV_EACH (configuration, configurations) {
        g_autofree char *directory = g_path_get_dirname(*configuration);
        g_autofree char *description = describe_suite(search, directory);
        if (description)
            return pattern_capture(root_pattern, description);
    }
    return NULL;
}

static bool search_for_suite(SuiteSearch *search, GError **error)
{
    const BuildTree *tree = search->bench->build->tree;
    char **directory = &search->suite->directory;
    text_take(directory, search_in(search, tree->directory, "lit.site.cfg*", "Exec Root *: (.+)"));
    if (!*directory && tree->users_ninja && !search->complaint)
        return fail(error, ERROR_UNANSWERED,
                    "your build has no lit suite '%s', and one that runs among the sources would "
                    "write in your clone; use --working-tree",
                    search->name);
    if (!*directory && !tree->users_ninja)
        *directory = search_in(search, tree->sources, "lit.cfg*", "Source Root *: (.+)");
    if (*directory)
        return true;
    if (search->complaint)
        return fail(error, ERROR_UNANSWERED, "lit cannot load the suite '%s': %s", search->name,
                    search->complaint);
    return fail(error, ERROR_UNANSWERED, "not found: this build has no lit suite named '%s'",
                search->name);
}

static bool locate_in_build(const Bench *bench, const char *name, LitSuite *suite, GError **error)
{
    Executor *exec = bench->context->exec;
    suite->directory = path_join(bench->build->tree->directory, bench->suite->directory);
    if (!bench->suite->directory &&
        !exec_leaves_open(exec, "where in the build tree the suite '%s' is", name)) {
        SuiteSearch search = {bench, suite, name};
        bool found = search_for_suite(&search, error);
        g_free(search.complaint);
        if (!found)
            return false;
    }
    return exec_lock(exec, suite->directory, LOCK_EXCLUSIVE, &suite->lock, error);
}

static bool open_standalone(const Bench *bench, LitSuite *suite, GError **error)
{
    suite->directory = standalone_directory(bench);
    if (!exec_lock(bench->context->exec, suite->directory, LOCK_EXCLUSIVE, &suite->lock, error))
        return false;

    g_autofree char *lit = g_strconcat("-DLLVM_LIT=", suite->lit, NULL);
    g_autoptr(StepOutput) failed = NULL;
    if (!standalone_configure(bench, suite->directory, WORDS(lit), &failed, error))
        return false;
    if (!failed)
        return true;
    g_autofree char *complaint = step_complaint(failed);
    return fail(error, ERROR_UNANSWERED,
                "the build broke here first: the tests cannot be configured: %s", complaint);
}

LitSuite *lit_suite_open(const Bench *bench, const char *name, GError **error)
{
    g_autoptr(LitSuite) suite = g_new0(LitSuite, 1);
    suite->lit = lit_tools_find_lit(bench->context, bench->build->tests_directory);
    if (!suite->lit) {
        fail(error, ERROR_UNANSWERED, "lit is not installed: python3 -m pip install lit");
        return NULL;
    }
    suite->python = lit_probes_python(bench, &suite->probes, error);
    if (!suite->python)
        return NULL;
    suite->environment = g_strdupv(bench->placement->environment);
    offer_filecheck(bench->context->exec, &suite->environment);
    suite->params = params_of(bench);
    if (!sycl_e2e_adapt(bench, &suite->params, &suite->environment, error))
        return NULL;

    bool opened = false;
    if (bench->suite->standalone)
        opened = open_standalone(bench, suite, error);
    else
        opened = locate_in_build(bench, name, suite, error);
    if (!opened)
        return NULL;
    return g_steal_pointer(&suite);
}
