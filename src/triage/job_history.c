/* Every red job's log is read. A green job cannot hold the failure, and its log is needed only to
 * know that the test ran. Tests come and go rarely, so the newest and oldest green logs are read,
 * and a search finds where the answer changes between them. */
#include "triage/job_history.h"

#include "base/text.h"
#include "base/ui.h"
#include "match/compare.h"

/* Among the newest green runs, this many are asked which runner the job had, and whether it ran. */
#define MOST_GREEN_LISTS 40
#define MOST_GREEN_LOGS 16
#define MOST_OTHER_RUNNERS 3
#define SAMPLES_OF_ABSENCE 4

typedef struct {
    HistoryCache *cache;
    const char *job;
    const Failure *failure;
    bool presumed;
} SoughtFailure;

static Seen compare(const Failure *failure, const Failure *other)
{
    switch (failures_likeness(failure, other)) {
    case LIKENESS_NONE:
        return SEEN_OTHER;
    case LIKENESS_NAME:
        return SEEN_UNCLEAR;
    default:
        return SEEN_SAME;
    }
}

/* A broken header stops whichever target is compiled first. */
static bool is_of_same_test(const Test *test, const Failure *other)
{
    if (other->fault.kind == KIND_INFRASTRUCTURE)
        return false;
    if (test_phase(test) == PHASE_BUILD && test_phase(&other->what) == PHASE_BUILD)
        return true;
    return text_equal(test->name, other->what.name);
}

static bool is_of_a_test(const Test *test)
{
    return test->name && test_phase(test) == PHASE_TEST;
}

static bool has_failure_of_suite(const LogSummary *summary, const char *test)
{
    TestId id = test_id(test);
    ARRAY_EACH (Failure, other, summary->failures)
        if (id.under_lit && test_ids_share_suite(id, test_id(other->what.name)))
            return true;
    return false;
}

static bool test_passed(SoughtFailure *sought, const RunJob *job, const LogSummary *summary)
{
    const Failure *failure = sought->failure;
    if (!is_of_a_test(&failure->what))
        return job->conclusion == CONCLUSION_GREEN;
    RanAnswer answer = tests_run_find(&summary->ran, failure);
    if (answer != RAN_PERHAPS)
        return answer == RAN_AND_PASSED;
    /* A red job may have stopped before it came to the test's suite. */
    if (job->conclusion != CONCLUSION_GREEN && !has_failure_of_suite(summary, failure->what.name))
        return false;
    sought->presumed = true;
    return true;
}

/* Of what two attempts of a run show, gives the one that says more about the failure. */
static Seen stronger(Seen a, Seen b)
{
    static const int strength[SEEN_COUNT] = {
        [SEEN_NOTHING] = 0, [SEEN_PASS] = 1,       [SEEN_OTHER] = 2,
        [SEEN_EXPIRED] = 3, [SEEN_UNREADABLE] = 4, [SEEN_UNCLEAR] = 5,
        [SEEN_UNREAD] = 6,  [SEEN_SAME] = 7,       [SEEN_BOTH] = 8,
    };
    return strength[a] >= strength[b] ? a : b;
}

/* Whether the failure may be in what is missing. A job that was cancelled, or that lost its runner,
 * is not red because of any test. */
static bool may_hide_failure(const SoughtFailure *sought, const RunJob *job,
                             const LogSummary *summary)
{
    if (summary->stop_is_unknown)
        return !sought->failure->what.name && sought->failure->fault.kind == KIND_TIMEOUT;
    return summary->state != LOG_READ && job->conclusion == CONCLUSION_RED &&
           !log_summary_shows_outage(summary);
}

