#include "result/verdict.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/command.h"
#include "log/signature.h"

#define UNCONFIRMED "fails here too, cause unconfirmed: "

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_NOT_REPRODUCED] = "not-reproduced",
    [VERDICT_REPRODUCED] = "reproduced",
    [VERDICT_DIFFERENT] = "different-failure",
};

const char *const strength_names[MATCH_COUNT] = {
    [MATCH_NAME] = "name", [MATCH_STATUS] = "status", [MATCH_SIGNATURE] = "signature"};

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

Observation *observation_new(Outcome outcome, const char *output)
{
    Observation *seen = g_new0(Observation, 1);
    seen->outcome = outcome;
    seen->output = g_strdup(text_or(output, ""));
    return seen;
}

Observation *observation_failed(Failure *failure, const char *output)
{
    Observation *seen = observation_new(OUTCOME_FAILED, output);
    seen->failure = failure;
    return seen;
}

Observation *observation_not_run(const char *output, const char *format, ...)
{
    Observation *seen = observation_new(OUTCOME_NOT_RUN, output);
    va_list arguments;
    va_start(arguments, format);
    seen->doubt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return seen;
}

void observation_free(void *observation)
{
    Observation *seen = observation;
    failure_free(seen->failure);
    g_free(seen->doubt);
    g_strfreev(seen->commands);
    g_free(seen->output);
    g_free(seen);
}

static Judgement inconclusive(const char *reason, const char *detail)
{
    return (Judgement){VERDICT_INCONCLUSIVE, MATCH_NONE, g_strconcat(reason, detail, NULL)};
}

static Judgement reproduced(Strength match, const char *reason)
{
    return (Judgement){VERDICT_REPRODUCED, match, g_strdup(reason)};
}

static Judgement different(const char *reason)
{
    return (Judgement){VERDICT_DIFFERENT, MATCH_NONE, g_strdup(reason)};
}

static bool command_passed(const Failure *expected, const Observation *seen)
{
    gint64 count = 0;
    STRV_EACH (command, seen->commands)
        count += expected->command && command_key_within(expected->command, *command);
    return count >= MAX(expected->occurrence, 1);
}

static Judgement judge_pass(const Failure *expected, const Observation *seen)
{
    if (seen->doubt)
        return inconclusive("it passed, but ", seen->doubt);
    if (expected->command && seen->lists_commands && !command_passed(expected, seen))
        return inconclusive("it passed, but the command that failed in CI did not run here: ",
                            expected->command);
    return (Judgement){.verdict = VERDICT_NOT_REPRODUCED};
}

/* A log that was cut may show only part of a pipeline. */
static bool commands_conflict(const Failure *a, const Failure *b)
{
    return a->command && b->command && !command_key_within(a->command, b->command) &&
           !command_key_within(b->command, a->command);
}

static bool statuses_conflict(const Failure *a, const Failure *b)
{
    bool some_signal = text_equal(a->status, "SIG") || text_equal(b->status, "SIG");
    if (!a->status || !b->status)
        return false;
    return some_signal ? failure_is_signal(a->status) != failure_is_signal(b->status)
                       : !text_equal(a->status, b->status);
}

/* Inlining and missing symbols drop frames, so two traces of one fault overlap without being equal.
 */
static bool stacks_agree(const Failure *ci, const Failure *here)
{
    g_auto(GStrv) theirs = g_strsplit(ci->signature, SIGNATURE_FRAMES_MARK, 2);
    g_auto(GStrv) ours = g_strsplit(text_or(here->signature, "crash:"), SIGNATURE_FRAMES_MARK, 2);
    if (ci->kind != here->kind ||
        (ci->kind != KIND_CRASH && ci->kind != KIND_SANITIZER && ci->kind != KIND_ASSERTION))
        return false;
    if (!theirs[0] || !text_equal(theirs[0], ours[0]))
        return false;
    if (!theirs[1] || !ours[1])
        return true;
    g_auto(GStrv) their_frames = g_strsplit(theirs[1], SIGNATURE_FRAME_SEPARATOR, -1);
    g_auto(GStrv) our_frames = g_strsplit(ours[1], SIGNATURE_FRAME_SEPARATOR, -1);
    if (text_equal(their_frames[0], our_frames[0]))
        return strv_has(here->frames, their_frames[1]) || strv_has(their_frames, our_frames[1]) ||
               !their_frames[1] || !our_frames[1];
    return strv_has(our_frames, their_frames[0]) || strv_has(their_frames, our_frames[0]);
}

static bool same_place(const Failure *a, const Failure *b)
{
    return a->place && b->place && text_equal(text_basename(a->place), text_basename(b->place));
}

static Judgement judge_timeout(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    if (ci->kind != KIND_TIMEOUT && ci->kind != KIND_UNKNOWN)
        return seen->own_time_limit
                   ? inconclusive("--timeout stopped it before it passed or failed", NULL)
                   : different("it hung here");
    if (ci->timeout ? here->timeout && here->timeout < ci->timeout : seen->own_time_limit)
        return inconclusive("it was stopped sooner here than in CI, and might have finished", NULL);
    if (commands_conflict(ci, here))
        return different("another of its commands hung here");
    return ci->kind == KIND_TIMEOUT
               ? reproduced(MATCH_STATUS, UNCONFIRMED "it ran out of time, as in CI")
               : reproduced(MATCH_NAME, UNCONFIRMED "CI's log gave only the name");
}

