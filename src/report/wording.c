#include "report/wording.h"

#include "base/pattern.h"

#include "base/text.h"
#include "report/cause.h"
#include "result/verdict.h"

static const struct {
    const char *label;
    Style style;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = {"INCONCLUSIVE", STYLE_YELLOW},
    [VERDICT_NOT_REPRODUCED] = {"NOT REPRODUCED", STYLE_GREEN},
    [VERDICT_REPRODUCED] = {"REPRODUCED", STYLE_RED},
    [VERDICT_DIFFERENT] = {"DIFFERENT FAILURE", STYLE_MAGENTA},
};

const char *wording_verdict(Verdict verdict)
{
    return verdicts[verdict].label;
}

Style wording_style(Verdict verdict)
{
    return verdicts[verdict].style;
}

const char *wording_test_name(const TestResult *test)
{
    if (test->test)
        return test->test;
    if (test_phase(&test->expected.what) == PHASE_CONFIGURE)
        return "configure";
    return "the job";
}

bool wording_failed_here(const TestResult *test)
{
    const Fault *fault = &test->observed.fault;
    return test->verdict != VERDICT_NOT_REPRODUCED &&
           (fault->kind || fault->status || fault->message || test->observed.what.name);
}

char *wording_total(const Result *result, const char *noun)
{
    static const struct {
        Verdict verdict;
        const char *words;
    } order[] = {
        {VERDICT_REPRODUCED, "reproduced"},
        {VERDICT_DIFFERENT, "with a different failure"},
        {VERDICT_INCONCLUSIVE, "inconclusive"},
        {VERDICT_NOT_REPRODUCED, "not reproduced"},
    };
    guint counts[VERDICT_COUNT] = {0};
    ARRAY_EACH (TestResult, test, result->tests)
        counts[test->verdict]++;
    g_auto(GStrv) parts = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (counts[order[i].verdict])
            strv_addf(&parts, "%u %s", counts[order[i].verdict], order[i].words);
    if (strv_count(parts) == 1)
        return g_strdup_printf("all %u %ss", result->tests->len, noun);
    g_autofree char *listed = strv_join(", ", parts);
    return g_strdup_printf("%u %ss: %s", result->tests->len, noun, listed);
}

static char *count_in_words(const char *verb, gint64 count, gint64 runs, const char *how)
{
    if (runs <= 1)
        return g_strconcat(verb, how, NULL);
    return g_strdup_printf("%s %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " runs%s", verb, count,
                           runs, how);
}

static char *proof_in_words(const TestResult *test)
{
    const Proof *proof = &test->proof;
    bool earlier = proof->earlier;
    g_autofree char *claim = g_strdup(earlier ? "not yet broken" : "fixed");
    g_autofree char *files = strv_join(", ", proof->edited_tests);
    if (!test->test)
        text_take(&claim, g_strconcat("is ", claim, NULL));
    if (proof->edited_tests)
        text_take(&claim, g_strdup_printf("%s only by the edit to the test (%s)",
                                          earlier ? "passes" : "fixed", files));
    return g_strdup_printf("%s: failed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                           " %s, passed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " %s",
                           claim, proof->reproductions, proof->runs,
                           earlier ? "at CI's commit" : "before", test->runs, test->runs,
                           earlier ? "here" : "now");
}

static bool broke_before_test(const TestResult *test)
{
    return fault_breaks_build(&test->observed.fault) && !fault_breaks_build(&test->expected.fault);
}

/* Says how far an inconclusive test got. Its reason says the rest. */
static const char *how_far(const TestResult *test)
{
    if (test->expected.fault.kind == KIND_INFRASTRUCTURE)
        return "failed in CI's own infrastructure";
    if (test->skip)
        return "skipped here";
    if (test->observed.fault.kind == KIND_UNEXPECTED_PASS ||
        (test->passed && !wording_failed_here(test)))
        return "passed here, but that does not count";
    if (broke_before_test(test))
        return "did not build here";
    if (wording_failed_here(test))
        return "failed here, but that does not count";
    return *text_or(test->output, "") ? "gave no result here" : "did not run here";
}

