/* A hunt looks for conditions under which a failure shows. This module holds what every such search
 * shares: its trials, its budget, and the proof that a condition is the cause and not luck. */
#pragma once

#include "recipe/factor.h"
#include "replay/replay.h"
#include "result/rate.h"

typedef struct {
    const Recipe *recipe;
    const Overrides *plain; /* Every trial adds its conditions to these. */
    const Result *alone;    /* This is the result without any. */
    double deadline;        /* It is a time of clock_seconds(), or 0 for none. */
    gint64 runs;            /* A cheap trial has this many. */
    GPtrArray *tried;       /* These Settings did not bring it out, */
    GPtrArray *untried;     /* and there was no time for these. Both lists are borrowed. */

    gint64 trials;
    Tally without;

    /* These are set once conditions have been found, and belong to the hunt. */
    Overrides *found;
    Result *shown;
    Setting *condition;
} ConditionSearch;

void condition_search_clear(ConditionSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConditionSearch, condition_search_clear)

/* An attempt is one guess at the conditions. */
typedef struct {
    Setting name;
    const Overrides *conditions;
    gint64 runs;
    bool controlled; /* It is discarded if it also breaks a test that passed in CI. */
} ConditionTry;

/* Tries the guess, unless the hunt is over, and records what came of it. */
bool condition_search_attempt(ConditionSearch *search, const ConditionTry *attempt, GError **error);

/* Tries each kind of noise, and then the other devices. */
bool condition_search_in_noise(ConditionSearch *search, GError **error);

/* Replays once more, and stops early at `enough` failures. */
Result *condition_search_trial(ConditionSearch *search, const Overrides *conditions, gint64 runs,
                               gint64 enough, GError **error);

bool condition_search_has_time(const ConditionSearch *search);

/* Tells whether a result has the failure more often than luck would give without conditions. */
bool condition_search_beats_luck(const ConditionSearch *search, const Result *result);

Tally result_tally(const Result *result);

/* The selectors of the devices that a result did not use. */
GStrv other_devices_than(const Result *result);
