#include "study/condition_search.h"

#include "base/text.h"
#include "base/ui.h"
#include "device/selector.h"
#include "replay/control.h"

/* A first look stops at the smaller number of failures, and a measurement at the larger. */
#define GLIMPSE_FAILURES 3
#define MEASURE_FAILURES 10

/* A difference that chance gives more often than this proves nothing. */
#define LUCK 0.02

/* A doubtful difference is measured again, with this many times the runs. */
#define CLOSER_LOOK 4

#define MOST_CONTROL_RUNS 30

void condition_search_clear(ConditionSearch *search)
{
    overrides_free(search->found);
    result_free(search->shown);
    setting_free(search->condition);
}

Tally result_tally(const Result *result)
{
    if (result->verdict != VERDICT_REPRODUCED)
        return (Tally){.runs = result->runs};
    return (Tally){.failures = result->reproductions, .runs = result->runs};
}

Result *condition_search_trial(const ConditionSearch *search, const Overrides *conditions,
                               Runs runs, GError **error)
{
    Overrides trial = *conditions;
    trial.until_fail = false;
    trial.mode.purpose = PURPOSE_SEARCH;
    return trials_run(search->trials, search->recipe, &trial, runs, error);
}

bool condition_search_beats_luck(const ConditionSearch *search, const Result *result)
{
    Tally with = result_tally(result);
    if (!with.failures)
        return false;
    /* Where the test gave no answer without the conditions, there is nothing to compare with. */
    return !search->without.runs || rate_chance_of_luck(with, search->without) < LUCK;
}

/* A rate that is not even twice the usual one is not worth more runs. */
static bool is_promising(const ConditionSearch *search, const Result *result)
{
    Tally with = result_tally(result);
    if (!with.failures)
        return false;
    return !search->without.runs ||
           with.failures * search->without.runs > 2 * search->without.failures * with.runs;
}

/* The runs that suggested the conditions were picked for their luck, so these are fresh ones. */
static Result *measure(ConditionSearch *search, const Guess *guess, GError **error)
{
    gint64 enough = MIN(guess->runs, MEASURE_FAILURES);
    gint64 runs = MAX(guess->runs, MEASURE_FAILURES);
    g_autoptr(Result) first =
        condition_search_trial(search, guess->conditions, (Runs){runs, enough}, error);
    if (!first || condition_search_beats_luck(search, first) || !trials_afford(search->trials, 0))
        return g_steal_pointer(&first);

    ui_note("that could be luck; measuring again, with and without");
    /* As long as the first, since a longer series warms caches and so is a condition. */
    for (int i = 0; i < CLOSER_LOOK; i++) {
        g_autoptr(Result) without =
            condition_search_trial(search, search->plain, (Runs){search->runs}, error);
        if (!without)
            return NULL;
        search->without.failures += result_tally(without).failures;
        search->without.runs += without->runs;
    }
    return condition_search_trial(search, guess->conditions,
                                  (Runs){CLOSER_LOOK * runs, MEASURE_FAILURES}, error);
}

static bool failed_at_all(const Result *result)
{
    const TestResult *test = result_deciding_test(result);
    return test && test->reproductions + test->other_failures > 0;
}

/* Sets *broken to the name of a control that fails under the conditions, and only under them. */
static bool run_controls(ConditionSearch *search, const Guess *guess, const Result *shown,
                         const char **broken, GError **error)
{
    const Failure *test = &result_deciding_test(shown)->expected;
    gint64 runs = MIN(rate_passes_needed(shown->reproductions, shown->runs, 1 - RATE_CONFIDENCE),
                      MOST_CONTROL_RUNS);
    g_autoptr(Recipe) recipe = recipe_copy(search->recipe);
    const ConditionSearch of_control = {search->trials, recipe};
    STRV_EACH (name, test->what.controls) {
        g_ptr_array_set_size(recipe->failures, 0);
        g_ptr_array_add(recipe->failures, failure_beside(&test->what, *name));
        ui_note("as a control, %s under the same conditions", *name);
        g_autoptr(Result) with =
            condition_search_trial(&of_control, guess->conditions, (Runs){runs, 1}, error);
        if (!with)
            return false;
        if (with->verdict == VERDICT_NOT_REPRODUCED)
            return true;
        if (!failed_at_all(with))
            continue;
        g_autoptr(Result) without =
            condition_search_trial(&of_control, search->plain, (Runs){runs, 1}, error);
        if (!without)
            return false;
        if (!failed_at_all(without)) {
            *broken = *name;
            return true;
        }
    }
    return true;
}

