#include "study/explain.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/policy.h"
#include "recipe/saved.h"
#include "result/rate.h"
#include "study/hunt.h"
#include "study/search.h"
#include "study/trial.h"

#define FIRST_RUNS 30

static const Field explanation_fields[] = {
    {FIELD(Explanation, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names)},
    {FIELD(Explanation, finding, FIELD_TEXT)},
    {FIELD(Explanation, needed, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, not_needed, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, undecided, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, tried, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, remaining, FIELD_LIST), .schema = &difference_schema},
    {FIELD(Explanation, runs_per_trial, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Explanation, recipe, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Explanation, explanation, explanation_fields, 1);

typedef struct {
    Recipe *recipe;
    const Profile *profile;
    Overrides *current; /* under which the failure shows, less what it has been found not to need */
    Result *first;      /* the result that showed it, or the first one of all */
    Explanation *explanation;
    bool varied_overlay; /* Some option was varied for the runtime alone. */
    double deadline;     /* 0: none */
    double seconds[2];   /* what the latest trial took without and with a rebuild */
} Explainer;

static bool affordable(const Explainer *explainer, bool rebuild)
{
    return explainer->deadline <= 0 ||
           clock_seconds() + explainer->seconds[rebuild] < explainer->deadline;
}

static Result *run_trial(Explainer *explainer, Overrides *trial, bool rebuild, GError **error)
{
    trial->budget = explainer->deadline > 0 ? MAX(explainer->deadline - clock_seconds(), 1) : 0;
    trial->own_build = rebuild;
    Result *result = replay(explainer->recipe, trial, error);
    if (!result)
        return NULL;
    explainer->seconds[rebuild] = result->seconds;
    if (rebuild && result->overlay.parts)
        explainer->varied_overlay = true;
    return result;
}

static bool passed_enough(const Explainer *explainer, const Result *result)
{
    const Failure *failure = explainer->recipe->failures->pdata[0];
    bool of_build = failure->runner == RUNNER_BUILD || failure->runner == RUNNER_CONFIGURE;
    return result->verdict == VERDICT_NOT_REPRODUCED &&
           (of_build || result->runs >= explainer->explanation->runs_per_trial);
}

/* What is not needed stays off, so a factor that matters only with another is kept when that one
 * is. */
static bool eliminate(Explainer *explainer, const Setting *factor, GError **error)
{
    Explanation *explanation = explainer->explanation;
    if (!affordable(explainer, setting_needs_rebuild(factor))) {
        settings_add(explanation->undecided, factor->factor, factor->value, "the budget ran out");
        return true;
    }
    ui_note("trying without %s %s", factor->factor, factor->value);
    g_autoptr(Overrides) trial = overrides_copy(explainer->current);
    factor_named(factor->factor)->reset(factor, trial);
    g_autoptr(Result) result = run_trial(explainer, trial, setting_needs_rebuild(factor), error);
    if (!result)
        return false;
    if (result->verdict == VERDICT_REPRODUCED)
        schema_assign(&overrides_schema, explainer->current, trial);
    const char *doubt = result->verdict == VERDICT_DIFFERENT
                            ? "without it, the test fails in another way"
                            : text_or(result->reason, "the budget ran out");
    GPtrArray *list = result->verdict == VERDICT_REPRODUCED ? explanation->not_needed
                      : passed_enough(explainer, result)    ? explanation->needed
                                                            : explanation->undecided;
    settings_add(list, factor->factor, factor->value,
                 list == explanation->undecided ? doubt : NULL);
    return true;
}

static bool eliminate_device(Explainer *explainer, GError **error)
{
    Explanation *explanation = explainer->explanation;
    g_autofree char *described = device_describe(&explainer->first->device);
    g_auto(GStrv) others = settings_other_devices(explainer->first);
    GPtrArray *list = explanation->undecided;
    STRV_EACH (other, others) {
        if (list == explanation->not_needed || !affordable(explainer, false))
            break;
        ui_note("trying on %s", *other);
        g_autoptr(Overrides) trial = overrides_copy(explainer->current);
        text_set(&trial->device, *other);
        g_autoptr(Result) result = run_trial(explainer, trial, false, error);
        if (!result)
            return false;
        if (result->verdict == VERDICT_REPRODUCED)
            list = explanation->not_needed;
        else if (passed_enough(explainer, result))
            list = explanation->needed;
    }
    if (described)
        settings_add(list, "device", described,
                     list != explanation->undecided ? NULL
                     : others                       ? "no other device gave an answer"
                                                    : "there is no other device here");
    return true;
}

static bool eliminate_by_rebuilding(Explainer *explainer, const GPtrArray *factors, GError **error)
{
    /* The options of a compiler that fails matter for the compiler itself, so no overlay will do.
     */
    Origin from = explainer->current->from;
    if (from != FROM_OVERLAY && tests_blame_compiler(explainer->recipe->failures))
        explainer->current->from = FROM_SOURCE;

    g_autofree char *doubt = NULL;
    if ((explainer->first->prebuilt || explainer->first->overlay.parts) &&
        affordable(explainer, true) &&
        !trial_control(explainer->recipe, explainer->current, VERDICT_REPRODUCED, &doubt, error))
        return false;
    ARRAY_EACH (Setting, factor, factors) {
        if (!setting_needs_rebuild(factor))
            continue;
        if (doubt)
            settings_add(explainer->explanation->undecided, factor->factor, factor->value, doubt);
        else if (!eliminate(explainer, factor, error))
            return false;
    }
    explainer->current->from = from;
    return true;
}

static bool reduce(Explainer *explainer, GError **error)
{
    g_autoptr(Recipe) as_run = recipe_copy(explainer->recipe);
    factors_apply(explainer->current, explainer->profile, as_run);
    g_autoptr(GPtrArray) factors = settings_departing(as_run, explainer->first);
    guint rebuilds = 0;
    ARRAY_EACH (Setting, factor, factors)
        rebuilds += setting_needs_rebuild(factor);
    gint64 runs = rate_passes_needed(explainer->first->reproductions, explainer->first->runs,
                                     (1 - RATE_CONFIDENCE) / (factors->len + 1));
    explainer->explanation->runs_per_trial = explainer->current->repeat = runs;
    explainer->current->enough = 1;
    g_autofree char *took = text_duration(explainer->first->seconds);
    ui_note(
        "expected cost: %u trial%s without a rebuild, then %u with a build each, of up to %" G_GINT64_FORMAT
        " runs; the first replay took %s",
        factors->len - rebuilds, text_plural(factors->len - rebuilds),
        rebuilds + (rebuilds && explainer->first->prebuilt), runs, took);

    ARRAY_EACH (Setting, factor, factors)
        if (!setting_needs_rebuild(factor) && !eliminate(explainer, factor, error))
            return false;
    return eliminate_device(explainer, error) &&
           (!rebuilds || eliminate_by_rebuilding(explainer, factors, error));
}

/* Tries what is cheap, until something brings the failure out. */
static bool try_noise(Explainer *explainer, GError **error)
{
    g_autofree char *runs = g_strdup_printf("%" G_GINT64_FORMAT, explainer->first->runs);
    if (explainer->first->runs)
        settings_add(explainer->explanation->tried, "repeat", runs, NULL);
    g_auto(Hunt) hunt = {.recipe = explainer->recipe,
                         .plain = explainer->current,
                         .alone = explainer->first,
                         .deadline = explainer->deadline,
                         .runs = explainer->current->repeat,
                         .tried = explainer->explanation->tried,
                         .untried = explainer->explanation->undecided,
                         .without = result_tally(explainer->first)};
    ui_note("it did not reproduce");
    if (!hunt_in_noise(&hunt, error))
        return false;
    if (hunt.found) {
        schema_assign(&overrides_schema, explainer->current, hunt.found);
        schema_assign(&result_schema, explainer->first, hunt.shown);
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

static char *summarise(const Explanation *explanation)
{
    g_autofree char *needed = settings_in_words(explanation->needed);
    g_autofree char *not_needed = settings_in_words(explanation->not_needed);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Needs %s", *needed ? needed : "none of the factors that were tried");
    if (*not_needed)
        g_string_append_printf(text, "; %s %s not matter", not_needed,
                               explanation->not_needed->len > 1 ? "do" : "does");
    if (explanation->undecided->len)
        g_string_append_printf(text, "; %u undecided", explanation->undecided->len);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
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

static bool save_reduced(const Explainer *explainer, const char *path, GError **error)
{
    g_autoptr(Recipe) reduced = reduced_recipe(explainer);
    /* The recipe itself now holds the commit and the repeats. */
    g_autoptr(Overrides) rest = overrides_copy(explainer->current);
    text_set(&rest->rev, NULL);
    rest->repeat = 0;
    rest->until_fail = false;
    rest->budget = 0;
    g_autofree char *beside_result = path_join(explainer->first->directory, "reduced.yaml");
    explainer->explanation->recipe = g_strdup(text_or(path, beside_result));
    return saved_write(reduced, rest, explainer->explanation->recipe, error);
}

static bool investigate(Explainer *explainer, const char *path, GError **error)
{
    Explanation *explanation = explainer->explanation;
    const Result *first = explainer->first;
    bool on_a_device = first->device.backend;
    if ((first->verdict == VERDICT_NOT_REPRODUCED ||
         (first->verdict != VERDICT_REPRODUCED && on_a_device)) &&
        !try_noise(explainer, error))
        return false;
    explanation->verdict = first->verdict;
    if (first->verdict != VERDICT_REPRODUCED) {
        rank_differences(first, explanation->remaining);
        const char *what = first->verdict == VERDICT_DIFFERENT ? "It fails in another way here"
                           : first->verdict == VERDICT_INCONCLUSIVE
                               ? "It cannot run here"
                               : "Nothing cheap brings the failure out";
        explanation->finding =
            g_strconcat(what, first->reason ? ": " : "", text_or(first->reason, ""), ".", NULL);
        return true;
    }
    g_ptr_array_set_size(explanation->tried, 0);
    trial_hold_failure(explainer->recipe, first);
    if (!reduce(explainer, error))
        return false;
    explanation->finding = summarise(explanation);
    if (explainer->varied_overlay)
        text_take(&explanation->finding,
                  g_strconcat(explanation->finding,
                              " Options were varied for the runtime, under one compiler.", NULL));
    return save_reduced(explainer, path, error);
}

Explanation *explain(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error)
{
    g_autoptr(Recipe) held = recipe_copy(recipe);
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    g_auto(GStrv) unknown = NULL;
    if (!profile || !replay_consent(recipe, overrides, error) ||
        !policy_apply(held, profile, &unknown, error))
        return NULL;
    g_autoptr(Overrides) current = overrides_copy(overrides);
    current->yes = true;
    current->repeat = overrides->repeat ? overrides->repeat : MAX(recipe->repeat, FIRST_RUNS);
    current->enough = SEARCH_RATE_FAILURES;
    g_autofree char *study = g_uuid_string_random();
    current->compiled = cache_path("compiled", study);
    g_autoptr(Lock) in_use = lock_take(current->compiled, LOCK_SHARED, error);
    if (!in_use)
        return NULL;
    g_autoptr(Explanation) explanation = explanation_new();
    Explainer explainer = {.recipe = held,
                           .profile = profile,
                           .current = current,
                           .explanation = explanation,
                           .deadline =
                               overrides->budget > 0 ? clock_seconds() + overrides->budget : 0};
    g_autoptr(Result) first = explainer.first = run_trial(&explainer, current, false, error);
    /* The first replay may have had to build, which the next ones need not. */
    explainer.seconds[true] = explainer.seconds[false];
    explainer.seconds[false] = 0;
    bool finished = first && investigate(&explainer, path, error);
    tree_remove(current->compiled, NULL);
    if (!finished)
        return NULL;
    return g_steal_pointer(&explanation);
}
