/* A result is what a replay found: the verdict, its evidence, and how the set-up differed from
 * CI's. Every report is drawn from results alone. */
#pragma once

#include "recipe/overrides.h"
#include "result/verdict.h"

/* What a result says of an overlay: the parts of a toolchain that were rebuilt, and laid over a
 * copy of a prebuilt one. A replay that used none has no parts. */
typedef struct {
    GStrv parts, targets;
    GStrv libraries; /* the shared ones that were rebuilt, */
    GStrv edited;    /* those that the user's edit may have gone into, */
    GStrv loaded;    /* and those that the tests were seen to load */

    char *base; /* the prebuilt toolchain */
    char *base_commit;
    bool other_compiler; /* The base's compiler may be of other sources than the tree's. */
    GStrv differs;       /* sentences on how a whole build would have been different */

    gint64 steps, whole_steps; /* Both count ninja's steps from nothing. */
    double whole_seconds;      /* estimated from the overlay's own steps */
} Overlay;
SCHEMA_DECLARE(Overlay, overlay)

/* One test may hold many googletest cases, as when ctest runs a binary against a match file. Each
 * case that failed in CI or here then gets a verdict of its own. */
typedef struct {
    char *name;
    Verdict verdict; /* A case that failed only here is a different failure. */
} CaseRow;
SCHEMA_DECLARE(CaseRow, case_row)

/* What a changed tree's pass is held against: how the unchanged tree did here. */
typedef struct {
    gint64 runs, reproductions; /* both 0 if it has not failed here */
    char *place;                /* of its failure */
    bool earlier;               /* What passed is a commit from before that failure. */
    GStrv edited_tests;         /* The pass needs the edits of these files of the test. */
    GStrv breaks;               /* other tests or targets, which fail only with the change */
} Proof;

typedef struct {
    char *test;
    Verdict verdict;
    Likeness match;
    char *reason;
    gint64 runs; /* those that passed or failed */
    gint64 reproductions, other_failures;
    GStrv doubts;          /* the ways in which its run may not have been CI's */
    gint64 doubted_passes; /* would count but for those */
    Rung next_rung;        /* the lowest one on which it would run more as in CI, if any */
    Failure expected, observed;
    char *device;         /* on which it ran, with its driver */
    bool passed;          /* at least once, whether or not that counts */
    char *skip;           /* why it did not do its work, if it chose not to */
    bool status_only;     /* Only the exit status of one of CI's steps shows that it passed. */
    bool prints_fault;    /* It passed, with the words of CI's failure. */
    char *other_command;  /* the one of its doubts which says that CI's command has changed */
    char *failed_control; /* the control whose failure made it inconclusive */
    Proof proof;
    GPtrArray *cases; /* CaseRows of the run that decided */
    char *output;     /* the end of the run that decided */
} TestResult;
SCHEMA_DECLARE(TestResult, test_result)

/* The fixed rows of the table of CI against here. A difference in an earlier one is a
 * likelier reason for a test to pass here. */
typedef enum {
    ROW_COMMIT,
    ROW_DEVICE,
    ROW_ADAPTER,
    ROW_DRIVER,
    ROW_TOOLCHAIN,
    ROW_COMPILER,
    ROW_OPTIONS,
    ROW_OS,
    ROW_TESTS,
    ROW_BINARIES,
    ROW_ZSTD,
    ROW_IMAGE,
    ROW_WERROR,
    ROW_DROPPED,
    ROW_COUNT
} Row;
extern const char *const row_names[ROW_COUNT];

/* One row of that table, fixed or named for a setting. A NULL value is unknown. */
typedef struct {
    char *factor, *ci, *local;
} Difference;
SCHEMA_DECLARE(Difference, difference)

typedef enum {
    BASELINE_NONE,
    BASELINE_INCONCLUSIVE,
    BASELINE_INTRODUCED_HERE,
    BASELINE_ALREADY_FAILING,
    BASELINE_FLAKY_ON_BOTH,
    BASELINE_FIXED_HERE,
    BASELINE_COUNT
} BaselineFinding;
extern const char *const baseline_finding_names[BASELINE_COUNT];

typedef struct {
    char *commit;
    BaselineFinding finding;
    char *reason;
    gint64 runs, reproductions;
} Baseline;

typedef struct {
    Verdict verdict;
    Likeness match;
    char *reason;
    gint64 runs, reproductions; /* of the test that decided */
    double rate_low, rate_high;
    gint64 runs_to_trust_fix;
    GPtrArray *tests;
    GPtrArray *setup;       /* Differences: every factor, */
    GPtrArray *differences; /* and those that are not as in CI */
    GStrv notes;
    Rung rung; /* Overrides.rung takes this to run the tests in the same way again. */
    GStrv
        failed_in_rung; /* the tests that failed beside the recipe's, on a rung that runs others */
    bool ran_rest;      /* A fix was followed by the rest of CI's command. */
    bool prebuilt;      /* the code under test was not built here */
    Overlay overlay;
    GStrv unbuilt; /* A lit suite's own targets would have built these tools too. */
    Baseline baseline;
    GStrv factors; /* of a matrix cell, as typed */
    Device device, ci_device;
    GStrv devices; /* selectors of all that could have run it */
    char *repository, *commit, *origin;
    char *tree;               /* git's id of what was tested, edits included */
    bool changed;             /* That is not the tree that CI tested, */
    bool earlier;             /* but one of an earlier commit. */
    char *recipe, *recipe_id; /* its text, and recipe_identity */
    char *recipe_as_run;      /* with the overrides too; see recipe/saved.h. */
    char *host, *date;
    char *sandbox;   /* of unverified code: bubblewrap, landlock, container or none */
    char *directory; /* with each step's output */
    GStrv typed;     /* the options that replay its recipe on this machine in the same way */
    double seconds;
} Result;
SCHEMA_DECLARE(Result, result)

/* Returns a result with a test for each of these failures, none of which has run. */
Result *result_start(const Recipe *recipe, const GPtrArray *failures);

/* Returns a result in which no test ran, for this reason. */
Result *result_unanswered(const Recipe *recipe, const char *reason);

/* Counts one more run of a test. */
void test_result_add(TestResult *test, const Observation *seen);

/* Makes a test inconclusive, when its runs turn out to have proved nothing. */
void test_result_withdraw(TestResult *test, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes away the doubts in spite of which CI's failure has shown. Passes count if none is left, and
 * otherwise the test is inconclusive. */
void test_result_weigh_doubts(TestResult *test, char *const *settled);

/* At CI's own commit, what a doubt names may be what makes a test fail in another way. The test
 * keeps its runs, and weighing gives it its verdict back once those doubts are settled. */
void test_result_doubt_difference(TestResult *test);

/* Returns the row of that name among some Differences, or NULL. */
const Difference *result_row(const GPtrArray *rows, const char *factor);

/* Returns what this machine had for a row, or NULL. */
const char *result_local_value(const Result *result, Row row);
bool result_differs(const Result *result, Row row);

/* Writes it into its own directory, as result.json. */
bool result_save(const Result *result, GError **error);

/* Draws the whole's verdict and rate from the tests'. */
void result_conclude(Result *result);
const TestResult *result_deciding_test(const Result *result); /* NULL when it has none */
