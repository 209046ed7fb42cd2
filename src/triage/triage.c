#include "triage/triage.h"

#include "base/interrupt.h"
#include "base/shell.h"
#include "base/text.h"
#include "fetch/github.h"
#include "job/linked_jobs.h"
#include "job/load.h"
#include "triage/job_history.h"
#include "triage/related_jobs.h"

/* GitHub allows 30 searches a minute. */
#define MOST_SEARCHES 10

/* Later runs tell of the branch that a job met only while they are near. This spans a weekend. */
#define LATER_SECONDS (3 * 24 * 3600)
#define MOST_LATER_RUNS 20

/* GitHub may start the run of a merge a little before it marks the pull request as merged. */
#define MERGE_MARGIN_SECONDS 300

/* Nothing can be said without the failed jobs' own logs. Past the budget, they are waited for until
 * the server has been silent for this long. */
#define GRACE_SECONDS 3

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

/* One failed job, with all that judging its failures takes. All is borrowed. */
typedef struct {
    const TriageRequest *request;
    HistoryCache *cache; /* NULL for a saved log that does not name its repository and job */
    JobInRun red;
    const LogSummary *summary;
    const char *log;         /* Given this, another command reads the same job. */
    const char *branch;      /* that it tested, or that its change is meant for */
    const PullRequest *pull; /* NULL when there is none, or it is unknown */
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
    const Device *device = &job->summary->device;
    if (failure->what.device.backend && failure->what.device.backend != device->backend)
        device = &failure->what.device;
    JobInRun red = job->red;
    PastRun own = {SEEN_SAME, red.run, red.job->runner, device->name, device->driver};
    if (red.run->attempt > 1 &&
        job_history_read_run(job->cache, red.run, red.job->name, failure).seen == SEEN_BOTH)
        own.seen = SEEN_BOTH;
    return own;
}

/* Returns NULL for what is no time. */
static char *time_plus(const char *time, double seconds)
{
    g_autoptr(GDateTime) start = time ? g_date_time_new_from_iso8601(time, NULL) : NULL;
    g_autoptr(GDateTime) end = start ? g_date_time_add_seconds(start, seconds) : NULL;
    return end ? g_date_time_format(end, "%Y-%m-%dT%H:%M:%SZ") : NULL;
}

/* Once a change is merged, the branch's runs have it too, and say nothing of whose failure it is.
 */
static GArray *read_later_runs(const FailedJob *job, JobInRun judge, RunQuery query,
                               const Failure *failure, GStrv *notes)
{
    g_autofree char *near = time_plus(query.run->created, LATER_SECONDS);
    g_autofree char *merge = time_plus(job->pull ? job->pull->merged : NULL, -MERGE_MARGIN_SECONDS);
    query.until = merge && g_strcmp0(merge, near) < 0 ? merge : near;
    query.most = MOST_LATER_RUNS;
    if (!job->red.job->id || query.of_other_changes ||
        g_strcmp0(query.until, query.run->created) <= 0)
        return g_array_new(FALSE, FALSE, sizeof(PastRun));
    return job_history_read(job->cache, judge, history_cache_runs(job->cache, &query), failure,
                            notes);
}

/* Judges by the runs of one job: on the branch, or else for other people's pull requests. */
static TriagedFailure *judge_by_job(const FailedJob *job, JobInRun judge, bool of_other_changes,
                                    const Failure *failure)
{
    const WorkflowRun *run = job->red.run;
    RunQuery query = {.workflow = judge.run->workflow,
                      .branch = job->branch,
                      .run = run,
                      .of_other_changes = of_other_changes,
                      .most = job->request->history};
    FailureHistory history = {
        .own = own_run(job, failure),
        .on_branch = run->trigger == TRIGGER_BRANCH && text_equal(run->branch, job->branch),
        .later_lack_change = job->pull,
        .of_other_changes = of_other_changes,
    };
    g_auto(GStrv) notes = NULL;
    const GPtrArray *runs = history_cache_runs(job->cache, &query);
    history.cut_short = !runs->len && history_cache_trouble(job->cache);
    g_autoptr(GArray) earlier = job_history_read(job->cache, judge, runs, failure, &notes);
    g_autoptr(GArray) later = read_later_runs(job, judge, query, failure, &notes);
    history.earlier = (const PastRun *)(void *)earlier->data;
    history.count = earlier->len;
    history.later = (const PastRun *)(void *)later->data;
    history.later_count = later->len;

    TriagedFailure *triaged = triage_status_judge(&history);
    strv_extend(&triaged->notes, notes);
    if (of_other_changes)
        strv_add(
            &triaged->notes,
            "No job of the branch does this work, so the runs of other people's pull requests were read");
    else if (triaged->runs && !text_equal(judge.job->name, job->red.job->name))
        strv_addf(&triaged->notes, "This job has no past on the branch, so that of \"%s\" was read",
                  judge.job->name);
    return triaged;
}

