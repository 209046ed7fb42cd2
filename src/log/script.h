/* What the readers of one script's commands share. Private to src/log/. */
#pragma once

#include "base/shell.h"
#include "log/scanner.h"

typedef struct {
    Scanner *scanner;
    GStrv variables;        /* as the command sees them */
    char *const *inherited; /* as the step gave them, before its script */
    const char *directory;
    gint64 line;
} ScriptContext;

/* Records a TestStep, if the command runs tests. */
bool test_command_read(const ScriptContext *context, const ShellCommand *command,
                       const char *program);

/* A script is printed before any of its output, so its failures all go to its last TestStep.
 * This marks that one as doubtful if the others, from `first` on, are unlike it. */
void test_commands_end(Scanner *scanner, guint first);
