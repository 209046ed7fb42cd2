#include "fetch/packed.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>
#include <zlib.h>

/* A larger buffer is mapped 16 bytes into a page, where AMD processors copy several times slower.
 */
#define BLOCK_BYTES (64 * KIB)
#define MOST_PADDING_BLOCKS 1024

struct Packed {
    Archive *archive;
    int fd;
    gzFile stream; /* This is NULL when libarchive reads the file itself. */
    const char *damage;
    locale_t utf8, earlier_locale;
    char block[BLOCK_BYTES];
};

static la_ssize_t read_block(G_GNUC_UNUSED Archive *archive, void *data, const void **block)
{
    Packed *packed = data;
    *block = packed->block;
    int count = gzread(packed->stream, packed->block, BLOCK_BYTES);
    if (count > 0)
        return count;

    int status = Z_OK;
    gzerror(packed->stream, &status);
    if (status == Z_OK)
        return 0;
    if (status == Z_BUF_ERROR)
        packed->damage = "its gzip data ends too soon";
    else if (status == Z_ERRNO)
        packed->damage = g_strerror(errno);
    else
        packed->damage = "its gzip data is corrupt, or has the wrong checksum";
    return ARCHIVE_FATAL;
}

static Archive *new_reader(PackedContents contents)
{
    Archive *reader = archive_read_new();
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_zip(reader);
    if (contents == PACKED_FILES) {
        archive_read_support_format_tar(reader);
    } else {
        archive_read_support_format_raw(reader);
        archive_read_support_format_empty(reader);
    }
    return reader;
}

/* libarchive must seek to find a zip's directory, so it gets any file that is not a gzip. zlib
 * gets the pipes too, and passes on unchanged what is not its own. */
static bool needs_zlib(int fd)
{
    char magic[2] = {0};
    if (pread(fd, magic, sizeof magic, 0) < 0)
        return true;
    return memcmp(magic, "\x1F\x8B", sizeof magic) == 0;
}

static int open_for_reading(const char *path)
{
    if (!text_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return -1;
    }
    return file_open(path);
}

Packed *packed_open(const char *path, PackedContents contents)
{
    int fd = open_for_reading(path);
    if (fd < 0)
        return NULL;
    Packed *packed = g_new0(Packed, 1);
    packed->fd = fd;
    /* libarchive drops a name that the locale cannot spell. */
    packed->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    packed->earlier_locale = uselocale(packed->utf8);
    packed->archive = new_reader(contents);

    int status = ARCHIVE_OK;
    if (needs_zlib(fd)) {
        packed->stream = gzdopen(fd, "r");
        status = archive_read_open(packed->archive, packed, NULL, read_block, NULL);
    } else {
        status = archive_read_open_fd(packed->archive, fd, BLOCK_BYTES);
    }
    if (status != ARCHIVE_OK)
        packed->damage = packed_damage(packed);
    return packed;
}

void packed_free(Packed *packed)
{
    archive_free(packed->archive);
    if (packed->stream)
        gzclose(packed->stream);
    else
        close(packed->fd);
    uselocale(packed->earlier_locale);
    if (packed->utf8)
        freelocale(packed->utf8);
    g_free(packed);
}

Archive *packed_archive(const Packed *packed)
{
    return packed->archive;
}

bool packed_next_entry(Packed *packed, struct archive_entry **entry)
{
    if (packed->damage)
        return false;
    int status = archive_read_next_header(packed->archive, entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return true;
    if (status != ARCHIVE_EOF)
        packed->damage = packed_damage(packed);
    return false;
}

bool packed_is_intact(Packed *packed)
{
    /* libarchive stops at a tarball's closing entry, and the checksum follows the padding. */
    const void *block = NULL;
    for (int blocks = 0; packed->stream && !packed->damage; blocks++) {
        if (read_block(packed->archive, packed, &block) == 0)
            break;
        if (blocks == MOST_PADDING_BLOCKS)
            packed->damage = "it goes on after its last entry";
    }
    return !packed->damage;
}

const char *packed_damage(const Packed *packed)
{
    if (packed->damage)
        return packed->damage;
    return text_or(archive_error_string(packed->archive), "it ends too soon");
}

gint64 packed_position(const Packed *packed)
{
    if (packed->stream)
        return gzoffset(packed->stream);
    return archive_filter_bytes(packed->archive, -1);
}
