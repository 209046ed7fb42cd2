/* What every runner is given and must provide, and the services that they share. */
#pragma once

#include "placement/placement.h"

#define DEFAULT_TEST_SECONDS 600 /* upstream's limit for an E2E test */

/* A bench is where tests run: the values of all the earlier stages. */
typedef struct {
    const Context *context;
    const Build *build;
    const Suite *suite;
    const Placement *placement;
} Bench;

typedef struct {
    gint64 runs;
    gint64 copies;      /* This many run at once. */
    gint64 enough;      /* It stops after this many failures, unless that is 0. */
    double deadline;    /* It starts no run after this time of clock_seconds(), unless that is 0. */
    char *const *after; /* the neighbours, as in a recipe's Conditions */
    char *const *beside;
} Repeats;

guint repeats_neighbours(const Repeats *repeats);
bool repeats_out_of_time(const Repeats *repeats);

/* A search for conditions gives this reason for not running copies. */
#define COPIES_SHARE_FILES "its copies would share the files that it writes, and CI ran only one"

#define RUN_ONCE (&(Repeats){.runs = 1, .copies = 1})

/* A scene is where a test has just run, for `cirepro shell`. Everything in it is borrowed. */
typedef struct {
    const char *directory;
    char *const *environment;
    const char *command;   /* This shell text is the test's failing or last command, or NULL. */
    char *const *commands; /* all that it ran, of which that is the last */
    const Bench *bench;

    /* In a split job, lit built the test in a pass of its own, with these RUN lines. If one failed,
     * the commands above are those of that pass. */
    char *const *building;
    const Failure *build_failure;
} Scene;

/* An observer takes each run's Observation as it is made, since there may be very many. */
typedef struct {
    /* This owns `seen`, and returns whether more runs of that test are of any use. */
    bool (*record)(const Test *test, Observation *seen, void *data);

    /* If this is set, it is called while what the test left is still there. */
    bool (*visit)(const Scene *scene, void *data, GError **error);

    void *data;
} Observer;

/* The `record` of an observer of runs that do not count. */
bool observer_ignore(const Test *test, Observation *seen, void *data);

typedef struct {
    Runner runner;

    /* This adds the targets that a test needs built, in a tree that is configured. It is NULL if
     * the profile and the recipe alone say that. */
    void (*add_targets)(const Test *test, const BuildTree *tree, GStrv *targets);

    /* This runs the tests, and gives the observer at least one Observation of each. */
    bool (*run)(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error);

    /* This returns false if a tree that is configured, but not built, shows that there is no such
     * test. It may be NULL. */
    bool (*may_have)(Executor *exec, const BuildTree *tree, const Test *test);

    /* This names the tests of the same directory or binary. It is NULL if the runner cannot. */
    GStrv (*list_beside)(const Bench *bench, const Test *test);
} RunnerMethods;

/* Returns the user's time limit, or CI's for a test that timed out there, or else 0. */
gint64 bench_time_limit(const Bench *bench, const Test *test);

/* Returns that limit, or DEFAULT_TEST_SECONDS where there is none. */
gint64 bench_run_limit(const Bench *bench, const Test *test);

/* Returns a limit for a command that runs all the tests that CI ran with this one. */
gint64 bench_whole_run_limit(const Bench *bench, const Test *test);

Rung bench_rung(const Bench *bench);
const Fault *bench_expected(const Bench *bench, const Test *test); /* as task_expected */

/* Records that the test would run more as in CI on a higher rung than the bench's. */
void bench_offer_rung(const Bench *bench, const Test *test, Rung rung);

/* Returns arrays that borrow the tests, each with those that are alike, in order. */
GPtrArray *tests_group(const GPtrArray *tests, bool (*alike)(const Test *a, const Test *b));

/* Returns a recipe's arguments, variables or parameters with the bench's directories and device. */
GStrv bench_substitute(const Bench *bench, char *const *settings);

/* Shows the observer, if it wants that, the directory and commands of a test. `environment` is the
 * one that the runner started in. */
bool bench_visit(const Bench *bench, const Observer *observer, char *const *environment,
                 const char *directory, char *const *commands, GError **error);

/* The same for a test that is one command, or NULL if that is unknown. */
bool bench_visit_command(const Bench *bench, const Observer *observer, const char *directory,
                         char *const *argv, GError **error);

/* Records that a neighbour of the test, or for NULL of the batch, could not run. */
void bench_doubt_neighbours(const Bench *bench, const Test *test);

/* As exec_query, with the variables that the tests see. The directory may be NULL. */
char *bench_query(const Bench *bench, char *const *argv, const char *directory);

/* Returns the command as it must be started, under the placement's launcher. */
GStrv bench_launch(const Bench *bench, char *const *argv);

Observation *observation_timed_out(gint64 seconds, const char *output);

/* Makes a failure that says nothing about the test count as no run. It takes the reason over. */
void observation_withdraw(Observation *seen, char *why);
