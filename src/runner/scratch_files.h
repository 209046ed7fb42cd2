/* What a run of a test changes in the directories around it. No later run may see that, or
 * a sound test that appends to a file would fail the second time. */
#pragma once

#include "runner/bench.h"

typedef struct ScratchFiles ScratchFiles;

/* Notes what the build tree and the test's own directory hold now. The tests of other replays are
 * kept out until it is freed, since two that use one scratch file can pass or fail by each
 * other's output. */
ScratchFiles *scratch_files_watch(const Bench *bench, const char *directory, GError **error);

/* The same for lit, which is given its directories, and whose Output is left for people to see. */
ScratchFiles *scratch_files_watch_lit(const Bench *bench, char *const *directories, GError **error);

/* Removes whatever has appeared since, and puts back the small files that were changed. */
bool scratch_files_remove(ScratchFiles *scratch, GError **error);

/* Whether anything but a runner's own records has been written since, even if it is gone again. */
bool scratch_files_shows_writes(const ScratchFiles *scratch);

void scratch_files_free(ScratchFiles *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFiles, scratch_files_free)
