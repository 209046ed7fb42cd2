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
        if (factor->vary || factor->varies)
            strv_addf(&names, "%s%s", factor->name, takes_item(factor) ? "NAME" : "");
    }
    return strv_join(", ", names);
}

bool factor_vary(const char *name, const char *value, Overrides *overrides, GError **error)
{
    const Factor *factor = factor_named(name);
    if (factor && factor->varies)
        return option_spec_read(&factor->option, value, overrides, error);
    if (factor && factor->vary)
        return factor->vary(factor, text_after(name, factor->name), value, overrides, error);

    g_autofree char *known = list_varied_names();
    return fail(error, ERROR_USAGE,
                "cannot vary '%s=%s'; the factors are %s, host, and slurm.partition, "
                "slurm.constraint and slurm.gres",
                name, value, known);
}

void factor_add_setting(const Factor *factor, const char *text, GPtrArray *settings)
{
    g_autofree char *item = entry_name(text);
    g_autofree char *name = g_strconcat(factor->name, item, NULL);
    if (takes_item(factor))
        settings_add(settings, name, entry_value(text), NULL);
    else
        settings_add(settings, factor->name, text, NULL);
}

void factors_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe)
{
    FACTORS_EACH (factor) {
        const Field *field = &factor->option.field;
        if (factor->apply)
            factor->apply(overrides, profile, recipe);
        else if (factor->in_recipe && option_spec_is_set(&factor->option, overrides))
            field_assign(field, (char *)recipe + factor->in_recipe,
                         (const char *)overrides + field->offset);
    }
}

static void list_twin(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    OptionSpec twin = factor->option;
    twin.field.offset = factor->in_recipe;
    g_auto(GStrv) values = option_spec_texts(&twin, recipe);
    if (values && !text_equal(*values, factor->usual))
        factor_add_setting(factor, *values, settings);
}

GPtrArray *factors_list(const Recipe *recipe)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);
    FACTORS_EACH (factor) {
        if (factor->list)
            factor->list(factor, recipe, settings);
        else if (factor->name && factor->in_recipe)
            list_twin(factor, recipe, settings);
    }
    return settings;
}

static int by_turn(const void *a, const void *b)
{
    return factor_named((*(Setting *const *)a)->factor)->guesses.turn -
           factor_named((*(Setting *const *)b)->factor)->guesses.turn;
}

GPtrArray *factors_guess(const Device *device)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);
    FACTORS_EACH (factor) {
        g_auto(GStrv) values = g_strsplit(text_or(factor->guesses.values, ""), " ", -1);
        STRV_EACH (value, values)
            if (!factor->guesses.suit || factor->guesses.suit(*value, device))
                factor_add_setting(factor, *value, settings);
    }
    g_ptr_array_sort(settings, by_turn);
    return settings;
}

void factors_forget_conditions(Overrides *overrides)
{
    FACTORS_EACH (factor)
        if (factor->option.set == TAKES_CONDITIONS || (factor->in_recipe && factor->guesses.values))
            option_spec_clear(&factor->option, overrides);
}

GStrv factors_spell(const Overrides *overrides)
{
    const unsigned not_for_shell = TAKES_REPEATS | TAKES_BUDGET | TAKES_BISECT;
    Overrides typed = *overrides;
    if (typed.build) {
        typed.source = NULL;
        typed.working_tree = false;
    }
    GStrv words = NULL;
    FACTORS_EACH (factor)
        if (!(factor->option.set & not_for_shell) && factor->keeping != KEEP_NOTHING)
            option_spec_spell(&factor->option, &typed, &words);
    return words;
}

void setting_undo(const Setting *setting, Overrides *overrides)
{
    const Factor *factor = factor_named(setting->factor);
    if (factor->undo)
        factor->undo(setting, overrides);
    else
        factor_vary(setting->factor, factor->usual, overrides, NULL);
}

bool setting_needs_rebuild(const Setting *setting)
{
    const Factor *factor = factor_named(setting->factor);
    return factor && factor->rebuilds;
}

char *settings_in_words(const GPtrArray *settings)
{
    g_auto(GStrv) words = NULL;
    ARRAY_EACH (Setting, setting, settings) {
        const char *variable = text_after(setting->factor, "env.");
        /* A compiler or an option is known by its value alone. */
        if (setting_needs_rebuild(setting))
            strv_add(&words, setting->value);
        else if (variable)
            strv_addf(&words, "%s=%s", variable, setting->value);
        else
            strv_addf(&words, "%s %s", setting->factor, setting->value);
    }
    return strv_in_words(words, " and ");
}
