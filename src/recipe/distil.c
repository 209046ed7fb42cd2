#include "recipe/distil.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "recipe/families.h"
#include "recipe/own_steps.h"
#include "recipe/policy.h"
#include "recipe/selection.h"
#include "recipe/sycl_settings.h"

/* A recipe has one set of settings, so it has the order of one step. */
static const RunOrder *order_of_recipe(const Recipe *recipe, const Job *job)
{
    ARRAY_EACH (Failure, failure, job->failures) {
        const Failure *first = recipe->failures->pdata[0];
        if (!first->what.name || !text_equal(failure->what.name, first->what.name))
            continue;
        ARRAY_EACH (RunOrder, order, job->log->orders)
            if (order->step == failure->what.step && strv_has(order->tests, failure->what.name))
                return order;
    }
    return NULL;
}

/* Marks a test and those around it, and returns how many were not marked before. */
static guint mark_around(const RunOrder *order, const char *test, bool *kept)
{
    guint count = strv_count(order->tests);
    guint index = 0;
    while (index < count && !text_equal(order->tests[index], test))
        index++;
    if (index == count)
        return 0;

    /* A slow test that overlapped this one may have ended long after it. */
    guint later = 0;
    if (order->workers > 1)
        later = LIMIT_NEIGHBOURS;
    guint added = 0;
    for (guint i = index - MIN(index, LIMIT_NEIGHBOURS); i < count && i <= index + later; i++) {
        if (kept[i] || !test_ids_share_suite(test_id(test), test_id(order->tests[i])))
            continue;
        kept[i] = true;
        added++;
    }
    return added;
}

/* Keeps, of CI's order of tests, the part around the recipe's failures. */
static void distil_order(Recipe *recipe, const Job *job)
{
    if (!recipe->failures->len)
        return;
    const RunOrder *order = order_of_recipe(recipe, job);
    if (!order)
        return;

    g_autofree bool *kept = g_new0(bool, strv_count(order->tests));
    guint total = 0;
    ARRAY_EACH (Failure, failure, recipe->failures)
        if (total < 2 * LIMIT_NEIGHBOURS)
            total += mark_around(order, failure->what.name, kept);
    if (total < 2)
        return;

    recipe->order.workers = order->workers;
    for (guint i = 0; order->tests[i]; i++)
        if (kept[i] && pattern_match(SAFE_NAME, order->tests[i], NULL))
            strv_add(&recipe->order.tests, order->tests[i]);
}

/* The toolchain's directory on CI's machine, when some option names its compiler. */
static char *toolchain_root(char *const *options)
{
    STRV_EACH (word, options) {
        g_auto(CmakeOption) option = cmake_option_parse(*word);
        char *root = pattern_capture("^((?!/usr/bin/).+)/bin/+(?:clang\\+\\+|dpclang\\+\\+|icpx)$",
                                     option.value);
        if (root)
            return root;
    }
    return NULL;
}

/* cirepro chooses the compiler and its cache itself, and installs nothing. */
static bool is_set_by_cirepro(const char *word)
{
    g_auto(CmakeOption) option = cmake_option_parse(word);
    if (pattern_match("^CMAKE_(?:C|CXX)_COMPILER_LAUNCHER$", option.name, NULL))
        return g_str_has_suffix(option.value, "ccache");
    return pattern_match("^(?:CMAKE_(?:C|CXX)_COMPILER|CMAKE_INSTALL_PREFIX|LLVM_CCACHE_\\w+)$",
                         option.name, NULL);
}

/* Where CI built in its sources, what an option names is a source: nothing is built yet. */
static TreeRoots trees_at_configure(const Log *log)
{
    TreeRoots trees = log_trees(log);
    if (text_equal(trees.source, trees.build))
        trees.build = NULL;
    return trees;
}

static char *place_option(const Log *log, const char *toolchain, const char *option)
{
    const char *in_toolchain = toolchain ? text_after(entry_value(option), toolchain) : NULL;
    if (!in_toolchain)
        return placeholders_insert(trees_at_configure(log), option);
    g_autofree char *name = option_name(option);
    return g_strconcat(name, "=" TOOLCHAIN_PLACEHOLDER, in_toolchain, NULL);
}

static void distil_options(Configure *configure, const Log *log, const Profile *profile)
{
    g_auto(GStrv) options = policy_spell_options(profile, log->configure.tool, log->configure.args);
    g_autofree char *toolchain = NULL;
    if (log->configure.tool == TOOL_CMAKE)
        toolchain = toolchain_root(options);
    STRV_EACH (option, options)
        if (!is_set_by_cirepro(*option))
            strv_take(&configure->args, place_option(log, toolchain, *option));
}

/* CMake may read any variable. The policy later drops, and so doubts, what it cannot allow. A name
 * in lower case is the script's own. */
static void distil_variables(Configure *configure, const Log *log)
{
    STRV_EACH (entry, log->configure.environment) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *placed = placeholders_insert(trees_at_configure(log), *entry);
        if (!pattern_match("^[A-Z]\\w*$", name, NULL) || policy_is_bookkeeping(name) ||
            cmake_options_value(configure->args, name))
            continue;
        if (!policy_refuses_variable(placed) || policy_loss_could_matter(name) ||
            policy_may_name_dependency(name))
            strv_add(&configure->environment, placed);
    }
}

