#include "placement/variables.h"

#include "base/text.h"
#include "exec/environment.h"

static const struct {
    const char *directory; /* This variable moves the cache, */
    const char *off;       /* and this one turns it off. */
} kernel_caches[] = {
    {"NEO_CACHE_DIR", "NEO_CACHE_PERSISTENT=0"},
    {"SYCL_CACHE_DIR", "SYCL_CACHE_PERSISTENT=0"},
    {"POCL_CACHE_DIR", "POCL_KERNEL_CACHE=0"},
    {"MESA_SHADER_CACHE_DIR", "MESA_SHADER_CACHE_DISABLE=true"},
    {"CUDA_CACHE_PATH", "CUDA_CACHE_DISABLE=1"},
};

/* In CI, lit stood between the job and a googletest binary. So a variable reached the test only if
 * that commit's lit configuration names it. */
static GStrv variables_through_lit(const Task *task, const Build *build, const Suite *suite)
{
    g_autofree char *config = path_join(build->tree->sources, suite->lit_config);
    g_auto(GStrv) offered = g_strdupv(task->recipe->job_environment);
    map_merge(&offered, suite->environment);
    GStrv passed = NULL;
    STRV_EACH (entry, offered) {
        g_autofree char *name = entry_name(*entry);
        if (file_contains(config, name))
            strv_add(&passed, *entry);
    }
    return passed;
}

GStrv variables_of_tests(const Task *task, const Build *build, const Suite *suite)
{
    GStrv variables = NULL;
    if (suite->lit_config && build->tree)
        variables = variables_through_lit(task, build, suite);
    else
        variables = g_strdupv(suite->environment);
    map_merge(&variables, task->recipe->environment);
    return variables;
}

/* lit passes a variable on if its own list has the name, or the suite's configuration. */
static GStrv lit_configurations(const Task *task, const Build *build, const Suite *suite)
{
    GStrv files = NULL;
    const char *checkout = build->tests_directory;
    const char *directory = text_or(suite->standalone, suite->sources);
    if (suite->lit_config && build->tree)
        strv_take(&files, path_join(build->tree->sources, suite->lit_config));
    if (checkout && directory)
        strv_take(&files, path_join(checkout, directory, "lit.cfg.py"));
    if (checkout && task->profile->lit) {
        g_autofree char *lit = g_path_get_dirname(task->profile->lit);
        strv_take(&files, path_join(checkout, lit, "lit/TestingConfig.py"));
    }
    return files;
}

static bool any_file_quotes(char *const *files, const char *name)
{
    g_autofree char *in_single_quotes = g_strdup_printf("'%s'", name);
    g_autofree char *in_double_quotes = g_strdup_printf("\"%s\"", name);
    STRV_EACH (file, files)
        if (file_contains(*file, in_single_quotes) || file_contains(*file, in_double_quotes))
            return true;
    return false;
}

void variables_doubt_withheld(const Context *context, const Build *build, const Suite *suite)
{
    const Task *task = context->task;
    const Recipe *recipe = task->recipe;
    g_auto(GStrv) configurations = lit_configurations(task, build, suite);
    STRV_EACH (name, recipe->withheld) {
        if (map_get(recipe->environment, *name) || map_get(recipe->job_environment, *name))
            continue;
        if (any_file_quotes(configurations, *name))
            notes_doubt(
                context->notes, NULL,
                "CI's %s is not replayed, and lit's configuration names it (give it with --env)",
                *name);
    }
}

void variables_add_suite_libraries(const Build *build, const Suite *suite, GStrv *environment)
{
    if (!build->tree)
        return;
    for (guint i = strv_count(suite->libraries); i > 0; i--) {
        g_autofree char *directory = path_join(build->tree->directory, suite->libraries[i - 1]);
        environment_prepend(environment, "LD_LIBRARY_PATH", directory);
    }
}

void variables_add_kernel_caches(const char *directory, KernelCache mode, GStrv *variables)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_caches); i++) {
        if (!map_get(*variables, kernel_caches[i].directory))
            map_set(variables, kernel_caches[i].directory, directory);
        if (mode == CACHE_COLD)
            map_merge(variables, WORDS(kernel_caches[i].off));
    }
}
