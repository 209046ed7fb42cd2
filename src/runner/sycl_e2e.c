#include "runner/sycl_e2e.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "build/leftovers.h"
#include "build/machine.h"
#include "source/mark.h"

/* Before upstream's lit could tell GPU families apart, CI passed them as parameters. */
static const struct {
    const char *param;
    const char *architectures;
} gpu_families[] = {
    {"gpu-intel-gen12", "^intel_gpu_(?:tgllp|rkl|adl_.|dg1)$"},
    {"gpu-intel-dg1", "^intel_gpu_dg1$"},
    {"gpu-intel-dg2", "^intel_gpu_acm_"},
    {"gpu-intel-pvc", "^intel_gpu_pvc"},
    {"matrix", "^intel_gpu_(?:acm_|pvc)"},
    {"matrix-xmx8", "^intel_gpu_acm_"},
};

static const struct {
    const char *target;
    const char *sdk;
} vendor_targets[] = {{"nvidia", "cuda"}, {"amd", "hip"}};

/* Upstream's eras are told apart by what its lit configuration mentions. Where that cannot be
 * read, the latest era is assumed. */
static char *read_lit_config(const Bench *bench)
{
    g_autofree char *path =
        path_join(bench->build->tests_directory, bench->suite->standalone, "lit.cfg.py");
    char *config = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    if (!config)
        return g_strdup("level_zero_v1 level_zero_v2");
    return config;
}

static char *spell_backend(const Device *device, const char *config)
{
    g_autofree char *with_adapter = g_strconcat("level_zero_", device->adapter, NULL);
    if (device->adapter && text_has(config, with_adapter))
        return g_steal_pointer(&with_adapter);
    bool has_old_names = pattern_match("ext_oneapi_level_zero['\"]\\s*:", config, NULL);
    if (has_old_names && strv_has(WORDS("level_zero", "cuda", "hip"), device->backend))
        return g_strconcat("ext_oneapi_", device->backend, NULL);
    return g_strdup(device->backend);
}

static const char *spell_type(const Device *device, const char *config)
{
    bool has_old_names =
        pattern_match("['\"]acc['\"]", config, NULL) && !text_has(config, "\"fpga\"");
    if (has_old_names && text_equal(device->type, "fpga"))
        return "acc";
    return device->type;
}

static void add_device_params(const Bench *bench, GStrv *params)
{
    const Device *device = &bench->placement->device;
    g_autofree char *config = read_lit_config(bench);
    g_autofree char *backend = spell_backend(device, config);
    const char *type = spell_type(device, config);
    if (text_has(config, "sycl_be") && !text_has(config, "sycl_devices")) {
        strv_addf(params, "sycl_be=%s", backend);
        strv_addf(params, "target_devices=%s", type);
    } else {
        strv_addf(params, "sycl_devices=%s:%s", backend, type);
    }

    if (text_has(config, "device_family_arch_map"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_families); i++)
        if (text_has(config, gpu_families[i].param) &&
            pattern_match(gpu_families[i].architectures, device->architecture, NULL))
            strv_addf(params, "%s=True", gpu_families[i].param);
}

/* A build-only job compiles each test for every vendor. */
static void drop_targets_without_sdk(const Context *context, LitSuite *suite)
{
    const char *given = map_get(suite->params, "sycl_build_targets");
    if (!given)
        return;
    g_auto(GStrv) targets = g_strsplit(given, ";", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(vendor_targets); i++) {
        bool may_go = strv_has(targets, vendor_targets[i].target) && strv_count(targets) > 1;
        if (may_go && !machine_has_sdk(context->exec, vendor_targets[i].sdk))
            strv_remove(targets, vendor_targets[i].target);
    }
    g_autofree char *kept = strv_join(";", targets);
    if (text_equal(given, kept))
        return;
    notes_setting_differs(context->notes, "lit.sycl_build_targets", given, kept);
    text_set(&suite->doubt, "it was not built for the targets whose SDK is missing");
    map_set(&suite->params, "sycl_build_targets", kept);
}

