#include "toolchain/origin.h"

#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/compiler.h"

#define REACH_DAYS 7
#define DAY_SECONDS (G_TIME_SPAN_DAY / G_USEC_PER_SEC)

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

/* One prebuilt toolchain run twice is no experiment. */
const char *origin_obstacle(const Task *task, const Sources *sources)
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
    return task->overrides->mode.own_build || origin_obstacle(task, sources);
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
    if (overrides->from == FROM_NIGHTLY || overrides->from == FROM_SOURCE || overrides->build)
        return false;
    bool may_be_base = task->profile->overlay.parts->len && task_needs_only_toolchain(task);
    return may_be_base || !origin_obstacle(task, sources);
}

static bool check_artifact(const Task *task, const char *repository, GError **error)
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
    if (!check_artifact(context->task, repository, error))
        return NULL;

    g_auto(Download) download = {prebuilt_artifact_directory(repository, artifact)};
    if (exec_is_dry(context->exec) && !file_exists(download.directory)) {
        text_take(&download.directory, exec_path(context->exec, "toolchain"));
        exec_leaves_open(context->exec, "artifact %s, unpacked into %s", artifact->name,
                         download.directory);
    }
    if (!exec_is_dry(context->exec) && !download_artifact(&download, repository, artifact, error))
        return NULL;
    return download_open(context->exec, &download, error);
}

Toolchain *artifact_obtain(const Context *context, const Sources *sources, GError **error)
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

/* Returns the days from 1970 to a date, or to today if the date is NULL. */
static gint64 day_number(const char *date)
{
    g_autofree char *noon = g_strconcat(text_or(date, ""), "T12:00:00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(noon, NULL);
    if (!time)
        time = g_date_time_new_now_utc();
    return g_date_time_to_unix(time) / DAY_SECONDS;
}

/* Returns the tag of the one nightly that will do, or NULL if the nearest will. */
static const char *wanted_tag(const Task *task)
{
    return text_or(task->overrides->mode.nightly, task->recipe->nightly);
}

/* A nightly is built in the early hours, so the next day's is the first to hold a day's commits. */
static gint64 ideal_day(const Task *task, const char *date)
{
    g_autofree char *tag_date = pattern_capture("(\\d{4}-\\d\\d-\\d\\d)", wanted_tag(task));
    if (tag_date)
        return day_number(tag_date);
    return day_number(text_or(date, task->recipe->date)) + 1;
}

static const Prebuilt *choose_nightly(const GPtrArray *nightlies, const Task *task, gint64 ideal,
                                      const char *commit)
{
    const char *tag = wanted_tag(task);
    const Prebuilt *nearest = NULL;
    gint64 least_distance = G_MAXINT64;
    ARRAY_EACH (Prebuilt, nightly, nightlies) {
        if (tag && text_equal(nightly->name, tag))
            return nightly;
        if (tag)
            continue;
        if (text_equal(nightly->commit, commit))
            return nightly;
        gint64 distance = ABS(day_number(nightly->date) - ideal);
        if (distance <= least_distance) {
            nearest = nightly;
            least_distance = distance;
        }
    }
    return nearest;
}

Prebuilt *nightly_find(const Task *task, const Sources *sources, const char *date, GError **error)
{
    gint64 ideal = ideal_day(task, date);
    const char *repository = sources->source.name;
    g_autoptr(GDateTime) earliest =
        g_date_time_new_from_unix_utc((ideal - REACH_DAYS) * DAY_SECONDS);
    g_autofree char *since = g_date_time_format(earliest, "%F");
    g_autoptr(GPtrArray) nightlies =
        prebuilt_list_nightlies(repository, task->profile->nightly_asset, since, error);
    if (!nightlies)
        return NULL;
    const Prebuilt *chosen = choose_nightly(nightlies, task, ideal, sources->commit);
    if (!chosen) {
        fail(error, ERROR_UNANSWERED, "%s has published no nightly since %s", repository, since);
        return NULL;
    }
    return prebuilt_copy(chosen);
}

static bool compare_nightly(const Context *context, const Prebuilt *nightly, GError **error)
{
    const char *in_ci = context->task->ci->nightly;
    if (text_equal(nightly->name, in_ci)) {
        notes_compare(context->notes, ROW_TOOLCHAIN, in_ci, in_ci, false);
        return true;
    }
    g_autofree char *label = g_strdup_printf("%s (commit %.12s, assertions on)", nightly->name,
                                             text_or(nightly->commit, "unknown"));
    return notes_substitute(context->notes, ROW_TOOLCHAIN, text_or(in_ci, "its own build"), label,
                            error);
}

Toolchain *nightly_obtain(const Context *context, const Sources *sources, GError **error)
{
    const Task *task = context->task;
    if (!task->profile->nightly_asset || !sources->source.name) {
        fail(error, ERROR_USAGE, "the %s profile knows no nightlies", task->profile->name);
        return NULL;
    }
    g_autofree char *planned = exec_path(context->exec, "toolchain");
    if (exec_leaves_open(context->exec, "%s, unpacked into %s",
                         text_or(wanted_tag(task), "the nearest nightly"), planned))
        return toolchain_open(context->exec, planned, error);
    g_autoptr(Prebuilt) nightly = nightly_find(task, sources, NULL, error);
    if (!nightly || !compare_nightly(context, nightly, error))
        return NULL;
    return download_nightly(context->exec, nightly, error);
}
