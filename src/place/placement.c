#include "place/placement.h"

#include "base/text.h"
#include "place/choice.h"
#include "place/fit.h"
#include "place/intel_llvm_image.h"
#include "place/noise.h"
#include "place/simulate.h"
#include "place/variables.h"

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

Placement *placement_choose(const Context *context, const Build *build, const Driver *driver,
                            const Batch *batch, GError **error)
{
    g_autoptr(Placement) placement = g_new0(Placement, 1);
    placement->environment = g_strdupv(build->environment);
    intel_llvm_image_add_tbb(context, &placement->environment);
    driver_add_to_environment(driver, &placement->environment);
    g_auto(GStrv) of_recipe = variables_of_tests(context->task, build, batch->suite);
    placement->variables = fit_variables(build, of_recipe, &placement->environment);
    simulate_add_variables(context->task, placement);

    if (!choice_settle_device(context, build, batch, placement, error))
        return NULL;
    if (context->task->overrides->survey)
        return g_steal_pointer(&placement);

    strv_replace(&placement->variables,
                 fit_settings(context->task, build, &placement->device, placement->variables));
    variables_doubt_withheld(context, build, batch->suite);
    variables_add_suite_libraries(build, batch->suite, &placement->environment);
    if (!isolate_kernel_caches(context, batch, placement, error))
        return NULL;
    if (!simulate_confirm_launch(context, build, batch, placement, error))
        return NULL;
    if (!noise_prepare(context, placement, error))
        return NULL;
    if (!checks_prepare(context, build, batch, &placement->checks, &placement->variables, error))
        return NULL;
    return g_steal_pointer(&placement);
}
