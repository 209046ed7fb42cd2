/* A bug report tells all that is known of one failure, in the fields of upstream's form. */
#pragma once

#include "report/report.h"

typedef struct {
    char *text; /* This is the whole report, in Markdown. */
    char *link; /* This opens the form filled in. It is NULL when the repository is unknown. */
} Issue;

/* The findings must have a recipe and a failure. */
Issue *issue_new(const Findings *found);
void issue_free(Issue *issue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Issue, issue_free)
