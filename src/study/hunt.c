#include "study/hunt.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "replay/control.h"
#include "study/settings.h"

/* A first look stops at the smaller number of failures, and a measurement at the larger. */
#define GLIMPSE_FAILURES 3
#define MEASURE_FAILURES 10

/* A difference that chance gives more often than this proves nothing. */
#define LUCK 0.02

/* A doubtful difference is measured again, with this many times the runs. */
#define CLOSER_LOOK 4

#define MOST_CONTROL_RUNS 30

void hunt_clear(Hunt *hunt)
{
    overrides_free(hunt->found);
    result_free(hunt->shown);
    setting_free(hunt->condition);
}

Tally result_tally(const Result *result)
{
    if (result->verdict != VERDICT_REPRODUCED)
        return (Tally){.runs = result->runs};
    return (Tally){.failures = result->reproductions, .runs = result->runs};
}

bool hunt_has_time(const Hunt *hunt)
{
    return hunt->deadline <= 0 || clock_seconds() < hunt->deadline;
}

static Result *replay_within_budget(Hunt *hunt, const Recipe *recipe, const Overrides *conditions,
                                    gint64 runs, gint64 enough, GError **error)
{
    g_autoptr(Overrides) trial = overrides_copy(conditions);
    trial->repeat = runs;
    trial->enough = enough;
    trial->until_fail = false;
    trial->exploring = true;
    if (hunt->deadline > 0)
        trial->budget = MAX(hunt->deadline - clock_seconds(), 1);
    hunt->trials++;
    return replay_trial(recipe, trial, error);
}

Result *hunt_trial(Hunt *hunt, const Overrides *conditions, gint64 runs, gint64 enough,
                   GError **error)
{
    return replay_within_budget(hunt, hunt->recipe, conditions, runs, enough, error);
}

bool hunt_beats_luck(const Hunt *hunt, const Result *result)
{
    Tally with = result_tally(result);
    if (!with.failures)
        return false;
    /* Where the test gave no answer without the conditions, there is nothing to compare with. */
    return !hunt->without.runs || rate_chance_of_luck(with, hunt->without) < LUCK;
}

/* A rate that is not even twice the usual one is not worth more runs. */
static bool is_promising(const Hunt *hunt, const Result *result)
{
    Tally with = result_tally(result);
    if (!with.failures)
        return false;
    return !hunt->without.runs ||
           with.failures * hunt->without.runs > 2 * hunt->without.failures * with.runs;
}

/* The runs that suggested the conditions were picked for their luck, so these are fresh ones. */
static Result *measure(Hunt *hunt, const Attempt *attempt, GError **error)
{
    gint64 enough = MIN(attempt->runs, MEASURE_FAILURES);
    gint64 runs = MAX(attempt->runs, MEASURE_FAILURES);
    g_autoptr(Result) first = hunt_trial(hunt, attempt->conditions, runs, enough, error);
    if (!first || hunt_beats_luck(hunt, first) || !hunt_has_time(hunt))
        return g_steal_pointer(&first);

    ui_note("that could be luck; measuring again, with and without");
    /* These are as long as the first, since a longer series warms caches and so is a condition. */
    for (int i = 0; i < CLOSER_LOOK; i++) {
        g_autoptr(Result) without = hunt_trial(hunt, hunt->plain, hunt->runs, 0, error);
        if (!without)
            return NULL;
        hunt->without.failures += result_tally(without).failures;
        hunt->without.runs += without->runs;
    }
    return hunt_trial(hunt, attempt->conditions, CLOSER_LOOK * runs, MEASURE_FAILURES, error);
}

static bool failed_at_all(const Result *result)
{
    const TestResult *test = result_deciding_test(result);
    return test && test->reproductions + test->other_failures > 0;
}

