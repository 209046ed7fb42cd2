#include "run/overrides.h"

#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "recipe/policy.h"

const char *const origin_names[] = {
    [FROM_ARTIFACT] = "artifact", [FROM_NIGHTLY] = "nightly", [FROM_SOURCE] = "source"};

static const Field overrides_fields[] = {
    {FIELD(Overrides, source, FIELD_TEXT)},
    {FIELD(Overrides, rev, FIELD_TEXT)},
    {FIELD(Overrides, patch, FIELD_TEXT)},
    {FIELD(Overrides, working_tree, FIELD_BOOL)},
    {FIELD(Overrides, keep_tests, FIELD_BOOL)},
    {FIELD(Overrides, toolchain, FIELD_TEXT)},
    {FIELD(Overrides, from, FIELD_ENUM), FIELD_NAMES(origin_names)},
    {FIELD(Overrides, nightly, FIELD_TEXT)},
    {FIELD(Overrides, own_build, FIELD_BOOL)},
    {FIELD(Overrides, compiler, FIELD_TEXT)},
    {FIELD(Overrides, options, FIELD_WORDS)},
    {FIELD(Overrides, without, FIELD_WORDS)},
    {FIELD(Overrides, environment, FIELD_MAP)},
    {FIELD(Overrides, unset, FIELD_WORDS)},
    {FIELD(Overrides, device, FIELD_TEXT)},
    {FIELD(Overrides, driver, FIELD_TEXT)},
    {FIELD(Overrides, container, FIELD_BOOL)},
    {FIELD(Overrides, exact, FIELD_BOOL)},
    {FIELD(Overrides, yes, FIELD_BOOL)},
    {FIELD(Overrides, checks, FIELD_WORDS)},
    {FIELD(Overrides, emulate_devices, FIELD_COUNT)},
    {FIELD(Overrides, kernel_cache, FIELD_ENUM), FIELD_NAMES(kernel_cache_names)},
    {FIELD(Overrides, repeat, FIELD_COUNT)},
    {FIELD(Overrides, stress, FIELD_COUNT)},
    {FIELD(Overrides, enough, FIELD_COUNT)},
    {FIELD(Overrides, budget, FIELD_REAL)},
    {FIELD(Overrides, timeout, FIELD_REAL)},
    {FIELD(Overrides, jobs, FIELD_COUNT)},
    {FIELD(Overrides, survey, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(Overrides, overrides, overrides_fields, 0);

/* "shared-libs" means --shared-libs, and "LLVM_X" means -DLLVM_X. Only the former can be a bare
 * flag. */
static void set_option(Overrides *overrides, const char *name, const char *value)
{
    g_autofree char *spelled = g_strconcat(*name == '-'             ? ""
                                           : g_ascii_isupper(*name) ? "-D"
                                                                    : "--",
                                           name, NULL);
    bool flag = text_after(spelled, "--") && (text_equal(value, "on") || text_equal(value, "off"));
    if (text_equal(value, "unset") || (flag && text_equal(value, "off")))
        strv_add(&overrides->without, spelled);
    else if (flag)
        strv_add(&overrides->options, spelled);
    else
        strv_addf(&overrides->options, "%s=%s", spelled, value);
}

bool overrides_set(Overrides *overrides, const char *factor, const char *value, GError **error)
{
    const char *variable = text_after(factor, "env.");
    const char *option = text_after(factor, "option.");
    if (text_equal(factor, "device")) {
        text_set(&overrides->device, value);
        return selector_check(value, error);
    }
    if (pattern_match(VARIABLE_NAME, variable, NULL)) {
        map_unset(&overrides->environment, variable);
        if (text_equal(value, "unset"))
            strv_add(&overrides->unset, variable);
        else
            map_set(&overrides->environment, variable, value);
    } else if (option && *option) {
        set_option(overrides, option, value);
    } else if (text_equal(factor, "compiler")) {
        text_set(&overrides->compiler, value);
    } else if (text_equal(factor, "rev")) {
        text_set(&overrides->rev, value);
    } else if (text_equal(factor, "toolchain")) {
        text_take(&overrides->toolchain, g_canonicalize_filename(value, NULL));
    } else if (text_equal(factor, "driver")) {
        text_take(&overrides->driver,
                  text_equal(value, "system") ? NULL : g_canonicalize_filename(value, NULL));
    } else if (text_equal(factor, "kernel-cache") && strv_has(WORDS("cold", "warm"), value)) {
        overrides->kernel_cache = text_equal(value, "warm") ? CACHE_WARM : CACHE_COLD;
    } else {
        return fail(
            error, ERROR_USAGE,
            "cannot vary '%s=%s'; the factors are device, compiler, toolchain, rev, driver, option.NAME, env.NAME, "
            "kernel-cache (cold, warm), host, and slurm.partition, slurm.constraint and slurm.gres",
            factor, value);
    }
    return true;
}

static void apply_options(const Overrides *overrides, const Profile *profile, Configure *configure)
{
    g_auto(GStrv) added = policy_spell_options(profile, configure->tool, overrides->options);
    g_auto(GStrv) before = g_steal_pointer(&configure->args);
    g_auto(GStrv) replaced = g_strdupv(overrides->without);
    STRV_EACH (word, added)
        if (!strv_has(before, *word))
            strv_take(&replaced, option_name(*word));
    STRV_EACH (word, before) {
        g_autofree char *name = option_name(*word);
        if (!strv_has(replaced, name) && !strv_has(replaced, *word))
            strv_add(&configure->args, *word);
    }
    STRV_EACH (word, added)
        strv_add_once(&configure->args, *word);
}

void overrides_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe)
{
    apply_options(overrides, profile, &recipe->configure);
    STRV_EACH (name, overrides->unset) {
        map_unset(&recipe->environment, *name);
        map_unset(&recipe->job_environment, *name);
        if (text_after(*name, "lit."))
            map_unset(&recipe->lit, text_after(*name, "lit."));
    }
    map_merge(&recipe->environment, overrides->environment);
    STRV_EACH (check, overrides->checks)
        strv_add_once(&recipe->checks, *check);
    if (overrides->emulate_devices)
        recipe->emulate_devices = overrides->emulate_devices;
    if (overrides->kernel_cache)
        recipe->kernel_cache = overrides->kernel_cache;
    if (overrides->repeat)
        recipe->repeat = overrides->repeat;
    if (overrides->stress)
        recipe->stress = overrides->stress;
}

GStrv overrides_typed(const Overrides *overrides)
{
    const char *const values[][2] = {{"--source", overrides->source},
                                     {"--rev", overrides->rev},
                                     {"--toolchain", overrides->toolchain},
                                     {"--from", origin_names[overrides->from]},
                                     {"--device", overrides->device}};
    GStrv words = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i][1])
            strv_extend(&words, WORDS(values[i][0], values[i][1]));
    if (overrides->container)
        strv_add(&words, "--container");
    return words;
}
