#include "toolchain/overlay_link.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_file(const char *from, const char *to, mode_t mode, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
    if (!file)
        return false;
    const char *contents = text_or(g_mapped_file_get_contents(file), "");
    return g_file_set_contents_full(to, contents, (gssize)g_mapped_file_get_length(file),
                                    G_FILE_SET_CONTENTS_NONE, (int)(mode & ACCESSPERMS), error);
}

/* A link that leads elsewhere in the base must lead to the same place in the copy, and one that
 * leads out of the base must still get there. */
static bool copy_link(const char *from, const char *to, const char *base, GError **error)
{
    g_autofree char *written = g_file_read_link(from, error);
    if (!written)
        return false;
    g_autofree char *parent = g_path_get_dirname(from);
    g_autofree char *absolute = g_canonicalize_filename(written, parent);
    g_autofree char *root = g_strconcat(base, "/", NULL);
    const char *inside = text_after(absolute, root);

    g_autoptr(GString) target = g_string_new(NULL);
    if (inside) {
        for (const char *at = text_after(from, root); (at = strchr(at, '/')); at++)
            g_string_append(target, "../");
    }
    g_string_append(target, text_or(inside, absolute));
    if (symlink(target->str, to) != 0)
        return fail_errno(error, "cannot make '%s'", to);
    return true;
}

static bool add_entry(const char *from, const char *to, const char *base, GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return fail_errno(error, "cannot read '%s'", from);
    if (S_ISDIR(status.st_mode))
        return directory_make(to, error);
    if (lstat(to, &(struct stat){0}) == 0)
        return true;
    if (S_ISLNK(status.st_mode))
        return copy_link(from, to, base, error);
    /* A hard link cannot cross file systems, nor be made to another user's file. */
    if (link(from, to) == 0)
        return true;
    return copy_file(from, to, status.st_mode, error);
}

bool overlay_link_base(const char *directory, const char *base, char *const *left_out,
                       GError **error)
{
    g_autofree char *root = realpath(base, NULL);
    if (!root)
        return fail_errno(error, "cannot read '%s'", base);
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        const char *inside = entry->path + strlen(root);
        inside += strspn(inside, "/");
        if (!entry->is_directory && strv_matches(left_out, inside))
            continue;
        g_autofree char *copy = path_join(directory, inside);
        if (!add_entry(entry->path, copy, root, error))
            return false;
    }
    return true;
}

char *overlay_find_other_version(const char *directory, const char *base)
{
    g_autoptr(GPtrArray) entries = tree_list(directory);
    ARRAY_EACH (TreeEntry, entry, entries) {
        const char *inside = entry->path + strlen(directory);
        g_autofree char *unversioned = pattern_capture("^(.*\\.so)\\.\\d+$", inside);
        if (unversioned && file_exists_in(base, unversioned) && !file_exists_in(base, inside))
            return g_strdup(text_basename(inside));
    }
    return NULL;
}
