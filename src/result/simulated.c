#include "result/simulated.h"

#include "base/text.h"

#define NO_KERNEL_RUNS "the GPU is simulated and runs no kernel"

bool simulated_can_show(const Failure *failure)
{
    if (failure->kind == KIND_EXCEPTION)
        return failure_has(failure, TRAIT_FROM_RUNTIME) &&
               !failure_has(failure, TRAIT_AFTER_KERNEL);
    return failure->kind == KIND_LEAK || failure_breaks_build(failure) ||
           failure_has(failure, TRAIT_KERNEL_COMPILER) || failure_has(failure, TRAIT_DEVICE_QUERY);
}

static const char *noun_for(const Failure *failure)
{
    if (failure_breaks_build(failure))
        return "compile failure";
    if (failure->kind == KIND_CHECK)
        return "failed check";
    return kind_names[failure->kind];
}

static bool is_true_match(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    /* A program that finds its results wrong may return before it frees anything. */
    if (here->kind == KIND_LEAK && failure_has(here, TRAIT_PROGRAM_FAILED))
        return false;
    return ci->signature && here->signature && ci->kind == here->kind && simulated_can_show(here);
}

static bool needed_no_kernel(const Failure *ci, const Observation *seen, Strength match)
{
    /* A kernel compiler may die without a word. */
    if (seen->submissions == SUBMISSIONS_NONE)
        return match == MATCH_SIGNATURE || (match == MATCH_STATUS && failure_died(seen->failure));
    if (failure_has(ci, TRAIT_KERNEL_COMPILER) && failure_has(seen->failure, TRAIT_KERNEL_COMPILER))
        return true;
    return simulated_can_show(ci) && is_true_match(ci, seen);
}

static char *explain_other_failure(const Failure *ci, const Failure *here)
{
    g_autofree char *quote = failure_quote(here);
    bool ended_early = failure_is_signal(here->status) || here->kind == KIND_TIMEOUT;
    if (ci->kind == KIND_LEAK && ended_early)
        return g_strdup_printf(NO_KERNEL_RUNS ", and the test ended before leaks are counted: %s",
                               quote);
    if (failure_breaks_build(ci) && !failure_breaks_build(here))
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
                               noun_for(ci));
    if (if_real == VERDICT_DIFFERENT && seen->failure)
        return explain_other_failure(ci, seen->failure);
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
