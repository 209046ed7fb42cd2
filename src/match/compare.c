#include "match/compare.h"

#include "base/text.h"
#include "failure/command_key.h"
#include "failure/signature.h"
#include "match/reread.h"
#include "match/weighing.h"
#include "output/inner_cases.h"

#define TOP_FRAMES 3

static bool signature_recurs(const Fault *ci, const Fault *here)
{
    if (!ci->signature)
        return false;
    return text_equal(ci->signature, here->signature) || strv_has(here->also, ci->signature) ||
           strv_has(ci->also, here->signature);
}

/* Source text names no device. */
static bool have_same_words(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    if (basis_quotes_source(ci->basis))
        return text_equal(ci->words, weighing->here->words);
    return signature_words_agree(ci->words, weighing->here->words);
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
static const char *contradicted_leak(const Fault *leaking, const Fault *other)
{
    STRV_EACH (type, leaking->leaked)
        if (strv_has(other->balanced, *type))
            return *type;
    return NULL;
}

/* FileCheck shows only a few rows of the table, so each side counts as far as it shows. */
static void weigh_leaks(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    bool any_shared = false;
    STRV_EACH (type, ci->leaked)
        any_shared |= strv_has(here->leaked, *type);
    if (!any_shared || contradicted_leak(ci, here) || contradicted_leak(here, ci)) {
        weighing_reject(weighing);
        return;
    }
    weighing->cause_agrees = true;
    if (!weighing->ci->is_brief)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "the same handles leak, as far as both show the table of leaks");
}

static bool is_same_line(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (!ci->file || !text_equal(ci->file, here->file))
        return false;
    if (weighing->circumstances->lines != LINES_UNKNOWN)
        return weighing->circumstances->lines == LINES_SAME;
    return fault_line_in_file(ci->fault) == fault_line_in_file(here->fault);
}

/* SYCL 2020 made one class of all its exceptions. */
static void weigh_exception_types(Weighing *weighing)
{
    const char *in_ci = weighing->ci->fault->exception_type;
    const char *here = weighing->here->fault->exception_type;
    if (!in_ci || !here || (text_after(in_ci, "sycl::") && text_after(here, "sycl::")))
        return;
    if (!text_equal(in_ci, here))
        weighing_lower(weighing, LIKENESS_NONE, "it threw %s, and in CI %s", here, in_ci);
}

/* Two tools may report one fault, each in its own words. */
static void weigh_other_words(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    bool both_compile = ci->kind == KIND_COMPILE && here->kind == KIND_COMPILE;
    if (ci->leaked && here->leaked) {
        weigh_leaks(weighing);
    } else if (ci->kind == KIND_EXCEPTION && here->kind == KIND_EXCEPTION &&
               fault_has(ci, TRAIT_TYPE_ONLY) != fault_has(here, TRAIT_TYPE_ONLY)) {
        weighing->cause_agrees = true;
        weigh_exception_types(weighing);
        weighing_lower(weighing, LIKENESS_STATUS,
                       "only one of the two shows the exception's message");
    } else if (ci->kind != here->kind && fault_has(ci, TRAIT_BAD_FREE) &&
               fault_has(here, TRAIT_BAD_FREE)) {
        weighing->cause_agrees = true;
        weighing_lower(weighing, LIKENESS_STATUS,
                       "a checker caught the bad free before the C library could");
    } else if (both_compile && weighing->circumstances->other_compiler && is_same_line(weighing)) {
        weighing->cause_agrees = true;
        weighing_lower(weighing, LIKENESS_NAME, "another compiler rejects the same line");
    } else if (fault_message_is_within(ci, here)) {
        weighing->cause_agrees = true;
        if (!weighing->ci->is_brief && ci->kind == here->kind)
            weighing_lower(weighing, LIKENESS_STATUS, "CI showed only a part of this report");
    } else {
        weighing_reject(weighing);
    }
}

