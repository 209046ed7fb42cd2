/* This is the table of factors, after the small functions that its rows name. To add a factor, add
 * a member to Overrides and a row here, and read the member in the stage that it concerns. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "log/cmake_option.h"
#include "recipe/factor.h"
#include "recipe/factor_conditions.h"
#include "recipe/policy.h"

#define LIT_PREFIX "lit."

const char *const origin_names[FROM_COUNT] = {
    [FROM_ARTIFACT] = "artifact",
    [FROM_NIGHTLY] = "nightly",
    [FROM_SOURCE] = "source",
    [FROM_OVERLAY] = "overlay",
};

const char *const rung_names[RUNG_COUNT] = {
    [RUNG_TEST] = "test",
    [RUNG_DEVICES] = "devices",
    [RUNG_BINARY] = "binary",
    [RUNG_TARGET] = "target",
};

/* What several factors share. */

static void *member_of(const Factor *factor, Overrides *overrides)
{
    return (char *)overrides + factor->field.offset;
}

static bool vary_as_typed(const Factor *factor, G_GNUC_UNUSED const char *item, const char *value,
                          Overrides *overrides, GError **error)
{
    return option_value_read(&factor->option, value, member_of(factor, overrides), error);
}

/* The directory need not exist here, since the cell may run on another host. */
static bool vary_directory(const Factor *factor, G_GNUC_UNUSED const char *item, const char *value,
                           Overrides *overrides, G_GNUC_UNUSED GError **error)
{
    text_take(member_of(factor, overrides), g_canonicalize_filename(value, NULL));
    return true;
}

static bool vary_toolchain(const Factor *factor, const char *item, const char *value,
                           Overrides *overrides, GError **error)
{
    overrides->toolchain_varied = true;
    return vary_directory(factor, item, value, overrides, error);
}

static void list_entries(const Factor *factor, char *const *map, GPtrArray *settings)
{
    STRV_EACH (entry, map) {
        g_autofree char *item = entry_name(*entry);
        g_autofree char *name = g_strconcat(factor->name, item, NULL);
        settings_add(settings, name, entry_value(*entry), NULL);
    }
}

static void list_count_above_one(const Factor *factor, gint64 count, GPtrArray *settings)
{
    g_autofree char *value = g_strdup_printf("%" G_GINT64_FORMAT, count);
    if (count > 1)
        settings_add(settings, factor->name, value, NULL);
}

/* The compiler and the configure options. */

static void reset_compiler(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    text_set(&overrides->compiler, "gcc");
}

/* "shared-libs" means --shared-libs, and "LLVM_X" means -DLLVM_X. */
static char *spell_option_name(const char *item)
{
    if (*item == '-')
        return g_strdup(item);
    if (g_ascii_isupper(*item))
        return g_strconcat("-D", item, NULL);
    return g_strconcat("--", item, NULL);
}

static bool vary_option(G_GNUC_UNUSED const Factor *factor, const char *item, const char *value,
                        Overrides *overrides, G_GNUC_UNUSED GError **error)
{
    g_autofree char *name = spell_option_name(item);
    bool may_be_flag = text_after(name, "--");
    if (text_equal(value, "unset") || (may_be_flag && text_equal(value, "off")))
        strv_add(&overrides->without, name);
    else if (may_be_flag && text_equal(value, "on"))
        strv_add(&overrides->options, name);
    else
        strv_addf(&overrides->options, "%s=%s", name, value);
    return true;
}

/* An added option replaces the recipe's option of the same name. */
static void apply_options(const Overrides *overrides, const Profile *profile, Recipe *recipe)
{
    Configure *configure = &recipe->configure;
    g_auto(GStrv) added = policy_spell_options(profile, configure->tool, overrides->options);
    g_auto(GStrv) before = g_steal_pointer(&configure->args);
    g_auto(GStrv) removed = g_strdupv(overrides->without);
    STRV_EACH (word, added)
        if (!cmake_options_include(before, *word))
            strv_take(&removed, option_name(*word));

    STRV_EACH (word, before) {
        g_autofree char *name = option_name(*word);
        if (!strv_has(removed, name) && !cmake_options_include(removed, *word))
            strv_add(&configure->args, *word);
    }
    STRV_EACH (word, added)
        if (!cmake_options_include(configure->args, *word))
            strv_add(&configure->args, *word);
}

