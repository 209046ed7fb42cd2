#include "study/explain.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/policy.h"
#include "recipe/saved.h"
#include "replay/replay.h"
#include "study/condition_search.h"
#include "study/halving.h"
#include "study/search.h"
#include "study/suspects.h"
#include "toolchain/cost.h"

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
#define MOST_NAMED 3

/* Once a failure shows, CI's settings are taken away, and sorted into those that the failure needs
 * and those that it does not. */
typedef struct {
    Trials *trials;
    Recipe *recipe;
    const Profile *profile;
    Overrides *current; /* The failure shows under these. What it does not need is taken out. */
    Result *first;      /* the result that showed it, or else the first of all */
    Explanation *explanation;
    bool varied_overlay; /* Some option was varied for the runtime alone. */
    bool fails_as_built_here;
    double seconds[2]; /* of the latest trial without a rebuild, and of that with one */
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
    explainer->fails_as_built_here |= rebuild && result->verdict == VERDICT_REPRODUCED;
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
static bool changed_the_compiler(const Explainer *explainer, const Overrides *trial,
                                 const Result *result)
{
    if (trial->compiler || explainer->first->prebuilt)
        return false;
    const char *now = result_local_value(result, ROW_COMPILER);
    return now && !text_equal(now, result_local_value(explainer->first, ROW_COMPILER));
}

/* The search among the settings that need a rebuild, or among those that do not. */
typedef struct {
    GPtrArray *settings; /* Each one that stays undecided gets its reason. */
    bool rebuild;
    Halving search;
    GPtrArray *held; /* borrowed: the failure did not show without any one of these */
    char *doubt;     /* why the last trial that did not show the failure was no pass */
} Elimination;

static void elimination_clear(Elimination *round)
{
    g_ptr_array_unref(round->settings);
    g_ptr_array_unref(round->held);
    g_free(round->doubt);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Elimination, elimination_clear)

static void announce_trial(const Explainer *explainer, const Elimination *round,
                           const GPtrArray *left_out)
{
    g_autofree char *words = settings_in_words(left_out);
    if (left_out->len > MOST_NAMED)
        text_take(&words, g_strdup_printf("%u of the settings", left_out->len));
    g_autofree char *what = g_strconcat("without ", words, NULL);
    guint left = halving_trials_left(&round->search);
    if (round->rebuild)
        cost_expect_builds(left);
    trials_announce(explainer->trials, what, left);
}

/* What is not needed stays off, so a factor that matters only with another is kept with it. */
static bool try_cut(Explainer *explainer, Elimination *round, GError **error)
{
    guint cut = halving_cut(&round->search);
    g_autoptr(Overrides) trial = overrides_copy(explainer->current);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    for (guint i = cut; i < round->search.open; i++) {
        setting_undo(round->settings->pdata[i], trial);
        g_ptr_array_add(left_out, round->settings->pdata[i]);
    }
    announce_trial(explainer, round, left_out);
    g_autoptr(Result) result = explainer_trial(explainer, trial, round->rebuild, error);
    if (!result)
        return false;

    bool shows = false;
    if (changed_the_compiler(explainer, trial, result))
        text_set(&round->doubt, "without it, the project is built by another compiler");
    else if (result->verdict != VERDICT_REPRODUCED)
        text_set(&round->doubt, passed_enough(explainer, result) ? NULL : why_undecided(result));
    else
        shows = true;
    if (shows)
        schema_assign(&overrides_schema, explainer->current, trial);
    if (halving_record(&round->search, cut, shows)) {
        Setting *held = round->settings->pdata[round->search.open];
        text_set(&held->reason, round->doubt);
        g_ptr_array_add(round->held, held);
    }
    return true;
}

/* A build here may lack a failure that the prebuilt toolchain has. Any trial that fails as in CI
 * rules that out, so the control is run only if none has by the time that one should have. */
static bool needs_control(const Explainer *explainer, const Elimination *round)
{
    const Result *first = explainer->first;
    return round->rebuild && (first->prebuilt || first->overlay.parts) &&
           !explainer->fails_as_built_here && round->held->len;
}

/* Sets *doubt if the builds here prove nothing. */
static bool run_control(Explainer *explainer, char **doubt, GError **error)
{
    explainer->fails_as_built_here = true;
    if (affordable(explainer, true))
        return trials_control(explainer->trials, explainer->recipe, explainer->current,
                              explainer->explanation->runs_per_trial, VERDICT_REPRODUCED, doubt,
                              error);
    *doubt = g_strdup("the budget ran out");
    return true;
}

static void sort_settings(const Elimination *round, const char *doubt, Explanation *explanation)
{
    for (guint i = 0; i < round->settings->len; i++) {
        Setting *setting = setting_copy(round->settings->pdata[i]);
        if (doubt || i < round->search.open)
            text_set(&setting->reason, text_or(doubt, "the budget ran out"));
        GPtrArray *list = explanation->not_needed;
        if (setting->reason)
            list = explanation->undecided;
        else if (g_ptr_array_find(round->held, round->settings->pdata[i], NULL))
            list = explanation->needed;
        g_ptr_array_add(list, setting);
    }
}

static bool eliminate(Explainer *explainer, const GPtrArray *factors, bool rebuild, GError **error)
{
    g_auto(Elimination) round = {g_ptr_array_new(), rebuild, .held = g_ptr_array_new()};
    ARRAY_EACH (Setting, factor, factors)
        if (setting_needs_rebuild(factor) == rebuild)
            g_ptr_array_add(round.settings, factor);
    guint suspects = 0;
    if (rebuild && round.settings->len > 2 && affordable(explainer, true))
        suspects = suspects_put_last(explainer->recipe, round.settings);
    round.search = halving_start(round.settings->len, suspects);
    explainer->trials->pace = (TrialPace){0};

    g_autofree char *doubt = NULL;
    for (bool goes_on = true; goes_on && !doubt;) {
        goes_on = round.search.open && affordable(explainer, rebuild);
        bool is_overdue = !goes_on || (round.held->len >= 2 && round.search.floor);
        if (is_overdue && needs_control(explainer, &round) &&
            !run_control(explainer, &doubt, error))
            return false;
        if (goes_on && !doubt && !try_cut(explainer, &round, error))
            return false;
    }
    sort_settings(&round, doubt, explainer->explanation);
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

    bool done = eliminate(explainer, factors, true, error);
    explainer->current->from = from;
    return done;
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

static guint count_rebuilds(const GPtrArray *factors)
{
    guint rebuilds = 0;
    ARRAY_EACH (Setting, factor, factors)
        rebuilds += setting_needs_rebuild(factor);
    return rebuilds;
}

static guint trials_among(guint factors)
{
    Halving search = halving_start(factors, 0);
    return halving_trials_left(&search);
}

static void announce_cost(const Explainer *explainer, guint factors, guint rebuilds)
{
    guint cheap = trials_among(factors - rebuilds);
    ui_note("expected cost: about %u trial%s without a rebuild, then %u with a build each, "
            "of up to %" G_GINT64_FORMAT " runs",
            cheap, text_plural(cheap), trials_among(rebuilds),
            explainer->explanation->runs_per_trial);
}

/* Fills in the explanation's lists, and leaves in `current` only what is needed. */
static bool explainer_eliminate(Explainer *explainer, GError **error)
{
    g_autoptr(GPtrArray) factors = departing_settings(explainer);
    guint rebuilds = count_rebuilds(factors);

    /* The risk of a lucky pass is shared out among the trials. */
    gint64 runs = rate_passes_needed(explainer->first->reproductions, explainer->first->runs,
                                     (1 - RATE_CONFIDENCE) / (factors->len + 1));
    explainer->explanation->runs_per_trial = runs;
    explainer->current->repeat = runs;

    announce_cost(explainer, factors->len, rebuilds);

    if (!eliminate(explainer, factors, false, error) || !eliminate_device(explainer, error))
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
    /* If the first replay has a long build, its question covers those that would follow. */
    g_autoptr(GPtrArray) factors = factors_list(explainer->recipe);
    cost_expect_builds(1 + trials_among(count_rebuilds(factors)));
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
