/* The parts that a comment and a bug report share. Each adds whole paragraphs. */
#pragma once

#include "report/report.h"

void markdown_add_matrix(GString *out, const Comparison *comparison);
void markdown_add_result(GString *out, const Result *result);
void markdown_add_explanation(GString *out, const Explanation *explanation);
void markdown_add_bisection(GString *out, const Bisection *bisection);
void markdown_add_triage(GString *out, const TriagedFailure *triaged);

/* Adds what the test printed here, if it failed. */
void markdown_add_output(GString *out, const TestResult *test);

/* Adds the recipe, and the command that replays it with any options that were typed. Where that
 * would not fit in a post beside `other_bytes` of text, it keeps fewer failures. */
void markdown_add_recipe(GString *out, const Findings *findings, char *const *typed,
                         gsize other_bytes);

/* A copy that owns its members, and holds nothing private. */
typedef Findings ScrubbedFindings;
ScrubbedFindings findings_scrub(const Findings *found);
void scrubbed_findings_clear(ScrubbedFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScrubbedFindings, scrubbed_findings_clear)
