/* Values that name places inside the trees of a replay, as in {build}/lib/libadapter.so. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The local directories that the placeholders stand for. One that a replay lacks is NULL. */
typedef struct {
    const char *source, *build, *toolchain;
} TreeRoots;

bool placeholders_in(const char *text);

/* Whether the value is one such path, or a list of nothing else. */
bool placeholders_are_all(const char *value);

/* A copy with a plain word for each such path, so that what is left can be judged by itself.
 * A path that climbs out of its tree stays. */
char *placeholders_remove(const char *text);

/* A copy with the local directories in it. One that this replay lacks stays a placeholder. */
char *placeholders_fill(TreeRoots places, const char *text);

/* Whether the variable is a list of directories to search, such as PATH. CI's directories go
 * before this machine's own in it, and do not replace them. */
bool placeholders_make_search_path(const char *variable);
