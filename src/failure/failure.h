/* One failure, from CI's log or from a local run: which test it was, and the evidence that the
 * test left. A field that is NULL or zero is unknown. cirepro-recipe(5) describes each. */
#pragma once

#include "failure/test_name.h"

/* How a test's command ended. Files and reports spell it as a status, such as "exit 1" or
 * "SIGSEGV", and code decides on this struct. */
typedef enum {
    ENDING_UNKNOWN,
    ENDING_EXIT,    /* It returned a code other than 0. */
    ENDING_SIGNAL,  /* It died of a signal, or of a Windows exception. */
    ENDING_TIMEOUT, /* A time limit stopped it. */
    ENDING_NOT_RUN, /* Its runner never started it. */
} EndingType;

typedef struct {
    EndingType type;
    gint64 number; /* The code or signal, or 0 when the log does not show which. */
} TestEnding;

/* Reads an exit code as Python, a shell or Windows prints it: "-6", "134" or "0xc0000005". */
TestEnding ending_from_code(const char *code);

/* Reads how a process of ours ended: its exit code, or minus its signal. */
TestEnding ending_of_process(int status);

/* These two convert from and to a status. NULL stands for an unknown ending. */
TestEnding ending_from_status(const char *status);
char *ending_status(TestEnding ending);

/* Whether both are known, and cannot be the same. */
bool endings_conflict(TestEnding a, TestEnding b);

/* Whether the signal is one that programs get from outside, as when memory runs out. */
bool ending_is_imposed(TestEnding ending);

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

/* What a signature was made from, which says how far it can be trusted. */
typedef enum {
    BASIS_UNKNOWN,   /* The recipe was typed, or was saved by release 1.0.0. */
    BASIS_STATUS,    /* Nothing but the ending is known, so there is no signature. */
    BASIS_COMPLAINT, /* A line sounded like a failure. */
    BASIS_OUTPUT,    /* The test printed something that a passing test might print too. */
    BASIS_CASES,     /* A wrapper compared the names of the failed cases with a list. */
    BASIS_REPORT,    /* A runtime or a tool reported a fault. */
    BASIS_SOURCE,    /* Such a report quoted source text, as an assertion's does. */
    BASIS_FILECHECK, /* FileCheck quoted the pattern that failed. */
    BASIS_COUNT
} Basis;
extern const char *const basis_names[BASIS_COUNT];

bool basis_quotes_source(Basis basis);

/* Whether only a fault makes a program print such a thing. */
bool basis_is_firm(Basis basis);

/* What sort of fault it is, beyond its kind. The table of symptoms and the readers set these. */
typedef enum {
    TRAIT_NONE,
    TRAIT_BAD_FREE,        /* which the C library and the checkers each report in their words */
    TRAIT_LEAK_LAYER,      /* found by Unified Runtime's leak checker */
    TRAIT_TYPE_ONLY,       /* an exception whose message is not shown */
    TRAIT_FROM_RUNTIME,    /* an exception of SYCL or a layer below it, not the test's own */
    TRAIT_AFTER_KERNEL,    /* an error that a runtime reports only once a kernel has run */
    TRAIT_KERNEL_COMPILER, /* a driver's compiler died */
    TRAIT_DEVICE_QUERY,    /* a check of what a platform or device says of itself */
    TRAIT_PROGRAM_FAILED,  /* as well as the FileCheck that it was piped into */
    TRAIT_QUIET,           /* its output is known, and shows no progress */
    TRAIT_BRIEF,           /* a recipe gave little more than the signature and the message */
    TRAIT_COUNT
} Trait;

/* What made ctest call a test failed. */
typedef enum {
    CRITERION_UNKNOWN,
    CRITERION_EXIT_CODE,
    CRITERION_FORBIDDEN_OUTPUT, /* FAIL_REGULAR_EXPRESSION */
    CRITERION_MISSING_OUTPUT,   /* PASS_REGULAR_EXPRESSION */
    CRITERION_WILL_FAIL,        /* No log shows this one: it reads as an exit code there. */
    CRITERION_COUNT
} Criterion;

/* What CI's log shows of a test. Only one that the user named with --test did not fail there. */
typedef enum { IN_CI_FAILED, IN_CI_PASSED, IN_CI_UNSEEN } InCi;

/* Test names, programs and targets become arguments: none may be an option or climb out. */
#define SAFE_NAME "^(?![-/@])(?!.*(?:^|[/ ])\\.\\.(?:/|$))(?!.* :: [-/])[^\\x00-\\x1f]+$"
#define SAFE_NAME_IN_WORDS "a name that starts with neither '-' nor '/', and holds no '..'"

/* These stand for local directories in options and arguments. */
#define SOURCE_PLACEHOLDER "{source}"
#define BUILD_PLACEHOLDER "{build}"
#define TOOLCHAIN_PLACEHOLDER "{toolchain}"
#define PLACED_DIRECTORY "^\\{(?:source|build)\\}(?:/\\w[\\w.+-]*)*$"

/* The run of many tests that a failure was part of in CI. */
typedef struct {
    char *target;   /* the check target that started it, */
    GStrv ctest;    /* ctest's options, each as --name=VALUE, */
    char *filter;   /* the googletest filter that chose its cases, */
    gint64 seed;    /* and the seed of Catch2's generators or googletest's shuffle */
    gint64 seconds; /* by its runners' own summaries, rounded up */
} CiRun;

