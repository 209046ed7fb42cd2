#include "recipe/project.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"

static bool is_sign(const Profile *profile, const char *text)
{
    if (!text)
        return false;
    g_autofree char *with_slashes = g_strdelimit(g_strdup(text), "\\", '/');
    return strv_matches(profile->signs, with_slashes);
}

/* A glob that starts with a star is there to catch the rest, and so says nothing. */
static bool is_named_by_suite(const Profile *profile, const char *test)
{
    ARRAY_EACH (Suite, suite, profile->suites)
        STRV_EACH (glob, suite->tests)
            if (test && **glob != '*' && g_pattern_match_simple(*glob, test))
                return true;
    return false;
}

/* Related projects have suites of the same names, so those count only where the repository is
 * unknown. A fork is known by the profile's signs. */
static bool is_test_of(const Profile *profile, const char *repository, const char *test)
{
    return is_sign(profile, test) || (!repository && is_named_by_suite(profile, test));
}

static bool bears_signs(const Profile *profile, const Job *job, const char *repository,
                        char *const *tests)
{
    STRV_EACH (test, tests)
        if (is_test_of(profile, repository, *test))
            return true;
    ARRAY_EACH (TestStep, step, job->log->steps)
        if (is_sign(profile, step->target))
            return true;
    ARRAY_EACH (Failure, failure, job->failures)
        if (is_test_of(profile, repository, failure->what.name) ||
            is_sign(profile, failure->what.path) || is_sign(profile, failure->fault.message))
            return true;
    return false;
}

Profile *project_profile(const Job *job, const char *repository, char *const *tests, GError **error)
{
    g_autoptr(Profile) usual = profile_choose(repository, job->configure.tool, error);
    if (!usual || job->configure.tool != TOOL_UNKNOWN || profile_is_for(usual, repository))
        return g_steal_pointer(&usual);

    g_autoptr(GPtrArray) profiles = profile_load_all(error);
    if (!profiles)
        return NULL;
    /* It is loaded again by its name, because the user may have one that takes its place. */
    ARRAY_EACH (Profile, profile, profiles)
        if (bears_signs(profile, job, repository, tests))
            return profile_load(profile->name, error);
    if (job->failures->len || tests)
        ui_note("nothing in this text ties it to a known project, so the cmake profile is used; "
                "--profile names another");
    return profile_load("cmake", error);
}

char *project_of_clone(const char *directory)
{
    g_autoptr(GPtrArray) profiles = profile_load_all(NULL);
    if (!profiles)
        return NULL;
    ARRAY_EACH (Profile, profile, profiles)
        if (profile->configure_script && file_exists_in(directory, profile->configure_script))
            return g_strdup(profile->name);
    return NULL;
}
