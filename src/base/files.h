/* Handles files, directories and locks. Every string that it returns is the caller's.
 */
#pragma once

#include "base/error.h"

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)
#define cache_path(...) path_join(g_get_user_cache_dir(), "cirepro", __VA_ARGS__)
#define state_path(...) path_join(g_get_user_state_dir(), "cirepro", __VA_ARGS__)
#define config_path(...) path_join(g_get_user_config_dir(), "cirepro", __VA_ARGS__)

char *program_path(void);

/* Returns the path of a file shipped in configs/, whether cirepro is installed or runs from its
 * checkout. */
char *shipped_path(const char *name);

/* Tells whether a path is the directory, or lies below it, by their names alone. */
bool path_is_within(const char *path, const char *directory);
bool path_is_within_any(const char *path, char *const *directories);

/* A directory whose name ends so is written by code that is not trusted. That code could leave a
 * link there, to have cirepro do for it what its sandbox refuses. */
#define UNTRUSTED_SUFFIX ".untrusted"

/* Fails for a path that is named within such a directory, and leads out of it. The functions that
 * read, write, make and remove all ask this. */
bool path_check_links(const char *path, GError **error);

bool file_exists(const char *path);
bool file_exists_in(const char *directory, const char *name);

/* Opens a file for reading, or standard input for "-". Returns -1 and sets errno on failure. */
int file_open(const char *path);

/* Reads a file, or standard input for "-"; length may be NULL. */
char *file_read(const char *path, gint64 limit, gsize *length, GError **error);
bool file_contains(const char *path, const char *text); /* The file may be binary. */
char *file_checksum(const char *path);                  /* NULL for an unreadable file */

/* Replaces the file whole or not at all, making its directory first. */
bool file_write(const char *path, const char *text, GError **error);
bool file_write_script(const char *path, const char *text, GError **error); /* It may be run. */
bool file_copy(const char *from, const char *to, GError **error); /* Permissions are kept. */
bool file_write_all(int fd, const void *bytes, size_t length);

bool directory_make(const char *path, GError **error);

/* These return sorted lists: of names, of paths, and of paths at any depth. */
GStrv directory_list(const char *path);
GStrv directory_glob(const char *directory, const char *glob);
GStrv directory_find(const char *root, const char *name);

bool tree_remove(const char *path, GError **error);
gint64 tree_size(const char *path);

/* Returns the latest time of anything in a tree, or 0 when it is absent. */
gint64 tree_modified(const char *path);

typedef struct {
    gint64 modified; /* in nanoseconds */
    gint64 touched;  /* when it last changed in any way, which `mv` and `cp -p` cannot hide */
    gint64 size;
    unsigned mode;
    bool is_directory;
    char path[];
} TreeEntry;

/* Returns a TreeEntry for the root, and one for everything below it. */
GPtrArray *tree_list(const char *root);

/* An advisory lock between cirepro processes. The kernel drops it when its holder dies. */
typedef struct Lock Lock;
typedef enum { LOCK_SHARED, LOCK_EXCLUSIVE } LockMode;

/* Opens, without taking, the lock that guards a path in the cache. */
Lock *lock_open(const char *guarded, GError **error);
bool lock_try(Lock *lock, LockMode mode);
bool lock_wait(Lock *lock, LockMode mode, GError **error);
Lock *lock_take(const char *guarded, LockMode mode, GError **error);
void lock_release(Lock *lock);
void lock_free(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_free)
