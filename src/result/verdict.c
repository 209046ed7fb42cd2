#include "result/verdict.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "failure/signature.h"
#include "output/lit_transcript.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_NOT_REPRODUCED] = "not-reproduced",
    [VERDICT_REPRODUCED] = "reproduced",
    [VERDICT_DIFFERENT] = "different-failure",
};

static const struct {
    int rank, exit_status;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_NOT_REPRODUCED] = {0, 0},
    [VERDICT_INCONCLUSIVE] = {1, 4},
    [VERDICT_DIFFERENT] = {2, 3},
    [VERDICT_REPRODUCED] = {3, 1},
};

bool verdict_outranks(Verdict a, Verdict b)
{
    return verdicts[a].rank > verdicts[b].rank;
}

int verdict_exit_status(Verdict verdict)
{
    return verdicts[verdict].exit_status;
}

#define UNCONFIRMED "fails here too, cause unconfirmed: "

G_GNUC_PRINTF(1, 2) static Judgement inconclusive(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Judgement){VERDICT_INCONCLUSIVE, LIKENESS_NONE, reason, .certain = true};
}

static bool command_passed(const Fault *ci, const Observation *seen)
{
    return command_key_count(ci->command, seen->commands) >= MAX(ci->occurrence, 1);
}

/* Returns a line in which the test says that it skips work which it had not skipped in CI. */
static char *new_skip_notice(const Fault *ci, const char *printed)
{
    /* In the output of many cases, the notice may be any case's. */
    if (strstr(printed, "[ RUN ") != g_strrstr(printed, "[ RUN "))
        return NULL;
    /* CI may have said "not supported" of more than was kept. A word of skipping always counts. */
    bool may_be_routine = strv_count(ci->skips) >= MOST_SKIP_NOTICES;
    g_auto(GStrv) notices = complaints_skip_notices(printed);
    g_auto(GStrv) given_to_filecheck = complaints_skip_notices(text_or(ci->input, ""));
    STRV_EACH (notice, notices)
        if (!strv_has(ci->skips, *notice) && !strv_has(given_to_filecheck, *notice) &&
            (!may_be_routine || strcasestr(*notice, "skipp")))
            return g_strdup(*notice);
    return NULL;
}

/* A test's status may be ignored or inverted, but no sound run fails an assertion. */
static bool assertion_still_fails(const Fault *ci, const Excerpt *printed)
{
    if (ci->kind != KIND_ASSERTION || !ci->signature)
        return false;
    g_autoptr(Failure) shown = failure_new();
    diagnose(printed, 0, OUTPUT_OF_ANYTHING, &shown->fault);
    return text_equal(shown->fault.signature, ci->signature);
}

bool verdict_pass_reads_as_failure(const Fault *ci, const Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED || !ci->signature || !seen->output)
        return false;
    g_autoptr(Excerpt) printed = lit_transcript_printed(seen->output);
    g_auto(Fault) shown = {0};
    return diagnose(printed, 0, OUTPUT_OF_FAILURE, &shown) &&
           text_equal(shown.signature, ci->signature);
}

static bool still_tells_of_fault(const Fault *ci, const char *printed)
{
    g_autofree char *words = signature_words(ci->signature);
    if (ci->basis != BASIS_COMPLAINT || !words || !complaint_is_finding(words))
        return false;
    g_auto(GStrv) lines = pattern_all(".+", printed, 0);
    STRV_EACH (line, lines) {
        if (!complaint_is_finding(*line))
            continue;
        g_autofree char *signature = signature_make(ci->kind, *line, false, NULL);
        if (text_equal(signature, ci->signature))
            return true;
    }
    return false;
}

