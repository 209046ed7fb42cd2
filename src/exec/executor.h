/* An executor's members, private to this folder. */
#pragma once

#include "base/sandbox.h"

#define REFUSALS_FILE "refusals.txt" /* among the logs */

struct Executor {
    char *directory; /* for the logs */
    char *work;      /* for the files that steps read and write; may be the same */
    GStrv environment;
    char *identity;
    Sandbox *sandbox; /* lists what is shared, even where its kind is SANDBOX_NONE */
    char *spared;     /* see exec_spare */
    GStrv set_aside;  /* the paths that were moved from there */
    GStrv scratch;    /* directories that go with the executor */
    GString *script;  /* borrowed; NULL unless the run is dry */
    char *engine;     /* podman or docker; NULL unless the steps run in a container */
    GStrv engine_options;
    char *image;
    bool untrusted;
    bool was_offline; /* Some step has run without the network. */
    guint steps;      /* so far, to number their logs */
};
