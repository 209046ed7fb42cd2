/* The search for conditions under which a failure shows, with the proof that one is the cause and
 * not luck. `explain` and `provoke` share it. */
#pragma once

#include "recipe/factor.h"
#include "replay/trials.h"
#include "result/rate.h"

typedef struct {
    Trials *trials;
    const Recipe *recipe;
    const Overrides *plain; /* Every trial adds its conditions to these. */
    const Result *alone;    /* the result without any */
    Tally without;          /* its runs, and any later ones */
    gint64 runs;            /* of a cheap trial */
    GPtrArray *tried;       /* takes the Settings that did not bring it out, */
    GPtrArray *untried;     /* and those for which there was no time */

    /* Owned, and set once conditions have been found. */
    Overrides *found;
    Result *shown;
    Setting *condition;
} ConditionSearch;

void condition_search_clear(ConditionSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConditionSearch, condition_search_clear)

typedef struct {
    Setting name;
    const Overrides *conditions;
    gint64 runs;
    bool controlled; /* It is discarded if it also breaks a test that passed in CI. */
} Guess;

/* Tries the guess, unless the search is over, and records what came of it. */
bool condition_search_attempt(ConditionSearch *search, const Guess *guess, GError **error);

/* Tries the factors' guesses, and then the other devices. */
bool condition_search_in_noise(ConditionSearch *search, GError **error);

Result *condition_search_trial(const ConditionSearch *search, const Overrides *conditions,
                               Runs runs, GError **error);

/* Whether a result has the failure more often than luck would give without conditions. */
bool condition_search_beats_luck(const ConditionSearch *search, const Result *result);

Tally result_tally(const Result *result);

/* The selectors of the devices that a result did not use. */
GStrv other_devices_than(const Result *result);
