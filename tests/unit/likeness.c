#include "check.h"

#include "study/comparison.h"

/* CI's log gave only the test's name, so any failure reproduces it. NULL is a pass. */
static Result *add_cell(GPtrArray *cells, const char *factor, const char *signature)
{
    Result *cell = result_new();
    TestResult *test = test_result_new();
    test->verdict = VERDICT_NOT_REPRODUCED;
    if (signature) {
        test->verdict = VERDICT_REPRODUCED;
        test->match = LIKENESS_NAME;
        test->observed.fault.signature = g_strdup(signature);
    }
    g_ptr_array_add(cell->tests, test);
    result_conclude(cell);
    strv_add(&cell->factors, factor);
    g_ptr_array_add(cells, cell);
    return cell;
}

TEST(cells_that_fail_for_different_causes_are_not_called_alike)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(result_free);
    add_cell(cells, "simulate=tgllp", "exception: no fp64");
    add_cell(cells, "simulate=dg2", "exception: no fp64");
    g_autofree char *alike = finding_of(cells);
    assert_false(text_has(alike, "different causes"));

    add_cell(cells, "simulate=pvc", "leak: Mem");
    g_autofree char *unlike = finding_of(cells);
    assert_true(text_has(unlike, "2 different causes: \"exception: no fp64\" and \"leak: Mem\""));
}

TEST(one_driver_under_two_numbers_is_no_cause)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(result_free);
    add_cell(cells, "device=level_zero:gpu", "leak: Mem")->device.driver = g_strdup("1.3.24595");
    Result *passing = add_cell(cells, "device=opencl:gpu", NULL);
    passing->device.driver = g_strdup("22.43.24595");
    g_autofree char *same = finding_of(cells);
    assert_false(text_has(same, "driver"));

    text_set(&passing->device.driver, "23.05.25593");
    g_autofree char *other = finding_of(cells);
    assert_true(text_has(other, "device and driver always change together"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_that_fail_for_different_causes_are_not_called_alike),
        cmocka_unit_test(one_driver_under_two_numbers_is_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
