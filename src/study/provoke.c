#include "study/provoke.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/saved.h"
#include "replay/replay.h"
#include "study/neighbours.h"

#define TRIAL_RUNS 30
#define STEADY_FAILURES 10

static const Field provocation_fields[] = {
    {FIELD(Provocation, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names)},
    {FIELD(Provocation, match, FIELD_ENUM), FIELD_NAMES(likeness_names)},
    {FIELD(Provocation, test, FIELD_TEXT)},
    {FIELD(Provocation, finding, FIELD_TEXT)},
    {FIELD(Provocation, neighbours, FIELD_WORDS)},
    {FIELD(Provocation, conditions, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Provocation, runs, FIELD_COUNT)},
    {FIELD(Provocation, reproductions, FIELD_COUNT)},
    {FIELD(Provocation, runs_without, FIELD_COUNT)},
    {FIELD(Provocation, reproductions_without, FIELD_COUNT)},
    {FIELD(Provocation, runs_to_trust_fix, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Provocation, trials, FIELD_COUNT)},
    {FIELD(Provocation, tried, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Provocation, untried, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Provocation, recipe, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Provocation, provocation, provocation_fields, 1);

/* Each test has conditions of its own, so one is taken at a time. */
static Recipe *narrow_to_first_test(const Recipe *recipe, GError **error)
{
    const Failure *first = recipe->failures->pdata[0];
    if (!first->what.name || test_phase(&first->what) != PHASE_TEST) {
        fail(error, ERROR_USAGE, "provoke needs a failed test, and this recipe's failure is none");
        return NULL;
    }
    if (recipe->failures->len > 1)
        ui_note("the recipe has %u failures; taking %s (--test chooses another)",
                recipe->failures->len, first->what.name);
    Recipe *narrowed = recipe_copy(recipe);
    g_ptr_array_set_size(narrowed->failures, 1);
    return narrowed;
}

/* A search is of no use if the failure shows in most runs already, or if the test cannot run. */
static bool is_worth_searching(const ConditionSearch *search)
{
    if (!search->without.runs)
        return search->alone->device.backend != BACKEND_UNKNOWN;
    return 2 * search->without.failures < search->without.runs;
}

static void list_conditions(const ConditionSearch *search, Provocation *provocation)
{
    const Overrides *found = search->found;
    bool by_neighbours = !strv_equal(found->conditions.after, search->plain->conditions.after) ||
                         !strv_equal(found->conditions.beside, search->plain->conditions.beside);
    if (!by_neighbours) {
        g_ptr_array_add(provocation->conditions, setting_copy(search->condition));
        return;
    }
    strv_extend(&provocation->neighbours, found->conditions.after);
    strv_extend(&provocation->neighbours, found->conditions.beside);
    STRV_EACH (name, provocation->neighbours)
        settings_add(provocation->conditions, search->condition->factor, *name, NULL);
}

static char *conditions_in_words(const ConditionSearch *search, const Provocation *provocation)
{
    guint count = strv_count(provocation->neighbours);
    if (count > 3)
        return g_strdup_printf("%s %u other tests", search->condition->factor, count);
    g_autofree char *words = settings_in_words(provocation->conditions);
    if (count)
        return g_steal_pointer(&words);
    return g_strconcat("with ", words, NULL);
}

static char *describe_find(const ConditionSearch *search, const Provocation *provocation,
                           const char *unreduced)
{
    g_autofree char *conditions = conditions_in_words(search, provocation);
    g_autofree char *with = tally_in_words(result_tally(search->shown));
    g_autofree char *without = tally_in_words(search->without);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "It shows %s: in %s, against %s without.", conditions, with, without);
    if (unreduced)
        g_string_append_printf(text, " Fewer neighbours may do: %s.", unreduced);
    if (provocation->match != LIKENESS_SIGNATURE)
        g_string_append(text, " CI's log has no signature, so the cause is unconfirmed.");
    return g_string_free(text, FALSE);
}

static char *describe_no_find(const ConditionSearch *search)
{
    g_autofree char *alone = tally_in_words(search->without);
    if (!search->without.runs)
        return g_strdup_printf("It cannot run here: %s.", text_or(search->alone->reason, ""));
    if (!is_worth_searching(search))
        return g_strdup_printf("It needs no conditions: it shows in %s alone.", alone);
    if (search->without.failures)
        return g_strdup_printf("It shows in %s alone, and nothing tried made it likelier.", alone);
    if (search->alone->verdict == VERDICT_DIFFERENT)
        return g_strdup("Nothing was found: it fails in another way here, which may hide CI's.");
    if (!trials_afford(search->trials, 0))
        return g_strdup("Nothing was found before the budget ran out.");
    return g_strdup("Nothing was found: CI's failure showed under none of the conditions tried.");
}

static void conclude(const ConditionSearch *search, const char *unreduced, Provocation *provocation)
{
    Tally with = search->without;
    provocation->verdict = search->alone->verdict;
    provocation->match = search->alone->match;
    if (search->found) {
        with = result_tally(search->shown);
        provocation->match = search->shown->match;
        list_conditions(search, provocation);
        provocation->finding = describe_find(search, provocation, unreduced);
    } else {
        provocation->finding = describe_no_find(search);
    }
    provocation->runs = with.runs;
    provocation->reproductions = with.failures;
    provocation->runs_without = search->without.runs;
    provocation->reproductions_without = search->without.failures;
    if (!with.failures)
        return;
    provocation->verdict = VERDICT_REPRODUCED;
    provocation->runs_to_trust_fix = rate_passes_to_trust_fix(with.failures, with.runs);
}

/* The recipe repeats as often as a fix needs, so that one replay of it is an answer either way. */
static bool save(const ConditionSearch *search, const char *path, Provocation *provocation,
                 GError **error)
{
    g_autoptr(Profile) profile = profile_load(search->recipe->profile, error);
    if (!profile)
        return false;
    g_autoptr(Overrides) kept = overrides_copy(search->found ? search->found : search->plain);
    const Result *last = search->found ? search->shown : search->alone;
    kept->repeat = provocation->runs_to_trust_fix;
    g_autoptr(Recipe) provoking = saved_fold(search->recipe, kept, profile);
    factors_forget_conditions(kept);
    kept->repeat = 0;

    g_autofree char *beside_result = path_join(last->directory, "provoked.yaml");
    provocation->recipe = g_strdup(text_or(path, beside_result));
    return saved_write(provoking, kept, provocation->recipe, error);
}

static bool try_conditions(ConditionSearch *search, const char *path, Provocation *provocation,
                           GError **error)
{
    ui_note("first alone, up to %" G_GINT64_FORMAT " times", search->runs);
    Runs runs = {search->runs, STEADY_FAILURES};
    g_autoptr(Result) alone = condition_search_trial(search, search->plain, runs, error);
    if (!alone)
        return false;
    search->alone = alone;
    search->without = result_tally(alone);

    const char *unreduced = NULL;
    if (is_worth_searching(search)) {
        if (!condition_search_in_noise(search, error))
            return false;
        if (search->without.runs && !neighbours_search(search, &unreduced, error))
            return false;
    }
    conclude(search, unreduced, provocation);
    if (provocation->verdict != VERDICT_REPRODUCED)
        return true;
    return save(search, path, provocation, error);
}

Provocation *provoke(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                     const char *path, GError **error)
{
    g_autoptr(Recipe) narrowed = narrow_to_first_test(recipe, error);
    if (!narrowed || !replay_consent(narrowed, overrides, error) ||
        !trials_share_tests(trials, error))
        return NULL;
    g_autoptr(Overrides) plain = overrides_copy(overrides);
    plain->yes = true;
    plain->until_fail = false;
    plain->budget = 0;
    /* A higher rung would bring all the neighbours, of which the few that matter are sought. */
    if (plain->rung > RUNG_DEVICES)
        plain->rung = RUNG_UNSET;

    g_autoptr(Provocation) provocation = provocation_new();
    provocation->test = g_strdup(((const Failure *)narrowed->failures->pdata[0])->what.name);
    g_auto(ConditionSearch) search = {.trials = trials,
                                      .recipe = narrowed,
                                      .plain = plain,
                                      .runs = MAX(recipe->repeat, TRIAL_RUNS),
                                      .tried = provocation->tried,
                                      .untried = provocation->untried};
    if (overrides->repeat)
        search.runs = overrides->repeat;
    gint64 earlier_trials = trials->count;

    if (!try_conditions(&search, path, provocation, error))
        return NULL;
    provocation->trials = trials->count - earlier_trials;
    return g_steal_pointer(&provocation);
}
