#include "runner/sycl_targets.h"

#include "base/text.h"
#include "device/selector.h"
#include "recipe/families.h"
#include "toolchain/machine.h"

#define PARAM "sycl_build_targets"

static bool means_all(const char *given)
{
    return !given || text_equal(given, "all");
}

bool sycl_targets_include_device(const Bench *bench, char *const *params)
{
    const char *given = map_get(params, PARAM);
    Backend backend = bench->placement->device.backend;
    if (means_all(given))
        return backend != BACKEND_NATIVE_CPU;
    g_auto(GStrv) targets = g_strsplit(given, ";", -1);
    return strv_has(targets, text_or(backends[backend].target, "spir"));
}

/* By default the suite takes every vendor that the compiler can generate code for. */
static GStrv spell_out(const Bench *bench, const char *given)
{
    if (!means_all(given))
        return g_strsplit(given, ";", -1);
    GStrv targets = g_strdupv(WORDS("spir"));
    if (!bench->build->toolchain)
        return targets;
    Step step = {.argv = WORDS(bench->build->toolchain->compiler, "--print-targets"),
                 .environment = bench->build->environment};
    g_autofree char *listed = exec_query(bench->context->exec, &step);
    BACKENDS_EACH (backend)
        if (backends[backend].sdk.llvm_target &&
            text_has(listed, backends[backend].sdk.llvm_target))
            strv_add(&targets, backends[backend].target);
    return targets;
}

static void set_targets(const Bench *bench, char *const *of_ci, char *const *targets, GStrv *params)
{
    g_autofree char *in_ci = strv_join(";", of_ci);
    g_autofree char *here = strv_join(";", targets);
    map_set(params, PARAM, here);
    if (!text_equal(in_ci, here))
        notes_setting_differs(bench->context->notes, "lit." PARAM, in_ci, here);
}

bool sycl_targets_adapt(const Bench *bench, GStrv *params)
{
    if (!text_equal(map_get(*params, TEST_MODE), BUILD_ONLY))
        return true;
    g_auto(GStrv) of_ci = spell_out(bench, map_get(*params, PARAM));
    g_auto(GStrv) targets = g_strdupv(of_ci);
    BACKENDS_EACH (backend) {
        bool may_go = strv_has(targets, backends[backend].target) && strv_count(targets) > 1;
        if (may_go && !machine_has_sdk(bench->context->exec, backend))
            strv_remove(targets, backends[backend].target);
    }
    bool any_left_out = strv_count(targets) < strv_count(of_ci);
    if (bench->placement->device.backend)
        strv_add_once(&targets, backends[bench->placement->device.backend].target);
    set_targets(bench, of_ci, targets, params);
    return !any_left_out;
}

static GStrv targets_of_devices(const char *list)
{
    g_auto(GStrv) selectors = g_strsplit(text_or(list, ""), ";", -1);
    GStrv targets = NULL;
    STRV_EACH (selector, selectors) {
        Device *device = device_new();
        selector_read(*selector, device, NULL);
        if (device->backend)
            strv_add_once(&targets, backends[device->backend].target);
        device_free(device);
    }
    return targets;
}

void sycl_targets_narrow(const Bench *bench, char *const *run_params, GStrv *params)
{
    g_auto(GStrv) targets = targets_of_devices(map_get(run_params, "sycl_devices"));
    /* A recipe never has CI's targets among the parameters of a run-only pass. */
    if (!targets || map_get(run_params, PARAM)) {
        sycl_targets_adapt(bench, params);
        return;
    }
    g_auto(GStrv) of_ci = spell_out(bench, map_get(*params, PARAM));
    set_targets(bench, of_ci, targets, params);
}
