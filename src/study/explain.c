#include "study/explain.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/policy.h"
#include "recipe/saved.h"
#include "replay/replay.h"
#include "study/condition_search.h"
#include "study/search.h"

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

#define FIRST_RUNS 30

/* Once a failure shows, CI's settings are taken away one at a time, and sorted into those that the
 * failure needs and those that it does not. */
typedef struct {
    Trials *trials;
    Recipe *recipe;
    const Profile *profile;
    Overrides *current; /* The failure shows under these. What it does not need is taken out. */
    Result *first;      /* the result that showed it, or else the first of all */
    Explanation *explanation;
    bool varied_overlay; /* Some option was varied for the runtime alone. */
    double seconds[2];   /* of the latest trial without a rebuild, and of that with one */
} Explainer;

static bool affordable(const Explainer *explainer, bool rebuild)
{
    return trials_afford(explainer->trials, explainer->seconds[rebuild]);
}

static Result *explainer_trial(Explainer *explainer, Overrides *trial, bool rebuild, GError **error)
{
    trial->mode.own_build = rebuild;
    Runs runs = {explainer->explanation->runs_per_trial, 1};
    Result *result = trials_run(explainer->trials, explainer->recipe, trial, runs, error);
    if (!result)
        return NULL;
    explainer->seconds[rebuild] = result->seconds;
    explainer->varied_overlay |= rebuild && result->overlay.parts;
    return result;
}

static bool passed_enough(const Explainer *explainer, const Result *result)
{
    const Failure *failure = explainer->recipe->failures->pdata[0];
    bool of_build = test_phase(&failure->what) != PHASE_TEST;
    return result->verdict == VERDICT_NOT_REPRODUCED &&
           (of_build || result->runs >= explainer->explanation->runs_per_trial);
}

static const char *why_undecided(const Result *result)
{
    if (result->verdict == VERDICT_DIFFERENT)
        return "without it, the test fails in another way";
    return text_or(result->reason, "the budget ran out");
}

/* A prebuilt toolchain has CI's compiler, and its control from source has answered for ours. */
static bool changed_the_compiler(const Explainer *explainer, const Setting *factor,
                                 const Result *result)
{
    if (text_equal(factor->factor, "compiler") || explainer->current->compiler ||
        explainer->first->prebuilt)
        return false;
    const char *now = result_local_value(result, ROW_COMPILER);
    return now && !text_equal(now, result_local_value(explainer->first, ROW_COMPILER));
}

/* What is not needed stays off, so a factor that matters only with another is kept with it. */
static bool eliminate(Explainer *explainer, const Setting *factor, GError **error)
{
    Explanation *explanation = explainer->explanation;
    if (!affordable(explainer, setting_needs_rebuild(factor))) {
        settings_add(explanation->undecided, factor->factor, factor->value, "the budget ran out");
        return true;
    }
    ui_note("trying without %s %s", factor->factor, factor->value);
    g_autoptr(Overrides) trial = overrides_copy(explainer->current);
    setting_undo(factor, trial);
    g_autoptr(Result) result =
        explainer_trial(explainer, trial, setting_needs_rebuild(factor), error);
    if (!result)
        return false;
    if (changed_the_compiler(explainer, factor, result)) {
        settings_add(explanation->undecided, factor->factor, factor->value,
                     "without it, the project is built by another compiler");
    } else if (result->verdict == VERDICT_REPRODUCED) {
        schema_assign(&overrides_schema, explainer->current, trial);
        settings_add(explanation->not_needed, factor->factor, factor->value, NULL);
    } else if (passed_enough(explainer, result)) {
        settings_add(explanation->needed, factor->factor, factor->value, NULL);
    } else {
        settings_add(explanation->undecided, factor->factor, factor->value, why_undecided(result));
    }
    return true;
}

/* The device is needed if the test passes on another, and fails on none. */
static bool eliminate_device(Explainer *explainer, GError **error)
{
    g_auto(GStrv) others = other_devices_than(explainer->first);
    bool fails_elsewhere = false;
    bool passes_elsewhere = false;
    STRV_EACH (other, others) {
        if (fails_elsewhere || !affordable(explainer, false))
            break;
        ui_note("trying on %s", *other);
        g_autoptr(Overrides) trial = overrides_copy(explainer->current);
        text_set(&trial->device, *other);
        g_autoptr(Result) result = explainer_trial(explainer, trial, false, error);
        if (!result)
            return false;
        fails_elsewhere = result->verdict == VERDICT_REPRODUCED;
        passes_elsewhere |= passed_enough(explainer, result);
    }

    Explanation *explanation = explainer->explanation;
    g_autofree char *device = device_describe(&explainer->first->device);
    if (!device)
        return true;
    if (fails_elsewhere)
        settings_add(explanation->not_needed, "device", device, NULL);
    else if (passes_elsewhere)
        settings_add(explanation->needed, "device", device, NULL);
    else if (others)
        settings_add(explanation->undecided, "device", device, "no other device gave an answer");
    else
        settings_add(explanation->undecided, "device", device, "there is no other device here");
    return true;
}

