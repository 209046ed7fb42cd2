/* From what CI did to what another machine should do. */
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/policy.h"

/* The toolchain's directory on CI's machine, when some option names its compiler. */
static char *toolchain_root(char *const *options)
{
    STRV_EACH (option, options) {
        char *root = pattern_capture(
            "^-D[^=]*=((?!/usr/bin/).+)/bin/+(?:clang\\+\\+|dpclang\\+\\+|icpx)$", *option);
        if (root)
            return root;
    }
    return NULL;
}

static void distil_configure(Recipe *recipe, const Job *job, const Profile *profile)
{
    const Log *log = job_configure_log(job);
    schema_assign(&configure_schema, &recipe->configure, &log->configure);
    if (!pattern_match(SAFE_NAME, recipe->configure.directory, NULL))
        text_set(&recipe->configure.directory, NULL);
    strv_replace(&recipe->configure.args, NULL);
    strv_replace(&recipe->configure.environment, NULL);
    STRV_EACH (entry, log->configure.environment) {
        g_autofree char *name = entry_name(*entry);
        if (strv_matches(profile->variables, name) && !policy_is_bookkeeping(name) &&
            !policy_names_program(*entry))
            strv_add(&recipe->configure.environment, *entry);
    }
    g_auto(GStrv) options = policy_spell_options(profile, log->configure.tool, log->configure.args);
    g_autofree char *toolchain = log->configure.tool == TOOL_CMAKE ? toolchain_root(options) : NULL;
    STRV_EACH (option, options) {
        g_autofree char *name = option_name(*option);
        const char *in_toolchain = toolchain ? text_after(entry_value(*option), toolchain) : NULL;
        const char *in_source = log->checkout_directory
                                    ? text_after(entry_value(*option), log->checkout_directory)
                                    : NULL;
        /* cirepro sets these itself. */
        if (pattern_match(
                "^-D(?:CMAKE_(?:C|CXX)_COMPILER(?:_LAUNCHER)?|CMAKE_INSTALL_PREFIX|LLVM_CCACHE_\\w+)$",
                name, NULL) &&
            (!text_has(name, "LAUNCHER") || g_str_has_suffix(*option, "ccache")))
            continue;
        if (in_toolchain)
            strv_addf(&recipe->configure.args, "%s=" TOOLCHAIN_PLACEHOLDER "%s", name,
                      in_toolchain);
        else if (in_source && *in_source == '/' && !text_has(name, "TOOLCHAIN_FILE") &&
                 !text_has(name, "LAUNCHER") && !text_has(name, "INCLUDE"))
            strv_addf(&recipe->configure.args, "%s=" SOURCE_PLACEHOLDER "%s", name, in_source);
        else
            strv_add(&recipe->configure.args, *option);
    }
    schema_assign(&compiler_schema, &recipe->compiler, &job->compiler);
    if (job->compiler.cc)
        text_set(&recipe->compiler.cc, text_basename(job->compiler.cc));
    if (job->compiler.cxx)
        text_set(&recipe->compiler.cxx, text_basename(job->compiler.cxx));
}

static void distil_step(Recipe *recipe, const TestStep *step, const Failure *failure,
                        const Suite *suite, const Profile *profile)
{
    GStrv *environment = suite->runner == RUNNER_LIT || text_has(failure->test, " :: ")
                             ? &recipe->job_environment
                             : &recipe->environment;
    STRV_EACH (entry, step->environment) {
        g_autofree char *name = entry_name(*entry);
        bool loads_code = pattern_match("^(?:LD_PRELOAD|LD_AUDIT|BASH_ENV|ENV)$", name, NULL);
        bool for_the_tests =
            strv_matches(profile->variables, name) || map_get(step->assigned, name);
        bool own_locale =
            map_get(step->assigned, name) && pattern_match("^(?:LANG$|LC_)", name, NULL);
        if (loads_code || own_locale || (for_the_tests && !policy_is_bookkeeping(name)))
            map_merge(environment, WORDS(*entry));
    }
    /* What describes CI's hardware is derived anew. Split jobs run whole, but a build-only one
     * needs no device. */
    bool build_only = text_equal(map_get(step->lit, "test-mode"), "build-only");
    STRV_EACH (param, step->lit) {
        bool of_mode = pattern_match("^(?:test-mode|sycl_build_targets)=", *param, NULL);
        bool derived = pattern_match(
            "^(?:sycl_devices|sycl_be|target_devices|selector|print_features|gpu-\\S+|igc-dev|amd_arch|hip_platform|"
            "matrix\\S*|gpu_aot_target_opts|dpcpp_compiler|fallback-to-build\\S+)=",
            *param, NULL);
        if (of_mode ? build_only : !derived)
            map_merge(&recipe->lit, WORDS(*param));
    }
    if (step->target && suite->runner == RUNNER_LIT && !suite->targets && !suite->standalone)
        strv_add_once(&recipe->targets, step->target);
}

