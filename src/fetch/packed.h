/* Compressed files and archives, read entry by entry or unpacked whole. libarchive does not
 * check a gzip's checksum, so zlib reads that format for it. */
#pragma once

#include "base/error.h"

#include <archive.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

typedef enum {
    PACKED_LOGS,  /* a zip, or any bytes as a single entry */
    PACKED_FILES, /* a zip or a tarball */
} PackedContents;

typedef struct Packed Packed;

/* Opens a file, or standard input for "-". Returns NULL and sets errno when it cannot be read. */
Packed *packed_open(const char *path, PackedContents contents);
void packed_free(Packed *packed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packed, packed_free)

/* Lends the reader of the entries, whose names are in UTF-8. */
Archive *packed_archive(const Packed *packed);

/* Moves on to the next entry. Returns false at the end of the file, and where it is damaged. */
bool packed_next_entry(Packed *packed, struct archive_entry **entry);

/* Tells, after the last entry, whether the file ends properly and has the right checksum. */
bool packed_is_intact(Packed *packed);

/* Says why the file could not be read, or is not intact. */
const char *packed_damage(const Packed *packed);

/* Unpacks a zip or tarball into a new directory. Nothing lands or points outside it, and
 * owners and setuid bits are dropped. A damaged or hostile archive is an ERROR_INPUT. */
bool packed_extract(const char *path, const char *directory, GError **error);
