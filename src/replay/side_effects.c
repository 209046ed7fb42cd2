#include "replay/side_effects.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/task.h"
#include "replay/climb.h"

#define MOST_NAMED 3

static bool is_fixed(const TestResult *test, Phase phase)
{
    return test->proof.runs && !test->proof.earlier && test_phase(&test->expected.what) == phase;
}

static const TestResult *first_fixed(const Result *result, Phase phase)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (is_fixed(test, phase))
            return test;
    return NULL;
}

static void blame_change(Result *result, Phase phase, char *const *broken, const char *reason)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        if (!is_fixed(test, phase))
            continue;
        test->verdict = VERDICT_DIFFERENT;
        strv_extend(&test->proof.breaks, broken);
        text_set(&test->reason, reason);
    }
}

static Overrides *for_one_run(const Overrides *overrides, Rung rung)
{
    Overrides *once = overrides_copy(overrides);
    once->rung = rung;
    once->repeat = 1;
    once->until_fail = false;
    once->mode.least_runs = 0;
    once->mode.purpose = PURPOSE_TRIAL;
    return once;
}

/* The rest of a toolchain's build takes hours. */
static bool finish_build(const Recipe *recipe, const Overrides *overrides, ReplayFunction *attempt,
                         Result *result, GError **error)
{
    const TestResult *fixed = first_fixed(result, PHASE_BUILD);
    g_autoptr(Task) task = task_new(recipe, overrides, NULL);
    if (!fixed || !task || task_builds_toolchain(task) || fixed->expected.what.suite)
        return true;
    g_autoptr(Recipe) rest = recipe_copy(recipe);
    g_ptr_array_set_size(rest->failures, 0);
    char *const *goals = fixed->expected.what.ci_run.built;
    STRV_EACH (goal, goals ? goals : WORDS("all")) {
        Failure *failure = failure_new();
        test_set_phase(&failure->what, PHASE_BUILD);
        failure->what.name = text_equal(*goal, "all") ? NULL : g_strdup(*goal);
        g_ptr_array_add(rest->failures, failure);
    }

    ui_note("that builds; now the rest of what CI was building");
    g_autoptr(Overrides) once = for_one_run(overrides, RUNG_TEST);
    g_autoptr(Result) built = attempt(rest, once, error);
    if (!built)
        return false;
    ARRAY_EACH (TestResult, goal, built->tests) {
        if (goal->passed)
            continue;
        g_autofree char *quote = failure_quote(&goal->observed);
        /* Another compiler may refuse what CI's would take. */
        if (!fault_breaks_build(&goal->observed.fault) || result_differs(built, ROW_COMPILER)) {
            strv_addf(&result->notes, "the rest of CI's build could not be judged here: %s",
                      goal->observed.fault.kind ? quote : goal->reason);
            return true;
        }
        g_autofree char *reason = g_strconcat("the build now breaks further on: ", quote, NULL);
        blame_change(result, PHASE_BUILD, WORDS(text_or(goal->observed.what.name, "the build")),
                     reason);
        return true;
    }
    result->ran_rest = true;
    return true;
}

static char *name_some(char *const *names)
{
    g_auto(GStrv) first = NULL;
    for (guint i = 0; i < MOST_NAMED && names[i]; i++)
        strv_add(&first, names[i]);
    if (strv_count(names) > MOST_NAMED)
        strv_addf(&first, "%u more", strv_count(names) - MOST_NAMED);
    return strv_in_words(first, " and ");
}

/* Keeps the names that failed in a run of the tree, or else those that did not. */
static bool sift(GStrv *names, bool keeps_failed, const Recipe *recipe, const Overrides *overrides,
                 ReplayFunction *attempt, GError **error)
{
    g_autoptr(Result) run = attempt(recipe, overrides, error);
    if (!run)
        return false;
    GStrv kept = NULL;
    STRV_EACH (name, *names)
        if (strv_has(run->failed_in_rung, *name) == keeps_failed)
            strv_add(&kept, *name);
    strv_replace(names, kept);
    return true;
}

static bool run_other_tests(const Recipe *recipe, const Overrides *overrides,
                            ReplayFunction *attempt, Result *result, GError **error)
{
    Rung rung = climb_highest_affordable(recipe, overrides, result);
    if (!first_fixed(result, PHASE_TEST) || rung < RUNG_BINARY)
        return true;
    g_autoptr(Overrides) changed = for_one_run(overrides, rung);
    g_autoptr(Result) whole = NULL;
    if (rung > result->rung) {
        ui_note("that passes; now with the tests that CI ran beside it");
        whole = attempt(recipe, changed, error);
        if (!whole)
            return false;
    }
    const Result *first = whole ? whole : result;
    if (first->verdict == VERDICT_REPRODUCED) {
        g_autofree char *reason =
            g_strdup_printf("it passes alone, but fails as in CI with --rung %s", rung_names[rung]);
        ARRAY_EACH (TestResult, test, result->tests)
            if (is_fixed(test, PHASE_TEST))
                test_result_withdraw(test, reason);
        return true;
    }
    result->ran_rest = result_deciding_test(first)->passed;

    /* One that fails only now and then is no fault of the change, nor one that fails without it. */
    g_auto(GStrv) broken = g_strdupv(first->failed_in_rung);
    if (broken && !sift(&broken, true, recipe, changed, attempt, error))
        return false;
    if (broken) {
        ui_note("others fail; now the unchanged tree, to see whether they fail there too");
        g_autoptr(Overrides) unchanged = overrides_of_unchanged(recipe, changed, result);
        if (!sift(&broken, false, recipe, unchanged, attempt, error))
            return false;
    }
    if (!broken)
        return true;
    g_autofree char *some = name_some(broken);
    g_autofree char *reason =
        g_strdup_printf("with the change %s failed twice, and without it did not", some);
    blame_change(result, PHASE_TEST, broken, reason);
    return true;
}

bool side_effects_review(const Recipe *recipe, const Overrides *overrides, ReplayFunction *attempt,
                         Result *result, GError **error)
{
    result_conclude(result);
    if (result->verdict != VERDICT_NOT_REPRODUCED || overrides->mode.purpose != PURPOSE_VERDICT)
        return true;
    return finish_build(recipe, overrides, attempt, result, error) &&
           run_other_tests(recipe, overrides, attempt, result, error);
}
