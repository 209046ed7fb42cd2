#include "report/wording.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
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
    if (proof->edited_tests)
        text_take(&claim, g_strdup_printf("%s only by the edit to the test (%s)",
                                          earlier ? "passes" : "fixed", files));
    return g_strdup_printf("%s: failed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                           " %s, passed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " %s",
                           claim, proof->reproductions, proof->runs,
                           earlier ? "at CI's commit" : "before", test->runs, test->runs,
                           earlier ? "here" : "now");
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
        return g_strdup("could not be judged");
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

static char *offer_simulation(const Result *result, const char *as_before)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        const Device *ci = device_in_ci(result, test);
        const char *architecture = text_after(text_or(ci->architecture, ""), "intel_gpu_");
        if (!architecture || had_fitting_gpu(result, ci) ||
            !simulated_can_show(&test->expected.fault))
            continue;
        return g_strdup_printf("no GPU here is like CI's, but Intel's driver can show this kind of "
                               "failure without one: `cirepro replay %s --simulate %s`.",
                               as_before, architecture);
    }
    return NULL;
}

/* Returns the next step where a simulated GPU was used or could be, and otherwise NULL. */
static char *step_about_simulation(const Result *result, const char *as_before)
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
    return offer_simulation(result, as_before);
}

static const char *hardware_of(const Device *device)
{
    if (device->architecture)
        return device_architecture_short(device->architecture);
    return text_or(device->name, backend_names[device->backend]);
}

static char *step_after_pass(const Result *result, const char *recipe, const char *as_before)
{
    const char *hardware = hardware_of(&result->ci_device);
    const TestResult *test = result_deciding_test(result);
    if (test->expected.what.in_ci == IN_CI_PASSED)
        return g_strdup(
            "nothing, for it passed in CI too; leave out --test to replay what failed there.");
    if (test->proof.edited_tests)
        return g_strdup("see that the test was wrong, and not the code that it tests.");
    if (test->proof.earlier)
        return g_strdup_printf("`cirepro bisect %s --good %.12s` finds the commit that broke it.",
                               recipe, result->commit);
    if (test->proof.runs && result->ran_rest && test_phase(&test->expected.what) == PHASE_BUILD)
        return g_strdup(
            "push it. The rest builds too, but CI's log does not show its later steps.");
    if (test->proof.runs && result->ran_rest)
        return g_strdup("push it. It breaks nothing else in the command that failed in CI.");
    if (test->proof.runs)
        return g_strdup("push it. Only what failed in CI has been tried.");
    if (result_differs(result, ROW_DEVICE) && hardware)
        return g_strdup_printf("replay %s on a %s device, then `cirepro compare` the two results.",
                               recipe, hardware);
    if (!test->test || test_phase(&test->expected.what) == PHASE_BUILD ||
        result_row(result->setup, "neighbours"))
        return g_strdup_printf("`cirepro explain %s` ranks what still differs from CI.", as_before);
    return g_strdup_printf("`cirepro provoke %s` tries it with CI's other "
                           "tests and under noise, and `explain` ranks what still differs.",
                           as_before);
}

static bool any_is_fixed(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->verdict == VERDICT_NOT_REPRODUCED && test->proof.runs)
            return true;
    return false;
}

char *wording_next_step(const Result *result)
{
    g_autofree char *path = path_join(text_or(result->directory, ""), "recipe.yaml");
    g_autofree char *recipe = shell_quote(path);
    g_auto(GStrv) arguments = g_strdupv(WORDS(path));
    strv_extend(&arguments, result->typed);
    g_autofree char *as_before = shell_join(arguments);
    char *about_simulation = step_about_simulation(result, as_before);
    if (about_simulation)
        return about_simulation;
    const TestResult *test = result_deciding_test(result);
    if (result->rung == RUNG_STEPS && result->verdict != VERDICT_NOT_REPRODUCED &&
        result->verdict != VERDICT_INCONCLUSIVE && !test->proof.breaks)
        return g_strdup_printf("`cirepro replay %s --dry-run` prints a script to debug it with.",
                               as_before);
    if (result->verdict == VERDICT_REPRODUCED)
        return g_strdup_printf(
            "debug it with `cirepro shell %s`; `explain` and `bisect` find the cause.", as_before);
    if (result->verdict == VERDICT_NOT_REPRODUCED)
        return step_after_pass(result, recipe, as_before);
    if (test->proof.breaks && test_phase(&test->expected.what) == PHASE_BUILD)
        return g_strdup("mend that too, and replay again.");
    if (test->proof.breaks)
        return g_strdup("mend that too; `cirepro run` with --test NAME tries it alone.");
    if (result->verdict == VERDICT_DIFFERENT && test->expected.what.in_ci == IN_CI_PASSED)
        return g_strdup_printf("look at it with `cirepro shell %s`.", as_before);
    if (result->verdict == VERDICT_DIFFERENT)
        return g_strdup_printf("this failure may hide CI's; look at it with `cirepro shell %s`.",
                               as_before);
    if (test->expected.fault.kind == KIND_INFRASTRUCTURE)
        return g_strdup("run the job again in CI; there is nothing to build.");
    if (test->proof.runs && test_phase(&test->expected.what) == PHASE_BUILD)
        return g_strdup("see whether the change or this machine makes those tests fail.");
    if (test->proof.runs && !test->doubted_passes)
        return g_strconcat(
            "make the test pass with its check in place",
            test_id(test->test).under_lit ? ", or disable it with `cirepro quarantine`." : ".",
            NULL);
    if (test->passed && any_is_fixed(result))
        return g_strdup(
            "a failure that never shows here may have come of one that is fixed; to judge only the others, name them with --test.");
    if (test->passed && result->changed)
        return g_strdup_printf(
            "first see it fail here without the change: try --repeat 100, `cirepro provoke %s`, or CI's kind of device.",
            recipe);
    if (test->doubted_passes)
        return g_strdup("give what CI had, as the reason says, and replay again.");
    return g_strdup_printf("mend the reason above (`cirepro doctor` may help), then replay %s.",
                           recipe);
}

char *wording_cell(const Result *cell)
{
    const TestResult *test = result_deciding_test(cell);
    if (!test || cell->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup(text_or(cell->reason, ""));
    if (cell->verdict == VERDICT_DIFFERENT)
        return failure_summary(&test->observed);
    return wording_outcome(test);
}

char *wording_value(const char *value)
{
    return pattern_replace("\\b([0-9a-f]{12})[0-9a-f]{28,52}\\b", text_or(value, "unknown"), "$1");
}
