/* The facts in one CI log. Unknown stays NULL. Reading does no I/O and takes bounded memory. */
#pragma once

#include "base/placeholders.h"
#include "failure/failure.h"
#include "log/job_steps.h"
#include "output/passes.h"

#define NIGHTLY_TAG "nightly-\\d{4}-\\d\\d-\\d\\d"
#define LIT_DEVICE "^\\w+:[\\w-]+$"
typedef enum { TOOL_UNKNOWN, TOOL_CONFIGURE_PY, TOOL_CMAKE } Tool;

typedef struct {
    Tool tool;
    char *directory; /* CMake's source directory within the repository */
    GStrv args;
    GStrv environment; /* that CMake saw */
} Configure;
SCHEMA_DECLARE(Configure, configure)

typedef struct {
    char *cc, *cxx;
    char *id; /* CMake's: GNU, Clang, IntelLLVM, MSVC */
    char *version;
} Compiler;
SCHEMA_DECLARE(Compiler, compiler)

/* What CI's scripts had done by some point, and a replay does not repeat. Each is a whole path on
 * CI's machine, since the build tree may become known only later. */
typedef struct {
    GStrv written;
    GStrv fetched; /* downloaded, unpacked or restored there */
    GStrv started; /* scripts and programs */
} Preparation;
extern const Schema preparation_schema;

/* How sure it is that a command runs tests. Of one script's commands, only the surest count. */
typedef enum { SURELY_TESTS, PERHAPS_TESTS, HARDLY_TESTS } Sureness;

/* A step that ran tests. */
typedef struct {
    char *target;        /* the check target that it built, */
    char *failed_target; /* and the first one under that which failed */
    GStrv ctest;         /* this and the next two: see CiRun */
    char *filter;
    gint64 seconds;
    gint64 time_limit; /* of the whole command */
    Preparation before;
    GStrv built; /* Log.built, when it ran */
    GStrv environment;
    GStrv assigned; /* those of its variables that a script set, with placeholders */
    GStrv unknown;  /* variables that its script exported, whose values the log does not show */
    GStrv lit;      /* lit's parameters */
    char *program, *directory; /* of a test binary that it ran itself */
    GStrv arguments;
    char *started_in; /* the whole path of its script's directory, for such a binary */
    GStrv options;    /* CMake's, where the step configured a suite of its own */
    char *upload;     /* the first artifact of test binaries that the job uploaded after it */
    GStrv doubts;     /* see Recipe */
    Sureness sureness;
} TestStep;
SCHEMA_DECLARE(TestStep, test_step)

/* Some jobs do other work than building and testing the project. */
typedef enum {
    FAMILY_BUILD_OR_TEST,
    FAMILY_BENCHMARK,
    FAMILY_APPLICATION,
    FAMILY_PUBLICATION,
    FAMILY_COUNT,
} Family;

typedef struct {
    char *name; /* of the job */
    Family family;
    char *os;
    char *date;
    Source workflow; /* where the workflow file came from */
    Source source;   /* the last checkout that was more than CI's scripts */
    Source stated;   /* what a person's report names */
    char *checkout_directory, *build_directory;
    GStrv built;          /* the targets that it built there, but not those that run tests */
    GStrv exported;       /* names of the variables that a step gave to the later ones */
    bool merged_tip;      /* it merged a moving branch, so no commit names the tested tree */
    Configure configure;  /* arguments as CI gave them, paths included */
    bool several_trees;   /* CMake was run again with other arguments */
    GStrv unresolved;     /* variables in them that the log does not define */
    GStrv doubts;         /* about what it built; see Recipe */
    Preparation prepared; /* before its first failure */
    Compiler compiler;
    GStrv found; /* see found.h */
    char *image, *image_digest;
    char *nightly;        /* the tag of a release that it downloaded */
    bool old_binaries;    /* it ran tests that an earlier release had built */
    char *toolchain_used; /* names of artifacts */
    char *binaries_used;
    GStrv uploads;
    GStrv targets;              /* the devices that lit ran the first failure's step on, in order */
    Device device;              /* of the first failing command, or else the one targeted */
    GPtrArray *visible_devices; /* the Devices that the first failure's step saw */
    GPtrArray *steps;           /* TestSteps */
    JobSteps job_steps;         /* none unless the log has all of each as GitHub wrote it */
    GPtrArray *orders;          /* a RunOrder for each step in which a test failed */
    GPtrArray *failures;
    char *unexplained;        /* the end of a step that failed for no reason that we recognise */
    GStrv last_lines;         /* of that step */
    GPtrArray *step_failures; /* a Failure with no name for each such step, made of its end */
    GStrv lines;              /* FACT=LINE */
    GStrv passed;             /* tests or cases; a very long list is shortened */
    GStrv links;              /* The addresses of jobs and runs that a pasted text holds. */
    bool too_many_failures;
} Log;
SCHEMA_DECLARE(Log, log)

TreeRoots log_trees(const Log *log);     /* borrows from the log */
TestStep *log_last_step(const Log *log); /* NULL when it has none */

typedef struct Scanner Scanner;

Scanner *scanner_new(void);
void scanner_feed(const Line *line, void *data); /* a LineHandler; data is the Scanner */
Log *scanner_finish(Scanner *scanner);           /* frees the scanner */

Log *log_parse(const char *text, size_t length);
