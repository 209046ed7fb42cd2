#include "study/trial.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/policy.h"
#include "result/rate.h"

/* The failure has shown without what the recipe lacks of CI's set-up, so a later pass counts. */
static void forget_what_is_lacking(Recipe *recipe)
{
    recipe->options_unknown = false;
    g_auto(GStrv) dropped = g_steal_pointer(&recipe->dropped);
    STRV_EACH (name, dropped)
        if (!policy_loss_could_matter(*name))
            strv_add(&recipe->dropped, *name);
}

void trial_hold_failure(Recipe *recipe, const Result *reproduced)
{
    forget_what_is_lacking(recipe);
    const TestResult *test = result_deciding_test(reproduced);
    Failure *held = failure_copy(&test->expected);
    if (test->match != MATCH_SIGNATURE)
        failure_adopt_evidence(held, &test->observed);
    g_ptr_array_set_size(recipe->failures, 0);
    g_ptr_array_add(recipe->failures, held);
}

bool trial_control(const Recipe *recipe, const Overrides *overrides, Verdict prebuilt, char **doubt,
                   GError **error)
{
    g_autoptr(Overrides) control = overrides_copy(overrides);
    control->own_build = true;
    control->enough = 1;
    ui_note("as a control, the same from source instead of prebuilt");
    g_autoptr(Result) result = replay(recipe, control, error);
    if (result && result->verdict != prebuilt)
        *doubt = g_strdup_printf(
            "the same code is %s on the prebuilt toolchain, but %s when built here, so other builds prove nothing",
            verdict_names[prebuilt], verdict_names[result->verdict]);
    return result;
}

static void conclude(const Result *here, const Result *before, const char *doubt,
                     Baseline *baseline)
{
    bool flaky_here = here->reproductions < here->runs;
    const char *finding = "inconclusive";
    if (doubt) {
        baseline->reason = g_strdup(doubt);
    } else if (before->verdict == VERDICT_REPRODUCED) {
        finding = flaky_here && before->reproductions < before->runs ? "flaky-on-both"
                                                                     : "already-failing";
    } else if (before->verdict != VERDICT_NOT_REPRODUCED) {
        baseline->reason =
            g_strdup(before->verdict == VERDICT_DIFFERENT ? "it fails there in another way"
                                                          : before->reason);
    } else if (here->verdict != VERDICT_REPRODUCED) {
        baseline->reason = g_strdup("the failure shows on neither commit");
    } else {
        finding = "introduced-here";
        if (here->runs == 1)
            baseline->reason =
                g_strdup("from one run of each; --repeat would rule out a flaky test");
    }
    baseline->finding = g_strdup(finding);
    baseline->commit = g_strdup(before->commit);
    baseline->runs = before->runs;
    baseline->reproductions = before->reproductions;
}

bool trial_baseline(const Recipe *recipe, const Overrides *overrides, const char *rev,
                    Result *result, GError **error)
{
    if (!result->commit)
        return true; /* nothing ran */
    g_autoptr(Recipe) held = recipe_copy(recipe);
    g_autoptr(Overrides) earlier = overrides_copy(overrides);
    if (result->verdict == VERDICT_REPRODUCED)
        trial_hold_failure(held, result);
    /* The baseline of a patch is the commit under it. A merge that is gone still has its parents.
     */
    bool edited = overrides->patch || overrides->working_tree;
    bool of_merge = recipe->source.parents && text_equal(result->commit, recipe->source.commit);
    text_take(&earlier->rev, rev        ? g_strdup(rev)
                             : edited   ? g_strdup(result->commit)
                             : of_merge ? g_strdup(recipe->source.parents[0])
                                        : g_strconcat(result->commit, "^", NULL));
    text_set(&earlier->patch, NULL);
    text_set_if_unknown(&held->source.commit, result->commit);
    earlier->working_tree = false;
    earlier->own_build = !result->prebuilt;
    if (result->prebuilt)
        earlier->from = FROM_ANY;
    earlier->enough = 0;
    earlier->budget = 0;
    /* A flaky failure needs enough passes there to be more than luck. */
    bool flaky = result->reproductions && result->reproductions < result->runs;
    earlier->repeat = MAX(
        result->runs,
        flaky ? rate_passes_needed(result->reproductions, result->runs, 1 - RATE_CONFIDENCE) : 1);
    ui_note("now the baseline, %s", earlier->rev);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Result) before = replay(held, earlier, &trouble);
    if (!before && !error_is(trouble, ERROR_NOT_FOUND))
        return fail_with(error, &trouble);
    if (!before)
        before = replay_unanswered(held, trouble->message);
    g_autofree char *doubt = NULL;
    g_autoptr(Overrides) again = overrides_copy(overrides);
    again->repeat = earlier->repeat;
    if (result->prebuilt && !before->prebuilt && result->verdict == VERDICT_REPRODUCED &&
        before->verdict == VERDICT_NOT_REPRODUCED &&
        !trial_control(held, again, result->verdict, &doubt, error))
        return false;
    conclude(result, before, doubt, &result->baseline);
    return result_save(result, error);
}
