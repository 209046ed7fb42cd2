/* Trials share one budget, and factors say what is tried. No replay runs. */
#include "check.h"

#include "base/interrupt.h"
#include "recipe/factor.h"
#include "replay/trials.h"

static Overrides asked;

static Result *record(G_GNUC_UNUSED const Recipe *recipe, const Overrides *overrides,
                      G_GNUC_UNUSED GError **error)
{
    asked = *overrides;
    return NULL;
}

TEST(a_trial_gets_its_runs_and_what_is_left_of_the_budget)
{
    const Overrides typed = {.repeat = 2, .budget = 7};
    g_auto(Trials) trials = {record, .budget = 1000};
    trials_run(&trials, NULL, &typed, (Runs){30, 3}, NULL);
    assert_int_equal(asked.repeat, 30);
    assert_int_equal(asked.mode.enough, 3);
    assert_in_range(asked.budget, 500, 1000);
    assert_true(trials_afford(&trials, 100));
    assert_false(trials_afford(&trials, 2000));

    trials.deadline = clock_seconds();
    assert_false(trials_afford(&trials, 0));
    trials_run(&trials, NULL, &typed, (Runs){30}, NULL);
    assert_int_equal(asked.budget, 1);
    trials_run(&trials, NULL, &typed, (Runs){30, .uncut = true}, NULL);
    assert_int_equal(asked.budget, 0);
    assert_int_equal(trials.count, 3);
}

TEST(without_a_budget_a_trial_keeps_its_own)
{
    g_auto(Trials) trials = {record};
    trials_run(&trials, NULL, &(Overrides){.budget = 7}, (Runs){1}, NULL);
    assert_int_equal(asked.budget, 7);
    assert_true(trials_afford(&trials, 1e9));
}

static GPtrArray *settings_under(const Overrides *overrides)
{
    g_autoptr(Recipe) recipe = recipe_new();
    g_autoptr(Profile) profile = profile_new();
    factors_apply(overrides, profile, recipe);
    return factors_list(recipe);
}

TEST(every_guess_reaches_a_recipe_and_can_be_undone)
{
    g_autoptr(GPtrArray) guesses = factors_guess(&(Device){.backend = BACKEND_LEVEL_ZERO});
    assert_text(((const Setting *)guesses->pdata[0])->factor, "heap");
    ARRAY_EACH (Setting, guess, guesses) {
        g_autoptr(Overrides) overrides = overrides_new();
        assert_true(factor_vary(guess->factor, guess->value, overrides, NULL));
        g_autoptr(GPtrArray) with = settings_under(overrides);
        assert_int_equal(with->len, 1);
        assert_text(((const Setting *)with->pdata[0])->value, guess->value);

        setting_undo(with->pdata[0], overrides);
        g_autoptr(GPtrArray) without = settings_under(overrides);
        ARRAY_EACH (Setting, left, without)
            assert_string_not_equal(left->value, guess->value);
    }
}

TEST(every_factor_that_a_recipe_lists_can_be_undone)
{
    FACTORS_EACH (factor) {
        if (!factor->name || !(factor->list || factor->in_recipe) || factor->undo)
            continue;
        g_autofree char *name =
            g_strconcat(factor->name, g_str_has_suffix(factor->name, ".") ? "NAME" : "", NULL);
        g_autoptr(Overrides) overrides = overrides_new();
        assert_non_null(factor->usual);
        assert_true(factor_vary(name, factor->usual, overrides, NULL));
    }
}

/* 0 unless the struct, which starts at this offset of a Recipe, has a member of that name and type.
 */
static size_t offset_of_twin(const Schema *schema, size_t start, const Field *wanted)
{
    FIELDS_EACH (field, schema)
        if (text_equal(field->name, wanted->name) && field->type == wanted->type)
            return start + field->offset;
    return 0;
}

TEST(every_condition_has_its_twin_and_every_twin_is_of_its_type)
{
    FACTORS_EACH (factor) {
        const Field *field = &factor->option.field;
        size_t twin = offset_of_twin(&conditions_schema, offsetof(Recipe, conditions), field);
        if (!twin && factor->in_recipe)
            twin = offset_of_twin(&recipe_schema, 0, field);
        assert_int_equal(factor->in_recipe, twin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_gets_its_runs_and_what_is_left_of_the_budget),
        cmocka_unit_test(without_a_budget_a_trial_keeps_its_own),
        cmocka_unit_test(every_guess_reaches_a_recipe_and_can_be_undone),
        cmocka_unit_test(every_factor_that_a_recipe_lists_can_be_undone),
        cmocka_unit_test(every_condition_has_its_twin_and_every_twin_is_of_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