static void distil_configure(Recipe *recipe, const Job *job, const Profile *profile)
{
    const Log *log = job_configure_log(job);
    Configure *configure = &recipe->configure;
    configure->tool = log->configure.tool;
    if (pattern_match(SAFE_NAME, log->configure.directory, NULL))
        configure->directory = g_strdup(log->configure.directory);
    distil_options(configure, log, profile);
    distil_variables(configure, log);
    recipe->found = g_strdupv(log->found);

    schema_assign(&compiler_schema, &recipe->compiler, &job->compiler);
    if (job->compiler.cc)
        text_set(&recipe->compiler.cc, text_basename(job->compiler.cc));
    if (job->compiler.cxx)
        text_set(&recipe->compiler.cxx, text_basename(job->compiler.cxx));
}

/* A test suite in a repository of its own is a CMake project that uses CI's toolchain. */
static bool tests_are_the_project(const Job *job)
{
    return job->log->configure.tool == TOOL_CMAKE && job->tests.commit;
}

static void distil_origin(Recipe *recipe, const Job *job)
{
    recipe->origin = g_strdup(job->url);
    recipe->date = g_strdup(job->date);
    recipe->os = g_strdup(job->os);
    recipe->image = pattern_capture("^([a-z0-9][\\w.:/@-]*)$", job->image);
    recipe->image_digest = pattern_capture("^(sha256:[0-9a-f]{64})$", job->image_digest);
    device_complete(&recipe->device, &job->device);
    ARRAY_EACH (Device, device, job->log->visible_devices)
        g_ptr_array_add(recipe->visible_devices, device_copy(device));
    if (tests_are_the_project(job)) {
        schema_assign(&source_schema, &recipe->source, &job->tests);
        return;
    }
    const Source built = {job->repository, job->commit, job->parents};
    schema_assign(&source_schema, &recipe->source, &built);
    schema_assign(&source_schema, &recipe->tests, &job->tests);
}

/* An unknown variable in the configure line hides options, unless its name says that it is a
 * directory or a number of processors. */
static void distil_unknown_options(Recipe *recipe, const Log *configured)
{
    recipe->options_unknown = configured->configure.tool == TOOL_UNKNOWN;
    STRV_EACH (unknown, configured->unresolved) {
        strv_add(&recipe->dropped, *unknown);
        if (pattern_match("HOME|RUNNER_|PATH|_DIR|nproc|pwd", *unknown, NULL))
            continue;
        if (configured->configure.tool == TOOL_CMAKE)
            strv_addf(&recipe->doubts, "the log does not show the options in %s", *unknown);
        else
            recipe->options_unknown = true;
    }
}

static void distil_doubts(Recipe *recipe, const Job *job)
{
    const Log *configured = job_configure_log(job);
    if (configured->several_trees)
        strv_add(&recipe->doubts,
                 "CI configured several build trees, and these options may be of another");
    strv_extend(&recipe->doubts, configured->doubts);
    strv_extend_once(&recipe->doubts, job->log->doubts);
    if (configured->merged_tip)
        strv_add(&recipe->dropped, "the merge with a moving branch");
    distil_unknown_options(recipe, configured);
    if (job->log->old_binaries)
        strv_add(&recipe->doubts,
                 "CI ran a binary that an earlier release had built, and here it is built anew");
}

/* Shell syntax stays, for the user to see and edit; every run applies the policy again. */
static void screen(Recipe *recipe, const Profile *profile)
{
    g_auto(GStrv) unknown = NULL;
    g_autoptr(Recipe) screened = recipe_copy(recipe);
    if (policy_apply(screened, profile, &unknown, NULL))
        schema_assign(&recipe_schema, recipe, screened);
}

/* Last, because an artifact's digest is of the recipe's final options. */
static void distil_prebuilt(Recipe *recipe, const Job *job, const Profile *profile)
{
    if (profile->nightly_asset && job->log->configure.tool == TOOL_CMAKE)
        recipe->nightly = g_strdup(job->log->nightly);
    if (job->artifact && job->run && !tests_are_the_project(job) && !text_equal(job->os, "windows"))
        recipe->artifact = (Artifact){g_strdup(job->artifact), job->run,
                                      recipe_build_digest(recipe), job->attempt};
}

Recipe *recipe_from_job(const Job *job, const char *profile_name, char *const *tests,
                        GError **error)
{
    g_autoptr(Recipe) recipe = recipe_new();
    distil_origin(recipe, job);
    g_autoptr(Profile) profile =
        profile_name ? profile_load(profile_name, error)
                     : profile_for_job(job, recipe->source.repository, tests, error);
    if (!profile)
        return NULL;
    recipe->profile = g_strdup(profile->name);

    g_auto(GStrv) names = selection_spell_out(tests, job->failures, job->log->passed, error);
    if (tests && !names)
        return NULL;

    distil_configure(recipe, job, profile);
    distil_failures(recipe, job, profile, names);
    distil_order(recipe, job);
    distil_doubts(recipe, job);
    screen(recipe, profile);
    sycl_complete_recipe(recipe);
    distil_prebuilt(recipe, job, profile);
    families_distil(recipe, job, profile);
    if (tests && !selection_apply(recipe, names, job->log->passed, error))
        return NULL;
    own_steps_distil(recipe, job);
    return g_steal_pointer(&recipe);
}
