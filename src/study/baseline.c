#include "study/baseline.h"

#include "base/text.h"
#include "base/ui.h"
#include "result/rate.h"

/* A failure needs enough passes at the baseline to be more than luck. */
static gint64 passes_needed(const Result *here)
{
    const TestResult *test = result_deciding_test(here);
    if (!here->reproductions || fault_breaks_build(&test->expected.fault))
        return 1;
    return rate_passes_to_trust_fix(here->reproductions, here->runs);
}

static gint64 runs_for(const Result *here)
{
    return MAX(here->runs, passes_needed(here));
}

/* The finding, and sets *reason where one is due. */
static BaselineFinding finding_between(const Result *here, const Result *before,
                                       const char **reason)
{
    bool flaky_on_both = here->reproductions < here->runs && before->reproductions < before->runs;
    if (before->verdict == VERDICT_REPRODUCED && here->verdict == VERDICT_NOT_REPRODUCED)
        return BASELINE_FIXED_HERE;
    if (before->verdict == VERDICT_REPRODUCED && here->verdict != VERDICT_REPRODUCED) {
        *reason = "the failure shows there, but nothing is known of it here";
        return BASELINE_INCONCLUSIVE;
    }
    if (before->verdict == VERDICT_REPRODUCED && flaky_on_both)
        return BASELINE_FLAKY_ON_BOTH;
    if (before->verdict == VERDICT_REPRODUCED)
        return BASELINE_ALREADY_FAILING;
    if (before->verdict == VERDICT_NOT_REPRODUCED && here->verdict == VERDICT_REPRODUCED) {
        if (before->runs >= passes_needed(here))
            return BASELINE_INTRODUCED_HERE;
        *reason = "it passed there, but too few times to rule out luck";
        return BASELINE_INCONCLUSIVE;
    }

    if (before->verdict == VERDICT_DIFFERENT)
        *reason = "it fails there in another way";
    else if (before->verdict == VERDICT_INCONCLUSIVE)
        *reason = before->reason;
    else
        *reason = "the failure shows on neither commit";
    return BASELINE_INCONCLUSIVE;
}

static char *commit_before(const Recipe *recipe, const Overrides *overrides, const Result *result)
{
    /* The baseline of an edit is the commit under it. */
    if (overrides->patch || overrides->working_tree)
        return g_strdup(result->commit);
    /* A merge that is gone still has its parents. */
    if (recipe->source.parents && text_equal(result->commit, recipe->source.commit))
        return g_strdup(recipe->source.parents[0]);
    return g_strconcat(result->commit, "^", NULL);
}

/* A commit that does not exist, such as the parent of the first, only gives no answer. */
static Result *replay_baseline(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                               const char *rev, const Result *here, GError **error)
{
    Overrides earlier = *overrides;
    earlier.rev = (char *)rev;
    earlier.patch = NULL;
    earlier.working_tree = false;
    earlier.mode.own_build = !here->prebuilt;
    if (here->prebuilt)
        earlier.from = FROM_ANY;
    earlier.budget = 0;
    earlier.rung = here->rung;

    ui_note("now the baseline, %s", rev);
    g_autoptr(GError) trouble = NULL;
    Result *before = trials_run(trials, recipe, &earlier, (Runs){runs_for(here)}, &trouble);
    if (error_is(trouble, ERROR_NOT_FOUND))
        return result_unanswered(recipe, trouble->message);
    if (!before)
        fail_with(error, &trouble);
    return before;
}

/* An overlay has prebuilt parts too. */
static bool only_the_prebuilt_fails(const Result *here, const Result *before)
{
    return (here->prebuilt || here->overlay.parts) && here->verdict == VERDICT_REPRODUCED &&
           !before->prebuilt && before->verdict == VERDICT_NOT_REPRODUCED;
}

/* One failure says little of its rate, so the commit is run again before it is blamed. */
static Result *measure_rate(Trials *trials, const Recipe *held, const Overrides *overrides,
                            const Result *result, GError **error)
{
    Overrides again = *overrides;
    again.yes = true;
    again.rung = result->rung;
    again.budget = MAX(overrides->budget, RATE_MEASURING_SECONDS);
    ui_note("now the same again, to see how often it fails");
    Result *measured =
        trials_run(trials, held, &again, (Runs){MAX(result->runs, RATE_MEASURING_RUNS)}, error);
    if (!measured)
        return NULL;
    measured->runs += result->runs;
    measured->reproductions += result->reproductions;
    measured->verdict = VERDICT_REPRODUCED;
    return measured;
}

static bool needs_measuring(const Recipe *recipe, const Result *result)
{
    if (result->verdict != VERDICT_REPRODUCED)
        return false;
    /* Without a commit, it is also what settles the doubts of the recipe that is held. */
    if (!recipe->source.commit)
        return true;
    return result->runs < RATE_MEASURING_RUNS &&
           !fault_breaks_build(&result_deciding_test(result)->expected.fault);
}

bool baseline_add(Trials *trials, const Recipe *recipe, const Overrides *overrides, const char *rev,
                  Result *result, GError **error)
{
    /* Without a commit, nothing ran. */
    if (!result->commit)
        return true;
    g_autoptr(Recipe) held = recipe_copy(recipe);
    if (result->verdict == VERDICT_REPRODUCED)
        trial_hold_failure(held, result);
    text_set_if_unknown(&held->source.commit, result->commit);

    g_autoptr(Result) measured = NULL;
    const Result *here = result;
    if (needs_measuring(recipe, result)) {
        measured = measure_rate(trials, held, overrides, result, error);
        if (!measured)
            return false;
        here = measured;
    }

    g_autofree char *parent = commit_before(recipe, overrides, result);
    g_autoptr(Result) before =
        replay_baseline(trials, held, overrides, text_or(rev, parent), here, error);
    if (!before)
        return false;

    g_autofree char *doubt = NULL;
    if (only_the_prebuilt_fails(result, before) &&
        !trials_control(trials, held, overrides, runs_for(here), result->verdict, &doubt, error))
        return false;
    const char *reason = doubt;
    BaselineFinding finding =
        doubt ? BASELINE_INCONCLUSIVE : finding_between(here, before, &reason);
    result->baseline = (Baseline){.commit = g_strdup(before->commit),
                                  .finding = finding,
                                  .reason = g_strdup(reason),
                                  .runs = before->runs,
                                  .reproductions = before->reproductions};
    return result_save(result, error);
}
