/* A bisector searches one list of candidates, by replaying at those that search.h asks about. It
 * writes each step into its journal, and never takes a step twice. */
#pragma once

#include "replay/replay.h"
#include "study/bisection.h"
#include "study/search.h"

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
