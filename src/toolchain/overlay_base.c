#include "toolchain/overlay_base.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/history.h"

void overlay_base_free(OverlayBase *base)
{
    g_clear_pointer(&base->toolchain, toolchain_free);
    g_clear_pointer(&base->need, overlay_need_free);
    g_free(base->name);
    g_free(base->commit);
    g_strfreev(base->changed);
    g_strfreev(base->edited);
    g_free(base->refusal);
    g_free(base);
}

static OverlayNeed *need_of(const Task *task, char *const *changed)
{
    g_auto(GStrv) tests = task_test_names(task);
    return overlay_need(&task->profile->overlay, changed, task->profile->test_paths, tests);
}

/* Measures the change from the base's own commit. Where that commit cannot be had, or has another
 * compiler, the change from CI's tree stays in its place. */
static void measure_from_base(const Task *task, const Tree *source, OverlayBase *base)
{
    if (!base->commit)
        return;
    g_autoptr(Commit) commit = history_resolve(source->repository, base->commit, NULL);
    if (!commit)
        return;
    GitCall call = {.arguments = WORDS("-c", "core.quotePath=false", "diff-tree", "-r",
                                       "--name-only", commit->tree, source->id)};
    g_autofree char *listed = repository_git(source->repository, &call, NULL);
    if (!listed)
        return;
    strv_replace(&base->changed, g_strsplit(listed, "\n", -1));

    g_autoptr(OverlayNeed) need = need_of(task, base->changed);
    /* Even a compiler of the same sources fails differently when it is built differently. */
    if (need->obstacle || task_blames_compiler(task))
        return;
    base->other_compiler = false;
    overlay_need_free(base->need);
    base->need = g_steal_pointer(&need);
}

/* Upstream's compiler names its commit in its banner. */
static bool take_given(const Context *context, const Sources *sources, OverlayBase *base,
                       GError **error)
{
    base->toolchain = toolchain_open(context->exec, context->task->overrides->toolchain, error);
    if (!base->toolchain)
        return false;
    base->name = g_strdup(context->task->overrides->toolchain);
    base->commit = pattern_capture("\\b([0-9a-f]{40})\\b", base->toolchain->banner);
    if (!exec_is_dry(context->exec))
        measure_from_base(context->task, &sources->source, base);
    return true;
}

/* It leaves the base without a toolchain if the artifact is gone, or cannot start here. */
static bool take_artifact(const Context *context, const Sources *sources, OverlayBase *base,
                          GError **error)
{
    const Recipe *ci = context->task->ci;
    g_autoptr(GError) trouble = NULL;
    base->toolchain = artifact_open(context, sources, &trouble);
    if (!base->toolchain && origin_must_stop_for(trouble))
        return fail_with(error, &trouble);
    if (!base->toolchain) {
        base->refusal = g_strdup(trouble->message);
        return true;
    }
    base->name = g_strconcat("artifact ", ci->artifact.name, NULL);
    base->commit = g_strdup(ci->source.commit);
    base->has_cis_options = true;
    base->other_compiler = false;
    return true;
}

static char *date_of_source(const Sources *sources)
{
    g_autoptr(Commit) commit = history_resolve(sources->source.repository, sources->commit, NULL);
    if (!commit)
        return NULL;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(commit->time);
    return g_date_time_format(time, "%F");
}

/* A tree with CI's compiler takes the nightly of CI's day, so that all such trees share one base.
 * Any other can only hope for the nightly of its own day. */
static Prebuilt *find_nightly(const Task *task, const Sources *sources, OverlayBase *base)
{
    g_autofree char *date = base->need->obstacle ? date_of_source(sources) : NULL;
    Prebuilt *nightly = nightly_find(task, sources, date, NULL);
    if (!nightly)
        return NULL;
    base->name = g_strdup(nightly->name);
    base->commit = g_strdup(nightly->commit);
    measure_from_base(task, &sources->source, base);
    return nightly;
}

static bool take_nightly(const Context *context, const Sources *sources, OverlayBase *base,
                         GError **error)
{
    if (exec_is_dry(context->exec))
        return true;
    g_autoptr(Prebuilt) nightly = find_nightly(context->task, sources, base);
    if (!nightly || base->need->obstacle)
        return true;
    if (context->task->overrides->exact) {
        text_take(&base->refusal, g_strdup_printf("--exact refuses %s as its base", base->name));
        return true;
    }

    g_autoptr(GError) trouble = NULL;
    base->toolchain = download_nightly(context->exec, nightly, &trouble);
    if (!base->toolchain && origin_must_stop_for(trouble))
        return fail_with(error, &trouble);
    if (!base->toolchain)
        text_set(&base->refusal, trouble->message);
    base->is_substitute = true;
    return true;
}

static bool take_published(const Context *context, const Sources *sources, OverlayBase *base,
                           GError **error)
{
    const Task *task = context->task;
    /* Where the artifact could have served as it is, it has been tried already. */
    bool artifact_untried =
        task->overrides->from == FROM_OVERLAY || origin_needs_build(task, sources);
    if (artifact_untried && task->recipe->artifact.name && !base->need->obstacle &&
        !take_artifact(context, sources, base, error))
        return false;
    if (base->toolchain || !task->profile->nightly_asset || !sources->source.name)
        return true;
    return take_nightly(context, sources, base, error);
}

/* Results of several commits or options are compared, and that is fair only if the same parts were
 * built here for each. The user's own edits need only the parts that they touch. */
static bool needs_every_part(const Task *task, const OverlayBase *base)
{
    const Overrides *overrides = task->overrides;
    if (!base->has_cis_options || overrides->mode.own_build || origin_changes_options(task))
        return true;
    if (!base->need->parts->len)
        return overrides->from == FROM_OVERLAY;
    return overrides->rev != NULL;
}

OverlayBase *overlay_base_choose(const Context *context, const Sources *sources, GError **error)
{
    const Task *task = context->task;
    g_autoptr(OverlayBase) base = g_new0(OverlayBase, 1);
    base->changed = g_strdupv(sources->changed_paths);
    base->edited = sources->source.edited ? g_strdupv(sources->changed_paths) : NULL;
    base->need = need_of(task, base->changed);
    base->other_compiler = true;

    if (!exec_is_dry(context->exec) && sources->changed_non_test && !sources->changed_paths)
        text_set(&base->need->obstacle, "CI's own tree cannot be had to compare with");
    if (task->overrides->toolchain && !take_given(context, sources, base, error))
        return NULL;
    if (!task->overrides->toolchain && !take_published(context, sources, base, error))
        return NULL;

    if (base->need->obstacle)
        text_set(&base->refusal, base->need->obstacle);
    else if (base->toolchain)
        g_clear_pointer(&base->refusal, g_free);
    else
        text_set_if_unknown(&base->refusal, "there is no prebuilt toolchain to lay it over");
    if (task->overrides->mode.overlay_parts)
        overlay_need_parts(base->need, &task->profile->overlay,
                           task->overrides->mode.overlay_parts);
    else if (needs_every_part(task, base))
        overlay_need_parts(base->need, &task->profile->overlay, WORDS("*"));
    return g_steal_pointer(&base);
}
