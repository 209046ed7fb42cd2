/* One failure, from CI's log or from a local run: a Test, which says what failed and how to run it,
 * and a Fault, which is what it showed. A field that is NULL or zero is unknown. Files have the
 * fields of both side by side, and cirepro-recipe(5) describes each. */
#pragma once

#include "failure/test_name.h"

/* How a test's command ended. Files and reports spell it as a status, such as "exit 1" or
 * "SIGSEGV", and code decides on this struct. */
typedef enum {
    ENDING_UNKNOWN,
    ENDING_EXIT,    /* with a code other than 0 */
    ENDING_SIGNAL,  /* or a Windows exception */
    ENDING_TIMEOUT, /* stopped by a time limit */
    ENDING_NOT_RUN, /* never started by its runner */
} EndingType;

typedef struct {
    EndingType type;
    gint64 number; /* The code or signal, or 0 when the log does not show which. */
} TestEnding;
#define NO_ENDING ((TestEnding){ENDING_UNKNOWN})

/* Reads an exit code as Python, a shell or Windows prints it: "-6", "134" or "0xc0000005". */
TestEnding ending_from_code(const char *code);

/* Reads how a process of ours ended: its exit code, or minus its signal. */
TestEnding ending_of_process(int status);

/* Returns NULL for an unknown ending. */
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
    RUNNER_CATCH2,
    RUNNER_COUNT
} Runner;

/* What code outside a runner and the reader of its output may know of it. */
typedef struct {
    const char *title;     /* for messages */
    bool is_binary;        /* A test is a case in a program, which CI may have started itself. */
    bool doubts_arguments; /* A pass is in doubt if CI gave that program any. */
    bool named_by_case; /* A test has its case's name, and a test_case only as a whole program. */
    bool hides_dying_case;  /* The program may name no case that a signal ends. */
    const char *skip_lines; /* a pattern for its own lines on skipped cases, which are no notices */
} RunnerFacts;
extern const RunnerFacts runner_facts[RUNNER_COUNT];

/* What failed need not be a test. Files give the other phases in place of a runner. */
typedef enum { PHASE_TEST, PHASE_BUILD = RUNNER_COUNT, PHASE_CONFIGURE } Phase;
extern const char *const runner_names[PHASE_CONFIGURE + 1];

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

/* The `test_case` of a binary that failed outside its cases, and so is run whole. */
#define EVERY_CASE "*"

/* Stands for the middle of a line that was too long. */
#define ELISION " [...] "

/* A fault keeps the signatures of this many further errors. */
#define MOST_ALSO 32

/* The run of many tests that a failure was part of in CI. */
typedef struct {
    char *target;   /* the check target that started it, */
    GStrv built;    /* for a build failure, the targets that were asked for, */
    GStrv ctest;    /* ctest's options, each as --name=VALUE, */
    char *filter;   /* the googletest filter that chose its cases, */
    gint64 seed;    /* and the seed of Catch2's generators or googletest's shuffle */
    gint64 seconds; /* by its runners' own summaries, rounded up */
    gint64 step;    /* which of the recipe's steps, from 1 */
    gint64 passes;  /* how often the test also passed in that step */
} CiRun;

#define GTEST_FILTER "^[\\w./?*:-]+$"
#define CTEST_OPTION                                                                               \
    "^--(?:(?:tests-regex|exclude-regex|label-regex|label-exclude|build-config|parallel|repeat|"   \
    "timeout|tests-information)=[^-\\x00-\\x1f][^\\x00-\\x1f]*|schedule-random)$"

typedef struct {
    char *name;               /* or the build target's; test_id gives its parts */
    unsigned runner_or_phase; /* as files have it; use test_runner and test_phase */
    Runner suite_runner;      /* not saved */
    char *suite;              /* the profile's, which recipes name */
    char *program;            /* the googletest or Catch2 binary, */
    char *test_case;          /* the case in it, */
    char *parameter;          /* what a number in that case's name stood for, */
    gint64 shards;            /* into how many shards lit split that binary, */
    GStrv arguments;          /* its other arguments, */
    char *directory;          /* and where it was started */
    gint64 timeout;           /* the limit in seconds that stopped it */
    Device device;
    CiRun ci_run;
    char *path;  /* from its commands, to tell suites of one name apart */
    char *doubt; /* why no pass of it counts */
    InCi in_ci;
    GStrv controls; /* tests or cases that passed beside it, the most similar first */
    gint64 step;    /* which of the log's test steps ran it, from 1; not saved */
} Test;

