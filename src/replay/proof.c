#include "replay/proof.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/task.h"
#include "replay/climb.h"
#include "replay/reproductions.h"
#include "replay/side_effects.h"
#include "replay/test_edit.h"
#include "result/rate.h"

/* A failure that has shown in every run may still be a flake, but only so long is spent on that. */
#define STEADY_SECONDS 60

typedef struct {
    const Recipe *recipe;
    const Overrides *overrides;
    Result *result;    /* of the changed tree */
    Result *before;    /* of the unchanged tree, if that had to run */
    Overrides *as_run; /* what gave `result` */
    Reproductions *known;
    GStrv broken_controls;
    bool builds_compiler; /* so a build in the cache would take hours */
    bool is_standalone;   /* The tests need only a toolchain. */
} Proving;

static void proving_clear(Proving *proving)
{
    result_free(proving->result);
    result_free(proving->before);
    overrides_free(proving->as_run);
    g_strfreev(proving->broken_controls);
    reproductions_free(proving->known);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proving, proving_clear)

static bool is_steady(const Reproduction *seen)
{
    return seen->reproductions == seen->runs;
}

static gint64 passes_needed(const Fault *fault, const Reproduction *seen)
{
    if (fault_breaks_build(fault) && is_steady(seen))
        return 1;
    return rate_passes_to_trust_fix(seen->reproductions, seen->runs);
}

/* Makes the overrides run a fix in the way that showed the failure, and often enough. */
static void ask_for_passes(Overrides *overrides, const Fault *fault, const Reproduction *seen)
{
    bool is_first = !overrides->mode.least_runs;
    overrides->mode.confined |= seen->needs_sandbox && !overrides->build;
    if (seen->rung > RUNG_TEST)
        overrides->rung = MAX(overrides->rung, seen->rung);
    overrides->mode.least_runs = MAX(overrides->mode.least_runs, passes_needed(fault, seen));
    if (!is_steady(seen))
        overrides->mode.least_runs_seconds = 0;
    else if (is_first)
        overrides->mode.least_runs_seconds = STEADY_SECONDS;
}

static bool run_changed_tree(Proving *proving, GError **error)
{
    Overrides *overrides = proving->as_run;
    if (overrides->mode.least_runs && !overrides->repeat && !proving->recipe->repeat)
        overrides->mode.enough = 1;
    Result *result = climb(proving->recipe, overrides, error);
    if (!result)
        return false;
    result_free(proving->result);
    proving->result = result;

    /* The user may go on editing. They have given their word to this code already, unless it is
     * their own build, which needs none. */
    overrides->mode.tree = result->tree;
    overrides->yes |= !overrides->build;
    return true;
}

/* A test that passed in CI has no failure to be held against. */
static bool needs_proof(const TestResult *test)
{
    bool failed = test->reproductions || test->other_failures;
    return (test->passed || test->skip) && !failed && test->expected.what.in_ci != IN_CI_PASSED;
}

static const TestResult *test_before(const Proving *proving, guint index)
{
    return proving->before->tests->pdata[index];
}

static const Reproduction *failure_before(const Proving *proving, guint index)
{
    const TestResult *test = proving->result->tests->pdata[index];
    if (proving->overrides->build)
        return reproductions_find_for_users_build(proving->known, proving->result, test);
    if (!proving->before)
        return reproductions_find(proving->known, proving->result, test);
    if (!text_equal(test_before(proving, index)->device, test->device))
        return NULL;
    return reproductions_find(proving->known, proving->before, test_before(proving, index));
}

static bool any_lacks_proof(const Proving *proving)
{
    for (guint i = 0; i < proving->result->tests->len; i++)
        if (needs_proof(proving->result->tests->pdata[i]) && !failure_before(proving, i))
            return true;
    return false;
}

/* Whether a run of the unchanged tree is to be had, and would say anything of the user's build.
 * Whoever has one wants no second compiler built unasked. */
static bool may_run_unchanged(const Proving *proving)
{
    const Overrides *overrides = proving->overrides;
    if (!overrides->build)
        return true;
    if (result_differs(proving->result, ROW_OPTIONS))
        return false;
    if (!proving->builds_compiler || overrides->from == FROM_SOURCE)
        return true;
    return proving->is_standalone && !result_differs(proving->result, ROW_COMPILER) &&
           (proving->recipe->artifact.name || overrides->toolchain || overrides->from);
}

/* A tree that cannot be had, or that the user does not agree to run, gives no answer. */
static Result *run_unchanged(const Proving *proving, const Recipe *recipe, gint64 runs,
                             GError **error)
{
    g_autoptr(Overrides) unchanged =
        overrides_of_unchanged(recipe, proving->overrides, proving->result);
    if (unchanged->build) {
        text_set(&unchanged->build, NULL);
        unchanged->from = proving->overrides->from;
        if (proving->builds_compiler && !unchanged->from && !unchanged->toolchain)
            unchanged->from = FROM_ARTIFACT;
    }
    unchanged->mode.least_runs = runs;
    unchanged->mode.least_runs_seconds = RATE_MEASURING_SECONDS;
    g_autoptr(GError) trouble = NULL;
    Result *before = climb(recipe, unchanged, &trouble);
    if (error_is(trouble, ERROR_CONSENT) || error_is(trouble, ERROR_NOT_FOUND))
        return result_unanswered(recipe, trouble->message);
    if (!before)
        fail_with(error, &trouble);
    return before;
}

