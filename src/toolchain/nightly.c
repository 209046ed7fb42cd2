/* This origin is a nightly release. It is another commit than CI's and has assertions on, so it is
 * a substitute, unless CI itself downloaded it. */
#include "toolchain/nightly.h"

#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/download.h"

#define REACH_DAYS 7
#define DAY_SECONDS (G_TIME_SPAN_DAY / G_USEC_PER_SEC)

typedef struct {
    const Context *context;
    const Sources *sources;
    Download *download;
} Fetch;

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

static const Prebuilt *choose(const GPtrArray *nightlies, const Task *task, gint64 ideal,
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
    const Prebuilt *chosen = choose(nightlies, task, ideal, sources->commit);
    if (!chosen) {
        fail(error, ERROR_UNANSWERED, "%s has published no nightly since %s", repository, since);
        return NULL;
    }
    return prebuilt_copy(chosen);
}

static bool compare_with_ci(const Context *context, const Prebuilt *nightly, GError **error)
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

static bool install(const Fetch *fetch, const Prebuilt *nightly, GError **error)
{
    if (!compare_with_ci(fetch->context, nightly, error))
        return false;
    g_autofree char *directory = prebuilt_nightly_directory(nightly);
    return download_prepare(fetch->download, directory, error) &&
           download_install(fetch->download, nightly, error);
}

static bool fetch_nightly(void *data, GError **error)
{
    const Fetch *fetch = data;
    g_autoptr(Prebuilt) nightly = nightly_find(fetch->context->task, fetch->sources, NULL, error);
    if (!nightly)
        return false;
    return install(fetch, nightly, error);
}

static bool has_nightlies(const Task *task, const Sources *sources)
{
    return task->profile->nightly_asset && sources->source.name;
}

static Toolchain *obtain(const Context *context, const Sources *sources, GError **error)
{
    const Task *task = context->task;
    if (!has_nightlies(task, sources)) {
        fail(error, ERROR_USAGE, "the %s profile knows no nightlies", task->profile->name);
        return NULL;
    }
    g_auto(Download) download = {exec_path(context->exec, "toolchain")};
    g_autofree char *open =
        g_strdup_printf("%s, unpacked into %s", text_or(wanted_tag(task), "the nearest nightly"),
                        download.directory);
    Fetch fetch = {context, sources, &download};
    if (!exec_chore(context->exec, &(Chore){fetch_nightly, &fetch, .open = open}, error))
        return NULL;
    return download_open(context->exec, &download, error);
}

Toolchain *nightly_open(Executor *exec, const Prebuilt *nightly, GError **error)
{
    g_autofree char *directory = prebuilt_nightly_directory(nightly);
    g_auto(Download) download = {0};
    if (!download_prepare(&download, directory, error) ||
        !download_install(&download, nightly, error))
        return NULL;
    return download_open(exec, &download, error);
}

/* It never volunteers, since with CI's runtime laid over it, it is closer to CI. */
const ToolchainOrigin nightly_origin = {FROM_NIGHTLY, obtain, NULL};
