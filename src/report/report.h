/* The ways in which cirepro shows what it found. Every one is drawn from results alone. */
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

/* What a comment or a bug report tells. Each member is borrowed, and may be NULL. */
typedef struct {
    const Recipe *recipe;       /* with the options that it ran with */
    const Overrides *overrides; /* as typed, which shows the secrets to hide */
    const Failure *failure;     /* the one of the recipe's that the post is about */
    const Result *result;       /* a replay of it */
    const Comparison *matrix;
    const Explanation *explanation;
    const Bisection *bisection;
    const TriagedFailure *triaged;
} Findings;

/* These return a whole file for other people, with none of the user's paths, names or secrets. A
 * single result is a comparison with one cell. Markdown fits in a post on GitHub. */
char *report_comment(const Findings *found);
char *report_triage_markdown(const Triage *found);
char *report_html(const Comparison *found);
char *report_junit(const Comparison *found);

/* Does the same for a bug report, whose findings must have a recipe and a failure. Where the
 * repository is known, it sets *link to an address that opens upstream's form filled in. */
char *report_issue(const Findings *found, char **link);
