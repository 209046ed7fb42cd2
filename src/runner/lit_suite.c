#include "runner/lit_suite.h"

#include "base/pattern.h"
#include "base/text.h"
#include "runner/lit_params.h"
#include "runner/sycl_e2e.h"
#include "toolchain/lit_tools.h"

void lit_suite_free(LitSuite *suite)
{
    g_clear_pointer(&suite->lock, lock_free);
    g_free(suite->lit);
    g_free(suite->directory);
    g_strfreev(suite->params);
    g_strfreev(suite->environment);
    g_free(suite);
}

void lit_suite_add_params(const LitSuite *suite, GStrv *argv)
{
    STRV_EACH (param, suite->params)
        strv_extend(argv, WORDS("--param", *param));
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
    lit_suite_add_params(search->suite, &argv);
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
    if (!*directory)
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

LitSuite *lit_suite_open(const Bench *bench, const char *name, GError **error)
{
    g_autoptr(LitSuite) suite = g_new0(LitSuite, 1);
    suite->lit = lit_tools_find_lit(bench->context, bench->build->tests_directory);
    if (!suite->lit) {
        fail(error, ERROR_UNANSWERED, "lit is not installed: python3 -m pip install lit");
        return NULL;
    }
    suite->environment = g_strdupv(bench->placement->environment);
    offer_filecheck(bench->context->exec, &suite->environment);
    suite->params = lit_params_of(bench);
    if (!sycl_e2e_adapt_params(bench, suite, error))
        return NULL;

    bool opened = false;
    if (bench->suite->standalone)
        opened = sycl_e2e_open(bench, suite, error);
    else
        opened = locate_in_build(bench, name, suite, error);
    if (!opened)
        return NULL;
    return g_steal_pointer(&suite);
}