static bool measure_unchanged_tree(Proving *proving, GError **error)
{
    ui_note("now the unchanged tree, to see that it fails here");
    proving->before = run_unchanged(proving, proving->recipe, RATE_MEASURING_RUNS, error);
    reproductions_free(proving->known);
    proving->known = reproductions_load(proving->recipe, proving->overrides);
    return proving->before != NULL;
}

/* Runs the change again if the failure turned out to need more runs, or more of CI's command. */
static bool complete_passes(Proving *proving, GError **error)
{
    Overrides *overrides = proving->as_run;
    gint64 asked = MAX(MAX(overrides->mode.least_runs, overrides->repeat), 1);
    bool was_hurried = overrides->mode.least_runs_seconds > 0;
    for (guint i = 0; i < proving->result->tests->len; i++) {
        const TestResult *test = proving->result->tests->pdata[i];
        const Reproduction *seen = failure_before(proving, i);
        if (seen && needs_proof(test) && test->runs + test->doubted_passes)
            ask_for_passes(overrides, &test->expected.fault, seen);
    }
    bool needs_longer = was_hurried && overrides->mode.least_runs_seconds <= 0;
    bool needs_sandbox = overrides->mode.confined && !proving->result->sandbox;
    if (overrides->mode.least_runs <= asked && !needs_longer && !needs_sandbox &&
        overrides->rung <= MAX(proving->result->rung, RUNG_TEST))
        return true;
    ui_note("the change once more, as often as that failure calls for");
    return run_changed_tree(proving, error);
}

static char *why_unproved(const TestResult *test, const TestResult *before, bool users_build)
{
    gint64 passes = before->runs + before->doubted_passes;
    if (before->verdict == VERDICT_DIFFERENT) {
        g_autofree char *quote = failure_quote(&before->observed);
        return g_strconcat("the unchanged tree fails here in another way than in CI: ", quote,
                           NULL);
    }
    if (before->reproductions && !text_equal(before->device, test->device))
        return g_strdup("the unchanged tree ran on another device");
    if (before->reproductions && users_build)
        return g_strdup("the unchanged tree had another compiler than your build");
    if (!passes)
        return g_strconcat("the unchanged tree gives no answer here: ", before->reason, NULL);
    g_autofree char *tally = tally_in_words((Tally){passes, passes});
    return g_strdup_printf(
        "the unchanged tree passes here too (%s), so nothing shows that the change helped", tally);
}

static void weigh_passes(TestResult *test, const Reproduction *seen)
{
    gint64 passes = test->runs + test->doubted_passes;
    gint64 needed = passes_needed(&test->expected.fault, seen);
    if (passes && passes < needed && !is_steady(seen)) {
        g_autofree char *before = tally_in_words((Tally){seen->reproductions, seen->runs});
        strv_addf(&test->doubts,
                  "it failed only %s before, so it takes %" G_GINT64_FORMAT
                  " passes to show a fix, and the budget allowed %" G_GINT64_FORMAT,
                  before, needed, passes);
    }
    test_result_weigh_doubts(test, seen->doubts);
}

static void hold_against_failure(const Proving *proving, guint index)
{
    TestResult *test = proving->result->tests->pdata[index];
    const Reproduction *seen = failure_before(proving, index);
    /* A test that the user named may be new, and then it never failed anywhere. */
    const TestResult *before = proving->before ? test_before(proving, index) : NULL;
    if (test->expected.what.in_ci == IN_CI_UNSEEN && before && !before->runs && !before->passed)
        return;
    bool users_build = proving->overrides->build;
    if (!seen) {
        if (before)
            strv_take(&test->doubts, why_unproved(test, before, users_build));
        if (users_build)
            strv_add(&test->doubts, "CI's failure has not shown in your build (replay it there "
                                    "once without your change)");
        else if (!before)
            strv_add(&test->doubts, "the unchanged tree has not failed here in this set-up");
        test_result_weigh_doubts(test, NULL);
        return;
    }
    if (strv_has(seen->users_trees, proving->result->tree)) {
        strv_add(&test->doubts, "these very sources failed in your build before");
        test_result_weigh_doubts(test, seen->doubts);
        return;
    }
    test->proof.earlier = proving->result->earlier;
    test->proof.runs = seen->runs;
    test->proof.reproductions = seen->reproductions;
    text_set(&test->proof.place, text_or(seen->place, test->expected.fault.place));
    if (test->skip)
        text_take(&test->reason, g_strconcat("failed before, now skips: ", test->skip, NULL));
    else
        weigh_passes(test, seen);
}

