#include "log/likeness.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/case_name.h"
#include "log/command.h"
#include "log/diagnose.h"
#include "log/filecheck_words.h"
#include "log/weighing.h"

#define TOP_FRAMES 3

static bool signature_recurs(const Failure *ci, const Failure *here)
{
    if (!ci->signature)
        return false;
    if (text_equal(ci->signature, here->signature) || strv_has(here->also, ci->signature))
        return true;
    if (ci->basis == BASIS_UNKNOWN)
        return strv_has(here->former_signatures, ci->signature);
    return strv_has(ci->also, here->signature);
}

static bool have_same_top(char *const *a, char *const *b)
{
    for (guint i = 0; i < TOP_FRAMES; i++) {
        if (!text_equal(a[i], b[i]))
            return false;
        if (!a[i])
            break;
    }
    return true;
}

/* Inlining and missing symbols drop frames, so two traces of one fault may only overlap. */
static bool stacks_overlap(char *const *a, char *const *b)
{
    if (!text_equal(a[0], b[0]))
        return strv_has(b, a[0]) || strv_has(a, b[0]);
    return !a[1] || !b[1] || strv_has(b, a[1]) || strv_has(a, b[1]);
}

/* The kinds and words of the two agree, or neither has words. */
static void weigh_stacks(Weighing *weighing)
{
    char *const *in_ci = weighing->ci->frames;
    char *const *here = weighing->here->frames;
    if (!strv_count(in_ci) && !strv_count(here))
        weighing->cause_agrees = weighing->ci->words != NULL;
    else if (!strv_count(in_ci) || !strv_count(here))
        weighing_lower(
            weighing, LIKENESS_STATUS,
            "it ended the same way, but only one of the two has a stack trace with names");
    else if (have_same_top(in_ci, here))
        weighing->cause_agrees = true;
    else if (stacks_overlap(in_ci, here))
        weighing_lower(weighing, LIKENESS_STATUS,
                       "it ended the same way, but the stack traces match only in part");
    else
        weighing_reject(weighing);
}

/* Returns a type of handle that one side leaked and the other shows as balanced. */
static const char *contradicted_leak(const Failure *leaking, const Failure *other)
{
    STRV_EACH (type, leaking->leaked)
        if (strv_has(other->balanced, *type))
            return *type;
    return NULL;
}

/* FileCheck shows only a few rows of the table, so each side counts as far as it shows. */
static void weigh_leaks(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    bool any_shared = false;
    STRV_EACH (type, ci->leaked)
        any_shared |= strv_has(here->leaked, *type);
    if (!any_shared || contradicted_leak(ci, here) || contradicted_leak(here, ci)) {
        weighing_reject(weighing);
        return;
    }
    weighing->cause_agrees = true;
    weighing_lower(weighing, LIKENESS_STATUS,
                   "the same handles leak, as far as both show the table of leaks");
}

static bool is_bad_free(const Failure *failure)
{
    return diagnose_symptom(failure->message, SYMPTOM_BAD_FREE);
}

static bool is_same_line(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (!ci->file || !text_equal(ci->file, here->file))
        return false;
    if (weighing->circumstances->lines != LINES_UNKNOWN)
        return weighing->circumstances->lines == LINES_SAME;
    return failure_line_of_place(ci->failure) == failure_line_of_place(here->failure);
}

/* Two tools may report one fault, each in its own words. */
static void weigh_other_words(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    bool both_compile = ci->kind == KIND_COMPILE && here->kind == KIND_COMPILE;
    if (ci->leaked && here->leaked) {
        weigh_leaks(weighing);
    } else if (ci->kind == KIND_CRASH && here->kind == KIND_SANITIZER && is_bad_free(ci) &&
               is_bad_free(here)) {
        weighing->cause_agrees = true;
        weighing_lower(weighing, LIKENESS_STATUS,
                       "valgrind caught a bad free before the C library could");
    } else if (both_compile && weighing->circumstances->other_compiler && is_same_line(weighing)) {
        weighing->cause_agrees = true;
        weighing_lower(weighing, LIKENESS_NAME, "another compiler rejects the same line");
    } else {
        weighing_reject(weighing);
    }
}

