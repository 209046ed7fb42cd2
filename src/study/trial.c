#include "study/trial.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "replay/reproductions.h"

#include "result/rate.h"

#define RATE_RUNS 10
#define RATE_SECONDS 60

void trial_hold_failure(Recipe *recipe, const Result *reproduced)
{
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
    control->mode.own_build = true;
    control->mode.enough = 1;
    ui_note("as a control, the same from source instead of prebuilt");
    g_autoptr(Result) result = replay_trial(recipe, control, error);
    if (result && result->verdict != prebuilt)
        *doubt = g_strdup_printf(
            "the same code is %s on the prebuilt toolchain, but %s when built here, so other builds prove nothing",
            verdict_names[prebuilt], verdict_names[result->verdict]);
    return result;
}

/* A failure needs enough passes at the baseline to be more than luck. */
static gint64 passes_needed(const Result *here)
{
    const TestResult *test = result_deciding_test(here);
    if (!here->reproductions || failure_breaks_build(&test->expected))
        return 1;
    return rate_passes_to_trust_fix(here->reproductions, here->runs);
}

/* Returns the finding, and sets *reason where one is due. */
static const char *finding_between(const Result *here, const Result *before, const char **reason)
{
    bool flaky_on_both = here->reproductions < here->runs && before->reproductions < before->runs;
    if (before->verdict == VERDICT_REPRODUCED && here->verdict == VERDICT_NOT_REPRODUCED)
        return "fixed-here";
    if (before->verdict == VERDICT_REPRODUCED && here->verdict != VERDICT_REPRODUCED) {
        *reason = "the failure shows there, but nothing is known of it here";
        return "inconclusive";
    }
    if (before->verdict == VERDICT_REPRODUCED && flaky_on_both)
        return "flaky-on-both";
    if (before->verdict == VERDICT_REPRODUCED)
        return "already-failing";
    if (before->verdict == VERDICT_NOT_REPRODUCED && here->verdict == VERDICT_REPRODUCED) {
        if (before->runs >= passes_needed(here))
            return "introduced-here";
        *reason = "it passed there, but too few times to rule out luck";
        return "inconclusive";
    }

    if (before->verdict == VERDICT_DIFFERENT)
        *reason = "it fails there in another way";
    else if (before->verdict == VERDICT_INCONCLUSIVE)
        *reason = before->reason;
    else
        *reason = "the failure shows on neither commit";
    return "inconclusive";
}

static void conclude(const Result *here, const Result *before, const char *doubt, Result *result)
{
    const char *finding = "inconclusive";
    const char *reason = doubt;
    if (!doubt)
        finding = finding_between(here, before, &reason);
    result->baseline = (Baseline){.commit = g_strdup(before->commit),
                                  .finding = g_strdup(finding),
                                  .reason = g_strdup(reason),
                                  .runs = before->runs,
                                  .reproductions = before->reproductions};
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

static Overrides *overrides_for_baseline(const Overrides *overrides, const Result *result)
{
    Overrides *earlier = overrides_copy(overrides);
    text_set(&earlier->patch, NULL);
    earlier->working_tree = false;
    earlier->mode.own_build = !result->prebuilt;
    if (result->prebuilt)
        earlier->from = FROM_ANY;
    earlier->mode.enough = 0;
    earlier->budget = 0;
    earlier->rung = result->rung;
    earlier->repeat = MAX(result->runs, passes_needed(result));
    return earlier;
}

/* A commit that does not exist, such as the parent of the first, is only an inconclusive baseline.
 */
static Result *replay_baseline(const Recipe *recipe, const Overrides *earlier, GError **error)
{
    ui_note("now the baseline, %s", earlier->rev);
    g_autoptr(GError) trouble = NULL;
    Result *before = replay_trial(recipe, earlier, &trouble);
    if (before)
        return before;
    if (error_is(trouble, ERROR_NOT_FOUND))
        return result_unanswered(recipe, trouble->message);
    fail_with(error, &trouble);
    return NULL;
}

/* An overlay has prebuilt parts too. */
static bool only_the_prebuilt_fails(const Result *here, const Result *before)
{
    return (here->prebuilt || here->overlay.parts) && here->verdict == VERDICT_REPRODUCED &&
           !before->prebuilt && before->verdict == VERDICT_NOT_REPRODUCED;
}

/* One failure says little of its rate, so the commit is run again before it is blamed. */
static Result *measure_rate(const Recipe *held, const Overrides *overrides, const Result *result,
                            GError **error)
{
    g_autoptr(Overrides) again = overrides_copy(overrides);
    again->yes = true;
    again->rung = result->rung;
    again->repeat = MAX(result->runs, RATE_RUNS);
    again->mode.enough = 0;
    again->budget = MAX(overrides->budget, RATE_SECONDS);
    ui_note("now the same again, to see how often it fails");
    g_autoptr(Result) measured = replay_trial(held, again, error);
    if (!measured)
        return NULL;
    measured->runs += result->runs;
    measured->reproductions += result->reproductions;
    measured->verdict = VERDICT_REPRODUCED;
    return g_steal_pointer(&measured);
}

static bool needs_measuring(const Recipe *recipe, const Result *result)
{
    if (result->verdict != VERDICT_REPRODUCED)
        return false;
    /* Without a commit, it is also what settles the doubts of the recipe that is held. */
    if (!recipe->source.commit)
        return true;
    return result->runs < RATE_RUNS &&
           !failure_breaks_build(&result_deciding_test(result)->expected);
}

bool trial_baseline(const Recipe *recipe, const Overrides *overrides, const char *rev,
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
    if (needs_measuring(recipe, result))
        here = measured = measure_rate(held, overrides, result, error);
    if (!here)
        return false;

    g_autoptr(Overrides) earlier = overrides_for_baseline(overrides, here);
    g_autofree char *parent = commit_before(recipe, overrides, result);
    text_set(&earlier->rev, text_or(rev, parent));
    g_autoptr(Result) before = replay_baseline(held, earlier, error);
    if (!before)
        return false;

    g_autofree char *doubt = NULL;
    if (only_the_prebuilt_fails(result, before)) {
        g_autoptr(Overrides) again = overrides_copy(overrides);
        again->repeat = earlier->repeat;
        if (!trial_control(held, again, result->verdict, &doubt, error))
            return false;
    }
    conclude(here, before, doubt, result);
    return result_save(result, error);
}

char *trial_state_of_tools(const Overrides *overrides, char *const *toolchains)
{
    g_auto(GStrv) directories = g_strdupv((char **)toolchains);
    strv_extend(&directories, WORDS(overrides->toolchain));
    strv_extend(&directories, WORDS(overrides->driver));
    g_auto(GStrv) facts = NULL;
    strv_take(&facts, machine_fingerprint(overrides));
    STRV_EACH (directory, directories)
        strv_addf(&facts, "%" G_GINT64_FORMAT, tree_modified(*directory));
    return strv_join(" ", facts);
}

struct SharedTests {
    char *directory;
    Lock *in_use; /* This keeps `cache prune` away. */
};

SharedTests *trial_share_tests(Overrides *overrides, GError **error)
{
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *directory = cache_path("compiled", name);
    Lock *in_use = lock_take(directory, LOCK_SHARED, error);
    if (!in_use)
        return NULL;
    SharedTests *shared = g_new(SharedTests, 1);
    *shared = (SharedTests){g_steal_pointer(&directory), in_use};
    overrides->mode.compiled = shared->directory;
    return shared;
}

void shared_tests_free(SharedTests *shared)
{
    tree_remove(shared->directory, NULL);
    lock_free(shared->in_use);
    g_free(shared->directory);
    g_free(shared);
}
