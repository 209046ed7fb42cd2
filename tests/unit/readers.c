/* How a text's lines are shared out among its readers. */
#include "check.h"

#include "output/lit.h"

/* Takes the lines from "{" to "}". */
typedef struct {
    GString *seen;
    bool inside;
} Brackets;

static bool feed(void *state, const Line *line)
{
    Brackets *brackets = state;
    g_string_append_printf(brackets->seen, "%s|", line->text);
    bool taken = brackets->inside || text_equal(line->text, "{");
    brackets->inside = taken && !text_equal(line->text, "}");
    return taken;
}

static ReaderMode mode(const void *state)
{
    return ((const Brackets *)state)->inside ? READER_IS_OPEN : READER_WAITS;
}

static const Reader brackets_reader = {"{", "!", .feed = {[FEED_LINE] = feed}, .mode = mode};

static char *seen_of(const char *text, bool pasted, guint *failures)
{
    Brackets brackets = {g_string_new(NULL)};
    g_autoptr(Reading) reading = reading_new();
    reading->pasted = pasted;
    reading_add_reader(reading, &brackets_reader, &brackets);
    reading_add_tools(reading);
    lines_each(text, strlen(text), reading_feed, reading);
    reading_finish(reading, false);
    *failures = reading->failures->len;
    return g_string_free(brackets.seen, FALSE);
}

TEST(a_reader_sees_the_lines_that_may_be_its_own)
{
    static const struct {
        const char *text;
        bool pasted;
        const char *seen;
        guint failures;
    } cases[] = {
        {"a\nb!\n{\nc\n}\nd\n", false, "b!|{|c|}|", 0},
        {"a\n{\n}\nd\n", true, "a|{|}|d|", 0},
        {"{\nFAIL: S :: a.cpp (1 of 2)\n}\nFAIL: S :: b.cpp (2 of 2)\n", false,
         "{|FAIL: S :: a.cpp (1 of 2)|}|", 1},
        {"**** TEST 'S :: a.cpp' FAILED ****\n{\n********************\nb!\n", false, "b!|", 1},
    };
    EACH_CASE (row, cases) {
        guint failures = 0;
        g_autofree char *seen = seen_of(row->text, row->pasted, &failures);
        assert_text(seen, row->seen);
        assert_int_equal(failures, row->failures);
    }
}

TEST(no_line_of_a_local_run_is_taken_for_a_step_of_ci)
{
    g_autoptr(Reading) reading =
        reading_of_output("Run the tests\n"
                          "  1/2 Test #1: first ....   Passed    0.01 sec\n"
                          "  2/2 Test #2: second ...***Failed    0.01 sec\n");
    assert_int_equal(reading->failures->len, 1);
    assert_text(((Failure *)reading->failures->pdata[0])->what.name, "second");
    assert_true(strv_equal(reading->passed, WORDS("first")));
}

TEST(lit_tallies_the_tests_that_did_not_fail)
{
    static const struct {
        const char *text, *failed_as_marked, *skipped;
        bool hides_passes;
    } cases[] = {
        {"XFAIL: S :: a (1 of 3)\nUNSUPPORTED: S :: b (2 of 3)\nPASS: S :: c (3 of 3)\nPassed: 1\n",
         "S :: a\n", "S :: b\n", false},
        {"Skipped Tests (1):\nS :: a\n\n****\nExpectedly Failed Tests (1):\nS :: b\n\nPassed : 4\n",
         "S :: b\n", "S :: a\n", true},
        {"PASS: U :: ./Tests/0/2 (1 of 1)\nPassed: 9\n", "", "", true},
        {"-- Testing: 2 of 9 tests, 1 workers --\nPassed: 2\n", "", "", false},
        {"**** TEST 'S :: a' FAILED ****\nPassed: 2\n********************\n", "", "", false},
    };
    EACH_CASE (row, cases) {
        g_autoptr(GString) failed_as_marked = g_string_new(NULL);
        g_autoptr(GString) skipped = g_string_new(NULL);
        LitTally tally = {failed_as_marked, skipped};
        g_autoptr(Reading) reading = lit_reading_new(&tally);
        lines_each(row->text, strlen(row->text), reading_feed, reading);
        assert_text(failed_as_marked->str, row->failed_as_marked);
        assert_text(skipped->str, row->skipped);
        assert_int_equal(tally.hides_passes, row->hides_passes);
    }
}

TEST(a_long_result_line_still_says_which_output_was_forbidden)
{
    g_autofree char *name = g_strnfill(300, 'n');
    g_autofree char *text =
        g_strdup_printf("1/1 Test #1: %s ...***Failed  Error regular expression found in output. "
                        "Regex=[stale]  0.01 sec\nthe queue is stale\n",
                        name);
    g_autoptr(Reading) reading = reading_of_output(text);
    const Failure *failure = reading->failures->pdata[0];
    assert_true(strv_equal(failure->fault.remarks, WORDS("the queue is stale")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_sees_the_lines_that_may_be_its_own),
        cmocka_unit_test(no_line_of_a_local_run_is_taken_for_a_step_of_ci),
        cmocka_unit_test(lit_tallies_the_tests_that_did_not_fail),
        cmocka_unit_test(a_long_result_line_still_says_which_output_was_forbidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