/* Compares the report that names the fault: its kind, its words and its stack. */
static void weigh_report(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    bool same_kind = ci->fault->kind == here->fault->kind;
    bool ci_has_report = ci->words || ci->frames;
    if (!ci_has_report) {
        /* CI's test failed with a complaint, and would have printed a report as well. */
        if (ci->basis == BASIS_COMPLAINT && ci->complaints && here->words)
            weighing_reject(weighing);
    } else if (signature_recurs(ci->fault, here->fault)) {
        weighing->cause_agrees = true;
    } else if (same_kind && have_same_words(weighing)) {
        weigh_stacks(weighing);
    } else if (same_kind && ci->fault->kind == KIND_CRASH && !(ci->words && here->words)) {
        weigh_stacks(weighing);
        weighing->cause_agrees = false;
        weighing_lower(weighing, LIKENESS_STATUS, "it died the same way, but only once said why");
    } else {
        weigh_other_words(weighing);
    }
}

/* How the cases that failed on both sides compare. */
typedef struct {
    guint alike, unlike;
    bool reports_pair;  /* The first reports of the two sides are of one case, */
    bool reports_alike; /* and its causes agree. */
} SharedCases;

static bool have_same_kind(const char *cause, const char *other)
{
    return strncmp(cause, other, strcspn(cause, ": ")) == 0;
}

/* Only the kinds and words of two cases are known, and what one of them lacks is no conflict. */
static bool causes_agree(const char *in_ci, const char *here, const VolatileOutput *volatiles)
{
    g_autofree char *first = signature_words(in_ci);
    g_autofree char *second = signature_words(here);
    if (!have_same_kind(in_ci, here) || !first || !second)
        return have_same_kind(in_ci, here);
    text_take(&first, volatile_output_steady(volatiles, first));
    text_take(&second, volatile_output_steady(volatiles, second));
    return signature_words_agree(first, second);
}

static bool is_first_report(const char *cause, const Fault *fault)
{
    return text_equal(cause, text_or(fault->signature, kind_names[fault->kind]));
}

static SharedCases compare_shared_cases(const Weighing *weighing, const CaseOverlap *overlap)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    SharedCases shared = {0};
    for (guint i = 0; i < strv_count(overlap->shared); i++) {
        const char *in_ci = cases_cause(ci, overlap->shared[i]);
        const char *local = cases_cause(here, overlap->partners[i]);
        bool known = in_ci && local;
        bool alike = !known || causes_agree(in_ci, local, weighing->circumstances->volatiles);
        shared.alike += alike;
        shared.unlike += !alike;
        bool pair = text_equal(overlap->shared[i], ci->cases[0]);
        if (known)
            pair = have_same_kind(in_ci, local) && is_first_report(in_ci, ci) &&
                   is_first_report(local, here);
        shared.reports_pair |= pair;
        shared.reports_alike |= pair && alike;
    }
    return shared;
}

static void weigh_numbers_of_cases(Weighing *weighing, guint alike, guint others)
{
    guint in_ci = strv_count(weighing->ci->fault->cases);
    if (others)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "%u of the %u cases that failed in CI fail here, and %u other%s", alike,
                       in_ci, others, text_plural(others));
    else if (alike < in_ci)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "only %u of the %u cases that failed in CI fail here", alike, in_ci);
}

/* Returns true when the cases settle the matter, so that the first reports need not be compared. */
static bool weigh_cases(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    if (!ci->cases || !here->cases)
        return false;
    g_auto(CaseOverlap) overlap = cases_in_common(ci, here, weighing->circumstances->same_tree);
    guint new_here = strv_count(overlap.only_second);
    if (!overlap.shared) {
        weighing_lower(weighing, LIKENESS_NONE,
                       "none of the cases that failed in CI fails here, but %u other%s", new_here,
                       text_plural(new_here));
        return true;
    }
    SharedCases shared = compare_shared_cases(weighing, &overlap);
    if (!shared.alike && !shared.reports_pair) {
        weighing_lower(weighing, LIKENESS_NONE, "%s fails here in another way", overlap.shared[0]);
        return true;
    }
    if (shared.alike && shared.unlike)
        weighing_lower(weighing, LIKENESS_STATUS,
                       "%u of the cases that failed in CI fail%s here in another way",
                       shared.unlike, shared.unlike == 1 ? "s" : "");
    weigh_numbers_of_cases(weighing, strv_count(overlap.shared), new_here);

    bool only_names = weighing->ci->basis == BASIS_CASES && weighing->here->basis == BASIS_CASES;
    if (!only_names && (shared.reports_alike || !shared.alike))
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
        return ci->fault->kind != KIND_EXCEPTION;
    return ci->fault->kind != KIND_CHECK;
}

