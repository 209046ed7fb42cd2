#include "study/elimination.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "result/rate.h"
#include "study/trial.h"

static bool affordable(const Explainer *explainer, bool rebuild)
{
    return explainer->deadline <= 0 ||
           clock_seconds() + explainer->seconds[rebuild] < explainer->deadline;
}

Result *explainer_trial(Explainer *explainer, Overrides *trial, bool rebuild, GError **error)
{
    if (explainer->deadline > 0)
        trial->budget = MAX(explainer->deadline - clock_seconds(), 1);
    trial->own_build = rebuild;
    Result *result = replay_trial(explainer->recipe, trial, error);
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
    g_auto(GStrv) others = settings_other_devices(explainer->first);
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

bool explainer_eliminate(Explainer *explainer, GError **error)
{
    g_autoptr(Recipe) as_run = recipe_copy(explainer->recipe);
    factors_apply(explainer->current, explainer->profile, as_run);
    g_autoptr(GPtrArray) factors = settings_departing(as_run, explainer->first);
    guint rebuilds = 0;
    ARRAY_EACH (Setting, factor, factors)
        if (setting_needs_rebuild(factor))
            rebuilds++;

    /* The risk of a lucky pass is shared out among the trials. */
    gint64 runs = rate_passes_needed(explainer->first->reproductions, explainer->first->runs,
                                     (1 - RATE_CONFIDENCE) / (factors->len + 1));
    explainer->explanation->runs_per_trial = runs;
    explainer->current->repeat = runs;
    explainer->current->enough = 1;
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
