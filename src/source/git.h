/* Runs the git program, for our own repository and for the user's clone alike. */
#pragma once

#include "base/error.h"

/* Everything in a call is borrowed, and all but the arguments may be left out. */
typedef struct {
    char *const *arguments;
    const char *index, *work_tree;
    const char *input;
    gsize input_length; /* With 0, the input ends at its first NUL. */
} GitCall;

/* Returns an environment in which git has the user's configuration, but asks no questions and is
 * not led to some other repository. */
GStrv git_user_environment(void);

/* Returns an environment for a repository of ours. Of the user's configuration it keeps only how
 * servers are reached, since much of the rest changes what is stored or checked out. */
GStrv git_own_environment(const char *git_directory);

/* Returns the variables that give git in a sandbox the user's mirrors and proxies, but none of
 * their credentials. It adds the files and directories that those settings name to `paths`. */
GStrv git_sandbox_variables(GStrv *paths);

/* Returns the installed git's version, such as 2.39.5, or NULL. */
char *git_version(void);

/* Lets git read objects from one more directory. */
void git_add_alternate(GStrv *environment, const char *objects);

/* Returns what git printed, which may hold NULs. The options go before the call's arguments. If git
 * fails, the error is ERROR_SYSTEM and quotes it. */
GString *git_run(char *const *options, char *const *environment, const GitCall *call,
                 GError **error);

/* These take what git_run returned, and free it. git_text trims the text, and passes NULL on.
 * git_entries splits the output of an option -z, and its list is NULL only if the output was. */
char *git_text(GString *output);
GStrv git_entries(GString *output);

/* Joins entries as the input of an option -z. */
GString *git_join_entries(char *const *entries);
