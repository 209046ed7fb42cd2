/* One failure, from CI's log or from a local run. NULL and zero fields are unknown. */
#pragma once

#include "device/device.h"

typedef enum {
    KIND_UNKNOWN, /* the log gave only a name */
    KIND_ASSERTION,
    KIND_CHECK,
    KIND_CRASH,
    KIND_EXCEPTION,
    KIND_TIMEOUT,
    KIND_LEAK,
    KIND_SANITIZER,
    KIND_UNEXPECTED_PASS,
    KIND_COMPILE,
    KIND_LINK,
    KIND_CONFIGURE,
    KIND_INFRASTRUCTURE,
    KIND_COUNT,
} Kind;
extern const char *const kind_names[KIND_COUNT];

typedef enum {
    RUNNER_UNKNOWN,
    RUNNER_LIT,
    RUNNER_GTEST,
    RUNNER_CTEST,
    RUNNER_BUILD,
    RUNNER_CONFIGURE,
    RUNNER_CATCH2,
    RUNNER_COUNT
} Runner;
extern const char *const runner_names[RUNNER_COUNT];

/* Test names, programs and targets become arguments: none may be an option or climb out. */
#define SAFE_NAME "^(?![-/@])(?!.*(?:^|[/ ])\\.\\.(?:/|$))(?!.* :: [-/])[^\\x00-\\x1f]+$"
#define SAFE_NAME_IN_WORDS "a name that starts with neither '-' nor '/', and holds no '..'"

/* These stand for local directories in options and arguments. */
#define SOURCE_PLACEHOLDER "{source}"
#define BUILD_PLACEHOLDER "{build}"
#define TOOLCHAIN_PLACEHOLDER "{toolchain}"
#define PLACED_DIRECTORY "^\\{(?:source|build)\\}(?:/\\w[\\w.+-]*)*$"

typedef struct {
    char *test; /* or build target */
    Runner runner;
    char *suite; /* of the profile; set in recipes */
    Kind kind;
    char *signature; /* NULL when nothing printed identifies the fault */
    char *complaint; /* the program's last one, where the signature is weak and from another line */
    char *status;    /* "exit 1", "SIGSEGV" or "timeout" */
    char *command;   /* see command_key */
    gint64 occurrence; /* which of the RUN lines with that key, when not the first */
    char *program;     /* the googletest binary, */
    char *test_case;   /* the case in it, */
    GStrv arguments;   /* its other arguments, */
    char *directory;   /* and where it was started */
    gint64 timeout;    /* the seconds after which it was killed */
    char *doubt;       /* why no pass of this test counts */
    char *place;       /* FILE:LINE of the fault */
    char *message;
    gint64 line; /* in the log */
    Device device;
    GStrv also;   /* signatures of further errors in the same output */
    GStrv frames; /* named stack frames, innermost first */
    char *path;   /* a path from its commands, which tells suites of one name apart */
    gint64 step;  /* which of the log's test steps ran it, from 1 */
} Failure;
SCHEMA_DECLARE(Failure, failure)

Failure *failure_create(Runner runner, const char *test, gint64 line);

/* Reads "-6", "134" or "0xc0000005" into the form of Failure.status. */
char *failure_status(const char *exit_code);
bool failure_is_signal(const char *status);
bool failure_breaks_build(const Failure *failure);

/* Whether name is its whole name, or the end of that from a slash or the suite on. */
bool failure_answers_to(const Failure *failure, const char *name);

/* One line: the signature, or what else is known. */
char *failure_summary(const Failure *failure);

/* Failures with one signature, as arrays of borrowed Failures, in order of first appearance. */
GPtrArray *failures_group(const GPtrArray *failures);
