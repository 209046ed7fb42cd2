#include "triage/triage_status.h"

#include "base/text.h"

#include <math.h>

/* So many failures in a row are taken for a break rather than for a flake's bad luck. */
#define SHORTEST_STREAK 3

/* A flake is taken to have broken outright when it would make the streak this rarely. */
#define CHANCE_OF_STREAK 0.01

/* Failures keep to one runner when luck would put them all there this rarely. */
#define CHANCE_OF_PLACE 0.15

/* Old logs always expire, so this many runs before the first that has are history enough. */
#define ENOUGH_RUNS 20

const char *const triage_status_names[STATUS_COUNT] = {
    [STATUS_UNKNOWN] = "unknown",
    [STATUS_NEW] = "new",
    [STATUS_BROKEN] = "broken",
    [STATUS_FLAKY] = "flaky",
    [STATUS_INFRASTRUCTURE] = "infrastructure",
};

static const Field triaged_failure_fields[] = {
    {FIELD(TriagedFailure, test, FIELD_TEXT)},
    {FIELD(TriagedFailure, status, FIELD_ENUM), FIELD_NAMES(triage_status_names)},
    {FIELD(TriagedFailure, seen, FIELD_COUNT)},
    {FIELD(TriagedFailure, runs, FIELD_COUNT)},
    {FIELD(TriagedFailure, last_good, FIELD_TEXT)},
    {FIELD(TriagedFailure, first_bad, FIELD_TEXT)},
    {FIELD(TriagedFailure, suspect, FIELD_BOOL)},
    {FIELD(TriagedFailure, reason, FIELD_TEXT)},
    {FIELD(TriagedFailure, notes, FIELD_WORDS)},
    {FIELD(TriagedFailure, issues, FIELD_LIST), .schema = &known_issue_schema},
    {FIELD(TriagedFailure, bisect, FIELD_TEXT)},
    {FIELD(TriagedFailure, job, FIELD_TEXT)},
    {FIELD(TriagedFailure, url, FIELD_TEXT)},
    {FIELD(TriagedFailure, failure, FIELD_OBJECT), .schema = &failure_schema},
    {0},
};
SCHEMA_DEFINE_FUNCTIONS(TriagedFailure, triaged_failure)
/* Saved findings are filed under the noun, so it cannot change. */
const Schema triaged_failure_schema = {"standing", sizeof(TriagedFailure), triaged_failure_free,
                                       triaged_failure_fields, 0};

/* The history falls into a streak of failures that leads up to the job in sought, which may be
 * empty, and the past before that. */
typedef struct {
    guint seen[SEEN_COUNT];
    guint streak;
    const PastRun *streak_start; /* This is its oldest failure. */
    const PastRun *last_pass;    /* This is the newest run of the past. */
    guint past_runs, past_failures;
    guint past_spells; /* A spell is a row of failures with no pass between them. */
    guint runs_before_expiry;
} HistoryCounts;

bool seen_is_failure(Seen seen)
{
    return seen == SEEN_SAME || seen == SEEN_BOTH;
}

static bool seen_is_pass(Seen seen)
{
    return seen == SEEN_PASS || seen == SEEN_BOTH;
}

static guint count_runs(const HistoryCounts *counts)
{
    const guint *seen = counts->seen;
    return seen[SEEN_PASS] + seen[SEEN_SAME] + seen[SEEN_BOTH] + seen[SEEN_OTHER] +
           seen[SEEN_UNCLEAR];
}

static HistoryCounts count_history(const FailureHistory *history)
{
    HistoryCounts counts = {0};
    Seen newer = SEEN_PASS;
    for (guint i = 0; i < history->count; i++) {
        const PastRun *past = &history->earlier[i];
        Seen seen = past->seen;
        counts.seen[seen]++;
        if (!counts.seen[SEEN_EXPIRED])
            counts.runs_before_expiry = count_runs(&counts);
        if (!seen_is_pass(seen) && !seen_is_failure(seen))
            continue;
        if (!counts.last_pass && seen == SEEN_SAME) {
            counts.streak++;
            counts.streak_start = past;
            continue;
        }
        if (!counts.last_pass)
            counts.last_pass = past;
        counts.past_runs++;
        counts.past_failures += seen_is_failure(seen);
        counts.past_spells += seen_is_failure(seen) && seen_is_pass(newer);
        newer = seen;
    }
    return counts;
}

