/* What an edit of a test did to the check that failed. */
#include "replay/failed_check.h"
#include "check.h"

#include "base/text.h"

#define TEST_OF(body) "int main() {\n" body "\n}\n"
#define SUM TEST_OF("assert(sum(1, 2) == 4);")

static EditedFile edit(const char *before, const char *after)
{
    return (EditedFile){"t.c", (char *)before, (char *)after};
}

TEST(the_check_is_followed_through_the_edit)
{
    const struct {
        const char *before, *after;
        CheckFate fate;
        const char *planted;
    } rows[] = {
        {SUM, TEST_OF("assert(sum(1, 2) == 3);"), CHECK_KEPT, "assert(0), assert(sum(1, 2) == 3)"},
        {SUM, "// a\n" SUM, CHECK_KEPT, "assert(0), assert(sum(1, 2) == 4)"},
        {SUM, TEST_OF("int want = 3;\nassert(\nsum(1, 2) == want);"), CHECK_KEPT, "assert(0), "},
        {SUM, TEST_OF("assert(add(1, 2) == 4);"), CHECK_KEPT, "assert(0), "},
        {SUM, TEST_OF("assert(argc > 0);"), CHECK_EMPTIED},
        {SUM, TEST_OF(""), CHECK_REMOVED},
        {SUM, "int main() {\n}\n", CHECK_REMOVED},
        {SUM, TEST_OF("// assert(sum(1, 2) == 4);"), CHECK_REMOVED},
        {SUM, TEST_OF("/*\nassert(sum(1, 2) == 4);\n*/"), CHECK_REMOVED},
        {SUM, TEST_OF("assert(true);"), CHECK_EMPTIED},
        {SUM, TEST_OF("assert(1 && \"sum\");"), CHECK_EMPTIED},
        {TEST_OF("assert(a);\nassert(b);"), TEST_OF("assert(b);"), CHECK_REMOVED},
        {TEST_OF("EXPECT_EQ(a, 4);"), TEST_OF("EXPECT_EQ(a, 3);"), CHECK_KEPT, "} else EXPECT_EQ"},
        {TEST_OF("FAIL() << \"no\";"), "\n" TEST_OF("FAIL() << \"no\";"), CHECK_KEPT},
        {TEST_OF("// CHECK: four"), TEST_OF("// CHECK: three"), CHECK_KEPT, "three cirepro"},
        {TEST_OF("// CHECK: four"), TEST_OF("// CHECK: {{.*}}"), CHECK_EMPTIED},
        {TEST_OF("// CHECK: four"), TEST_OF("// was four"), CHECK_REMOVED},
        {TEST_OF("*pointer = 0;"), TEST_OF(""), CHECK_NOT_FOUND},
    };
    EACH_CASE (row, rows) {
        EditedFile file = edit(row->before, row->after);
        g_autofree char *planted = NULL;
        assert_int_equal(failed_check_follow(&file, 2, &planted), row->fate);
        assert_true(row->planted ? text_has(planted, row->planted) : !planted);
    }
}

TEST(only_a_new_silencer_counts)
{
    const struct {
        const char *before, *after, *silencer;
    } rows[] = {
        {"// RUN: %t", "// RUN: %t || true", "|| true"},
        {"// RUN: a || true\n// RUN: b", "// RUN: a || true\n// RUN: b -x", NULL},
        {"// RUN: %t", "// RUN: not %t", "RUN: not"},
        {"add_test(t t)", "add_test(t t)\nset_property(TEST t PROPERTY WILL_FAIL 1)", "WILL_FAIL"},
        {"#include <assert.h>", "#define NDEBUG\n#include <assert.h>", "#define NDEBUG"},
        {"#include <assert.h>", "#undef NDEBUG\n#include <assert.h>", NULL},
        {"if (a) b();", "if (a || c::d) b();", NULL},
    };
    EACH_CASE (row, rows) {
        EditedFile file = edit(row->before, row->after);
        g_autofree char *silencer = edit_new_silencer(&file);
        assert_true(text_equal(silencer, row->silencer));
    }
}

TEST(taking_away_is_told_from_mending)
{
    const struct {
        const char *before, *after;
        bool only_deletes, checks_less;
    } rows[] = {
        {"a();\nb();", "a();", true, false},
        {"a();\nb();", "a();\n// b();", true, false},
        {"a();", "a(); // why", false, false},
        {"a(5);", "a(4);", false, false},
        {"n = limit * 2;", "n = limit;", false, false},
        {"if (a || b) fail();", "if (a) fail();", true, false},
        {"n = f(g(1));", "n = f(1);", true, false},
        {"if (a) return 1;", "if (a) puts(\"return 1\");", false, true},
        {"a();\nreturn b;", "return 0;\na();\nreturn b;", false, true},
        {"// RUN: a | FileCheck %s", "// RUN: a", true, true},
    };
    EACH_CASE (row, rows) {
        EditedFile file = edit(row->before, row->after);
        assert_int_equal(edit_only_deletes(&file), row->only_deletes);
        assert_int_equal(edit_checks_less(&file), row->checks_less);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_check_is_followed_through_the_edit),
                                       cmocka_unit_test(only_a_new_silencer_counts),
                                       cmocka_unit_test(taking_away_is_told_from_mending)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
