/* The sentence that sums up a matrix. */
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

/* Each cell is a letter for its verdict (Fails, Passes, Different, Inconclusive), then its factors.
 */
static void expect(char *const *rows, const char *sentence)
{
    static const Verdict verdicts[] = {['F'] = VERDICT_REPRODUCED,
                                       ['P'] = VERDICT_NOT_REPRODUCED,
                                       ['D'] = VERDICT_DIFFERENT,
                                       ['I'] = VERDICT_INCONCLUSIVE};
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(result_free);
    STRV_EACH (row, rows) {
        Result *cell = result_new();
        cell->verdict = verdicts[(guchar) * *row];
        cell->match = LIKENESS_SIGNATURE;
        cell->factors = g_strsplit(*row + 2, " ", -1);
        g_ptr_array_add(cells, cell);
    }
    g_autofree char *finding = finding_of(cells);
    assert_string_equal(finding, sentence);
}

TEST(a_finding_claims_only_what_the_cells_show)
{
    expect(WORDS("F device=a driver=1", "F device=a driver=2", "P device=b driver=1"),
           "Fails on every a cell and on no other.");
    expect(
        WORDS("F device=a driver=1", "P device=b driver=2"),
        "Fails on every a cell and on no other; device and driver always change together here, so either could be the cause.");
    expect(WORDS("F device=a driver=1", "F device=b driver=1", "P device=b driver=2"),
           "Fails on every cell where driver is 1, and on no other.");
    expect(WORDS("F x=1 y=1", "P x=1 y=2", "P x=2 y=1"), "Fails only where x is 1 and y is 1.");
    expect(WORDS("F x=1 y=1", "F x=2 y=2", "P x=1 y=2", "P x=2 y=1"),
           "Fails on 2 of 4 cells, and no factor or pair of factors separates them.");
    expect(WORDS("F x=1", "F x=2", "I x=3"),
           "Fails as CI did on all 2 cells that gave a clear answer; 1 cell could not run.");
    expect(WORDS("P x=1", "D x=2"),
           "Fails as CI did on no cell; 1 passed; 1 cell failed in another way.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_claims_only_what_the_cells_show),
        cmocka_unit_test(cells_that_fail_for_different_causes_are_not_called_alike),
        cmocka_unit_test(one_driver_under_two_numbers_is_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
