#include "triage/triage_status.h"

#include "base/text.h"

#include <math.h>

/* So many failures in a row are taken for a break rather than for a flake's bad luck. */
#define SHORTEST_STREAK 3

/* A break that is reverted, landed again and reverted again makes two spells. More are a flake's.
 */
#define MOST_MENDED_BREAKS 2
#define SHORTEST_MENDED_BREAK 2

/* A flake is taken to have broken outright when it would make the streak this rarely. */
#define CHANCE_OF_STREAK 0.01

/* Failures keep to one runner when luck would put them all there this rarely. */
#define CHANCE_OF_ONE_MACHINE 0.15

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
    {FIELD(TriagedFailure, unread, FIELD_COUNT)},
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

/* The history falls into a streak of failures that leads up to the failed job, which may be
 * empty, and the past before that. */
typedef struct {
    guint seen[SEEN_COUNT];
    guint streak;
    const PastRun *streak_start; /* its oldest failure */
    const PastRun *last_pass;    /* the newest run of the past */
    guint past_runs, past_failures;
    guint past_spells; /* A spell is a row of failures with no pass between them. */
    guint past_breaks; /* spells that were long enough, or that a revert ended */
    guint runs_before_expiry;
    guint pending; /* unfinished runs that are newer than all that tell anything */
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

/* One pull request may have caused its failure itself, however often it was tested. */
static bool repeats_an_author(const FailureHistory *history, guint index)
{
    const PastRun *past = &history->earlier[index];
    for (guint i = 0; history->of_other_changes && past->seen == SEEN_SAME && i < index; i++)
        if (seen_is_failure(history->earlier[i].seen) &&
            text_equal(history->earlier[i].run->author, past->run->author))
            return true;
    return false;
}

static HistoryCounts count_history(const FailureHistory *history)
{
    HistoryCounts counts = {0};
    Seen newer = SEEN_PASS;
    bool reverted = false; /* since this run, and no later than the next pass */
    int runs_to_break = 0;
    for (guint i = 0; i < history->count; i++) {
        const PastRun *past = &history->earlier[i];
        Seen seen = repeats_an_author(history, i) ? SEEN_NOTHING : past->seen;
        counts.seen[seen]++;
        counts.pending += seen == SEEN_PENDING && !count_runs(&counts);
        if (!counts.seen[SEEN_EXPIRED])
            counts.runs_before_expiry = count_runs(&counts);
        if (!seen_is_failure(seen))
            reverted = past->run->is_revert || (reverted && seen != SEEN_PASS);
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
        if (seen_is_failure(seen) && seen_is_pass(newer)) {
            counts.past_spells++;
            runs_to_break = reverted ? 1 : SHORTEST_MENDED_BREAK;
        }
        if (seen_is_failure(seen)) {
            counts.past_failures++;
            counts.past_breaks += runs_to_break-- == 1;
        }
        newer = seen;
    }
    return counts;
}

G_GNUC_PRINTF(3, 4)
static void conclude(TriagedFailure *triaged, TriageStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    triaged->status = status;
    text_take(&triaged->reason, g_strdup_vprintf(format, arguments));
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
    guint unreadable = counts->seen[SEEN_UNREADABLE];
    guint unclear = counts->seen[SEEN_UNCLEAR];
    if (is_cut_short(history, counts) && !runs) {
        conclude(triaged, STATUS_UNKNOWN, "the earlier runs could not be read");
    } else if (is_cut_short(history, counts)) {
        conclude(triaged, STATUS_UNKNOWN,
                 "it is not in the %u earlier run%s that could be read, but others could not be",
                 runs, text_plural(runs));
    } else if (unclear) {
        conclude(triaged, STATUS_UNKNOWN,
                 "the test failed in %u of %u earlier runs, but the logs show too little to tell "
                 "whether it failed like this",
                 unclear, runs);
    } else if (unreadable) {
        conclude(triaged, STATUS_UNKNOWN,
                 "the job was red in %u earlier run%s whose log is absent or cut short", unreadable,
                 text_plural(unreadable));
    } else if (expired && counts->runs_before_expiry < ENOUGH_RUNS) {
        conclude(triaged, STATUS_UNKNOWN,
                 "the job was red in %u earlier run%s, but GitHub's logs have expired", expired,
                 text_plural(expired));
    } else if (!history->count) {
        conclude(triaged, STATUS_UNKNOWN, "GitHub lists no earlier run of this job");
    } else if (!runs) {
        conclude(triaged, STATUS_UNKNOWN, "no earlier run shows that this test or job ran");
    } else {
        conclude(triaged, STATUS_NEW, "not seen in %u earlier run%s", runs, text_plural(runs));
    }
    if (triaged->status == STATUS_NEW && history->on_branch && counts->last_pass) {
        triaged->last_good = g_strdup(counts->last_pass->run->commit);
        triaged->first_bad = g_strdup(history->own.run->commit);
    }
}

static bool past_is_of_breaks(const HistoryCounts *counts)
{
    return counts->past_spells && counts->past_spells <= MOST_MENDED_BREAKS &&
           counts->past_breaks == counts->past_spells && !counts->seen[SEEN_BOTH];
}

static bool streak_is_a_break(const HistoryCounts *counts)
{
    if (!counts->streak)
        return false;
    if (!counts->past_failures || past_is_of_breaks(counts))
        return true;
    double rate = (counts->past_failures + 1.0) / (counts->past_runs + 2.0);
    return counts->streak >= SHORTEST_STREAK && pow(rate, counts->streak) < CHANCE_OF_STREAK;
}

static void judge_streak(const FailureHistory *history, const HistoryCounts *counts,
                         TriagedFailure *triaged)
{
    bool cut_short = is_cut_short(history, counts);
    bool start_is_hidden =
        !counts->last_pass && (counts->seen[SEEN_EXPIRED] || counts->seen[SEEN_UNREADABLE]);
    if (counts->streak < SHORTEST_STREAK && (cut_short || start_is_hidden)) {
        conclude(triaged, STATUS_UNKNOWN,
                 "it is in the last %u run%s of the branch, but too few could be read to tell a "
                 "break from a flake",
                 counts->streak, text_plural(counts->streak));
        return;
    }
    if (history->of_other_changes) {
        conclude(triaged, STATUS_BROKEN,
                 "the same failure in other people's last %u run%s, and no pass since",
                 counts->streak, text_plural(counts->streak));
        return;
    }
    if (!counts->last_pass) {
        conclude(
            triaged, STATUS_BROKEN,
            "the same failure in %u earlier run%s, back to %.12s, and no pass in what was read",
            counts->streak, text_plural(counts->streak), counts->streak_start->run->commit);
        return;
    }
    conclude(triaged, STATUS_BROKEN,
             "the same failure in %u earlier run%s, and no pass, since %.12s", counts->streak,
             text_plural(counts->streak), counts->streak_start->run->commit);
    triaged->last_good = g_strdup(counts->last_pass->run->commit);
    triaged->first_bad = g_strdup(counts->streak_start->run->commit);
    if (text_equal(triaged->last_good, triaged->first_bad))
        strv_add(&triaged->notes, "That commit passed before, so the cause is not in the source");
    if (past_is_of_breaks(counts))
        strv_add(&triaged->notes, "The same failure broke the branch before, and was mended");
}

static void judge_flake(const FailureHistory *history, TriagedFailure *triaged)
{
    g_auto(GStrv) reasons = NULL;
    if (history->own.seen == SEEN_BOTH)
        strv_add(&reasons, "it passed in another attempt at this commit");
    if (triaged->runs)
        strv_addf(&reasons,
                  "the same failure in %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                  " earlier runs (%.0f%%)",
                  triaged->seen, triaged->runs,
                  100.0 * (double)triaged->seen / (double)triaged->runs);
    triaged->status = STATUS_FLAKY;
    triaged->reason = strv_join("; ", reasons);
}

static bool only_one_person_has_it(const FailureHistory *history, const HistoryCounts *counts)
{
    return history->of_other_changes && counts->seen[SEEN_SAME] == 1 && !counts->seen[SEEN_BOTH];
}

static void judge_earlier(const FailureHistory *history, const HistoryCounts *counts,
                          TriagedFailure *triaged)
{
    if (!triaged->seen)
        judge_unseen(history, counts, triaged);
    else if (only_one_person_has_it(history, counts))
        conclude(
            triaged, STATUS_UNKNOWN,
            "one other person has had the same failure, but their change may have caused it too");
    else if (streak_is_a_break(counts))
        judge_streak(history, counts, triaged);
    else if (past_is_of_breaks(counts))
        conclude(triaged, STATUS_UNKNOWN,
                 "it broke the branch %s, for %u run%s, and was mended, so this may bring it back",
                 counts->past_spells == 1 ? "once" : "twice", counts->past_failures,
                 text_plural(counts->past_failures));
    else
        judge_flake(history, triaged);
}

static const char *runner_of(const PastRun *past)
{
    return past->runner;
}

static const char *gpu_of(const PastRun *past)
{
    return past->gpu;
}

static void note_machine(const FailureHistory *history, const char *noun,
                         const char *(*machine_of)(const PastRun *), TriagedFailure *triaged)
{
    const char *machine = machine_of(&history->own);
    guint failures = 1;
    guint runs_there = 1;
    guint passes_elsewhere = 0;
    for (guint i = 0; i < history->count; i++) {
        const PastRun *past = &history->earlier[i];
        bool is_there = text_equal(machine_of(past), machine);
        if (seen_is_failure(past->seen) && !is_there)
            return;
        failures += seen_is_failure(past->seen);
        if (is_there)
            runs_there += seen_is_failure(past->seen) || past->seen == SEEN_PASS;
        else if (machine_of(past))
            passes_elsewhere += past->seen == SEEN_PASS;
    }
    double share = (double)runs_there / (runs_there + passes_elsewhere);
    if (!machine || failures < SHORTEST_STREAK || pow(share, failures) > CHANCE_OF_ONE_MACHINE)
        return;
    strv_addf(&triaged->notes, "All %u failures were on the %s %s; %u runs on others passed",
              failures, noun, machine, passes_elsewhere);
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
    guint unreadable = counts->seen[SEEN_UNREADABLE];
    guint others = counts->seen[SEEN_OTHER];
    guint expired = counts->seen[SEEN_EXPIRED];
    if (others)
        strv_addf(&triaged->notes, "The test failed in another way in %u earlier run%s", others,
                  text_plural(others));
    if (triaged->suspect && counts->pending && !history->of_other_changes)
        strv_addf(
            &triaged->notes,
            "This job has not finished in the branch's last %u run%s, which may yet show the failure; ask again later",
            counts->pending, text_plural(counts->pending));
    if (triaged->status == STATUS_UNKNOWN)
        return;
    if (unreadable)
        strv_addf(&triaged->notes,
                  "It may also be in %u red run%s whose log is absent or cut short", unreadable,
                  text_plural(unreadable));
    if (expired)
        strv_addf(&triaged->notes, "It may also be in %u red run%s whose logs have expired",
                  expired, text_plural(expired));
    note_machine(history, "runner", runner_of, triaged);
    note_machine(history, "GPU", gpu_of, triaged);
    note_driver(history, counts, triaged);
}

/* Of the later runs that tell anything, the oldest and the newest may be NULL. */
typedef struct {
    const PastRun *oldest, *newest;
    guint runs, failures;
    bool comes_and_goes;
} LaterRuns;

static LaterRuns count_later(const FailureHistory *history)
{
    HistoryCounts counts =
        count_history(&(FailureHistory){.earlier = history->later, .count = history->later_count});
    LaterRuns later = {.runs = counts.streak + counts.past_runs,
                       .failures = counts.streak + counts.past_failures};
    later.comes_and_goes = counts.past_failures && !past_is_of_breaks(&counts);
    for (guint i = 0; i < history->later_count; i++) {
        const PastRun *past = &history->later[i];
        if (!seen_is_pass(past->seen) && !seen_is_failure(past->seen))
            continue;
        later.oldest = past;
        if (!later.newest)
            later.newest = past;
    }
    return later;
}

/* A change is tested together with the branch's tip, which the branch's own runs may reach only
 * later. If the first of those passed, the tip was sound, and a break after it clears nobody. */
static void judge_later(const FailureHistory *history, const PastRun *last_pass,
                        TriagedFailure *triaged)
{
    LaterRuns later = count_later(history);
    if (!later.oldest)
        return;
    bool failed_at_once = later.oldest->seen == SEEN_SAME;
    if (!triaged->suspect || !history->later_lack_change ||
        !(failed_at_once || later.comes_and_goes)) {
        if (later.newest->seen == SEEN_PASS && triaged->status == STATUS_BROKEN)
            strv_addf(&triaged->notes, "The branch has since passed, at %.12s",
                      later.newest->run->commit);
        else
            strv_addf(&triaged->notes, "The same failure is in %u of the branch's next %u run%s",
                      later.failures, later.runs, text_plural(later.runs));
        return;
    }
    bool is_flaky = later.comes_and_goes || history->own.seen == SEEN_BOTH;
    conclude(triaged, is_flaky ? STATUS_FLAKY : STATUS_BROKEN,
             "the same failure in %u of the branch's next %u run%s, without this change",
             later.failures, later.runs, text_plural(later.runs));
    triaged->suspect = false;
    triaged->seen += later.failures;
    triaged->runs += later.runs;
    if (!is_flaky && last_pass) {
        triaged->last_good = g_strdup(last_pass->run->commit);
        triaged->first_bad = g_strdup(later.oldest->run->commit);
    }
}

TriagedFailure *triage_status_judge(const FailureHistory *history)
{
    HistoryCounts counts = count_history(history);
    const guint *seen = counts.seen;
    TriagedFailure *triaged = triaged_failure_new();
    triaged->seen = seen[SEEN_SAME] + seen[SEEN_BOTH];
    triaged->runs = count_runs(&counts);
    triaged->unread =
        seen[SEEN_UNCLEAR] + seen[SEEN_EXPIRED] + seen[SEEN_UNREADABLE] + seen[SEEN_UNREAD];
    if (history->own.seen == SEEN_BOTH)
        judge_flake(history, triaged);
    else
        judge_earlier(history, &counts, triaged);

    /* A change can add a race, so passing on a second attempt does not clear it. */
    bool is_on_the_branch_too = counts.streak || (triaged->status == STATUS_FLAKY && triaged->seen);
    triaged->suspect = !is_on_the_branch_too || only_one_person_has_it(history, &counts);
    judge_later(history, counts.last_pass, triaged);
    note_circumstances(history, &counts, triaged);
    return triaged;
}
