/* The table of factors, after the small functions that its rows name. To add a factor, give it a
 * member of Overrides or of Conditions and a row here, and read the member in the stage that it
 * concerns. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "log/cmake_option.h"
#include "recipe/factor.h"
#include "recipe/policy.h"

#define LIT_PREFIX "lit."

const char *const origin_names[FROM_COUNT] = {
    [FROM_ARTIFACT] = "artifact", [FROM_NIGHTLY] = "nightly", [FROM_SOURCE] = "source",
    [FROM_OVERLAY] = "overlay",   [FROM_STEPS] = "steps",
};

const char *const rung_names[RUNG_COUNT] = {
    [RUNG_TEST] = "test",     [RUNG_DEVICES] = "devices", [RUNG_BINARY] = "binary",
    [RUNG_TARGET] = "target", [RUNG_STEPS] = "steps",
};

/* The directory need not exist here, since the cell may run on another host. */
static bool vary_directory(const Factor *factor, G_GNUC_UNUSED const char *item, const char *value,
                           Overrides *overrides, G_GNUC_UNUSED GError **error)
{
    text_take(G_STRUCT_MEMBER_P(overrides, factor->option.field.offset),
              g_canonicalize_filename(value, NULL));
    return true;
}

static bool vary_toolchain(const Factor *factor, const char *item, const char *value,
                           Overrides *overrides, GError **error)
{
    overrides->mode.toolchain_varied = true;
    return vary_directory(factor, item, value, overrides, error);
}

/* Configure options. */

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

static void undo_option(const Setting *setting, Overrides *overrides)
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
    STRV_EACH (entry, recipe->environment)
        factor_add_setting(factor, *entry, settings);
    STRV_EACH (entry, recipe->job_environment) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(recipe->environment, name))
            factor_add_setting(factor, *entry, settings);
    }
}

static bool picks_other_adapter(const char *entry, const Device *device)
{
    return device->backend == BACKEND_LEVEL_ZERO &&
           device->adapter != adapter_chosen_by(entry_value(entry));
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
    STRV_EACH (param, recipe->lit)
        factor_add_setting(factor, *param, settings);
}

static void undo_lit_param(const Setting *setting, Overrides *overrides)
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
    strv_extend_once(&recipe->checks, overrides->checks);
}

static void undo_kernel_cache(const Setting *setting, Overrides *overrides)
{
    overrides->kernel_cache = CACHE_COLD;
    if (text_equal(setting->value, kernel_cache_names[CACHE_COLD]))
        overrides->kernel_cache = CACHE_WARM;
}

static char *one_copy_for_each_core(void)
{
    return g_strdup_printf("%u", CLAMP(g_get_num_processors(), 2, LIMIT_COPIES));
}

static bool has_device(G_GNUC_UNUSED const char *value, const Device *device)
{
    return device->backend != BACKEND_UNKNOWN;
}

/* Neighbours and noise. */

static void apply_alone(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                        Recipe *recipe)
{
    if (!overrides->alone)
        return;
    strv_replace(&recipe->conditions.after, g_strdupv(overrides->conditions.after));
    strv_replace(&recipe->conditions.beside, g_strdupv(overrides->conditions.beside));
}

static void describe_tests(const char *relation, char *const *tests, GStrv *parts)
{
    if (strv_count(tests) == 1)
        strv_addf(parts, "%s %s", relation, tests[0]);
    else if (strv_count(tests))
        strv_addf(parts, "%s %u tests", relation, strv_count(tests));
}

static void list_neighbours(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    g_auto(GStrv) parts = NULL;
    describe_tests("after", recipe->conditions.after, &parts);
    describe_tests("beside", recipe->conditions.beside, &parts);
    g_autofree char *value = strv_join(", ", parts);
    if (parts)
        factor_add_setting(factor, value, settings);
}

static void undo_neighbours(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    strv_replace(&overrides->conditions.after, NULL);
    strv_replace(&overrides->conditions.beside, NULL);
    overrides->alone = true;
}

