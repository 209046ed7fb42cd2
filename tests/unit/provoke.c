#include "check.h"
#include "log/log.h"
#include "result/rate.h"
#include "study/minimise.h"

typedef struct {
    char *const *needed;
    int trials;
} Cause;

static PartOutcome try_part(char *const *part, void *data)
{
    Cause *fault = data;
    fault->trials++;
    STRV_EACH (name, fault->needed)
        if (!strv_has(part, *name))
            return PART_HIDES;
    return PART_SHOWS;
}

/* Returns how many trials it took to find just the needed ones among 200. */
static int trials_to_find(char *const *needed)
{
    g_auto(GStrv) items = NULL;
    for (int i = 0; i < 200; i++)
        strv_addf(&items, "%d", i);
    Cause fault = {needed, 0};
    assert_int_equal(minimise(&items, try_part, &fault), PART_HIDES);
    assert_true(strv_equal(items, needed));
    return fault.trials;
}

TEST(any_one_of_200_is_found_in_16_trials)
{
    for (int i = 0; i < 200; i++) {
        g_autofree char *name = g_strdup_printf("%d", i);
        assert_in_range(trials_to_find(WORDS(name)), 7, 16);
    }
}

TEST(several_that_are_needed_together_are_found)
{
    assert_in_range(trials_to_find(WORDS("3", "170")), 1, 80);
    assert_in_range(trials_to_find(WORDS("0", "99", "199")), 1, 120);
}

/* The first is the tea-tasting experiment, whose answer is 1 in 70. */
TEST(luck_is_fishers_exact_test)
{
    assert_float_equal(rate_chance_of_luck((Tally){4, 4}, (Tally){0, 4}), 1 / 70.0F, 1e-6F);
    assert_float_equal(rate_chance_of_luck((Tally){3, 4}, (Tally){1, 4}), 17 / 70.0F, 1e-6F);
    assert_float_equal(rate_chance_of_luck((Tally){0, 9}, (Tally){5, 9}), 1, 1e-6F);
}

TEST(the_order_of_tests_is_read_from_a_log)
{
    static const struct {
        const char *log, *order;
        gint64 workers;
    } cases[] = {
        {"-- Testing: 3 tests, 2 workers --\nPASS: S :: c (1 of 3)\nFAIL: S :: a (2 of 3)\n"
         "PASS: S :: b (3 of 3)\nFailed Tests (1):\n  S :: a\n",
         "S :: c,S :: a,S :: b", 2},
        {"-- Testing: 3 of 9 tests, 12 workers --\nFAIL: S :: b (1 of 3)\n********************\n"
         "Passed Tests (2):\n  S :: a\n  S :: c\n\n********************\nFailed Tests (1):\n"
         "  S :: b\n",
         "S :: a,S :: b,S :: c", 12},
        {"Test project /b\nStart 1: x\nStart 2: y\n1/3 Test #2: y ....   Passed 0.1 sec\n"
         "Start 3: z\n2/3 Test #1: x ....***Failed 0.1 sec\n3/3 Test #3: z ....   Passed 0.1 sec\n",
         "y,x,z", 2},
    };
    EACH_CASE (row, cases) {
        g_autoptr(Log) log = log_parse(row->log, strlen(row->log));
        assert_int_equal(log->orders->len, 1);
        const RunOrder *order = log->orders->pdata[0];
        g_autofree char *names = strv_join(",", order->tests);
        assert_text(names, row->order);
        assert_int_equal(order->workers, row->workers);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_of_200_is_found_in_16_trials),
        cmocka_unit_test(several_that_are_needed_together_are_found),
        cmocka_unit_test(luck_is_fishers_exact_test),
        cmocka_unit_test(the_order_of_tests_is_read_from_a_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
