#include "study/factors.h"

#include "base/text.h"
#include "device/selector.h"

#define LOAD_COPIES 4

static const Field factor_fields[] = {
    {FIELD(Factor, factor, FIELD_TEXT)},
    {FIELD(Factor, value, FIELD_TEXT)},
    {FIELD(Factor, reason, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Factor, factor, factor_fields, 0);

void factors_add(GPtrArray *list, const char *factor, const char *value, const char *reason)
{
    g_ptr_array_add(list, factor_copy(&(Factor){(char *)factor, (char *)value, (char *)reason}));
}

bool factor_needs_rebuild(const Factor *factor)
{
    return text_equal(factor->factor, "compiler") || text_equal(factor->factor, "option");
}

void factor_switch(Overrides *overrides, const Factor *factor, bool on)
{
    const char *name = factor->factor;
    if (text_equal(name, "compiler"))
        text_set(&overrides->compiler, "gcc");
    else if (text_equal(name, "option"))
        strv_add(&overrides->without, factor->value);
    else if (text_equal(name, "emulate-devices"))
        overrides->emulate_devices = 1;
    else if (text_equal(name, "stress"))
        overrides->stress = on ? LOAD_COPIES : 1;
    else if (on)
        overrides_set(overrides, name, factor->value, NULL);
    else if (text_equal(name, "kernel-cache"))
        overrides->kernel_cache = CACHE_COLD;
    else if (text_after(name, "env."))
        overrides_set(overrides, name, "unset", NULL);
    else
        strv_add(&overrides->unset, name);
}

static void add_entries(GPtrArray *factors, const char *prefix, char *const *map)
{
    STRV_EACH (entry, map) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *factor = g_strconcat(prefix, name, NULL);
        factors_add(factors, factor, entry_value(*entry), NULL);
    }
}

GPtrArray *factors_departing(const Recipe *recipe, const Result *result)
{
    GPtrArray *factors = g_ptr_array_new_with_free_func(factor_free);
    add_entries(factors, "env.", recipe->environment);
    add_entries(factors, "env.", recipe->job_environment);
    add_entries(factors, "lit.", recipe->lit);
    g_autofree char *emulated = g_strdup_printf("%" G_GINT64_FORMAT, recipe->emulate_devices);
    g_autofree char *copies = g_strdup_printf("%" G_GINT64_FORMAT, recipe->stress);
    if (recipe->emulate_devices > 1)
        factors_add(factors, "emulate-devices", emulated, NULL);
    if (recipe->stress > 1)
        factors_add(factors, "stress", copies, NULL);
    if (recipe->kernel_cache == CACHE_WARM)
        factors_add(factors, "kernel-cache", "warm", NULL);

    const Difference *compiler = result_row(result->setup, "compiler");
    g_autofree char *family = compiler && compiler->local
                                  ? g_strndup(compiler->local, strcspn(compiler->local, " "))
                                  : NULL;
    if (family && !strv_has(WORDS("gcc", "cc"), family))
        factors_add(factors, "compiler", family, NULL);
    STRV_EACH (word, recipe->configure.args)
        if (!strv_has(WORDS("-GNinja", "--cmake-gen=Ninja", "--build-type=Release"), *word))
            factors_add(factors, "option", *word, NULL);
    return factors;
}

GStrv factors_other_devices(const Result *result)
{
    GStrv others = NULL;
    bool skipped_own = false;
    STRV_EACH (selector, result->devices) {
        bool own =
            !skipped_own && selector_accepts(*selector, &(LocalDevice){.device = result->device});
        if (!own)
            strv_add(&others, *selector);
        skipped_own |= own;
    }
    return others;
}

GPtrArray *factors_provoking(const Result *result)
{
    GPtrArray *factors = g_ptr_array_new_with_free_func(factor_free);
    factors_add(factors, "stress", G_STRINGIFY(LOAD_COPIES), NULL);
    if (!result->device.backend)
        return factors;
    factors_add(factors, "kernel-cache", "cold", NULL);
    factors_add(factors, "kernel-cache", "warm", NULL);
    STRV_EACH (adapter, WORDS("0", "1"))
        if (text_equal(result->device.backend, "level_zero") &&
            !text_equal(result->device.adapter, **adapter == '0' ? "v1" : "v2"))
            factors_add(factors, "env.UR_LOADER_USE_LEVEL_ZERO_V2", *adapter, NULL);
    g_auto(GStrv) others = factors_other_devices(result);
    STRV_EACH (other, others)
        factors_add(factors, "device", *other, NULL);
    return factors;
}

char *factors_in_words(const GPtrArray *factors)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < factors->len; i++) {
        const Factor *factor = factors->pdata[i];
        g_string_append(text, !i ? "" : i + 1 < factors->len ? ", " : " and ");
        if (factor_needs_rebuild(factor))
            g_string_append(text, factor->value);
        else if (text_after(factor->factor, "env."))
            g_string_append_printf(text, "%s=%s", text_after(factor->factor, "env."),
                                   factor->value);
        else
            g_string_append_printf(text, "%s %s", factor->factor, factor->value);
    }
    return g_string_free(text, FALSE);
}
