#include "placement/placement.h"

#include "base/text.h"
#include "exec/environment.h"
#include "placement/device_choice.h"
#include "placement/intel_llvm_image.h"
#include "placement/perturb.h"
#include "placement/simulate.h"
#include "placement/substitute.h"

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

void placement_free(Placement *placement)
{
    g_clear_pointer(&placement->device_lock, lock_free);
    schema_assign(&device_schema, &placement->device, &(Device){0});
    g_strfreev(placement->devices);
    g_strfreev(placement->environment);
    g_strfreev(placement->variables);
    g_strfreev(placement->launcher);
    g_free(placement->caches);
    g_free(placement);
}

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

/* Returns those of the suite and of the recipe, which do not depend on the device. */
static GStrv variables_of_tests(const Task *task, const Build *build, const Suite *suite)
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

/* Records a doubt for each variable that CI's lit passed on, and that the recipe withholds. */
static void doubt_withheld_variables(const Context *context, const Build *build, const Suite *suite)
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

/* Puts the suite's freshly built libraries before a toolchain's of the same names. */
static void add_suite_libraries(const Build *build, const Suite *suite, GStrv *environment)
{
    if (!build->tree)
        return;
    for (guint i = strv_count(suite->libraries); i > 0; i--) {
        g_autofree char *directory = path_join(build->tree->directory, suite->libraries[i - 1]);
        environment_prepend(environment, "LD_LIBRARY_PATH", directory);
    }
}

/* What earlier work left in the drivers' caches must not decide a verdict. */
static bool isolate_kernel_caches(const Context *context, const Batch *batch, Placement *placement,
                                  GError **error)
{
    if (batch->suite->devices == DEVICES_NONE && batch->suite->runner != RUNNER_GTEST)
        return true;
    placement->caches = exec_path(context->exec, "kernel-cache");
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_caches); i++) {
        if (!map_get(placement->variables, kernel_caches[i].directory))
            map_set(&placement->variables, kernel_caches[i].directory, placement->caches);
        if (context->task->recipe->kernel_cache == CACHE_COLD)
            map_merge(&placement->variables, WORDS(kernel_caches[i].off));
    }
    return exec_make_directory(context->exec, placement->caches, error);
}

/* The table of differences must show what the tests really saw. A path is this machine's own. */
static void note_overridden(const Context *context, char *const *asked, char *const *given)
{
    const Task *task = context->task;
    STRV_EACH (entry, asked) {
        g_autofree char *name = entry_name(*entry);
        const char *value = map_get(given, name);
        if (strv_has(given, *entry) || !map_get(task->recipe->environment, name))
            continue;
        if (text_has(value, "/"))
            value = "set by cirepro";
        g_autofree char *row = g_strconcat("env.", name, NULL);
        const char *in_ci = text_or(map_get(task->ci->environment, name), "unset");
        notes_setting_differs(context->notes, row, in_ci, text_or(value, "unset"));
        g_autofree char *as_list = g_strconcat(entry_value(*entry), ",", NULL);
        bool is_extended = value && text_after(value, as_list);
        if (map_get(task->overrides->environment, name) && !is_extended)
            notes_add(context->notes,
                      "--env %s does not apply as given: the choice of device or "
                      "checks overrides it",
                      name);
    }
}

Placement *placement_choose(const Context *context, const Build *build, const Driver *driver,
                            const Batch *batch, GError **error)
{
    g_autoptr(Placement) placement = g_new0(Placement, 1);
    placement->environment = g_strdupv(build->environment);
    intel_llvm_image_add_tbb(context, &placement->environment);
    driver_add_to_environment(driver, &placement->environment);
    g_auto(GStrv) of_recipe = variables_of_tests(context->task, build, batch->suite);
    placement->variables = substitute_variables(build, of_recipe, &placement->environment);
    g_auto(GStrv) asked = g_strdupv(placement->variables);
    simulate_add_variables(context->task, placement);

    if (!device_choice_settle(context, build, batch, placement, error))
        return NULL;
    if (context->task->overrides->mode.survey)
        return g_steal_pointer(&placement);

    strv_replace(
        &placement->variables,
        substitute_settings(context->task, build, &placement->device, placement->variables));
    doubt_withheld_variables(context, build, batch->suite);
    add_suite_libraries(build, batch->suite, &placement->environment);
    if (!isolate_kernel_caches(context, batch, placement, error))
        return NULL;
    if (!simulate_confirm_launch(context, build, batch, placement, error))
        return NULL;
    if (!perturb_prepare(context, placement, error))
        return NULL;
    if (!checks_prepare(context, build, batch, &placement->checks, &placement->variables, error))
        return NULL;
    note_overridden(context, asked, placement->variables);
    return g_steal_pointer(&placement);
}
