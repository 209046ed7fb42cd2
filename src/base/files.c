#include "base/files.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/ui.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *program_path(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *shipped_path(const char *name)
{
    g_autofree char *program = program_path();
    g_autofree char *directory = g_path_get_dirname(program);
    STRV_EACH (place, WORDS("../share/cirepro", "../configs", "../../configs")) {
        g_autofree char *root = g_canonicalize_filename(*place, directory);
        if (file_exists_in(root, "profiles"))
            return path_join(root, name);
    }
    return path_join("/usr/share/cirepro", name);
}

bool path_is_within(const char *path, const char *directory)
{
    const char *rest = text_after(path, directory);
    return rest && (!*rest || *rest == '/' || g_str_has_suffix(directory, "/"));
}

bool path_is_within_any(const char *path, char *const *directories)
{
    STRV_EACH (directory, directories)
        if (path_is_within(path, *directory))
            return true;
    return false;
}

bool path_check_links(const char *path, GError **error)
{
    const char *mark = strstr(path, UNTRUSTED_SUFFIX "/");
    if (!mark)
        return true;
    g_autofree char *root = g_strndup(path, (gsize)(mark - path) + strlen(UNTRUSTED_SUFFIX));
    g_autofree char *real_root = realpath(root, NULL);
    if (!real_root)
        return true;
    g_autofree char *existing = g_strdup(path);
    g_autofree char *real = NULL;
    while (!(real = realpath(existing, NULL)) && !g_file_test(existing, G_FILE_TEST_IS_SYMLINK))
        text_take(&existing, g_path_get_dirname(existing));
    if (real && path_is_within(real, real_root))
        return true;
    errno = EACCES;
    return fail(error, ERROR_UNANSWERED,
                "'%s' is a link out of the sandbox, so it is not followed; "
                "`cirepro cache prune --all` removes it",
                existing);
}

bool file_exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool file_exists_in(const char *directory, const char *name)
{
    g_autofree char *path = path_join(directory, name);
    return file_exists(path);
}

int file_open(const char *path)
{
    if (text_equal(path, "-"))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return path_check_links(path, NULL) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static bool fail_to_read(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT, "cannot read '%s': %s", path, g_strerror(errno));
}

static bool read_all(int fd, const char *path, gint64 limit, GString *text, GError **error)
{
    char chunk[64 * KIB];
    while ((gint64)text->len <= limit) {
        ssize_t count = read(fd, chunk, sizeof chunk);
        if (count == 0)
            return true;
        if (count < 0)
            return fail_to_read(path, error);
        g_string_append_len(text, chunk, count);
    }
    return fail(error, ERROR_LIMIT, "'%s' is larger than the limit of %lld MiB", path, limit / MIB);
}

char *file_read(const char *path, gint64 limit, gsize *length, GError **error)
{
    int fd = file_open(path);
    if (fd < 0) {
        fail_to_read(path, error);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = read_all(fd, path, limit, text, error);
    close(fd);
    if (!whole)
        return NULL;
    if (length)
        *length = text->len;
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char *file_checksum(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes);
}

bool file_contains(const char *path, const char *text)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || g_mapped_file_get_length(file) == 0)
        return false;
    return memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                  strlen(text));
}

static bool write_in_place(const char *path, const char *text, GError **error)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot write '%s'", path);
    bool written = file_write_all(fd, text, strlen(text));
    if (!written)
        fail_errno(error, "cannot write '%s'", path);
    close(fd);
    return written;
}

bool file_write(const char *path, const char *text, GError **error)
{
    if (!path_check_links(path, error))
        return false;
    /* A device or pipe, such as /dev/stdout, must be written to and not replaced. */
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_in_place(path, text, error);

    g_autofree char *directory = g_path_get_dirname(path);
    if (!directory_make(directory, error))
        return false;
    if (!exists)
        return g_file_set_contents(path, text, -1, error);

    g_autofree char *real = realpath(path, NULL);
    const char *target = text_or(real, path);
    mode_t mode = status.st_mode & ACCESSPERMS;
    if (!g_file_set_contents_full(
            target, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
            (int)mode, error))
        return false;
    /* The umask has cut the mode, and only root may keep another's ownership. Some file systems
     * have neither. */
    (void)!chown(target, geteuid() ? (uid_t)-1 : status.st_uid, status.st_gid);
    chmod(target, mode);
    return true;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length > 0;) {
        ssize_t count = write(fd, at, length);
        if (count < 0 && errno != EINTR)
            return false;
        at += MAX(count, 0);
        length -= (size_t)MAX(count, 0);
    }
    return true;
}

bool file_write_script(const char *path, const char *text, GError **error)
{
    if (!file_write(path, text, error))
        return false;
    if (chmod(path, 0755) != 0)
        return fail_errno(error, "cannot make '%s' executable", path);
    return true;
}

bool file_copy(const char *from, const char *to, GError **error)
{
    if (!path_check_links(from, error))
        return false;
    struct stat status;
    if (stat(from, &status) != 0)
        return fail_errno(error, "cannot read '%s'", from);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_autofree char *directory = g_path_get_dirname(to);
    if (!g_file_get_contents(from, &bytes, &length, error) || !directory_make(directory, error))
        return false;
    int permissions = (int)(status.st_mode & 0777) | S_IWUSR;
    return g_file_set_contents_full(to, bytes, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT,
                                    permissions, error);
}

bool directory_make(const char *path, GError **error)
{
    if (!path_check_links(path, error))
        return false;
    if (g_mkdir_with_parents(path, 0777) != 0)
        return fail_errno(error, "cannot make '%s'", path);
    return true;
}

