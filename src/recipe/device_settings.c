#include "recipe/device_settings.h"

#include "base/pattern.h"
#include "base/text.h"

typedef enum {
    FACT_NONE,
    FACT_PLATFORM,
    FACT_NAME,
    FACT_BACKEND,
    FACT_TYPE,
    FACT_SELECTOR,
} DeviceFact;

static const struct {
    const char *name;
    DeviceFact fact;
} device_facts[] = {
    /* Unified Runtime's conformance tests take these. */
    {"--platform", FACT_PLATFORM},
    {"--device", FACT_NAME},
    {"UR_CTS_ADAPTER_PLATFORM", FACT_PLATFORM},
    {"selector", FACT_SELECTOR},
    /* The end-to-end suites take these. */
    {"sycl_be", FACT_BACKEND},
    {"target_devices", FACT_TYPE},
    {"sycl_devices", FACT_SELECTOR},
};

static DeviceFact fact_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(device_facts); i++)
        if (text_equal(device_facts[i].name, name))
            return device_facts[i].fact;
    return FACT_NONE;
}

/* One word of a list of settings, seen as a fact about a device. */
typedef struct {
    DeviceFact fact;
    const char *value; /* points into the word */
} DeviceSetting;

static DeviceSetting setting_at(char *const *settings, char *const *word)
{
    DeviceSetting setting = {FACT_NONE, *word};
    if (word > settings && !strchr(word[-1], '='))
        setting.fact = fact_named(word[-1]);
    if (setting.fact == FACT_NONE) {
        g_autofree char *name = entry_name(*word);
        setting = (DeviceSetting){fact_named(name), entry_value(*word)};
    }

    /* A number picks among the devices that are left visible, and a type names none of them. */
    if (pattern_match("^\\d*$", setting.value, NULL))
        setting.fact = FACT_NONE;
    else if (setting.fact == FACT_NAME && device_type_named(setting.value))
        setting.fact = FACT_TYPE;
    return setting;
}

/* A platform may be given with its backend, as in "opencl:Intel(R) OpenCL". */
static const char *platform_in(const char *value)
{
    g_autofree char *backend = pattern_capture("^(\\w+):", value);
    if (backend && backend_named(backend))
        return value + strlen(backend) + 1;
    return value;
}

void device_settings_read(char *const *settings, Device *ci)
{
    STRV_EACH (word, settings) {
        DeviceSetting setting = setting_at(settings, word);
        if (setting.fact == FACT_PLATFORM)
            text_set_if_unknown(&ci->platform, platform_in(setting.value));
        else if (setting.fact == FACT_NAME)
            text_set_if_unknown(&ci->name, setting.value);
        else if (setting.fact == FACT_BACKEND && !ci->backend)
            ci->backend = backend_named(setting.value);
    }
}

static char *local_platform(const char *value, const Device *ci, const Device *local)
{
    /* Only OpenCL has several platforms. Another backend's goes by what its adapter calls it. */
    bool is_the_same = ci->backend == local->backend && ci->backend != BACKEND_OPENCL;
    if (is_the_same || !local->platform)
        return NULL;
    if (platform_in(value) != value)
        return g_strconcat(backend_names[local->backend], ":", local->platform, NULL);
    return g_strdup(local->platform);
}

/* A list such as "cpu,host" stays while the local type is on it. */
static char *local_type(const char *value, const Device *local)
{
    g_auto(GStrv) types = g_strsplit(value, ",", -1);
    STRV_EACH (type, types)
        if (device_type_named(*type) == local->type)
            return NULL;
    return g_strdup(device_type_names[local->type]);
}

/* NULL leaves the value as it is. */
static char *local_value(DeviceSetting setting, const Device *ci, const Device *local)
{
    switch (setting.fact) {
    case FACT_PLATFORM:
        return local_platform(setting.value, ci, local);
    case FACT_NAME:
        return g_strdup(local->name);
    case FACT_BACKEND:
        if (backend_named(setting.value) == local->backend)
            return NULL;
        return g_strdup(backend_names[local->backend]);
    case FACT_TYPE:
        return local_type(setting.value, local);
    case FACT_SELECTOR:
        return device_kind(local);
    case FACT_NONE:
        break;
    }
    return NULL;
}

GStrv device_settings_derive(char *const *settings, const Device *ci, const Device *local)
{
    if (!local->backend)
        return g_strdupv((GStrv)settings);
    GStrv derived = NULL;
    STRV_EACH (word, settings) {
        DeviceSetting setting = setting_at(settings, word);
        g_autofree char *value = local_value(setting, ci, local);
        if (value)
            strv_addf(&derived, "%.*s%s", (int)(setting.value - *word), *word, value);
        else
            strv_add(&derived, *word);
    }
    return derived;
}