typedef struct {
    gint64 line; /* of the log */

    /* Which command failed, and how it ended. */
    char *command;         /* a command_key */
    gint64 occurrence;     /* which of the RUN lines with that key, when not the first */
    gint64 run_line;       /* the RUN line's number in the test's file */
    GStrv passed_commands; /* the keys of the RUN lines before it */
    char *status;          /* use fault_ending and fault_set_ending */
    char *ignored_status;  /* of the program whose output the RUN line went on to check */
    Criterion criterion;
    GStrv progress; /* the last things that it said before the fault, but for complaints */

    /* What it printed. */
    Kind kind;
    Basis basis;
    char *signature;
    GStrv also;              /* the signatures of further errors in the same output */
    GStrv former_signatures; /* unused; saved files have it */
    GStrv traits;            /* use fault_has and fault_mark */
    char *message;
    char *function;           /* the bare name of the one that asserted, */
    GStrv template_arguments; /* and its NAME=VALUE, spelt alike for every compiler */
    char *exception_type;
    char *mismatch;         /* FileCheck's words for how the directive failed */
    GStrv traces;           /* the scoped traces or sections under which the check failed */
    GStrv remarks;          /* what was said with the report, or the output that was forbidden */
    char *missing_file;     /* an absolute path that it could not open */
    char *build_error;      /* the message of the failure that left it without a binary */
    char *input;            /* all that FileCheck was given, if that was a few lines */
    char *place;            /* FILE:LINE */
    GStrv frames;           /* the innermost first */
    char *complaint;        /* the last one but for the signature, */
    GStrv other_complaints; /* and the rest */
    GStrv last_words;       /* kept where the signature is weak or missing */
    char *lack;             /* what the test said that its machine lacked */
    GStrv skips;            /* the parts that it said it skipped */
    GStrv leaked, balanced; /* types of handle in a table of leaks */
    GStrv cases;            /* the googletest cases that failed inside the test, */
    gint64 passed_cases;    /* and how many passed */
    GStrv case_causes;      /* CASE=SIGNATURE, or CASE=KIND */
    GStrv case_parameters;  /* CASE=VALUE, for a case that is known by its number */
} Fault;

typedef struct {
    Test what;
    Fault fault;
} Failure;
SCHEMA_DECLARE(Failure, failure)
SCHEMA_DECLARE(Test, test)

/* Returns a test or case that has another name, and is run in the same way. */
Test *test_beside(const Test *test, const char *name);

/* A recipe may name the suite and leave the runner to it, so a task looks that up. */
Runner test_runner(const Test *test);
Phase test_phase(const Test *test);
void test_set_runner(Test *test, Runner runner);
void test_set_phase(Test *test, Phase phase);

/* Whether name is its whole name, or the end of that from a slash or the suite on. */
bool test_answers_to(const Test *test, const char *name);

void fault_clear(Fault *fault);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fault, fault_clear)

bool fault_has(const Fault *fault, Trait trait);
void fault_mark(Fault *fault, Trait trait);

TestEnding fault_ending(const Fault *fault);
void fault_set_ending(Fault *fault, TestEnding ending);
bool fault_died(const Fault *fault); /* of a signal */
bool fault_breaks_build(const Fault *fault);
bool fault_lacks_binary(const Fault *fault); /* the test's own, which another pass was to compile */

/* Whether it is known what the test said on its way, which may be nothing. */
bool fault_shows_progress(const Fault *fault);

/* A long message is cut. Files do not say so, and the second goes by the marks that cutting leaves.
 */
void fault_set_message(Fault *fault, const char *text);
bool fault_has_whole_message(const Fault *fault);

/* Makes this signature its last complaint. */
void fault_add_complaint(Fault *fault, const char *signature);

/* The two parts of its place. The path is a new string. */
char *fault_file(const Fault *fault);
gint64 fault_line_in_file(const Fault *fault);

/* Whether it told of a file with the same name as the one at this path. */
bool fault_names_file(const Fault *fault, const char *path);

Failure *failure_create(Runner runner, const char *name, gint64 line);

/* Returns test_beside as the entry of a recipe, which expects no fault of it. */
Failure *failure_beside(const Test *test, const char *name);

/* Makes it a timeout, after a number of seconds that may be unknown. */
void failure_set_timeout(Failure *failure, gint64 seconds);

/* Gives a failure the fault of another run of its test. Lines of the source are left unknown,
 * because that run may have been of another commit. */
void failure_adopt_evidence(Failure *failure, const Failure *other);

/* Returns one line: the signature, or what else is known. */
char *failure_summary(const Failure *failure);

/* Returns one line for a reason to quote: what the test printed, with its numbers and names. */
char *failure_quote(const Failure *failure);

/* Returns a message with a replacement for the directories of each absolute path in it. */
char *message_without_directories(const char *message, const char *replacement);

/* Failures with one signature, as arrays of borrowed Failures, in order of first appearance. */
GPtrArray *failures_group(const GPtrArray *failures);
