/* Finds the few items of a list that a failure needs, where each trial is dear. A trial keeps the
 * start of the list, and the items that are already held. A binary search finds the last item that
 * cannot go, and then begins again before it. Two among 16 take at most 9 trials. It does no I/O.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint count;
    guint suspects; /* The failure is thought to need one of the last so many. */

    guint open;  /* The first so many are not settled yet. At 0 the search is over. */
    guint floor; /* With fewer of those, the failure did not show. */
    guint held, trials;
} Halving;

Halving halving_start(guint count, guint suspects);

/* How many of the open items the next trial keeps. */
guint halving_cut(const Halving *search);

/* Returns whether that settles an item as held. Its index is then `open`, and the last trial in
 * which the failure did not show lacked only it, of all that had not been dropped. */
bool halving_record(Halving *search, guint cut, bool shows);

/* The trials to come if two items are needed, the next included. */
guint halving_trials_left(const Halving *search);
