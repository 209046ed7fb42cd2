/* A bisection is the record of a search for the first bad commit or toolchain: its steps so far,
 * and at the end its answer. It is also the journal from which an interrupted search resumes. */
#pragma once

#include "recipe/overrides.h"
#include "replay/replay.h"
#include "study/search.h"

typedef enum { MARK_SKIP, MARK_GOOD, MARK_BAD, MARK_COUNT } BisectMark;
extern const char *const bisect_mark_names[MARK_COUNT];

typedef struct {
    char *candidate;
    BisectMark mark;
    gint64 runs, reproductions;
    bool prebuilt;
    char *reason;
} BisectStep;
SCHEMA_DECLARE(BisectStep, bisect_step)

typedef struct {
    char *first_bad; /* This is NULL when it is not known, and `reason` says why. */
    char *subject, *last_good;
    GStrv range; /* When skipped steps hide the first bad one, it is among these. */
    char *reason;
    double confidence;
    gint64 runs_per_step;
    GPtrArray *steps;
    Rung rung;      /* on which the failure showed */
    GStrv reverted; /* These brought the failure too, but were undone before the bad end. */
    Failure held;   /* This failure counted as bad. */
} Bisection;
SCHEMA_DECLARE(Bisection, bisection)

/* Returns the step that was taken at a candidate, or NULL. */
const BisectStep *bisection_step_at(const Bisection *bisection, const char *candidate);

/* A bisector searches one list of candidates, by replaying at those that search.h asks about. It
 * writes each step into its journal, and never takes a step twice. */
typedef struct {
    Recipe *recipe; /* It is narrowed to one failure once that has reproduced. */
    const Overrides *overrides;
    double confidence;
    Bisection *bisection;
    const char *journal_path;
} Bisector;

typedef enum { CANDIDATE_COMMITS, CANDIDATE_TOOLCHAINS, CANDIDATE_NIGHTLIES } CandidateKind;

typedef struct {
    CandidateKind kind;
    GStrv names;   /* The oldest is first. */
    GStrv commits; /* Each nightly was built from the commit at its own index. */
} CandidateList;

void candidate_list_clear(CandidateList *candidates);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CandidateList, candidate_list_clear)

/* Fills in *search with what was found. */
bool bisector_search(const Bisector *bisector, const CandidateList *candidates,
                     BoundarySearch *search, GError **error);

/* Asks about one candidate outside a search. */
bool bisector_try(const Bisector *bisector, const CandidateList *candidates, guint index,
                  gint64 runs, TrialRuns *answer, GError **error);