#define GTEST_FILTER "^[\\w./?*:-]+$"
#define CTEST_OPTION                                                                               \
    "^--(?:(?:tests-regex|exclude-regex|label-regex|label-exclude|build-config|parallel|repeat|"   \
    "timeout|tests-information)=[^-\\x00-\\x1f][^\\x00-\\x1f]*|schedule-random)$"

typedef struct {
    /* These say what failed, and how to run it. */
    char *test; /* It may be a build target. */
    Runner runner;
    char *suite;     /* Recipes name the profile's suite. */
    char *program;   /* This is the googletest binary, */
    char *test_case; /* the case in it, */
    char *parameter; /* what a number in that case's name stood for, */
    gint64 shards;   /* into how many shards lit split that binary, */
    GStrv arguments; /* its other arguments, */
    char *directory; /* and where it was started. */
    Device device;
    CiRun ci_run;
    char *path;  /* A path from its commands tells suites of one name apart. */
    char *doubt; /* This says why no pass of the test counts. */
    InCi in_ci;
    GStrv controls; /* These tests or cases passed beside it, and the most similar is first. */
    gint64 line;    /* The log shows the failure on this line, */
    gint64 step;    /* in this one of its test steps, counted from 1. */

    /* These say which command failed, and how it ended. */
    char *command;         /* It is a key; see command_key. */
    gint64 occurrence;     /* It says which of the RUN lines with that key, when not the first. */
    gint64 run_line;       /* The RUN line has this number in the test's file. */
    GStrv passed_commands; /* These are the keys of the RUN lines before it. */
    char *status;          /* Use failure_ending and failure_set_ending. */
    gint64 timeout;        /* It was killed after this many seconds. */
    char *ignored_status;  /* of the program whose output the RUN line went on to check */
    Criterion criterion;
    GStrv progress; /* the last things that it said before the fault, but for complaints */

    /* These hold what it printed. */
    Kind kind;
    Basis basis;
    char *signature;
    GStrv also;              /* Further errors in the same output have these signatures. */
    GStrv former_signatures; /* unused; saved files have it */
    GStrv traits;            /* Use failure_has and failure_mark. */
    char *message;
    char *function;           /* the bare name of the one that asserted, */
    GStrv template_arguments; /* and its NAME=VALUE, spelt alike for every compiler */
    char *exception_type;
    char *mismatch;         /* FileCheck's words for how the directive failed */
    GStrv traces;           /* the scoped traces or sections under which the check failed */
    GStrv remarks;          /* what was said with the report, or the output that was forbidden */
    char *missing_file;     /* an absolute path that it could not open */
    char *build_error;      /* the message of the failure that left it without a binary */
    char *input;            /* FileCheck was given only these few lines. */
    char *place;            /* It is FILE:LINE. */
    GStrv frames;           /* The innermost of these stack frames is first. */
    char *complaint;        /* This is the last complaint but for the signature, */
    GStrv other_complaints; /* and these are the rest. */
    GStrv last_words;       /* They are kept where the signature is weak or missing. */
    char *lack;             /* The test said that its machine lacked this. */
    GStrv skips;            /* The test said that it skipped these parts. */
    GStrv leaked, balanced; /* A table of leaks showed these types of handle. */
    GStrv cases;            /* These googletest cases failed inside the test, */
    gint64 passed_cases;    /* and this many passed. */
    GStrv case_causes;      /* CASE=SIGNATURE, or CASE=KIND */
    GStrv case_parameters;  /* CASE=VALUE, for a case that is known by its number */
} Failure;
SCHEMA_DECLARE(Failure, failure)

Failure *failure_create(Runner runner, const char *test, gint64 line);

bool failure_has(const Failure *failure, Trait trait);
void failure_mark(Failure *failure, Trait trait);

TestEnding failure_ending(const Failure *failure);
void failure_set_ending(Failure *failure, TestEnding ending);
bool failure_died(const Failure *failure); /* Whether a signal ended it. */

/* Whether it is known what the test said on its way, which may be nothing. */
bool failure_shows_progress(const Failure *failure);

/* Makes it a timeout, after a number of seconds that may be unknown. */
void failure_set_timeout(Failure *failure, gint64 seconds);

/* Makes this signature its last complaint. */
void failure_add_complaint(Failure *failure, const char *signature);

/* The two parts of its place. The path is a new string. */
char *failure_path_of_place(const Failure *failure);
gint64 failure_line_of_place(const Failure *failure);

/* Gives a failure the evidence of another run of its test. Line numbers are left unknown, because
 * that run may have been of another commit. */
void failure_adopt_evidence(Failure *failure, const Failure *other);

/* Reads "-6", "134" or "0xc0000005" into the form of Failure.status. */
char *failure_status(const char *exit_code);
bool failure_is_signal(const char *status);
bool failure_breaks_build(const Failure *failure);
bool failure_lacks_binary(const Failure *failure); /* its own, which another pass was to compile */

/* Whether it told of a file with the same name as the one at this path. */
bool failure_names_file(const Failure *failure, const char *path);

/* Whether name is its whole name, or the end of that from a slash or the suite on. */
bool failure_answers_to(const Failure *failure, const char *name);

/* Returns one line: the signature, or what else is known. */
char *failure_summary(const Failure *failure);

/* Returns one line for a reason to quote: what the test printed, with its numbers and names. */
char *failure_quote(const Failure *failure);

/* Returns a message with a replacement for the directories of each absolute path in it. */
char *message_without_directories(const char *message, const char *replacement);

/* Failures with one signature, as arrays of borrowed Failures, in order of first appearance. */
GPtrArray *failures_group(const GPtrArray *failures);
