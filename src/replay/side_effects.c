#include "replay/side_effects.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/own_steps.h"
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
        text_take(&test->observed.fault.signature, g_strconcat(broken[0], " fails", NULL));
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
    once->mode.unnarrowed = true;
    once->mode.purpose = PURPOSE_TRIAL;
    return once;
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

/* Keeps the names that failed in the run, or else those that did not. */
static void sift(GStrv *names, const Result *run, bool keeps_failed)
{
    GStrv kept = NULL;
    STRV_EACH (name, *names)
        if (strv_has(run->failed_in_rung, *name) == keeps_failed)
            strv_add(&kept, *name);
    strv_replace(names, kept);
}

/* A test that fails only now and then is no fault of the change. */
static bool find_steady_failures(const Result *first, const Recipe *recipe,
                                 const Overrides *overrides, GStrv *names, GError **error)
{
    if (!first->failed_in_rung)
        return true;
    g_autoptr(Result) second = climb(recipe, overrides, error);
    if (!second)
        return false;
    *names = g_strdupv(first->failed_in_rung);
    sift(names, second, true);
    return true;
}

static void withdraw_fixes(Result *result, Phase phase, const char *reason)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (is_fixed(test, phase))
            test_result_withdraw(test, "%s", reason);
}

/* CI's build broke before any test, so its log does not say how they are run. ctest's stand in, and
 * since CI's commit does not build, they are held against its parent. */
static bool run_later_tests(const Recipe *recipe, const Overrides *overrides, Result *result,
                            GError **error)
{
    g_autoptr(Recipe) tests = recipe_copy(recipe);
    g_ptr_array_set_size(tests->failures, 0);
    g_ptr_array_add(tests->failures, failure_create(RUNNER_CTEST, EVERY_CASE, 0));
    g_autoptr(Overrides) changed = for_one_run(overrides, RUNG_TARGET);
    changed->mode.whole_run_seconds = climb_affordable_seconds(overrides);
    ui_note("now the tests that CI did not get to");
    g_autoptr(Result) first = climb(tests, changed, error);
    if (!first)
        return false;
    g_auto(GStrv) broken = NULL;
    if (!find_steady_failures(first, tests, changed, &broken, error))
        return false;
    if (!broken)
        return true;

    ui_note("some fail; now the commit before CI's, to see whether they fail there too");
    g_autoptr(Overrides) parent = overrides_of_unchanged(recipe, changed, result);
    text_take(&parent->rev, g_strconcat(text_or(recipe->source.commit, result->commit), "^", NULL));
    parent->yes = overrides->mode.yes_typed;
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Result) before = climb(tests, parent, &trouble);
    if (!before && !error_is(trouble, ERROR_CONSENT) && !error_is(trouble, ERROR_NOT_FOUND))
        return fail_with(error, &trouble);
    bool ran_before = before && !fault_breaks_build(&result_deciding_test(before)->observed.fault);
    if (ran_before)
        sift(&broken, before, false);
    if (!broken)
        return true;
    g_autofree char *some = name_some(broken);
    g_autofree char *reason =
        g_strdup_printf("it builds, but then %s failed twice; the commit before CI's %s", some,
                        ran_before ? "has no such failure" : "could not be tried");
    if (ran_before)
        blame_change(result, PHASE_BUILD, broken, reason);
    else
        withdraw_fixes(result, PHASE_BUILD, reason);
    return true;
}

/* The rest of a toolchain's build takes hours. */
static bool finish_build(const Recipe *recipe, const Overrides *overrides, Result *result,
                         GError **error)
{
    const TestResult *fixed = first_fixed(result, PHASE_BUILD);
    if (!fixed || fixed->expected.what.suite)
        return true;
    g_autoptr(Task) task = task_new(recipe, overrides, NULL);
    if (!task || task_builds_toolchain(task))
        return true;
    /* The step has built all that it builds, and the tests need a build of their own. */
    if (result->rung == RUNG_STEPS) {
        if (recipe->configure.tool == TOOL_CMAKE &&
            own_steps_seconds(recipe) <= climb_affordable_seconds(overrides))
            return run_later_tests(recipe, overrides, result, error);
        strv_add(&result->notes, "CI's log shows no later step, so none ran here");
        return true;
    }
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
    g_autoptr(Result) built = climb(rest, once, error);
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
    return goals || run_later_tests(recipe, overrides, result, error);
}

