/* Reads what a .gitmodules file says. The file may come from a stranger, and is read
 * before the user has consented to anything, so it can choose no host, protocol or program. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The settings are the entries of `git config -z --list`. These return NULL for what is not there.
 */
char *gitmodules_name_of(char *const *settings, const char *path);
const char *gitmodules_get(char *const *settings, const char *name, const char *key);

/* Returns the OWNER/NAME that a submodule's URL means on the server, or NULL if it leads anywhere
 * else. A relative URL starts from the parent's OWNER/NAME, which may be NULL. */
char *gitmodules_repository(const char *url, const char *parent, const char *server);

/* Tells whether a submodule's name or path stays inside the directory that it is joined to. */
bool gitmodules_stays_inside(const char *path);