/* Sets *broken to the name of a control that fails under the conditions, and only under them. */
static bool run_controls(Hunt *hunt, const Attempt *attempt, const Result *shown,
                         const char **broken, GError **error)
{
    const Failure *test = &result_deciding_test(shown)->expected;
    gint64 runs = MIN(rate_passes_needed(shown->reproductions, shown->runs, 1 - RATE_CONFIDENCE),
                      MOST_CONTROL_RUNS);
    g_autoptr(Recipe) recipe = recipe_copy(hunt->recipe);
    STRV_EACH (name, test->controls) {
        g_ptr_array_set_size(recipe->failures, 0);
        g_ptr_array_add(recipe->failures, control_beside(test, *name));
        ui_note("as a control, %s under the same conditions", *name);
        g_autoptr(Result) with =
            replay_within_budget(hunt, recipe, attempt->conditions, runs, 1, error);
        if (!with)
            return false;
        if (with->verdict == VERDICT_NOT_REPRODUCED)
            return true;
        if (!failed_at_all(with))
            continue;
        g_autoptr(Result) without = replay_within_budget(hunt, recipe, hunt->plain, runs, 1, error);
        if (!without)
            return false;
        if (!failed_at_all(without)) {
            *broken = *name;
            return true;
        }
    }
    return true;
}

static char *why_not(const Hunt *hunt, const Result *result)
{
    if (result->verdict == VERDICT_DIFFERENT) {
        g_autofree char *quote = failure_quote(&result_deciding_test(result)->observed);
        return g_strconcat("it fails in another way: ", quote, NULL);
    }
    if (result->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup(result->reason);
    g_autofree char *with = tally_in_words(result_tally(result));
    if (result->verdict == VERDICT_NOT_REPRODUCED)
        return g_strconcat("failed ", with, NULL);
    g_autofree char *without = tally_in_words(hunt->without);
    return g_strdup_printf("failed %s, against %s without it, which could be luck", with, without);
}

static bool dismiss(Hunt *hunt, const Attempt *attempt, const Result *result)
{
    g_autofree char *reason = why_not(hunt, result);
    settings_add(hunt->tried, attempt->name.factor, attempt->name.value, reason);
    return true;
}

static bool confirm(Hunt *hunt, const Attempt *attempt, GError **error)
{
    ui_note("it showed; measuring its rate");
    g_autoptr(Result) measured = measure(hunt, attempt, error);
    if (!measured)
        return false;
    if (!hunt_beats_luck(hunt, measured))
        return dismiss(hunt, attempt, measured);

    const char *broken = NULL;
    if (attempt->controlled && !run_controls(hunt, attempt, measured, &broken, error))
        return false;
    if (broken) {
        g_autofree char *reason = g_strdup_printf("discarded, as it breaks %s too", broken);
        settings_add(hunt->tried, attempt->name.factor, attempt->name.value, reason);
        return true;
    }
    hunt->found = overrides_copy(attempt->conditions);
    hunt->shown = g_steal_pointer(&measured);
    hunt->condition = setting_copy(&attempt->name);
    return true;
}

static bool leave_untried(Hunt *hunt, const Setting *name)
{
    settings_add(hunt->untried, name->factor, name->value, "the budget ran out");
    return true;
}

bool hunt_attempt(Hunt *hunt, const Attempt *attempt, GError **error)
{
    const Setting *name = &attempt->name;
    if (hunt->found)
        return true;
    if (!hunt_has_time(hunt))
        return leave_untried(hunt, name);
    ui_note("trying with %s %s", name->factor, name->value);
    g_autoptr(Result) glimpse =
        hunt_trial(hunt, attempt->conditions, attempt->runs, GLIMPSE_FAILURES, error);
    if (!glimpse)
        return false;
    if (!glimpse->runs && !hunt_has_time(hunt))
        return leave_untried(hunt, name);
    if (!is_promising(hunt, glimpse))
        return dismiss(hunt, attempt, glimpse);
    return confirm(hunt, attempt, error);
}

bool hunt_in_noise(Hunt *hunt, GError **error)
{
    g_autoptr(GPtrArray) settings = settings_provoking(hunt->alone);
    ui_note("expected cost: %u more trial%s, none with a rebuild", settings->len,
            text_plural(settings->len));
    ARRAY_EACH (Setting, setting, settings) {
        g_autoptr(Overrides) conditions = overrides_copy(hunt->plain);
        if (!factor_vary(setting->factor, setting->value, conditions, error))
            return false;
        if (!hunt_attempt(hunt, &(Attempt){*setting, conditions, hunt->runs, true}, error))
            return false;
    }
    return true;
}
