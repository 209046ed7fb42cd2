#include "base/sandbox.h"

#include "base/files.h"
#include "base/text.h"

#include <stdlib.h>

const char *const sandbox_names[SANDBOX_KINDS] = {"none", "bubblewrap", "landlock"};

static const Field sandbox_fields[] = {
    {FIELD(Sandbox, kind, FIELD_ENUM), FIELD_NAMES(sandbox_names)},
    {FIELD(Sandbox, readable, FIELD_WORDS)},
    {FIELD(Sandbox, writable, FIELD_WORDS)},
    {FIELD(Sandbox, devices, FIELD_WORDS)},
    {FIELD(Sandbox, mounts, FIELD_MAP)},
    {FIELD(Sandbox, offline, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(Sandbox, sandbox, sandbox_fields, 0);

void sandbox_allow(Sandbox *sandbox, const char *path, Sharing sharing)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    strv_remove(sandbox->readable, plain);
    strv_remove(sandbox->writable, plain);
    strv_add(sharing == SHARE_WRITABLE ? &sandbox->writable : &sandbox->readable, plain);
}

bool sandbox_can_write(const Sandbox *sandbox, const char *path)
{
    return path_is_within_any(path, sandbox->writable) ||
           path_is_within_any(path, sandbox->devices);
}

bool sandbox_can_read(const Sandbox *sandbox, const char *path)
{
    return path_is_within_any(path, sandbox->readable) || sandbox_can_write(sandbox, path);
}

char *sandbox_resolve(const char *path)
{
    return path_check_links(path, NULL) ? realpath(path, NULL) : NULL;
}

#define MOST_LINKS 40

/* The root starts empty, and is built from these. */
typedef struct {
    const char *option;
    char *source, *place;
} Mount;

static void mount_clear(void *data)
{
    Mount *mount = data;
    g_free(mount->source);
    g_free(mount->place);
}

static void add_mount(GArray *mounts, const char *option, const char *source, const char *place)
{
    Mount mount = {option, g_strdup(source), g_strdup(place)};
    g_array_append_val(mounts, mount);
}

/* Makes again each link on the way to a path, so that it has the same real path as outside. */
static void add_links(GArray *mounts, const char *path, int depth)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autofree char *reached = g_strdup("/");
    for (char **name = names; *name && depth < MOST_LINKS; name++) {
        g_autofree char *parent = g_steal_pointer(&reached);
        reached = g_canonicalize_filename(*name, parent);
        g_autofree char *target = g_file_read_link(reached, NULL);
        if (!target)
            continue;
        add_mount(mounts, "--symlink", target, reached);
        g_autofree char *rest = strv_join("/", name + 1);
        g_autofree char *onward = path_join(*target == '/' ? "/" : parent, target, rest);
        add_links(mounts, onward, depth + 1);
        return;
    }
}

static void add_paths(GArray *mounts, const char *option, char *const *paths)
{
    STRV_EACH (path, paths) {
        g_autofree char *real = sandbox_resolve(*path);
        if (!real)
            continue;
        add_mount(mounts, option, real, real);
        add_links(mounts, *path, 0);
    }
}

/* A directory comes before what it holds. The sort is stable. */
static int compare_places(const void *a, const void *b)
{
    return strcmp(((const Mount *)a)->place, ((const Mount *)b)->place);
}

/* A link that was made in one of the sandbox's own mounts outlasts its command. */
static bool is_left(const Sandbox *sandbox, const Mount *link)
{
    STRV_EACH (entry, sandbox->mounts) {
        g_autofree char *place = entry_name(*entry);
        if (!path_is_within(link->place, place))
            continue;
        g_autofree char *outside = path_join(entry_value(*entry), link->place + strlen(place));
        return g_file_test(outside, G_FILE_TEST_IS_SYMLINK);
    }
    return false;
}

GStrv bubblewrap_wrapper(const Sandbox *sandbox)
{
    g_autoptr(GArray) mounts = g_array_new(FALSE, FALSE, sizeof(Mount));
    g_array_set_clear_func(mounts, mount_clear);
    STRV_EACH (entry, sandbox->mounts) {
        g_autofree char *place = entry_name(*entry);
        add_mount(mounts, "--bind", entry_value(*entry), place);
    }
    add_paths(mounts, "--ro-bind", sandbox->readable);
    add_paths(mounts, "--bind", sandbox->writable);
    add_paths(mounts, "--dev-bind", sandbox->devices);
    g_array_sort(mounts, compare_places);

    /* Without the first two, root would keep its capabilities. */
    GStrv argv = g_strdupv(WORDS("bwrap", "--unshare-user", "--cap-drop", "ALL", "--unshare-pid",
                                 "--as-pid-1", "--unshare-ipc", "--die-with-parent", "--dev",
                                 "/dev", "--proc", "/proc", "--chdir", "/"));
    if (sandbox->offline)
        strv_add(&argv, "--unshare-net");
    g_auto(GStrv) present = NULL; /* as outside, with their links */
    for (guint i = 0; i < mounts->len; i++) {
        const Mount *mount = &g_array_index(mounts, Mount, i);
        bool is_link = text_equal(mount->option, "--symlink");
        if (is_link && (path_is_within_any(mount->place, present) || is_left(sandbox, mount)))
            continue;
        strv_extend(&argv, WORDS(mount->option, mount->source, mount->place));
        if (is_link || text_equal(mount->source, mount->place))
            strv_add(&present, mount->place);
    }
    strv_extend(&argv, WORDS("--remount-ro", "/", "--"));
    return argv;
}
