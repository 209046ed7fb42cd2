#include "study/halving.h"

#include "check.h"

/* The failure needs the items whose bits are set. Returns the trials that it took to find them. */
static guint find(guint count, guint needed, guint suspects)
{
    Halving search = halving_start(count, suspects);
    guint held = 0;
    while (search.open) {
        guint cut = halving_cut(&search);
        assert_in_range(cut, search.floor, search.open - 1);
        assert_in_range(halving_trials_left(&search), 1, search.open);
        guint kept = held | ((1U << cut) - 1);
        if (halving_record(&search, cut, (kept & needed) == needed))
            held |= 1U << search.open;
    }
    assert_int_equal(held, needed);
    return search.trials;
}

TEST(two_among_sixteen_take_nine_trials_at_most)
{
    for (guint last = 0; last < 16; last++) {
        for (guint first = 0; first <= last; first++) {
            guint needed = 1U << first | 1U << last;
            assert_in_range(find(16, needed, 0), 1, 9);
            /* A green job that misleads costs one more. */
            for (guint suspects = 1; suspects <= 16; suspects++)
                assert_in_range(find(16, needed, suspects), 1, last + suspects >= 16 ? 9 : 10);
        }
    }
}

TEST(a_green_job_shortens_the_search)
{
    assert_int_equal(find(16, 1U << 15, 1), 2);
    assert_int_equal(find(16, 3U << 14, 2), 4);
}

TEST(any_set_is_found)
{
    for (guint count = 0; count <= 10; count++)
        for (guint needed = 0; needed < 1U << count; needed++)
            assert_in_range(find(count, needed, needed % (count + 1)), 0, 2 * count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_among_sixteen_take_nine_trials_at_most),
                                       cmocka_unit_test(a_green_job_shortens_the_search),
                                       cmocka_unit_test(any_set_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
