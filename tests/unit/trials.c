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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_gets_its_runs_and_what_is_left_of_the_budget),
        cmocka_unit_test(without_a_budget_a_trial_keeps_its_own),
        cmocka_unit_test(every_guess_reaches_a_recipe_and_can_be_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
