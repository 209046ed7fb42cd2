/* The standing of a failure says whether it is new, old or flaky. It is a pure function of what the
 * earlier runs showed. */
#pragma once

#include "job/known_issues.h"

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
    SIGHT_NOTHING, /* The test did not run. */
    SIGHT_PASS,
    SIGHT_SAME,
    SIGHT_BOTH,    /* It failed like this in one attempt, and passed in another. */
    SIGHT_OTHER,   /* The test failed in another way. */
    SIGHT_UNCLEAR, /* The test failed, but the logs show too little to compare. */
    SIGHT_EXPIRED, /* The job was red, and its log is gone. */
    SIGHT_UNREAD,  /* The job may have been red, but reading had stopped. */
    SIGHT_COUNT,
} Sight;

/* Its texts are borrowed, and all but the commit may be NULL. */
typedef struct {
    Sight sight;
    const char *commit;
    const char *runner, *gpu, *driver;
} RunSighting;

typedef struct {
    RunSighting own; /* This is the job in question. It is SIGHT_BOTH if another attempt passed. */
    bool on_branch;  /* It tested the branch itself, and not a change to it. */
    const RunSighting *earlier; /* The newest is first. */
    guint count;
    bool cut_short; /* The list of runs itself could not be read. */
} RunSightings;

typedef struct {
    TriageStatus status;
    gint64 seen, runs; /* These count earlier runs: with this failure, and with this test. */
    char *last_good, *first_bad;
    bool suspect; /* The change under test may have caused it. */
    char *reason;
    GStrv notes;

    /* standing_judge leaves the rest to its caller. */
    char *test; /* This is NULL when the job failed outside any test. */
    char *job, *url;
    Failure failure;
    GPtrArray *issues; /* This holds KnownIssues. */
    char *bisect;      /* This shell command finds the commit between the two above. */
} Standing;
SCHEMA_DECLARE(Standing, standing)

Standing *standing_judge(const RunSightings *sightings);

bool sight_is_failure(Sight sight);
