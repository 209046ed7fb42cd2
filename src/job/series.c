/* Every red job's log is read. A green job cannot hold the failure, and its log is needed only to
 * know that the test ran. Tests come and go rarely, so the newest and oldest green logs are read,
 * and a search finds where the answer changes between them. */
#include "job/series.h"

#include "base/text.h"
#include "base/ui.h"
#include "log/likeness.h"

/* Among the newest green runs, this many are asked which runner the job had, and whether it ran. */
#define MOST_GREEN_LISTS 40
#define MOST_GREEN_LOGS 16
#define MOST_OTHER_RUNNERS 3
#define SAMPLES_OF_ABSENCE 4

typedef struct {
    Records *records;
    const char *job;
    const Failure *failure;
    bool presumed;
} Question;

static Sight compare(const Failure *failure, const Failure *other)
{
    switch (failures_likeness(failure, other)) {
    case LIKENESS_NONE:
        return SIGHT_OTHER;
    case LIKENESS_NAME:
        return SIGHT_UNCLEAR;
    default:
        return SIGHT_SAME;
    }
}

/* A broken header stops whichever target is compiled first. */
static bool is_of_same_test(const Failure *failure, const Failure *other)
{
    if (other->kind == KIND_INFRASTRUCTURE)
        return false;
    if (failure->runner == RUNNER_BUILD && other->runner == RUNNER_BUILD)
        return true;
    return text_equal(failure->test, other->test);
}

static bool is_of_a_test(const Failure *failure)
{
    return failure->test && failure->runner != RUNNER_BUILD && failure->runner != RUNNER_CONFIGURE;
}

static bool has_failure_of_suite(const Showing *showing, const char *test)
{
    const char *end_of_suite = strstr(test, " :: ");
    if (!end_of_suite)
        return false;
    ARRAY_EACH (Failure, other, showing->failures)
        if (other->test && strncmp(other->test, test, (size_t)(end_of_suite - test) + 2) == 0)
            return true;
    return false;
}

static bool test_passed(Question *question, const RunJob *job, const Showing *showing)
{
    const Failure *failure = question->failure;
    if (!is_of_a_test(failure))
        return job->ending == ENDING_GREEN;
    RollAnswer answer = roll_call(&showing->roll, failure);
    if (answer != ROLL_UNNAMED)
        return answer == ROLL_PASSED;
    /* A red job may have stopped before it came to the test's suite. */
    if (job->ending != ENDING_GREEN && !has_failure_of_suite(showing, failure->test))
        return false;
    question->presumed = true;
    return true;
}

/* Of two sights in one run, this gives the one that says more about the failure. */
static Sight stronger(Sight a, Sight b)
{
    static const int strength[SIGHT_COUNT] = {
        [SIGHT_NOTHING] = 0, [SIGHT_PASS] = 1,   [SIGHT_OTHER] = 2, [SIGHT_EXPIRED] = 3,
        [SIGHT_UNCLEAR] = 4, [SIGHT_UNREAD] = 5, [SIGHT_SAME] = 6,  [SIGHT_BOTH] = 7,
    };
    return strength[a] >= strength[b] ? a : b;
}

static Sight sight_of_log(Question *question, const RunJob *job, const Showing *showing)
{
    bool may_have_failed = job->ending != ENDING_GREEN;
    if (!showing && may_have_failed)
        return SIGHT_UNREAD;
    if (showing && showing->state == LOG_EXPIRED && may_have_failed)
        return SIGHT_EXPIRED;
    if (!showing || showing->state != LOG_READ)
        return SIGHT_NOTHING;
    Sight sight = SIGHT_NOTHING;
    ARRAY_EACH (Failure, other, showing->failures)
        if (is_of_same_test(question->failure, other))
            sight = stronger(sight, compare(question->failure, other));
    if (sight == SIGHT_NOTHING && test_passed(question, job, showing))
        return SIGHT_PASS;
    return sight;
}

static RunSighting sight_job(Question *question, const WorkflowRun *run, const RunJob *job)
{
    const Showing *showing = records_showing(question->records, job);
    RunSighting sighting = {sight_of_log(question, job, showing), run->commit, job->runner};
    if (!showing)
        return sighting;
    /* A job with several backends names the driver of only one. */
    const char *backend = question->failure->device.backend;
    if (!backend || text_equal(showing->device.backend, backend)) {
        sighting.gpu = showing->device.name;
        sighting.driver = showing->device.driver;
    }
    return sighting;
}

static bool is_execution_of(const RunJob *job, const char *name)
{
    bool never_started = job->ending == ENDING_CANCELLED && !job->runner;
    return text_equal(job->name, name) && job->ending != ENDING_NONE &&
           job->ending != ENDING_SKIPPED && !never_started;
}

