#include "study/neighbours.h"

#include "base/text.h"
#include "base/ui.h"
#include "runner/gtest_earlier.h"
#include "study/minimise.h"

#include <stdlib.h>

#define NEAREST 8    /* This many are tried before all the rest are compiled. */
#define GROUP 32     /* No more than this many run beside the test at once. */
#define AFTER_RUNS 3 /* Each of these repeats all the earlier tests. */
#define BESIDE_RUNS 10
#define MOST_REDUCTIONS 120

static GStrv tests_of_same_suite(const RunOrder *order, const char *test)
{
    GStrv tests = NULL;
    STRV_EACH (name, order->tests)
        if (test_ids_share_suite(test_id(test), test_id(*name)))
            strv_add(&tests, *name);
    return tests;
}

/* Adds the two names that are this far from a test in a list. */
static void add_at_distance(char *const *names, const char *test, guint distance, GStrv *found)
{
    guint index = 0;
    while (!text_equal(names[index], test))
        index++;
    if (distance <= index)
        strv_add_once(found, names[index - distance]);
    if (index + distance < strv_count(names))
        strv_add_once(found, names[index + distance]);
}

/* A test may have overlapped any other, but most likely one that ended or started near it. The log
 * has the order of their ends, and lit starts them in the order of their names. */
static GStrv nearest_last(char *const *tests, const char *test)
{
    guint count = strv_count(tests);
    g_auto(GStrv) sorted = g_strdupv((char **)tests);
    qsort(sorted, count, sizeof *sorted, text_compare_items);
    g_auto(GStrv) nearest_first = NULL;
    for (guint distance = 1; distance < count; distance++) {
        add_at_distance(tests, test, distance, &nearest_first);
        add_at_distance(sorted, test, distance, &nearest_first);
    }

    GStrv reversed = NULL;
    for (guint i = strv_count(nearest_first); nearest_first && i > 0; i--)
        if (!text_equal(nearest_first[i - 1], test))
            strv_add(&reversed, nearest_first[i - 1]);
    return reversed;
}

/* Finds the tests that ran before the failed one, and those that may have run beside it. Each list
 * has the likeliest last. */
static void find_candidates(const ConditionSearch *search, GStrv *earlier, GStrv *concurrent)
{
    const Test *test = &((const Failure *)search->recipe->failures->pdata[0])->what;
    *earlier = gtest_earlier_read(search->alone->directory);
    /* The names in lit's order are those of shards, not of the cases in them. */
    if (test->test_case && *earlier && test_id(test->name).under_lit)
        return;
    g_auto(GStrv) in_log = tests_of_same_suite(&search->recipe->order, test->name);
    if (!strv_has(in_log, test->name))
        return;
    GStrv before = NULL;
    for (guint index = 0; !text_equal(in_log[index], test->name); index++)
        strv_add(&before, in_log[index]);
    if (before)
        strv_replace(earlier, before);
    if (search->recipe->order.workers > 1)
        *concurrent = nearest_last(in_log, test->name);
}

/* Returns up to `most` names, ending where `skipped` of the list's last ones begin. */
static GStrv slice_from_end(char *const *names, guint skipped, guint most)
{
    guint end = strv_count(names) - MIN(skipped, strv_count(names));
    GStrv slice = NULL;
    for (guint i = end - MIN(end, most); names && i < end; i++)
        strv_add(&slice, names[i]);
    return slice;
}

/* Takes the names over, and tries them as the tests that run before the failed one, or beside it.
 */
static bool attempt(ConditionSearch *search, bool beside, GStrv names, GError **error)
{
    if (!names)
        return true;
    guint count = strv_count(names);
    g_autofree char *value = g_strdup(names[count - 1]);
    if (count > 1)
        text_take(&value, g_strdup_printf("%s and %u more", value, count - 1));
    g_autoptr(Overrides) with = overrides_copy(search->plain);
    strv_replace(beside ? &with->conditions.beside : &with->conditions.after, names);
    Guess guess = {{"after", value}, with, MAX(search->runs / count, AFTER_RUNS)};
    if (beside)
        guess = (Guess){{"beside", value}, with, MAX(search->runs / 3, BESIDE_RUNS)};
    return condition_search_attempt(search, &guess, error);
}

/* Earlier tests come before concurrent ones, since a test that runs beside another again and again
 * also runs before it. */
static bool attempt_all(ConditionSearch *search, GStrv earlier, GStrv concurrent, GError **error)
{
    if (!attempt(search, false, slice_from_end(earlier, 0, NEAREST), error))
        return false;
    if (strv_count(earlier) > NEAREST && !attempt(search, false, g_strdupv(earlier), error))
        return false;
    /* About this many of the last ones really met it in CI. */
    guint overlapping = 4 * (guint)CLAMP(search->recipe->order.workers - 1, 0, GROUP / 4);
    if (!attempt(search, true, slice_from_end(concurrent, 0, overlapping), error))
        return false;
    for (guint skipped = overlapping; skipped < strv_count(concurrent); skipped += GROUP)
        if (!attempt(search, true, slice_from_end(concurrent, skipped, GROUP), error))
            return false;
    return true;
}

