#include "fetch/packed.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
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
    gzFile stream; /* NULL when libarchive reads the file itself. */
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

/* A target may climb only at its start, or a link on its way could lead it elsewhere. */
static bool link_stays_inside(const char *path, const char *target)
{
    g_autofree char *link = g_canonicalize_filename(path, "/\001");
    g_autofree char *directory = g_path_get_dirname(link);
    g_autofree char *resolved = g_canonicalize_filename(target, directory);
    return (text_after(resolved, "/\001/") || text_equal(resolved, "/\001")) &&
           !pattern_match("\001|^(?:\\.\\.?/)*+.*/\\.\\.(?:/|$)", target, NULL);
}

static bool check_entry(struct archive_entry *entry, int count, GError **error)
{
    const char *path = text_or(archive_entry_pathname(entry), "");
    const char *target = archive_entry_symlink(entry);
    unsigned type = archive_entry_filetype(entry);
    if (count > LIMIT_ARCHIVE_ENTRIES)
        return fail(error, ERROR_LIMIT, "it has more than the limit of %d entries",
                    LIMIT_ARCHIVE_ENTRIES);
    if (archive_entry_size(entry) > LIMIT_ARCHIVE_BYTES)
        return fail(error, ERROR_LIMIT, "'%s' is larger than the limit of %lld GiB", path,
                    LIMIT_ARCHIVE_BYTES / GIB);
    if (target && !link_stays_inside(path, target))
        return fail(error, ERROR_INPUT, "the link '%s' points outside it", path);
    if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK && !archive_entry_hardlink(entry))
        return fail(error, ERROR_INPUT, "'%s' is not a file, directory or link", path);

    mode_t for_owner = 0600;
    if (type == AE_IFDIR)
        for_owner = 0700;
    archive_entry_set_perm(entry, (archive_entry_perm(entry) & 0755) | for_owner);
    return true;
}

typedef struct {
    Packed *packed;
    Archive *writer;
    gint64 packed_size;
    gint64 bytes; /* unpacked so far */
} Unpacking;

static bool fail_reading(const Unpacking *unpacking, GError **error)
{
    if (archive_errno(unpacking->packed->archive) == EIO)
        return fail(error, ERROR_SYSTEM, "%s", g_strerror(EIO));
    return fail(error, ERROR_INPUT, "%s", packed_damage(unpacking->packed));
}

/* The writer also refuses an entry that would land outside the directory. */
static bool fail_writing(const Unpacking *unpacking, GError **error)
{
    int cause = archive_errno(unpacking->writer);
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EROFS || cause == EIO)
        return fail(error, ERROR_SYSTEM, "%s", g_strerror(cause));
    return fail(error, ERROR_INPUT, "%s",
                text_or(archive_error_string(unpacking->writer), "an entry cannot be written"));
}

static bool copy_data(Unpacking *unpacking, GError **error)
{
    const Packed *packed = unpacking->packed;
    for (;;) {
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        int status = archive_read_data_block(packed->archive, &block, &size, &offset);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK)
            return fail_reading(unpacking, error);
        unpacking->bytes += (gint64)size;
        if (unpacking->bytes > LIMIT_ARCHIVE_BYTES)
            return fail(error, ERROR_LIMIT, "it holds more than the limit of %lld GiB",
                        LIMIT_ARCHIVE_BYTES / GIB);
        if (archive_write_data_block(unpacking->writer, block, size, offset) < 0)
            return fail_writing(unpacking, error);
        if (!interrupt_check(error))
            return false;
        gint64 position =
            packed->stream ? gzoffset(packed->stream) : archive_filter_bytes(packed->archive, -1);
        ui_progress("unpacking", (double)position, (double)unpacking->packed_size);
    }
}

static bool copy_entry(Unpacking *unpacking, struct archive_entry *entry, GError **error)
{
    if (!check_entry(entry, archive_file_count(unpacking->packed->archive), error))
        return false;
    if (archive_write_header(unpacking->writer, entry) != ARCHIVE_OK)
        return fail_writing(unpacking, error);
    if (!copy_data(unpacking, error))
        return false;
    if (archive_write_finish_entry(unpacking->writer) != ARCHIVE_OK)
        return fail_writing(unpacking, error);
    return true;
}

static bool copy_entries(Unpacking *unpacking, GError **error)
{
    struct archive_entry *entry = NULL;
    while (packed_next_entry(unpacking->packed, &entry))
        if (!copy_entry(unpacking, entry, error))
            return false;
    if (!packed_is_intact(unpacking->packed))
        return fail_reading(unpacking, error);
    if (archive_write_close(unpacking->writer) != ARCHIVE_OK)
        return fail_writing(unpacking, error);
    return true;
}

/* libarchive's guards work on relative paths, so it must stand in the directory. */
static bool unpack_in(const char *path, const char *directory, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (!tree_remove(directory, error) || !directory_make(directory, error))
        return false;
    if (chdir(directory) != 0)
        return fail_errno(error, "cannot enter '%s'", directory);
    g_autoptr(Packed) packed = packed_open(absolute, PACKED_FILES);
    if (!packed)
        return fail_errno(error, "cannot read '%s'", absolute);
    g_autoptr(Archive) writer = archive_write_disk_new();
    archive_write_disk_set_options(writer, ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                               ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                                               ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS);
    return copy_entries(&(Unpacking){packed, writer, tree_size(absolute)}, error);
}

bool packed_extract(const char *path, const char *directory, GError **error)
{
    int home = open(".", O_PATH | O_CLOEXEC);
    bool unpacked = unpack_in(path, directory, error);
    if (home >= 0) {
        if (fchdir(home) != 0 && unpacked)
            unpacked = fail_errno(error, "cannot return to the working directory");
        close(home);
    }
    ui_progress_end();
    if (!unpacked)
        g_prefix_error(error, "cannot unpack %s: ", text_basename(path));
    return unpacked;
}
