/* This module puts a toolchain that CI published into the cache. It is for use in a chore. */
#pragma once

#include "fetch/prebuilt.h"
#include "toolchain/toolchain.h"

/* A download is where such a toolchain is, with the lock that keeps it from being pruned. */
typedef struct {
    char *directory;
    Lock *in_use;
} Download;

void download_clear(Download *download);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Download, download_clear)

/* Locks the directory, and mends what is there. One that is past mending is removed. */
bool download_prepare(Download *download, const char *directory, GError **error);

/* Fills the directory, unless it is there already. */
bool download_install(const Download *download, const Prebuilt *prebuilt, GError **error);

/* Opens the toolchain, which takes over the lock. */
Toolchain *download_open(Executor *exec, Download *download, GError **error);