static void weigh_endings(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    if (ci->ignored_status && here->ignored_status &&
        !text_equal(ci->ignored_status, here->ignored_status))
        weighing_lower(weighing, LIKENESS_NONE,
                       "the program that it checks ended with %s, and in CI with %s",
                       here->ignored_status, ci->ignored_status);
    if (!endings_conflict(weighing->ci->ending, weighing->here->ending) ||
        report_outweighs_ending(weighing) || text_equal(ci->status, here->ignored_status))
        return;
    if (weighing->cause_agrees)
        weighing_lower(weighing, LIKENESS_NONE, "it ended with %s, and in CI with %s", here->status,
                       ci->status);
    else
        weighing_reject(weighing);
}

/* A log that was cut may show only part of a pipeline. */
static bool commands_conflict(const Fault *a, const Fault *b)
{
    if (!a->command || !b->command)
        return false;
    return !command_key_within(a->command, b->command) &&
           !command_key_within(b->command, a->command);
}

static bool failed_command_passed_in(const Fault *failed, const Fault *other)
{
    return command_key_count(failed->command, other->passed_commands) >= MAX(failed->occurrence, 1);
}

/* Under ctest, the command is the case at fault, and the cases have a rule of their own. */
static bool command_is_a_case(const Fault *fault)
{
    STRV_EACH (name, fault->cases) {
        g_autofree char *on_any_device = case_without_device(*name);
        if (text_equal(on_any_device, fault->command))
            return true;
    }
    return false;
}

static void weigh_commands(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    if (command_is_a_case(ci) && command_is_a_case(here))
        return;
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
    else if (!same_number && !weighing->ci->is_brief && !command_is_a_case(ci))
        weighing_lower(weighing, LIKENESS_STATUS, "it failed alike, but in another command");
}

/* Two checks can read alike, and only their places tell them apart. */
static void weigh_places(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (!ci->file || !here->file)
        return;
    if (weighing->circumstances->lines == LINES_OTHER)
        weighing_lower(weighing, LIKENESS_NONE,
                       "the same check failed on another line of the same file");
    if (ci->fault->kind != KIND_ASSERTION || text_equal(ci->file, here->file))
        return;
    if (weighing->circumstances->same_tree)
        weighing_lower(weighing, LIKENESS_NONE, "the same assertion failed in another file");
    else
        weighing_lower(weighing, LIKENESS_STATUS, "the same assertion failed, but in another file");
}

/* Compilers differ in how much they print of a type that is itself made from a template. */
static void weigh_template_arguments(Weighing *weighing)
{
    STRV_EACH (argument, weighing->ci->fault->template_arguments) {
        g_autofree char *name = entry_name(*argument);
        const char *in_ci = entry_value(*argument);
        const char *here = map_get(weighing->here->fault->template_arguments, name);
        if (!here || text_equal(in_ci, here))
            continue;
        bool may_be_spelling =
            weighing->circumstances->other_compiler && strpbrk(in_ci, "<:") && strpbrk(here, "<:");
        weighing_lower(weighing, may_be_spelling ? LIKENESS_STATUS : LIKENESS_NONE,
                       "it failed with %s = %s, and in CI with %s", name, here, in_ci);
    }
}

static void weigh_functions(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    /* At another commit, the function around the same line may have a new name. */
    bool same_line = weighing->circumstances->lines == LINES_SAME;
    if (ci->function && here->function && !text_equal(ci->function, here->function) && !same_line)
        weighing_lower(weighing, LIKENESS_NONE, "it failed in %s, and in CI in %s", here->function,
                       ci->function);
    if (ci->kind == KIND_ASSERTION && ci->frames && here->frames &&
        !stacks_overlap(ci->frames, here->frames))
        weighing_lower(weighing, LIKENESS_NONE, "the same assertion failed under another caller");
    weigh_template_arguments(weighing);
}

/* The two reports have the same words. */
static void weigh_details(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    weigh_places(weighing);
    weigh_functions(weighing);
    weigh_exception_types(weighing);
    weigh_labels(weighing);
    /* A line may be missing in one run and out of place in another, and fail the same directive. */
    if (ci->mismatch && here->mismatch && !text_equal(ci->mismatch, here->mismatch))
        weighing_lower(weighing, LIKENESS_NONE, "the same directive failed, but in another way");
}

