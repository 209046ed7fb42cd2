/* A toolchain is a directory with a SYCL compiler in bin/ and its runtime in lib/. It may be one
 * that the user gave, one that CI published, or the result of a source build. */
#pragma once

#include "exec/context.h"
#include "result/result.h"

typedef struct {
    char *root;
    char *compiler; /* the path of its C++ driver */
    char *banner;   /* A prebuilt one printed this for --version. */
    Lock *in_use;   /* This keeps a downloaded one from being pruned. */
    char *cached; /* the directory with its snapshot; NULL unless it is a download or an overlay */
    Overlay *overlay; /* set if parts of it were rebuilt here */
} Toolchain;

void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

/* Returns the toolchain whose root is this directory, or NULL if it has no compiler. */
Toolchain *toolchain_at(Executor *exec, const char *directory);

/* Opens a toolchain that was built elsewhere, and checks that it can start here. */
Toolchain *toolchain_open(Executor *exec, const char *directory, GError **error);

/* Puts its programs and libraries first in an environment. */
void toolchain_add_to_paths(const Toolchain *toolchain, GStrv *environment);

/* Undoes any change to a download or an overlay, after it has saved those that a shell made. It
 * sets *is_whole to false if that cannot be done, so that the directory must be made again. */
bool toolchain_mend(const char *cached, bool *is_whole, GError **error);

/* Mends it when a shell ends, and goes on watching: an editor may still be open. */
bool toolchain_save_edits(const Toolchain *toolchain, GError **error);

/* These do nothing unless there is a toolchain, and it is in the cache. The first waits until no
 * other replay uses it, and keeps them out. The second mends it, or fails. */
bool toolchain_take_alone(const Toolchain *toolchain, GError **error);
bool toolchain_check_unchanged(const Toolchain *toolchain, GError **error);