static Judgement judge_output_of_pass(const Fault *ci, const char *output)
{
    g_autoptr(Excerpt) printed = lit_transcript_printed(output);
    if (assertion_still_fails(ci, printed))
        return inconclusive("it passed, but still printed CI's failed assertion");
    if (still_tells_of_fault(ci, printed->text->str))
        return inconclusive("it passed, but still printed \"%.200s\"",
                            text_or(ci->message, ci->signature));
    g_autofree char *notice = new_skip_notice(ci, printed->text->str);
    if (notice)
        return inconclusive("it passed, but may have skipped what failed in CI: it said \"%.200s\"",
                            notice);
    return (Judgement){VERDICT_NOT_REPRODUCED, .certain = true};
}

char *verdict_skip_reason(const Fault *ci, const Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED || !seen->output)
        return g_strdup(seen->skip);
    g_autoptr(Excerpt) printed = lit_transcript_printed(seen->output);
    return new_skip_notice(ci, printed->text->str);
}

char *verdict_other_command(const Failure *ci, const Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED)
        return NULL;
    if (ci->fault.command && seen->lists_commands && !command_passed(&ci->fault, seen))
        return g_strconcat("the command that failed in CI did not run here: ", ci->fault.command,
                           NULL);
    if (!seen->same_tree && ci->what.parameter && seen->parameter &&
        !text_equal(ci->what.parameter, seen->parameter))
        return g_strdup_printf("its parameter is %s here, and was %s in CI", seen->parameter,
                               ci->what.parameter);
    return NULL;
}

static Judgement judge_pass(const Fault *ci, const Observation *seen)
{
    if (seen->doubt)
        return inconclusive("it passed, but %s", seen->doubt);

    if (fault_breaks_build(ci) || !seen->output)
        return (Judgement){VERDICT_NOT_REPRODUCED, .certain = true};
    return judge_output_of_pass(ci, seen->output);
}

/* Whether something had to be built before the test could fail as in CI, and that broke. */
static bool is_local_break(const Failure *ci, const Failure *here)
{
    bool of_build = test_phase(&here->what) != PHASE_TEST;
    if (test_phase(&here->what) == PHASE_BUILD && ci->what.name &&
        !text_equal(ci->what.name, here->what.name))
        return true;
    if (of_build && test_phase(&here->what) != test_phase(&ci->what))
        return true;
    if (here->fault.kind == KIND_CONFIGURE && ci->fault.signature)
        return !text_equal(ci->fault.signature, here->fault.signature);
    if (of_build && ci->fault.kind == KIND_UNKNOWN)
        return false;
    return fault_breaks_build(&here->fault) && !fault_breaks_build(&ci->fault);
}

/* Returns why a run that ran out of time says nothing, or NULL. */
static const char *timeout_excuse(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    if (command_key_compiles(here->fault.command) && !command_key_compiles(ci->fault.command))
        return "the time limit ended while it was still being compiled";
    if (!text_equal(here->fault.command, ci->fault.command) &&
        command_key_count(here->fault.command, ci->fault.passed_commands))
        return "the time limit ended before it came to the command that failed in CI";
    bool ci_may_have_hung = ci->fault.kind == KIND_TIMEOUT || ci->fault.kind == KIND_UNKNOWN;
    if (!ci_may_have_hung && seen->own_time_limit)
        return "--timeout stopped it before it passed or failed";
    bool stopped_sooner = seen->own_time_limit;
    if (ci->what.timeout)
        stopped_sooner = here->what.timeout && here->what.timeout < ci->what.timeout;
    if (ci_may_have_hung && stopped_sooner)
        return "it was stopped sooner here than in CI, and might have finished";
    return NULL;
}

