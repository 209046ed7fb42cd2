/* This header holds what the recognisers share while one log is read, and is private to src/log/.
 * Each function that ends in _feed returns true when the line was its own. recognisers.c says which
 * lines each of them sees, and in which order. */
#pragma once

#include "base/pattern.h"
#include "base/text.h"
#include "device/sycl_ls.h"
#include "failure/diagnose.h"
#include "log/log.h"
#include "output/catch2.h"
#include "output/gtest.h"
#include "output/passes.h"

typedef enum { HEADER_NONE, HEADER_SCRIPT, HEADER_WITH, HEADER_ENV, HEADER_INPUTS } HeaderPart;

/* This is the step of a GitHub job that is being read. */
typedef struct {
    HeaderPart part;
    bool grouped; /* A copy of the web page has no groups, so indentation ends a header. */
    size_t indent;
    gint64 line;
    char *title, *shell;
    GString *script;
    bool lists_devices; /* Its listing counts, although tests have printed before it. */
    GStrv with, environment;
} JobStep;

typedef struct {
    Source source;
    char *directory;
    bool expects_commit;
} Checkout;

typedef struct {
    char *code, *test; /* These are from the latest result line. */
    gint64 line;
    bool in_block, muted, command_failed;
    gint64 passed_line; /* The latest pass was reported at this count of lines_with_text. */
    Excerpt *block;
} LitState;

typedef struct {
    const char *listed_code; /* This is set inside one of lit's lists of failures. */
    bool lists_passes;       /* This is set inside its list of passes. */
    bool lists_others;       /* The list at hand is of tests that did not fail. */
    bool saw_summary;
    /* Names under no heading may be items with markup, bare lines, or parts of a sentence. */
    Excerpt *marked, *bare, *mentioned;
} LitNames;

typedef struct {
    Failure *failed; /* Its output follows its result line. */
    Excerpt *output;
    GHashTable *verbose; /* Under `ctest -V`, this maps each test's number to its Excerpt. */
    gint64 first_line;   /* This run of ctest began there. */
    bool started, in_summary;
} CtestState;

typedef struct {
    Failure *failed; /* This is ninja's target, whose command and output follow. */
    Excerpt *output;
    bool expects_command, ran_cases, configure_failed;
    bool saw_progress;   /* The build is ninja's. */
    bool saw_percentage; /* The build is that of CMake's makefiles. */
    char *check_program; /* The latest check-* target ran this. */
    size_t claimed;      /* make's targets have explained this much of the loose evidence. */
} BuildState;

typedef struct {
    Device *device; /* Its backend is set once the harness has shown itself. */
    char *test;     /* This one is running. */
    Excerpt *output;
} OpenclCtsState;

typedef struct {
    enum { PHASE_UNKNOWN, PHASE_SET_UP, PHASE_STEPS } phase;
    Failure *failure;
    size_t row; /* The failure came from this row of the table of outages. */
} OutageState;

struct Scanner {
    Log *log;
    bool from_runner; /* The text has the runner's own markup, so it is not a paste. */
    bool testing;     /* Tests have begun to print. */
    bool job_ended;
    bool step_explained;
    bool compiler_is_next; /* The next run of CMake is the one that names the host compiler. */
    gint64 lines_with_text;
    int os_tries;
    const char *likely_os;

    JobStep step;
    Checkout checkout;
    gint64 seed; /* the latest that a runner printed in this step */
    char *workspace;
    char *configured_source; /* CMake was given this directory. */
    GString *pasted;         /* This holds a command whose last line ended in a backslash. */
    GStrv pasted_variables;
    GStrv suite_params; /* lit was given these when its suite was configured. */
    SyclLs *sycl_ls;
    char *targeted;      /* This is lit's list of devices. */
    GStrv architectures; /* This maps selectors to architectures. */