static Seen seen_in_log(SoughtFailure *sought, const RunJob *job, const LogSummary *summary)
{
    bool is_green = job->conclusion == CONCLUSION_GREEN;
    if (!summary)
        return is_green ? SEEN_NOTHING : SEEN_UNREAD;
    if (summary->state == LOG_EXPIRED)
        return is_green ? SEEN_NOTHING : SEEN_EXPIRED;
    Seen seen = SEEN_NOTHING;
    ARRAY_EACH (Failure, other, summary->failures)
        if (is_of_same_test(&sought->failure->what, other))
            seen = stronger(seen, compare(sought->failure, other));
    if (seen != SEEN_SAME && may_hide_failure(sought, job, summary)) {
        bool is_named_as_passed = seen == SEEN_NOTHING && is_of_a_test(&sought->failure->what) &&
                                  tests_run_find(&summary->ran, sought->failure) == RAN_AND_PASSED;
        return is_named_as_passed ? SEEN_PASS : SEEN_UNREADABLE;
    }
    if (seen == SEEN_NOTHING && test_passed(sought, job, summary))
        return SEEN_PASS;
    return seen;
}

static PastRun read_job(SoughtFailure *sought, const WorkflowRun *run, const RunJob *job)
{
    const LogSummary *summary = history_cache_summary(sought->cache, job);
    PastRun past = {seen_in_log(sought, job, summary), run, job->runner};
    if (!summary)
        return past;
    /* A job with several backends names the driver of only one. */
    Backend backend = sought->failure->what.device.backend;
    if (!backend || summary->device.backend == backend) {
        past.gpu = summary->device.name;
        past.driver = summary->device.driver;
    }
    return past;
}

static bool is_execution_of(const RunJob *job, const char *name)
{
    bool never_started = job->conclusion == CONCLUSION_CANCELLED && !job->runner;
    return text_equal(job->name, name) && job->conclusion != CONCLUSION_NONE &&
           job->conclusion != CONCLUSION_SKIPPED && !never_started;
}

static const RunJob *last_job_named(const GPtrArray *jobs, const char *name)
{
    const RunJob *last = NULL;
    ARRAY_EACH (RunJob, job, jobs)
        if (text_equal(job->name, name))
            last = job;
    return last;
}

static PastRun read_run(SoughtFailure *sought, const WorkflowRun *run)
{
    PastRun whole = {SEEN_NOTHING, run};
    const GPtrArray *jobs = history_cache_jobs(sought->cache, run);
    if (!jobs) {
        if (run->conclusion != CONCLUSION_GREEN || run->attempt > 1)
            whole.seen = SEEN_UNREAD;
        return whole;
    }
    bool passed = false;
    /* The attempts come in order, so a failure is known before the pass that follows it. */
    ARRAY_EACH (RunJob, job, jobs) {
        if (!is_execution_of(job, sought->job))
            continue;
        PastRun attempt = read_job(sought, run, job);
        passed |= attempt.seen == SEEN_PASS;
        if (whole.seen == SEEN_NOTHING || stronger(whole.seen, attempt.seen) != whole.seen)
            whole = attempt;
    }
    if (whole.seen == SEEN_SAME && passed)
        whole.seen = SEEN_BOTH;
    /* GitHub lists a job only once those that it needs have finished. */
    const RunJob *last = last_job_named(jobs, sought->job);
    if (whole.seen == SEEN_NOTHING &&
        (last ? last->conclusion : run->conclusion) == CONCLUSION_NONE)
        whole.seen = SEEN_PENDING;
    return whole;
}

PastRun job_history_read_run(HistoryCache *cache, const WorkflowRun *run, const char *job,
                             const Failure *failure)
{
    return read_run(&(SoughtFailure){cache, job, failure}, run);
}

typedef struct {
    SoughtFailure *sought;
    const GPtrArray *runs;
    PastRun *past;  /* one for each run */
    GArray *greens; /* the indices of the runs in which the job only passed */
    guint logs_left;
} Survey;

