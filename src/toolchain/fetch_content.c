#include "toolchain/fetch_content.h"

#include "base/text.h"
#include "log/cmake_option.h"
#include "source/workspace.h"

#include <glib/gstdio.h>
#include <utime.h>

static const unsigned char git_helper[] = {
#include "toolchain/fetch_content.sh.inc"
    0};

static const unsigned char archive_helper[] = {
#include "toolchain/fetch_content.cmake.inc"
    0};

static const struct {
    const char *file, *definition;
    const char *program; /* that it needs besides CMake */
    const unsigned char *text;
} helpers[] = {
    {"git", "GIT_EXECUTABLE", "git", git_helper},
    {"archives.cmake", "CMAKE_PROJECT_TOP_LEVEL_INCLUDES", NULL, archive_helper},
};

static char *entry_of(const Executor *exec)
{
    return exec_cache_path(exec, "downloads", "cmake");
}

bool fetch_content_open(Executor *exec, Lock **lock, GError **error)
{
    if (exec_is_dry(exec))
        return true;
    g_autofree char *entry = entry_of(exec);
    if (!exec_lock(exec, entry, LOCK_SHARED, lock, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
        /* ninja would run CMake again for a newer file. */
        const char *text = (const char *)helpers[i].text;
        g_autofree char *path = path_join(entry, helpers[i].file);
        if (!mark_is(entry, helpers[i].file, text) && !file_write_script(path, text, error))
            return false;
    }
    /* The cache is pruned by the time of last use. */
    g_utime(entry, NULL);
    exec_share(exec, entry, SHARE_WRITABLE);
    return true;
}

void fetch_content_add_options(Executor *exec, char *const *given, GStrv *options)
{
    if (exec_is_dry(exec))
        return;
    g_autofree char *entry = entry_of(exec);
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
        const char *needed = helpers[i].program;
        g_autofree char *found = needed ? exec_find_program(exec, needed) : NULL;
        if ((found || !needed) && !cmake_options_value(given, helpers[i].definition))
            strv_addf(options, "-D%s=%s/%s", helpers[i].definition, entry, helpers[i].file);
    }
}
