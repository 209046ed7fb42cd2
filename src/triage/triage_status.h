/* The status of a failure says whether it is new, old or flaky. It is a pure function of what the
 * earlier runs showed. */
#pragma once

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

/* This is what one run says about one failure. */
typedef enum {
    SEEN_NOTHING, /* The test did not run. */
    SEEN_PASS,
    SEEN_SAME,
    SEEN_BOTH,    /* It failed like this in one attempt, and passed in another. */
    SEEN_OTHER,   /* The test failed in another way. */
    SEEN_UNCLEAR, /* The test failed, but the logs show too little to compare. */
    SEEN_EXPIRED, /* The job was red, and its log is gone. */
    SEEN_UNREAD,  /* The job may have been red, but reading had stopped. */
    SEEN_COUNT,
} Seen;

/* Its texts are borrowed, and all but the commit may be NULL. */
typedef struct {
    Seen seen;
    const char *commit;
    const char *runner, *gpu, *driver;
} PastRun;

typedef struct {
    PastRun own;    /* This is the job in sought. It is SEEN_BOTH if another attempt passed. */
    bool on_branch; /* It tested the branch itself, and not a change to it. */
    const PastRun *earlier; /* The newest is first. */
    guint count;
    bool cut_short; /* The list of runs itself could not be read. */
} FailureHistory;

typedef struct {
    TriageStatus status;
    gint64 seen, runs; /* These count earlier runs: with this failure, and with this test. */
    char *last_good, *first_bad;
    bool suspect; /* The change under test may have caused it. */
    char *reason;
    GStrv notes;

    /* triage_status_judge leaves the rest to its caller. */
    char *test; /* This is NULL when the job failed outside any test. */
    char *job, *url;
    Failure failure;
    GPtrArray *issues; /* This holds KnownIssues. */
    char *bisect;      /* This shell command finds the commit between the two above. */
} TriagedFailure;
SCHEMA_DECLARE(TriagedFailure, triaged_failure)

TriagedFailure *triage_status_judge(const FailureHistory *history);

bool seen_is_failure(Seen seen);