/* Compares the report that names the fault: its kind, its words and its stack. */
static void weigh_report(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    bool same_kind = ci->failure->kind == here->failure->kind;
    bool ci_has_report = ci->words || ci->frames;
    if (!ci_has_report) {
        /* CI's test failed with a complaint, and would have printed a report as well. */
        if (ci->basis == BASIS_COMPLAINT && ci->complaints && here->words)
            weighing_reject(weighing);
    } else if (signature_recurs(ci->failure, here->failure)) {
        weighing->cause_agrees = true;
    } else if (same_kind && text_equal(ci->words, here->words)) {
        weigh_stacks(weighing);
    } else if (same_kind && ci->failure->kind == KIND_CRASH && !(ci->words && here->words)) {
        weigh_stacks(weighing);
        weighing->cause_agrees = false;
        weighing_lower(weighing, LIKENESS_STATUS, "it died the same way, but only once said why");
    } else {
        weigh_other_words(weighing);
    }
}

/* Returns true when the cases settle the matter, so that the first report need not be compared. */
static bool weigh_cases(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    if (!ci->cases || !here->cases)
        return false;
    g_auto(CaseOverlap) overlap = cases_overlap(ci->cases, here->cases);
    guint shared = strv_count(overlap.shared);
    guint new_here = strv_count(overlap.only_second);
    if (!shared) {
        weighing_lower(weighing, LIKENESS_NONE,
                       "none of the cases that failed in CI fails here, but %u other%s", new_here,
                       text_plural(new_here));
        return true;
    }
    if (shared < strv_count(ci->cases) && !new_here)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "only %u of the %u cases that failed in CI fail here", shared,
                       strv_count(ci->cases));
    else if (new_here)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "%u of the %u cases that failed in CI fail here, and %u other%s", shared,
                       strv_count(ci->cases), new_here, text_plural(new_here));

    /* CI's signature is of its first case, and says nothing of the others. */
    bool first_is_shared = strv_has(overlap.shared, ci->cases[0]);
    bool only_names = weighing->ci->basis == BASIS_CASES && weighing->here->basis == BASIS_CASES;
    if (first_is_shared && !only_names)
        return false;
    weighing->cause_agrees = true;
    return true;
}

/* A wrapper or another system may end a program otherwise after the same report. */
static bool report_outweighs_ending(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    if (!weighing->cause_agrees || !basis_is_firm(ci->basis))
        return false;
    if (ci->ending.type != weighing->here->ending.type)
        return true;
    if (ci->ending.type == ENDING_SIGNAL)
        return ci->failure->kind != KIND_EXCEPTION;
    return ci->failure->kind != KIND_CHECK;
}

static void weigh_endings(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    if (!endings_conflict(weighing->ci->ending, weighing->here->ending) ||
        report_outweighs_ending(weighing))
        return;
    if (weighing->cause_agrees)
        weighing_lower(weighing, LIKENESS_NONE, "it ended with %s, and in CI with %s", here->status,
                       ci->status);
    else
        weighing_reject(weighing);
}

/* A log that was cut may show only part of a pipeline. */
static bool commands_conflict(const Failure *a, const Failure *b)
{
    if (!a->command || !b->command)
        return false;
    return !command_key_within(a->command, b->command) &&
           !command_key_within(b->command, a->command);
}

static bool failed_command_passed_in(const Failure *failed, const Failure *other)
{
    return command_key_count(failed->command, other->passed_commands) >= MAX(failed->occurrence, 1);
}

static void weigh_commands(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    bool both_numbered = ci->run_line && here->run_line;
    bool same_number = both_numbered && ci->run_line == here->run_line;
    if (same_number && weighing->circumstances->same_tree && weighing->cause_agrees)
        return;
    if (failed_command_passed_in(ci, here))
        weighing_lower(weighing, LIKENESS_NONE,
                       "the command that failed in CI passed here, and a later one failed");
    if (failed_command_passed_in(here, ci))
        weighing_lower(weighing, LIKENESS_NONE,
                       "it failed here in a command that had passed in CI");
    if (!commands_conflict(ci, here))
        return;

    /* At another commit, the RUN line that failed in CI may only have been edited. */
    if (!weighing->cause_agrees || (both_numbered && weighing->circumstances->same_tree))
        weighing_lower(weighing, LIKENESS_NONE, "another of its commands failed here");
    else if (!same_number && ci->basis != BASIS_UNKNOWN && !ci->cases)
        weighing_lower(weighing, LIKENESS_STATUS, "it failed alike, but in another command");
}

/* Two checks can read alike, and only their places tell them apart. */
static void weigh_places(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    /* A place belongs to the first report, which need not be the one that matched. */
    if (!ci->file || !here->file || !text_equal(ci->words, here->words))
        return;
    if (weighing->circumstances->lines == LINES_OTHER)
        weighing_lower(weighing, LIKENESS_NONE,
                       "the same check failed on another line of the same file");
    if (ci->failure->kind != KIND_ASSERTION || text_equal(ci->file, here->file))
        return;
    if (weighing->circumstances->same_tree)
        weighing_lower(weighing, LIKENESS_NONE, "the same assertion failed in another file");
    else
        weighing_lower(weighing, LIKENESS_STATUS, "the same assertion failed, but in another file");
}

