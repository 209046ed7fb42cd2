/* What the readers of a CI job's own lines and scripts share. Private to src/log/. */
#pragma once

#include "base/pattern.h"
#include "base/text.h"
#include "log/log.h"
#include "output/reading.h"

#define MOST_PROSE_LINES 2000

typedef enum { HEADER_NONE, HEADER_SCRIPT, HEADER_WITH, HEADER_ENV, HEADER_INPUTS } HeaderPart;

/* The step of a GitHub job that is being read. */
typedef struct {
    HeaderPart part;
    bool grouped; /* A copy of the web page has no groups, so indentation ends a header. */
    size_t indent;
    size_t entry_indent; /* of the entries under `with:` or `env:` */
    gint64 line, began;
    char *title, *shell;
    GString *script;
    bool lists_devices; /* Its listing counts, although tests have printed before it. */
    GStrv with, environment;
} StepHeader;

/* Those readers that the scanner asks for something. Their context is the Scanner. */
typedef struct OutageReader OutageReader;
typedef struct DeviceReader DeviceReader;
typedef struct PasteReader PasteReader;
typedef struct AlarmReader AlarmReader;

struct Scanner {
    Log *log;
    Reading *reading;
    OutageReader *outage;
    DeviceReader *devices;
    PasteReader *paste;
    AlarmReader *alarm;
    bool job_ended;
    bool lost_steps; /* Log.job_steps cannot be whole. */
    int os_tries;
    const char *likely_os;
    const char *stated_os; /* These two are from a report's form. */
    char *stated_device;   /* a selector */

    /* What the job's commands have set up so far. */
    StepHeader step;
    char *workspace;
    char *configured_source; /* the directory that CMake was given */
    GStrv foreign;           /* the sources and build trees of dependencies */
    GStrv configurations;    /* of the step's ctest commands that have yet to print */
    bool compiler_is_next;   /* The next run of CMake is the one that names the host compiler. */
    GStrv suite_params;      /* that lit was given when its suite was configured */
};

/* Once tests print, nothing may change the commit, options or devices. Only a paste, where a
 * person put things in any order, can still supply what is unknown. */
bool scanner_trusts(const Scanner *scanner, bool already_known);

/* Whether a person may have written the line. A long text is a machine's. */
bool scanner_may_be_prose(const Scanner *scanner, const Line *line);

void scanner_note_line(Scanner *scanner, const char *fact, gint64 line);
void scanner_leave_unexplained(Scanner *scanner, const char *error_line, char *const *last_lines);
void scanner_end_step(Scanner *scanner, const char *error_line);

/* Must follow each change to Log.steps, so that what tools print goes to the last of those. */
void scanner_follow_steps(Scanner *scanner);

void actions_end_header(Scanner *scanner);
JobStep *actions_latest_step(const Scanner *scanner); /* NULL before the first */
bool outage_explains_job(const OutageReader *outage);
void alarm_resolve(const AlarmReader *alarm);
void paste_end(PasteReader *paste, gint64 line);
bool devices_were_listed(const DeviceReader *reader);
void devices_resolve(const DeviceReader *reader);

/* `inherited` are the variables that no script set. */
void script_read(Scanner *scanner, const char *script, GStrv *variables, char *const *inherited,
                 gint64 line);
void script_read_step(Scanner *scanner);

/* For the end of a step, where a program that made no test fail was no test command. */
void test_commands_forget_guesses(Log *log);

/* Notes a directory that holds another project's sources, or its build. */
void configure_command_ignore(Scanner *scanner, const char *directory);

/* Notes where an action puts what it downloads or restores. */
void unreplayed_read_action(Scanner *scanner);

/* These return true when they have read the step, so that the general readers must not. */
bool intel_llvm_read_action(Scanner *scanner);
bool intel_llvm_read_script(Scanner *scanner);

bool intel_llvm_script_is_harmless(const char *path);

/* The selectors of the adapters that a Unified Runtime step tested; NULL for any other step. */
GStrv intel_llvm_adapters_tested(const Log *log, const TestStep *step);