char *wording_outcome(const TestResult *test)
{
    gint64 runs = test->runs;
    switch (test->verdict) {
    case VERDICT_REPRODUCED:
        if (test->match == LIKENESS_SIGNATURE)
            return count_in_words("failed", test->reproductions, runs, " as in CI");
        if (test->expected.what.in_ci != IN_CI_FAILED)
            return count_in_words("failed", test->reproductions, runs, " here");
        return count_in_words("failed", test->reproductions, runs, " here too, cause unconfirmed");
    case VERDICT_DIFFERENT:
        if (test->proof.breaks)
            return g_strdup_printf("no longer fails, but %s now does", test->proof.breaks[0]);
        if (test->expected.what.in_ci == IN_CI_PASSED)
            return count_in_words("failed", test->other_failures, runs, " here, and passed in CI");
        return count_in_words("failed", test->other_failures, runs, ", but not as in CI");
    case VERDICT_NOT_REPRODUCED:
        if (test->proof.runs)
            return proof_in_words(test);
        if (test->expected.fault.kind == KIND_UNEXPECTED_PASS)
            return count_in_words("met its expectation", runs, runs, "");
        return count_in_words("passed", runs, runs, "");
    default:
        return g_strdup(how_far(test));
    }
}

char *wording_rate(const Result *result)
{
    const TestResult *test = result_deciding_test(result);
    if (result->runs < 2 || (test && test->proof.runs))
        return NULL;
    if (!result->reproductions && result->verdict != VERDICT_NOT_REPRODUCED)
        return NULL;
    if (!result->reproductions)
        return g_strdup_printf(
            "A failure rate above %.1f%% is ruled out at 95%% confidence, on this setup.",
            100 * result->rate_high);
    double rate = (double)result->reproductions / (double)result->runs;
    const char *passes = result->runs_to_trust_fix == 1 ? "pass" : "passes";
    return g_strdup_printf("The failure rate is %.1f%% (%.1f%% to %.1f%% at 95%% confidence). "
                           "Believe a fix after %" G_GINT64_FORMAT " %s in a row.",
                           100 * rate, 100 * result->rate_low, 100 * result->rate_high,
                           result->runs_to_trust_fix, passes);
}

char *wording_baseline(const Result *result)
{
    const Baseline *baseline = &result->baseline;
    const TestResult *test = result_deciding_test(result);
    bool headline_says_it = test && test->proof.runs && baseline->finding == BASELINE_FIXED_HERE;
    if (!baseline->finding || headline_says_it)
        return NULL;
    g_autofree char *finding =
        g_strdelimit(g_strdup(baseline_finding_names[baseline->finding]), "-", ' ');
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Baseline: %s", finding);
    if (baseline->runs)
        g_string_append_printf(
            text, "; at %.12s it failed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " run%s",
            text_or(baseline->commit, "?"), baseline->reproductions, baseline->runs,
            text_plural(baseline->runs));
    if (baseline->reason)
        g_string_append_printf(text, " (%s)", baseline->reason);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static bool had_fitting_gpu(const Result *result, const Device *ci)
{
    const Device *here = &result->device;
    return here->type == DEVICE_GPU && here->backend == ci->backend &&
           text_equal(here->architecture, ci->architecture);
}

static const Device *device_in_ci(const Result *result, const TestResult *test)
{
    if (test->expected.what.device.architecture)
        return &test->expected.what.device;
    return &result->ci_device;
}

static char *offer_simulation(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        const Device *ci = device_in_ci(result, test);
        const char *architecture = text_after(text_or(ci->architecture, ""), "intel_gpu_");
        if (!architecture || had_fitting_gpu(result, ci) ||
            !simulated_can_show(&test->expected.fault))
            continue;
        return g_strdup_printf("no GPU here is like CI's, but Intel's driver can show this kind of "
                               "failure without one: `cirepro replay --simulate %s`.",
                               architecture);
    }
    return NULL;
}

/* Returns the next step where a simulated GPU was used or could be, and otherwise NULL. */
static char *step_about_simulation(const Result *result)
{
    if (result->verdict == VERDICT_REPRODUCED)
        return NULL;
    if (result->device.simulated)
        return g_strdup("a simulated GPU can tell no more; replay on a real one for a verdict.");
    /* The offer is of no use if the user chose the device, or if the replay stopped before that. */
    bool user_chose = strv_has(result->typed, "--device") ||
                      strv_has(result->typed, "--simulate") || strv_has(result->typed, "--exact");
    if (user_chose || !result_differs(result, ROW_DEVICE))
        return NULL;
    return offer_simulation(result);
}

static const char *hardware_of(const Device *device)
{
    if (device->architecture)
        return device_architecture_short(device->architecture);
    return text_or(device->name, backend_names[device->backend]);
}

