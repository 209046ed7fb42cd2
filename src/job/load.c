#include "job/load.h"

#include "base/files.h"
#include "base/text.h"
#include "fetch/github.h"
#include "fetch/input.h"
#include "job/choice.h"

bool job_built_for(const Log *candidate, const Log *log)
{
    return candidate != log && candidate->configure.tool != TOOL_UNKNOWN &&
           strv_has(candidate->uploads, log->toolchain_used);
}

static Log *choose_log(const GPtrArray *logs, const char *name, GError **error)
{
    g_auto(GStrv) names = NULL;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    ARRAY_EACH (Log, log, logs) {
        strv_add(&names, text_or(log->name, ""));
        if (log->failures->len || log->unexplained)
            g_ptr_array_add(failed, log);
    }
    guint index = 0;
    if (name && (logs->len > 1 || ((Log *)logs->pdata[0])->name))
        return choice_by_name(names, name, &index, error) ? logs->pdata[index] : NULL;
    if (!failed->len)
        return logs->pdata[0];
    return choice_ask(failed, &index, error) ? failed->pdata[index] : NULL;
}

static GPtrArray *read_logs(const char *given, const Link *link, GError **error)
{
    if (!link)
        return input_read_logs(given, text_equal(given, "-") ? "standard input" : given, error);
    g_autofree char *shown = url_for_display(link->url);
    g_autofree char *file = plain_log(link->url, error);
    return file ? input_read_logs(file, shown, error) : NULL;
}

static Link *link_of(const char *given)
{
    return file_exists(given) ? NULL : link_parse(given, github_server(), github_api());
}

static Log *load_build_log(const char *given, GError **error)
{
    g_autoptr(Link) link = link_of(given);
    if (link && link->kind != LINK_PLAIN) {
        g_autoptr(Job) job = job_load_from_github(link, NULL, NULL, true, error);
        return job ? g_steal_pointer(&job->log) : NULL;
    }
    g_autoptr(GPtrArray) logs = read_logs(given, link, error);
    if (!logs)
        return NULL;
    if (logs->len > 1)
        fail(error, ERROR_INPUT,
             "%s holds several jobs; give --build-log the log of the build job alone", given);
    else if (((Log *)logs->pdata[0])->configure.tool == TOOL_UNKNOWN)
        fail(error, ERROR_INPUT,
             "%s has no configure command; give --build-log the log of the build job", given);
    else
        return g_ptr_array_steal_index(logs, 0);
    return NULL;
}

Job *job_load(const JobRequest *request, GError **error)
{
    g_autoptr(Log) build_log =
        request->build_log ? load_build_log(request->build_log, error) : NULL;
    if (request->build_log && !build_log)
        return NULL;
    g_autoptr(Link) link = link_of(request->log);
    if (link && link->kind != LINK_PLAIN)
        return job_load_from_github(link, request->job, g_steal_pointer(&build_log), false, error);

    g_autoptr(GPtrArray) logs = read_logs(request->log, link, error);
    Log *log = logs ? choose_log(logs, request->job, error) : NULL;
    guint index = 0;
    if (!log || !g_ptr_array_find(logs, log, &index))
        return NULL;
    g_ptr_array_steal_index(logs, index);
    for (guint i = 0; !build_log && i < logs->len; i++)
        if (job_built_for(logs->pdata[i], log))
            build_log = g_ptr_array_steal_index(logs, i);
    g_autofree char *url = link ? url_for_display(link->url) : NULL;
    Job *job = job_from_logs(log, g_steal_pointer(&build_log), url, 0, NULL);
    ARRAY_EACH (Log, other, logs)
        if (job_lacks_test_build(job))
            job_learn_test_build(job, other);
    return job;
}
