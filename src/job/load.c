#include "job/load.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "fetch/input.h"
#include "job/linked_jobs.h"
#include "job/writeup.h"

#define FAILURES_SHOWN 3
#define MOST_SIBLINGS 12

/* Finds the name that --job means, which is the same name or the only one that contains it. */
static bool choose_by_name(char *const *names, const char *wanted, guint *index, GError **error)
{
    g_auto(GStrv) fitting = NULL;
    for (guint i = 0; names && names[i]; i++) {
        if (!text_has_nocase(names[i], wanted))
            continue;
        *index = i;
        if (text_equal(names[i], wanted))
            return true;
        strv_add(&fitting, names[i]);
    }
    if (strv_count(fitting) == 1)
        return true;

    const char *how_many = "more than one";
    if (!fitting) {
        how_many = "no";
        strv_extend(&fitting, names);
    }
    g_autofree char *list = strv_join("\n  ", fitting);
    return fail(error, ERROR_CHOICE, "%s job is named like '%s'; give --job one of:\n  %s",
                how_many, wanted, list);
}

static char *describe_jobs(const GPtrArray *logs)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < logs->len; i++) {
        const Log *log = logs->pdata[i];
        g_string_append_printf(text, "\n  %u. %s", i + 1, text_or(log->name, "(unnamed)"));
        for (guint f = 0; f < MIN(log->failures->len, FAILURES_SHOWN); f++) {
            const Failure *failure = log->failures->pdata[f];
            g_autofree char *summary = failure_summary(failure);
            g_string_append(text, "\n       ");
            if (failure->what.name)
                g_string_append_printf(text, "%s  ", failure->what.name);
            g_string_append(text, summary);
        }
        if (log->failures->len > FAILURES_SHOWN)
            g_string_append_printf(text, "\n       and %u more",
                                   log->failures->len - FAILURES_SHOWN);
        if (log->unexplained)
            g_string_append_printf(text, "\n       %s", log->unexplained);
    }
    return g_string_free(text, FALSE);
}

/* Asks which of several failed jobs to take; without a terminal, the error lists them. */
static bool ask_which(const GPtrArray *logs, guint *index, GError **error)
{
    *index = 0;
    if (logs->len == 1)
        return true;
    g_autofree char *list = describe_jobs(logs);
    g_autofree char *question =
        g_strdup_printf("%u jobs failed:%s\nWhich one? [1-%u] ", logs->len, list, logs->len);
    g_autofree char *answer = ui_ask(question);
    guint64 number = 0;
    if (!answer)
        return fail(error, ERROR_CHOICE, "%u jobs failed; choose one with --job NAME:%s", logs->len,
                    list);
    if (!g_ascii_string_to_unsigned(answer, 10, 1, logs->len, &number, NULL))
        return fail(error, ERROR_CHOICE, "'%s' is not the number of a job", answer);
    *index = (guint)number - 1;
    return true;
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
    if (!ask_which(failed, &chosen, error))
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
    return choose_by_name(names, name, index, error);
}

/* A job whose log is gone is still offered, with that as its description. */
static Log *log_to_choose_by(const char *repository, const RunJob *job, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Log *log = run_job_read_log(repository, job, NULL, &problem);
    if (log)
        return log;
    if (!error_is(problem, ERROR_EXPIRED) && !error_is(problem, ERROR_NOT_FOUND)) {
        fail_with(error, &problem);
        return NULL;
    }
    log = log_new();
    log->name = g_strdup(job->name);
    log->unexplained = g_strdup("its log is gone");
    return log;
}

static const RunJob *ask_which_job(const char *repository, const GPtrArray *jobs, GError **error)
{
    if (jobs->len == 1)
        return jobs->pdata[0];
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
    ARRAY_EACH (RunJob, job, jobs) {
        Log *log = log_to_choose_by(repository, job, error);
        if (!log)
            return NULL;
        g_ptr_array_add(logs, log);
    }
    guint index = 0;
    return ask_which(logs, &index, error) ? jobs->pdata[index] : NULL;
}

static const RunJob *job_named(const GPtrArray *jobs, const char *name, GError **error)
{
    gint64 id = 0;
    g_ascii_string_to_signed(name, 10, 1, G_MAXINT64, &id, NULL);
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (RunJob, job, jobs) {
        if (job->id == id)
            return job;
        strv_add(&names, job->name);
    }
    guint index = 0;
    return choose_by_name(names, name, &index, error) ? jobs->pdata[index] : NULL;
}