static void weigh_parameters(Weighing *weighing, const char *in_ci, const char *here)
{
    if (in_ci && here && !text_equal(in_ci, here) && !weighing->circumstances->same_tree)
        weighing_lower(weighing, LIKENESS_NONE, "its parameter is %s here, and was %s in CI", here,
                       in_ci);
}

/* A test that could not read its data may go on to fail just as it does for a real fault. */
static void weigh_missing_files(Weighing *weighing)
{
    const Fault *ci = weighing->ci->fault;
    const char *path = weighing->here->fault->missing_file;
    if (path && !ci->missing_file && !fault_names_file(ci, path) &&
        !text_equal(path, weighing->circumstances->volatiles->missing_file))
        weighing_lower(weighing, LIKENESS_STATUS, "only here could it not open %.200s", path);
}

static void weigh_criteria(Weighing *weighing)
{
    static const char *const causes[CRITERION_COUNT] = {
        [CRITERION_EXIT_CODE] = "its exit code",
        [CRITERION_FORBIDDEN_OUTPUT] = "output that matches FAIL_REGULAR_EXPRESSION",
        [CRITERION_MISSING_OUTPUT] = "output that misses PASS_REGULAR_EXPRESSION",
        [CRITERION_WILL_FAIL] = "succeeding under WILL_FAIL",
    };
    Criterion in_ci = weighing->ci->fault->criterion;
    Criterion here = weighing->here->fault->criterion;
    if (!in_ci || !here || (weighing->cause_agrees && basis_is_firm(weighing->ci->basis)))
        return;
    /* A log does not show WILL_FAIL, so CI's test had it as ours does, unless that was changed. */
    if (in_ci == CRITERION_EXIT_CODE &&
        (here == CRITERION_WILL_FAIL) != weighing->circumstances->will_fail_toggled)
        in_ci = CRITERION_WILL_FAIL;
    if (in_ci != here)
        weighing_lower(weighing, LIKENESS_NONE, "ctest failed it for %s, and in CI for %s",
                       causes[here], causes[in_ci]);
    else if (in_ci == CRITERION_FORBIDDEN_OUTPUT)
        weighing->cause_agrees |= weighing->ci->remarks && weighing->here->remarks;
}

/* No cause could be compared, so the match rests on the endings. */
static void weigh_without_cause(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (ci->ending.type == ENDING_UNKNOWN && ci->fault->kind != here->fault->kind)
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
    const Fault *ci = weighing->ci->fault;
    const Fault *here = weighing->here->fault;
    if (here->kind != KIND_TIMEOUT)
        weighing_reject(weighing);
    else if (ci->kind != KIND_TIMEOUT)
        weighing_lower(weighing, LIKENESS_NONE, "it hung here");
    else if (commands_conflict(ci, here))
        weighing_lower(weighing, LIKENESS_NONE, "another of its commands hung here");
    else
        weighing_lower(weighing, LIKENESS_STATUS, "it ran out of time, as in CI");
    weigh_progress(weighing);
}

static void weigh_facts(Weighing *weighing, const Test *ci, const Test *here)
{
    bool reports_count = !weigh_cases(weighing);
    if (reports_count) {
        weigh_report(weighing);
        weigh_own_words(weighing);
        /* Details belong to the first report, which need not be the one that matched. */
        if (have_same_words(weighing))
            weigh_details(weighing);
    }
    weigh_parameters(weighing, ci->parameter, here->parameter);
    weigh_criteria(weighing);
    if (reports_count)
        weigh_progress(weighing);
    weigh_missing_files(weighing);
    weigh_commands(weighing);
    weigh_endings(weighing);
    if (!weighing->cause_agrees)
        weigh_without_cause(weighing);
}

static bool is_only_a_name(const Fault *fault)
{
    return fault->kind == KIND_UNKNOWN && !fault->status && !fault->signature;
}

