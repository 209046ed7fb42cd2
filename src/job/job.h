/* What CI did, from a job's own log and that of the job that built its toolchain. */
#pragma once

#include "log/log.h"

/* How CI built a job's tests, where it did so apart from running them. */
typedef struct {
    GStrv lit;     /* lit's parameters in the build-only pass */
    GStrv options; /* CMake's options, for a suite that is a project of its own */
} TestBuild;
SCHEMA_DECLARE(TestBuild, test_build)

typedef struct {
    char *url, *name;
    char *repository, *commit;
    GStrv parents;
    Source tests; /* set only when the tests came from elsewhere than the toolchain */
    char *os, *date;
    Configure configure; /* without CI's paths */
    Compiler compiler;
    char *image, *image_digest;
    Device device;
    GStrv environment, lit; /* of the step that ran the first failure */
    char *artifact;
    char *binaries; /* the artifact with the test binaries that it ran. */
    TestBuild test_build;
    gint64 run, attempt;
    GPtrArray *failures;
    GStrv last_lines; /* of a step that failed in no way that is recognised */
    GStrv sources;    /* FACT=LOG:LINE */
    GStrv missing;    /* what is unknown, and what would supply it */

    Log *log, *build_log; /* owned; build_log may be NULL */
} Job;

/* Owns both logs. url and run may be NULL and 0; known, which may be NULL, is what the URL and
 * the API say of the source. */
Job *job_from_logs(Log *log, Log *build_log, const char *url, gint64 run, const Source *known);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Whether the candidate uploaded the toolchain that the log's job used. */
bool job_built_for(const Log *candidate, const Log *log);

/* The step of the builder's log that built the tests which the other log's job ran, or NULL.
 * The two logs may be the same. */
const TestStep *test_build_step(const Log *builder, const Log *log);

/* Whether the job ran test binaries of a job whose log has not been read. */
bool job_lacks_test_build(const Job *job);

/* Takes how the job's tests were built from this log, if it shows that. */
void job_learn_test_build(Job *job, const Log *builder);

json_t *job_to_json(const Job *job);

/* The facts that the user has given on the command line. */
typedef struct {
    bool commit, test;
} Supplied;

/* Returns a sentence for each fact that is still unknown, which says what would supply it. */
GStrv job_missing(const Job *job, Supplied supplied);

/* The log that shows how the project was configured, or else the job's own. */
const Log *job_configure_log(const Job *job);
const TestStep *job_step_of(const Job *job, const Test *test);
