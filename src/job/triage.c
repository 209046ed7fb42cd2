#include "job/triage.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/shell.h"
#include "base/text.h"
#include "fetch/github.h"
#include "job/kin.h"
#include "job/load.h"

/* GitHub allows 30 searches a minute. */
#define MOST_SEARCHES 10

static const Field triage_fields[] = {
    {FIELD(Triage, repository, FIELD_TEXT)},
    {FIELD(Triage, branch, FIELD_TEXT)},
    {FIELD(Triage, of_change, FIELD_BOOL)},
    {FIELD(Triage, failures, FIELD_LIST), .schema = &standing_schema},
    {FIELD(Triage, cut_short, FIELD_TEXT)},
    {FIELD(Triage, notes, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Triage, triage, triage_fields, 0);

/* This is one failed job, with all that judging its failures takes. */
typedef struct {
    const TriageRequest *request;
    Records *records; /* This is NULL for a saved log that does not name its repository and job. */
    const RedJob *red;
    const Showing *showing;
    const char *log; /* Given this, another command reads the same job. */
} Case;

static Standing *standing_without_history(TriageStatus status, const char *reason)
{
    Standing *standing = standing_new();
    standing->status = status;
    standing->suspect = status == STATUS_UNKNOWN;
    standing->reason = g_strdup(reason);
    return standing;
}

static RunSighting own_sighting(const Case *job, const Failure *failure)
{
    const RedJob *red = job->red;
    RunSighting own = {SIGHT_SAME, red->run.commit, red->job.runner, job->showing->device.name,
                       job->showing->device.driver};
    if (failure->device.backend &&
        !text_equal(failure->device.backend, job->showing->device.backend))
        own = (RunSighting){SIGHT_SAME, red->run.commit, red->job.runner, failure->device.name,
                            failure->device.driver};
    if (red->run.attempt > 1) {
        RunSighting attempts = series_sight_run(job->records, &red->run, red->job.name, failure);
        if (attempts.sight == SIGHT_BOTH)
            own.sight = SIGHT_BOTH;
    }
    return own;
}

static Standing *judge_by_series(const Case *job, const Series *series, const Failure *failure)
{
    bool presumed = false;
    RunSighting own = own_sighting(job, failure);
    g_autoptr(GArray) earlier = series_sight(job->records, series, failure, &presumed);
    RunSightings sightings = {
        .own = own,
        .on_branch = job->red->run.trigger == TRIGGER_BRANCH &&
                     text_equal(job->red->run.branch, job->red->base),
        .earlier = (const RunSighting *)(void *)earlier->data,
        .count = earlier->len,
        .cut_short = !earlier->len && records_trouble(job->records),
    };
    Standing *standing = standing_judge(&sightings);
    if (presumed)
        strv_add(&standing->notes, "The earlier logs count the tests that passed without naming "
                                   "them, so this one is taken to have run");
    if (standing->runs && !text_equal(series->job, job->red->job.name))
        strv_addf(&standing->notes,
                  "This job has no past on the branch, so that of \"%s\" was read", series->job);
    return standing;
}

/* Says whether one series tells more of a failure than another. */
static bool tells_more(const Standing *a, const Standing *b)
{
    if (a->suspect != b->suspect)
        return b->suspect;
    if (a->seen != b->seen)
        return a->seen > b->seen;
    return a->runs > b->runs;
}

/* Each kindred job is judged alone. One that always fails and one that never does are no flake. */
static Standing *judge_by_history(const Case *job, const Failure *failure)
{
    guint most = job->request->history;
    g_autoptr(Standing) best = NULL;
    if (job->red->job.id) {
        Series own = kin_own_series(job->records, job->red, most);
        best = judge_by_series(job, &own, failure);
        if (best->runs || best->status != STATUS_UNKNOWN || own.runs->len > 0)
            return g_steal_pointer(&best);
    }
    g_autoptr(GArray) kin = kin_series(job->records, job->red, most);
    for (guint i = 0; i < kin->len; i++) {
        g_autoptr(Standing) other = judge_by_series(job, &g_array_index(kin, Series, i), failure);
        if (!best || tells_more(other, best) || (!best->runs && i == 0)) {
            standing_free(best);
            best = g_steal_pointer(&other);
        }
    }
    if (!best)
        return standing_without_history(STATUS_UNKNOWN,
                                        "the branch has no earlier run of this job");
    /* The kin that were not read may have had the failure. */
    if (best->status == STATUS_NEW && records_trouble(job->records))
        return standing_without_history(STATUS_UNKNOWN, "not all earlier runs could be read");
    return g_steal_pointer(&best);
}

static char *bisect_command(const Case *job, const Standing *standing)
{
    if (!standing->last_good || !standing->first_bad ||
        text_equal(standing->last_good, standing->first_bad))
        return NULL;
    g_auto(GStrv) write = g_strdupv(WORDS("cirepro", "recipe", job->log, "-o", "recipe.yaml"));
    if (standing->test)
        strv_extend(&write, WORDS("--test", standing->test));
    g_autofree char *first = shell_join(write);
    return g_strdup_printf("%s && cirepro bisect recipe.yaml --good %s --bad %s", first,
                           standing->last_good, standing->first_bad);
}

static void add_standing(Triage *triage, const Case *job, Standing *standing)
{
    standing->job = g_strdup(job->red->job.name);
    if (job->red->job.id)
        standing->url = g_strdup(job->log);
    standing->bisect = bisect_command(job, standing);
    g_ptr_array_add(triage->failures, standing);
}

static Standing *judge_failure(const Case *job, const Failure *failure)
{
    if (failure->kind == KIND_INFRASTRUCTURE)
        return standing_without_history(STATUS_INFRASTRUCTURE,
                                        "CI itself failed; run the job again");
    if (!job->records)
        return standing_without_history(
            STATUS_UNKNOWN, "this log does not name its repository and job; give the job's URL");
    return judge_by_history(job, failure);
}

static char *why_no_failure_shows(const Showing *showing)
{
    if (!showing)
        return g_strdup("its log could not be read");
    if (showing->state == LOG_EXPIRED)
        return g_strdup("its log has expired");
    if (showing->state == LOG_ABSENT)
        return g_strdup("GitHub has no log of it, as when a runner is lost");
    if (showing->unexplained)
        return g_strconcat(
            "it failed in a way that cirepro does not recognise: ", showing->unexplained, NULL);
    return g_strdup("its log shows no failure");
}

static bool is_wanted(const Failure *failure, char *const *tests)
{
    STRV_EACH (name, tests)
        if (failure_answers_to(failure, *name))
            return true;
    return !tests;
}

static void add_case(Triage *triage, const Case *job)
{
    text_set_if_unknown(&triage->branch, job->red->base);
    triage->of_change |= job->red->run.trigger == TRIGGER_PULL_REQUEST;
    if (!job->showing || !job->showing->failures->len) {
        g_autofree char *reason = why_no_failure_shows(job->showing);
        if (!job->request->tests)
            add_standing(triage, job, standing_without_history(STATUS_UNKNOWN, reason));
        return;
    }
    ARRAY_EACH (Failure, failure, job->showing->failures) {
        if (!is_wanted(failure, job->request->tests) || interrupt_pending())
            continue;
        Standing *standing = judge_failure(job, failure);
        standing->test = g_strdup(failure->test);
        schema_assign(&failure_schema, &standing->failure, failure);
        add_standing(triage, job, standing);
    }
}

static void add_issues(Triage *triage, Records *records)
{
    g_auto(GStrv) searched = NULL;
    ARRAY_EACH (Standing, standing, triage->failures) {
        if (!standing->test || standing->status == STATUS_INFRASTRUCTURE)
            continue;
        strv_add_once(&searched, standing->test);
        if (strv_count(searched) > MOST_SEARCHES) {
            strv_addf(&triage->notes, "Issues were sought for the first %d tests only",
                      MOST_SEARCHES);
            return;
        }
        /* Searches have a rate limit of their own. */
        if (!records_may_ask(records) && !error_is(records_trouble(records), ERROR_RATE_LIMIT)) {
            strv_add(&triage->notes, "Issues were not sought");
            return;
        }
        g_autoptr(GError) problem = NULL;
        GPtrArray *issues = known_issues_find(triage->repository, &standing->failure, &problem);
        if (!issues) {
            strv_addf(&triage->notes, "Issues could not be sought: %s", problem->message);
            return;
        }
        g_ptr_array_extend_and_steal(standing->issues, issues);
    }
}

static void finish(Triage *triage, Records *records)
{
    if (records_trouble(records))
        triage->cut_short = g_strdup(records_trouble(records)->message);
    add_issues(triage, records);
}

/* The failed jobs' own logs are read before the budget counts, since nothing can be said without.
 */
static bool read_own_logs(Records *records, const GPtrArray *reds, GError **error)
{
    bool any_read = false;
    ARRAY_EACH (RedJob, red, reds)
        if (records_showing(records, &red->job))
            any_read = true;
    if (!any_read)
        g_propagate_error(error, g_error_copy(records_trouble(records)));
    return any_read;
}

static bool triage_link(Triage *triage, const TriageRequest *request, const Link *link,
                        double deadline, GError **error)
{
    g_autoptr(GPtrArray) reds = red_jobs_find(link, request->job, request->branch, error);
    g_autoptr(Records) records = records_new(link->repository);
    if (!reds || !read_own_logs(records, reds, error))
        return false;
    records_set_deadline(records, deadline);
    triage->repository = g_strdup(link->repository);
    ARRAY_EACH (RedJob, red, reds) {
        g_autofree char *url = run_job_url(link->repository, &red->job);
        add_case(triage, &(Case){request, records, red, records_showing(records, &red->job), url});
    }
    finish(triage, records);
    return true;
}

/* A saved log does not say which run it is from. Only the days before it are surely earlier. */
static RedJob *red_job_of_saved(const Job *job)
{
    RedJob *red = red_job_new();
    red->job.name = g_strdup(job->name);
    red->run.commit = g_strdup(job->commit);
    red->run.id = job->date ? 0 : G_MAXINT64;
    if (job->date)
        red->run.created = g_strconcat(job->date, "T00:00:00Z", NULL);
    if (job->parents)
        red->run.trigger = TRIGGER_PULL_REQUEST;
    return red;
}

static bool triage_saved(Triage *triage, const TriageRequest *request, const Job *job,
                         double deadline, GError **error)
{
    g_autoptr(RedJob) red = red_job_of_saved(job);
    g_autoptr(Showing) showing = showing_from_log(job->log);
    triage->repository = g_strdup(job->repository);
    if (!job->repository || !job->name) {
        add_case(triage, &(Case){request, NULL, red, showing, request->log});
        return true;
    }
    red->base = g_strdup(request->branch);
    if (!red->base)
        red->base = red_jobs_default_branch(job->repository, error);
    if (!red->base)
        return false;
    g_autoptr(Records) records = records_new(job->repository);
    records_set_deadline(records, deadline);
    add_case(triage, &(Case){request, records, red, showing, request->log});
    if (job->date)
        strv_addf(&triage->notes,
                  "A saved log does not name its run, so only runs before %s were "
                  "read; give the job's URL for that day's too",
                  job->date);
    finish(triage, records);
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
    ARRAY_EACH (Standing, standing, triage->failures)
        if (standing->status != STATUS_UNKNOWN)
            return true;
    return false;
}
