#include "toolchain/overlay.h"

#include "base/text.h"
#include "source/snapshot.h"
#include "toolchain/leftovers.h"
#include "toolchain/overlay_parts.h"
#include "toolchain/prepare.h"

#include <glib/gstdio.h>
#include <utime.h>

/* An entry is whole once it has this file: a Result with the overlay, its remarks and its rows. */
#define RECORD_FILE "record.json"
#define TOOLCHAIN "toolchain"

typedef struct {
    Context context; /* Its task has the savings among its options, and its notes fill `record`. */
    const Sources *sources;
    OverlayBase *base;
    Result *record;
    char *entry;
    Lock *lock;
    bool is_whole;
} OverlayWork;

static void work_clear(OverlayWork *work)
{
    g_free(work->context.notes);
    result_free(work->record);
    g_free(work->entry);
    g_clear_pointer(&work->lock, lock_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverlayWork, work_clear)

/* The base's compiler keeps the options that it was built with. So other options need a whole
 * build, unless the user or a study asks about the runtime alone. */
static const char *why_task_needs_more(const Task *task)
{
    if (!task->profile->overlay.parts->len)
        return "the profile describes none";
    if (!task_needs_only_toolchain(task))
        return "this failure needs a build tree";
    if (task->overrides->from == FROM_OVERLAY || !origin_changes_options(task))
        return NULL;
    if (task->overrides->mode.own_build && !task_blames_compiler(task))
        return NULL;
    return "the compiler would not be built with the changed options";
}

static void describe_base(const Task *task, const OverlayBase *base, Overlay *overlay)
{
    overlay->base = g_strdup(base->name);
    overlay->base_commit = g_strdup(base->commit);
    overlay->other_compiler = base->other_compiler;
    const char *origin = "were built with its own options";
    if (base->other_compiler)
        origin = "may be of another commit";
    else if (base->has_cis_options && !origin_changes_options(task))
        origin = "were not built here";
    strv_addf(&overlay->differs,
              "the compiler, the device libraries and all else are those of %s, and %s", base->name,
              origin);
}

static void add_savings(const Task *task, Recipe *recipe, Overlay *overlay)
{
    g_auto(GStrv) tests = task_test_names(task);
    g_autoptr(GPtrArray) savings =
        overlay_savings(&task->profile->overlay, recipe->configure.args, tests);
    ARRAY_EACH (OverlaySaving, saving, savings) {
        strv_add(&recipe->configure.args, saving->option);
        strv_addf(&overlay->differs, "with %s, %s", saving->option, saving->effect);
    }
}

/* A toolchain of the user's may be rebuilt where it is, so its path alone does not identify it. */
static char *name_entry(const OverlayWork *work, const HostCompiler *compiler)
{
    const OverlayBase *base = work->base;
    g_auto(GStrv) words = g_strdupv(WORDS(work->sources->source.id, base->toolchain->root));
    strv_take(&words, prepare_identity(&work->context, compiler, NULL));
    strv_take(&words,
              schema_dump_json(&overlay_table_schema, &work->context.task->profile->overlay));
    strv_take(&words, schema_dump_json(&overlay_schema, &work->record->overlay));
    if (work->context.task->overrides->toolchain)
        strv_addf(&words, "%" G_GINT64_FORMAT, tree_modified(base->toolchain->root));
    ARRAY_EACH (OverlayPart, part, base->need->parts)
        strv_add(&words, part->name);
    strv_extend(&words, base->need->paths);
    strv_extend(&words, base->edited);
    g_autofree char *text = strv_join("\n", words);
    return text_digest(text);
}

static bool read_record(OverlayWork *work, GError **error)
{
    if (exec_is_dry(work->context.exec))
        return true;
    g_autofree char *path = path_join(work->entry, RECORD_FILE);
    g_autofree char *root = path_join(work->entry, TOOLCHAIN);
    g_autoptr(Result) earlier = schema_load_json(&result_schema, path, NULL);
    if (!earlier || !file_exists(root))
        return true;
    if (!toolchain_mend(root, &work->is_whole, error))
        return false;
    if (!work->is_whole)
        return true;
    schema_assign(&overlay_schema, &work->record->overlay, &earlier->overlay);
    notes_repeat(work->context.notes, earlier);
    /* The cache is pruned by the time of last use. */
    g_utime(work->entry, NULL);
    return true;
}

static bool write_record(const OverlayWork *work, GError **error)
{
    if (work->base->refusal)
        return tree_remove(work->entry, error);
    g_autofree char *root = path_join(work->entry, TOOLCHAIN);
    g_autofree char *path = path_join(work->entry, RECORD_FILE);
    return snapshot_take(root, error) &&
           schema_save_json(&result_schema, work->record, path, error);
}

static bool fill_entry(OverlayWork *work, const BuildTree *tree, const char *root, GError **error)
{
    Executor *exec = work->context.exec;
    g_autoptr(Observation) seen = prepare_configure(&work->context, tree, error);
    if (!seen || !build_require_pass(seen, error))
        return false;
    /* An entry's files are hard links to the base's, so no step may write where any of them are. */
    if (!exec_remove(exec, work->entry, error) || !exec_make_directory(exec, work->entry, error))
        return false;
    exec_share(exec, work->entry, SHARE_WRITABLE);
    bool made =
        overlay_parts_make(&work->context, tree, work->base, root, &work->record->overlay, error);
    exec_share(exec, work->entry, SHARE_READ_ONLY);
    return made;
}

static bool make_entry(OverlayWork *work, const HostCompiler *compiler, const char *root,
                       GError **error)
{
    g_autoptr(BuildTree) tree =
        prepare_open(&work->context, &work->sources->source, compiler, NULL, NULL, error);
    /* Whoever held the build tree before us may have made this very overlay. */
    if (!tree || !read_record(work, error))
        return false;
    if (work->is_whole)
        return true;

    if (!prepare_check_out(&work->context, tree, error))
        return false;
    bool made = fill_entry(work, tree, root, error);
    if (exec_is_dry(work->context.exec))
        return made;
    return leftovers_mark(tree, made ? error : NULL) && made && write_record(work, error);
}

static Toolchain *open_entry(OverlayWork *work, GError **error)
{
    Executor *exec = work->context.exec;
    g_autoptr(HostCompiler) compiler = compiler_choose(&work->context, error);
    if (!compiler)
        return NULL;
    g_autofree char *name = name_entry(work, compiler);
    work->entry = exec_cache_path(exec, "overlays", name);
    /* The lock keeps the entry from being pruned. */
    if (!exec_lock(exec, work->entry, LOCK_SHARED, &work->lock, error) || !read_record(work, error))
        return NULL;

    g_autofree char *root = path_join(work->entry, TOOLCHAIN);
    if (!work->is_whole && !make_entry(work, compiler, root, error))
        return NULL;
    if (work->base->refusal)
        return NULL;
    Toolchain *toolchain = toolchain_open(exec, root, error);
    if (!toolchain)
        return NULL;
    toolchain->in_use = g_steal_pointer(&work->lock);
    toolchain->cached = g_steal_pointer(&root);
    toolchain->overlay = overlay_copy(&work->record->overlay);
    return toolchain;
}

static void compare_with_ci(const Context *context, const OverlayBase *base, const Overlay *overlay)
{
    const char *in_ci = text_or(context->task->ci->nightly, "its own build");
    g_autofree char *parts = strv_join(", ", overlay->parts);
    g_autofree char *label = g_strdup_printf("%s rebuilt on %s", parts, base->name);
    /* Under --exact there is no such base, so this cannot fail. */
    if (base->is_substitute)
        notes_substitute(context->notes, ROW_TOOLCHAIN, in_ci, label, NULL);
    else
        notes_compare(context->notes, ROW_TOOLCHAIN, in_ci, label, true);
    STRV_EACH (sentence, overlay->differs)
        notes_add(context->notes, "unlike in a whole build, %s", *sentence);
}

/* An overlay that is refused half way must leave no rows in the result of the whole build that
 * follows, so its notes are kept apart until it is certain. */
static Toolchain *lay_over(const Context *context, const Sources *sources, OverlayBase *base,
                           GError **error)
{
    g_autoptr(Recipe) recipe = recipe_copy(context->task->recipe);
    Task task = *context->task;
    task.recipe = recipe;
    Result *record = result_new();
    Notes *notes = notes_new(record, task.overrides->exact, exec_announce, context->exec);
    g_auto(OverlayWork) work = {{&task, context->exec, notes}, sources, base, record};
    describe_base(context->task, base, &record->overlay);
    add_savings(context->task, recipe, &record->overlay);

    Toolchain *toolchain = open_entry(&work, error);
    if (base->refusal)
        return NULL;
    notes_repeat(context->notes, record);
    if (toolchain)
        compare_with_ci(context, base, toolchain->overlay);
    return toolchain;
}

/* It returns NULL with the base's refusal, or NULL with an error, or a toolchain. */
static Toolchain *provide(const Context *context, const Sources *sources, OverlayBase *base,
                          GError **error)
{
    if (base->refusal)
        return NULL;
    if (base->need->parts->len)
        return lay_over(context, sources, base, error);

    notes_add(context->notes, "no build reads what changed, so %s serves as it is", base->name);
    notes_compare(context->notes, ROW_TOOLCHAIN, base->name, base->name, false);
    return g_steal_pointer(&base->toolchain);
}

Toolchain *overlay_obtain(const Context *context, const Sources *sources, GError **error)
{
    const char *obstacle = why_task_needs_more(context->task);
    if (obstacle) {
        fail(error, ERROR_USAGE, "--from overlay cannot serve: %s", obstacle);
        return NULL;
    }
    g_autoptr(OverlayBase) base = overlay_base_choose(context, sources, error);
    if (!base)
        return NULL;
    Toolchain *toolchain = provide(context, sources, base, error);
    if (base->refusal)
        fail(error, ERROR_UNANSWERED, "no overlay can serve: %s; try --from source", base->refusal);
    return toolchain;
}

/* A plan cannot know what changed, so it shows the whole build. */
Toolchain *overlay_try(const Context *context, const Sources *sources, GError **error)
{
    if (why_task_needs_more(context->task))
        return NULL;
    if (exec_leaves_open(context->exec,
                         "an overlay may stand for the build below; --from overlay shows it"))
        return NULL;
    g_autoptr(OverlayBase) base = overlay_base_choose(context, sources, error);
    if (!base)
        return NULL;
    Toolchain *toolchain = provide(context, sources, base, error);
    if (base->refusal)
        notes_add(context->notes, "building from source, since no overlay can serve: %s",
                  base->refusal);
    return toolchain;
}
