#include "job/standing.h"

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

static const Field standing_fields[] = {
    {FIELD(Standing, test, FIELD_TEXT)},
    {FIELD(Standing, status, FIELD_ENUM), FIELD_NAMES(triage_status_names)},
    {FIELD(Standing, seen, FIELD_COUNT)},
    {FIELD(Standing, runs, FIELD_COUNT)},
    {FIELD(Standing, last_good, FIELD_TEXT)},
    {FIELD(Standing, first_bad, FIELD_TEXT)},
    {FIELD(Standing, suspect, FIELD_BOOL)},
    {FIELD(Standing, reason, FIELD_TEXT)},
    {FIELD(Standing, notes, FIELD_WORDS)},
    {FIELD(Standing, issues, FIELD_LIST), .schema = &known_issue_schema},
    {FIELD(Standing, bisect, FIELD_TEXT)},
    {FIELD(Standing, job, FIELD_TEXT)},
    {FIELD(Standing, url, FIELD_TEXT)},
    {FIELD(Standing, failure, FIELD_OBJECT), .schema = &failure_schema},
    {0},
};
SCHEMA_DEFINE(Standing, standing, standing_fields, 0);

/* The history falls into a streak of failures that leads up to the job in question, which may be
 * empty, and the past before that. */
typedef struct {
    guint sights[SIGHT_COUNT];
    guint streak;
    const RunSighting *streak_start; /* This is its oldest failure. */
    const RunSighting *last_pass;    /* This is the newest run of the past. */
    guint past_runs, past_failures;
    guint past_spells; /* A spell is a row of failures with no pass between them. */
    guint runs_before_expiry;
} Tally;

bool sight_is_failure(Sight sight)
{
    return sight == SIGHT_SAME || sight == SIGHT_BOTH;
}

static bool sight_is_pass(Sight sight)
{
    return sight == SIGHT_PASS || sight == SIGHT_BOTH;
}

static guint count_runs(const Tally *tally)
{
    const guint *sights = tally->sights;
    return sights[SIGHT_PASS] + sights[SIGHT_SAME] + sights[SIGHT_BOTH] + sights[SIGHT_OTHER] +
           sights[SIGHT_UNCLEAR];
}

static Tally tally_of(const RunSightings *sightings)
{
    Tally tally = {0};
    Sight newer = SIGHT_PASS;
    for (guint i = 0; i < sightings->count; i++) {
        const RunSighting *sighting = &sightings->earlier[i];
        Sight sight = sighting->sight;
        tally.sights[sight]++;
        if (!tally.sights[SIGHT_EXPIRED])
            tally.runs_before_expiry = count_runs(&tally);
        if (!sight_is_pass(sight) && !sight_is_failure(sight))
            continue;
        if (!tally.last_pass && sight == SIGHT_SAME) {
            tally.streak++;
            tally.streak_start = sighting;
            continue;
        }
        if (!tally.last_pass)
            tally.last_pass = sighting;
        tally.past_runs++;
        tally.past_failures += sight_is_failure(sight);
        tally.past_spells += sight_is_failure(sight) && sight_is_pass(newer);
        newer = sight;
    }
    return tally;
}

