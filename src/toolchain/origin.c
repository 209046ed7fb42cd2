#include "toolchain/origin.h"

#include "base/text.h"

extern const ToolchainOrigin artifact_origin;
extern const ToolchainOrigin nightly_origin;
extern const ToolchainOrigin overlay_origin;

/* The most faithful comes first. */
static const ToolchainOrigin *const origins[] = {
    &artifact_origin,
    &overlay_origin,
    &nightly_origin,
};

static const ToolchainOrigin *origin_for(Origin from)
{
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
        if (origins[i]->origin == from)
            return origins[i];
    return NULL;
}

bool origin_changes_options(const Task *task)
{
    if (task->overrides->compiler)
        return true;
    /* Where CI's options are unknown, those that were typed describe the toolchain given. */
    if (task->ci->configure.tool == TOOL_UNKNOWN && task->overrides->toolchain)
        return false;
    g_autofree char *in_ci = recipe_build_digest(task->ci);
    g_autofree char *here = recipe_build_digest(task->recipe);
    return !text_equal(in_ci, here);
}

/* Returns why no ready toolchain can stand for the code under test, or NULL if one can. One
 * prebuilt toolchain run twice is no experiment. */
static const char *why_not_prebuilt(const Task *task, const Sources *sources)
{
    if (!task_needs_only_toolchain(task))
        return "this failure needs a build tree";
    bool code_changed = sources->changed_non_test && !task->overrides->mode.nightly;
    if (code_changed || origin_changes_options(task))
        return "it would not hold the change of source, options or compiler";
    return NULL;
}

bool origin_needs_build(const Task *task, const Sources *sources)
{
    return task->overrides->mode.own_build || why_not_prebuilt(task, sources);
}

bool origin_must_stop_for(const GError *trouble)
{
    return error_exit_status(trouble) >= 5;
}

bool origin_may_be_artifact(const Task *task, const Sources *sources)
{
    const Overrides *overrides = task->overrides;
    if (!task->recipe->artifact.name || !sources->source.name || overrides->toolchain)
        return false;
    if (overrides->from == FROM_NIGHTLY || overrides->from == FROM_SOURCE)
        return false;
    bool may_be_base = task->profile->overlay.parts->len && task_needs_only_toolchain(task);
    return may_be_base || !why_not_prebuilt(task, sources);
}

static Toolchain *open_given(const Context *context, GError **error)
{
    const Task *task = context->task;
    notes_compare(context->notes, ROW_TOOLCHAIN, text_or(task->ci->nightly, "its own build"),
                  task->overrides->toolchain, true);
    return toolchain_open(context->exec, task->overrides->toolchain, error);
}

static Toolchain *ask_for_volunteers(const Context *context, const Sources *sources, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        if (!origins[i]->volunteer)
            continue;
        Toolchain *toolchain = origins[i]->volunteer(context, sources, error);
        if (toolchain || *error)
            return toolchain;
    }
    return NULL;
}

/* No toolchain holds the code under test as it is, but one may with some parts rebuilt. */
static Toolchain *provide_changed(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    const char *obstacle = why_not_prebuilt(context->task, sources);
    if (overrides->from != FROM_ANY && !overrides->mode.own_build) {
        fail(error, ERROR_USAGE, "--from %s cannot serve: %s", origin_names[overrides->from],
             obstacle);
        return NULL;
    }
    Toolchain *toolchain = overlay_origin.volunteer(context, sources, error);
    if (!toolchain && !*error && overrides->toolchain && obstacle)
        notes_add(context->notes, "building from source, not using --toolchain: %s", obstacle);
    return toolchain;
}

/* The toolchain is the code under test, so a source build is the way when none is ready. */
static Toolchain *provide_product(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    const ToolchainOrigin *asked_for = origin_for(overrides->from);
    if (overrides->from == FROM_SOURCE)
        return NULL;
    if (overrides->from == FROM_OVERLAY)
        return asked_for->obtain(context, sources, error);
    if (origin_needs_build(context->task, sources))
        return provide_changed(context, sources, error);

    if (overrides->toolchain)
        return open_given(context, error);
    if (asked_for)
        return asked_for->obtain(context, sources, error);
    return ask_for_volunteers(context, sources, error);
}

/* The toolchain only builds the project, or its kernels. */
static Toolchain *provide_tool(const Context *context, const Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    if (overrides->from == FROM_OVERLAY) {
        fail(error, ERROR_USAGE, "--from overlay cannot serve: this job builds no toolchain");
        return NULL;
    }
    if (overrides->toolchain)
        return open_given(context, error);
    bool ci_had_nightly = context->task->recipe->nightly && overrides->from != FROM_SOURCE;
    if (ci_had_nightly || overrides->from == FROM_NIGHTLY)
        return origin_for(FROM_NIGHTLY)->obtain(context, sources, error);
    return NULL;
}

bool origin_provide(const Context *context, const Sources *sources, Toolchain **toolchain,
                    GError **error)
{
    g_autoptr(GError) trouble = NULL;
    if (task_builds_toolchain(context->task))
        *toolchain = provide_product(context, sources, &trouble);
    else
        *toolchain = provide_tool(context, sources, &trouble);
    if (trouble)
        return fail_with(error, &trouble);
    return true;
}
