/* Puts a tree's files into a workspace. git rewrites only the files that differ, so a
 * build of a nearby commit is incremental. */
#pragma once

#include "source/workspace.h"

/* A standalone suite is built in a directory of the workspace whose name starts so. */
#define STANDALONE_PREFIX "e2e-"

bool checkout_tree(const Context *context, const Workspace *workspace, GError **error);

/* The rest are not for a dry run. */

/* The paths of a whole checkout's files, and of those among them that the workspace's tree lacks.
 */
GStrv checkout_files(const Workspace *workspace);
GStrv checkout_leaving_files(const Workspace *workspace);

/* These tell whether some directories hold just the tree's files, and make it so. */
bool checkout_is_pristine(const Workspace *workspace, char *const *directories);
bool checkout_restore(const Workspace *workspace, char *const *directories, GError **error);

/* These go around a shell. The second saves what was edited as patches. It must also come before
 * any checkout, since the cirepro that opened the shell may have been killed. */
bool checkout_begin_edits(const Workspace *workspace, GError **error);
bool checkout_save_edits(const Workspace *workspace, GError **error);
