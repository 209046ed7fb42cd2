/* From what CI did to what another machine should do. */
#include "recipe/distil.h"

#include "base/pattern.h"
#include "base/text.h"
#include "recipe/families.h"
#include "recipe/policy.h"
#include "recipe/project.h"
#include "recipe/selection.h"
#include "recipe/sycl_settings.h"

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
    STRV_EACH (doubt, job->log->doubts)
        strv_add_once(&recipe->doubts, *doubt);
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

/* This comes last, because an artifact's digest is of the recipe's final options. */
static void distil_prebuilt(Recipe *recipe, const Job *job, const Profile *profile)
{
    if (profile->nightly_asset && job->log->configure.tool == TOOL_CMAKE)
        recipe->nightly = g_strdup(job->log->nightly);
    if (job->artifact && job->run && !tests_are_the_project(job) && !text_equal(job->os, "windows"))
        recipe->artifact = (Artifact){g_strdup(job->artifact), job->run,
                                      recipe_build_digest(recipe), job->attempt};
}

static Profile *profile_for(const Recipe *recipe, const Job *job, const char *name,
                            char *const *tests, GError **error)
{
    if (name)
        return profile_load(name, error);
    return project_profile(job, recipe->source.repository, tests, error);
}

Recipe *recipe_from_job(const Job *job, const char *profile_name, char *const *tests,
                        GError **error)
{
    g_autoptr(Recipe) recipe = recipe_new();
    distil_origin(recipe, job);
    g_autoptr(Profile) profile = profile_for(recipe, job, profile_name, tests, error);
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
    return g_steal_pointer(&recipe);
}