static bool has_several_cores(G_GNUC_UNUSED const char *value, G_GNUC_UNUSED const Device *device)
{
    return g_get_num_processors() > 1;
}

#define CHOICES(...) FIELD_NAMES(((const char *const[]){__VA_ARGS__}))
#define MODE(member)                                                                               \
    {                                                                                              \
        {                                                                                          \
#member, FIELD_TYPE_OF((ReplayMode){0}.member), offsetof(Overrides, mode.member)       \
        }                                                                                          \
    }
#define TEST_NAMES .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS

/* The order is that of the help, and that in which `explain` tries factors of equal cost. */
/* clang-format off */
const Factor factor_table[] = {
    {{{FIELD(Overrides, source, FIELD_TEXT)}, TAKES_SOURCE,
      "source", "DIR", "A clone to read instead of downloading", FORM_DIRECTORY},
     .keeping = KEEP_IF_HERE},

    {{{FIELD(Overrides, rev, FIELD_TEXT)}, TAKES_REV,
      "rev", "REV", "Use this commit instead of CI's"},
     .name = "rev", .varies = true, .rivals = "working-tree build"},

    {{{FIELD(Overrides, patch, FIELD_TEXT)}, TAKES_CHANGE,
      "patch", "FILE", "Apply this patch first", FORM_FILE},
     .rivals = "build"},

    {{{FIELD(Overrides, working_tree, FIELD_BOOL)}, TAKES_CHANGE,
      "working-tree", NULL, "Test --source as it is, uncommitted changes included"},
     .keeping = KEEP_HERE, .rivals = "rev"},

    {{{FIELD(Overrides, build, FIELD_TEXT)}, TAKES_CHANGE,
      "build", "DIR", "Run ninja in your own build tree, and test that", FORM_DIRECTORY},
     .keeping = KEEP_HERE, .rivals = "rev patch working-tree"},

    {{{FIELD(Overrides, toolchain, FIELD_TEXT)}, TAKES_RUNTIME,
      "toolchain", "DIR", "A prebuilt DPC++ to use", FORM_DIRECTORY},
     .name = "toolchain", .vary = vary_toolchain, .keeping = KEEP_IF_HERE, .rivals = "from"},

    {{{FIELD(Overrides, from, FIELD_ENUM), FIELD_NAMES(origin_names)}, TAKES_SETUP,
      "from", NULL, "Where the toolchain comes from"},
     .rivals = "toolchain"},

    {{{FIELD(Overrides, compiler, FIELD_TEXT)}, TAKES_SETUP,
      "compiler", "NAME", "Build with this host compiler"},
     .name = "compiler", .varies = true, .usual = "gcc", .rebuilds = true},

    {{{FIELD(Overrides, options, FIELD_WORDS)}, TAKES_SETUP,
      "option", "OPTION", "Add a configure option; may be repeated", .pattern = "^-"},
     .name = "option.", .vary = vary_option, .apply = apply_options, .rebuilds = true,
     .rivals = "without"},

    {{{FIELD(Overrides, without, FIELD_WORDS)}, TAKES_SETUP,
      "without", "OPTION", "Leave out a configure option; may be repeated", .pattern = "^-"},
     .name = "option", .list = list_options, .undo = undo_option, .rebuilds = true,
     .rivals = "option"},

    {{{FIELD(Overrides, environment, FIELD_MAP)}, TAKES_SETUP,
      "env", "NAME=VALUE", "Set a variable for the tests; may be repeated",
      .pattern = "^[A-Za-z_]\\w*="},
     .name = "env.", .vary = vary_variable, .apply = apply_variables, .list = list_variables,
     .usual = "unset", .compared = true, .rivals = "unset",
     .guesses = {5, ADAPTER_VARIABLE "=0 " ADAPTER_VARIABLE "=1", picks_other_adapter}},

    {{{FIELD(Overrides, unset, FIELD_WORDS)}, TAKES_SETUP,
      "unset", "NAME", "Leave out a variable of CI's, or lit.NAME; may be repeated",
      .pattern = "^(?:[A-Za-z_]\\w*|lit\\.\\w[\\w-]*)$", "a variable's name, or lit.NAME"},
     .name = LIT_PREFIX, .apply = apply_lit_params, .list = list_lit_params,
     .undo = undo_lit_param, .compared = true, .rivals = "env"},

    {{{FIELD(Overrides, device, FIELD_TEXT)}, TAKES_SETUP,
      "device", "SELECTOR", "Run on this device (see `cirepro devices`)"},
     .name = "device", .vary = vary_device},

    {{{FIELD(Overrides, driver, FIELD_TEXT)}, TAKES_RUNTIME,
      "driver", "DIR", "Use this unpacked driver", FORM_DIRECTORY},
     .name = "driver", .vary = vary_driver},

    {{{FIELD(Overrides, simulate, FIELD_TEXT)}, TAKES_SETUP,
      "simulate", "ARCH", "Have the driver simulate this GPU; kernels do not run",
      .pattern = "^[A-Za-z][\\w-]{1,40}\\z", "an architecture such as tgllp, dg2 or pvc"},
     .name = "simulate", .varies = true},

    {{{FIELD(Overrides, container, FIELD_BOOL)}, TAKES_SETUP,
      "container", NULL, "Run in CI's image, with podman or docker"}},

    {{{FIELD(Overrides, exact, FIELD_BOOL)}, TAKES_SETUP,
      "exact", NULL, "Refuse a substitute device, compiler or toolchain"}},

    {{{FIELD(Overrides, checks, FIELD_WORDS)}, TAKES_SETUP,
      "check", "leaks|valgrind", "Run under a checker; may be repeated",
      .pattern = "^(leaks|valgrind)$"},
     .apply = apply_checks},

    {{{FIELD(Overrides, emulate_devices, FIELD_COUNT)}, TAKES_SETUP,
      "emulate-devices", "N", "Make the device appear N times"},
     .name = "emulate-devices", .in_recipe = offsetof(Recipe, emulate_devices), .varies = true,
     .usual = "1"},

    {{{FIELD(Overrides, kernel_cache, FIELD_ENUM), FIELD_NAMES(kernel_cache_names)}, TAKES_SETUP,
      "kernel-cache", NULL, "Turn kernel caches off, or fill them first"},
     .name = "kernel-cache", .in_recipe = offsetof(Recipe, kernel_cache), .varies = true,
     .undo = undo_kernel_cache, .compared = true, .guesses = {3, "cold warm", has_device}},

    {{{FIELD(Overrides, rung, FIELD_ENUM), FIELD_NAMES(rung_names)}, TAKES_SETUP,
      "rung", NULL, "Run this much of CI's command"},
     .name = "rung", .varies = true},

    {{{FIELD(Conditions, after, FIELD_WORDS), TEST_NAMES}, TAKES_CONDITIONS,
      "after", "TEST", "Run this test before each run; may be repeated", TEST_NAMES},
     .in_recipe = offsetof(Recipe, conditions.after), .rivals = "alone"},

    {{{FIELD(Conditions, beside, FIELD_WORDS), TEST_NAMES}, TAKES_CONDITIONS,
      "beside", "TEST", "Keep this test running meanwhile; may be repeated", TEST_NAMES},
     .in_recipe = offsetof(Recipe, conditions.beside), .rivals = "alone"},

    {{{FIELD(Overrides, alone, FIELD_BOOL)}, TAKES_CONDITIONS,
      "alone", NULL, "Drop the recipe's --after and --beside"},
     .name = "neighbours", .apply = apply_alone, .list = list_neighbours, .undo = undo_neighbours,
     .compared = true},

    {{{FIELD(Conditions, load, FIELD_ENUM),
       CHOICES([LOAD_CPU] = "cpu", [LOAD_MEMORY] = "memory", [LOAD_NONE] = "none")},
      TAKES_CONDITIONS, "load", NULL, "Keep the machine busy while the tests run"},
     .name = "load", .in_recipe = offsetof(Recipe, conditions.load), .varies = true,
     .usual = "none", .compared = true, .guesses = {6, "cpu memory"}},

    {{{FIELD(Conditions, cores, FIELD_ENUM), CHOICES([CORES_ONE] = "one", [CORES_ALL] = "all")},
      TAKES_CONDITIONS, "cores", NULL, "Let the tests use one core, or all"},
     .name = "cores", .in_recipe = offsetof(Recipe, conditions.cores), .varies = true,
     .usual = "all", .compared = true, .guesses = {2, "one", has_several_cores}},

    {{{FIELD(Conditions, heap, FIELD_ENUM),
       CHOICES([HEAP_POISONED] = "poisoned", [HEAP_NORMAL] = "normal")},
      TAKES_CONDITIONS, "heap", NULL, "Overwrite freed memory, or leave it"},
     .name = "heap", .in_recipe = offsetof(Recipe, conditions.heap), .varies = true,
     .usual = "normal", .compared = true, .guesses = {1, "poisoned"}},

    {{{FIELD(Overrides, timeout, FIELD_REAL)}, TAKES_SETUP,
      "timeout", "TIME", "Stop a test after this long, such as 90s or 5m", FORM_TIME}},

    {{{FIELD(Overrides, jobs, FIELD_COUNT)}, TAKES_SETUP,
      "jobs", "N", "Build jobs (default: by cores and memory)", .letter = 'j'},
     .keeping = KEEP_NOTHING},

    {{{FIELD(Overrides, yes, FIELD_BOOL)}, TAKES_SETUP,
      "yes", NULL, "Run unverified code without asking", .letter = 'y'},
     .keeping = KEEP_NOTHING},

    {{{FIELD(Overrides, no_sandbox, FIELD_BOOL)}, TAKES_SETUP,
      "no-sandbox", NULL, "Run unverified code with all of your rights"},
     .keeping = KEEP_NOTHING},

    {{{FIELD(Overrides, repeat, FIELD_COUNT)}, TAKES_REPEATS,
      "repeat", "N", "Run each test N times"},
     .in_recipe = offsetof(Recipe, repeat)},

    {{{FIELD(Overrides, until_fail, FIELD_BOOL)}, TAKES_REPEATS,
      "until-fail", NULL, "Repeat until it fails, or the budget (10m) is spent"}},

    {{{FIELD(Overrides, stress, FIELD_COUNT)}, TAKES_REPEATS,
      "stress", "N", "Run N copies at once (default: one per core)",
      .implied = one_copy_for_each_core},
     .name = "stress", .in_recipe = offsetof(Recipe, stress), .varies = true, .usual = "1",
     .guesses = {4, "4"}},

    {{{FIELD(Overrides, budget, FIELD_REAL)}, TAKES_BUDGET,
      "budget", "TIME", "Start nothing new after this long", FORM_TIME}},

    {{{FIELD(Overrides, keep_tests, FIELD_BOOL)}, TAKES_BISECT,
      "keep-tests", NULL, "Use the bad commit's test at every commit"},
     .keeping = KEEP_NOTHING},

    /* No factors: the part of the mode that a cell takes along. */
    {MODE(enough)}, {MODE(survey)}, {MODE(toolchain_varied)}, {MODE(unverified)}, {MODE(yes_typed)},
    {MODE(steps_typed)},
    {{{0}}},
};
/* clang-format on */

/* Each row starts with a Field, so the table is the schema of both structs too. */
_Static_assert(offsetof(Overrides, conditions) == 0, "a row of Conditions is one of Overrides");
SCHEMA_DEFINE_FUNCTIONS(Overrides, overrides)
const Schema overrides_schema = {"overrides", sizeof(Overrides), overrides_free,
                                 &factor_table[0].option.field, .row_size = sizeof(Factor)};
SCHEMA_DEFINE_FUNCTIONS(Conditions, conditions)
const Schema conditions_schema = {"conditions", sizeof(Conditions), conditions_free,
                                  &factor_table[0].option.field, .row_size = sizeof(Factor)};