static Failure *add_failure(Recipe *recipe, const Failure *seen, const TestStep *step,
                            const Suite *suite)
{
    Failure *failure = failure_copy(seen);
    if (step && step->program && failure->runner == RUNNER_GTEST) {
        failure->arguments = g_strdupv(step->arguments);
        failure->directory = g_strdup(step->directory);
    }
    STRV_EACH (doubt, step ? step->doubts : NULL)
        strv_add_once(&recipe->doubts, *doubt);
    if (!pattern_match(SAFE_NAME, failure->test, NULL))
        text_set(&failure->test, NULL);
    if (!pattern_match("^\\w[\\w.+-]*$", failure->program, NULL))
        text_set(&failure->program, NULL);
    if (!pattern_match("^[\\w./?*]+$", failure->test_case, NULL))
        text_set(&failure->test_case, NULL);
    if (failure->place)
        text_take(&failure->place, g_strdup(text_basename(failure->place)));
    if (failure->message)
        text_take(&failure->message,
                  pattern_replace("(?:[A-Za-z]:)?(?:[/\\\\]+[\\w.+-]+){2,}[/\\\\]",
                                  failure->message, ""));
    if (suite) {
        text_set(&failure->suite, suite->name);
        failure->runner = RUNNER_UNKNOWN;
    }
    if (!device_differs(&failure->device, &recipe->device) &&
        text_equal(failure->device.adapter, recipe->device.adapter))
        schema_assign(&device_schema, &failure->device, &(Device){0});
    text_set(&failure->path, NULL);
    strv_replace(&failure->also, NULL);
    strv_replace(&failure->frames, NULL);
    g_ptr_array_add(recipe->failures, failure);
    return failure;
}

static bool settings_differ(const TestStep *a, const TestStep *b, const Failure *failure,
                            const Suite *suite, const Profile *profile)
{
    g_autoptr(Recipe) first = recipe_new();
    g_autoptr(Recipe) second = recipe_new();
    distil_step(first, a, failure, suite, profile);
    distil_step(second, b, failure, suite, profile);
    return !strv_equal(first->environment, second->environment) ||
           !strv_equal(first->job_environment, second->job_environment) ||
           !strv_equal(first->lit, second->lit) || !strv_equal(first->targets, second->targets);
}

static bool is_named(const Failure *failure, char *const *names)
{
    STRV_EACH (name, names)
        if (failure_answers_to(failure, *name))
            return true;
    return false;
}

