#include "job/writeup.h"

#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "job/runs.h"

#define MOST_COMMENTS 100
#define MOST_LINKS_TRIED 4

/* The backticks end any output that the part before it left open. */
static void append_part(GString *text, const json_t *object, const char *key)
{
    g_string_append_printf(text, "%s\n```\n", text_or(json_text_at(object, key), ""));
}

/* intel/llvm's forms for CUDA and HIP name the backend in a label. */
static void append_backends(GString *text, const json_t *issue)
{
    const json_t *labels = json_object_get(issue, "labels");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        Backend backend =
            backend_named(text_or(json_text_at(json_array_get(labels, i), "name"), ""));
        if (backend)
            g_string_append_printf(text, "Backend: %s\n", backend_names[backend]);
    }
}

Link *link_to_job(const char *url)
{
    const char *path = text_after(text_or(url, ""), github_server());
    if (!path || *path != '/')
        return NULL;
    g_autoptr(Link) link = link_parse(url, github_server(), github_api());
    if (!link || link->kind != LINK_JOB)
        return NULL;
    return g_steal_pointer(&link);
}

static bool links_to_job(const Log *text)
{
    STRV_EACH (url, text->links) {
        g_autoptr(Link) link = link_to_job(*url);
        if (link)
            return true;
    }
    return false;
}

const char *writeup_linked_run(const Log *text)
{
    if (text->source.commit || text->workflow.commit || links_to_job(text))
        return NULL;
    STRV_EACH (url, text->links) {
        g_autoptr(Link) link = link_parse(*url, github_server(), github_api());
        if (link && link->kind == LINK_RUN)
            return *url;
    }
    return NULL;
}

static bool tells_more_than_names(const Log *log)
{
    ARRAY_EACH (Failure, failure, log->failures)
        if (failure->fault.kind != KIND_UNKNOWN)
            return true;
    return links_to_job(log);
}

static Log *read_comment(const Link *link, GError **error)
{
    g_autoptr(json_t) comment =
        github_get(error, "%s/issues/comments/%s", link->repository, link->comment);
    if (!comment)
        return NULL;
    const char *body = text_or(json_text_at(comment, "body"), "");
    return log_parse(body, strlen(body));
}

Log *writeup_read_issue(const Link *link, bool *is_pull, GError **error)
{
    if (link->comment)
        return read_comment(link, error);
    g_autoptr(json_t) issue = github_get(error, "%s/issues/%s", link->repository, link->id);
    *is_pull = json_is_object(json_object_get(issue, "pull_request"));
    if (!issue || *is_pull)
        return NULL;

    /* The title comes second, so that lines have the numbers that they have in the body. */
    g_autoptr(GString) text = g_string_new(NULL);
    append_part(text, issue, "body");
    append_part(text, issue, "title");
    append_backends(text, issue);
    g_autoptr(Log) log = log_parse(text->str, text->len);
    /* Comments wander off to other failures, so they count only when the issue says too little. */
    if (tells_more_than_names(log) || json_number_at(issue, "comments") == 0)
        return g_steal_pointer(&log);
    g_autoptr(GPtrArray) comments = github_list(NULL, MOST_COMMENTS, error, "%s/issues/%s/comments",
                                                link->repository, link->id);
    if (!comments)
        return NULL;
    ARRAY_EACH (json_t, comment, comments)
        append_part(text, comment, "body");
    return log_parse(text->str, text->len);
}

static bool is_same_failure(const Failure *reported, const Failure *logged)
{
    if (reported->what.name && logged->what.name &&
        test_answers_to(&logged->what, reported->what.name))
        return true;
    if (reported->what.name && logged->what.name &&
        test_runner(&reported->what) == test_runner(&logged->what) &&
        test_phase(&reported->what) == test_phase(&logged->what))
        return false;
    /* A fragment may show a fault without its test, or a case without the test that holds it. */
    if (reported->fault.signature)
        return text_equal(reported->fault.signature, logged->fault.signature) ||
               strv_has(logged->fault.also, reported->fault.signature);
    return !reported->what.name && reported->fault.kind == logged->fault.kind;
}

static bool shows_reported_failure(const Log *log, const Log *text)
{
    ARRAY_EACH (Failure, reported, text->failures)
        ARRAY_EACH (Failure, logged, log->failures)
            if (is_same_failure(reported, logged))
                return true;
    return text->failures->len == 0;
}

/* Returns true when the job shows the text's failure. It sets an error when its log is unreadable.
 */
static bool job_fits(const Link *link, const Log *text, GError **error)
{
    g_autoptr(RunJob) job = run_job_fetch(link->repository, link->id, error);
    if (!job)
        return false;
    /* People link to the last job that passed too. */
    if (job->conclusion == CONCLUSION_GREEN || job->conclusion == CONCLUSION_SKIPPED) {
        ui_note("the text links to job %s, but that one passed", link->id);
        return false;
    }
    g_autoptr(Log) log = run_job_read_log(link->repository, job, NULL, error);
    if (!log)
        return false;
    if (shows_reported_failure(log, text))
        return true;
    ui_note("the text links to job %s, but that one shows another failure", link->id);
    return false;
}

bool writeup_find_job(const Log *text, CitedJob *cited, GError **error)
{
    *cited = (CitedJob){0};
    /* A text with the commit is a job's log itself. */
    if (text->source.commit || text->workflow.commit)
        return true;

    g_autoptr(Link) unreadable = NULL;
    g_autoptr(GError) first_problem = NULL;
    int tried = 0;
    STRV_EACH (url, text->links) {
        g_autoptr(Link) link = link_to_job(*url);
        if (!link || tried++ >= MOST_LINKS_TRIED)
            continue;
        g_autoptr(GError) problem = NULL;
        if (job_fits(link, text, &problem)) {
            ui_note("reading the job that the text links to: %s", *url);
            *cited = (CitedJob){.link = g_steal_pointer(&link), .has_log = true};
            return true;
        }
        if (error_is(problem, ERROR_INTERRUPTED))
            return fail_with(error, &problem);
        if (problem && !unreadable) {
            unreadable = g_steal_pointer(&link);
            first_problem = g_steal_pointer(&problem);
        }
    }
    if (!unreadable)
        return true;
    if (text->failures->len == 0 && text->configure.tool == TOOL_UNKNOWN)
        return fail_with(error, &first_problem);
    ui_note("reading the text itself, because its job's log is not to be had: %s",
            first_problem->message);
    cited->link = g_steal_pointer(&unreadable);
    return true;
}
