#include "result/simulated.h"

#include "base/text.h"

#define NO_KERNEL_RUNS "the GPU is simulated and runs no kernel"

bool simulated_can_show(const Failure *failure)
{
    if (failure->fault.kind == KIND_EXCEPTION)
        return fault_has(&failure->fault, TRAIT_FROM_RUNTIME) &&
               !fault_has(&failure->fault, TRAIT_AFTER_KERNEL);
    return failure->fault.kind == KIND_LEAK || fault_breaks_build(&failure->fault) ||
           fault_has(&failure->fault, TRAIT_KERNEL_COMPILER) ||
           fault_has(&failure->fault, TRAIT_DEVICE_QUERY);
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
    const Failure *here = seen->failure;
    /* A program that finds its results wrong may return before it frees anything. */
    if (here->fault.kind == KIND_LEAK && fault_has(&here->fault, TRAIT_PROGRAM_FAILED))
        return false;
    return ci->signature && here->fault.signature && ci->kind == here->fault.kind &&
           simulated_can_show(here);
}

static bool needed_no_kernel(const Failure *ci, const Observation *seen, Likeness match)
{
    /* A kernel compiler may die without a word. */
    if (seen->submissions == SUBMISSIONS_NONE)
        return match == LIKENESS_SIGNATURE ||
               (match == LIKENESS_STATUS && fault_died(&seen->failure->fault));
    if (fault_has(&ci->fault, TRAIT_KERNEL_COMPILER) &&
        fault_has(&seen->failure->fault, TRAIT_KERNEL_COMPILER))
        return true;
    return simulated_can_show(ci) && is_true_match(&ci->fault, seen);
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

static char *explain(const Failure *ci, const Observation *seen, Verdict if_real)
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
                               noun_for(&ci->fault));
    if (if_real == VERDICT_DIFFERENT && seen->failure)
        return explain_other_failure(&ci->fault, seen->failure);
    return g_strdup(NO_KERNEL_RUNS ", and nothing shows that the test failed for CI's cause");
}

Judgement simulated_restrict(const Failure *expected, const Observation *seen, Judgement if_real)
{
    if (if_real.verdict == VERDICT_INCONCLUSIVE)
        return if_real;
    if (if_real.verdict == VERDICT_REPRODUCED && needed_no_kernel(expected, seen, if_real.match))
        return if_real;
    g_free(if_real.reason);
    return (Judgement){.verdict = VERDICT_INCONCLUSIVE,
                       .reason = explain(expected, seen, if_real.verdict)};
}
