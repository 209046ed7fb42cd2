/* This origin is CI's artifact: the very toolchain that the failing job ran. */
#include "base/text.h"
#include "build/compiler.h"
#include "build/download.h"
#include "build/origin.h"

typedef struct {
    const char *repository;
    const Artifact *artifact;
    const char *cached; /* This is its directory in the cache, which may not exist yet. */
    Download *download;
} Fetch;

static bool fetch_artifact(void *data, GError **error)
{
    const Fetch *fetch = data;
    if (file_exists(fetch->cached))
        return download_install(fetch->download, NULL, fetch->cached, error);
    g_autoptr(Prebuilt) found = prebuilt_find_artifact(fetch->repository, fetch->artifact->run,
                                                       fetch->artifact->name, error);
    if (!found)
        return false;
    return download_install(fetch->download, found, fetch->cached, error);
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

static void compare_with_ci(const Context *context, const char *label)
{
    g_autofree char *compiler = compiler_describe(&context->task->ci->compiler);
    if (compiler)
        notes_compare(context->notes, ROW_COMPILER, compiler, compiler, false);
    notes_compare(context->notes, ROW_TOOLCHAIN, label, label, false);
}

static Toolchain *open_artifact(const Context *context, const Sources *sources, GError **error)
{
    const char *repository = sources->source.name;
    const Artifact *artifact = &context->task->recipe->artifact;
    if (!check_recipe(context->task, repository, error))
        return NULL;

    g_autofree char *label = g_strconcat("artifact ", artifact->name, NULL);
    g_autofree char *cached =
        prebuilt_artifact_directory(repository, artifact->run, artifact->name);
    g_auto(Download) download = {g_strdup(cached)};
    g_autofree char *open = NULL;
    if (!file_exists(cached)) {
        text_take(&download.directory, exec_path(context->exec, "toolchain"));
        open = g_strdup_printf("%s, unpacked into %s", label, download.directory);
    }
    Fetch fetch = {repository, artifact, cached, &download};
    if (!exec_chore(context->exec, &(Chore){fetch_artifact, &fetch, .open = open}, error))
        return NULL;

    Toolchain *toolchain = download_open(context->exec, &download, error);
    if (toolchain)
        compare_with_ci(context, label);
    return toolchain;
}

/* Hours of building are no answer to a cut connection or a full disk. */
static bool must_stop_for(const GError *trouble)
{
    return error_exit_status(trouble) >= 5;
}

static Toolchain *obtain(const Context *context, const Sources *sources, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    Toolchain *toolchain = open_artifact(context, sources, &trouble);
    if (toolchain)
        return toolchain;
    if (must_stop_for(trouble))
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
    Toolchain *toolchain = open_artifact(context, sources, &trouble);
    if (toolchain)
        return toolchain;
    if (must_stop_for(trouble)) {
        fail_with(error, &trouble);
        return NULL;
    }
    const char *advice = "";
    if (task->profile->nightly_asset && sources->source.name)
        advice = " (--from nightly is quicker, but a substitute)";
    notes_add(context->notes, "%s; building from source%s", trouble->message, advice);
    return NULL;
}

const ToolchainOrigin artifact_origin = {FROM_ARTIFACT, obtain, volunteer};