    LitState lit;
    LitNames names;
    CtestState ctest;
    BuildState build;
    GtestReader *gtest;
    Passes *passes;
    OrderReader *order;
    Catch2Reader *catch2;
    OpenclCtsState opencl_cts;
    Excerpt *loose; /* These lines, outside any test or target, may name a fault. */
    int unclaimed_context;
    char last_line[240];
    OutageState outage;

    GHashTable *seen_blocks, *seen_failures, *by_name;
};

/* Once tests print, nothing may change the commit, options or devices. Only a paste, where a
 * person put things in any order, can still supply what is unknown. */
bool scanner_trusts(const Scanner *scanner, bool already_known);

void scanner_note_line(Scanner *scanner, const char *fact, gint64 line);

/* Tells whether a failure is only a name, such as a summary gives. */
bool scanner_is_bare(const Failure *failure);

/* Takes the failure over, and drops it if the log has it already. */
void scanner_add(Scanner *scanner, Failure *failure);
void scanner_retract(Scanner *scanner, const char *test, gint64 since_line);
bool scanner_seen_before(Scanner *scanner, const char *test, const Excerpt *output);
void scanner_end_output(Scanner *scanner);
void scanner_end_step(Scanner *scanner, const char *error_line);

bool actions_feed_header(Scanner *scanner, const Line *line);
bool actions_feed(Scanner *scanner, const Line *line);
void actions_end_header(Scanner *scanner);

bool checkout_feed(Scanner *scanner, const Line *line);

void script_read(Scanner *scanner, const char *script, GStrv *variables, gint64 line);
void script_read_step(Scanner *scanner);
bool script_feed(Scanner *scanner, const Line *line);

/* Is called at the end of a step, where a program that made no test fail was no test command. */
void test_commands_forget_guesses(Log *log);

/* Takes the place where an action puts what it downloads or restores. */
void unreplayed_read_action(Scanner *scanner);

/* These lines are never its own. */
bool run_notes_feed(Scanner *scanner, const Line *line);
void run_notes_complete(const Scanner *scanner, Test *test);
void run_notes_end_step(const Scanner *scanner, const char *error_line);

bool paste_feed(Scanner *scanner, const Line *line);
void paste_end(Scanner *scanner, gint64 line);

bool lit_feed_block(Scanner *scanner, const Line *line);
bool lit_feed(Scanner *scanner, const Line *line);
void lit_end_block(Scanner *scanner);

bool lit_names_feed(Scanner *scanner, const Line *line);
void lit_names_end(Scanner *scanner);

/* Returns a copy of the name that the text starts with, less whatever a person put after it. */
char *lit_name_without_remark(const char *text);

bool ctest_feed(Scanner *scanner, const Line *line);
void ctest_end_output(Scanner *scanner);

bool build_feed(Scanner *scanner, const Line *line);
void build_end_output(Scanner *scanner);

/* These return true when they have read the step, so that the general readers must not. */
bool intel_llvm_read_action(Scanner *scanner);
bool intel_llvm_read_script(Scanner *scanner);

bool intel_llvm_script_is_harmless(const char *path);

/* The selectors of the adapters that a Unified Runtime step tested; NULL for any other step. */
GStrv intel_llvm_adapters_tested(const Log *log, const TestStep *step);

bool sycl_cts_feed(Scanner *scanner, const Line *line);

bool boost_test_feed(Scanner *scanner, const Line *line);

bool opencl_cts_feed(Scanner *scanner, const Line *line);
void opencl_cts_end_output(Scanner *scanner);

bool outage_feed(Scanner *scanner, const Line *line);
bool outage_explains_job(const Scanner *scanner);
void outage_end_log(Scanner *scanner);

void unclaimed_feed(Scanner *scanner, const Line *line);

/* Adds the failure that the loose lines show. Returns false when they show none. */
bool unclaimed_add_failure(Scanner *scanner);

void guess_platform_feed(Scanner *scanner, const Line *line);
void guess_platform_end(Scanner *scanner);

void recognisers_prepare(void);

void devices_resolve(Scanner *scanner);
