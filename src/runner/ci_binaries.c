#include "runner/ci_binaries.h"

#include "base/text.h"
#include "recipe/families.h"

static bool runs_cis_toolchain(const Bench *bench)
{
    const Recipe *recipe = bench->context->task->recipe;
    if (!recipe->artifact.name || !recipe->source.repository)
        return false;
    /* Consent was settled for the toolchain's run, and holds for no other. */
    if (recipe->binaries.run != recipe->artifact.run)
        return false;
    g_autofree char *directory =
        prebuilt_artifact_directory(recipe->source.repository, &recipe->artifact);
    return g_str_has_prefix(bench->build->toolchain->root, directory);
}

static bool would_build_the_same(const Bench *bench)
{
    const Task *task = bench->context->task;
    const Overrides *overrides = task->overrides;
    /* A change is built here, and so must the unchanged tree be that its passes are held against.
     */
    if (overrides_name_a_tree(overrides) || overrides->mode.least_runs)
        return false;
    g_autofree char *digest = families_binaries_digest(task->recipe);
    return text_equal(digest, task->recipe->binaries.built_from) && runs_cis_toolchain(bench);
}

/* Compiling a few tests is quick, so only an interruption is a reason to stop. */
bool ci_binaries_fetch(const Bench *bench, Download *download, GError **error)
{
    const Context *context = bench->context;
    const Recipe *recipe = context->task->recipe;
    const char *name = recipe->binaries.name;
    if (!name)
        return true;
    if (exec_leaves_open(context->exec,
                         "a real run takes the test binaries from the artifact %s, if it can serve",
                         name))
        return true;
    if (!would_build_the_same(bench))
        return true;
    g_autoptr(GError) trouble = NULL;
    if (download_artifact(download, recipe->source.repository, &recipe->binaries, &trouble))
        return true;
    if (error_is(trouble, ERROR_INTERRUPTED))
        return fail_with(error, &trouble);
    g_clear_pointer(&download->directory, g_free);
    notes_add(context->notes, "%s; the tests are built here as CI built them", trouble->message);
    return true;
}

void ci_binaries_note_used(const Context *context)
{
    g_autofree char *label = g_strconcat("artifact ", context->task->recipe->binaries.name, NULL);
    notes_compare(context->notes, ROW_BINARIES, label, label, false);
}

void ci_binaries_note_rebuilt(const Context *context)
{
    const char *name = context->task->recipe->binaries.name;
    if (!name)
        return;
    g_autofree char *label = g_strconcat("artifact ", name, NULL);
    notes_compare(context->notes, ROW_BINARIES, label, "built here", false);
}