static char *why_not(const ConditionSearch *search, const Result *result)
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
    g_autofree char *without = tally_in_words(search->without);
    return g_strdup_printf("failed %s, against %s without it, which could be luck", with, without);
}

/* Takes the reason over. */
static bool dismiss(const ConditionSearch *search, const Guess *guess, char *reason)
{
    settings_add(search->tried, guess->name.factor, guess->name.value, reason);
    g_free(reason);
    return true;
}

static bool confirm(ConditionSearch *search, const Guess *guess, GError **error)
{
    ui_note("it showed; measuring its rate");
    g_autoptr(Result) measured = measure(search, guess, error);
    if (!measured)
        return false;
    if (!condition_search_beats_luck(search, measured))
        return dismiss(search, guess, why_not(search, measured));

    const char *broken = NULL;
    if (guess->controlled && !run_controls(search, guess, measured, &broken, error))
        return false;
    if (broken)
        return dismiss(search, guess, g_strdup_printf("discarded, as it breaks %s too", broken));
    search->found = overrides_copy(guess->conditions);
    search->shown = g_steal_pointer(&measured);
    search->condition = setting_copy(&guess->name);
    return true;
}

static bool leave_untried(ConditionSearch *search, const Setting *name)
{
    settings_add(search->untried, name->factor, name->value, "the budget ran out");
    return true;
}

bool condition_search_attempt(ConditionSearch *search, const Guess *guess, GError **error)
{
    const Setting *name = &guess->name;
    if (search->found)
        return true;
    if (!trials_afford(search->trials, 0))
        return leave_untried(search, name);
    ui_note("trying with %s %s", name->factor, name->value);
    g_autoptr(Result) glimpse = condition_search_trial(
        search, guess->conditions, (Runs){guess->runs, GLIMPSE_FAILURES}, error);
    if (!glimpse)
        return false;
    if (!glimpse->runs && !trials_afford(search->trials, 0))
        return leave_untried(search, name);
    if (!is_promising(search, glimpse))
        return dismiss(search, guess, why_not(search, glimpse));
    return confirm(search, guess, error);
}

GStrv other_devices_than(const Result *result)
{
    const LocalDevice used = {.device = result->device};
    GStrv others = NULL;
    bool passed_own = false;
    STRV_EACH (selector, result->devices) {
        if (!passed_own && selector_accepts(*selector, &used))
            passed_own = true;
        else
            strv_add(&others, *selector);
    }
    return others;
}

bool condition_search_in_noise(ConditionSearch *search, GError **error)
{
    g_autoptr(GPtrArray) settings = factors_guess(&search->alone->device);
    g_auto(GStrv) others = other_devices_than(search->alone);
    STRV_EACH (other, others)
        settings_add(settings, "device", *other, NULL);
    ui_note("expected cost: %u more trial%s, none with a rebuild", settings->len,
            text_plural(settings->len));
    ARRAY_EACH (Setting, setting, settings) {
        g_autoptr(Overrides) conditions = overrides_copy(search->plain);
        if (!factor_vary(setting->factor, setting->value, conditions, error))
            return false;
        if (!condition_search_attempt(search, &(Guess){*setting, conditions, search->runs, true},
                                      error))
            return false;
    }
    return true;
}
