/* These are the parts that a comment and a bug report share. Each adds whole paragraphs. */
#pragma once

#include "report/report.h"

void markdown_add_matrix(GString *out, const Comparison *comparison);
void markdown_add_result(GString *out, const Result *result);
void markdown_add_explanation(GString *out, const Explanation *explanation);
void markdown_add_bisection(GString *out, const Bisection *bisection);
void markdown_add_triage(GString *out, const TriagedFailure *triaged);

/* Adds what the test printed here, if it failed. */
void markdown_add_output(GString *out, const TestResult *test);

/* Adds the text of a recipe, and the command that replays it, with any options that were typed. */
void markdown_add_recipe(GString *out, const char *recipe, char *const *typed);