static char *step_after_pass(const Result *result)
{
    const char *hardware = hardware_of(&result->ci_device);
    const TestResult *test = result_deciding_test(result);
    if (test->expected.what.in_ci == IN_CI_PASSED)
        return g_strdup(
            "nothing, for it passed in CI too; leave out --test to replay what failed there.");
    if (test->proof.edited_tests)
        return g_strdup("see that the test was wrong, and not the code that it tests.");
    if (test->proof.earlier)
        return g_strdup_printf("`cirepro bisect --good %.12s` finds the commit that broke it.",
                               result->commit);
    if (test->proof.runs && result->ran_rest && test_phase(&test->expected.what) == PHASE_BUILD)
        return g_strdup(
            "push it. The rest builds too, but CI's log does not show its later steps.");
    if (test->proof.runs && result->ran_rest)
        return g_strdup("push it. It breaks nothing else in the command that failed in CI.");
    if (test->proof.runs)
        return g_strdup("push it. Only what failed in CI has been tried.");
    if (result_differs(result, ROW_DEVICE) && hardware)
        return g_strdup_printf(
            "replay its recipe.yaml on a %s device, then `cirepro compare` the two results.",
            hardware);
    if (!test->test || test_phase(&test->expected.what) == PHASE_BUILD ||
        result_row(result->setup, "neighbours"))
        return g_strdup("`cirepro explain` ranks what still differs from CI.");
    return g_strdup(
        "`cirepro provoke` tries it with CI's other tests and under noise, and `explain` ranks what still differs.");
}

static bool any_is_fixed(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->verdict == VERDICT_NOT_REPRODUCED && test->proof.runs)
            return true;
    return false;
}

static const char *step_after_failure(const Result *result, const TestResult *test)
{
    bool of_build = test_phase(&test->expected.what) != PHASE_TEST;
    if (test->proof.breaks && of_build)
        return "mend that too, and replay again.";
    if (test->proof.breaks)
        return "mend that too; `cirepro run` with --test NAME tries it alone.";
    if (result->rung == RUNG_STEPS || of_build)
        return "`cirepro replay --dry-run` prints a script to debug it with.";
    if (result->verdict == VERDICT_REPRODUCED)
        return "debug it with `cirepro shell`; `explain` and `bisect` find the cause.";
    if (test->expected.what.in_ci == IN_CI_PASSED)
        return "look at it with `cirepro shell`.";
    return "this failure may hide CI's; look at it with `cirepro shell`.";
}

static const char *step_after_doubted_pass(const Result *result, const TestResult *test)
{
    if (test->proof.runs)
        return "it has failed here, so only that doubt is left; settle it, then `cirepro replay`.";
    if (any_is_fixed(result))
        return "a failure that never shows here may have come of one that is fixed; to judge only "
               "the others, name them with --test.";
    if (result->changed)
        return "first see it fail here without the change: try --repeat 100, `provoke`, or CI's "
               "kind of device.";
    return "give what CI had, as the reason says, then `cirepro replay`.";
}

static const char *step_without_answer(const Result *result, const TestResult *test)
{
    const Fault *here = &test->observed.fault;
    if (test->expected.fault.kind == KIND_INFRASTRUCTURE)
        return "run the job again in CI; there is nothing to build.";
    if (test->doubted_passes)
        return step_after_doubted_pass(result, test);
    if (test->proof.runs && test_phase(&test->expected.what) == PHASE_BUILD)
        return "see whether the change or this machine makes those tests fail.";
    if (test->proof.runs && (test->skip || test->proof.edited_tests))
        return test_id(test->test).under_lit && !test->expected.what.test_case
                   ? "make the test pass with its check in place, or give a result in which it fails to `cirepro quarantine`."
                   : "make the test pass with its check in place.";
    if (test->skip)
        return "replay it on a device or machine that has what the test needs.";
    if (here->kind == KIND_INFRASTRUCTURE || here->lack || test->failed_control)
        return "mend this machine (`cirepro doctor` may help), then `cirepro replay`.";
    return "mend the reason above, then `cirepro replay`.";
}

/* A command with no argument goes on with this result's recipe and options. */
char *wording_next_step(const Result *result)
{
    char *about_simulation = step_about_simulation(result);
    if (about_simulation)
        return about_simulation;
    const TestResult *test = result_deciding_test(result);
    if (result->verdict == VERDICT_NOT_REPRODUCED)
        return step_after_pass(result);
    if (result->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup(step_without_answer(result, test));
    return g_strdup(step_after_failure(result, test));
}

char *wording_cell(const Result *cell)
{
    const TestResult *test = result_deciding_test(cell);
    if (!test || cell->verdict == VERDICT_INCONCLUSIVE)
        return case_without_device(text_or(cell->reason, ""));
    if (cell->verdict == VERDICT_DIFFERENT)
        return cause_with_place(&test->observed, test->test);
    return wording_outcome(test);
}

char *wording_value(const char *value)
{
    return pattern_replace("\\b([0-9a-f]{12})[0-9a-f]{28,52}\\b", text_or(value, "unknown"), "$1");
}
