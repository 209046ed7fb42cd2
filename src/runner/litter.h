/* Litter is the files that a test leaves in its directory. One repeat must not see another's, or a
 * sound test that appends to a file would fail the second time. */
#pragma once

#include "build/tree.h"

typedef struct Litter Litter;

/* Notes what the directory holds now, if `will_remove`. The tests of other replays are kept out of
 * the tree until the litter is freed, since two that use one scratch file can pass or fail by each
 * other's output. The tree may be NULL. */
Litter *litter_watch(Executor *exec, const BuildTree *tree, const char *directory, bool will_remove,
                     GError **error);

/* Removes whatever has appeared there since. */
bool litter_remove(const Litter *litter, GError **error);

void litter_free(Litter *litter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Litter, litter_free)