/* A red job goes before a green one of a like name, and before one that was run again. */
static const RunJob *choose_job(const Link *link, const LinkedJobs *linked, const char *name,
                                GError **error)
{
    if (link->kind == LINK_JOB)
        return linked->jobs->pdata[0];
    g_autoptr(GPtrArray) red = linked_jobs_red(linked, name, name ? NULL : error);
    if (!red && !name)
        return NULL;
    g_auto(GStrv) untested = linked_jobs_untested(linked, name);
    STRV_EACH (sentence, untested)
        ui_note("%s", *sentence);
    const GPtrArray *jobs = red ? red : linked->jobs;
    g_autoptr(GPtrArray) latest = g_ptr_array_new();
    ARRAY_EACH (RunJob, job, jobs)
        if (!linked_jobs_ran_again(linked, job))
            g_ptr_array_add(latest, job);
    if (latest->len)
        jobs = latest;
    return name ? job_named(jobs, name, error) : ask_which_job(link->repository, jobs, error);
}

/* Jobs with a likely name come first, and among those the ones of the latest attempt. */
static int compare_siblings(const void *a, const void *b)
{
    const RunJob *first = *(RunJob *const *)a;
    const RunJob *second = *(RunJob *const *)b;
    int likelier = text_has_nocase(second->name, "build") - text_has_nocase(first->name, "build");
    return likelier ? likelier : (int)(second->attempt - first->attempt);
}

/* Leaves *found NULL when no sibling fits. After a re-run, it may be of an earlier attempt. */
static bool find_sibling_log(const char *repository, const RunJob *job, const Log *log,
                             bool (*fits)(const Log *candidate, const Log *log), Log **found,
                             GError **error)
{
    g_autoptr(GPtrArray) siblings = run_jobs_fetch(repository, job->run, error);
    if (!siblings)
        return false;
    g_ptr_array_sort(siblings, compare_siblings);
    int tried = 0;
    ARRAY_EACH (RunJob, sibling, siblings) {
        bool ended =
            sibling->conclusion == CONCLUSION_GREEN || sibling->conclusion == CONCLUSION_RED;
        if (!ended || sibling->id == job->id || sibling->attempt > job->attempt ||
            tried++ >= MOST_SIBLINGS)
            continue;
        g_autoptr(GError) problem = NULL;
        g_autoptr(Log) candidate = run_job_read_log(repository, sibling, NULL, &problem);
        if (!candidate && error_exit_status(problem) != 2)
            return fail_with(error, &problem);
        if (!candidate)
            ui_note("skipping the job '%s': %s", sibling->name, problem->message);
        if (candidate && fits(candidate, log)) {
            *found = g_steal_pointer(&candidate);
            break;
        }
    }
    return true;
}

static bool built_tests_for(const Log *candidate, const Log *log)
{
    return test_build_step(candidate, log) != NULL;
}

/* Owns both logs. */
static Job *make_job(const char *repository, const RunJob *job, Log *log, Log *build_log)
{
    g_autoptr(WorkflowRun) run = NULL;
    if (!log->source.commit && !log->workflow.commit)
        run = workflow_run_fetch(repository, job->run, NULL);
    /* The run of a pull request names its head, and not the merge that was built. */
    Source known = {(char *)repository, run && run->trigger == TRIGGER_BRANCH ? run->commit : NULL};
    g_autofree char *url = run_job_url(repository, job);
    Job *made = job_from_logs(log, build_log, url, job->run, &known);
    made->attempt = job->attempt;
    return made;
}

static RunJob *find_job(const Link *link, const char *name, GError **error)
{
    g_autoptr(LinkedJobs) linked =
        linked_jobs_find(link, name ? RUNS_ALL : RUNS_THAT_FAILED, error);
    const RunJob *job = linked ? choose_job(link, linked, name, error) : NULL;
    return job ? run_job_copy(job) : NULL;
}