static RunSighting sight_run(Question *question, const WorkflowRun *run)
{
    RunSighting whole = {SIGHT_NOTHING, run->commit};
    const GPtrArray *jobs = records_jobs(question->records, run);
    if (!jobs) {
        if (run->ending != ENDING_GREEN || run->attempt > 1)
            whole.sight = SIGHT_UNREAD;
        return whole;
    }
    bool passed = false;
    /* The attempts come in order, so a failure is known before the pass that follows it. */
    ARRAY_EACH (RunJob, job, jobs) {
        if (!is_execution_of(job, question->job))
            continue;
        RunSighting attempt = sight_job(question, run, job);
        passed |= attempt.sight == SIGHT_PASS;
        if (whole.sight == SIGHT_NOTHING || stronger(whole.sight, attempt.sight) != whole.sight)
            whole = attempt;
    }
    if (whole.sight == SIGHT_SAME && passed)
        whole.sight = SIGHT_BOTH;
    return whole;
}

RunSighting series_sight_run(Records *records, const WorkflowRun *run, const char *job,
                             const Failure *failure)
{
    return sight_run(&(Question){records, job, failure}, run);
}

typedef struct {
    Question question;
    const GPtrArray *runs;
    RunSighting *sightings; /* There is one for each run. */
    GArray *greens;         /* These are the indices of the runs in which the job only passed. */
    guint logs_left;
} Survey;

/* Says whether the job was green in a run, and never anything else. It reads no log. */
static bool is_only_green(Survey *survey, guint index)
{
    const WorkflowRun *run = survey->runs->pdata[index];
    bool all_green = run->ending == ENDING_GREEN && run->attempt == 1;
    if (all_green && survey->greens->len >= MOST_GREEN_LISTS)
        return true;
    const GPtrArray *jobs = records_jobs(survey->question.records, run);
    if (!jobs)
        return false;
    const RunJob *green = NULL;
    ARRAY_EACH (RunJob, job, jobs) {
        if (!is_execution_of(job, survey->question.job))
            continue;
        if (job->ending != ENDING_GREEN)
            return false;
        green = job;
    }
    if (green)
        survey->sightings[index].runner = green->runner;
    return green;
}

static RunSighting *green_at(const Survey *survey, guint position)
{
    return &survey->sightings[g_array_index(survey->greens, guint, position)];
}

static void read_green(Survey *survey, guint position)
{
    guint index = g_array_index(survey->greens, guint, position);
    if (!survey->logs_left)
        return;
    survey->logs_left--;
    survey->sightings[index] = sight_run(&survey->question, survey->runs->pdata[index]);
}

/* The greens at both ends have been read. */
static void settle_between(Survey *survey, guint newer, guint older)
{
    if (older - newer < 2)
        return;
    bool newer_passed = green_at(survey, newer)->sight == SIGHT_PASS;
    bool older_passed = green_at(survey, older)->sight == SIGHT_PASS;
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
            green_at(survey, position)->sight = SIGHT_PASS;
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
        if (sight_is_failure(survey->sightings[i].sight))
            oldest_failure = i;
    for (guint position = 0; position < survey->greens->len; position++) {
        bool is_older = g_array_index(survey->greens, guint, position) > oldest_failure;
        if (is_older && green_at(survey, position)->sight == SIGHT_PASS) {
            read_green(survey, position);
            return;
        }
    }
}

static const char *gpu_of_runner(const Survey *survey, const char *runner)
{
    for (guint i = 0; i < survey->runs->len; i++)
        if (survey->sightings[i].gpu && text_equal(survey->sightings[i].runner, runner))
            return survey->sightings[i].gpu;
    return NULL;
}

/* A runner keeps its GPU, so one log of each runner names the GPU of all its runs. */
static void name_gpus(Survey *survey)
{
    bool any_failed_on_a_gpu = false;
    for (guint i = 0; i < survey->runs->len; i++)
        if (sight_is_failure(survey->sightings[i].sight) && survey->sightings[i].gpu)
            any_failed_on_a_gpu = true;
    if (!any_failed_on_a_gpu)
        return;
    survey->logs_left = MIN(survey->logs_left, MOST_OTHER_RUNNERS);
    for (guint position = 0; position < survey->greens->len; position++) {
        RunSighting *green = green_at(survey, position);
        if (green->gpu || !green->runner || green->sight != SIGHT_PASS)
            continue;
        green->gpu = gpu_of_runner(survey, green->runner);
        if (!green->gpu)
            read_green(survey, position);
    }
}

GArray *series_sight(Records *records, const Series *series, const Failure *failure, bool *presumed)
{
    const GPtrArray *runs = series->runs;
    GArray *sightings = g_array_new(FALSE, TRUE, sizeof(RunSighting));
    g_array_set_size(sightings, runs->len);
    g_autoptr(GArray) greens = g_array_new(FALSE, FALSE, sizeof(guint));
    Survey survey = {{records, series->job, failure},
                     runs,
                     (RunSighting *)(void *)sightings->data,
                     greens,
                     MOST_GREEN_LOGS};
    /* The newest runs say the most, so they are read first, in case the reading is stopped. */
    for (guint i = 0; i < runs->len; i++) {
        const WorkflowRun *run = runs->pdata[i];
        ui_progress("reading earlier runs", i, runs->len);
        survey.sightings[i].commit = run->commit;
        if (!is_only_green(&survey, i)) {
            survey.sightings[i] = sight_run(&survey.question, run);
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
    *presumed = survey.question.presumed;
    return sightings;
}
