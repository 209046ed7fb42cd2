/* The ways in which one replay departs from its recipe. The user typed them, or a study chose them,
 * so they are trusted. */
#pragma once

#include "recipe/recipe.h"

/* Where the toolchain comes from. */
typedef enum {
    FROM_ANY,
    FROM_ARTIFACT,
    FROM_NIGHTLY,
    FROM_SOURCE,
    FROM_OVERLAY,
    FROM_STEPS, /* The options turn this into RUNG_STEPS. */
    FROM_COUNT
} Origin;
extern const char *const origin_names[FROM_COUNT];

/* How much of CI's command a replay runs. Each rung includes those below it. */
typedef enum {
    RUNG_UNSET,   /* as the next, but a replay of CI's own tree may climb */
    RUNG_TEST,    /* each test alone, on one device */
    RUNG_DEVICES, /* with all the devices that CI's tests saw */
    RUNG_BINARY,  /* among the other cases of its binary or shard */
    RUNG_TARGET,  /* through CI's check target, or its whole run of ctest or lit */
    RUNG_STEPS,   /* by the job's own scripts, from its checkouts on */
    RUNG_COUNT
} Rung;
extern const char *const rung_names[RUNG_COUNT];

typedef enum {
    PURPOSE_VERDICT,
    PURPOSE_TRIAL,  /* The caller holds a failing side of its own, so a pass needs no proof. */
    PURPOSE_SEARCH, /* a trial whose neighbours are guesses, so that some may be unable to run */
    PURPOSE_SHELL,
    PURPOSE_DEBUGGER, /* A lit test is compiled with -g. */
} Purpose;

/* What cirepro itself asks of a replay. Nobody can type it, and no recipe holds it. */
typedef struct {
    /* These go with a cell to another process. */
    bool survey;           /* Only the devices that could run the tests are listed. */
    bool toolchain_varied; /* The toolchain is what a study compares, so no other may stand in. */
    bool yes_typed;        /* A study's `yes` covers only the commits that it asked about. */
    bool steps_typed;      /* Only then may CI's steps run with no sandbox or container. */
    GStrv unverified;      /* overrides from a recipe that the profile does not know */
    gint64 enough;         /* Repeats stop at this many failures, unless it is 0. */

    /* These stay in this process, and are borrowed. */
    Purpose purpose;
    bool own_build;       /* The code under test is built here, even if a prebuilt copy would do. */
    const char *nightly;  /* the tag of the one that was built from `rev` */
    const char *compiled; /* a directory where a study's replays share their compiled tests */

    /* So are these, by which the proof of a fix makes its two sides alike. */
    const char *tree;             /* git's id of the tree to test, whatever the edits give now */
    bool confined;                /* It runs in the sandbox even if it is trusted. */
    char *const *overlay_parts;   /* An overlay rebuilds exactly these, whatever has changed. */
    char *const *broken_controls; /* The change broke these, so they say nothing of the set-up. */
    bool unnarrowed; /* CI's failed step runs whole, for the sake of its other tests. */
    gint64 least_runs;
    gint64 whole_run_seconds;  /* limits a run of many tests that CI's log gives no time for */
    double least_runs_seconds; /* None of those starts after so long, unless it is 0. */
} ReplayMode;

/* Each member but the last is an option, with a row in factor_table.c. */
typedef struct {
    Conditions conditions; /* first, so that the two share that table */
    bool alone;            /* The recipe's neighbours are left out. */

    char *source;
    char *rev;
    char *patch;
    bool working_tree;
    char *build;     /* the user's own build tree, which implies the working tree of its clone */
    bool keep_tests; /* A standalone suite's tests stay those of the recipe's commit. */

    char *toolchain;
    Origin from;
    char *compiler;
    GStrv options; /* configure options to add, */
    GStrv without; /* and the names of those to remove */
    gint64 jobs;

    GStrv environment;
    GStrv unset; /* variables, and lit's parameters as lit.NAME */
    char *device;
    char *driver;
    char *simulate; /* a GPU's architecture, as typed */
    bool container;
    GStrv checks;
    gint64 emulate_devices;
    KernelCache kernel_cache;
    double timeout;

    Rung rung;
    gint64 repeat;
    bool until_fail;
    gint64 stress;
    double budget;

    bool exact;
    bool no_sandbox;
    bool yes;

    ReplayMode mode;
} Overrides;
SCHEMA_DECLARE(Overrides, overrides)

/* Whether the tree to test may be another than the recipe's. */
static inline bool overrides_name_a_tree(const Overrides *overrides)
{
    return overrides->rev || overrides->patch || overrides->working_tree;
}

static inline bool overrides_are_for_trial(const Overrides *overrides)
{
    return overrides->mode.purpose == PURPOSE_TRIAL || overrides->mode.purpose == PURPOSE_SEARCH;
}

/* Whether the user gets a shell or a debugger where the test ran, and so may change anything. */
static inline bool overrides_are_for_visit(const Overrides *overrides)
{
    return overrides->mode.purpose == PURPOSE_SHELL || overrides->mode.purpose == PURPOSE_DEBUGGER;
}
