/* What to reproduce. cirepro-recipe(5) describes each field. */
#pragma once

#include "fetch/prebuilt.h"
#include "job/job.h"
#include "recipe/profile.h"

typedef enum { CACHE_FRESH, CACHE_COLD, CACHE_WARM } KernelCache;
extern const char *const kernel_cache_names[3];

/* The last value of each is the absence of the condition, typed so as to undo a recipe's. */
typedef enum { LOAD_UNSET, LOAD_CPU, LOAD_MEMORY, LOAD_NONE } Load;
typedef enum { CORES_UNSET, CORES_ONE, CORES_ALL } Cores;
typedef enum { HEAP_UNSET, HEAP_POISONED, HEAP_NORMAL } Heap;

/* The neighbours and the noise that a test runs with. Each member has a row in factor_table.c. */
typedef struct {
    GStrv after;  /* run before each run of the test, in this order */
    GStrv beside; /* run again and again while it does */
    Load load;
    Cores cores;
    Heap heap;
} Conditions;
SCHEMA_DECLARE(Conditions, conditions)

/* The tests of both lists. */
GStrv conditions_neighbours(const Conditions *conditions);

typedef struct {
    char *profile;
    char *origin, *date, *os;
    Source source, tests;
    Configure configure;
    bool options_unknown; /* The log did not show how CI configured its build, or not all of it. */
    Compiler compiler;
    GStrv found; /* see log/found.h */
    Artifact artifact;
    Artifact binaries; /* Its `built_from` is families_binaries_digest(). */
    TestBuild test_build;
    char *nightly;
    char *image, *image_digest;
    Device device;
    GStrv devices;              /* lit ran each test on all of these, if there are several. */
    GPtrArray *visible_devices; /* the Devices that the tests saw, if there were several */
    char *obstacle;             /* If this is set, it says why the job cannot be replayed. */
    GStrv environment, job_environment, lit;
    GStrv targets;
    GStrv checks;
    gint64 emulate_devices;
    KernelCache kernel_cache;
    gint64 repeat, stress;
    Conditions conditions;
    GStrv dropped;
    GStrv withheld;  /* CI's lit had these variables too, which the profile does not know. */
    GStrv doubts;    /* why this may not be the command that failed in CI, so that no pass counts */
    GStrv overrides; /* saved.h explains these two. */
    char *overrides_key;
    GPtrArray *failures;
    RunOrder order;
    JobSteps steps;
} Recipe;
SCHEMA_DECLARE(Recipe, recipe)

/* Both take YAML, or Markdown with the YAML in a fence. name is what errors call the text. */
Recipe *recipe_parse(const char *text, gsize length, const char *name, GError **error);
Recipe *recipe_load(const char *path, GError **error);
char *recipe_dump(const Recipe *recipe);

/* Changes when the options or the compiler do. */
char *recipe_build_digest(const Recipe *recipe);

/* Equal for recipes that expect the same failures of the same setup. */
char *recipe_identity(const Recipe *recipe);
