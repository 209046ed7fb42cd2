#include "recipe/families.h"

#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "log/cmake_option.h"
#include "recipe/policy.h"

static const char *const obstacles[FAMILY_COUNT] = {
    [FAMILY_BENCHMARK] = "this is a benchmark job, whose results hold only for CI's own machine",
    [FAMILY_APPLICATION] = "this job builds another application with the toolchain",
    [FAMILY_PUBLICATION] = "this job publishes a release or an image, which needs CI's credentials",
};

#define LEVEL_ZERO_V2_OPTION "-DUR_BUILD_ADAPTER_L0_V2=ON"

static const char *obstacle_of(const Log *log)
{
    if (log->old_binaries)
        return "CI ran binaries that an earlier release had built, which only its image holds";
    return obstacles[log->family];
}

/* The devices and the report are chosen anew for each pass. */
static void distil_build_pass(Recipe *recipe, const Job *job)
{
    map_set(&recipe->lit, TEST_MODE, RUN_ONLY);
    STRV_EACH (param, job->test_build.lit)
        if (!pattern_match("^(?:sycl_devices|print_features)=", *param, NULL))
            map_merge(&recipe->test_build.lit, WORDS(*param));
    /* The run-only job never configures the suite, so it inherits the build job's flags. */
    const char *flags = map_get(job->test_build.lit, "cxx_flags");
    if (flags && !map_get(recipe->lit, "cxx_flags"))
        map_set(&recipe->lit, "cxx_flags", flags);
}

/* A job that configured the project itself ran that project's own tests. */
static const Suite *suite_of_own_repository(const Profile *profile, const Job *job)
{
    if (job->log->configure.tool != TOOL_UNKNOWN)
        return NULL;
    ARRAY_EACH (Suite, suite, profile->suites) {
        if (!suite->repository)
            continue;
        if (job->test_build.options)
            return suite;
        ARRAY_EACH (Failure, failure, job->failures)
            if (test_runner(&failure->what) == suite->runner)
                return suite;
    }
    return NULL;
}

/* A paste may lack the name of the binary, which SYCL-CTS takes from the case's directory. */
static char *program_from_place(const Job *job, const Test *test)
{
    ARRAY_EACH (Failure, seen, job->failures)
        if (text_equal(seen->what.name, test->name) &&
            pattern_match("/tests/\\w+/[^/]+$", seen->fault.place, NULL))
            return pattern_replace(".*/tests/(\\w+)/[^/]+$", seen->fault.place, "test_$1");
    return NULL;
}

/* What did not compile in such a job is the suite, and not the toolchain. */
static void distil_own_repository(Recipe *recipe, const Job *job, const Profile *profile,
                                  const Suite *suite)
{
    recipe->test_build.options = g_strdupv(job->test_build.options);
    ARRAY_EACH (Failure, failure, recipe->failures) {
        bool of_build = test_phase(&failure->what) != PHASE_TEST;
        const Suite *first_fit = profile_suite(profile, &failure->what, NULL);
        if (!of_build && (!first_fit || first_fit->runner != suite->runner))
            continue;
        if (!failure->what.program)
            failure->what.program = program_from_place(job, &failure->what);
        text_set(&failure->what.suite, suite->name);
        if (of_build)
            text_set_if_unknown(&failure->what.name, suite->name);
    }
    if (recipe->tests.commit)
        return;
    text_set(&recipe->tests.repository, suite->repository);
    text_set(&recipe->tests.commit, suite->branch);
    strv_addf(&recipe->doubts, "the log does not show which commit of %s CI tested",
              suite->repository);
}

static void doubt_arguments(Recipe *recipe, const Job *job)
{
    ARRAY_EACH (Failure, failure, job->failures) {
        const TestStep *step = job_step_of(job, &failure->what);
        const RunnerFacts *runner = &runner_facts[test_runner(&failure->what)];
        if (!runner->doubts_arguments || !step || !step->arguments)
            continue;
        g_autofree char *doubt =
            g_strdup_printf("CI gave its %s binary arguments that are not replayed", runner->title);
        strv_add_once(&recipe->doubts, doubt);
    }
}

void families_distil(Recipe *recipe, const Job *job, const Profile *profile)
{
    recipe->obstacle = g_strdup(obstacle_of(job->log));
    if (strv_count(job->log->targets) > 1)
        recipe->devices = g_strdupv(job->log->targets);
    if (text_equal(map_get(job->lit, TEST_MODE), RUN_ONLY) && !job->log->old_binaries)
        distil_build_pass(recipe, job);
    const Suite *suite = suite_of_own_repository(profile, job);
    if (suite)
        distil_own_repository(recipe, job, profile, suite);
    doubt_arguments(recipe, job);

    /* Shell syntax stays, for the user to see and edit; every run screens the recipe again. */
    g_auto(GStrv) unknown = NULL;
    families_screen(recipe, profile, &unknown, NULL);
    if (job->binaries && recipe->artifact.name)
        recipe->binaries = (Artifact){g_strdup(job->binaries), job->run,
                                      families_binaries_digest(recipe), job->attempt};
}

char *families_binaries_digest(const Recipe *recipe)
{
    g_auto(GStrv) parts = g_strdupv(WORDS(text_or(recipe->tests.commit, "")));
    strv_extend(&parts, recipe->test_build.lit);
    strv_extend(&parts, recipe->test_build.options);
    strv_extend(&parts, recipe->lit);
    g_autofree char *all = strv_join("\n", parts);
    return text_digest(all);
}

static bool chooses_adapters(const Recipe *recipe)
{
    STRV_EACH (option, recipe->configure.args)
        if (text_after(*option, "-DUR_BUILD_ADAPTER_"))
            return recipe->configure.tool == TOOL_CMAKE;
    return false;
}

static const char *adapter_option(const Recipe *recipe, const Device *device)
{
    bool built_v2 = cmake_options_include(recipe->configure.args, LEVEL_ZERO_V2_OPTION);
    bool takes_v2 = device->adapter == ADAPTER_V2 || (built_v2 && !device->adapter);
    if (device->backend == BACKEND_LEVEL_ZERO && takes_v2)
        return LEVEL_ZERO_V2_OPTION;
    return backends[device->backend].adapter_option;
}

void families_build_for_device(Recipe *recipe, const char *typed)
{
    if (!chooses_adapters(recipe))
        return;
    g_autoptr(Device) device = device_new();
    selector_read(typed, device, NULL);
    const char *option = adapter_option(recipe, device);
    if (option && !cmake_options_include(recipe->configure.args, option))
        strv_add(&recipe->configure.args, option);
    if (backend_needs_urinfo(device->backend ? device->backend : recipe->device.backend))
        strv_add_once(&recipe->targets, "urinfo");
}

bool families_screen(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    TestBuild *build = &recipe->test_build;
    g_autoptr(Recipe) part = recipe_new();
    part->configure.tool = TOOL_CMAKE;
    part->configure.args = g_strdupv(build->options);
    part->lit = g_strdupv(build->lit);
    if (!policy_apply(part, profile, unknown, error))
        return false;
    strv_replace(&build->options, g_steal_pointer(&part->configure.args));
    strv_replace(&build->lit, g_steal_pointer(&part->lit));
    strv_extend_once(&recipe->dropped, part->dropped);
    STRV_EACH (entry, part->environment) {
        g_autofree char *name = entry_name(*entry);
        strv_add_once(&recipe->dropped, name);
    }
    strv_extend_once(&recipe->doubts, part->doubts);
    return true;
}
