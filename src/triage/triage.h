/* Triage says of each failure in CI whether it is new, old or flaky. It reads earlier runs of the
 * same jobs on the base branch, and builds nothing. */
#pragma once

#include "triage/triage_status.h"

typedef struct {
    const char *log; /* a URL, a file or "-" */
    const char *job; /* NULL, like the next two, when not given */
    const char *branch;
    char *const *tests;
    guint history; /* the most earlier runs of a workflow to read */
    double budget; /* in seconds, or 0 for none */
} TriageRequest;

typedef struct {
    char *repository, *branch;
    bool of_change;      /* The jobs tested a pull request, and not the branch itself. */
    GPtrArray *failures; /* TriagedFailures */
    char *cut_short;     /* why not all was read, or NULL */
    GStrv notes;
} Triage;
SCHEMA_DECLARE(Triage, triage)

Triage *triage_run(const TriageRequest *request, GError **error);

/* Says whether any failure got a status other than unknown. */
bool triage_answers(const Triage *triage);