static bool rests_on_runs(const TriagedFailure *triaged)
{
    return triaged && (triaged->runs || triaged->unread);
}

/* A history that may hide the failure tells more than one in which it is new. */
static bool tells_more(const TriagedFailure *a, const TriagedFailure *b)
{
    if (a->suspect != b->suspect)
        return b->suspect;
    if (a->seen != b->seen)
        return a->seen > b->seen;
    bool a_may_hide = a->status != STATUS_NEW && a->unread;
    bool b_may_hide = b->status != STATUS_NEW && b->unread;
    if (a_may_hide != b_may_hide)
        return a_may_hide;
    return a->runs != b->runs ? a->runs > b->runs : strv_count(a->notes) > strv_count(b->notes);
}

/* Owns both, and the first may be NULL. */
static TriagedFailure *better_of(TriagedFailure *best, TriagedFailure *other)
{
    bool takes_other = !best || tells_more(other, best);
    triaged_failure_free(takes_other ? best : other);
    return takes_other ? other : best;
}

/* Each related job is judged alone. One that always fails and one that never does are no flake. */
static TriagedFailure *judge_by_history(const FailedJob *job, const Failure *failure)
{
    bool has_run = job->red.job->id && job->red.run->created;
    g_autoptr(TriagedFailure) best = has_run ? judge_by_job(job, job->red, false, failure) : NULL;
    if (rests_on_runs(best))
        return g_steal_pointer(&best);
    g_autoptr(GArray) related = related_jobs_find(job->cache, job->red, job->branch);
    for (guint i = 0; i < related->len; i++)
        best =
            better_of(best, judge_by_job(job, g_array_index(related, JobInRun, i), false, failure));
    if (!rests_on_runs(best) && has_run && job->red.run->trigger == TRIGGER_PULL_REQUEST) {
        g_autoptr(TriagedFailure) by_others = judge_by_job(job, job->red, true, failure);
        if (rests_on_runs(by_others))
            best = better_of(best, g_steal_pointer(&by_others));
    }
    if (!best)
        return without_history(STATUS_UNKNOWN, "GitHub lists no earlier run of this job");
    /* The related jobs that were not read may have had the failure. */
    if (best->status == STATUS_NEW && history_cache_trouble(job->cache))
        return without_history(STATUS_UNKNOWN, "not all earlier runs could be read");
    return g_steal_pointer(&best);
}

static char *bisect_command(const FailedJob *job, const TriagedFailure *triaged)
{
    if (!triaged->last_good || !triaged->first_bad ||
        text_equal(triaged->last_good, triaged->first_bad))
        return NULL;
    g_auto(GStrv) words = g_strdupv(WORDS("cirepro", "bisect", job->log));
    if (triaged->test)
        strv_extend(&words, WORDS("--test", triaged->test));
    strv_extend(&words, WORDS("--good", triaged->last_good, "--bad", triaged->first_bad));
    return shell_join(words);
}

static void add_failure(Triage *triage, const FailedJob *job, TriagedFailure *triaged)
{
    triaged->job = g_strdup(job->red.job->name);
    if (job->red.job->id)
        triaged->url = g_strdup(job->log);
    triaged->bisect = bisect_command(job, triaged);
    g_ptr_array_add(triage->failures, triaged);
}

