#include "study/settings.h"

#include "base/text.h"
#include "device/selector.h"

#define LOAD_COPIES "4"

bool setting_needs_rebuild(const Setting *setting)
{
    const Factor *factor = factor_named(setting->factor);
    return factor && factor->rebuilds;
}

GPtrArray *settings_departing(const Recipe *recipe, const Result *result)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);

    /* The compiler is the one that was really used, which the recipe alone does not say. */
    const char *compiler = text_or(result_local_value(result, ROW_COMPILER), "gcc");
    g_autofree char *family = g_strndup(compiler, strcspn(compiler, " "));
    if (!strv_has(WORDS("gcc", "cc"), family))
        settings_add(settings, "compiler", family, NULL);

    g_ptr_array_extend_and_steal(settings, factors_list(recipe));
    return settings;
}

GStrv settings_other_devices(const Result *result)
{
    const LocalDevice used = {.device = result->device};
    GStrv others = NULL;
    bool passed_own = false;
    STRV_EACH (selector, result->devices) {
        if (!passed_own && selector_accepts(*selector, &used))
            passed_own = true;
        else
            strv_add(&others, *selector);
    }
    return others;
}

static void add_other_adapters(const Device *device, GPtrArray *settings)
{
    if (!text_equal(device->backend, "level_zero"))
        return;
    if (!text_equal(device->adapter, "v1"))
        settings_add(settings, "env.UR_LOADER_USE_LEVEL_ZERO_V2", "0", NULL);
    if (!text_equal(device->adapter, "v2"))
        settings_add(settings, "env.UR_LOADER_USE_LEVEL_ZERO_V2", "1", NULL);
}

GPtrArray *settings_provoking(const Result *result)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);
    settings_add(settings, "heap", heap_names[HEAP_POISONED], NULL);
    if (g_get_num_processors() > 1)
        settings_add(settings, "cores", cores_names[CORES_ONE], NULL);
    settings_add(settings, "stress", LOAD_COPIES, NULL);
    if (result->device.backend) {
        settings_add(settings, "kernel-cache", kernel_cache_names[CACHE_COLD], NULL);
        settings_add(settings, "kernel-cache", kernel_cache_names[CACHE_WARM], NULL);
        add_other_adapters(&result->device, settings);
    }
    settings_add(settings, "load", load_names[LOAD_CPU], NULL);
    settings_add(settings, "load", load_names[LOAD_MEMORY], NULL);
    g_auto(GStrv) others = settings_other_devices(result);
    STRV_EACH (other, others)
        settings_add(settings, "device", *other, NULL);
    return settings;
}

/* A compiler or an option is known by its value alone. */
static char *setting_in_words(const Setting *setting)
{
    const char *variable = text_after(setting->factor, "env.");
    if (setting_needs_rebuild(setting))
        return g_strdup(setting->value);
    if (variable)
        return g_strconcat(variable, "=", setting->value, NULL);
    return g_strconcat(setting->factor, " ", setting->value, NULL);
}

char *settings_in_words(const GPtrArray *settings)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < settings->len; i++) {
        g_autofree char *words = setting_in_words(settings->pdata[i]);
        if (i > 0 && i + 1 < settings->len)
            g_string_append(text, ", ");
        else if (i > 0)
            g_string_append(text, " and ");
        g_string_append(text, words);
    }
    return g_string_free(text, FALSE);
}
