/* What the stages of one replay share. Private to src/run/.
 * A stage fails with ERROR_UNANSWERED to make the verdict inconclusive, for the error's reason. */
#pragma once

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "result/result.h"
#include "run/replay.h"
#include "run/repository.h"

/* A tree of a repository. In a plan, id is the revision and repository is NULL. */
typedef struct {
    char *name; /* OWNER/NAME, or NULL */
    Repository *repository;
    char *id;
} Tree;

/* Tests that one runner takes together, on one device. */
typedef struct {
    const Suite *suite;
    const Device *wanted;
    GPtrArray *tests; /* borrowed TestResults */

    Device device;   /* the one chosen, if any */
    GStrv variables; /* what the tests must see */
    char *doubt;     /* why no pass counts */
    bool warming;    /* this run only fills the kernel caches */
    Lock *device_lock;
} Batch;

typedef struct {
    const Overrides *overrides;
    Profile *profile;
    Recipe *ci;     /* as it was given, less what the policy drops */
    Recipe *recipe; /* with the overrides */
    GStrv unknown;  /* options that the profile does not know */
    Result *result;
    GPtrArray *batches;
    GPtrArray *build_failures; /* borrowed TestResults */
    const Visitor *visitor;

    GString *plan; /* when set, steps are written here and not run */
    char *directory;
    int steps;
    GStrv environment;
    char *engine, *image; /* with --container */
    GStrv mounts;
    GPtrArray *locks;

    Tree source, tests;
    bool changed;                             /* the tree is not the one that CI tested, */
    bool changed_non_test;                    /* and not only in its tests */
    char *source_directory, *build_directory; /* of a source build */
    char *tests_directory;                    /* holds the E2E tests and lit */

    char *cc, *cxx, *compiler_version;
    bool other_compiler;
    char *toolchain, *toolchain_compiler, *toolchain_banner;
    bool has_leak_layer;
    Observation *broken; /* a build that failed before the tests */
} Run;

/* Applies the policy and the overrides, and sorts the tests into batches. It owns result. */
Run *run_start(const Recipe *recipe, const Overrides *overrides, Result *result, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Records a row that departs from CI by our choice: announced, and refused under --exact. */
bool run_substitute(Run *run, const char *factor, const char *ci, const char *local,
                    GError **error);

/* Gives a pass the doubts that the recipe holds. */
void run_cast_doubt(const Run *run, const TestResult *test, Observation *seen);

/* Needs a source build. */
char *run_fill_placeholders(const Run *run, const char *word);

/* Tells the user now, and in the result. */
void run_note(Run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The stages, in order. */
bool source_resolve(Run *run, GError **error);
bool consent_obtain(Run *run, GError **error);
bool container_prepare(Run *run, GError **error);
bool driver_select(Run *run, GError **error);
bool toolchain_provide(Run *run, GError **error);
bool placement_choose(Run *run, Batch *batch, GError **error);
bool batch_run(Run *run, Batch *batch, GError **error);

/* Parts of toolchain_provide. */
bool toolchain_is_the_product(const Run *run); /* and not what the project is built with */
bool toolchain_may_be_prebuilt(const Run *run);
bool compiler_choose(Run *run, GError **error);
char *compiler_describe(const Compiler *compiler); /* "clang 18.1.3", or NULL */
bool build_from_source(Run *run, GError **error);
GStrv configure_command(Run *run, GError **error);
bool build_has_target(const Run *run, const char *target);
