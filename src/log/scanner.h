/* What the recognisers share while one log is read. Private to src/log/.
 * Each *_feed returns true when the line was its own. */
#pragma once

#include "base/pattern.h"
#include "base/text.h"
#include "device/sycl_ls.h"
#include "log/catch2.h"
#include "log/diagnose.h"
#include "log/gtest.h"
#include "log/log.h"

typedef enum { HEADER_NONE, HEADER_SCRIPT, HEADER_WITH, HEADER_ENV, HEADER_INPUTS } HeaderPart;

/* The step of a GitHub job that is being read. */
typedef struct {
    HeaderPart part;
    bool grouped; /* false in text copied from the web page, where only indentation ends a header */
    size_t indent;
    gint64 line;
    char *title, *shell;
    GString *script;
    bool lists_devices; /* Its listing counts, although tests have printed before it. */
    GStrv with, environment;
} Step;

typedef struct {
    Source source;
    char *directory;
    bool expects_commit;
} Checkout;

typedef struct {
    char *code, *test; /* from the latest result line */
    gint64 line;
    bool in_block, muted, command_failed;
    bool after_pass, saw_heading;
    const char *listed_code; /* inside a summary list of failures */
    Excerpt *block, *lone_names;
} LitState;

typedef struct {
    Failure *failed; /* whose output follows its result line */
    Excerpt *output;
    GHashTable *verbose; /* test number to Excerpt, under `ctest -V` */
    gint64 first_line;   /* of this run of ctest */
    bool started, in_summary;
} CtestState;

typedef struct {
    Failure *failed; /* ninja's target, whose command and output follow */
    Excerpt *output;
    bool expects_command, saw_progress, ran_cases;
    char *check_program; /* what the latest check-* target ran */
    size_t claimed;      /* how much of the loose evidence make's targets have explained */
} BuildState;

struct Scanner {
    Log *log;
    bool from_runner; /* it has the runner's own markup, so it is not a paste */
    bool testing;     /* tests have begun to print */
    bool job_ended;
    bool step_explained;
    bool compiler_is_next; /* the next CMake run is the one that names the host compiler */
    int os_tries;

    Step step;
    Checkout checkout;
    char *workspace;
    char *configured_source; /* the directory that CMake was given */
    GString *pasted;         /* a command line whose last line ended in a backslash */
    GStrv pasted_variables;
    GStrv suite_params; /* lit parameters given when the E2E suite was configured */
    SyclLs *sycl_ls;
    char *targeted;      /* lit's list of devices */
    GStrv architectures; /* SELECTOR=ARCHITECTURE */

    LitState lit;
    CtestState ctest;
    BuildState build;
    GtestReader *gtest;
    Catch2Reader *catch2;
    Excerpt *loose; /* lines outside any test or target that may name a fault */
    int loose_context;
    char last_line[240];
    Failure *outage;
    size_t outage_rank;

    GHashTable *seen_blocks, *seen_failures, *by_name;
};

/* Once tests print, nothing may change the commit, options or devices. Only a paste, where a
 * person put things in any order, can still supply what is unknown. */
bool scanner_trusts(const Scanner *scanner, bool already_known);

void scanner_note_line(Scanner *scanner, const char *fact, gint64 line);
void scanner_add(Scanner *scanner, Failure *failure); /* owns it; drops repeats */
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

/* At the end of a step: a program that made no test fail was no test command. */
void test_commands_forget_guesses(Log *log);

bool paste_feed(Scanner *scanner, const Line *line);
void paste_end(Scanner *scanner, gint64 line);

bool lit_feed_block(Scanner *scanner, const Line *line);
bool lit_feed(Scanner *scanner, const Line *line);
void lit_end_block(Scanner *scanner);
void lit_end_log(Scanner *scanner);

bool ctest_feed(Scanner *scanner, const Line *line);
void ctest_end_output(Scanner *scanner);

bool build_feed(Scanner *scanner, const Line *line);
void build_end_output(Scanner *scanner);

/* These return true when they have read the step, so that the general readers must not. */
bool intel_llvm_read_action(Scanner *scanner);
bool intel_llvm_read_script(Scanner *scanner);

/* The selectors of the adapters that a Unified Runtime step tested; NULL for any other step. */
GStrv intel_llvm_adapters_tested(const Log *log, const TestStep *step);

bool sycl_cts_feed(Scanner *scanner, const Line *line);

void outage_feed(Scanner *scanner, const Line *line);

void devices_resolve(Scanner *scanner);