static GStrv sorted(GStrv names)
{
    if (names)
        qsort(names, strv_count(names), sizeof *names, text_compare_items);
    return names;
}

GStrv directory_list(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    GStrv names = NULL;
    for (const char *name = NULL; directory && (name = g_dir_read_name(directory));)
        strv_add(&names, name);
    return sorted(names);
}

GStrv directory_glob(const char *directory, const char *glob)
{
    g_auto(GStrv) names = directory_list(directory);
    GStrv paths = NULL;
    STRV_EACH (name, names)
        if (g_pattern_match_simple(glob, *name))
            strv_take(&paths, path_join(directory, *name));
    return paths;
}

static gint64 nanoseconds(struct timespec time)
{
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Each name is looked up in its open directory, which is much quicker than by its whole path. */
static void list_from(int parent, const char *name, GString *path, GPtrArray *entries)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    size_t length = path->len;
    TreeEntry *entry = g_malloc(sizeof *entry + length + 1);
    entry->modified = nanoseconds(status.st_mtim);
    entry->touched = MAX(entry->modified, nanoseconds(status.st_ctim));
    entry->size = status.st_size;
    entry->mode = status.st_mode;
    entry->is_directory = S_ISDIR(status.st_mode);
    memcpy(entry->path, path->str, length + 1);
    g_ptr_array_add(entries, entry);

    int fd = entry->is_directory ? openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return;
    const char *slash = path->str[length - 1] == '/' ? "" : "/";
    for (const struct dirent *child = NULL; (child = readdir(directory));) {
        if (text_equal(child->d_name, ".") || text_equal(child->d_name, ".."))
            continue;
        g_string_append(g_string_append(g_string_truncate(path, length), slash), child->d_name);
        list_from(fd, child->d_name, path, entries);
    }
    closedir(directory);
}

GPtrArray *tree_list(const char *root)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) path = g_string_new(root);
    list_from(AT_FDCWD, root, path, entries);
    return entries;
}

GStrv directory_find(const char *root, const char *name)
{
    g_autoptr(GPtrArray) entries = tree_list(root);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    ARRAY_EACH (TreeEntry, entry, entries)
        if (S_ISREG(entry->mode) && g_pattern_match_simple(name, text_basename(entry->path)))
            g_strv_builder_add(found, entry->path);
    g_auto(GStrv) paths = g_strv_builder_end(found);
    return *paths ? sorted(g_steal_pointer(&paths)) : NULL;
}

gint64 tree_size(const char *path)
{
    gint64 bytes = 0;
    g_autoptr(GPtrArray) entries = tree_list(path);
    ARRAY_EACH (TreeEntry, entry, entries)
        bytes += S_ISREG(entry->mode) ? entry->size : 0;
    return bytes;
}

gint64 tree_modified(const char *path)
{
    gint64 latest = 0;
    g_autoptr(GPtrArray) entries = tree_list(path);
    ARRAY_EACH (TreeEntry, entry, entries)
        latest = MAX(latest, entry->modified);
    return latest;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

bool tree_remove(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (!path_check_links(parent, error))
        return false;
    g_autoptr(FTS) walk = fts_open(WORDS(path), FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return fail_errno(error, "cannot remove '%s'", path);
    for (FTSENT *entry = NULL; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, 0700); /* Archives and tests leave read-only directories. */
        else if (remove(entry->fts_path) != 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove '%s'", entry->fts_path);
    }
    return true;
}

struct Lock {
    int fd;
    char *guarded;
};

Lock *lock_open(const char *guarded, GError **error)
{
    g_autofree char *directory = cache_path("locks");
    g_autofree char *name = text_digest(guarded);
    g_autofree char *path = path_join(directory, name);
    if (!directory_make(directory, error))
        return NULL;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) {
        fail_errno(error, "cannot open '%s'", path);
        return NULL;
    }
    Lock *lock = g_new(Lock, 1);
    *lock = (Lock){fd, g_strdup(guarded)};
    return lock;
}

/* Unlike flock, these locks go from exclusive to shared with no gap between. */
static bool lock_set(Lock *lock, short type)
{
    return fcntl(lock->fd, F_OFD_SETLK, &(struct flock){.l_type = type}) == 0;
}

bool lock_try(Lock *lock, LockMode mode)
{
    if (mode == LOCK_SHARED)
        return lock_set(lock, F_RDLCK);
    return lock_set(lock, F_WRLCK);
}

bool lock_wait(Lock *lock, LockMode mode, GError **error)
{
    for (int tries = 0; !lock_try(lock, mode); tries++) {
        if (errno != EAGAIN && errno != EACCES)
            return fail_errno(error, "cannot lock '%s'", lock->guarded);
        if (tries == 20)
            ui_note("waiting for another cirepro to finish with %s", lock->guarded);
        if (!interrupt_sleep(0.05, error))
            return false;
    }
    return true;
}

Lock *lock_take(const char *guarded, LockMode mode, GError **error)
{
    g_autoptr(Lock) lock = lock_open(guarded, error);
    if (!lock || !lock_wait(lock, mode, error))
        return NULL;
    return g_steal_pointer(&lock);
}

void lock_release(Lock *lock)
{
    lock_set(lock, F_UNLCK);
}

void lock_free(Lock *lock)
{
    lock_release(lock); /* A forked guardian may still hold the descriptor. */
    close(lock->fd);
    g_free(lock->guarded);
    g_free(lock);
}
