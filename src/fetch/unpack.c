#include "fetch/unpack.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

Archive *unpack_new_reader(void)
{
    Archive *reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_zip(reader);
    return reader;
}

/* A target may climb only at its start, or a link on its way could lead it elsewhere. */
static bool link_stays_inside(const char *path, const char *target)
{
    g_autofree char *place = g_canonicalize_filename(path, "/\001");
    g_autofree char *directory = g_path_get_dirname(place);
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
    archive_entry_set_perm(entry,
                           (archive_entry_perm(entry) & 0755) | (type == AE_IFDIR ? 0700 : 0600));
    return true;
}

static bool fail_from(Archive *archive, GError **error)
{
    int cause = archive_errno(archive);
    bool ours =
        cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EROFS || cause == EIO;
    return fail(error, ours ? ERROR_SYSTEM : ERROR_INPUT, "%s",
                ours ? g_strerror(cause)
                     : text_or(archive_error_string(archive), "it is cut short"));
}

static bool copy_entries(Archive *reader, Archive *writer, gint64 packed_size, GError **error)
{
    struct archive_entry *entry = NULL;
    gint64 bytes = 0;
    int status = 0;
    while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        if (!check_entry(entry, archive_file_count(reader), error))
            return false;
        if (archive_write_header(writer, entry) != ARCHIVE_OK)
            return fail_from(writer, error);
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        while ((status = archive_read_data_block(reader, &block, &size, &offset)) == ARCHIVE_OK) {
            if ((bytes += (gint64)size) > LIMIT_ARCHIVE_BYTES)
                return fail(error, ERROR_LIMIT, "it holds more than the limit of %lld GiB",
                            LIMIT_ARCHIVE_BYTES / GIB);
            if (archive_write_data_block(writer, block, size, offset) < 0)
                return fail_from(writer, error);
            if (!interrupt_check(error))
                return false;
            ui_progress("unpacking", (double)archive_filter_bytes(reader, -1), (double)packed_size);
        }
        if (status != ARCHIVE_EOF)
            return fail_from(reader, error);
        if (archive_write_finish_entry(writer) != ARCHIVE_OK)
            return fail_from(writer, error);
    }
    return (status == ARCHIVE_EOF || fail_from(reader, error)) &&
           (archive_write_close(writer) == ARCHIVE_OK || fail_from(writer, error));
}

static bool unpack_here(const char *path, GError **error)
{
    g_autoptr(Archive) reader = unpack_new_reader();
    g_autoptr(Archive) writer = archive_write_disk_new();
    archive_read_support_format_tar(reader);
    archive_write_disk_set_options(writer, ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                               ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                                               ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS);
    return archive_read_open_filename(reader, path, 256 * KIB) == ARCHIVE_OK
               ? copy_entries(reader, writer, tree_size(path), error)
               : fail_from(reader, error);
}

bool unpack(const char *path, const char *directory, GError **error)
{
    /* libarchive's guards work on relative paths, so it must stand in the directory. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    int home = open(".", O_PATH | O_CLOEXEC);
    bool unpacked = tree_remove(directory, error) && directory_make(directory, error) &&
                    (chdir(directory) == 0 || fail_errno(error, "cannot enter '%s'", directory)) &&
                    unpack_here(absolute, error);
    if (home >= 0 && fchdir(home) != 0 && unpacked)
        unpacked = fail_errno(error, "cannot return to the working directory");
    if (home >= 0)
        close(home);
    ui_progress_end();
    if (!unpacked)
        g_prefix_error(error, "cannot unpack %s: ", text_basename(path));
    return unpacked;
}
