#include "runner/sycl_targets.h"

#include "base/text.h"
#include "recipe/families.h"
#include "toolchain/machine.h"

#define PARAM "sycl_build_targets"
#define NATIVE_CPU "native_cpu"

static const struct {
    const char *target;
    const char *backend;
    const char *architecture; /* The compiler lists this under --print-targets. */
} vendors[] = {{"nvidia", "cuda", "nvptx64"}, {"amd", "hip", "amdgcn"}};

static const char *target_of(const Device *device)
{
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        if (text_equal(device->backend, vendors[i].backend))
            return vendors[i].target;
    if (text_equal(device->backend, NATIVE_CPU))
        return NATIVE_CPU;
    return "spir";
}

static bool means_all(const char *given)
{
    return !given || text_equal(given, "all");
}

bool sycl_targets_include_device(const Bench *bench, char *const *params)
{
    const char *given = map_get(params, PARAM);
    const char *wanted = target_of(&bench->placement->device);
    if (means_all(given))
        return !text_equal(wanted, NATIVE_CPU);
    g_auto(GStrv) targets = g_strsplit(given, ";", -1);
    return strv_has(targets, wanted);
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
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        if (text_has(listed, vendors[i].architecture))
            strv_add(&targets, vendors[i].target);
    return targets;
}

bool sycl_targets_adapt(const Bench *bench, GStrv *params)
{
    if (!text_equal(map_get(*params, TEST_MODE), BUILD_ONLY))
        return true;
    g_auto(GStrv) targets = spell_out(bench, map_get(*params, PARAM));
    g_autofree char *in_ci = strv_join(";", targets);
    guint count_in_ci = strv_count(targets);
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++) {
        bool may_go = strv_has(targets, vendors[i].target) && strv_count(targets) > 1;
        if (may_go && !machine_has_sdk(bench->context->exec, vendors[i].backend))
            strv_remove(targets, vendors[i].target);
    }
    bool any_left_out = strv_count(targets) < count_in_ci;
    if (bench->placement->device.backend)
        strv_add_once(&targets, target_of(&bench->placement->device));

    g_autofree char *here = strv_join(";", targets);
    map_set(params, PARAM, here);
    if (!text_equal(in_ci, here))
        notes_setting_differs(bench->context->notes, "lit." PARAM, in_ci, here);
    return !any_left_out;
}
