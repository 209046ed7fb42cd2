/* Overrides are the ways in which one replay departs from its recipe. The user typed them, or a
 * study chose them, so they are trusted. Each member has a row in factor_table.c. */
#pragma once

#include "recipe/recipe.h"

/* Where the toolchain comes from. The order is that of the choices of --from. */
typedef enum {
    FROM_ANY,
    FROM_ARTIFACT,
    FROM_NIGHTLY,
    FROM_SOURCE,
    FROM_OVERLAY,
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
    RUNG_COUNT
} Rung;
extern const char *const rung_names[RUNG_COUNT];

typedef struct {
    Conditions conditions; /* first, so that the two share one table */
    bool alone;            /* The recipe's neighbours are left out. */

    char *source;
    char *rev;
    char *patch;
    bool working_tree;
    bool keep_tests; /* A standalone suite's tests stay those of the recipe's commit. */

    char *toolchain;
    Origin from;
    char *nightly;  /* This is the tag of the nightly that was built from rev. */
    bool own_build; /* The code under test is built here, even if a prebuilt copy would do. */
    char *compiler;
    GStrv options; /* These configure options are added, */
    GStrv without; /* and those with these names are removed. */
    gint64 jobs;

    GStrv environment;
    GStrv unset; /* These variables are removed; a lit parameter is named lit.NAME. */
    char *device;
    char *driver;
    char *simulate; /* This is the architecture of a GPU for the driver to simulate, as typed. */
    bool container;
    GStrv checks;
    gint64 emulate_devices;
    KernelCache kernel_cache;
    double timeout;

    Rung rung;

    gint64 repeat;
    bool until_fail;
    gint64 stress;
    gint64 enough; /* Repeats stop at this many failures; at 0, they never stop early. */
    double budget;

    bool exact;
    bool no_sandbox;
    bool yes;
    bool yes_typed; /* The user said so. A study's `yes` covers only the commits it asked about. */
    bool toolchain_varied; /* The toolchain is what a study compares, so no other may stand in. */
    bool exploring;        /* The neighbours are only guesses, so some may be unable to run. */
    bool visited;          /* The user opens a shell where the test ran, and may change anything. */
    bool debug_info;       /* A lit test is compiled with -g. */
    char *compiled;   /* The replays of one study share their compiled tests in this directory. */
    GStrv unverified; /* These came from a recipe, and the profile does not know them. */
    bool trial;       /* A study holds its own failing side, so a pass needs no other proof. */
    bool confined;    /* It runs in the sandbox even if it is trusted, as its counterpart did. */
    char *tree;       /* git's id of the tree to test, in place of what the edits give now */
    GStrv overlay_parts;       /* An overlay rebuilds exactly these, whatever has changed. */
    GStrv broken_controls;     /* The change broke these, so they say nothing of the set-up. */
    gint64 least_runs;         /* A proof needs this many runs, */
    double least_runs_seconds; /* but starts none of them after so long, unless that is 0. */
    bool list_earlier;         /* A googletest binary also lists the cases before the failed one. */
    bool survey;               /* The replay only lists the devices that could run the tests. */
} Overrides;
SCHEMA_DECLARE(Overrides, overrides)
