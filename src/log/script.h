/* What the readers of one script's commands share. Private to src/log/. */
#pragma once

#include "base/shell.h"
#include "log/scanner.h"

#define MOST_TEST_STEPS 256

typedef struct {
    Scanner *scanner;
    GStrv variables;        /* as the command sees them */
    char *const *inherited; /* as the step gave them, before its script */
    char *const *doubts;    /* about variables that the script may have set by now */
    const char *directory;
    const char *confiner; /* a program such as taskset, which started this command */
    gint64 time_limit;    /* the seconds that `timeout` gave it, or 0 */
    gint64 line;
} ScriptContext;

/* Where each script starts, as far as the log shows. */
const char *script_workspace(const Scanner *scanner);

/* The word's whole path, with placeholders for CI's checkout and build directory. */
char *script_portable_path(const ScriptContext *context, const char *word);

/* The rest of the word's path below the checkout, from its slash. NULL when it is elsewhere. */
char *script_path_in_checkout(const ScriptContext *context, const char *word);

/* What `cmake --build`, ninja or make was asked to do. */
typedef struct {
    char *directory; /* the whole path */
    char *configuration;
    GStrv targets;
    GStrv variables;   /* NAME=VALUE words for make */
    char *test_target; /* the last target whose name says that it runs tests */
    bool own_makefile; /* make, with a Makefile that CMake did not write */
} BuildCommand;

void build_command_clear(BuildCommand *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildCommand, build_command_clear)

/* Returns false for any command that builds nothing. */
bool build_command_parse(const ScriptContext *context, char *const *words, BuildCommand *build);

/* Adds to Log.built, and to what the build is known to have been given. */
void build_command_record(const ScriptContext *context, const ShellCommand *command,
                          const BuildCommand *build);

/* A generator with several configurations is told which one only when it builds or tests. The one
 * that counts is the latest before the first failure. */
bool build_has_configurations(const Log *log);
void build_record_configuration(Log *log, const char *configuration);

/* Adds to the log's doubts, or to Log.prepared, what the command does that a replay does not.
 * `words` are the command's, from the script that an interpreter runs. */
void unreplayed_read_changes(const ScriptContext *context, const ShellCommand *command,
                             char *const *words);
void unreplayed_read_inner_script(const ScriptContext *context, const char *program);
void unreplayed_read_build(const ScriptContext *context, const BuildCommand *build);

/* Adds to doubts when the command sets limits, or variables that the log does not name. */
void unreplayed_read_settings(const ScriptContext *context, const ShellCommand *command,
                              GStrv *doubts);

/* Takes the command as the one that configured the project. build_directory may be NULL. */
void configure_command_record(const ScriptContext *context, Tool tool, const ShellCommand *command,
                              char *const *args, const char *build_directory);
void configure_command_read_cmake(const ScriptContext *context, const ShellCommand *command);
bool configure_command_ignores(const Scanner *scanner, const char *path); /* as a dependency's */

void configure_py_read(const ScriptContext *context, const ShellCommand *command,
                       char *const *args);
bool configure_py_feed(Scanner *scanner, const Line *line);

/* Notes what CMake's arguments mean to lit. Returns true when they configure only the suite. */
bool sycl_suite_read_configure(Scanner *scanner, const char *source, char *const *args);

/* These record a TestStep, if the command may run tests. The second returns true if it does. */
void test_command_read_build(const ScriptContext *context, const ShellCommand *command,
                             const BuildCommand *build);
bool test_command_read(const ScriptContext *context, const ShellCommand *command,
                       const char *program);

void ctest_command_read(char *const *arguments, TestStep *step);
void ctest_commands_end(Scanner *scanner, guint first);               /* as for test_commands_end */
void test_command_read_lit_options(const char *text, TestStep *step); /* as LIT_OPTS has them */

/* A script is printed before any of its output, so its failures all go to its last TestStep.
 * This marks that one as doubtful if the others, from `first` on, are unlike it. */
void test_commands_end(Scanner *scanner, guint first);
