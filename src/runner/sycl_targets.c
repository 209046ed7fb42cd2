#include "runner/sycl_targets.h"

#include "base/text.h"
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

bool sycl_targets_adapt(const Bench *bench, GStrv *params)
{
    if (!text_equal(map_get(*params, TEST_MODE), BUILD_ONLY))
        return true;
    g_auto(GStrv) targets = spell_out(bench, map_get(*params, PARAM));
    g_autofree char *in_ci = strv_join(";", targets);
    guint count_in_ci = strv_count(targets);
    BACKENDS_EACH (backend) {
        bool may_go = strv_has(targets, backends[backend].target) && strv_count(targets) > 1;
        if (may_go && !machine_has_sdk(bench->context->exec, backend))
            strv_remove(targets, backends[backend].target);
    }
    bool any_left_out = strv_count(targets) < count_in_ci;
    if (bench->placement->device.backend)
        strv_add_once(&targets, backends[bench->placement->device.backend].target);

    g_autofree char *here = strv_join(";", targets);
    map_set(params, PARAM, here);
    if (!text_equal(in_ci, here))
        notes_setting_differs(bench->context->notes, "lit." PARAM, in_ci, here);
    return !any_left_out;
}
