#include "quarantine/intel_llvm_features.h"

#include "base/pattern.h"
#include "base/text.h"

#define V2_ADAPTER "level_zero_v2_adapter"

/* Each row has a parameter, the feature that it turns on, and the values that leave it off. */
static const char *const modes[][3] = {
    {"test-preview-mode", "preview-mode", "^(?:False)?$"},
    {"spirv-backend", "spirv-backend", "^$"},
    {"enable_new_offload_model", "new-offload-model", "^(?:False)?$"},
};

static void add_system(LitSetting *setting, FeatureSet set, const char *os)
{
    if (set != FEATURES_OF_SYSTEM) {
        if (strv_has(WORDS("linux", "windows"), os))
            strv_add(&setting->features, os);
    } else if (text_equal(os, "macos")) {
        strv_add(&setting->features, "system-darwin");
    } else if (strv_has(WORDS("linux", "windows"), os)) {
        strv_addf(&setting->features, "system-%s", os);
    }
}

static void add_adapter(LitSetting *setting, const Device *device)
{
    if (device->backend != BACKEND_LEVEL_ZERO)
        return;
    if (!device->adapter)
        strv_add(&setting->possible, V2_ADAPTER);
    else if (device->adapter == ADAPTER_V2)
        strv_add(&setting->features, V2_ADAPTER);
    else
        strv_add(&setting->lacking, V2_ADAPTER);
}

/* A result may come from a stranger, so only known spellings become part of a patch. */
static void add_device(LitSetting *setting, const Device *device)
{
    const char *backend = backend_names[device->backend];
    const char *type =
        device->type == DEVICE_FPGA ? "accelerator" : device_type_names[device->type];
    bool has_architecture = pattern_match("^(?!unknown\\z)\\w+\\z", device->architecture, NULL);
    if (backend)
        strv_add(&setting->features, backend);
    if (type && has_architecture && text_has(device->architecture, "_gpu_"))
        strv_add(&setting->implied, type);
    else if (type)
        strv_add(&setting->features, type);
    if (has_architecture)
        strv_addf(&setting->features, "arch-%s", device->architecture);
    add_adapter(setting, device);
}

static void add_modes(LitSetting *setting, char *const *parameters)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (pattern_match(modes[i][2], text_or(map_get(parameters, modes[i][0]), ""), NULL))
            strv_add(&setting->lacking, modes[i][1]);
        else
            strv_add(&setting->features, modes[i][1]);
    }
}

LitSetting *intel_llvm_features(FeatureSet set, const char *os, const Device *device,
                                char *const *parameters)
{
    LitSetting *setting = lit_setting_new();
    add_system(setting, set, os);
    if (set == FEATURES_OF_SYSTEM)
        return setting;
    if (set != FEATURES_OF_BUILD)
        add_device(setting, device);
    else if (device->backend)
        strv_addf(&setting->features, "target-%s", backends[device->backend].target);
    /* With no feature of a device, the term would hold in the job that only compiles, too. */
    if (set == FEATURES_OF_RUN)
        strv_add(device->backend ? &setting->implied : &setting->features, "run-mode");
    add_modes(setting, parameters);
    return setting;
}
