#include "study/explain.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/policy.h"
#include "recipe/saved.h"
#include "study/condition_search.h"
#include "study/elimination.h"
#include "study/search.h"
#include "study/trial.h"

#define FIRST_RUNS 30

/* Tries what is cheap, until something brings the failure out. */
static bool try_noise(Explainer *explainer, GError **error)
{
    g_autofree char *runs = g_strdup_printf("%" G_GINT64_FORMAT, explainer->first->runs);
    if (explainer->first->runs)
        settings_add(explainer->explanation->tried, "repeat", runs, NULL);
    g_auto(ConditionSearch) search = {.recipe = explainer->recipe,
                                      .plain = explainer->current,
                                      .alone = explainer->first,
                                      .deadline = explainer->deadline,
                                      .runs = explainer->current->repeat,
                                      .tried = explainer->explanation->tried,
                                      .untried = explainer->explanation->undecided,
                                      .without = result_tally(explainer->first)};
    ui_note("it did not reproduce");
    if (!condition_search_in_noise(&search, error))
        return false;
    if (search.found) {
        schema_assign(&overrides_schema, explainer->current, search.found);
        schema_assign(&result_schema, explainer->first, search.shown);
    }
    return true;
}

/* Another commit explains a pass best, then the hardware and what built the code. */
static void rank_differences(const Result *result, GPtrArray *ranked)
{
    for (Row row = 0; row < ROW_COUNT; row++)
        if (result_differs(result, row))
            g_ptr_array_add(ranked,
                            difference_copy(result_row(result->differences, row_names[row])));
    ARRAY_EACH (Difference, row, result->differences)
        if (!result_row(ranked, row->factor))
            g_ptr_array_add(ranked, difference_copy(row));
}

static char *summarise(const Explainer *explainer)
{
    const Explanation *explanation = explainer->explanation;
    g_autofree char *needed = settings_in_words(explanation->needed);
    g_autofree char *not_needed = settings_in_words(explanation->not_needed);
    GString *text = g_string_new(NULL);
    if (explanation->needed->len)
        g_string_printf(text, "Needs %s", needed);
    else if (explanation->not_needed->len)
        g_string_assign(text, "Needs none of the factors that were tried");
    else
        g_string_assign(text, "It reproduces, but no factor could be tried");
    if (explanation->not_needed->len == 1)
        g_string_append_printf(text, "; %s does not matter", not_needed);
    else if (explanation->not_needed->len)
        g_string_append_printf(text, "; %s do not matter", not_needed);
    if (explanation->undecided->len)
        g_string_append_printf(text, "; %u undecided", explanation->undecided->len);
    g_string_append_c(text, '.');
    if (explainer->varied_overlay)
        g_string_append(text, " Options were varied for the runtime, under one compiler.");
    return g_string_free(text, FALSE);
}

static char *summarise_absence(const Result *first)
{
    static const char *const openings[VERDICT_COUNT] = {
        [VERDICT_DIFFERENT] = "It fails in another way here",
        [VERDICT_INCONCLUSIVE] = "It cannot run here",
        [VERDICT_NOT_REPRODUCED] = "Nothing cheap brings the failure out",
    };
    if (!first->reason)
        return g_strconcat(openings[first->verdict], ".", NULL);
    return g_strdup_printf("%s: %s.", openings[first->verdict], first->reason);
}

/* Returns the recipe with what `explain` settled written into it, as far as a recipe can hold that.
 */
static Recipe *reduced_recipe(const Explainer *explainer)
{
    const Overrides *current = explainer->current;
    const Result *first = explainer->first;
    Recipe *reduced = saved_fold(explainer->recipe, current, explainer->profile);
    if (first->reproductions == first->runs)
        reduced->repeat = 0;
    if (current->compiler)
        schema_assign(&compiler_schema, &reduced->compiler,
                      &(Compiler){.cc = (char *)text_basename(current->compiler)});
    if (current->device) {
        Failure *failure = reduced->failures->pdata[0];
        schema_assign(&device_schema, &reduced->device, &first->device);
        schema_assign(&device_schema, &failure->device, &(Device){0});
    }
    if (current->rev)
        text_set(&reduced->source.commit, first->commit);
    return reduced;
}

