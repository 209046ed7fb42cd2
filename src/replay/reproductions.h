/* What this machine has seen of each of CI's failures. It is kept in the cache, so that a loop of
 * edits runs the unchanged tree once. */
#pragma once

#include "recipe/overrides.h"
#include "result/result.h"

/* One test's runs under one set of conditions. */
typedef struct {
    char *test, *signature;
    char *device, *build; /* where it ran, and on what kind of build */
    Rung rung;
    char *overlay_base;
    bool changed;       /* It was not CI's tree, so it only settles doubts. */
    bool untrusted;     /* Nor was it verified, so it settles none for verified code. */
    bool needs_sandbox; /* CI's own code runs only there, so a change must too. */
    GStrv users_trees;  /* It failed in the user's own build tree, while that held one of these. */
    char *other_compiler; /* the host compiler, where that was not CI's */
    gint64 runs, reproductions;
    char *place;  /* of the failure here */
    GStrv doubts; /* in spite of which it failed */
} Reproduction;
SCHEMA_DECLARE(Reproduction, reproduction)

/* All that is remembered of one recipe's job. */
typedef struct Reproductions Reproductions;
Reproductions *reproductions_load(const Recipe *recipe, const Overrides *overrides);
void reproductions_free(Reproductions *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reproductions, reproductions_free)

/* Adds a replay's runs to those of the same conditions. It is only a cache, so it cannot fail. */
void reproductions_remember(const Recipe *recipe, const Overrides *overrides, const Result *result);

/* Lifts the doubts in spite of which each failure has shown here, under any conditions. */
void reproductions_lift_doubts(const Reproductions *known, Result *result);

/* These lend what they return, which is NULL unless the unchanged tree has failed here under the
 * overrides that were loaded. The first goes by the test's device and kind of build. The second is
 * for before those are known, and takes the rarest failure. */
const Reproduction *reproductions_find(const Reproductions *known, const Result *result,
                                       const TestResult *test);
const Reproduction *reproductions_guess(const Reproductions *known, const Failure *failure);

/* The user's own build cannot go back to the unchanged tree. So its passes are held against a
 * failure in that same build, whichever tree it held then. Failing that, one of the unchanged tree
 * in any build of ours will do, if the user's has CI's options and that build's compiler. */
const Reproduction *reproductions_find_for_users_build(const Reproductions *known,
                                                       const Result *result,
                                                       const TestResult *test);

/* The lowest rung on which the unchanged tree has failed here, under any overrides, if any. */
Rung reproductions_rung(const Reproductions *known, const Failure *failure);

/* Whether the test has failed on the base of the result's overlay, under any overrides. */
bool reproductions_on_base(const Reproductions *known, const Result *result,
                           const TestResult *test);

/* Changes when this machine's libraries or variables, or the compiler, may have. */
char *machine_fingerprint(const Overrides *overrides);
