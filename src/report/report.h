/* Every way in which cirepro shows what it found. */
#pragma once

#include "device/probe.h"
#include "job/job.h"
#include "study/bisect.h"
#include "study/comparison.h"
#include "study/explain.h"

/* These print to standard output. */
void report_job(const Job *job);
void report_result(const Result *result);
void report_comparison(const Comparison *comparison);
void report_explanation(const Explanation *explanation);
void report_bisection(const Bisection *bisection);

/* These return a whole file. A single result is a comparison with one cell. */
char *report_markdown(const Comparison *comparison);
char *report_html(const Comparison *comparison);
char *report_junit(const Comparison *comparison);
