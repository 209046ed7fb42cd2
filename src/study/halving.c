#include "study/halving.h"

/* Most failures need no more than this many items. */
#define USUAL 2

Halving halving_start(guint count, guint suspects)
{
    return (Halving){count, suspects, .open = count};
}

/* The trials that choose among the numbers from 0 to the highest. */
static guint depth(guint highest)
{
    return highest ? g_bit_storage(highest) : 0;
}

guint halving_trials_left(const Halving *search)
{
    guint open = search->open;
    guint trials = depth(open - search->floor) + 1;
    if (!search->held && open)
        trials = depth(MAX(open - search->floor, 2) - 1) + depth(open - 1) + 1;
    else if (search->held == USUAL && !search->floor)
        trials = 1;
    else if (search->held > USUAL)
        trials = open;
    return MIN(trials, open);
}

/* Whether a trial that may teach nothing still leaves the search within its usual cost. */
static bool can_gamble(const Halving *search)
{
    return search->trials + depth(search->open) + 1 < USUAL * depth(search->count - 1) + 1;
}

guint halving_cut(const Halving *search)
{
    /* Where many are needed, a search for each costs more than taking them one at a time. */
    if (search->held > USUAL)
        return search->open - 1;
    guint unsuspected = search->count - search->suspects;
    if (!search->trials && search->suspects && search->suspects <= search->count / 2)
        return unsuspected;
    if (search->held == USUAL && !search->floor)
        return 0;
    if (search->held && !search->floor && can_gamble(search))
        return unsuspected < search->open ? unsuspected : 0;
    return (search->floor + search->open) / 2;
}

bool halving_record(Halving *search, guint cut, bool shows)
{
    search->trials++;
    if (shows)
        search->open = cut;
    else
        search->floor = cut + 1;
    if (!search->open || search->floor < search->open)
        return false;
    search->open--;
    search->floor = 0;
    search->held++;
    return true;
}
