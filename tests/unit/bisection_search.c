#include "check.h"
#include "result/rate.h"
#include "study/search.h"

typedef struct {
    GRand *random;
    guint culprit;
    double rate;
    guint64 skipped; /* one bit for each of the first candidates */
} Simulation;

static bool simulate(guint index, gint64 runs, gint64 enough, TrialRuns *trial, void *data,
                     G_GNUC_UNUSED GError **error)
{
    Simulation *simulation = data;
    *trial = (TrialRuns){.skipped = index < 64 && (simulation->skipped >> index & 1)};
    for (; !trial->skipped && trial->runs < runs && trial->reproductions < enough; trial->runs++)
        trial->reproductions +=
            index >= simulation->culprit && g_rand_double(simulation->random) < simulation->rate;
    return true;
}

static BoundarySearch search_in(Simulation *simulation, guint count)
{
    BoundarySearch search = {.count = count,
                             .confidence = 0.95,
                             .most_runs = SEARCH_RATE_RUNS,
                             .oracle = simulate,
                             .data = simulation};
    assert_true(search_run(&search, NULL));
    return search;
}

TEST(a_fault_that_shows_one_time_in_five_is_found)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int right = 0;
    for (int trial = 0; trial < 1000; trial++) {
        Simulation simulation = {random, (guint)g_rand_int_range(random, 1, 200), 0.2, 0};
        BoundarySearch search = search_in(&simulation, 200);
        right += search.end == SEARCH_FOUND && search.first_bad == simulation.culprit;
    }
    print_message("right in %d of 1000 trials\n", right);
    assert_in_range(right, 950, 1000);
}

TEST(every_pattern_of_skips_gives_the_tightest_range)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint culprit = 1; culprit < 10; culprit++) {
        for (guint64 skipped = 0; skipped < 512; skipped += 2) {
            BoundarySearch search = search_in(&(Simulation){random, culprit, 1, skipped}, 10);
            guint first_bad = culprit;
            guint last_good = culprit - 1;
            while (skipped >> first_bad & 1)
                first_bad++;
            while (skipped >> last_good & 1)
                last_good--;
            assert_int_equal(search.first_bad, first_bad);
            assert_int_equal(search.last_good, last_good);
            assert_int_equal(search.end, first_bad - last_good == 1 ? SEARCH_FOUND : SEARCH_RANGE);
        }
    }
}

TEST(wrong_ends_are_named)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    assert_int_equal(search_in(&(Simulation){random, 0, 1, 0}, 5).end, SEARCH_GOOD_END_FAILS);
    assert_int_equal(search_in(&(Simulation){random, 9, 1, 0}, 5).end, SEARCH_BAD_END_PASSES);
    assert_int_equal(search_in(&(Simulation){random, 2, 1, 1}, 5).end, SEARCH_GOOD_END_SKIPPED);
    assert_int_equal(search_in(&(Simulation){random, 2, 1, 16}, 5).end, SEARCH_BAD_END_SKIPPED);
}

TEST(intervals_are_the_exact_ones)
{
    const struct {
        gint64 failures, runs;
        double low, high;
    } cases[] = {
        {0, 30, 0, 0.0950},  {1, 10, 0.0025, 0.4450},   {5, 10, 0.1871, 0.8129},
        {10, 10, 0.6915, 1}, {20, 100, 0.1267, 0.2918},
    };
    EACH_CASE (row, cases) {
        assert_float_equal(rate_interval(row->failures, row->runs).low, row->low, 1e-4);
        assert_float_equal(rate_interval(row->failures, row->runs).high, row->high, 1e-4);
    }
    assert_int_equal(rate_passes_to_trust_fix(10, 10), 3);
    assert_int_equal(rate_passes_to_trust_fix(3, 10), 21);
    assert_float_equal(rate_chance_of_hiding(10, 10, 1), 1.0 / 12, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_that_shows_one_time_in_five_is_found),
        cmocka_unit_test(every_pattern_of_skips_gives_the_tightest_range),
        cmocka_unit_test(wrong_ends_are_named), cmocka_unit_test(intervals_are_the_exact_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