/* Returns why the run never got as far as CI's fault, or NULL. The caller owns the text. */
static char *obstacle(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    g_autofree char *quote = failure_quote(here);
    TestEnding ending = fault_ending(&here->fault);
    if (here->fault.kind == KIND_INFRASTRUCTURE)
        return g_strconcat("this machine could not run it: ", quote, NULL);
    if (is_local_break(ci, here))
        return g_strconcat("the build broke here first: ", quote, NULL);
    if (here->fault.kind == KIND_TIMEOUT)
        return g_strdup(timeout_excuse(ci, seen));
    if (ending_is_imposed(ending) && ending.number != fault_ending(&ci->fault).number)
        return g_strdup_printf("it was killed from outside, by %s, as when memory runs out",
                               here->fault.status);
    if (here->fault.kind == KIND_UNEXPECTED_PASS && ci->fault.kind != KIND_UNEXPECTED_PASS)
        return g_strdup("it passed, but is marked to fail here (XPASS)");

    /* A program that skips its work fails FileCheck's first directive, as a faulty one may. */
    if (ci->fault.basis != BASIS_FILECHECK || !here->fault.input)
        return NULL;
    g_autofree char *notice = new_skip_notice(&ci->fault, here->fault.input);
    if (notice)
        return g_strdup_printf("it skipped its work here, and said only \"%.200s\"", notice);
    return NULL;
}

/* A suite whose set-up failed, and a whole binary, are named by a filter. */
static bool names_a_case(const char *name)
{
    return name && !g_str_has_suffix(name, ".*") && !text_equal(name, EVERY_CASE);
}

static bool failed_in_a_case(const Failure *failure)
{
    STRV_EACH (name, failure->fault.cases)
        if (names_a_case(*name))
            return true;
    if (runner_facts[test_runner(&failure->what)].named_by_case && !failure->what.test_case)
        return true;
    return names_a_case(failure->what.test_case);
}

static bool failed_before_its_cases(const Failure *ci, const Failure *here)
{
    bool may_hide_case =
        here->fault.kind == KIND_TIMEOUT || here->fault.kind == KIND_SANITIZER ||
        (runner_facts[test_runner(&here->what)].hides_dying_case && fault_died(&here->fault));
    bool other_command = ci->fault.run_line && here->fault.run_line &&
                         !text_equal(ci->fault.command, here->fault.command);
    bool same_report =
        basis_is_firm(here->fault.basis) && text_equal(ci->fault.signature, here->fault.signature);
    return failed_in_a_case(ci) && !failed_in_a_case(here) && !here->fault.passed_cases &&
           !may_hide_case && !other_command && !same_report;
}

static bool cases_have_one_cause(const Fault *fault)
{
    STRV_EACH (entry, fault->case_causes)
        if (!text_equal(entry_value(*entry), entry_value(fault->case_causes[0])))
            return false;
    return true;
}

/* The cases that passed in CI are controls that have already run. A program that dies early leaves
 * none passed either, and a broken set-up fails all cases alike. */
static bool lost_every_pass(const Fault *ci, const Fault *here)
{
    bool died = fault_died(here) || here->kind == KIND_ASSERTION || here->kind == KIND_CRASH ||
                here->kind == KIND_SANITIZER || here->kind == KIND_TIMEOUT;
    return ci->passed_cases && !here->passed_cases && !died && cases_have_one_cause(here);
}

/* Returns a sign that the set-up here is at fault, or NULL. The caller owns the text. */
static char *setup_fault(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    g_autofree char *quote = failure_quote(here);
    if (seen->setup_fault)
        return g_strdup(seen->setup_fault);
    if (here->fault.lack && !ci->fault.lack)
        return g_strconcat(
            "this machine could not run it: ",
            text_equal(here->fault.lack, here->fault.signature) ? quote : here->fault.lack, NULL);
    if (lost_every_pass(&ci->fault, &here->fault))
        return g_strdup_printf("%" G_GINT64_FORMAT
                               " of its cases passed in CI, and none passes here: %s",
                               ci->fault.passed_cases, quote);
    if (failed_before_its_cases(ci, here))
        return g_strconcat("it failed here before any case had run: ", quote, NULL);
    return NULL;
}