/* The test itself may fail in a new way there, or the build before it. */
static bool weigh_new_failure(const Recipe *recipe, const Overrides *changed, const Result *whole,
                              Result *result, GError **error)
{
    g_autoptr(Result) again = climb(recipe, changed, error);
    if (!again)
        return false;
    const TestResult *test = result_deciding_test(again);
    if (!test->observed.fault.kind || again->verdict != whole->verdict)
        return true;
    ui_note("it fails there; now the unchanged tree, to see whether that fails as in CI");
    g_autoptr(Overrides) unchanged = overrides_of_unchanged(recipe, changed, result);
    g_autoptr(Result) before = climb(recipe, unchanged, error);
    if (before && before->verdict == VERDICT_REPRODUCED) {
        g_autofree char *quote = failure_quote(&test->observed);
        g_autofree char *reason =
            g_strdup_printf("with --rung %s the change fails twice in a new way: %s",
                            rung_names[changed->rung], quote);
        blame_change(result, PHASE_TEST, WORDS("CI's whole command"), reason);
    }
    return before != NULL;
}

static bool run_other_tests(const Recipe *recipe, const Overrides *overrides, Rung rung,
                            Result *result, GError **error)
{
    g_autoptr(Overrides) changed = for_one_run(overrides, rung);
    g_autoptr(Result) whole = NULL;
    if (rung > result->rung) {
        ui_note("that passes; now %s", rung == RUNG_STEPS ? "through CI's own steps"
                                                          : "with the tests that CI ran beside it");
        whole = climb(recipe, changed, error);
        if (!whole)
            return false;
    }
    const Result *first = whole ? whole : result;
    if (first->verdict == VERDICT_REPRODUCED) {
        g_autofree char *reason =
            g_strdup_printf("it passes alone, but fails as in CI with --rung %s", rung_names[rung]);
        withdraw_fixes(result, PHASE_TEST, reason);
        return true;
    }
    if (whole && result_deciding_test(whole)->observed.fault.kind)
        return weigh_new_failure(recipe, changed, whole, result, error);
    result->ran_rest |= result_deciding_test(first)->passed;

    g_auto(GStrv) broken = NULL;
    if (!find_steady_failures(first, recipe, changed, &broken, error))
        return false;
    if (!broken)
        return true;
    ui_note("others fail; now the unchanged tree, to see whether they fail there too");
    g_autoptr(Overrides) unchanged = overrides_of_unchanged(recipe, changed, result);
    g_autoptr(Result) before = climb(recipe, unchanged, error);
    if (!before)
        return false;
    g_autofree char *all = name_some(broken);
    sift(&broken, before, false);
    if (!broken) {
        result->ran_rest = false;
        strv_addf(&result->notes, "%s failed here both with the change and without it", all);
        return true;
    }
    g_autofree char *some = name_some(broken);
    g_autofree char *reason =
        g_strdup_printf("with the change %s failed twice, and without it did not", some);
    blame_change(result, PHASE_TEST, broken, reason);
    return true;
}

/* What did not matter to CI's failure may matter to the change, as a dropped checker does. */
static bool run_steps_too(const Recipe *recipe, const Overrides *overrides, bool others_fail,
                          Result *result, GError **error)
{
    result_conclude(result);
    bool is_unlike_ci = recipe->doubts || result_differs(result, ROW_DROPPED) || others_fail;
    if (result->verdict != VERDICT_NOT_REPRODUCED || overrides->rung ||
        result->rung == RUNG_STEPS || !is_unlike_ci)
        return true;
    if (!climb_may_add_steps(recipe, overrides)) {
        result->ran_rest &= !recipe->doubts;
        if (recipe->doubts && !own_steps_obstacle(recipe, overrides))
            strv_add(
                &result->notes,
                "CI's scripts did more than this replay; --from steps tries the change under them");
        return true;
    }
    g_autoptr(GError) trouble = NULL;
    return run_other_tests(recipe, overrides, RUNG_STEPS, result, &trouble) ||
           error_is(trouble, ERROR_NETWORK) || error_is(trouble, ERROR_NOT_FOUND) ||
           fail_with(error, &trouble);
}

bool side_effects_review(const Recipe *recipe, const Overrides *overrides, Result *result,
                         GError **error)
{
    result_conclude(result);
    if (result->verdict != VERDICT_NOT_REPRODUCED || overrides->mode.purpose != PURPOSE_VERDICT)
        return true;
    if (!finish_build(recipe, overrides, result, error))
        return false;
    Rung rung = climb_highest_affordable(recipe, overrides, result);
    if (!first_fixed(result, PHASE_TEST))
        return true;
    bool has_others = rung >= RUNG_BINARY;
    if (has_others && !run_other_tests(recipe, overrides, rung, result, error))
        return false;
    return run_steps_too(recipe, overrides, has_others && !result->ran_rest, result, error);
}