/* A toolchain that no option points into any more would be taken for the host compiler. */
static bool toolchain_became_needless(const Recipe *recipe, const Recipe *reduced)
{
    g_autofree char *before = strv_join(" ", recipe->configure.args);
    g_autofree char *after = strv_join(" ", reduced->configure.args);
    return text_has(before, TOOLCHAIN_PLACEHOLDER) && !text_has(after, TOOLCHAIN_PLACEHOLDER);
}

static bool save_reduced(const Explainer *explainer, const char *path, GError **error)
{
    g_autoptr(Recipe) reduced = reduced_recipe(explainer);
    /* The recipe itself now holds the commit and the repeats. */
    g_autoptr(Overrides) rest = overrides_copy(explainer->current);
    text_set(&rest->rev, NULL);
    rest->repeat = 0;
    if (rest->rung == RUNG_TEST)
        rest->rung = RUNG_UNSET;
    if (toolchain_became_needless(explainer->recipe, reduced)) {
        text_set(&reduced->nightly, NULL);
        text_set(&rest->toolchain, NULL);
    }
    rest->until_fail = false;
    rest->budget = 0;
    g_autofree char *beside_result = path_join(explainer->first->directory, "reduced.yaml");
    explainer->explanation->recipe = g_strdup(text_or(path, beside_result));
    return saved_write(reduced, rest, explainer->explanation->recipe, error);
}

/* Where the test gave no answer or another one, only another device or cache could change that. */
static bool noise_could_help(const Result *first)
{
    if (first->verdict == VERDICT_REPRODUCED)
        return false;
    return first->verdict == VERDICT_NOT_REPRODUCED || first->device.backend;
}

static bool investigate(Explainer *explainer, const char *path, GError **error)
{
    g_autoptr(Result) first = explainer_trial(explainer, explainer->current, false, error);
    if (!first)
        return false;
    explainer->first = first;
    /* The first replay may have had to build, which the next ones need not. */
    explainer->seconds[true] = explainer->seconds[false];
    explainer->seconds[false] = 0;
    if (noise_could_help(first) && !try_noise(explainer, error))
        return false;

    Explanation *explanation = explainer->explanation;
    explanation->verdict = first->verdict;
    if (first->verdict != VERDICT_REPRODUCED) {
        rank_differences(first, explanation->remaining);
        explanation->finding = summarise_absence(first);
        return true;
    }
    g_ptr_array_set_size(explanation->tried, 0);
    trial_hold_failure(explainer->recipe, first);
    explainer->current->rung = MAX(first->rung, RUNG_TEST);
    if (!explainer_eliminate(explainer, error))
        return false;
    explanation->finding = summarise(explainer);
    return save_reduced(explainer, path, error);
}

Explanation *explain(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error)
{
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    if (!profile || !replay_consent(recipe, overrides, error))
        return NULL;
    g_autoptr(Recipe) held = recipe_copy(recipe);
    g_auto(GStrv) unknown = NULL;
    if (!policy_apply(held, profile, &unknown, error))
        return NULL;

    g_autoptr(Overrides) current = overrides_copy(overrides);
    current->yes = true;
    current->enough = SEARCH_RATE_FAILURES;
    if (!current->repeat)
        current->repeat = MAX(recipe->repeat, FIRST_RUNS);
    g_autoptr(SharedTests) shared = trial_share_tests(current, error);
    if (!shared)
        return NULL;

    g_autoptr(Explanation) explanation = explanation_new();
    Explainer explainer = {
        .recipe = held, .profile = profile, .current = current, .explanation = explanation};
    if (overrides->budget > 0)
        explainer.deadline = clock_seconds() + overrides->budget;
    if (!investigate(&explainer, path, error))
        return NULL;
    return g_steal_pointer(&explanation);
}