static const char *describe_outage(const FailedJob *job)
{
    const RunJob *red = job->red.job;
    if (red->id && !red->runner && job->summary->state == LOG_ABSENT)
        return "no runner took the job; run it again";
    if (red->conclusion == CONCLUSION_CANCELLED)
        return "the job was cancelled before it ended; run it again";
    if (job->summary->state != LOG_READ)
        return "its runner was lost before the job ended; run it again";
    return "CI itself failed; run the job again";
}

static TriagedFailure *judge_failure(const FailedJob *job, const Failure *failure)
{
    if (failure->fault.kind == KIND_INFRASTRUCTURE)
        return without_history(STATUS_INFRASTRUCTURE, describe_outage(job));
    if (!job->cache)
        return without_history(STATUS_UNKNOWN,
                               "this log does not name its repository and job; give the job's URL");
    return judge_by_history(job, failure);
}

/* Judges what the job's failures leave open, or returns NULL when they leave nothing. */
static TriagedFailure *judge_what_is_hidden(const FailedJob *job)
{
    const LogSummary *summary = job->summary;
    if (!summary)
        return without_history(STATUS_UNKNOWN, "its log could not be read");
    if (summary->stop_is_unknown)
        return without_history(STATUS_UNKNOWN, summary->unexplained);
    if (summary->state == LOG_EXPIRED)
        return without_history(STATUS_UNKNOWN, "its log has expired");
    bool cancelled = job->red.job->conclusion == CONCLUSION_CANCELLED;
    bool was_stopped = cancelled || log_summary_shows_outage(summary);
    if (summary->state == LOG_ABSENT && !was_stopped)
        return without_history(STATUS_UNKNOWN, "GitHub has no log of it, and does not say why");
    if (summary->state == LOG_CUT_SHORT && !was_stopped)
        return without_history(
            STATUS_UNKNOWN,
            "its log is cut short, or is a proxy's text, so a failure may be missing");
    if (summary->failures->len || job->request->tests)
        return NULL;
    if (cancelled && !summary->unexplained)
        return without_history(STATUS_INFRASTRUCTURE, describe_outage(job));
    if (!summary->unexplained)
        return without_history(STATUS_UNKNOWN, "its log shows no failure");
    g_autofree char *reason = g_strconcat(
        "it failed in a way that cirepro does not recognise: ", summary->unexplained, NULL);
    return without_history(STATUS_UNKNOWN, reason);
}

static bool is_wanted(const Test *test, char *const *tests)
{
    STRV_EACH (name, tests)
        if (test_answers_to(test, *name))
            return true;
    return !tests;
}

