/* A rehearsal runs a bundle as its receiver will: through run.sh, from another directory. */
#pragma once

#include "bundle/failed_test.h"

typedef struct {
    char *scratch;    /* a temporary directory, removed with the rehearsal */
    char *work;       /* where the script worked, inside that */
    int status;       /* of the script */
    bool passed;      /* Every step passed, whatever that proves. */
    char *output;     /* of the step that failed */
    char *conclusion; /* the script's last line */
    double seconds;
} Rehearsal;

/* Returns what a rehearsal sees: the replay's environment, less what the script sets itself and
 * what the receiver will lack. */
GStrv rehearsal_environment(const FailedTest *failed);

/* Returns a sandbox that shows these directories and the machine, but of the replay's files only
 * a pinned build, or NULL if there is none to be had. It makes the scratch directory the
 * environment's home. */
Sandbox *rehearsal_sandbox(const FailedTest *failed, char *const *readable, const char *scratch,
                           GStrv *environment);

Rehearsal *rehearsal_run(const FailedTest *failed, const char *bundle, const char *toolchain,
                         char *const *environment, GError **error);

/* Says whether the script saw the test's failure, and cirepro's own reading agrees. */
bool rehearsal_shows_failure(const Rehearsal *rehearsal, const FailedTest *failed);

void rehearsal_free(Rehearsal *rehearsal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rehearsal, rehearsal_free)
