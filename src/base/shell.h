/* Reads shell scripts without running them, and writes commands that a shell reads
 * back. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv words;       /* Assignments, keywords and redirections are left out. */
    GStrv assignments; /* These NAME=VALUE words stand before the program, or after `env`. */
    GStrv unresolved;  /* These expansions have unknown values, and expanded to nothing. */
    bool unresolved_assignment;
    GStrv unknown_exports;  /* The script has exported these so far, with unknown values. */
    GStrv unknown_settings; /* These expansions stood for whole NAME=VALUE words so far. */
    GStrv outputs;          /* The command's output is redirected into these files. */
    bool reads_input;       /* Its input is redirected. */
} ShellCommand;

/* The handler may take the command's lists. */
typedef void (*ShellHandler)(ShellCommand *command, void *data);

/* Hands over each command in turn. *variables supplies the expansions and receives the script's own
 * assignments so far; one made under `if`, `case` or a test makes its variable unknown. */
void shell_each(const char *script, GStrv *variables, ShellHandler handler, void *data);

/* Returns the ShellCommands of a script. */
GPtrArray *shell_parse(const char *script);

/* Rewrites a cmd.exe script so that these can read it. */
char *shell_from_cmd(const char *script, char *const *variables);

/* Quotes only the words that need it. */
char *shell_quote(const char *word);
char *shell_join(char *const *words);
