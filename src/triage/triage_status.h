/* The status of a failure says whether it is new, old or flaky. It is a pure function of what the
 * other runs showed. */
#pragma once

#include "job/runs.h"
#include "triage/known_issues.h"

typedef enum {
    STATUS_UNKNOWN,
    STATUS_NEW,
    STATUS_BROKEN,
    STATUS_FLAKY,
    STATUS_INFRASTRUCTURE,
    STATUS_COUNT,
} TriageStatus;
extern const char *const triage_status_names[STATUS_COUNT];

/* What one run says about one failure. */
typedef enum {
    SEEN_NOTHING, /* The test did not run. */
    SEEN_PASS,
    SEEN_SAME,
    SEEN_BOTH,       /* It failed like this in one attempt, and passed in another. */
    SEEN_OTHER,      /* The test failed in another way. */
    SEEN_UNCLEAR,    /* The test failed, but the logs show too little to compare. */
    SEEN_EXPIRED,    /* The job was red, and its log is gone. */
    SEEN_UNREADABLE, /* The job was red, and its log is absent or cut short. */
    SEEN_PENDING,    /* The job has not finished. */
    SEEN_UNREAD,     /* The job may have been red, but reading had stopped. */
    SEEN_COUNT,
} Seen;

/* All is borrowed, and the texts may be NULL. */
typedef struct {
    Seen seen;
    const WorkflowRun *run;
    const char *runner, *gpu, *driver;
} PastRun;

typedef struct {
    PastRun own;                    /* the failed job; SEEN_BOTH if another attempt passed */
    bool on_branch;                 /* It tested the branch itself, and not a change to it. */
    const PastRun *earlier, *later; /* The newest is first in each. */
    guint count, later_count;
    bool later_lack_change; /* The change had surely not been merged before any later run. */
    bool of_other_changes; /* The runs are of other people's pull requests, and not the branch's. */
    bool cut_short;        /* The list of earlier runs could not be read. */
} FailureHistory;

typedef struct {
    TriageStatus status;
    gint64 seen, runs; /* earlier runs with this failure, and with this test */
    gint64 unread;     /* more that may have the failure, but cannot tell */
    char *last_good, *first_bad;
    bool suspect; /* The change under test may have caused it. */
    char *reason;
    GStrv notes;

    /* triage_status_judge leaves the rest to its caller. */
    char *test; /* NULL when the job failed outside any test */
    char *job, *url;
    Failure failure;
    GPtrArray *issues; /* KnownIssues */
    char *bisect;      /* a shell command that finds the commit between the two above */
} TriagedFailure;
SCHEMA_DECLARE(TriagedFailure, triaged_failure)

TriagedFailure *triage_status_judge(const FailureHistory *history);

bool seen_is_failure(Seen seen);