static void list_options(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    char **defaults = WORDS("-GNinja", "--cmake-gen=Ninja", "--build-type=Release");
    STRV_EACH (word, recipe->configure.args)
        if (!strv_has(defaults, *word))
            settings_add(settings, factor->name, *word, NULL);
}

static void reset_option(const Setting *setting, Overrides *overrides)
{
    strv_remove(overrides->options, setting->value);
    strv_add(&overrides->without, setting->value);
}

/* Variables and lit's parameters. */

static bool vary_variable(const Factor *factor, const char *item, const char *value,
                          Overrides *overrides, GError **error)
{
    if (!pattern_match(VARIABLE_NAME, item, NULL))
        return fail(error, ERROR_USAGE, "cannot vary '%s%s': '%s' is not a variable's name",
                    factor->name, item, item);
    map_unset(&overrides->environment, item);
    if (text_equal(value, "unset"))
        strv_add(&overrides->unset, item);
    else
        map_set(&overrides->environment, item, value);
    return true;
}

static void apply_variables(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                            Recipe *recipe)
{
    STRV_EACH (name, overrides->unset) {
        map_unset(&recipe->environment, *name);
        map_unset(&recipe->job_environment, *name);
        strv_remove(recipe->withheld, *name);
    }
    map_merge(&recipe->environment, overrides->environment);
}

static void list_variables(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    g_auto(GStrv) all = g_strdupv(recipe->environment);
    STRV_EACH (entry, recipe->job_environment) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(all, name))
            strv_add(&all, *entry);
    }
    list_entries(factor, all, settings);
}

static void reset_variable(const Setting *setting, Overrides *overrides)
{
    factor_vary(setting->factor, "unset", overrides, NULL);
}

static void apply_lit_params(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                             Recipe *recipe)
{
    STRV_EACH (name, overrides->unset) {
        const char *param = text_after(*name, LIT_PREFIX);
        if (param)
            map_unset(&recipe->lit, param);
    }
}

static void list_lit_params(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    list_entries(factor, recipe->lit, settings);
}

static void reset_lit_param(const Setting *setting, Overrides *overrides)
{
    strv_add(&overrides->unset, setting->factor);
}

/* The device, and how the tests run on it. */

static bool vary_device(G_GNUC_UNUSED const Factor *factor, G_GNUC_UNUSED const char *item,
                        const char *value, Overrides *overrides, GError **error)
{
    text_set(&overrides->device, value);
    return selector_check(value, error);
}

static bool vary_driver(const Factor *factor, const char *item, const char *value,
                        Overrides *overrides, GError **error)
{
    if (!text_equal(value, "system"))
        return vary_directory(factor, item, value, overrides, error);
    text_set(&overrides->driver, NULL);
    return true;
}

static void apply_checks(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                         Recipe *recipe)
{
    STRV_EACH (check, overrides->checks)
        strv_add_once(&recipe->checks, *check);
}

static void apply_emulation(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                            Recipe *recipe)
{
    if (overrides->emulate_devices)
        recipe->emulate_devices = overrides->emulate_devices;
}

static void list_emulation(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    list_count_above_one(factor, recipe->emulate_devices, settings);
}

static void reset_emulation(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    overrides->emulate_devices = 1;
}

static void apply_kernel_cache(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                               Recipe *recipe)
{
    if (overrides->kernel_cache)
        recipe->kernel_cache = overrides->kernel_cache;
}

static void list_kernel_cache(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    if (recipe->kernel_cache != CACHE_FRESH)
        settings_add(settings, factor->name, kernel_cache_names[recipe->kernel_cache], NULL);
}

static void reset_kernel_cache(const Setting *setting, Overrides *overrides)
{
    overrides->kernel_cache = CACHE_COLD;
    if (text_equal(setting->value, kernel_cache_names[CACHE_COLD]))
        overrides->kernel_cache = CACHE_WARM;
}