static Resemblance weigh(const Failure *ci, const Failure *here, const Circumstances *circumstances)
{
    static const VolatileOutput none;
    Circumstances known = *circumstances;
    if (!known.volatiles)
        known.volatiles = &none;
    g_auto(Facts) ci_facts = facts_of(&ci->fault, known.volatiles);
    g_auto(Facts) here_facts = facts_of(&here->fault, known.volatiles);
    Weighing weighing = {&ci_facts, &here_facts, &known, .result = {LIKENESS_SIGNATURE}};

    if (ci->fault.kind == KIND_UNEXPECTED_PASS && here->fault.kind == KIND_UNEXPECTED_PASS)
        return (Resemblance){LIKENESS_SIGNATURE, .certain = true};
    if (is_only_a_name(&ci->fault) ||
        (ci->fault.kind == KIND_UNKNOWN && here->fault.kind == KIND_TIMEOUT))
        weighing_lower(&weighing, LIKENESS_NAME, "CI's log gave only the name");
    else if (ci->fault.kind == KIND_TIMEOUT || here->fault.kind == KIND_TIMEOUT)
        weigh_timeouts(&weighing);
    else
        weigh_facts(&weighing, &ci->what, &here->what);
    weighing.result.certain =
        weighing.result.likeness == LIKENESS_SIGNATURE && basis_is_firm(ci_facts.basis);
    return weighing.result;
}

/* A binary is missing in the same way whatever kept it from being built. */
static Resemblance weigh_build_errors(const char *in_ci, const char *here,
                                      const Circumstances *circumstances)
{
    g_autoptr(Failure) first = failure_from_message(in_ci);
    g_autoptr(Failure) second = failure_from_message(here);
    Resemblance resemblance = weigh(first, second, circumstances);
    if (resemblance.likeness == LIKENESS_NONE) {
        g_autofree char *local = failure_quote(second);
        g_autofree char *there = failure_quote(first);
        text_take(&resemblance.reason,
                  g_strdup_printf("it has no binary because of %s; in CI's build job it was %s",
                                  local, there));
    }
    return resemblance;
}

/* A report names its file, so CI's is read as if the file had had its new name. */
static Resemblance weigh_renamed(const Failure *ci, const Failure *here,
                                 const Circumstances *circumstances)
{
    g_autofree char *before = fault_file(&ci->fault);
    g_autofree char *now = fault_file(&here->fault);
    g_autoptr(Failure) renamed = failure_copy(ci);
    Fault *fault = &renamed->fault;
    char **texts[] = {&fault->signature, &fault->message, &fault->place};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            text_take(texts[i], text_replace(*texts[i], text_basename(before), text_basename(now)));
    for (char **cause = fault->case_causes; cause && *cause; cause++)
        text_take(cause, text_replace(*cause, text_basename(before), text_basename(now)));
    Circumstances alike = *circumstances;
    alike.lines = LINES_UNKNOWN;
    return weigh(renamed, here, &alike);
}

Resemblance failure_resemblance(const Failure *ci, const Failure *here,
                                const Circumstances *circumstances)
{
    if (circumstances->lines == LINES_RENAMED)
        return weigh_renamed(ci, here, circumstances);
    if (ci->fault.build_error && here->fault.build_error)
        return weigh_build_errors(ci->fault.build_error, here->fault.build_error, circumstances);
    Resemblance resemblance = weigh(ci, here, circumstances);
    if (resemblance.likeness == LIKENESS_SIGNATURE &&
        (ci->fault.build_error || here->fault.build_error))
        return (Resemblance){
            LIKENESS_STATUS, false,
            g_strdup("its binary is missing on both sides, but only one shows why")};
    return resemblance;
}

static Likeness likeness_one_way(const Failure *a, const Failure *b)
{
    Resemblance resemblance = failure_resemblance(a, b, &(Circumstances){0});
    g_free(resemblance.reason);
    return resemblance.likeness;
}

Likeness failures_likeness(const Failure *a, const Failure *b)
{
    if (is_only_a_name(&a->fault) || is_only_a_name(&b->fault))
        return LIKENESS_NAME;
    Likeness forwards = likeness_one_way(a, b);
    Likeness backwards = likeness_one_way(b, a);
    return MIN(forwards, backwards);
}

bool failures_are_alike(const Failure *a, const Failure *b)
{
    return failures_likeness(a, b) >= LIKENESS_STATUS;
}
