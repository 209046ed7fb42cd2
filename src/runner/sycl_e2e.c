#include "runner/sycl_e2e.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "runner/sycl_devices.h"
#include "runner/sycl_targets.h"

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
    g_autofree char *with_adapter =
        g_strconcat("level_zero_", adapter_names[device->adapter], NULL);
    if (device->adapter && text_has(config, with_adapter))
        return g_steal_pointer(&with_adapter);
    bool has_old_names = pattern_match("ext_oneapi_level_zero['\"]\\s*:", config, NULL);
    const char *old_name = has_old_names ? backends[device->backend].old_name : NULL;
    return g_strdup(text_or(old_name, backend_names[device->backend]));
}

static const char *spell_type(const Device *device, const char *config)
{
    bool has_old_names =
        pattern_match("['\"]acc['\"]", config, NULL) && !text_has(config, "\"fpga\"");
    if (has_old_names && device->type == DEVICE_FPGA)
        return "acc";
    return device_type_names[device->type];
}

static void add_family_params(const Device *device, const char *config, GStrv *params)
{
    if (text_has(config, "device_family_arch_map"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_families); i++)
        if (text_has(config, gpu_families[i].param) &&
            pattern_match(gpu_families[i].architectures, device->architecture, NULL))
            strv_addf(params, "%s=True", gpu_families[i].param);
}

static char *spell_device(const Device *device, const char *config)
{
    g_autofree char *backend = spell_backend(device, config);
    return g_strconcat(backend, ":", spell_type(device, config), NULL);
}

static bool add_device_list(const Bench *bench, const char *config, GStrv *params, GError **error)
{
    g_autoptr(GPtrArray) devices = sycl_devices_choose(bench, error);
    if (!devices)
        return false;
    g_auto(GStrv) entries = NULL;
    ARRAY_EACH (Device, device, devices) {
        g_autofree char *entry = spell_device(device, config);
        strv_add_once(&entries, entry);
    }
    g_autofree char *list = strv_join(";", entries);
    map_set(params, "sycl_devices", list);
    return true;
}

static bool add_device_params(const Bench *bench, GStrv *params, GError **error)
{
    const Device *device = &bench->placement->device;
    g_autofree char *config = read_lit_config(bench);
    if (text_has(config, "sycl_be") && !text_has(config, "sycl_devices")) {
        g_autofree char *backend = spell_backend(device, config);
        map_set(params, "sycl_be", backend);
        map_set(params, "target_devices", spell_type(device, config));
    } else if (!add_device_list(bench, config, params, error)) {
        return false;
    }
    add_family_params(device, config, params);
    return true;
}

/* The suite refuses a CUDA device unless it finds the SDK, which it seeks only in /usr/local. */
static void point_at_cuda(const Bench *bench, GStrv *environment)
{
    if (bench->placement->device.backend != BACKEND_CUDA || map_get(*environment, "CUDA_PATH"))
        return;
    g_autofree char *compiler = exec_find_program(bench->context->exec, "nvcc");
    g_autofree char *root = pattern_capture("^(/.+)/bin/nvcc$", compiler);
    if (root)
        map_set(environment, "CUDA_PATH", root);
}

/* Where the device's entry names its adapter, lit sets the variable for that device alone. */
static bool lit_chooses_adapter(const Bench *bench, char *const *params)
{
    g_autofree char *entry =
        g_strconcat("level_zero_", adapter_names[bench->placement->device.adapter], ":", NULL);
    return bench->placement->device.adapter && text_has(map_get(params, "sycl_devices"), entry);
}

/* lit scrubs the environment, so what the tests need goes in a parameter. */
static void add_environment_param(const Bench *bench, char *const *environment, GStrv *params)
{
    static const char of_drivers[] =
        "^(?:ZE_|ZES_|OCL_ICD_|POCL_|RUSTICL_|(?:CUDA|HIP)_VISIBLE)[^,]*$";
    g_auto(GStrv) variables = NULL;
    STRV_EACH (entry, environment)
        if (pattern_match(of_drivers, *entry, NULL))
            strv_add(&variables, *entry);
    map_merge(&variables, bench->placement->variables);
    if (lit_chooses_adapter(bench, *params))
        map_unset(&variables, ADAPTER_VARIABLE);

    /* The parameter cannot carry a comma, so lit_command.c has those values forwarded. */
    g_auto(GStrv) carried = NULL;
    STRV_EACH (entry, variables)
        if (!strchr(*entry, ','))
            strv_add(&carried, *entry);
    g_autofree char *joined = strv_join(",", carried);
    if (carried)
        map_set(params, "extra_environment", joined);
}

bool sycl_e2e_adapt(const Bench *bench, GStrv *params, GStrv *environment, GError **error)
{
    if (!sycl_targets_adapt(bench, params))
        notes_doubt(bench->context->notes, NULL, SYCL_TARGETS_LEFT_OUT);
    if (bench->placement->checks.valgrind)
        map_set(params, "run_launcher", "valgrind");
    if (bench->suite->devices == DEVICES_SYCL && bench->placement->device.backend) {
        point_at_cuda(bench, environment);
        if (!add_device_params(bench, params, error))
            return false;
    }
    if (bench->suite->standalone)
        add_environment_param(bench, *environment, params);
    return true;
}