static void apply_repeat(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                         Recipe *recipe)
{
    if (overrides->repeat)
        recipe->repeat = overrides->repeat;
}

static char *one_copy_for_each_core(void)
{
    return g_strdup_printf("%u", CLAMP(g_get_num_processors(), 2, LIMIT_COPIES));
}

static void apply_stress(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                         Recipe *recipe)
{
    if (overrides->stress)
        recipe->stress = overrides->stress;
}

static void list_stress(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    list_count_above_one(factor, recipe->stress, settings);
}

static void reset_stress(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    overrides->stress = 1;
}

#define MEMBER(member, type)                                                                       \
    {                                                                                              \
        FIELD(Overrides, member, type)                                                             \
    }

/* The order is that of the help, and that in which `explain` tries factors of equal cost. */
/* clang-format off */
const Factor factor_table[] = {
    {MEMBER(source, FIELD_TEXT), GROUP_SOURCE,
     {"source", VALUE_DIRECTORY, "DIR", "A clone to read instead of downloading"},
     .keeping = KEEP_IF_HERE},

    {MEMBER(rev, FIELD_TEXT), GROUP_REV,
     {"rev", VALUE_TEXT, "REV", "Use this commit instead of CI's"},
     .name = "rev", .vary = vary_as_typed,
     .rival = "working-tree"},

    {MEMBER(patch, FIELD_TEXT), GROUP_CHANGE,
     {"patch", VALUE_FILE, "FILE", "Apply this patch first"}},

    {MEMBER(working_tree, FIELD_BOOL), GROUP_CHANGE,
     {"working-tree", VALUE_FLAG, NULL, "Test --source as it is, uncommitted changes included"},
     .keeping = KEEP_HERE, .rival = "rev"},

    {MEMBER(toolchain, FIELD_TEXT), GROUP_RUNTIME,
     {"toolchain", VALUE_DIRECTORY, "DIR", "A prebuilt DPC++ to use"},
     .name = "toolchain", .vary = vary_toolchain,
     .keeping = KEEP_IF_HERE, .rival = "from"},

    {{FIELD(Overrides, from, FIELD_ENUM), FIELD_NAMES(origin_names)}, GROUP_SETUP,
     {"from", VALUE_CHOICE, "artifact|nightly|source|overlay", "Where the toolchain comes from"},
     .rival = "toolchain"},

    {MEMBER(compiler, FIELD_TEXT), GROUP_SETUP,
     {"compiler", VALUE_TEXT, "NAME", "Build with this host compiler"},
     .name = "compiler", .vary = vary_as_typed, .reset = reset_compiler, .rebuilds = true},

    {MEMBER(options, FIELD_WORDS), GROUP_SETUP,
     {"option", VALUE_LIST, "OPTION", "Add a configure option; may be repeated", "^-"},
     .name = "option.", .vary = vary_option, .apply = apply_options, .rebuilds = true,
     .rival = "without"},

    {MEMBER(without, FIELD_WORDS), GROUP_SETUP,
     {"without", VALUE_LIST, "OPTION", "Leave out a configure option; may be repeated", "^-"},
     .name = "option", .list = list_options, .reset = reset_option, .rebuilds = true,
     .rival = "option"},

    {MEMBER(environment, FIELD_MAP), GROUP_SETUP,
     {"env", VALUE_LIST, "NAME=VALUE", "Set a variable for the tests; may be repeated", "^[A-Za-z_]\\w*="},
     .name = "env.", .vary = vary_variable, .apply = apply_variables, .list = list_variables,
     .reset = reset_variable, .compared = true,
     .rival = "unset"},

    {MEMBER(unset, FIELD_WORDS), GROUP_SETUP,
     {"unset", VALUE_LIST, "NAME", "Leave out a variable of CI's, or lit.NAME; may be repeated",
      "^(?:[A-Za-z_]\\w*|lit\\.\\w[\\w-]*)$", "a variable's name, or lit.NAME"},
     .name = LIT_PREFIX, .apply = apply_lit_params, .list = list_lit_params,
     .reset = reset_lit_param, .compared = true,
     .rival = "env"},

    {MEMBER(device, FIELD_TEXT), GROUP_SETUP,
     {"device", VALUE_TEXT, "SELECTOR", "Run on this device (see `cirepro devices`)"},
     .name = "device", .vary = vary_device},

    {MEMBER(driver, FIELD_TEXT), GROUP_RUNTIME,
     {"driver", VALUE_DIRECTORY, "DIR", "Use this unpacked driver"},
     .name = "driver", .vary = vary_driver},

    {MEMBER(simulate, FIELD_TEXT), GROUP_SETUP,
     {"simulate", VALUE_TEXT, "ARCH", "Have the driver simulate this GPU; kernels do not run",
      "^[A-Za-z][\\w-]{1,40}\\z", "an architecture such as tgllp, dg2 or pvc"},
     .name = "simulate", .vary = vary_as_typed},

    {MEMBER(container, FIELD_BOOL), GROUP_SETUP,
     {"container", VALUE_FLAG, NULL, "Run in CI's image, with podman or docker"}},

    {MEMBER(exact, FIELD_BOOL), GROUP_SETUP,
     {"exact", VALUE_FLAG, NULL, "Refuse a substitute device, compiler or toolchain"}},

    {MEMBER(checks, FIELD_WORDS), GROUP_SETUP,
     {"check", VALUE_LIST, "leaks|valgrind", "Run under a checker; may be repeated", "^(leaks|valgrind)$"},
     .apply = apply_checks},

    {MEMBER(emulate_devices, FIELD_COUNT), GROUP_SETUP,
     {"emulate-devices", VALUE_COUNT, "N", "Make the device appear N times"},
     .name = "emulate-devices", .vary = vary_as_typed, .apply = apply_emulation,
     .list = list_emulation, .reset = reset_emulation},

    {{FIELD(Overrides, kernel_cache, FIELD_ENUM), FIELD_NAMES(kernel_cache_names)}, GROUP_SETUP,
     {"kernel-cache", VALUE_CHOICE, "cold|warm", "Turn kernel caches off, or fill them first"},
     .name = "kernel-cache", .vary = vary_as_typed, .apply = apply_kernel_cache,
     .list = list_kernel_cache, .reset = reset_kernel_cache, .compared = true},

    {{FIELD(Overrides, rung, FIELD_ENUM), FIELD_NAMES(rung_names)}, GROUP_SETUP,
     {"rung", VALUE_CHOICE, "test|devices|binary|target", "Run this much of CI's command"},
     .name = "rung", .vary = vary_as_typed},

    {MEMBER(after, FIELD_WORDS), GROUP_SETUP,
     {"after", VALUE_LIST, "TEST", "Run this test before each run; may be repeated", SAFE_NAME,
      SAFE_NAME_IN_WORDS},
     .rival = "alone"},

    {MEMBER(beside, FIELD_WORDS), GROUP_SETUP,
     {"beside", VALUE_LIST, "TEST", "Keep this test running meanwhile; may be repeated", SAFE_NAME,
      SAFE_NAME_IN_WORDS},
     .rival = "alone"},

    /* This row applies all of a recipe's conditions. */
    {MEMBER(alone, FIELD_BOOL), GROUP_SETUP,
     {"alone", VALUE_FLAG, NULL, "Leave out the recipe's neighbours"},
     .name = "neighbours", .apply = conditions_apply, .list = conditions_list_neighbours,
     .reset = conditions_reset_neighbours, .compared = true},

    {{FIELD(Overrides, load, FIELD_ENUM), FIELD_NAMES(load_names)}, GROUP_SETUP,
     {"load", VALUE_CHOICE, "cpu|memory|none", "Keep the machine busy while the tests run"},
     .name = "load", .vary = vary_as_typed, .list = conditions_list_load,
     .reset = conditions_reset_load, .compared = true},

    {{FIELD(Overrides, cores, FIELD_ENUM), FIELD_NAMES(cores_names)}, GROUP_SETUP,
     {"cores", VALUE_CHOICE, "one|all", "Say how many cores the tests may use"},
     .name = "cores", .vary = vary_as_typed, .list = conditions_list_cores,
     .reset = conditions_reset_cores, .compared = true},

    {{FIELD(Overrides, heap, FIELD_ENUM), FIELD_NAMES(heap_names)}, GROUP_SETUP,
     {"heap", VALUE_CHOICE, "poisoned|normal", "Say whether freed memory is overwritten"},
     .name = "heap", .vary = vary_as_typed, .list = conditions_list_heap,
     .reset = conditions_reset_heap, .compared = true},

    {MEMBER(timeout, FIELD_REAL), GROUP_SETUP,
     {"timeout", VALUE_SECONDS, "TIME", "Stop a test after this long, such as 90s or 5m"}},

    {MEMBER(jobs, FIELD_COUNT), GROUP_SETUP,
     {"jobs", VALUE_COUNT, "N", "Build jobs (default: by cores and memory)", .letter = 'j'},
     .keeping = KEEP_NOTHING},

    {MEMBER(yes, FIELD_BOOL), GROUP_SETUP,
     {"yes", VALUE_FLAG, NULL, "Run unverified code without asking", .letter = 'y'},
     .keeping = KEEP_NOTHING},

    {MEMBER(no_sandbox, FIELD_BOOL), GROUP_SETUP,
     {"no-sandbox", VALUE_FLAG, NULL, "Run unverified code with all of your rights"},
     .keeping = KEEP_NOTHING},

    {MEMBER(repeat, FIELD_COUNT), GROUP_REPEATS,
     {"repeat", VALUE_COUNT, "N", "Run each test N times"},
     .apply = apply_repeat},

    {MEMBER(until_fail, FIELD_BOOL), GROUP_REPEATS,
     {"until-fail", VALUE_FLAG, NULL, "Repeat until it fails, or the budget (10m) is spent"}},

    {MEMBER(stress, FIELD_COUNT), GROUP_REPEATS,
     {"stress", VALUE_COUNT, "N", "Run N copies at once (default: one per core)",
      .implied = one_copy_for_each_core},
     .name = "stress", .vary = vary_as_typed, .apply = apply_stress, .list = list_stress,
     .reset = reset_stress},

    {MEMBER(budget, FIELD_REAL), GROUP_BUDGET,
     {"budget", VALUE_SECONDS, "TIME", "Start nothing new after this long"}},

    {MEMBER(keep_tests, FIELD_BOOL), GROUP_BISECT,
     {"keep-tests", VALUE_FLAG, NULL, "Use the recipe's E2E tests at every commit"},
     .keeping = KEEP_NOTHING},

    {MEMBER(nightly, FIELD_TEXT)},
    {MEMBER(own_build, FIELD_BOOL)},
    {MEMBER(enough, FIELD_COUNT)},
    {MEMBER(unverified, FIELD_WORDS)},
    {MEMBER(list_earlier, FIELD_BOOL)},
    {MEMBER(yes_typed, FIELD_BOOL)},
    {MEMBER(toolchain_varied, FIELD_BOOL)},
    {MEMBER(exploring, FIELD_BOOL)},
    {MEMBER(survey, FIELD_BOOL)},
    {MEMBER(visited, FIELD_BOOL)},
    {MEMBER(debug_info, FIELD_BOOL)},
    {MEMBER(compiled, FIELD_TEXT)},
    {MEMBER(trial, FIELD_BOOL)},
    {MEMBER(confined, FIELD_BOOL)},
    {MEMBER(tree, FIELD_TEXT)},
    {MEMBER(overlay_parts, FIELD_WORDS)},
    {MEMBER(broken_controls, FIELD_WORDS)},
    {MEMBER(least_runs, FIELD_COUNT)},
    {MEMBER(least_runs_seconds, FIELD_REAL)},
    {{0}},
};
/* clang-format on */

/* Each row starts with a Field, so the table is the schema of Overrides too. */
SCHEMA_DEFINE_FUNCTIONS(Overrides, overrides)
const Schema overrides_schema = {.noun = "overrides",
                                 .size = sizeof(Overrides),
                                 .free = overrides_free,
                                 .fields = &factor_table[0].field,
                                 .row_size = sizeof(Factor)};