/* A line may be missing in one run and out of place in another, and fail the same directive. */
static void weigh_filechecks_words(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    if (!text_equal(ci->signature, here->signature))
        return;
    g_autofree char *there = pattern_capture(": (" FILECHECK_COMPLAINT ")", ci->message);
    g_autofree char *local = pattern_capture(": (" FILECHECK_COMPLAINT ")", here->message);
    if (there && local && !text_equal(there, local))
        weighing_lower(weighing, LIKENESS_NONE, "the same directive failed, but in another way");
}

/* No cause could be compared, so the match rests on the endings. */
static void weigh_without_cause(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (ci->ending.type == ENDING_UNKNOWN && ci->failure->kind != here->failure->kind)
        weighing_reject(weighing);
    if (ci->says_it_failed)
        weighing_lower(weighing, LIKENESS_STATUS, "it says only that it failed");
    if (weighing->result.likeness != LIKENESS_SIGNATURE)
        return;
    if (ci->ending.type == ENDING_UNKNOWN || here->ending.type == ENDING_UNKNOWN)
        weighing_lower(weighing, LIKENESS_NAME, "CI's log gave only the name and kind");
    else
        weighing_lower(weighing, LIKENESS_STATUS,
                       "CI showed only how it ended, and it ended the same way here");
}

static void weigh_timeouts(Weighing *weighing)
{
    const Failure *ci = weighing->ci->failure;
    const Failure *here = weighing->here->failure;
    if (here->kind != KIND_TIMEOUT)
        weighing_reject(weighing);
    else if (ci->kind != KIND_TIMEOUT)
        weighing_lower(weighing, LIKENESS_NONE, "it hung here");
    else if (commands_conflict(ci, here))
        weighing_lower(weighing, LIKENESS_NONE, "another of its commands hung here");
    else
        weighing_lower(weighing, LIKENESS_STATUS, "it ran out of time, as in CI");
}

static void weigh_facts(Weighing *weighing)
{
    if (!weigh_cases(weighing)) {
        weigh_report(weighing);
        weigh_own_words(weighing);
        weigh_places(weighing);
        weigh_filechecks_words(weighing);
    }
    weigh_commands(weighing);
    weigh_endings(weighing);
    if (!weighing->cause_agrees)
        weigh_without_cause(weighing);
}

static bool is_only_a_name(const Failure *failure)
{
    return failure->kind == KIND_UNKNOWN && !failure->status && !failure->signature;
}

Resemblance failure_resemblance(const Failure *ci, const Failure *here,
                                const Circumstances *circumstances)
{
    static const Noise none;
    Circumstances known = *circumstances;
    if (!known.noise)
        known.noise = &none;
    g_auto(Facts) ci_facts = facts_of(ci, known.noise);
    g_auto(Facts) here_facts = facts_of(here, known.noise);
    Weighing weighing = {&ci_facts, &here_facts, &known, .result = {LIKENESS_SIGNATURE}};

    if (ci->kind == KIND_UNEXPECTED_PASS && here->kind == KIND_UNEXPECTED_PASS)
        return (Resemblance){LIKENESS_SIGNATURE, .certain = true};
    if (is_only_a_name(ci) || (ci->kind == KIND_UNKNOWN && here->kind == KIND_TIMEOUT))
        weighing_lower(&weighing, LIKENESS_NAME, "CI's log gave only the name");
    else if (ci->kind == KIND_TIMEOUT || here->kind == KIND_TIMEOUT)
        weigh_timeouts(&weighing);
    else
        weigh_facts(&weighing);
    weighing.result.certain =
        weighing.result.likeness == LIKENESS_SIGNATURE && basis_is_firm(ci_facts.basis);
    return weighing.result;
}

static Likeness likeness_one_way(const Failure *a, const Failure *b)
{
    Resemblance resemblance = failure_resemblance(a, b, &(Circumstances){0});
    g_free(resemblance.reason);
    return resemblance.likeness;
}

Likeness failures_likeness(const Failure *a, const Failure *b)
{
    if (is_only_a_name(a) || is_only_a_name(b))
        return LIKENESS_NAME;
    Likeness forwards = likeness_one_way(a, b);
    Likeness backwards = likeness_one_way(b, a);
    return MIN(forwards, backwards);
}

bool failures_are_alike(const Failure *a, const Failure *b)
{
    return failures_likeness(a, b) >= LIKENESS_STATUS;
}
