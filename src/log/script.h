/* What the readers of one script's commands share. Private to src/log/. */
#pragma once

#include "base/shell.h"
#include "log/scanner.h"

#define BUILD_TOOL "^(?:cmake|ninja|g?make)(?:\\.exe)?$"
#define MAKE_TOOL "^g?make$"

typedef struct {
    Scanner *scanner;
    GStrv variables;        /* as the command sees them */
    char *const *inherited; /* as the step gave them, before its script */
    char *const *doubts;    /* about variables that the script may have set by now */
    const char *directory;
    gint64 line;
} ScriptContext;

/* Where each script starts, as far as the log shows. */
const char *script_workspace(const Scanner *scanner);

/* The word's whole path, with placeholders for CI's checkout and build directory. */
char *script_placed_path(const ScriptContext *context, const char *word);

/* The rest of the word's path below the checkout, from its slash. NULL when it is elsewhere. */
char *script_path_in_checkout(const ScriptContext *context, const char *word);

/* Adds to Log.doubts when the command changes the sources, or how they are built. */
void unreplayed_read_changes(const ScriptContext *context, const ShellCommand *command);

/* Adds to doubts when the command sets variables that the log does not name. */
void unreplayed_read_settings(const ScriptContext *context, const ShellCommand *command,
                              GStrv *doubts);

/* Takes the command as the one that configured the project. build_directory may be NULL. */
void configure_command_record(const ScriptContext *context, Tool tool, const ShellCommand *command,
                              char *const *args, const char *build_directory);
void configure_command_read_cmake(const ScriptContext *context, const ShellCommand *command);

/* The value of -DNAME=, -DNAME:TYPE= or --cmake-opt=-DNAME=. The last one wins. */
const char *configure_command_defined(char *const *args, const char *name);

/* Reads CMake's line about the compiler. */
bool configure_command_feed(Scanner *scanner, const Line *line);

void configure_py_read(const ScriptContext *context, const ShellCommand *command,
                       char *const *args);
bool configure_py_feed(Scanner *scanner, const Line *line);

/* Notes what CMake's arguments mean to lit. Returns true when they configure only the suite. */
bool sycl_suite_read_configure(Scanner *scanner, const char *source, char *const *args);

/* Adds to Log.built. The command's program is cmake, ninja or make. */
void build_command_read(const ScriptContext *context, const ShellCommand *command);

/* Records a TestStep, if the command runs tests. */
bool test_command_read(const ScriptContext *context, const ShellCommand *command,
                       const char *program);

/* A script is printed before any of its output, so its failures all go to its last TestStep.
 * This marks that one as doubtful if the others, from `first` on, are unlike it. */
void test_commands_end(Scanner *scanner, guint first);