static void add_job(Triage *triage, const FailedJob *job)
{
    triage->of_change |= job->red.run->trigger == TRIGGER_PULL_REQUEST;
    TriagedFailure *hidden = judge_what_is_hidden(job);
    if (hidden)
        add_failure(triage, job, hidden);
    if (!job->summary)
        return;
    ARRAY_EACH (Failure, failure, job->summary->failures) {
        if (!is_wanted(&failure->what, job->request->tests) || interrupt_pending())
            continue;
        TriagedFailure *triaged = judge_failure(job, failure);
        triaged->test = g_strdup(failure->what.name);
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
    if (github_stale_reason() && !triage->cut_short)
        triage->cut_short = g_strconcat("answers from the cache stood in for GitHub's, because ",
                                        github_stale_reason(), NULL);
}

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

/* pull may be NULL. */
static bool settle_branch(Triage *triage, const TriageRequest *request, const WorkflowRun *run,
                          const PullRequest *pull, GError **error)
{
    const char *branch = text_or(request->branch, pull ? pull->base : NULL);
    if (run->trigger == TRIGGER_BRANCH)
        branch = text_or(branch, run->branch);
    else if (run->trigger == TRIGGER_PULL_REQUEST)
        branch = text_or(branch, run->base);
    triage->branch = branch ? g_strdup(branch) : default_branch(triage->repository, error);
    return triage->branch;
}

/* A change may have broken the workflow's own file. */
static void add_unstarted_runs(Triage *triage, const LinkedJobs *linked)
{
    ARRAY_EACH (WorkflowRun, run, linked->runs) {
        if (run->conclusion != CONCLUSION_UNSTARTED)
            continue;
        TriagedFailure *triaged = without_history(STATUS_UNKNOWN, WORKFLOW_UNSTARTED);
        triaged->job = g_strdup(run->name);
        triaged->url = g_strdup_printf("%s/%s/actions/runs/%" G_GINT64_FORMAT, github_server(),
                                       triage->repository, run->id);
        triage->of_change |= run->trigger == TRIGGER_PULL_REQUEST;
        g_ptr_array_add(triage->failures, triaged);
    }
}

static bool add_red_jobs(Triage *triage, const TriageRequest *request, LinkedJobs *linked,
                         const GPtrArray *reds, double deadline, GError **error)
{
    g_autoptr(HistoryCache) cache = history_cache_new(triage->repository);
    if (!read_own_logs(cache, reds, error))
        return false;
    const WorkflowRun *first = linked_jobs_run(linked, reds->pdata[0], error);
    if (!first)
        return false;
    if (!linked->pull && first->trigger == TRIGGER_PULL_REQUEST)
        linked->pull = pull_request_of_run(triage->repository, first);
    if (!settle_branch(triage, request, first, linked->pull, error))
        return false;
    history_cache_set_deadline(cache, deadline);
    ARRAY_EACH (RunJob, red, reds) {
        const WorkflowRun *run = linked_jobs_run(linked, red, NULL);
        g_autofree char *url = run_job_url(triage->repository, red);
        FailedJob job = {request, cache,         {red, run}, history_cache_summary(cache, red),
                         url,     triage->branch};
        if (run->trigger == TRIGGER_PULL_REQUEST)
            job.pull = linked->pull;
        add_job(triage, &job);
    }
    finish(triage, cache);
    return true;
}

static bool triage_link(Triage *triage, const TriageRequest *request, const Link *link,
                        double deadline, GError **error)
{
    g_autoptr(LinkedJobs) linked = linked_jobs_find(link, RUNS_THAT_FAILED, error);
    if (!linked)
        return false;
    triage->repository = g_strdup(link->repository);
    triage->notes = linked_jobs_untested(linked, request->job);
    if (!request->job && !request->tests)
        add_unstarted_runs(triage, linked);
    bool has_answer = triage->failures->len;
    g_autoptr(GPtrArray) reds = linked_jobs_red(linked, request->job, has_answer ? NULL : error);
    return reds ? add_red_jobs(triage, request, linked, reds, deadline, error) : has_answer;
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
    g_autoptr(LogSummary) summary = log_summary_from_log(job->log);
    FailedJob failed = {request, NULL, {&(RunJob){.name = job->name}, run}, summary, request->log};
    triage->repository = g_strdup(job->repository);
    if (!job->repository || !job->name) {
        add_job(triage, &failed);
        return true;
    }
    if (!settle_branch(triage, request, run, NULL, error))
        return false;
    g_autoptr(HistoryCache) cache = history_cache_new(job->repository);
    history_cache_set_deadline(cache, deadline);
    failed.cache = cache;
    failed.branch = triage->branch;
    add_job(triage, &failed);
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
    g_autoptr(Link) link = job_link_of(text);
    return link && link->kind != LINK_PLAIN && link->kind != LINK_ISSUE ? g_steal_pointer(&link)
                                                                        : NULL;
}

static bool triage_log(Triage *triage, const TriageRequest *request, double deadline,
                       GError **error)
{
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
    HttpDeadline lenient = {request->budget > 0 ? clock_seconds() + request->budget : 0,
                            GRACE_SECONDS};
    github_set_deadline(lenient);
    bool done = triage_log(found, request, lenient.moment, error);
    /* Reading the history made it strict, and the caller may go on to fetch recipes. */
    github_set_deadline(lenient);
    if (!done || !interrupt_check(error))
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
