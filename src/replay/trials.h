/* A trial is a replay that answers a question of cirepro's own. Trials that are run through one
 * Trials share a budget, whichever studies they belong to. */
#pragma once

#include "base/files.h"
#include "recipe/overrides.h"
#include "result/result.h"

typedef Result *ReplayFunction(const Recipe *recipe, const Overrides *overrides, GError **error);

/* How long trials of one kind take. The first is left out, since it fills the caches. */
typedef struct {
    bool prebuilt;
    guint count;
    double seconds;
} TrialPace;

/* The caller sets `replay`, and `budget` if there is one. */
typedef struct {
    ReplayFunction *replay;
    double budget;   /* seconds, from the start of the first trial */
    double deadline; /* a time of clock_seconds(), or 0 */
    gint64 count;
    TrialPace pace;
    char *compiled; /* see trials_share_tests() */
    Lock *in_use;
} Trials;

void trials_clear(Trials *trials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trials, trials_clear)

/* How often a trial runs each test. */
typedef struct {
    gint64 most;
    gint64 enough; /* It stops at this many failures, unless that is 0. */
    bool uncut;    /* It goes on past the deadline, since fewer passes would mislead. */
} Runs;

Result *trials_run(Trials *trials, const Recipe *recipe, const Overrides *overrides, Runs runs,
                   GError **error);

/* Says what is tried next and, once a pace has been measured, how long the trials that are `left`
 * will take. Those include the next. */
void trials_announce(const Trials *trials, const char *what, guint left);

/* Whether the budget has room for something that takes this long. */
bool trials_afford(const Trials *trials, double seconds);

/* From now on, a test that one trial has compiled serves the next. */
bool trials_share_tests(Trials *trials, GError **error);

/* A prebuilt toolchain can differ from a source build for reasons of its own, such as CI's
 * compiler. This repeats a trial from source, and sets *doubt unless the verdict is `prebuilt`. */
bool trials_control(Trials *trials, const Recipe *recipe, const Overrides *overrides, gint64 runs,
                    Verdict prebuilt, char **doubt, GError **error);

/* Narrows a recipe to the test that decided a result. Where CI's log could not identify the
 * failure, the local one takes its place, so that later trials are held to a signature. */
void trial_hold_failure(Recipe *recipe, const Result *reproduced);

/* A text that changes when the toolchain, driver or compiler of the overrides, one of these other
 * toolchains, or this machine's libraries do. Recorded trials hold only while it stays. */
char *trial_state_of_tools(const Overrides *overrides, char *const *toolchains);