static void conclude(Standing *standing, TriageStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void conclude(Standing *standing, TriageStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    standing->status = status;
    standing->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static bool is_cut_short(const RunSightings *sightings, const Tally *tally)
{
    return sightings->cut_short || tally->sights[SIGHT_UNREAD];
}

static void judge_unseen(const RunSightings *sightings, const Tally *tally, Standing *standing)
{
    guint runs = count_runs(tally);
    guint expired = tally->sights[SIGHT_EXPIRED];
    guint unclear = tally->sights[SIGHT_UNCLEAR];
    if (is_cut_short(sightings, tally)) {
        conclude(standing, STATUS_UNKNOWN,
                 "it is not in the %u earlier run%s that could be read, but others could not be",
                 runs, text_plural(runs));
    } else if (unclear) {
        conclude(standing, STATUS_UNKNOWN,
                 "the test failed in %u of %u earlier runs, but the logs show too little to tell "
                 "whether it failed like this",
                 unclear, runs);
    } else if (expired && tally->runs_before_expiry < ENOUGH_RUNS) {
        conclude(standing, STATUS_UNKNOWN,
                 "the job was red in %u earlier run%s, but GitHub's logs have expired", expired,
                 text_plural(expired));
    } else if (!sightings->count) {
        conclude(standing, STATUS_UNKNOWN, "the branch has no earlier run of this job");
    } else if (!runs) {
        conclude(standing, STATUS_UNKNOWN, "no earlier run shows that this test ran");
    } else {
        conclude(standing, STATUS_NEW, "not seen in %u earlier run%s", runs, text_plural(runs));
    }
    if (standing->status == STATUS_NEW && sightings->on_branch && tally->last_pass) {
        standing->last_good = g_strdup(tally->last_pass->commit);
        standing->first_bad = g_strdup(sightings->own.commit);
    }
}

static bool was_mended_once(const Tally *tally)
{
    return tally->past_spells == 1 && tally->past_failures >= SHORTEST_STREAK &&
           !tally->sights[SIGHT_BOTH];
}

static bool streak_is_a_break(const Tally *tally)
{
    if (!tally->streak)
        return false;
    if (!tally->past_failures || was_mended_once(tally))
        return true;
    double rate = (tally->past_failures + 1.0) / (tally->past_runs + 2.0);
    return tally->streak >= SHORTEST_STREAK && pow(rate, tally->streak) < CHANCE_OF_STREAK;
}

static void judge_streak(const RunSightings *sightings, const Tally *tally, Standing *standing)
{
    bool cut_short = is_cut_short(sightings, tally);
    bool start_is_hidden = !tally->last_pass && tally->sights[SIGHT_EXPIRED];
    if (tally->streak < SHORTEST_STREAK && (cut_short || start_is_hidden)) {
        conclude(standing, STATUS_UNKNOWN,
                 "it is in the last %u run%s of the branch, but too few could be read to tell a "
                 "break from a flake",
                 tally->streak, text_plural(tally->streak));
        return;
    }
    if (!tally->last_pass) {
        conclude(
            standing, STATUS_BROKEN,
            "the same failure in %u earlier run%s, back to %.12s, and no pass in what was read",
            tally->streak, text_plural(tally->streak), tally->streak_start->commit);
        return;
    }
    conclude(standing, STATUS_BROKEN,
             "the same failure in %u earlier run%s, and no pass, since %.12s", tally->streak,
             text_plural(tally->streak), tally->streak_start->commit);
    standing->last_good = g_strdup(tally->last_pass->commit);
    standing->first_bad = g_strdup(tally->streak_start->commit);
    if (text_equal(standing->last_good, standing->first_bad))
        strv_add(&standing->notes, "That commit passed before, so the cause is not in the source");
}

static void judge_flake(const RunSightings *sightings, Standing *standing)
{
    const char *retry = "";
    if (sightings->own.sight == SIGHT_BOTH)
        retry = "it passed in another attempt at this commit; ";
    conclude(standing, STATUS_FLAKY,
             "%sthe same failure in %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
             " earlier runs (%.0f%%)",
             retry, standing->seen, standing->runs,
             100.0 * (double)standing->seen / (double)MAX(standing->runs, 1));
}

static const char *runner_of(const RunSighting *sighting)
{
    return sighting->runner;
}

static const char *gpu_of(const RunSighting *sighting)
{
    return sighting->gpu;
}

static void note_place(const RunSightings *sightings, const char *noun,
                       const char *(*place_of)(const RunSighting *), Standing *standing)
{
    const char *place = place_of(&sightings->own);
    guint failures = 1;
    guint runs_there = 1;
    guint passes_elsewhere = 0;
    for (guint i = 0; i < sightings->count; i++) {
        const RunSighting *sighting = &sightings->earlier[i];
        bool is_there = text_equal(place_of(sighting), place);
        if (sight_is_failure(sighting->sight) && !is_there)
            return;
        failures += sight_is_failure(sighting->sight);
        if (is_there)
            runs_there += sight_is_failure(sighting->sight) || sighting->sight == SIGHT_PASS;
        else if (place_of(sighting))
            passes_elsewhere += sighting->sight == SIGHT_PASS;
    }
    double share = (double)runs_there / (runs_there + passes_elsewhere);
    if (!place || failures < SHORTEST_STREAK || pow(share, failures) > CHANCE_OF_PLACE)
        return;
    strv_addf(&standing->notes, "All %u failures were on the %s %s; %u runs on others passed",
              failures, noun, place, passes_elsewhere);
}

static void note_driver(const RunSightings *sightings, const Tally *tally, Standing *standing)
{
    const RunSighting *first = &sightings->own;
    if (standing->status == STATUS_BROKEN && tally->streak_start)
        first = tally->streak_start;
    const RunSighting *before = NULL;
    for (guint i = 0; i < sightings->count; i++) {
        const RunSighting *sighting = &sightings->earlier[i];
        if (standing->status == STATUS_FLAKY && sight_is_failure(sighting->sight)) {
            first = sighting;
            before = NULL;
        } else if (sighting->sight == SIGHT_PASS && !before) {
            before = sighting;
        }
    }
    if (!before || !before->driver || !first->driver || text_equal(before->driver, first->driver))
        return;
    strv_addf(&standing->notes, "It began when the driver changed from %s to %s", before->driver,
              first->driver);
}

static void note_circumstances(const RunSightings *sightings, const Tally *tally,
                               Standing *standing)
{
    guint others = tally->sights[SIGHT_OTHER];
    guint expired = tally->sights[SIGHT_EXPIRED];
    if (others)
        strv_addf(&standing->notes, "The test failed in another way in %u earlier run%s", others,
                  text_plural(others));
    if (standing->status == STATUS_UNKNOWN)
        return;
    if (expired)
        strv_addf(&standing->notes, "It may also be in %u red run%s whose logs have expired",
                  expired, text_plural(expired));
    note_place(sightings, "runner", runner_of, standing);
    note_place(sightings, "GPU", gpu_of, standing);
    note_driver(sightings, tally, standing);
}

Standing *standing_judge(const RunSightings *sightings)
{
    Tally tally = tally_of(sightings);
    Standing *standing = standing_new();
    standing->seen = tally.sights[SIGHT_SAME] + tally.sights[SIGHT_BOTH];
    standing->runs = count_runs(&tally);
    bool passed_on_retry = sightings->own.sight == SIGHT_BOTH;
    if (!passed_on_retry && !standing->seen)
        judge_unseen(sightings, &tally, standing);
    else if (!passed_on_retry && streak_is_a_break(&tally))
        judge_streak(sightings, &tally, standing);
    else if (!passed_on_retry && was_mended_once(&tally))
        conclude(standing, STATUS_UNKNOWN,
                 "it broke %u runs in a row and was then mended, so this may bring it back",
                 tally.past_failures);
    else
        judge_flake(sightings, standing);

    /* A change can add a race, so passing on a second attempt does not clear it. */
    bool is_on_the_branch_too =
        tally.streak || (standing->status == STATUS_FLAKY && standing->seen);
    standing->suspect = !is_on_the_branch_too;
    note_circumstances(sightings, &tally, standing);
    return standing;
}
