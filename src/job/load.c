#include "job/load.h"

#include "base/files.h"
#include "base/text.h"
#include "fetch/github.h"
#include "fetch/input.h"
#include "job/choice.h"
#include "job/load_github.h"
#include "job/writeup.h"

bool job_built_for(const Log *candidate, const Log *log)
{
    return candidate != log && candidate->configure.tool != TOOL_UNKNOWN &&
           strv_has(candidate->uploads, log->toolchain_used);
}

static bool choose_failed_log(const GPtrArray *logs, guint *index, GError **error)
{
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    ARRAY_EACH (Log, log, logs)
        if (log->failures->len || log->unexplained)
            g_ptr_array_add(failed, log);
    if (!failed->len)
        return true;
    guint chosen = 0;
    if (!choice_ask(failed, &chosen, error))
        return false;
    return g_ptr_array_find((GPtrArray *)logs, failed->pdata[chosen], index);
}

static bool choose_log(const GPtrArray *logs, const char *name, guint *index, GError **error)
{
    *index = 0;
    bool has_names = logs->len > 1 || ((Log *)logs->pdata[0])->name;
    if (!name || !has_names)
        return choose_failed_log(logs, index, error);
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (Log, log, logs)
        strv_add(&names, text_or(log->name, ""));
    return choice_by_name(names, name, index, error);
}

/* The link is NULL for a file. */
static GPtrArray *read_logs(const char *given, const Link *link, GError **error)
{
    if (text_equal(given, "-"))
        return input_read_logs(given, "standard input", error);
    if (!link)
        return input_read_logs(given, given, error);
    g_autofree char *file = plain_log(link->url, error);
    if (!file)
        return NULL;
    g_autofree char *shown = url_for_display(link->url);
    return input_read_logs(file, shown, error);
}

/* Returns NULL for a file, even for one that is named like a URL. */
static Link *link_of(const char *given)
{
    if (file_exists(given))
        return NULL;
    return link_parse(given, github_server(), github_api());
}

static Log *load_build_log(const char *given, GError **error)
{
    g_autoptr(Link) link = link_of(given);
    if (link && link->kind == LINK_ISSUE) {
        fail(error, ERROR_INPUT, "%s is an issue; give --build-log the log of the build job",
             given);
        return NULL;
    }
    if (link && link->kind != LINK_PLAIN) {
        g_autoptr(Job) job = job_load_from_github(link, NULL, NULL, true, error);
        if (!job)
            return NULL;
        return g_steal_pointer(&job->log);
    }
    g_autoptr(GPtrArray) logs = read_logs(given, link, error);
    if (!logs)
        return NULL;
    if (logs->len > 1) {
        fail(error, ERROR_INPUT,
             "%s holds several jobs; give --build-log the log of the build job alone", given);
        return NULL;
    }
    if (((Log *)logs->pdata[0])->configure.tool == TOOL_UNKNOWN) {
        fail(error, ERROR_INPUT,
             "%s has no configure command; give --build-log the log of the build job", given);
        return NULL;
    }
    return g_ptr_array_steal_index(logs, 0);
}

/* A text came from this address, which is of this repository. Each may be unknown. */
typedef struct {
    const char *url;
    char *repository;
} Origin;

/* The job that a text links to says more than the text does. This owns both logs. */
static Job *job_of_text(Log *log, Log *build_log, Origin origin, GError **error)
{
    g_autoptr(Log) text = log;
    g_autoptr(Log) builder = build_log;
    Lead lead;
    if (!writeup_find_job(text, &lead, error))
        return NULL;
    g_autoptr(Link) link = lead.job;
    if (lead.has_log)
        return job_load_from_github(link, NULL, g_steal_pointer(&builder), false, error);
    if (link)
        return job_from_writeup(link, g_steal_pointer(&text), g_steal_pointer(&builder));
    return job_from_logs(g_steal_pointer(&text), g_steal_pointer(&builder), origin.url, 0,
                         &(Source){.repository = origin.repository});
}

/* This and load_text take *build_log over when they use it. */
static Job *load_issue(Link *link, const char *name, Log **build_log, GError **error)
{
    bool is_pull = false;
    Log *text = writeup_read_issue(link, &is_pull, error);
    if (is_pull) {
        link->kind = LINK_PULL;
        return job_load_from_github(link, name, g_steal_pointer(build_log), false, error);
    }
    if (!text)
        return NULL;
    g_autofree char *url =
        g_strdup_printf("%s/%s/issues/%s", github_server(), link->repository, link->id);
    return job_of_text(text, g_steal_pointer(build_log), (Origin){url, link->repository}, error);
}

static Job *load_text(const JobRequest *request, const Link *link, Log **build_log, GError **error)
{
    g_autoptr(GPtrArray) logs = read_logs(request->log, link, error);
    guint index = 0;
    if (!logs || !choose_log(logs, request->job, &index, error))
        return NULL;
    Log *log = g_ptr_array_steal_index(logs, index);
    for (guint i = 0; !*build_log && i < logs->len; i++)
        if (job_built_for(logs->pdata[i], log))
            *build_log = g_ptr_array_steal_index(logs, i);

    g_autofree char *url = NULL;
    if (link)
        url = url_for_display(link->url);
    Job *job = job_of_text(log, g_steal_pointer(build_log), (Origin){.url = url}, error);
    ARRAY_EACH (Log, other, logs)
        if (job && job_lacks_test_build(job))
            job_learn_test_build(job, other);
    return job;
}

Job *job_load(const JobRequest *request, GError **error)
{
    g_autoptr(Log) build_log = NULL;
    if (request->build_log) {
        build_log = load_build_log(request->build_log, error);
        if (!build_log)
            return NULL;
    }
    g_autoptr(Link) link = link_of(request->log);
    if (!link || link->kind == LINK_PLAIN)
        return load_text(request, link, &build_log, error);
    if (link->kind == LINK_ISSUE)
        return load_issue(link, request->job, &build_log, error);
    return job_load_from_github(link, request->job, g_steal_pointer(&build_log), false, error);
}