static bool is_local_break(const Failure *ci, const Failure *here)
{
    bool of_build = here->runner == RUNNER_BUILD || here->runner == RUNNER_CONFIGURE;
    if (here->runner == RUNNER_BUILD && ci->test && !text_equal(ci->test, here->test))
        return true;
    if (of_build && here->runner != ci->runner)
        return true;
    if (here->kind == KIND_CONFIGURE && ci->signature)
        return !text_equal(ci->signature, here->signature);
    return failure_breaks_build(here) && !failure_breaks_build(ci) &&
           !(of_build && ci->kind == KIND_UNKNOWN);
}

static Judgement judge_unsigned(const Failure *ci, const Failure *here)
{
    if (ci->kind == KIND_UNKNOWN && !ci->status)
        return reproduced(MATCH_NAME, UNCONFIRMED "CI's log gave only the name");
    if (commands_conflict(ci, here))
        return different("another of its commands failed here");
    if (statuses_conflict(ci, here) || (!ci->status && ci->kind != here->kind) ||
        ci->kind == KIND_TIMEOUT)
        return different(NULL);
    if (!ci->status || !here->status)
        return reproduced(MATCH_NAME, UNCONFIRMED "CI's log gave only the name and kind");
    return reproduced(MATCH_STATUS,
                      UNCONFIRMED "CI showed only how it ended, and it ended the same way here");
}

static bool in_other_files(const Failure *a, const Failure *b)
{
    g_autofree char *first = pattern_capture("([^/\\\\]+):\\d+$", a->place);
    g_autofree char *second = pattern_capture("([^/\\\\]+):\\d+$", b->place);
    return first && second && !text_equal(first, second);
}

/* A first complaint may be chatter that the test survives, unless it says that a check failed. */
static Judgement judge_further_complaints(const Failure *ci, const Failure *here)
{
    if (!ci->complaint || !here->complaint)
        return reproduced(MATCH_STATUS,
                          UNCONFIRMED "only one of the two printed a further complaint");
    if (pattern_match("^check: \\W*FAIL", ci->signature, NULL))
        return reproduced(MATCH_STATUS,
                          UNCONFIRMED "the same check failed first, but another last");
    return (Judgement){
        VERDICT_DIFFERENT, MATCH_NONE,
        g_strdup_printf("it began alike, but ended with \"%s\", and in CI with \"%s\"",
                        here->complaint, ci->complaint)};
}

/* The same words can still come from another fault. */
static Judgement judge_equal_signatures(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    if (seen->twin_of_ci_line)
        return different("the same check failed on another line of the same file");
    if (command_passed(ci, seen))
        return different("the case that failed in CI passed here, and another failed alike");
    if (ci->kind == KIND_ASSERTION && in_other_files(ci, here))
        return seen->same_tree ? different("the same assertion failed in another file")
                               : reproduced(MATCH_STATUS, UNCONFIRMED
                                            "the same assertion failed, but in another file");
    if (ci->kind == KIND_EXCEPTION && failure_is_signal(ci->status) &&
        failure_is_signal(here->status) && statuses_conflict(ci, here))
        return different("it died of another signal");
    if (!text_equal(ci->complaint, here->complaint))
        return judge_further_complaints(ci, here);
    if (signature_is_vague(ci->signature))
        return commands_conflict(ci, here)
                   ? different("another of its commands failed here")
                   : reproduced(MATCH_STATUS, UNCONFIRMED "it says only that it failed");
    return reproduced(MATCH_SIGNATURE, NULL);
}

static Judgement judge_failure(const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    g_autofree char *summary = failure_summary(here);
    if (here->kind == KIND_INFRASTRUCTURE)
        return inconclusive("this machine could not run it: ", summary);
    if (is_local_break(ci, here))
        return inconclusive("the build broke here first: ", summary);
    if (here->kind == KIND_TIMEOUT)
        return judge_timeout(ci, seen);
    if (here->kind == KIND_UNEXPECTED_PASS)
        return ci->kind == KIND_UNEXPECTED_PASS
                   ? reproduced(MATCH_SIGNATURE, NULL)
                   : inconclusive("it passed, but is marked to fail here (XPASS)", NULL);
    if (!ci->signature)
        return judge_unsigned(ci, here);

    if (text_equal(ci->signature, here->signature) || strv_has(here->also, ci->signature))
        return judge_equal_signatures(ci, seen);
    if (stacks_agree(ci, here) && !statuses_conflict(ci, here) && !commands_conflict(ci, here))
        return reproduced(MATCH_STATUS, UNCONFIRMED
                          "it ended the same way, but the stack traces match only in part");
    if (text_has(ci->signature, "double free") && text_has(here->signature, "Invalid free"))
        return reproduced(MATCH_STATUS,
                          UNCONFIRMED "valgrind caught a bad free before the C library could");
    if (seen->other_compiler && ci->kind == KIND_COMPILE && here->kind == KIND_COMPILE &&
        same_place(ci, here))
        return reproduced(MATCH_NAME, UNCONFIRMED "another compiler rejects the same line");
    return different(NULL);
}

Judgement verdict_judge(const Failure *expected, const Observation *seen)
{
    if (expected->kind == KIND_INFRASTRUCTURE) {
        g_autofree char *summary = failure_summary(expected);
        return inconclusive("CI's failure was its own ", summary);
    }
    switch (seen->outcome) {
    case OUTCOME_PASSED:
        return judge_pass(expected, seen);
    case OUTCOME_FAILED:
        return judge_failure(expected, seen);
    case OUTCOME_EXPECTED_FAILURE:
        return expected->kind == KIND_UNEXPECTED_PASS
                   ? (Judgement){.verdict = VERDICT_NOT_REPRODUCED}
                   : inconclusive("it is marked to fail here (XFAIL)", NULL);
    default:
        return inconclusive(text_or(seen->doubt, "it did not run"), NULL);
    }
}
