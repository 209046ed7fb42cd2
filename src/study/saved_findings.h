/* What this user has found out about each failure. A study leaves its finding in the state
 * directory, so that a later bug report can tell them together. */
#pragma once

#include "study/comparison.h"
#include "triage/triage_status.h"

/* The failure's saved finding of this schema's type, or NULL. */
void *saved_finding(const Recipe *recipe, const Failure *failure, const Schema *schema);

/* Each of these replaces the earlier finding of its kind. A failure to write is ignored, because
 * the command has shown its finding anyway. */
void saved_findings_keep(const Recipe *recipe, const Failure *failure, const Schema *schema,
                         const void *finding);
void saved_findings_keep_triage(const TriagedFailure *triaged);
void saved_findings_keep_matrix(const Recipe *recipe, const Comparison *matrix);
