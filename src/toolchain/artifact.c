/* This origin is CI's artifact: the very toolchain that the failing job ran. */
#include "toolchain/artifact.h"

#include "base/text.h"
#include "toolchain/compiler.h"
#include "toolchain/download.h"

typedef struct {
    const char *repository;
    const Artifact *artifact;
    const char *cached; /* This is its directory in the cache, which may not exist yet. */
    Download *download;
} Fetch;

static bool fetch_artifact(void *data, GError **error)
{
    const Fetch *fetch = data;
    if (!download_prepare(fetch->download, fetch->cached, error))
        return false;
    if (file_exists(fetch->cached))
        return true;
    g_autoptr(Prebuilt) found = prebuilt_find_artifact(fetch->repository, fetch->artifact, error);
    if (!found)
        return false;
    return download_install(fetch->download, found, error);
}

static bool check_recipe(const Task *task, const char *repository, GError **error)
{
    const Artifact *artifact = &task->recipe->artifact;
    if (!artifact->name || !repository)
        return fail(error, ERROR_UNANSWERED, "no artifact of CI's is known");
    g_autofree char *digest = recipe_build_digest(task->ci);
    if (artifact->built_from && !text_equal(artifact->built_from, digest))
        return fail(error, ERROR_UNANSWERED,
                    "CI's artifact is not built from the commit, options and compiler that the "
                    "recipe now has");
    return true;
}

Toolchain *artifact_open(const Context *context, const Sources *sources, GError **error)
{
    const char *repository = sources->source.name;
    const Artifact *artifact = &context->task->recipe->artifact;
    if (!check_recipe(context->task, repository, error))
        return NULL;

    g_autofree char *label = g_strconcat("artifact ", artifact->name, NULL);
    g_autofree char *cached = prebuilt_artifact_directory(repository, artifact);
    g_auto(Download) download = {g_strdup(cached)};
    g_autofree char *open = NULL;
    if (!file_exists(cached)) {
        text_take(&download.directory, exec_path(context->exec, "toolchain"));
        open = g_strdup_printf("%s, unpacked into %s", label, download.directory);
    }
    Fetch fetch = {repository, artifact, cached, &download};
    if (!exec_chore(context->exec, &(Chore){fetch_artifact, &fetch, .open = open}, error))
        return NULL;

    return download_open(context->exec, &download, error);
}

static Toolchain *open_as_it_is(const Context *context, const Sources *sources, GError **error)
{
    Toolchain *toolchain = artifact_open(context, sources, error);
    if (!toolchain)
        return NULL;
    const Recipe *ci = context->task->ci;
    g_autofree char *compiler = compiler_describe(&ci->compiler);
    if (compiler)
        notes_compare(context->notes, ROW_COMPILER, compiler, compiler, false);
    g_autofree char *label = g_strconcat("artifact ", ci->artifact.name, NULL);
    notes_compare(context->notes, ROW_TOOLCHAIN, label, label, false);
    return toolchain;
}

static Toolchain *obtain(const Context *context, const Sources *sources, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    Toolchain *toolchain = open_as_it_is(context, sources, &trouble);
    if (toolchain)
        return toolchain;
    if (origin_must_stop_for(trouble))
        fail_with(error, &trouble);
    else
        fail(error, ERROR_UNANSWERED, "%s; try --from nightly or --from source", trouble->message);
    return NULL;
}

static Toolchain *volunteer(const Context *context, const Sources *sources, GError **error)
{
    const Task *task = context->task;
    if (!task->recipe->artifact.name)
        return NULL;
    g_autoptr(GError) trouble = NULL;
    Toolchain *toolchain = open_as_it_is(context, sources, &trouble);
    if (toolchain)
        return toolchain;
    if (origin_must_stop_for(trouble)) {
        fail_with(error, &trouble);
        return NULL;
    }
    notes_add(context->notes, "%s", trouble->message);
    return NULL;
}

const ToolchainOrigin artifact_origin = {FROM_ARTIFACT, obtain, volunteer};
