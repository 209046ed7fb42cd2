#include "triage/green_jobs.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "job/load.h"
#include "job/writeup.h"
#include "triage/history_cache.h"

#define MOST_SECONDS 60
#define MOST_JOBS 8

static bool may_have_passed(HistoryCache *cache, const RunJob *job, const Failure *failure)
{
    if (job->conclusion != CONCLUSION_GREEN || !history_cache_may_ask(cache))
        return false;
    if (test_phase(&failure->what) != PHASE_TEST)
        return true;
    const LogSummary *summary = history_cache_summary(cache, job);
    return summary && tests_run_find(&summary->ran, failure) != RAN_NOT_SHOWN;
}

GPtrArray *green_jobs_find(const char *url, const Failure *failure)
{
    GPtrArray *greens = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
    g_autoptr(Link) link = link_to_job(url);
    g_autoptr(RunJob) red = link ? run_job_fetch(link->repository, link->id, NULL) : NULL;
    g_autoptr(GPtrArray) jobs = red ? run_jobs_fetch(link->repository, red->run, NULL) : NULL;
    if (!jobs)
        return greens;
    g_autoptr(HistoryCache) cache = history_cache_new(link->repository);
    history_cache_set_deadline(cache, clock_seconds() + MOST_SECONDS);
    ARRAY_EACH (RunJob, job, jobs) {
        if (greens->len == MOST_JOBS || !may_have_passed(cache, job, failure))
            continue;
        g_autofree char *address = run_job_url(link->repository, job);
        Job *green = job_load(&(JobRequest){.log = address}, NULL);
        if (green)
            g_ptr_array_add(greens, green);
    }
    history_cache_set_deadline(cache, 0);
    return greens;
}