static bool prove_passes(Proving *proving, GError **error)
{
    if (any_lacks_proof(proving) && may_run_unchanged(proving) &&
        !measure_unchanged_tree(proving, error))
        return false;
    if (!complete_passes(proving, error))
        return false;
    for (guint i = 0; i < proving->result->tests->len; i++)
        if (needs_proof(proving->result->tests->pdata[i]))
            hold_against_failure(proving, i);
    reproductions_lift_doubts(proving->known, proving->result);
    /* The review runs trees of its own making, which the user's clone does not hold. */
    Overrides reviewing = *proving->as_run;
    if (!proving->builds_compiler)
        reviewing.build = NULL;
    return test_edit_review(proving->recipe, &reviewing, proving->result, error);
}

/* A control that fails on the changed tree and passes on CI's was broken by the change. The set-up
 * is then sound, and the tests are judged without that control. */
static bool try_controls_unchanged(Proving *proving, GError **error)
{
    g_autoptr(Recipe) controls = recipe_copy(proving->recipe);
    g_ptr_array_set_size(controls->failures, 0);
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (TestResult, test, proving->result->tests) {
        if (!test->failed_control || strv_has(names, test->failed_control))
            continue;
        strv_add(&names, test->failed_control);
        Failure *control = failure_beside(&test->expected.what, test->failed_control);
        control->what.in_ci = IN_CI_PASSED;
        g_ptr_array_add(controls->failures, control);
    }
    if (!names || !may_run_unchanged(proving))
        return true;

    ui_note("a control fails; now the same control on the unchanged tree");
    g_autoptr(Result) before = run_unchanged(proving, controls, 1, error);
    if (!before)
        return false;
    ARRAY_EACH (TestResult, control, before->tests)
        if (control->runs + control->doubted_passes && !control->other_failures)
            strv_add(&proving->broken_controls, control->test);
    if (!proving->broken_controls)
        return true;
    proving->as_run->mode.broken_controls = proving->broken_controls;
    g_autoptr(Result) first = result_copy(proving->result);
    if (!run_changed_tree(proving, error))
        return false;

    /* What broke the control may well be what only looks like CI's failure. */
    for (guint i = 0; i < first->tests->len; i++) {
        const TestResult *doubted = first->tests->pdata[i];
        TestResult *test = proving->result->tests->pdata[i];
        if (doubted->failed_control && test->verdict == VERDICT_REPRODUCED)
            test_result_withdraw(
                test,
                "it fails, but so does %s, which the change broke; this may not be CI's failure any more",
                doubted->failed_control);
    }
    return true;
}

/* A unit test's binary is all that a toolchain's build can make without its compiler. */
static void weigh_task(Proving *proving)
{
    g_autoptr(Task) task = task_new(proving->recipe, proving->overrides, NULL);
    if (!task || !task_builds_toolchain(task))
        return;
    proving->is_standalone = task_needs_only_toolchain(task);
    proving->builds_compiler = task->build_failures->len;
    ARRAY_EACH (Batch, batch, task->batches)
        proving->builds_compiler |= batch->suite->runner != RUNNER_GTEST;
}

/* CI's tree needs no proof, but a pass in the user's build must not hide a failure that is known.
 */
static bool doubt_users_build(const Proving *proving, GError **error)
{
    for (guint i = 0; i < proving->result->tests->len; i++) {
        TestResult *test = proving->result->tests->pdata[i];
        if (!needs_proof(test) || !failure_before(proving, i))
            continue;
        strv_add(&test->doubts, "these very sources failed here before");
        test_result_weigh_doubts(test, NULL);
    }
    result_conclude(proving->result);
    return result_save(proving->result, error);
}

Result *proof_replay(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_auto(Proving) proving = {recipe, overrides, .as_run = overrides_copy(overrides),
                               .known = reproductions_load(recipe, overrides)};
    /* Guessing right saves running the change a second time. */
    const Reproduction likeliest = {.runs = RATE_MEASURING_RUNS,
                                    .reproductions = RATE_MEASURING_RUNS};
    ARRAY_EACH (Failure, failure, recipe->failures) {
        const Reproduction *seen = reproductions_guess(proving.known, failure);
        if (seen && (!overrides->rung || seen->rung == overrides->rung))
            ask_for_passes(proving.as_run, &failure->fault, seen);
        else if (failure->what.in_ci != IN_CI_PASSED)
            ask_for_passes(proving.as_run, &failure->fault, &likeliest);
    }
    if (!run_changed_tree(&proving, error))
        return NULL;
    if (!proving.result->changed) {
        if (overrides->build && proving.result->tree && !doubt_users_build(&proving, error))
            return NULL;
        return g_steal_pointer(&proving.result);
    }
    if (overrides->build)
        weigh_task(&proving);

    /* The check of a short cut may have run the unchanged tree meanwhile. */
    reproductions_free(proving.known);
    proving.known = reproductions_load(recipe, overrides);
    if (!try_controls_unchanged(&proving, error) || !prove_passes(&proving, error))
        return NULL;
    /* What else fails in the user's build could be held against no other. */
    if (!overrides->build && !side_effects_review(recipe, proving.as_run, proving.result, error))
        return NULL;
    result_conclude(proving.result);
    if (!result_save(proving.result, error))
        return NULL;
    return g_steal_pointer(&proving.result);
}
