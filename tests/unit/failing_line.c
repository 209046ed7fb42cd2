/* Two checks that read alike, in one version of a file or in two. */
#include "replay/failing_line.h"
#include "failing.h"

#define OPEN "Err = open();\nassert(Err == 0);\n"
#define SEND "Err = send();\nassert(Err == 0);\n"

static Failure *assertion_on(int line)
{
    g_autofree char *text =
        g_strdup_printf("t: /s/t.c:%d: main: Assertion `Err == 0' failed.", line);
    return program_failure(text, -6);
}

TEST(a_line_is_followed_through_the_diff)
{
    const struct {
        const char *what;
        const char *in_ci;
        int ci_line;
        const char *here;
        int line;
        LineMatch match;
    } rows[] = {
        {"another line", OPEN SEND, 2, OPEN SEND, 4, LINES_OTHER},
        {"lines added above", OPEN SEND, 2, "// a\n// b\n" OPEN SEND, 4, LINES_SAME},
        {"its twin came to its number", OPEN SEND, 4, "// a\n// b\n" OPEN SEND, 4, LINES_OTHER},
        {"lines removed above", OPEN SEND, 4, SEND, 2, LINES_SAME},
        {"it was removed", OPEN SEND, 2, SEND, 2, LINES_OTHER},
        {"a twin was added before", SEND, 2, OPEN SEND, 2, LINES_OTHER},
        {"a twin was added after", OPEN, 2, OPEN SEND, 4, LINES_OTHER},
        {"it was indented", OPEN, 2, "{\n  Err = open();\n  assert(Err == 0);\n}\n", 3, LINES_SAME},
        {"it was edited", OPEN, 2, "Err = open();\nassert(Err == 0); // Why?\n", 2, LINES_SAME},
        {"it moved", OPEN "a();\nb();\nc();\n", 2, "a();\nb();\nc();\n" OPEN, 5, LINES_UNKNOWN},
        {"another use of a macro", "OK(open());\nOK(send());\n", 1, "OK(open());\nOK(send());\n", 2,
         LINES_OTHER},
        {"another compiler's line", "assert(Err ==\n0);\n", 1, "assert(Err ==\n0);\n", 2,
         LINES_SAME},
        {"CI had some other text", OPEN SEND, 3, OPEN SEND, 2, LINES_UNKNOWN},
        {"CI had a longer file", OPEN, 40, OPEN, 2, LINES_UNKNOWN},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) ci = assertion_on(row->ci_line);
        g_autoptr(Failure) here = assertion_on(row->line);
        LineMatch match =
            same_line((FailureInFile){ci, row->in_ci}, (FailureInFile){here, row->here}, "");
        if (match != row->match)
            print_error("%s\n", row->what);
        assert_int_equal(match, row->match);
    }
}

#define EXPECTED(line) "/s/t.cpp:" #line ": Failure\nValue of: ok\nActual: false\n"

TEST(cis_line_may_be_the_second_that_fails_here)
{
    const char *text = "EXPECT_TRUE(ok);\nEXPECT_TRUE(ok);\n";
    g_autoptr(Failure) ci = program_failure(EXPECTED(2), 1);
    g_autoptr(Failure) here = program_failure(EXPECTED(1), 1);
    FailureInFile in_ci = {ci, text};
    FailureInFile local = {here, text};
    assert_int_equal(same_line(in_ci, local, EXPECTED(1)), LINES_OTHER);
    assert_int_equal(same_line(in_ci, local, EXPECTED(1) EXPECTED(2)), LINES_SAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_followed_through_the_diff),
        cmocka_unit_test(cis_line_may_be_the_second_that_fails_here)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
