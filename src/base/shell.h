/* Reads shell scripts without running them, and writes commands that a shell reads back. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv words;       /* without assignments, keywords and redirections */
    GStrv assignments; /* the NAME=VALUE words before the program, through any `env` */
    GStrv unresolved;  /* expansions whose value is unknown; each expanded to nothing */
} ShellCommand;

/* Splits a script into ShellCommands. *variables supplies the expansions and receives the script's
 * own assignments; one made under `if` or `case` makes its variable unknown. */
GPtrArray *shell_parse(const char *script, GStrv *variables);

/* Rewrites a cmd.exe script so that shell_parse can read it. */
char *shell_from_cmd(const char *script);

/* Quotes only the words that need it. */
char *shell_quote(const char *word);
char *shell_join(char *const *words);
