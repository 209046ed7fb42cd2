#include "toolchain/download.h"

#include "base/text.h"
#include "base/ui.h"
#include "source/snapshot.h"

#include <glib/gstdio.h>
#include <utime.h>

void download_clear(Download *download)
{
    g_free(download->directory);
    g_clear_pointer(&download->in_use, lock_free);
}

static bool remove_spoilt(const Download *download, GError **error)
{
    const char *directory = download->directory;
    lock_release(download->in_use);
    bool is_whole = true;
    if (!lock_wait(download->in_use, LOCK_EXCLUSIVE, error))
        return false;
    /* Another replay may have dealt with it while this one waited. */
    if (!toolchain_mend(directory, &is_whole, error))
        return false;
    if (!is_whole) {
        ui_note("%s was changed, so it is fetched again", directory);
        if (!tree_remove(directory, error) || !snapshot_forget(directory, error))
            return false;
    }
    return lock_wait(download->in_use, LOCK_SHARED, error);
}

static bool prepare(Download *download, const char *directory, GError **error)
{
    text_set(&download->directory, directory);
    download->in_use = lock_take(directory, LOCK_SHARED, error);
    if (!download->in_use)
        return false;
    bool is_whole = true;
    if (!toolchain_mend(directory, &is_whole, error))
        return false;
    /* The cache is pruned by the time of last use. */
    g_utime(directory, NULL);
    return is_whole || remove_spoilt(download, error);
}

static bool install(const Download *download, const Prebuilt *prebuilt, GError **error)
{
    const char *directory = download->directory;
    bool is_whole = true;
    return prebuilt_install(prebuilt, directory, error) &&
           toolchain_mend(directory, &is_whole, error);
}

bool download_artifact(Download *download, const char *repository, const Artifact *artifact,
                       GError **error)
{
    g_autofree char *directory = prebuilt_artifact_directory(repository, artifact);
    if (!prepare(download, directory, error))
        return false;
    if (file_exists(directory))
        return true;
    g_autoptr(Prebuilt) found = prebuilt_find_artifact(repository, artifact, error);
    return found && install(download, found, error);
}

Toolchain *download_open(Executor *exec, Download *download, GError **error)
{
    Toolchain *toolchain = toolchain_open(exec, download->directory, error);
    if (toolchain && download->in_use) {
        toolchain->in_use = g_steal_pointer(&download->in_use);
        toolchain->cached = g_strdup(download->directory);
    }
    return toolchain;
}

Toolchain *download_nightly(Executor *exec, const Prebuilt *nightly, GError **error)
{
    g_auto(Download) download = {0};
    g_autofree char *directory = prebuilt_nightly_directory(nightly);
    if (!prepare(&download, directory, error) || !install(&download, nightly, error))
        return NULL;
    return download_open(exec, &download, error);
}
