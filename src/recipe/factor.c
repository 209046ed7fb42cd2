#include "recipe/factor.h"

#include "base/text.h"

static const Field setting_fields[] = {
    {FIELD(Setting, factor, FIELD_TEXT)},
    {FIELD(Setting, value, FIELD_TEXT)},
    {FIELD(Setting, reason, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Setting, setting, setting_fields, 0);

void settings_add(GPtrArray *settings, const char *factor, const char *value, const char *reason)
{
    Setting setting = {(char *)factor, (char *)value, (char *)reason};
    g_ptr_array_add(settings, setting_copy(&setting));
}

static bool takes_item(const Factor *factor)
{
    return g_str_has_suffix(factor->name, ".");
}

const Factor *factor_named(const char *name)
{
    FACTORS_EACH (factor) {
        if (!factor->name)
            continue;
        if (!takes_item(factor) && text_equal(name, factor->name))
            return factor;
        const char *item = text_after(name, factor->name);
        if (takes_item(factor) && item && *item)
            return factor;
    }
    return NULL;
}

static char *list_varied_names(void)
{
    g_auto(GStrv) names = NULL;
    FACTORS_EACH (factor) {
        if (factor->vary && takes_item(factor))
            strv_addf(&names, "%sNAME", factor->name);
        else if (factor->vary)
            strv_add(&names, factor->name);
    }
    return strv_join(", ", names);
}

bool factor_vary(const char *name, const char *value, Overrides *overrides, GError **error)
{
    const Factor *factor = factor_named(name);
    if (factor && factor->vary)
        return factor->vary(factor, text_after(name, factor->name), value, overrides, error);

    g_autofree char *known = list_varied_names();
    return fail(error, ERROR_USAGE,
                "cannot vary '%s=%s'; the factors are %s, host, and slurm.partition, "
                "slurm.constraint and slurm.gres",
                name, value, known);
}

void factors_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe)
{
    FACTORS_EACH (factor)
        if (factor->apply)
            factor->apply(overrides, profile, recipe);
}

GPtrArray *factors_list(const Recipe *recipe)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);
    FACTORS_EACH (factor)
        if (factor->list)
            factor->list(factor, recipe, settings);
    return settings;
}

GStrv factors_spell(const Overrides *overrides)
{
    GStrv words = NULL;
    FACTORS_EACH (factor) {
        /* `shell` takes none of these groups. */
        if (factor->group == GROUP_NONE || factor->group >= GROUP_REPEATS)
            continue;
        if (factor->keeping == KEEP_NOTHING)
            continue;
        option_value_spell(&factor->option, (const char *)overrides + factor->field.offset, &words);
    }
    return words;
}
