/* Paths inside the trees of CI or of a replay, written so that they mean the same on any machine,
 * as in {build}/lib/libadapter.so. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SOURCE_PLACEHOLDER "{source}"
#define BUILD_PLACEHOLDER "{build}"
#define TOOLCHAIN_PLACEHOLDER "{toolchain}"
#define PLACED_DIRECTORY "^\\{(?:source|build)\\}(?:/\\w[\\w.+-]*)*$"

/* The absolute directories that they stand for on one machine. Any may be NULL. */
typedef struct {
    const char *source, *build, *toolchain;
} TreeRoots;

/* A copy in which each path inside the source or build tree starts with its placeholder. */
char *placeholders_insert(TreeRoots trees, const char *text);

bool placeholders_in(const char *text);

/* Whether the value is one such path, or a list of nothing else. */
bool placeholders_are_all(const char *value);

/* A copy with a plain word for each such path, so that what is left can be judged by itself.
 * A path that climbs out of its tree stays. */
char *placeholders_remove(const char *text);

/* A copy with the local directories in it. One that this replay lacks stays a placeholder. */
char *placeholders_fill(TreeRoots trees, const char *text);

/* Whether the variable is a list of directories to search, such as PATH. CI's directories go
 * before this machine's own in it, and do not replace them. */
bool placeholders_make_search_path(const char *variable);
