/* How a kind of project is built and tested: tables that name built-in runners.
 * cirepro-profile(5) describes each field. */
#pragma once

#include "job/job.h"
#include "recipe/overlay_table.h"

typedef struct {
    char *name, *short_name;
    bool value;
    bool ignored; /* a CI path or CI's bookkeeping */
    Backend sdk;  /* the backend whose SDK it needs */
    char *renamed;
} Option;
SCHEMA_DECLARE(Option, option)

typedef enum { DEVICES_NONE, DEVICES_NATIVE, DEVICES_SYCL } DeviceSource;

typedef struct {
    char *name;
    Runner runner;
    GStrv tests, marks;
    DeviceSource devices;
    char *standalone; /* its own CMake project, which needs only a toolchain */
    char *directory;
    GStrv targets, params, environment, libraries;
    bool self_contained; /* The target of a test's binary builds all that the test loads. */
    GStrv loads;         /* When set, a googletest case builds only its binary and these targets. */
    char *lit_config;
    GStrv build_params;
    char *repository; /* A standalone suite may be a repository of its own, */
    char *branch;     /* of which CI takes this branch. */
    char *sources;    /* When set, a test builds only the tools in its RUN lines. */
} Suite;
SCHEMA_DECLARE(Suite, suite)

/* What a word in a RUN line needs built, besides a target of its own name. */
typedef struct {
    GStrv words, targets;
} RunWord;
SCHEMA_DECLARE(RunWord, run_word)

typedef struct {
    char *name;
    GStrv repositories, signs;
    char *configure_script;
    GPtrArray *options;
    GStrv definitions, werror_on, werror_off;
    GStrv variables, lit_params;
    char *lit;
    GStrv toolchain_targets;
    GStrv test_paths;
    GStrv mirrored; /* directories that are repositories of their own elsewhere */
    OverlayTable overlay;
    GPtrArray *run_words;
    GStrv gdb_scripts;
    char *nightly_asset;
    gint64 disk_gb, job_memory_mb, build_core_minutes;
    GStrv python_modules;
    GPtrArray *suites;
} Profile;
SCHEMA_DECLARE(Profile, profile)

/* The user's profile of that name, or else the shipped one. */
Profile *profile_load(const char *name, GError **error);

/* The profile that lists the repository; failing that, the one for the configure tool. */
Profile *profile_choose(const char *repository, Tool tool, GError **error);

/* A whole log names its repository. A paste seldom does, and is judged by the names and paths in
 * it, and by the `tests` that the user gave. */
Profile *profile_for_job(const Job *job, const char *repository, char *const *tests,
                         GError **error);

/* The name of the profile whose configure script a clone holds, or NULL. */
char *profile_name_of_clone(const char *directory);

/* The failure's own suite, or the first that fits it and the check target (may be NULL) that ran
 * it. */
const Suite *profile_suite(const Profile *profile, const Test *test, const char *target);

/* The option that a word gives, allowing for argparse's unique prefixes and "-tDebug". */
const Option *profile_option(const Profile *profile, const char *word);

/* Whether a file of the repository is one of its tests, or serves only them. */
bool profile_is_test_path(const Profile *profile, const char *path);
