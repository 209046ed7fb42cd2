/* Once a failure shows, this module takes CI's settings away one at a time, and sorts them into
 * those that the failure needs and those that it does not. */
#pragma once

#include "study/explanation.h"

typedef struct {
    Recipe *recipe;
    const Profile *profile;
    Overrides *current; /* The failure shows under these. What it does not need is taken out. */
    Result *first;      /* This result showed it, or else is the first of all. */
    Explanation *explanation;
    bool varied_overlay; /* Some option was varied for the runtime alone. */
    double deadline;     /* It is a time of clock_seconds(), or 0 for none. */
    double seconds[2];   /* The latest trial took this long, without a rebuild and with one. */
} Explainer;

/* Replays once, within what is left of the budget. */
Result *explainer_trial(Explainer *explainer, Overrides *trial, bool rebuild, GError **error);

/* Fills in the explanation's lists, and leaves in `current` only what is needed. */
bool explainer_eliminate(Explainer *explainer, GError **error);
