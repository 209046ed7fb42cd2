/* Makes the environments that steps run in. */
#pragma once

#include <glib.h>

/* Returns those of our variables that say where this machine's tools, drivers and proxies are,
 * and those that the user's settings name. Any other may be a secret, or change a build or a test
 * behind the recipe's back. */
GStrv environment_of_host(void);

/* Takes out of such an environment what has no use in a sandbox, and the passwords in addresses. */
void environment_keep_from_stranger(GStrv *environment);

/* Returns a text without the name and password of any address in it. */
char *environment_without_passwords(const char *text);

/* Puts a directory first in a list of directories, such as PATH. */
void environment_prepend(GStrv *environment, const char *name, const char *directory);