/* Says whether the job was green in a run, and never anything else. It reads no log. */
static bool is_only_green(Survey *survey, guint index)
{
    const WorkflowRun *run = survey->runs->pdata[index];
    bool all_green = run->conclusion == CONCLUSION_GREEN && run->attempt == 1;
    if (all_green && survey->greens->len >= MOST_GREEN_LISTS)
        return true;
    const GPtrArray *jobs = history_cache_jobs(survey->sought->cache, run);
    if (!jobs)
        return false;
    const RunJob *green = NULL;
    ARRAY_EACH (RunJob, job, jobs) {
        if (!is_execution_of(job, survey->sought->job))
            continue;
        if (job->conclusion != CONCLUSION_GREEN)
            return false;
        green = job;
    }
    if (green)
        survey->past[index].runner = green->runner;
    return green;
}

static PastRun *green_at(const Survey *survey, guint position)
{
    return &survey->past[g_array_index(survey->greens, guint, position)];
}

static void read_green(Survey *survey, guint position)
{
    guint index = g_array_index(survey->greens, guint, position);
    if (!survey->logs_left)
        return;
    survey->logs_left--;
    survey->past[index] = read_run(survey->sought, survey->runs->pdata[index]);
}

/* The greens at both ends have been read. */
static void settle_between(Survey *survey, guint newer, guint older)
{
    if (older - newer < 2)
        return;
    bool newer_passed = green_at(survey, newer)->seen == SEEN_PASS;
    bool older_passed = green_at(survey, older)->seen == SEEN_PASS;
    /* A long stretch without the test at either end may still have it in the middle. */
    bool may_hide_a_pass =
        !newer_passed && older - newer > survey->greens->len / SAMPLES_OF_ABSENCE;
    if (newer_passed != older_passed || may_hide_a_pass) {
        guint middle = newer + (older - newer) / 2;
        read_green(survey, middle);
        settle_between(survey, newer, middle);
        settle_between(survey, middle, older);
    } else if (newer_passed) {
        for (guint position = newer + 1; position < older; position++)
            green_at(survey, position)->seen = SEEN_PASS;
    }
}

static void settle_greens(Survey *survey)
{
    if (survey->greens->len < 2)
        return;
    guint oldest = survey->greens->len - 1;
    read_green(survey, oldest);
    settle_between(survey, 0, oldest);
}

/* The driver of the pass before the first failure shows whether a new driver came with it. */
static void read_pass_before_failures(Survey *survey)
{
    guint oldest_failure = survey->runs->len;
    for (guint i = 0; i < survey->runs->len; i++)
        if (seen_is_failure(survey->past[i].seen))
            oldest_failure = i;
    for (guint position = 0; position < survey->greens->len; position++) {
        bool is_older = g_array_index(survey->greens, guint, position) > oldest_failure;
        if (is_older && green_at(survey, position)->seen == SEEN_PASS) {
            read_green(survey, position);
            return;
        }
    }
}

static const char *gpu_of_runner(const Survey *survey, const char *runner)
{
    for (guint i = 0; i < survey->runs->len; i++)
        if (survey->past[i].gpu && text_equal(survey->past[i].runner, runner))
            return survey->past[i].gpu;
    return NULL;
}

/* A runner keeps its GPU, so one log of each runner names the GPU of all its runs. */
static void name_gpus(Survey *survey)
{
    bool any_failed_on_a_gpu = false;
    for (guint i = 0; i < survey->runs->len; i++)
        if (seen_is_failure(survey->past[i].seen) && survey->past[i].gpu)
            any_failed_on_a_gpu = true;
    if (!any_failed_on_a_gpu)
        return;
    survey->logs_left = MIN(survey->logs_left, MOST_OTHER_RUNNERS);
    for (guint position = 0; position < survey->greens->len; position++) {
        PastRun *green = green_at(survey, position);
        if (green->gpu || !green->runner || green->seen != SEEN_PASS)
            continue;
        green->gpu = gpu_of_runner(survey, green->runner);
        if (!green->gpu)
            read_green(survey, position);
    }
}

