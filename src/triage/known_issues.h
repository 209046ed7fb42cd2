/* The issues on GitHub that name a failing test. */
#pragma once

#include "failure/failure.h"

typedef struct {
    gint64 number;
    char *url, *title;
    bool open;
    bool same_failure; /* Its text shows this very failure. */
} KnownIssue;
SCHEMA_DECLARE(KnownIssue, known_issue)

/* Returns KnownIssues: those with the same failure first, then open ones, then newer ones. */
GPtrArray *known_issues_find(const char *repository, const Failure *failure, GError **error);