static Resemblance compare(const Failure *ci, const Observation *seen)
{
    if (ci->what.in_ci == IN_CI_PASSED)
        return (Resemblance){LIKENESS_NONE, false, g_strdup("it passed in CI, and fails here")};
    Circumstances circumstances = {seen->volatiles, seen->lines, seen->same_tree,
                                   seen->other_compiler, seen->will_fail_toggled};
    Resemblance resemblance = failure_resemblance(ci, seen->failure, &circumstances);
    if (resemblance.likeness == LIKENESS_NONE || ci->fault.cases ||
        !command_passed(&ci->fault, seen))
        return resemblance;
    g_free(resemblance.reason);
    return (Resemblance){
        LIKENESS_NONE, false,
        g_strdup("the case that failed in CI passed here, and another failed alike")};
}

static Judgement judge_failure(const Failure *ci, const Observation *seen)
{
    g_autofree char *excuse = obstacle(ci, seen);
    if (excuse)
        return inconclusive("%s", excuse);

    Resemblance resemblance = compare(ci, seen);
    g_autofree char *reason = resemblance.reason;
    if (!resemblance.certain)
        excuse = setup_fault(ci, seen);
    if (excuse)
        return inconclusive("%s", excuse);
    if (resemblance.likeness == LIKENESS_NONE)
        return (Judgement){VERDICT_DIFFERENT, LIKENESS_NONE, g_steal_pointer(&reason)};
    Judgement judgement = {VERDICT_REPRODUCED, resemblance.likeness,
                           .certain = resemblance.certain};
    if (ci->what.in_ci == IN_CI_UNSEEN && ci->fault.kind == KIND_UNKNOWN)
        judgement.reason = g_strdup("CI's log does not show this test, so any failure counts");
    else if (reason)
        judgement.reason = g_strconcat(UNCONFIRMED, reason, NULL);
    else if (!ci->what.name && ci->fault.basis == BASIS_OUTPUT)
        judgement.reason = g_strdup(UNCONFIRMED "only its step's last line and status agree");
    return judgement;
}

/* lit counts any failure of a marked test as the expected one, even that of a broken set-up. */
static Judgement judge_expected_failure(const Failure *ci, const Observation *seen)
{
    if (ci->fault.kind != KIND_UNEXPECTED_PASS)
        return inconclusive("it is marked to fail here (XFAIL)");
    g_autofree char *excuse = NULL;
    if (seen->failure)
        excuse = obstacle(ci, seen);
    if (seen->failure && !excuse)
        excuse = setup_fault(ci, seen);
    text_set_if_unknown(&excuse, seen->doubt);
    if (excuse)
        return inconclusive("it failed as it is marked to (XFAIL), but %s", excuse);
    return (Judgement){VERDICT_NOT_REPRODUCED};
}

static Judgement judge_outcome(const Failure *expected, const Observation *seen)
{
    if (expected->fault.kind == KIND_INFRASTRUCTURE) {
        g_autofree char *quote = failure_quote(expected);
        return inconclusive("CI's failure was its own %s", quote);
    }
    switch (seen->outcome) {
    case OUTCOME_PASSED:
        return judge_pass(&expected->fault, seen);
    case OUTCOME_FAILED:
        return judge_failure(expected, seen);
    case OUTCOME_EXPECTED_FAILURE:
        return judge_expected_failure(expected, seen);
    default:
        return inconclusive("%s", text_or(seen->doubt, "it did not run"));
    }
}

/* A simulated GPU runs no kernel, so a correct test that checks its results fails there, and a
 * broken kernel does no harm. The rules below say what still counts. */
#define NO_KERNEL_RUNS "the GPU is simulated and runs no kernel"

bool simulated_can_show(const Fault *fault)
{
    if (fault->kind == KIND_EXCEPTION)
        return fault_has(fault, TRAIT_FROM_RUNTIME) && !fault_has(fault, TRAIT_AFTER_KERNEL);
    return fault->kind == KIND_LEAK || fault_breaks_build(fault) ||
           fault_has(fault, TRAIT_KERNEL_COMPILER) || fault_has(fault, TRAIT_DEVICE_QUERY);
}