/* Fills in a PastRun for each run. Returns whether it listed the jobs of them all. */
static bool survey_runs(SoughtFailure *sought, const GPtrArray *runs, PastRun *past)
{
    g_autoptr(GArray) greens = g_array_new(FALSE, FALSE, sizeof(guint));
    Survey survey = {sought, runs, past, greens, MOST_GREEN_LOGS};
    /* The newest runs say the most, so they are read first, in case the reading is stopped. */
    for (guint i = 0; i < runs->len; i++) {
        ui_progress("reading other runs", i, runs->len);
        past[i] = (PastRun){SEEN_NOTHING, runs->pdata[i]};
        if (!is_only_green(&survey, i)) {
            past[i] = read_run(sought, runs->pdata[i]);
            continue;
        }
        g_array_append_val(greens, i);
        if (greens->len == 1)
            read_green(&survey, 0);
    }
    settle_greens(&survey);
    read_pass_before_failures(&survey);
    name_gpus(&survey);
    ui_progress_end();
    return greens->len < MOST_GREEN_LISTS;
}

/* Of the jobs with the same labels that are gone from a newer run, takes the most alike in name. */
static const char *former_name(const RunJob *job, const GPtrArray *older, const GPtrArray *newer)
{
    const char *best = NULL;
    size_t most_alike = 0;
    ARRAY_EACH (RunJob, other, older) {
        if (!run_jobs_have_same_labels(job, other) || last_job_named(newer, other->name))
            continue;
        size_t alike =
            text_common_start(job->name, other->name) + text_common_ending(job->name, other->name);
        if (!best || alike > most_alike) {
            best = other->name;
            most_alike = alike;
        }
    }
    return best;
}

/* Returns the job's name in the runs from *first on, which are older than all that have its own. */
static const char *find_former_name(HistoryCache *cache, JobInRun job, const GPtrArray *runs,
                                    guint *first)
{
    const WorkflowRun *oldest_with_name = job.run;
    *first = 0;
    for (guint i = 0; i < runs->len; i++) {
        const GPtrArray *jobs = history_cache_jobs(cache, runs->pdata[i]);
        if (!jobs)
            return NULL;
        if (last_job_named(jobs, job.job->name)) {
            oldest_with_name = runs->pdata[i];
            *first = i + 1;
        }
    }
    for (guint i = *first; i < runs->len; i++) {
        const GPtrArray *newer = history_cache_jobs(cache, oldest_with_name);
        const GPtrArray *older = history_cache_jobs(cache, runs->pdata[i]);
        const char *name = newer ? former_name(job.job, older, newer) : NULL;
        if (name)
            return name;
    }
    return NULL;
}

GArray *job_history_read(HistoryCache *cache, JobInRun job, const GPtrArray *runs,
                         const Failure *failure, GStrv *notes)
{
    GArray *past = g_array_new(FALSE, TRUE, sizeof(PastRun));
    g_array_set_size(past, runs->len);
    SoughtFailure sought = {cache, job.job->name, failure};
    bool all_listed = survey_runs(&sought, runs, (PastRun *)(void *)past->data);
    guint first = 0;
    sought.job = all_listed ? find_former_name(cache, job, runs, &first) : NULL;
    if (sought.job) {
        g_autoptr(GPtrArray) older = g_ptr_array_new();
        for (guint i = first; i < runs->len; i++)
            g_ptr_array_add(older, runs->pdata[i]);
        survey_runs(&sought, older, &g_array_index(past, PastRun, first));
        g_autofree char *note = g_strdup_printf(
            "Where a run has no job of this name, \"%s\" was read, which has the same labels",
            sought.job);
        strv_add_once(notes, note);
    }
    if (sought.presumed)
        strv_add_once(notes, "The earlier logs count the tests that passed without naming them, so "
                             "this one is taken to have run");
    return past;
}
