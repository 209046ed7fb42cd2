/* Unpacks archives from strangers. */
#pragma once

#include "base/error.h"

#include <archive.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

/* Reads zip, and gzip, xz and zstd compression. */
Archive *unpack_new_reader(void);

/* Unpacks a zip or tarball into a new directory. Nothing lands or points outside it, and
 * owners and setuid bits are dropped. A damaged or hostile archive is an ERROR_INPUT. */
bool unpack(const char *path, const char *directory, GError **error);
