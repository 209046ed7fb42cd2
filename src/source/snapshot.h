/* A snapshot lists the files of a directory in the cache, so that any later change shows. While a
 * shell is open there it also keeps their originals, from which the user's edits become a patch.
 * It lies outside the directory, where no test can reach it, and outlives a killed cirepro. */
#pragma once

#include "base/error.h"

bool snapshot_exists(const char *root);
bool snapshot_take(const char *root, GError **error);

/* Removes the snapshots of a directory, and of those inside it. */
bool snapshot_forget(const char *root, GError **error);

/* Returns the files that are new, changed or gone, as sorted paths below the root. */
GStrv snapshot_changes(const char *root);

/* Takes a snapshot for a shell. It keeps the originals of the files whose paths match the pattern,
 * unless they are very large, and parts each from its hard links. */
bool snapshot_begin_edits(const char *root, const char *pattern, GError **error);

/* Whether this directory, or one inside it, is being watched for a shell's edits. */
bool snapshot_has_edits(const char *root);

/* The same, unless it is known that nothing has changed. */
bool snapshot_holds_work(const char *root);

/* Returns the directory of the originals, to which the caller may add more. */
char *snapshot_originals(const char *root);

/* Saves how some changed files differ from their originals as a patch, and says where. `part` is
 * the start that their paths lose, and `what` names them for the user. */
bool snapshot_save_edits(const char *root, char *const *files, const char *part, const char *what,
                         GError **error);

/* Removes the new files, and puts back the originals that were kept. It returns whether the
 * directory is then as listed. With `go_on_watching`, later edits can be saved too. */
bool snapshot_restore(const char *root, bool go_on_watching);
