/* Files, directories and locks. Every returned string is the caller's. */
#pragma once

#include "base/error.h"

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)
#define cache_path(...) path_join(g_get_user_cache_dir(), "cirepro", __VA_ARGS__)
#define state_path(...) path_join(g_get_user_state_dir(), "cirepro", __VA_ARGS__)
#define config_path(...) path_join(g_get_user_config_dir(), "cirepro", __VA_ARGS__)

char *program_path(void);

/* A file shipped in configs/, whether cirepro is installed or runs from its checkout. */
char *shipped_path(const char *name);

bool file_exists(const char *path);
bool file_exists_in(const char *directory, const char *name);

/* Reads a file, or standard input for "-"; length may be NULL. */
char *file_read(const char *path, gint64 limit, gsize *length, GError **error);
bool file_contains(const char *path, const char *text); /* binary files too */
char *file_checksum(const char *path);                  /* NULL when it cannot be read */

/* Replaces the file whole or not at all, making its directory first. */
bool file_write(const char *path, const char *text, GError **error);
bool file_write_script(const char *path, const char *text, GError **error); /* and executable */
bool file_copy(const char *from, const char *to, GError **error); /* with its permissions */
bool file_write_all(int fd, const void *bytes, size_t length);

bool directory_make(const char *path, GError **error);
GStrv directory_list(const char *path);                        /* sorted names */
GStrv directory_glob(const char *directory, const char *glob); /* sorted paths */
GStrv directory_find(const char *root, const char *name);      /* paths at any depth, sorted */
bool tree_remove(const char *path, GError **error);
gint64 tree_size(const char *path);
gint64 tree_modified(const char *path); /* the latest time of anything in it; 0 when absent */

typedef struct {
    gint64 modified; /* in nanoseconds */
    bool is_directory;
    char path[];
} TreeEntry;

GPtrArray *tree_list(const char *root); /* TreeEntries: the root, and all below it */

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