/* Owns build_log, and looks for one when that is NULL. */
static Job *load_from_github(const Link *link, const char *name, Log *build_log, GError **error)
{
    const char *repository = link->repository;
    g_autoptr(Log) builder = build_log;
    g_autoptr(RunJob) job = find_job(link, name, error);
    g_autoptr(Log) log = job ? run_job_read_log(repository, job, NULL, error) : NULL;
    if (!log)
        return NULL;
    if (job->conclusion == CONCLUSION_RED && !log->failures->len)
        text_set_if_unknown(&log->unexplained, "GitHub says so, but the log shows no error");
    if (log->toolchain_used && !builder &&
        !find_sibling_log(repository, job, log, job_built_for, &builder, error))
        return NULL;
    g_autoptr(Job) made =
        make_job(repository, job, g_steal_pointer(&log), g_steal_pointer(&builder));

    /* A suite such as SYCL-CTS is built by a third job, and only that one's log shows its commit.
     */
    if (job_lacks_test_build(made) &&
        !find_sibling_log(repository, job, made->log, built_tests_for, &builder, error))
        return NULL;
    if (builder)
        job_learn_test_build(made, builder);
    return g_steal_pointer(&made);
}

/* Makes a job whose log is gone of a text about it. Owns both logs. */
static Job *job_of_writeup(const Link *link, Log *text, Log *build_log)
{
    g_autoptr(RunJob) job = run_job_fetch(link->repository, link->id, NULL);
    if (!job)
        return job_from_logs(text, build_log, NULL, 0, &(Source){.repository = link->repository});
    text_set_if_unknown(&text->name, job->name);
    return make_job(link->repository, job, text, build_log);
}

/* The link is NULL for a file. */
static GPtrArray *read_logs(const char *given, const char *copy, const Link *link, GError **error)
{
    if (!link)
        return input_read_logs(text_or(copy, given),
                               text_equal(given, "-") ? "standard input" : given, error);
    G_GNUC_UNUSED g_autoptr(Lock) in_use = github_hold_cache("logs");
    g_autofree char *file = copy ? g_strdup(copy) : plain_log(link->url, error);
    if (!file)
        return NULL;
    g_autofree char *shown = url_for_display(link->url);
    return input_read_logs(file, shown, error);
}

Link *job_link_of(const char *given)
{
    if (!given || file_exists(given))
        return NULL;
    return link_parse(given, github_server(), github_api());
}

static Log *load_build_log(const char *given, GError **error)
{
    g_autoptr(Link) link = job_link_of(given);
    if (link && link->kind == LINK_ISSUE) {
        fail(error, ERROR_INPUT, "%s is an issue; give --build-log the log of the build job",
             given);
        return NULL;
    }
    if (link && link->kind != LINK_PLAIN) {
        g_autoptr(RunJob) job = find_job(link, NULL, error);
        return job ? run_job_read_log(link->repository, job, NULL, error) : NULL;
    }
    g_autoptr(GPtrArray) logs = read_logs(given, NULL, link, error);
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

/* The job that a text links to says more than the text does. Owns both logs. The text's own address
 * and repository may be NULL. */
static Job *job_of_text(Log *log, Log *build_log, const char *url, char *repository, GError **error)
{
    g_autoptr(Log) text = log;
    g_autoptr(Log) builder = build_log;
    CitedJob cited;
    if (!writeup_find_job(text, &cited, error))
        return NULL;
    g_autoptr(Link) link = cited.link;
    if (cited.has_log)
        return load_from_github(link, NULL, g_steal_pointer(&builder), error);
    if (link)
        return job_of_writeup(link, g_steal_pointer(&text), g_steal_pointer(&builder));
    return job_from_logs(g_steal_pointer(&text), g_steal_pointer(&builder), url, 0,
                         &(Source){.repository = repository});
}

/* This and load_text take *build_log over when they use it. */
static Job *load_issue(Link *link, const char *name, Log **build_log, GError **error)
{
    bool is_pull = false;
    Log *text = writeup_read_issue(link, &is_pull, error);
    if (is_pull) {
        link->kind = LINK_PULL;
        return load_from_github(link, name, g_steal_pointer(build_log), error);
    }
    if (!text)
        return NULL;
    g_autofree char *url =
        g_strdup_printf("%s/%s/issues/%s", github_server(), link->repository, link->id);
    return job_of_text(text, g_steal_pointer(build_log), url, link->repository, error);
}

static Job *load_text(const JobRequest *request, const Link *link, Log **build_log, GError **error)
{
    g_autoptr(GPtrArray) logs = read_logs(request->log, request->copy, link, error);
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
    Job *job = job_of_text(log, g_steal_pointer(build_log), url, NULL, error);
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
    g_autoptr(Link) link = job_link_of(request->log);
    if (!link || link->kind == LINK_PLAIN)
        return load_text(request, link, &build_log, error);
    if (link->kind == LINK_ISSUE)
        return load_issue(link, request->job, &build_log, error);
    return load_from_github(link, request->job, g_steal_pointer(&build_log), error);
}
