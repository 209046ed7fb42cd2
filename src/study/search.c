#include "study/search.h"

#include "result/rate.h"

/* The untried candidate nearest to the middle, or 0 when there is none. */
static guint next_candidate(const BoundarySearch *search, const bool *skipped)
{
    guint likely = search->likely_bad;
    if (likely > search->last_good && likely < search->first_bad && !skipped[likely])
        return likely;
    guint middle = search->last_good + (search->first_bad - search->last_good) / 2;
    for (guint offset = 0; offset < search->first_bad - search->last_good; offset++) {
        if (offset < middle - search->last_good && !skipped[middle - offset])
            return middle - offset;
        if (offset && middle + offset < search->first_bad && !skipped[middle + offset])
            return middle + offset;
    }
    return 0;
}

static bool check_ends(BoundarySearch *search, GError **error)
{
    if (!search->oracle(search->first_bad, search->most_runs, SEARCH_RATE_FAILURES, &search->rate,
                        search->data, error))
        return false;
    if (!search->rate.reproductions) {
        search->end = SEARCH_BAD_END_PASSES;
        if (search->rate.skipped)
            search->end = SEARCH_BAD_END_SKIPPED;
        return true;
    }
    /* Only "good" can be wrong, by luck. The risk is shared out among the steps that might say it.
     */
    double risk = (1 - search->confidence) / (g_bit_storage(search->count - 1) + 1);
    search->runs_per_step = rate_passes_needed(search->rate.reproductions, search->rate.runs, risk);
    TrialRuns good = {0};
    if (!search->oracle(0, search->runs_per_step, 1, &good, search->data, error))
        return false;
    if (good.reproductions)
        search->end = SEARCH_GOOD_END_FAILS;
    else if (good.skipped)
        search->end = SEARCH_GOOD_END_SKIPPED;
    else
        search->end = SEARCH_FOUND;
    return true;
}

bool search_run(BoundarySearch *search, GError **error)
{
    search->last_good = 0;
    search->first_bad = search->count - 1;
    if (!check_ends(search, error))
        return false;
    if (search->end != SEARCH_FOUND)
        return true;

    g_autofree bool *skipped = g_new0(bool, search->count);
    for (guint index = next_candidate(search, skipped); index;
         index = next_candidate(search, skipped)) {
        TrialRuns trial = {0};
        if (!search->oracle(index, search->runs_per_step, 1, &trial, search->data, error))
            return false;
        if (trial.reproductions)
            search->first_bad = index;
        else if (trial.skipped)
            skipped[index] = true;
        else
            search->last_good = index;
    }
    if (search->first_bad - search->last_good > 1)
        search->end = SEARCH_RANGE;
    return true;
}

bool search_has_boundary(const BoundarySearch *search)
{
    return search->end == SEARCH_FOUND || search->end == SEARCH_RANGE;
}

guint search_steps_left(const BoundarySearch *search, guint index)
{
    guint between = search->first_bad - search->last_good - 1;
    guint ends = index == search->count - 1 ? 2 : index == 0;
    return ends + (between ? g_bit_storage(between) : 0);
}