void sycl_e2e_adapt_params(const Bench *bench, LitSuite *suite)
{
    drop_targets_without_sdk(bench->context, suite);
    if (bench->suite->devices == DEVICES_SYCL && bench->placement->device.backend)
        add_device_params(bench, &suite->params);
    if (bench->placement->checks.valgrind)
        map_set(&suite->params, "run_launcher", "valgrind");
}

/* lit scrubs the environment, so what the tests need goes in a parameter. */
static bool add_environment_param(const Bench *bench, LitSuite *suite, GError **error)
{
    static const char of_drivers[] =
        "^(?:ZE_|ZES_|OCL_ICD_|POCL_|RUSTICL_|(?:CUDA|HIP)_VISIBLE)[^,]*$";
    g_auto(GStrv) variables = NULL;
    STRV_EACH (entry, suite->environment)
        if (pattern_match(of_drivers, *entry, NULL))
            strv_add(&variables, *entry);
    map_merge(&variables, bench->placement->variables);
    if (text_has(map_get(suite->params, "sycl_devices"), "level_zero_v"))
        map_unset(&variables, "UR_LOADER_USE_LEVEL_ZERO_V2");

    STRV_EACH (entry, variables)
        if (strchr(*entry, ','))
            return fail(error, ERROR_UNANSWERED,
                        "lit's extra_environment cannot carry the comma in %s", *entry);
    g_autofree char *joined = strv_join(",", variables);
    if (variables)
        map_set(&suite->params, "extra_environment", joined);
    return true;
}

/* There is one directory for each toolchain and device, so that devices can run side by side. */
static char *directory_for(const Bench *bench)
{
    const Placement *placement = bench->placement;
    g_autofree char *device = device_describe(&placement->device);
    g_autofree char *identity = g_strjoin(
        "\n", bench->suite->standalone, bench->build->toolchain->compiler, text_or(device, ""),
        text_or(map_get(placement->variables, "ZE_AFFINITY_MASK"), ""),
        exec_identity(bench->context->exec), g_get_host_name(), NULL);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *workspace = g_path_get_dirname(bench->build->tests_directory);
    return g_strdup_printf("%s/e2e-%s", workspace, digest);
}

static bool run_cmake(const Bench *bench, const LitSuite *suite, const char *sources,
                      GError **error)
{
    g_autofree char *compiler =
        g_strconcat("-DCMAKE_CXX_COMPILER=", bench->build->toolchain->compiler, NULL);
    g_autofree char *lit = g_strconcat("-DLLVM_LIT=", suite->lit, NULL);
    Step step = {
        .label = "configure-tests",
        .doing = "configuring the tests",
        .argv = WORDS("cmake", "-GNinja", "-S", sources, "-B", suite->directory, compiler, lit),
        .environment = bench->build->environment};
    g_autoptr(StepOutput) output = exec_run(bench->context->exec, &step, error);
    if (!output)
        return false;
    if (output->status == 0)
        return true;
    g_autofree char *complaint = step_complaint(output);
    return fail(error, ERROR_UNANSWERED,
                "the build broke here first: the tests cannot be configured: %s", complaint);
}

bool sycl_e2e_open(const Bench *bench, LitSuite *suite, GError **error)
{
    Executor *exec = bench->context->exec;
    const Build *build = bench->build;
    if (!add_environment_param(bench, suite, error))
        return false;
    g_autofree char *sources = path_join(build->tests_directory, bench->suite->standalone);
    if (!exec_finds(exec, sources))
        return fail(error, ERROR_UNANSWERED, "not found: this commit has no %s",
                    bench->suite->standalone);

    suite->directory = directory_for(bench);
    if (!exec_lock(exec, suite->directory, LOCK_EXCLUSIVE, &suite->lock, error))
        return false;
    g_autofree char *state = g_strconcat(build->tests_tree, "\n", build->state, NULL);
    if (mark_is(suite->directory, CONFIGURED_MARK, state))
        return true;
    if (!exec_remove(exec, suite->directory, error))
        return false;
    if (!run_cmake(bench, suite, sources, error))
        return false;
    g_autofree char *mark = path_join(suite->directory, CONFIGURED_MARK);
    return exec_write_own_file(exec, mark, state, error);
}
