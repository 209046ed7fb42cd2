/* The parts of a test's name. */
#include "check.h"

#include "failure/test_name.h"

TEST(a_name_has_a_suite_a_path_and_perhaps_a_case_or_a_shard)
{
    static const struct {
        const char *name, *suite, *path, *program, *test_case;
        gint64 shard, shards;
    } cases[] = {
        {NULL, NULL, ""},
        {"Typed/Queue.Wait/0/1", NULL, "Typed/Queue.Wait/0/1"},
        {"SYCL :: Basic/a.cpp", "SYCL", "Basic/a.cpp"},
        {"libomptarget :: x86_64 :: api/a.c", "libomptarget :: x86_64", "api/a.c"},
        {"SYCL-Unit :: q/./Tests/Queue/Wait", "SYCL-Unit", "q/./Tests/Queue/Wait", "Tests",
         "Queue?Wait"},
        {"Unit :: ./Tests.exe/Queue.Wait", "Unit", "./Tests.exe/Queue.Wait", "Tests", "Queue.Wait"},
        {"SYCL-Unit :: q/./Tests/3/8", "SYCL-Unit", "q/./Tests/3/8", "Tests", NULL, 3, 8},
    };
    EACH_CASE (row, cases) {
        TestId id = test_id(row->name);
        g_autofree char *suite = test_id_suite(id);
        g_autofree char *program = test_id_program(id);
        g_autofree char *test_case = test_id_case(id);
        assert_text(suite, row->suite);
        assert_text(id.path, row->path);
        assert_text(program, row->program);
        assert_text(test_case, row->test_case);
        assert_int_equal(id.shard, row->shard);
        assert_int_equal(id.shards, row->shards);
    }
}

TEST(a_suite_is_known_by_its_whole_name)
{
    assert_true(test_ids_share_suite(test_id("SYCL :: a.cpp"), test_id("SYCL :: b/c.cpp")));
    assert_true(test_ids_share_suite(test_id("Queue.Wait"), test_id("unit-tests")));
    assert_false(test_ids_share_suite(test_id("SYCL :: a.cpp"), test_id("SYCL-Unit :: a.cpp")));
    assert_false(test_ids_share_suite(test_id("SYCL :: a.cpp"), test_id("SYCL")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_a_suite_a_path_and_perhaps_a_case_or_a_shard),
        cmocka_unit_test(a_suite_is_known_by_its_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
