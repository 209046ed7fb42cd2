#include "placement/placement.h"

#include "base/text.h"
#include "placement/device_choice.h"
#include "placement/intel_llvm_image.h"
#include "placement/perturb.h"
#include "placement/simulate.h"
#include "placement/substitute.h"
#include "placement/variables.h"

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

/* What earlier work left in the drivers' caches must not decide a verdict. */
static bool isolate_kernel_caches(const Context *context, const Batch *batch, Placement *placement,
                                  GError **error)
{
    if (batch->suite->devices == DEVICES_NONE && batch->suite->runner != RUNNER_GTEST)
        return true;
    placement->caches = exec_path(context->exec, "kernel-cache");
    variables_add_kernel_caches(placement->caches, context->task->recipe->kernel_cache,
                                &placement->variables);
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
        if (map_get(task->overrides->environment, name))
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
    variables_doubt_withheld(context, build, batch->suite);
    variables_add_suite_libraries(build, batch->suite, &placement->environment);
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
