#include "recipe/profile.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "base/yaml.h"

#define INSIDE .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS

static const Field option_fields[] = {
    {FIELD(Option, name, FIELD_TEXT), .required = true},
    {.name = "short", .type = FIELD_TEXT, .offset = offsetof(Option, short_name)},
    {FIELD(Option, value, FIELD_BOOL)},
    {FIELD(Option, ignored, FIELD_BOOL)},
    {FIELD(Option, sdk, FIELD_ENUM), FIELD_NAMES(backend_names), .pattern = "^(cuda|hip)$",
     .expected = "cuda or hip"},
    {FIELD(Option, renamed, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Option, option, option_fields, 0);

static const char *const device_source_names[] = {
    [DEVICES_NONE] = "none", [DEVICES_NATIVE] = "native", [DEVICES_SYCL] = "sycl"};

static const Field suite_fields[] = {
    {FIELD(Suite, name, FIELD_TEXT), .required = true},
    {FIELD(Suite, runner, FIELD_ENUM), FIELD_NAMES(runner_names), .required = true},
    {FIELD(Suite, tests, FIELD_WORDS)},
    {FIELD(Suite, marks, FIELD_WORDS)},
    {FIELD(Suite, devices, FIELD_ENUM), FIELD_NAMES(device_source_names)},
    {FIELD(Suite, standalone, FIELD_TEXT), INSIDE},
    {FIELD(Suite, directory, FIELD_TEXT), INSIDE},
    {FIELD(Suite, targets, FIELD_WORDS), INSIDE},
    {FIELD(Suite, params, FIELD_MAP)},
    {FIELD(Suite, environment, FIELD_MAP)},
    {FIELD(Suite, self_contained, FIELD_BOOL)},
    {FIELD(Suite, loads, FIELD_WORDS), INSIDE},
    {FIELD(Suite, lit_config, FIELD_TEXT), INSIDE},
    {FIELD(Suite, build_params, FIELD_WORDS)},
    {FIELD(Suite, repository, FIELD_TEXT), .pattern = REPOSITORY_NAME, .expected = "OWNER/NAME"},
    {FIELD(Suite, branch, FIELD_TEXT), .pattern = REVISION_NAME, .expected = "a branch"},
    {FIELD(Suite, sources, FIELD_TEXT), INSIDE},
    {FIELD(Suite, libraries, FIELD_WORDS), INSIDE},
    {0},
};
SCHEMA_DEFINE(Suite, suite, suite_fields, 0);

static const Field run_word_fields[] = {
    {FIELD(RunWord, words, FIELD_WORDS), .required = true},
    {FIELD(RunWord, targets, FIELD_WORDS), INSIDE, .required = true},
    {0},
};
SCHEMA_DEFINE(RunWord, run_word, run_word_fields, 0);

static const Field profile_fields[] = {
    {FIELD(Profile, repositories, FIELD_WORDS)},
    {FIELD(Profile, signs, FIELD_WORDS)},
    {FIELD(Profile, configure_script, FIELD_TEXT), INSIDE},
    {FIELD(Profile, options, FIELD_LIST), .schema = &option_schema},
    {FIELD(Profile, definitions, FIELD_WORDS)},
    {FIELD(Profile, werror_on, FIELD_WORDS)},
    {FIELD(Profile, werror_off, FIELD_WORDS)},
    {FIELD(Profile, variables, FIELD_WORDS)},
    {FIELD(Profile, lit_params, FIELD_WORDS)},
    {FIELD(Profile, lit, FIELD_TEXT), INSIDE},
    {FIELD(Profile, toolchain_targets, FIELD_WORDS), INSIDE},
    {FIELD(Profile, test_paths, FIELD_WORDS)},
    {FIELD(Profile, mirrored, FIELD_WORDS)},
    {FIELD(Profile, overlay, FIELD_OBJECT), .schema = &overlay_table_schema},
    {FIELD(Profile, gdb_scripts, FIELD_WORDS), INSIDE},
    {FIELD(Profile, run_words, FIELD_LIST), .schema = &run_word_schema},
    {FIELD(Profile, nightly_asset, FIELD_TEXT)},
    {FIELD(Profile, disk_gb, FIELD_COUNT)},
    {FIELD(Profile, job_memory_mb, FIELD_COUNT)},
    {FIELD(Profile, build_core_minutes, FIELD_COUNT)},
    {FIELD(Profile, python_modules, FIELD_WORDS), .pattern = "^\\w+$",
     .expected = "a module's name"},
    {FIELD(Profile, suites, FIELD_LIST), .schema = &suite_schema, .required = true},
    {FIELD(Profile, name, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Profile, profile, profile_fields, 1);

/* The user's come first. */
static GStrv profile_files(const char *name)
{
    g_autofree char *glob = g_strconcat(name, ".yaml", NULL);
    g_autofree char *own = config_path("profiles");
    g_autofree char *shipped = shipped_path("profiles");
    GStrv files = directory_glob(own, glob);
    g_auto(GStrv) more = directory_glob(shipped, glob);
    strv_extend(&files, more);
    return files;
}

static Profile *load_file(const char *path, GError **error)
{
    Profile *profile = yaml_load(&profile_schema, path, error);
    if (profile)
        text_take(&profile->name, pattern_capture("([^/]+)\\.yaml$", path));
    return profile;
}

Profile *profile_load(const char *name, GError **error)
{
    g_auto(GStrv) files = profile_files(name);
    if (files)
        return load_file(files[0], error);
    g_autofree char *own = config_path("profiles");
    g_autofree char *shipped = shipped_path("profiles");
    if (file_exists(shipped))
        fail(error, ERROR_INPUT,
             "there is no profile '%s'; use intel-llvm or cmake, or add %s/%s.yaml", name, own,
             name);
    else
        fail(error, ERROR_INPUT,
             "the profiles are not in %s, nor beside the program; install it with `make install`",
             shipped);
    return NULL;
}

static GPtrArray *load_all(GError **error)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    g_auto(GStrv) files = profile_files("*");
    STRV_EACH (file, files) {
        Profile *profile = load_file(*file, error);
        if (!profile)
            return NULL;
        g_ptr_array_add(profiles, profile);
    }
    return g_steal_pointer(&profiles);
}

static bool is_for(const Profile *profile, const char *repository)
{
    if (!repository)
        return false;
    g_autofree char *lower = g_ascii_strdown(repository, -1);
    return strv_matches(profile->repositories, lower);
}

Profile *profile_choose(const char *repository, Tool tool, GError **error)
{
    g_autoptr(GPtrArray) profiles = load_all(error);
    if (!profiles)
        return NULL;
    for (guint i = 0; i < profiles->len; i++)
        if (is_for(profiles->pdata[i], repository))
            return g_ptr_array_steal_index(profiles, i);
    if (tool == TOOL_CMAKE)
        return profile_load("cmake", error);
    return profile_load("intel-llvm", error);
}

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

Profile *profile_for_job(const Job *job, const char *repository, char *const *tests, GError **error)
{
    g_autoptr(Profile) usual = profile_choose(repository, job->configure.tool, error);
    if (!usual || job->configure.tool != TOOL_UNKNOWN || is_for(usual, repository))
        return g_steal_pointer(&usual);

    g_autoptr(GPtrArray) profiles = load_all(error);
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

char *profile_name_of_clone(const char *directory)
{
    g_autoptr(GPtrArray) profiles = load_all(NULL);
    if (!profiles)
        return NULL;
    ARRAY_EACH (Profile, profile, profiles)
        if (profile->configure_script && file_exists_in(directory, profile->configure_script))
            return g_strdup(profile->name);
    return NULL;
}

const Suite *profile_suite(const Profile *profile, const Test *test, const char *target)
{
    g_autofree char *path = test->path ? g_strdelimit(g_strdup(test->path), "\\", '/') : NULL;
    ARRAY_EACH (Suite, suite, profile->suites) {
        bool fits = test_phase(test) == PHASE_TEST &&
                    (test_runner(test) == RUNNER_UNKNOWN || suite->runner == test_runner(test)) &&
                    (!suite->tests || strv_matches(suite->tests, test->name)) &&
                    (!suite->marks || strv_matches(suite->marks, path) ||
                     strv_matches(suite->marks, target));
        if (test->suite ? text_equal(test->suite, suite->name) : fits)
            return suite;
    }
    return NULL;
}

const Option *profile_option(const Profile *profile, const char *word)
{
    g_autofree char *name = entry_name(word);
    const Option *abbreviated = NULL;
    int fitting = 0;
    ARRAY_EACH (Option, option, profile->options) {
        if (text_equal(option->name, name) ||
            (option->short_name && text_after(word, option->short_name)))
            return option;
        if (strlen(name) > 2 && text_after(option->name, name)) {
            abbreviated = option;
            fitting++;
        }
    }
    return fitting == 1 ? abbreviated : NULL;
}

bool profile_is_test_path(const Profile *profile, const char *path)
{
    static const char by_custom[] = "(?i:(?:^|[/_.-])(?:unit)?test(?:s|ing|suite)?\\d*[/_.-])|"
                                    "Tests?\\.\\w+$|\\.test$|(?:^|/)lit\\.[\\w.]+$";
    if (profile->test_paths)
        return strv_matches(profile->test_paths, path);
    return pattern_match(by_custom, path, NULL);
}