static const char *noun_for(const Fault *fault)
{
    if (fault_breaks_build(fault))
        return "compile failure";
    if (fault->kind == KIND_CHECK)
        return "failed check";
    return kind_names[fault->kind];
}

static bool is_true_match(const Fault *ci, const Observation *seen)
{
    const Fault *here = &seen->failure->fault;
    /* A program that finds its results wrong may return before it frees anything. */
    if (here->kind == KIND_LEAK && fault_has(here, TRAIT_PROGRAM_FAILED))
        return false;
    return ci->signature && here->signature && ci->kind == here->kind && simulated_can_show(here);
}

static bool needed_no_kernel(const Fault *ci, const Observation *seen, Likeness match)
{
    /* A kernel compiler may die without a word. */
    if (seen->submissions == SUBMISSIONS_NONE)
        return match == LIKENESS_SIGNATURE ||
               (match == LIKENESS_STATUS && fault_died(&seen->failure->fault));
    if (fault_has(ci, TRAIT_KERNEL_COMPILER) &&
        fault_has(&seen->failure->fault, TRAIT_KERNEL_COMPILER))
        return true;
    return simulated_can_show(ci) && is_true_match(ci, seen);
}

static char *explain_other_failure(const Fault *ci, const Failure *here)
{
    g_autofree char *quote = failure_quote(here);
    bool ended_early = fault_died(&here->fault) || here->fault.kind == KIND_TIMEOUT;
    if (ci->kind == KIND_LEAK && ended_early)
        return g_strdup_printf(NO_KERNEL_RUNS ", and the test ended before leaks are counted: %s",
                               quote);
    if (fault_breaks_build(ci) && !fault_breaks_build(&here->fault))
        return g_strdup_printf("CI's compile failure no longer shows. The test failed later, which "
                               "proves nothing, since " NO_KERNEL_RUNS ": %s",
                               quote);
    return g_strdup_printf("CI's %s no longer shows, unless another failure came first. That one "
                           "proves nothing, since " NO_KERNEL_RUNS ": %s",
                           noun_for(ci), quote);
}

static char *explain_simulated(const Fault *ci, const Observation *seen, Verdict if_real)
{
    if (seen->submissions == SUBMISSIONS_SOME)
        return g_strdup(NO_KERNEL_RUNS
                        ", and the test gave it work, so a sound test may fail in this way too");
    if (!simulated_can_show(ci))
        return g_strdup(
            NO_KERNEL_RUNS
            ", so it can show only a compile failure, a leak, the "
            "runtime's refusal or a failure before any kernel, and CI's failure is not known to be one");
    if (if_real == VERDICT_NOT_REPRODUCED)
        return g_strdup_printf("CI's %s no longer shows. The test passed, but " NO_KERNEL_RUNS,
                               noun_for(ci));
    if (if_real == VERDICT_DIFFERENT && seen->failure)
        return explain_other_failure(ci, seen->failure);
    return g_strdup(NO_KERNEL_RUNS ", and nothing shows that the test failed for CI's cause");
}

/* Takes the judgement that a real GPU would get. */
static Judgement simulated_restrict(const Fault *expected, const Observation *seen,
                                    Judgement if_real)
{
    if (if_real.verdict == VERDICT_INCONCLUSIVE)
        return if_real;
    if (if_real.verdict == VERDICT_REPRODUCED && needed_no_kernel(expected, seen, if_real.match))
        return if_real;
    g_free(if_real.reason);
    return (Judgement){.verdict = VERDICT_INCONCLUSIVE,
                       .reason = explain_simulated(expected, seen, if_real.verdict)};
}

Judgement verdict_judge(const Failure *expected, const Observation *seen)
{
    Judgement judgement = judge_outcome(expected, seen);
    if (seen->simulated)
        return simulated_restrict(&expected->fault, seen, judgement);
    return judgement;
}