static bool eliminate_by_rebuilding(Explainer *explainer, const GPtrArray *factors, GError **error)
{
    /* The options of a compiler that fails matter to the compiler, so no overlay will do. */
    Origin from = explainer->current->from;
    if (from != FROM_OVERLAY && failures_blame_compiler(explainer->recipe->failures))
        explainer->current->from = FROM_SOURCE;

    g_autofree char *doubt = NULL;
    if ((explainer->first->prebuilt || explainer->first->overlay.parts) &&
        affordable(explainer, true) &&
        !trials_control(explainer->trials, explainer->recipe, explainer->current,
                        explainer->explanation->runs_per_trial, VERDICT_REPRODUCED, &doubt, error))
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

/* How the recipe, as it ran, departs from the project's defaults. Only the result says which
 * compiler was really used. */
static GPtrArray *departing_settings(const Explainer *explainer)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(setting_free);
    const char *compiler = text_or(result_local_value(explainer->first, ROW_COMPILER), "gcc");
    g_autofree char *family = g_strndup(compiler, strcspn(compiler, " "));
    if (!strv_has(WORDS("gcc", "cc"), family))
        settings_add(settings, "compiler", family, NULL);

    g_autoptr(Recipe) as_run = recipe_copy(explainer->recipe);
    factors_apply(explainer->current, explainer->profile, as_run);
    g_ptr_array_extend_and_steal(settings, factors_list(as_run));
    return settings;
}

static void announce_cost(const Explainer *explainer, guint factors, guint rebuilds)
{
    guint cheap = factors - rebuilds;
    /* A prebuilt toolchain needs a control from source first. */
    if (rebuilds && explainer->first->prebuilt)
        rebuilds++;
    g_autofree char *took = text_duration(explainer->first->seconds);
    ui_note("expected cost: %u trial%s without a rebuild, then %u with a build each, "
            "of up to %" G_GINT64_FORMAT " runs; the first replay took %s",
            cheap, text_plural(cheap), rebuilds, explainer->explanation->runs_per_trial, took);
}

/* Fills in the explanation's lists, and leaves in `current` only what is needed. */
static bool explainer_eliminate(Explainer *explainer, GError **error)
{
    g_autoptr(GPtrArray) factors = departing_settings(explainer);
    guint rebuilds = 0;
    ARRAY_EACH (Setting, factor, factors)
        if (setting_needs_rebuild(factor))
            rebuilds++;

    /* The risk of a lucky pass is shared out among the trials. */
    gint64 runs = rate_passes_needed(explainer->first->reproductions, explainer->first->runs,
                                     (1 - RATE_CONFIDENCE) / (factors->len + 1));
    explainer->explanation->runs_per_trial = runs;
    explainer->current->repeat = runs;

    announce_cost(explainer, factors->len, rebuilds);

    ARRAY_EACH (Setting, factor, factors)
        if (!setting_needs_rebuild(factor) && !eliminate(explainer, factor, error))
            return false;
    if (!eliminate_device(explainer, error))
        return false;
    if (!rebuilds)
        return true;
    return eliminate_by_rebuilding(explainer, factors, error);
}

/* Tries what is cheap, until something brings the failure out. */
static bool try_noise(Explainer *explainer, GError **error)
{
    g_autofree char *runs = g_strdup_printf("%" G_GINT64_FORMAT, explainer->first->runs);
    if (explainer->first->runs)
        settings_add(explainer->explanation->tried, "repeat", runs, NULL);
    g_auto(ConditionSearch) search = {.trials = explainer->trials,
                                      .recipe = explainer->recipe,
                                      .plain = explainer->current,
                                      .alone = explainer->first,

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

/* The recipe with what was settled written into it, as far as a recipe can hold that. */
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
        schema_assign(&device_schema, &failure->what.device, &(Device){0});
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

static bool try_factors(Explainer *explainer, const char *path, GError **error)
{
    Runs runs = {explainer->current->repeat, SEARCH_RATE_FAILURES};
    g_autoptr(Result) first =
        trials_run(explainer->trials, explainer->recipe, explainer->current, runs, error);
    if (!first)
        return false;
    explainer->first = first;
    explainer->seconds[true] = first->seconds; /* It may have had to build. */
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

Explanation *explain(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                     const char *path, GError **error)
{
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    if (!profile || !replay_consent(recipe, overrides, error))
        return NULL;
    g_autoptr(Recipe) held = recipe_copy(recipe);
    g_auto(GStrv) unknown = NULL;
    if (!policy_apply(held, profile, &unknown, error) || !trials_share_tests(trials, error))
        return NULL;

    g_autoptr(Overrides) current = overrides_copy(overrides);
    current->yes = true;

    if (!current->repeat)
        current->repeat = MAX(recipe->repeat, FIRST_RUNS);

    g_autoptr(Explanation) explanation = explanation_new();
    Explainer explainer = {trials, held, profile, current, .explanation = explanation};
    if (!try_factors(&explainer, path, error))
        return NULL;
    return g_steal_pointer(&explanation);
}
