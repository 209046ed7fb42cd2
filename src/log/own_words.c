/* The rules for what a test said in its own words. Any such line may be a library's chatter, so a
 * line counts for more when it reads as the test's own finding. */
#include "base/pattern.h"
#include "base/text.h"
#include "log/complaints.h"
#include "log/weighing.h"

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
        if (strv_has(here->complaints, *line))
            strv_add(&complaints.shared, *line);
        else
            strv_add(&complaints.only_ci, *line);
    }
    STRV_EACH (line, here->complaints)
        if (!strv_has(ci->complaints, *line))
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
        if (strv_has(b, *line))
            return true;
    return false;
}

/* Where nothing names the fault, the last line is the best guess at it. */
static void weigh_last_words(Weighing *weighing, bool others_agree)
{
    char *const *in_ci = weighing->ci->last_words;
    char *const *here = weighing->here->last_words;
    if (!in_ci || !here || strv_has(here, last_of(in_ci)) || strv_has(in_ci, last_of(here)))
        return;
    /* Two lines that start alike may differ only in a host's or a device's name. Two that do not
     * may each be one machine's chatter, unless that was measured or the runs began alike. */
    bool chatter_known = weighing->circumstances->noise->chatter != NULL;
    bool comparable = others_agree || chatter_known || share_a_line(in_ci, here);
    Likeness likeness = LIKENESS_STATUS;
    if (comparable && !start_alike(last_of(in_ci), last_of(here)))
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

/* Release 1.0.0 kept no complaints before a report, and elsewhere only the first and the last. */
static void forget_what_old_recipes_lack(const Facts *ci, Complaints *complaints)
{
    if (ci->failure->basis != BASIS_UNKNOWN)
        return;
    bool kept_complaints = ci->basis == BASIS_COMPLAINT || ci->basis == BASIS_FILECHECK;
    bool last_agrees = ci->failure->complaint && !complaints->only_ci;
    if (!kept_complaints || last_agrees)
        strv_replace(&complaints->only_here, NULL);
}

void weigh_own_words(Weighing *weighing)
{
    g_auto(Complaints) complaints = sort_complaints(weighing->ci, weighing->here);
    forget_what_old_recipes_lack(weighing->ci, &complaints);
    bool as_cause = weighing->ci->basis == BASIS_COMPLAINT;
    if (finding_in(complaints.shared) && (as_cause || weighing->cause_agrees))
        weigh_beside_shared_finding(weighing, &complaints);
    else if (as_cause)
        weigh_as_cause(weighing, &complaints);
    else
        weigh_as_prelude(weighing, &complaints);
}