static void conclude(TriagedFailure *triaged, TriageStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void conclude(TriagedFailure *triaged, TriageStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    triaged->status = status;
    triaged->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static bool is_cut_short(const FailureHistory *history, const HistoryCounts *counts)
{
    return history->cut_short || counts->seen[SEEN_UNREAD];
}

static void judge_unseen(const FailureHistory *history, const HistoryCounts *counts,
                         TriagedFailure *triaged)
{
    guint runs = count_runs(counts);
    guint expired = counts->seen[SEEN_EXPIRED];
    guint unclear = counts->seen[SEEN_UNCLEAR];
    if (is_cut_short(history, counts)) {
        conclude(triaged, STATUS_UNKNOWN,
                 "it is not in the %u earlier run%s that could be read, but others could not be",
                 runs, text_plural(runs));
    } else if (unclear) {
        conclude(triaged, STATUS_UNKNOWN,
                 "the test failed in %u of %u earlier runs, but the logs show too little to tell "
                 "whether it failed like this",
                 unclear, runs);
    } else if (expired && counts->runs_before_expiry < ENOUGH_RUNS) {
        conclude(triaged, STATUS_UNKNOWN,
                 "the job was red in %u earlier run%s, but GitHub's logs have expired", expired,
                 text_plural(expired));
    } else if (!history->count) {
        conclude(triaged, STATUS_UNKNOWN, "the branch has no earlier run of this job");
    } else if (!runs) {
        conclude(triaged, STATUS_UNKNOWN, "no earlier run shows that this test ran");
    } else {
        conclude(triaged, STATUS_NEW, "not seen in %u earlier run%s", runs, text_plural(runs));
    }
    if (triaged->status == STATUS_NEW && history->on_branch && counts->last_pass) {
        triaged->last_good = g_strdup(counts->last_pass->commit);
        triaged->first_bad = g_strdup(history->own.commit);
    }
}

static bool was_mended_once(const HistoryCounts *counts)
{
    return counts->past_spells == 1 && counts->past_failures >= SHORTEST_STREAK &&
           !counts->seen[SEEN_BOTH];
}

static bool streak_is_a_break(const HistoryCounts *counts)
{
    if (!counts->streak)
        return false;
    if (!counts->past_failures || was_mended_once(counts))
        return true;
    double rate = (counts->past_failures + 1.0) / (counts->past_runs + 2.0);
    return counts->streak >= SHORTEST_STREAK && pow(rate, counts->streak) < CHANCE_OF_STREAK;
}

static void judge_streak(const FailureHistory *history, const HistoryCounts *counts,
                         TriagedFailure *triaged)
{
    bool cut_short = is_cut_short(history, counts);
    bool start_is_hidden = !counts->last_pass && counts->seen[SEEN_EXPIRED];
    if (counts->streak < SHORTEST_STREAK && (cut_short || start_is_hidden)) {
        conclude(triaged, STATUS_UNKNOWN,
                 "it is in the last %u run%s of the branch, but too few could be read to tell a "
                 "break from a flake",
                 counts->streak, text_plural(counts->streak));
        return;
    }
    if (!counts->last_pass) {
        conclude(
            triaged, STATUS_BROKEN,
            "the same failure in %u earlier run%s, back to %.12s, and no pass in what was read",
            counts->streak, text_plural(counts->streak), counts->streak_start->commit);
        return;
    }
    conclude(triaged, STATUS_BROKEN,
             "the same failure in %u earlier run%s, and no pass, since %.12s", counts->streak,
             text_plural(counts->streak), counts->streak_start->commit);
    triaged->last_good = g_strdup(counts->last_pass->commit);
    triaged->first_bad = g_strdup(counts->streak_start->commit);
    if (text_equal(triaged->last_good, triaged->first_bad))
        strv_add(&triaged->notes, "That commit passed before, so the cause is not in the source");
}

static void judge_flake(const FailureHistory *history, TriagedFailure *triaged)
{
    const char *retry = "";
    if (history->own.seen == SEEN_BOTH)
        retry = "it passed in another attempt at this commit; ";
    conclude(triaged, STATUS_FLAKY,
             "%sthe same failure in %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
             " earlier runs (%.0f%%)",
             retry, triaged->seen, triaged->runs,
             100.0 * (double)triaged->seen / (double)MAX(triaged->runs, 1));
}

static const char *runner_of(const PastRun *past)
{
    return past->runner;
}

static const char *gpu_of(const PastRun *past)
{
    return past->gpu;
}

static void note_place(const FailureHistory *history, const char *noun,
                       const char *(*place_of)(const PastRun *), TriagedFailure *triaged)
{
    const char *place = place_of(&history->own);
    guint failures = 1;
    guint runs_there = 1;
    guint passes_elsewhere = 0;
    for (guint i = 0; i < history->count; i++) {
        const PastRun *past = &history->earlier[i];
        bool is_there = text_equal(place_of(past), place);
        if (seen_is_failure(past->seen) && !is_there)
            return;
        failures += seen_is_failure(past->seen);
        if (is_there)
            runs_there += seen_is_failure(past->seen) || past->seen == SEEN_PASS;
        else if (place_of(past))
            passes_elsewhere += past->seen == SEEN_PASS;
    }
    double share = (double)runs_there / (runs_there + passes_elsewhere);
    if (!place || failures < SHORTEST_STREAK || pow(share, failures) > CHANCE_OF_PLACE)
        return;
    strv_addf(&triaged->notes, "All %u failures were on the %s %s; %u runs on others passed",
              failures, noun, place, passes_elsewhere);
}

static void note_driver(const FailureHistory *history, const HistoryCounts *counts,
                        TriagedFailure *triaged)
{
    const PastRun *first = &history->own;
    if (triaged->status == STATUS_BROKEN && counts->streak_start)
        first = counts->streak_start;
    const PastRun *before = NULL;
    for (guint i = 0; i < history->count; i++) {
        const PastRun *past = &history->earlier[i];
        if (triaged->status == STATUS_FLAKY && seen_is_failure(past->seen)) {
            first = past;
            before = NULL;
        } else if (past->seen == SEEN_PASS && !before) {
            before = past;
        }
    }
    if (!before || !before->driver || !first->driver || text_equal(before->driver, first->driver))
        return;
    strv_addf(&triaged->notes, "It began when the driver changed from %s to %s", before->driver,
              first->driver);
}

static void note_circumstances(const FailureHistory *history, const HistoryCounts *counts,
                               TriagedFailure *triaged)
{
    guint others = counts->seen[SEEN_OTHER];
    guint expired = counts->seen[SEEN_EXPIRED];
    if (others)
        strv_addf(&triaged->notes, "The test failed in another way in %u earlier run%s", others,
                  text_plural(others));
    if (triaged->status == STATUS_UNKNOWN)
        return;
    if (expired)
        strv_addf(&triaged->notes, "It may also be in %u red run%s whose logs have expired",
                  expired, text_plural(expired));
    note_place(history, "runner", runner_of, triaged);
    note_place(history, "GPU", gpu_of, triaged);
    note_driver(history, counts, triaged);
}

TriagedFailure *triage_status_judge(const FailureHistory *history)
{
    HistoryCounts counts = count_history(history);
    TriagedFailure *triaged = triaged_failure_new();
    triaged->seen = counts.seen[SEEN_SAME] + counts.seen[SEEN_BOTH];
    triaged->runs = count_runs(&counts);
    bool passed_on_retry = history->own.seen == SEEN_BOTH;
    if (!passed_on_retry && !triaged->seen)
        judge_unseen(history, &counts, triaged);
    else if (!passed_on_retry && streak_is_a_break(&counts))
        judge_streak(history, &counts, triaged);
    else if (!passed_on_retry && was_mended_once(&counts))
        conclude(triaged, STATUS_UNKNOWN,
                 "it broke %u runs in a row and was then mended, so this may bring it back",
                 counts.past_failures);
    else
        judge_flake(history, triaged);

    /* A change can add a race, so passing on a second attempt does not clear it. */
    bool is_on_the_branch_too = counts.streak || (triaged->status == STATUS_FLAKY && triaged->seen);
    triaged->suspect = !is_on_the_branch_too;
    note_circumstances(history, &counts, triaged);
    return triaged;
}
