/* Keeps what CMake downloads in one entry of the cache, for all build trees. Two helpers in that
 * entry do the work: fetch_content.sh for repositories, and fetch_content.cmake for archives. Each
 * tree still gets its own copy of the version that it pins. A dry run's script does without. */
#pragma once

#include "exec/exec.h"

/* Readies the entry and lets the steps write there. *lock keeps it from being pruned. */
bool fetch_content_open(Executor *exec, Lock **lock, GError **error);

/* Adds the options that make CMake use the helpers, but for those that are `given` already. */
void fetch_content_add_options(Executor *exec, char *const *given, GStrv *options);
