/* Reads shell scripts without running them, and writes commands that a shell reads back. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv words;       /* without assignments, keywords and redirections */
    GStrv assignments; /* the NAME=VALUE words before the program, through any `env` */
    GStrv unresolved;  /* expansions whose value is unknown; each expanded to nothing */
    bool unresolved_assignment;
    GStrv unknown_exports; /* variables that the script has exported so far, with unknown values */
} ShellCommand;

/* The handler may take the command's lists. */
typedef void (*ShellHandler)(ShellCommand *command, void *data);

/* Hands over each command in turn. *variables supplies the expansions and receives the script's own
 * assignments so far; one made under `if` or `case` makes its variable unknown. */
void shell_each(const char *script, GStrv *variables, ShellHandler handler, void *data);

GPtrArray *shell_parse(const char *script); /* ShellCommands */

/* Rewrites a cmd.exe script so that these can read it. */
char *shell_from_cmd(const char *script, char *const *variables);

/* Quotes only the words that need it. */
char *shell_quote(const char *word);
char *shell_join(char *const *words);
