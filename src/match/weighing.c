#include "match/weighing.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/complaints.h"
#include "failure/signature.h"

const char *const likeness_names[LIKENESS_COUNT] = {
    [LIKENESS_NAME] = "name", [LIKENESS_STATUS] = "status", [LIKENESS_SIGNATURE] = "signature"};

void weighing_lower(Weighing *weighing, Likeness likeness, const char *format, ...)
{
    if (likeness >= weighing->result.likeness)
        return;
    weighing->result.likeness = likeness;
    va_list arguments;
    va_start(arguments, format);
    text_take(&weighing->result.reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void weighing_reject(Weighing *weighing)
{
    if (weighing->result.likeness != LIKENESS_NONE)
        text_set(&weighing->result.reason, NULL);
    weighing->result.likeness = LIKENESS_NONE;
}

/* A recipe that was typed may give a signature alone. */
static Basis basis_of(const Fault *fault)
{
    if (fault->basis != BASIS_UNKNOWN)
        return fault->basis;
    return fault->signature ? BASIS_REPORT : BASIS_STATUS;
}

static void add_unless_chatter(GStrv *list, const char *words, const VolatileOutput *volatiles)
{
    g_autofree char *filtered = volatile_output_filter(volatiles, words);
    if (filtered)
        strv_add_once(list, filtered);
}

static void add_complaint(Facts *facts, const char *signature, const VolatileOutput *volatiles)
{
    g_autofree char *words = signature_words(signature);
    if (!words)
        return;
    if (complaint_is_vague(words))
        facts->says_it_failed = true;
    else
        add_unless_chatter(&facts->complaints, words, volatiles);
}

static void read_signature(Facts *facts, const VolatileOutput *volatiles)
{
    const Fault *fault = facts->fault;
    if (facts->basis == BASIS_COMPLAINT) {
        add_complaint(facts, fault->signature, volatiles);
        return;
    }
    g_autofree char *words = signature_words(fault->signature);
    if (words && *words)
        facts->words = volatile_output_filter(volatiles, words);
    facts->frames = g_strdupv(fault->frames);
    if (!facts->frames)
        facts->frames = signature_top_frames(fault->signature);
}

Facts facts_of(const Fault *fault, const VolatileOutput *volatiles)
{
    Facts facts = {fault, fault_ending(fault), basis_of(fault)};
    facts.is_brief = fault->basis == BASIS_UNKNOWN || fault_has(fault, TRAIT_BRIEF);
    read_signature(&facts, volatiles);
    STRV_EACH (complaint, fault->other_complaints)
        add_complaint(&facts, *complaint, volatiles);
    add_complaint(&facts, fault->complaint, volatiles);
    STRV_EACH (line, fault->last_words)
        add_unless_chatter(&facts.last_words, *line, volatiles);
    STRV_EACH (remark, fault->remarks)
        add_unless_chatter(&facts.remarks, *remark, volatiles);
    STRV_EACH (trace, fault->traces)
        strv_take(&facts.traces, volatile_output_steady(volatiles, *trace));
    STRV_EACH (line, fault->progress)
        strv_take(&facts.progress, volatile_output_steady(volatiles, *line));
    g_autofree char *path = fault_file(fault);
    if (path)
        facts.file = g_strdup(text_basename(path));
    return facts;
}

void facts_clear(Facts *facts)
{
    g_free(facts->words);
    g_strfreev(facts->frames);
    g_strfreev(facts->complaints);
    g_strfreev(facts->last_words);
    g_strfreev(facts->traces);
    g_strfreev(facts->remarks);
    g_strfreev(facts->progress);
    g_free(facts->file);
}

/* What a test said in its own words. Any such line may be a library's chatter, so a line counts for
 * more when it reads as the test's own finding. */

#define ENDED_OTHERWISE "it said \"%.200s\", and in CI \"%.200s\""

/* The complaints of both sides, sorted by who made them. */
typedef struct {
    GStrv shared, only_ci, only_here;
} Complaints;

static void complaints_clear(Complaints *complaints)
{
    g_strfreev(complaints->shared);
    g_strfreev(complaints->only_ci);
    g_strfreev(complaints->only_here);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Complaints, complaints_clear)

static Complaints sort_complaints(const Facts *ci, const Facts *here)
{
    Complaints complaints = {0};
    STRV_EACH (line, ci->complaints) {
        if (signature_words_among(here->complaints, *line))
            strv_add(&complaints.shared, *line);
        else
            strv_add(&complaints.only_ci, *line);
    }
    STRV_EACH (line, here->complaints)
        if (!signature_words_among(ci->complaints, *line))
            strv_add(&complaints.only_here, *line);
    return complaints;
}

static const char *last_of(char *const *lines)
{
    const char *last = NULL;
    STRV_EACH (line, lines)
        last = *line;
    return last;
}

static const char *finding_in(char *const *lines)
{
    STRV_EACH (line, lines)
        if (complaint_is_finding(*line))
            return *line;
    return NULL;
}

static const char *most_telling(char *const *lines)
{
    return text_or(finding_in(lines), last_of(lines));
}

static bool start_alike(const char *a, const char *b)
{
    g_autofree char *first = pattern_capture("(\\w+)", a);
    g_autofree char *second = pattern_capture("(\\w+)", b);
    return text_equal(first, second);
}

static bool share_a_line(char *const *a, char *const *b)
{
    STRV_EACH (line, a)
        if (signature_words_among(b, *line))
            return true;
    return false;
}

/* The only numbers that such words keep are error codes and those of cases and stages. */
static bool differ_in_a_code(const char *a, const char *b)
{
    static const char number[] = "(?<![\\w.])\\d+\\b";
    g_autofree char *first = pattern_replace(number, a, "#");
    g_autofree char *second = pattern_replace(number, b, "#");
    return text_equal(first, second);
}

/* Where nothing names the fault, the last line is the best guess at it. */
static void weigh_last_words(Weighing *weighing, bool others_agree)
{
    char *const *in_ci = weighing->ci->last_words;
    char *const *here = weighing->here->last_words;
    if (!in_ci || !here || signature_words_among(here, last_of(in_ci)) ||
        signature_words_among(in_ci, last_of(here)))
        return;
    /* Two lines that start alike may differ only in a host's or a device's name. Two that do not
     * may each be one machine's chatter, unless that was measured or the runs began alike. */
    bool chatter_known = weighing->circumstances->volatiles->chatter != NULL;
    bool comparable = others_agree || chatter_known || share_a_line(in_ci, here);
    Likeness likeness = LIKENESS_STATUS;
    if (differ_in_a_code(last_of(in_ci), last_of(here)) ||
        (comparable && !start_alike(last_of(in_ci), last_of(here))))
        likeness = LIKENESS_NONE;
    weighing_lower(weighing, likeness, ENDED_OTHERWISE, last_of(here), last_of(in_ci));
}

static void note_lone_complaint(Weighing *weighing, const Complaints *complaints)
{
    if (complaints->only_ci)
        weighing_lower(weighing, LIKENESS_STATUS, "only in CI did it say \"%.200s\"",
                       most_telling(complaints->only_ci));
    if (complaints->only_here)
        weighing_lower(weighing, LIKENESS_STATUS, "only here did it say \"%.200s\"",
                       most_telling(complaints->only_here));
}

static void note_conflict(Weighing *weighing, Likeness likeness, const Complaints *complaints)
{
    weighing_lower(weighing, likeness, ENDED_OTHERWISE, most_telling(complaints->only_here),
                   most_telling(complaints->only_ci));
}

/* The two share a finding, so at least one check failed in both. */
static void weigh_beside_shared_finding(Weighing *weighing, const Complaints *complaints)
{
    weighing->cause_agrees = true;
    if (finding_in(complaints->only_ci) && finding_in(complaints->only_here))
        note_conflict(weighing, LIKENESS_STATUS, complaints);
    else if (finding_in(complaints->only_ci) || finding_in(complaints->only_here))
        note_lone_complaint(weighing, complaints);
}

/* CI's test left nothing better than complaints. */
static void weigh_as_cause(Weighing *weighing, const Complaints *complaints)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    bool each_has_its_own = complaints->only_ci && complaints->only_here;
    bool unrelated = each_has_its_own && !complaints->shared;
    bool lost_its_verdict = !ci->complaints && ci->says_it_failed && !here->says_it_failed;
    if (unrelated || lost_its_verdict) {
        weighing_reject(weighing);
    } else if (each_has_its_own) {
        note_conflict(weighing, LIKENESS_NONE, complaints);
    } else if (finding_in(complaints->only_ci)) {
        weighing_lower(weighing, LIKENESS_NONE, "it did not say \"%.200s\"",
                       finding_in(complaints->only_ci));
    } else {
        weighing->cause_agrees = complaints->shared != NULL;
        weigh_last_words(weighing, ci->complaints != NULL);
        note_lone_complaint(weighing, complaints);
    }
}

/* Something else names the fault, or nothing does, and the complaints came before it. */
static void weigh_as_prelude(Weighing *weighing, const Complaints *complaints)
{
    const char *in_ci = most_telling(complaints->only_ci);
    const char *here = most_telling(complaints->only_here);
    if (in_ci && here) {
        bool both_findings = complaint_is_finding(in_ci) && complaint_is_finding(here);
        if (both_findings || start_alike(in_ci, here))
            note_conflict(weighing, LIKENESS_NONE, complaints);
        else
            note_conflict(weighing, LIKENESS_STATUS, complaints);
        return;
    }
    /* FileCheck rejects the output of any program that stops early, whatever stopped it. */
    bool matters = weighing->ci->basis == BASIS_FILECHECK || finding_in(complaints->only_ci) ||
                   finding_in(complaints->only_here);
    if (matters)
        note_lone_complaint(weighing, complaints);
    if (!weighing->cause_agrees)
        weigh_last_words(weighing, false);
}

/* A brief recipe has no complaints before a report, and elsewhere only the first and the last. */
static void forget_what_the_recipe_lacks(const Facts *ci, Complaints *complaints)
{
    if (!ci->is_brief)
        return;
    bool kept_complaints = ci->basis == BASIS_COMPLAINT || ci->basis == BASIS_FILECHECK;
    bool last_agrees = ci->fault->complaint && !complaints->only_ci;
    if (!kept_complaints || last_agrees)
        strv_replace(&complaints->only_here, NULL);
}

void weigh_own_words(Weighing *weighing)
{
    g_auto(Complaints) complaints = sort_complaints(weighing->ci, weighing->here);
    forget_what_the_recipe_lacks(weighing->ci, &complaints);
    bool as_cause = weighing->ci->basis == BASIS_COMPLAINT;
    if (finding_in(complaints.shared) && (as_cause || weighing->cause_agrees))
        weigh_beside_shared_finding(weighing, &complaints);
    else if (as_cause)
        weigh_as_cause(weighing, &complaints);
    else
        weigh_as_prelude(weighing, &complaints);
}

/* A check that fails several times has an entry for each, so two lists may overlap in part. */
static void weigh_entries(Weighing *weighing, char *const *in_ci, char *const *here,
                          const char *how)
{
    if (!in_ci || !here)
        return;
    if (!share_a_line(in_ci, here))
        weighing_lower(weighing, LIKENESS_NONE, "it failed %s \"%.200s\", and in CI %s \"%.200s\"",
                       how, here[0], how, in_ci[0]);
}

void weigh_labels(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    weigh_entries(weighing, ci->traces, here->traces, "under");
    weigh_entries(weighing, ci->remarks, here->remarks, "with");
    /* The other way round, it may be a recipe or a paste that lacks the trace. */
    STRV_EACH (trace, ci->traces)
        if (!signature_words_among(here->traces, *trace))
            weighing_lower(weighing, LIKENESS_STATUS, "only in CI did it fail under \"%.200s\"",
                           *trace);
}

static const char *last_stage(char *const *progress)
{
    const char *last = NULL;
    STRV_EACH (line, progress)
        if (signature_words_number_a_stage(*line))
            last = *line;
    return last;
}

static bool stages_conflict(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    const char *in_ci = last_stage(ci->progress);
    const char *local = last_stage(here->progress);
    if (in_ci && local)
        return !signature_words_agree(in_ci, local);
    /* Someone who looks into a known fault adds such lines. */
    if ((!in_ci && !local) || (weighing->cause_agrees && !weighing->circumstances->same_tree))
        return false;
    return strv_count(in_ci ? here->progress : ci->progress) < PROGRESS_LINES;
}

static const char *last_like(const char *line, char *const *progress)
{
    const char *last = NULL;
    STRV_EACH (other, progress)
        if (start_alike(line, *other))
            last = *other;
    return last;
}

/* Whether one run stopped in a series of like lines, such as "Testing int", and the other went on.
 */
static bool stopped_in_series(char *const *stopped, char *const *other)
{
    STRV_EACH (line, stopped)
        if (*line == last_like(*line, stopped) && strv_has(other, *line) &&
            !signature_words_among(stopped, last_like(*line, other)))
            return true;
    return false;
}

/* Returns the last line that a run printed after all that the other did too, or NULL. What passing
 * runs print here may be this machine's own. */
static const char *line_beyond(char *const *own, char *const *other,
                               const VolatileOutput *volatiles)
{
    const char *beyond = NULL;
    STRV_EACH (line, own) {
        g_autofree char *telling = volatile_output_filter(volatiles, *line);
        if (signature_words_among(other, *line))
            beyond = NULL;
        else if (telling)
            beyond = *line;
    }
    return beyond;
}

/* Of a program that failed without a report or a complaint, nothing is known but how far it got.
 * Before a report, a line with a value in it is more likely to describe the fault. */
static bool stopped_elsewhere(const Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    char *const *here = weighing->here->progress;
    const VolatileOutput *volatiles = weighing->circumstances->volatiles;
    const char *ci_beyond = line_beyond(ci->progress, here, &(VolatileOutput){0});
    const char *here_beyond = line_beyond(here, ci->progress, volatiles);
    bool began_alike = share_a_line(ci->progress, here);
    bool says_no_more = ci->basis == BASIS_STATUS || ci->ending.type == ENDING_SIGNAL;
    if (!ci_beyond && !here_beyond)
        return false;
    if (weighing->cause_agrees || !says_no_more)
        return began_alike && !(ci_beyond && here_beyond) &&
               !pattern_match("\\b(?:N|ADDRESS)\\b|=", text_or(ci_beyond, here_beyond), NULL);
    if (!ci_beyond || !here_beyond)
        return true;
    return !start_alike(ci_beyond, here_beyond) && (volatiles->chatter || began_alike);
}

static char *how_far(char *const *progress, const char *stage)
{
    if (!progress)
        return g_strdup("before it had said anything");
    return g_strdup_printf("after \"%.200s\"", text_or(stage, last_of(progress)));
}

void weigh_progress(Weighing *weighing)
{
    const Facts *ci = weighing->ci;
    const Facts *here = weighing->here;
    if (!fault_shows_progress(ci->fault) || !fault_shows_progress(here->fault) ||
        weighing->circumstances->volatiles->progress_varies)
        return;
    bool by_stage = stages_conflict(weighing);
    if (!by_stage && !stopped_in_series(ci->progress, here->progress) &&
        !stopped_in_series(here->progress, ci->progress) && !stopped_elsewhere(weighing))
        return;
    g_autofree char *local = how_far(here->progress, by_stage ? last_stage(here->progress) : NULL);
    g_autofree char *in_ci = how_far(ci->progress, by_stage ? last_stage(ci->progress) : NULL);
    weighing_lower(weighing, LIKENESS_NONE, "it failed %s, and in CI %s", local, in_ci);
}
