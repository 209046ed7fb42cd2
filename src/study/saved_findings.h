/* A dossier holds all that this user has found out about one failure. Each study leaves its finding
 * in the state directory, so that a later bug report can tell them together. */
#pragma once

#include "study/bisect.h"
#include "study/comparison.h"
#include "study/explain.h"
#include "triage/triage_status.h"

/* It owns the findings, and each is NULL until its command has found something. */
typedef struct {
    const Recipe *recipe;
    const Failure *failure;
    TriagedFailure *triaged;
    Comparison *matrix;
    Explanation *explanation;
    Bisection *bisection;
} SavedFindings;

SavedFindings *saved_findings_open(const Recipe *recipe, const Failure *failure);
void saved_findings_free(SavedFindings *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SavedFindings, saved_findings_free)

/* Each of these replaces the earlier finding of its kind. A failure to write is ignored, because
 * the command has shown its finding anyway. */
void saved_findings_keep_triage(const TriagedFailure *triaged);
void saved_findings_keep_matrix(const Recipe *recipe, const Comparison *matrix);
void saved_findings_keep_explanation(const Recipe *recipe, const Failure *failure,
                                     const Explanation *explanation);
void saved_findings_keep_bisection(const Recipe *recipe, const Failure *failure,
                                   const Bisection *bisection);
