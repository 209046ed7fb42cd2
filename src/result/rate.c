#include "result/rate.h"

#include "base/limits.h"
#include "base/text.h"

#include <math.h>

static double log_beta(double a, double b)
{
    return lgamma(a) + lgamma(b) - lgamma(a + b);
}

static double chance_of_at_most(gint64 failures, double runs, double rate)
{
    double sum = 0;
    for (gint64 i = 0; i <= failures; i++) {
        double k = (double)i;
        sum += exp(k * log(rate) + (runs - k) * log1p(-rate) - log_beta(k + 1, runs - k + 1)) /
               (runs + 1);
    }
    return sum;
}

/* Returns the rate at which that chance, which falls as the rate grows, has this value. */
static double solve(gint64 failures, gint64 runs, double chance)
{
    Interval range = {0, 1};
    for (int i = 0; i < 40; i++) {
        double middle = (range.low + range.high) / 2;
        if (chance_of_at_most(failures, (double)runs, middle) > chance)
            range.low = middle;
        else
            range.high = middle;
    }
    return range.low;
}

Interval rate_interval(gint64 failures, gint64 runs)
{
    double risk = 1 - RATE_CONFIDENCE;
    if (!runs)
        return (Interval){0, 1};
    if (!failures)
        return (Interval){0, solve(0, runs, risk)};
    Interval interval = {solve(failures - 1, runs, 1 - risk / 2), 1};
    if (failures < runs)
        interval.high = solve(failures, runs, risk / 2);
    return interval;
}

double rate_chance_of_hiding(gint64 failures, gint64 runs, gint64 passes)
{
    double a = (double)failures + 1;
    double b = (double)(runs - failures) + 1;
    return exp(log_beta(a, b + (double)passes) - log_beta(a, b));
}

gint64 rate_passes_needed(gint64 failures, gint64 runs, double risk)
{
    gint64 passes = 1;
    while (passes < LIMIT_REPEATS && rate_chance_of_hiding(failures, runs, passes) > risk)
        passes++;
    return passes;
}

gint64 rate_passes_to_trust_fix(gint64 failures, gint64 runs)
{
    return rate_passes_needed(failures, runs, 0.01);
}

static double log_choose(gint64 all, gint64 chosen)
{
    return lgamma((double)all + 1) - lgamma((double)chosen + 1) -
           lgamma((double)(all - chosen) + 1);
}

double rate_chance_of_luck(Tally with, Tally without)
{
    gint64 failures = with.failures + without.failures;
    double all_ways = log_choose(with.runs + without.runs, failures);
    double chance = 0;
    for (gint64 share = with.failures; share <= MIN(failures, with.runs); share++)
        chance += exp(log_choose(with.runs, share) + log_choose(without.runs, failures - share) -
                      all_ways);
    return chance;
}

char *tally_in_words(Tally tally)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " run%s", tally.failures,
                           tally.runs, text_plural(tally.runs));
}