static void distil_failures(Recipe *recipe, const Job *job, const Profile *profile,
                            char *const *names)
{
    bool any_real = false;
    bool any_named = false;
    ARRAY_EACH (Failure, failure, job->failures) {
        any_real |= failure->test && failure->kind != KIND_INFRASTRUCTURE;
        any_named |= is_named(failure, names);
    }
    /* A recipe has one set of settings: for each suite, those of the first step that failed. */
    g_autoptr(GHashTable) first_steps = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (Failure, failure, job->failures) {
        /* ctest does not run a test whose fixture failed. */
        if (any_named ? !is_named(failure, names)
                      : any_real && (!failure->test || text_equal(failure->status, "not run")))
            continue;
        const TestStep *step = job_step_of(job, failure);
        const Suite *suite = failure->runner == RUNNER_UNKNOWN
                                 ? NULL
                                 : profile_suite(profile, failure, step ? step->target : NULL);
        const TestStep *first = step && suite ? g_hash_table_lookup(first_steps, suite) : NULL;
        if (step && suite && !first) {
            g_hash_table_insert(first_steps, (gpointer)suite, (gpointer)step);
            distil_step(recipe, step, failure, suite, profile);
        }
        Failure *added = add_failure(recipe, failure, step, suite);
        if (first && first != step && settings_differ(first, step, failure, suite, profile))
            added->doubt = g_strdup(
                "it failed in a later step, with other settings; give the log again with --test to take those");
    }
}

static void distil_doubts(Recipe *recipe, const Job *job)
{
    const Log *configured = job_configure_log(job);
    if (configured->several_trees)
        strv_add(&recipe->doubts,
                 "CI configured several build trees, and these options may be of another");
    STRV_EACH (unknown, configured->configure.tool == TOOL_CMAKE ? configured->unresolved : NULL)
        if (!pattern_match("HOME|RUNNER_|PATH|_DIR|nproc|pwd", *unknown, NULL))
            strv_addf(&recipe->doubts, "the log does not show the options in %s", *unknown);
    if (job->log->old_binaries)
        strv_add(&recipe->doubts,
                 "CI ran a binary that an earlier release had built, and here it is built anew");
}

Recipe *recipe_from_job(const Job *job, const char *profile_name, char *const *tests,
                        GError **error)
{
    /* A test suite in a repository of its own is a CMake project that uses CI's toolchain. */
    bool own_project = job->log->configure.tool == TOOL_CMAKE && job->tests.commit;
    Source source = own_project ? job->tests : (Source){job->repository, job->commit, job->parents};
    g_autoptr(Profile) profile =
        profile_name ? profile_load(profile_name, error)
                     : profile_choose(source.repository, job->configure.tool, error);
    if (!profile)
        return NULL;

    g_autoptr(Recipe) recipe = recipe_new();
    recipe->profile = g_strdup(profile->name);
    recipe->origin = g_strdup(job->url);
    recipe->date = g_strdup(job->date);
    recipe->os = g_strdup(job->os);
    recipe->image = pattern_capture("^([a-z0-9][\\w.:/@-]*)$", job->image);
    recipe->image_digest = pattern_capture("^(sha256:[0-9a-f]{64})$", job->image_digest);
    schema_assign(&source_schema, &recipe->source, &source);
    if (!own_project)
        schema_assign(&source_schema, &recipe->tests, &job->tests);
    device_complete(&recipe->device, &job->device);
    distil_configure(recipe, job, profile);
    distil_failures(recipe, job, profile, tests);
    distil_doubts(recipe, job);
    if (profile->nightly_asset && job->log->configure.tool == TOOL_CMAKE)
        recipe->nightly = g_strdup(job->log->nightly);
    if (job_configure_log(job)->merged_tip)
        strv_add(&recipe->dropped, "the merge with a moving branch");
    strv_extend(&recipe->dropped, job_configure_log(job)->unresolved);

    /* Shell syntax stays, for the user to see and edit; every run applies the policy again. */
    g_auto(GStrv) unknown = NULL;
    g_autoptr(Recipe) screened = recipe_copy(recipe);
    if (policy_apply(screened, profile, &unknown, NULL))
        schema_assign(&recipe_schema, recipe, screened);
    /* The first run fills that cache, and only the second reads it. */
    if (text_equal(map_get(recipe->environment, "SYCL_CACHE_PERSISTENT"), "1"))
        recipe->repeat = 2;
    if (job->artifact && job->run && !own_project && !text_equal(job->os, "windows"))
        recipe->artifact =
            (Artifact){g_strdup(job->artifact), job->run, recipe_build_digest(recipe)};
    if (tests && !recipe_select_tests(recipe, tests, error))
        return NULL;
    return g_steal_pointer(&recipe);
}
