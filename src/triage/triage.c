#include "triage/triage.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/shell.h"
#include "base/text.h"
#include "fetch/github.h"
#include "job/linked_jobs.h"
#include "job/load.h"
#include "triage/related_jobs.h"

/* GitHub allows 30 searches a minute. */
#define MOST_SEARCHES 10

static const Field triage_fields[] = {
    {FIELD(Triage, repository, FIELD_TEXT)},
    {FIELD(Triage, branch, FIELD_TEXT)},
    {FIELD(Triage, of_change, FIELD_BOOL)},
    {FIELD(Triage, failures, FIELD_LIST), .schema = &triaged_failure_schema},
    {FIELD(Triage, cut_short, FIELD_TEXT)},
    {FIELD(Triage, notes, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Triage, triage, triage_fields, 0);

/* This is one failed job, with all that judging its failures takes. */
typedef struct {
    const TriageRequest *request;
    HistoryCache
        *cache; /* This is NULL for a saved log that does not name its repository and job. */
    const RedJob *red;
    const LogSummary *summary;
    const char *log; /* Given this, another command reads the same job. */
} FailedJob;

static TriagedFailure *without_history(TriageStatus status, const char *reason)
{
    TriagedFailure *triaged = triaged_failure_new();
    triaged->status = status;
    triaged->suspect = status == STATUS_UNKNOWN;
    triaged->reason = g_strdup(reason);
    return triaged;
}

static PastRun own_run(const FailedJob *job, const Failure *failure)
{
    const RedJob *red = job->red;
    PastRun own = {SEEN_SAME, red->run->commit, red->job->runner, job->summary->device.name,
                   job->summary->device.driver};
    if (failure->device.backend &&
        !text_equal(failure->device.backend, job->summary->device.backend))
        own = (PastRun){SEEN_SAME, red->run->commit, red->job->runner, failure->device.name,
                        failure->device.driver};
    if (red->run->attempt > 1) {
        PastRun attempts = job_history_read_run(job->cache, red->run, red->job->name, failure);
        if (attempts.seen == SEEN_BOTH)
            own.seen = SEEN_BOTH;
    }
    return own;
}

static TriagedFailure *judge_by_job(const FailedJob *job, const JobHistory *history,
                                    const Failure *failure)
{
    bool presumed = false;
    PastRun own = own_run(job, failure);
    g_autoptr(GArray) earlier = job_history_read(job->cache, history, failure, &presumed);
    FailureHistory past = {
        .own = own,
        .on_branch = job->red->run->trigger == TRIGGER_BRANCH &&
                     text_equal(job->red->run->branch, job->red->base),
        .earlier = (const PastRun *)(void *)earlier->data,
        .count = earlier->len,
        .cut_short = !earlier->len && history_cache_trouble(job->cache),
    };
    TriagedFailure *triaged = triage_status_judge(&past);
    if (presumed)
        strv_add(&triaged->notes, "The earlier logs count the tests that passed without naming "
                                  "them, so this one is taken to have run");
    if (triaged->runs && !text_equal(history->job, job->red->job->name))
        strv_addf(&triaged->notes, "This job has no past on the branch, so that of \"%s\" was read",
                  history->job);
    return triaged;
}

/* Says whether one history tells more of a failure than another. */
static bool tells_more(const TriagedFailure *a, const TriagedFailure *b)
{
    if (a->suspect != b->suspect)
        return b->suspect;
    if (a->seen != b->seen)
        return a->seen > b->seen;
    return a->runs > b->runs;
}

/* Each kindred job is judged alone. One that always fails and one that never does are no flake. */
static TriagedFailure *judge_by_history(const FailedJob *job, const Failure *failure)
{
    guint most = job->request->history;
    g_autoptr(TriagedFailure) best = NULL;
    if (job->red->job->id) {
        JobHistory own = related_jobs_own_history(job->cache, job->red, most);
        best = judge_by_job(job, &own, failure);
        if (best->runs || best->status != STATUS_UNKNOWN || own.runs->len > 0)
            return g_steal_pointer(&best);
    }
    g_autoptr(GArray) related = related_jobs_histories(job->cache, job->red, most);
    for (guint i = 0; i < related->len; i++) {
        g_autoptr(TriagedFailure) other =
            judge_by_job(job, &g_array_index(related, JobHistory, i), failure);
        if (!best || tells_more(other, best) || (!best->runs && i == 0)) {
            triaged_failure_free(best);
            best = g_steal_pointer(&other);
        }
    }
    if (!best)
        return without_history(STATUS_UNKNOWN, "the branch has no earlier run of this job");
    /* The related that were not read may have had the failure. */
    if (best->status == STATUS_NEW && history_cache_trouble(job->cache))
        return without_history(STATUS_UNKNOWN, "not all earlier runs could be read");
    return g_steal_pointer(&best);
}

static char *bisect_command(const FailedJob *job, const TriagedFailure *triaged)
{
    if (!triaged->last_good || !triaged->first_bad ||
        text_equal(triaged->last_good, triaged->first_bad))
        return NULL;
    g_auto(GStrv) write = g_strdupv(WORDS("cirepro", "recipe", job->log, "-o", "recipe.yaml"));
    if (triaged->test)
        strv_extend(&write, WORDS("--test", triaged->test));
    g_autofree char *first = shell_join(write);
    return g_strdup_printf("%s && cirepro bisect recipe.yaml --good %s --bad %s", first,
                           triaged->last_good, triaged->first_bad);
}

static void add_failure(Triage *triage, const FailedJob *job, TriagedFailure *triaged)
{
    triaged->job = g_strdup(job->red->job->name);
    if (job->red->job->id)
        triaged->url = g_strdup(job->log);
    triaged->bisect = bisect_command(job, triaged);
    g_ptr_array_add(triage->failures, triaged);
}

static TriagedFailure *judge_failure(const FailedJob *job, const Failure *failure)
{
    if (failure->kind == KIND_INFRASTRUCTURE)
        return without_history(STATUS_INFRASTRUCTURE, "CI itself failed; run the job again");
    if (!job->cache)
        return without_history(STATUS_UNKNOWN,
                               "this log does not name its repository and job; give the job's URL");
    return judge_by_history(job, failure);
}

static char *why_no_failure_shows(const LogSummary *summary)
{
    if (!summary)
        return g_strdup("its log could not be read");
    if (summary->state == LOG_EXPIRED)
        return g_strdup("its log has expired");
    if (summary->state == LOG_ABSENT)
        return g_strdup("GitHub has no log of it, as when a runner is lost");
    if (summary->unexplained)
        return g_strconcat(
            "it failed in a way that cirepro does not recognise: ", summary->unexplained, NULL);
    return g_strdup("its log shows no failure");
}

static bool is_wanted(const Failure *failure, char *const *tests)
{
    STRV_EACH (name, tests)
        if (failure_answers_to(failure, *name))
            return true;
    return !tests;
}

static void add_case(Triage *triage, const FailedJob *job)
{
    triage->of_change |= job->red->run->trigger == TRIGGER_PULL_REQUEST;
    if (!job->summary || !job->summary->failures->len) {
        g_autofree char *reason = why_no_failure_shows(job->summary);
        if (!job->request->tests)
            add_failure(triage, job, without_history(STATUS_UNKNOWN, reason));
        return;
    }
    ARRAY_EACH (Failure, failure, job->summary->failures) {
        if (!is_wanted(failure, job->request->tests) || interrupt_pending())
            continue;
        TriagedFailure *triaged = judge_failure(job, failure);
        triaged->test = g_strdup(failure->test);
        schema_assign(&failure_schema, &triaged->failure, failure);
        add_failure(triage, job, triaged);
    }
}

static void add_issues(Triage *triage, HistoryCache *cache)
{
    g_auto(GStrv) searched = NULL;
    ARRAY_EACH (TriagedFailure, triaged, triage->failures) {
        if (!triaged->test || triaged->status == STATUS_INFRASTRUCTURE)
            continue;
        strv_add_once(&searched, triaged->test);
        if (strv_count(searched) > MOST_SEARCHES) {
            strv_addf(&triage->notes, "Issues were sought for the first %d tests only",
                      MOST_SEARCHES);
            return;
        }
        /* Searches have a rate limit of their own. */
        if (!history_cache_may_ask(cache) &&
            !error_is(history_cache_trouble(cache), ERROR_RATE_LIMIT)) {
            strv_add(&triage->notes, "Issues were not sought");
            return;
        }
        g_autoptr(GError) problem = NULL;
        GPtrArray *issues = known_issues_find(triage->repository, &triaged->failure, &problem);
        if (!issues) {
            strv_addf(&triage->notes, "Issues could not be sought: %s", problem->message);
            return;
        }
        g_ptr_array_extend_and_steal(triaged->issues, issues);
    }
}

static void finish(Triage *triage, HistoryCache *cache)
{
    if (history_cache_trouble(cache))
        triage->cut_short = g_strdup(history_cache_trouble(cache)->message);
    add_issues(triage, cache);
}

/* The failed jobs' own logs are read before the budget counts, since nothing can be said without.
 */
static bool read_own_logs(HistoryCache *cache, const GPtrArray *reds, GError **error)
{
    bool any_read = false;
    ARRAY_EACH (RunJob, job, reds)
        if (history_cache_summary(cache, job))
            any_read = true;
    if (!any_read)
        g_propagate_error(error, g_error_copy(history_cache_trouble(cache)));
    return any_read;
}

static char *default_branch(const char *repository, GError **error)
{
    g_autoptr(json_t) answer = github_get(error, "%s", repository);
    if (answer && !json_text_at(answer, "default_branch"))
        fail(error, ERROR_NOT_FOUND, "GitHub names no default branch; give one with --branch");
    return g_strdup(json_text_at(answer, "default_branch"));
}

static char *base_of(const char *repository, const WorkflowRun *run, GError **error)
{
    if (run->trigger == TRIGGER_BRANCH && run->branch)
        return g_strdup(run->branch);
    if (run->trigger != TRIGGER_PULL_REQUEST)
        return default_branch(repository, error);
    if (run->base)
        return g_strdup(run->base);
    g_autoptr(PullRequest) pull = pull_request_of_run(repository, run);
    return pull && pull->base ? g_strdup(pull->base) : default_branch(repository, error);
}

static bool triage_link(Triage *triage, const TriageRequest *request, const Link *link,
                        double deadline, GError **error)
{
    g_autoptr(LinkedJobs) linked = linked_jobs_find(link, RUNS_THAT_FAILED, error);
    g_autoptr(GPtrArray) reds = linked ? linked_jobs_red(linked, request->job, error) : NULL;
    g_autoptr(HistoryCache) cache = history_cache_new(link->repository);
    if (!reds || !read_own_logs(cache, reds, error))
        return false;
    triage->repository = g_strdup(link->repository);
    triage->branch = g_strdup(text_or(request->branch, linked->pull ? linked->pull->base : NULL));
    const WorkflowRun *first = linked_jobs_run(linked, reds->pdata[0], error);
    if (first && !triage->branch)
        triage->branch = base_of(link->repository, first, error);
    if (!first || !triage->branch)
        return false;
    history_cache_set_deadline(cache, deadline);
    ARRAY_EACH (RunJob, job, reds) {
        RedJob red = {job, linked_jobs_run(linked, job, NULL), triage->branch};
        g_autofree char *url = run_job_url(link->repository, job);
        add_case(triage,
                 &(FailedJob){request, cache, &red, history_cache_summary(cache, job), url});
    }
    finish(triage, cache);
    return true;
}

/* A saved log does not say which run it is from. Only the days before it are surely earlier. */
static WorkflowRun *run_of_saved(const Job *job)
{
    WorkflowRun *run = workflow_run_new();
    run->commit = g_strdup(job->commit);
    run->id = job->date ? 0 : G_MAXINT64;
    if (job->date)
        run->created = g_strconcat(job->date, "T00:00:00Z", NULL);
    if (job->parents)
        run->trigger = TRIGGER_PULL_REQUEST;
    return run;
}

static bool triage_saved(Triage *triage, const TriageRequest *request, const Job *job,
                         double deadline, GError **error)
{
    g_autoptr(WorkflowRun) run = run_of_saved(job);
    RedJob red = {&(RunJob){.name = job->name}, run};
    g_autoptr(LogSummary) summary = log_summary_from_log(job->log);
    triage->repository = g_strdup(job->repository);
    if (!job->repository || !job->name) {
        add_case(triage, &(FailedJob){request, NULL, &red, summary, request->log});
        return true;
    }
    triage->branch =
        request->branch ? g_strdup(request->branch) : default_branch(job->repository, error);
    red.base = triage->branch;
    if (!red.base)
        return false;
    g_autoptr(HistoryCache) cache = history_cache_new(job->repository);
    history_cache_set_deadline(cache, deadline);
    add_case(triage, &(FailedJob){request, cache, &red, summary, request->log});
    if (job->date)
        strv_addf(&triage->notes,
                  "A saved log does not name its run, so only runs before %s were "
                  "read; give the job's URL for that day's too",
                  job->date);
    finish(triage, cache);
    return true;
}

static Link *link_to_jobs(const char *text)
{
    if (!text || file_exists(text))
        return NULL;
    g_autoptr(Link) link = link_parse(text, github_server(), github_api());
    if (!link)
        return NULL;
    bool leads_to_jobs = link->kind == LINK_JOB || link->kind == LINK_RUN ||
                         link->kind == LINK_PULL || link->kind == LINK_COMMIT;
    return leads_to_jobs ? g_steal_pointer(&link) : NULL;
}

static bool triage_log(Triage *triage, const TriageRequest *request, GError **error)
{
    double deadline = request->budget > 0 ? clock_seconds() + request->budget : G_MAXDOUBLE;
    github_wait_no_later_than(deadline);
    g_autoptr(Link) link = link_to_jobs(request->log);
    if (link)
        return triage_link(triage, request, link, deadline, error);
    g_autoptr(Job) job = job_load(&(JobRequest){.log = request->log, .job = request->job}, error);
    if (!job)
        return false;
    /* An issue or a paste may have led to a job on GitHub. */
    link = link_to_jobs(job->url);
    if (link)
        return triage_link(triage, request, link, deadline, error);
    return triage_saved(triage, request, job, deadline, error);
}

Triage *triage_run(const TriageRequest *request, GError **error)
{
    g_autoptr(Triage) found = triage_new();
    if (!triage_log(found, request, error) || !interrupt_check(error))
        return NULL;
    if (!found->failures->len) {
        fail(error, ERROR_USAGE, "no test of that name failed there; leave out --test to see all");
        return NULL;
    }
    return g_steal_pointer(&found);
}

bool triage_answers(const Triage *triage)
{
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        if (triaged->status != STATUS_UNKNOWN)
            return true;
    return false;
}