/* The list that the search chose, of some conditions that are like those it found. */
static GStrv *neighbours_in(const ConditionSearch *search, Overrides *conditions)
{
    if (!strv_equal(search->found->conditions.after, search->plain->conditions.after))
        return &conditions->conditions.after;
    return &conditions->conditions.beside;
}

typedef struct {
    ConditionSearch *search;
    Tally seen; /* the sum of the trials that showed the failure */
    gint64 last_trial;
    GError **error;
} Shrinking;

static PartOutcome try_part(char *const *part, void *data)
{
    Shrinking *shrinking = data;
    ConditionSearch *search = shrinking->search;
    if (!trials_afford(search->trials, 0) || search->trials->count >= shrinking->last_trial)
        return PART_UNTRIED;

    g_autoptr(Overrides) conditions = overrides_copy(search->found);
    strv_replace(neighbours_in(search, conditions), g_strdupv((char **)part));
    ui_note("trying with %u of them", strv_count(part));
    gint64 runs =
        rate_passes_needed(shrinking->seen.failures, shrinking->seen.runs, 1 - RATE_CONFIDENCE);
    if (conditions->conditions.beside)
        runs = MAX(runs, BESIDE_RUNS);
    /* One failure proves little of a test that sometimes fails alone. */
    gint64 enough = 1;
    if (search->without.failures)
        enough = AFTER_RUNS;
    g_autoptr(Result) result =
        condition_search_trial(search, conditions, (Runs){runs * enough, enough}, shrinking->error);
    if (!result)
        return PART_ERROR;
    Tally tally = result_tally(result);
    if (!tally.failures ||
        (search->without.failures && !condition_search_beats_luck(search, result)))
        return PART_HIDES;
    shrinking->seen.failures += tally.failures;
    shrinking->seen.runs += tally.runs;
    return PART_SHOWS;
}

/* The smaller set replaces the first only if its own rate is more than luck. */
static bool adopt(ConditionSearch *search, char *const *fewer, const char **unreduced,
                  GError **error)
{
    g_autoptr(Overrides) conditions = overrides_copy(search->found);
    strv_replace(neighbours_in(search, conditions), g_strdupv((char **)fewer));
    ui_note("measuring its rate with %u of them", strv_count(fewer));
    gint64 runs = MAX(MAX(search->runs, search->shown->runs), BESIDE_RUNS);
    g_autoptr(Result) result =
        condition_search_trial(search, conditions, (Runs){runs, BESIDE_RUNS}, error);
    if (!result)
        return false;
    if (!condition_search_beats_luck(search, result)) {
        *unreduced = "a smaller set showed it only by luck";
        return true;
    }
    schema_assign(&overrides_schema, search->found, conditions);
    schema_assign(&result_schema, search->shown, result);
    return true;
}

static bool reduce(ConditionSearch *search, const char **unreduced, GError **error)
{
    /* If what they left outlives a trial, then every later trial fails, whatever it runs. */
    ui_note("checking that it still passes alone");
    g_autoptr(Result) again =
        condition_search_trial(search, search->plain, (Runs){AFTER_RUNS}, error);
    if (!again)
        return false;
    if (condition_search_beats_luck(search, again)) {
        *unreduced =
            "it now fails alone too, so they left something outside the tests' directories";
        return true;
    }

    g_auto(GStrv) fewer = g_strdupv(*neighbours_in(search, search->found));
    Shrinking shrinking = {search, result_tally(search->shown),
                           search->trials->count + MOST_REDUCTIONS, error};
    PartOutcome end = minimise(&fewer, try_part, &shrinking);
    if (end == PART_ERROR)
        return false;
    if (end == PART_UNTRIED)
        *unreduced = "the budget ran out";
    if (strv_equal(fewer, *neighbours_in(search, search->found)))
        return true;
    return adopt(search, fewer, unreduced, error);
}

bool neighbours_search(ConditionSearch *search, const char **unreduced, GError **error)
{
    if (search->found)
        return true;
    g_auto(GStrv) earlier = NULL;
    g_auto(GStrv) concurrent = NULL;
    find_candidates(search, &earlier, &concurrent);
    if (!earlier && !concurrent) {
        settings_add(search->untried, "neighbours", "any",
                     "the recipe's `order` names none; the log may not list its passing tests");
        return true;
    }
    if (!attempt_all(search, earlier, concurrent, error))
        return false;
    if (!search->found)
        return true;
    return reduce(search, unreduced, error);
}
