/* These are the ways in which cirepro shows what it found. Every one is drawn from results alone.
 */
#pragma once

#include "device/probe.h"
#include "job/job.h"
#include "study/bisect.h"
#include "study/comparison.h"
#include "study/explain.h"
#include "study/provoke.h"
#include "triage/triage.h"

/* These print to standard output. */
void report_job(const Job *job);
void report_triage(const Triage *triage);
void report_result(const Result *result);
void report_comparison(const Comparison *comparison);
void report_explanation(const Explanation *explanation);
void report_provocation(const Provocation *provocation);
void report_bisection(const Bisection *bisection);

/* These return a whole file. A single result is a comparison with one cell. */
char *report_markdown(const Comparison *comparison);
char *report_html(const Comparison *comparison);
char *report_junit(const Comparison *comparison);
char *report_triage_markdown(const Triage *triage);
char *report_explanation_markdown(const Explanation *explanation, const Recipe *recipe);
char *report_bisection_markdown(const Bisection *bisection, const Recipe *recipe);

/* Returns the first cell with the weightiest verdict, which a report shows in full. */
const Result *report_deciding_cell(const Comparison *comparison);
