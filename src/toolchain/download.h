/* Puts what CI published, such as a toolchain, into the cache. Not for a dry run. */
#pragma once

#include "fetch/prebuilt.h"
#include "toolchain/toolchain.h"

/* Where it is, with the lock that keeps it from being pruned. */
typedef struct {
    char *directory;
    Lock *in_use;
} Download;

void download_clear(Download *download);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Download, download_clear)

/* Locks its directory, mends what is there, and fetches it if it is absent or past mending. */
bool download_artifact(Download *download, const char *repository, const Artifact *artifact,
                       GError **error);

/* Opens the toolchain, which takes over the lock. */
Toolchain *download_open(Executor *exec, Download *download, GError **error);

/* Does both for a nightly. */
Toolchain *download_nightly(Executor *exec, const Prebuilt *nightly, GError **error);
