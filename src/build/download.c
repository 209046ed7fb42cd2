#include "build/download.h"

#include "base/text.h"

#include <glib/gstdio.h>
#include <utime.h>

void download_clear(Download *download)
{
    g_free(download->directory);
    g_clear_pointer(&download->in_use, lock_free);
}

bool download_install(Download *download, const Prebuilt *prebuilt, const char *directory,
                      GError **error)
{
    text_set(&download->directory, directory);
    download->in_use = lock_take(directory, LOCK_SHARED, error);
    if (!download->in_use)
        return false;
    if (prebuilt && !prebuilt_install(prebuilt, directory, error))
        return false;
    /* The cache is pruned by the time of last use. */
    g_utime(directory, NULL);
    return true;
}

Toolchain *download_open(Executor *exec, Download *download, GError **error)
{
    Toolchain *toolchain = toolchain_open(exec, download->directory, error);
    if (toolchain)
        toolchain->in_use = g_steal_pointer(&download->in_use);
    return toolchain;
}
