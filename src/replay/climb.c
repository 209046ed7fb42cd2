#include "replay/climb.h"

#include "base/text.h"
#include "base/ui.h"
#include "exec/access.h"
#include "recipe/own_steps.h"
#include "recipe/task.h"
#include "replay/reproductions.h"
#include "toolchain/narrow.h"

#define AFFORDABLE_SECONDS 120

static const char *const rung_words[RUNG_COUNT] = {
    [RUNG_DEVICES] = "with all of CI's devices",
    [RUNG_BINARY] = "with the rest of its binary",
    [RUNG_TARGET] = "with all that CI ran in that step",
    [RUNG_STEPS] = "through CI's own steps",
};

/* Whoever chooses a test's neighbours has no use for CI's. */
static bool chooses_neighbours(const Recipe *recipe, const Overrides *overrides)
{
    return overrides->mode.purpose == PURPOSE_SEARCH || overrides->alone ||
           overrides->conditions.after || overrides->conditions.beside ||
           recipe->conditions.after || recipe->conditions.beside || overrides->stress > 1 ||
           recipe->stress > 1;
}

/* Returns the lowest rung that has shown all of the failures which have shown. */
static Rung remembered_rung(const Recipe *recipe, const Overrides *overrides, bool *all_have_shown)
{
    g_autoptr(Reproductions) known = reproductions_load(recipe, overrides);
    Rung highest = RUNG_UNSET;
    *all_have_shown = true;
    ARRAY_EACH (Failure, failure, recipe->failures) {
        Rung rung = reproductions_rung(known, failure);
        *all_have_shown &= rung != RUNG_UNSET;
        highest = MAX(highest, rung);
    }
    return highest > RUNG_TEST ? highest : RUNG_UNSET;
}

static bool may_gain(const TestResult *test)
{
    return test->verdict != VERDICT_REPRODUCED && test->next_rung;
}

static Rung next_rung(const Result *result)
{
    Rung next = RUNG_UNSET;
    ARRAY_EACH (TestResult, test, result->tests)
        if (may_gain(test) && (!next || test->next_rung < next))
            next = test->next_rung;
    return next;
}

/* A shard of lit's is a small part of its step. */
static gint64 seconds_of_rung(const Recipe *recipe, const Result *result, Rung rung)
{
    gint64 seconds = 0;
    ARRAY_EACH (TestResult, test, result->tests) {
        bool is_shard = rung == RUNG_BINARY && test_id(test->test).under_lit;
        if (rung > RUNG_DEVICES && !is_shard)
            seconds = MAX(seconds, recipe_seconds_of_whole_run(recipe, &test->expected.what));
    }
    return seconds;
}

/* CI may have run a few tests of a toolchain's suite, but the rung would run thousands. Where one
 * binary was built without a toolchain, it would fetch that and build everything anew. */
static bool target_is_costly(const Recipe *recipe, const Overrides *overrides)
{
    Overrides below = *overrides;
    below.rung = RUNG_TEST;
    g_autoptr(Task) task = task_new(recipe, &below, NULL);
    return task && (task_builds_toolchain(task) || narrow_may_spare_toolchain(task));
}

gint64 climb_affordable_seconds(const Overrides *overrides)
{
    return overrides->budget > 0 ? (gint64)overrides->budget : AFFORDABLE_SECONDS;
}

static bool is_affordable(const Recipe *recipe, const Overrides *overrides, const Result *result,
                          Rung rung)
{
    return seconds_of_rung(recipe, result, rung) <= climb_affordable_seconds(overrides) &&
           !(rung == RUNG_TARGET && target_is_costly(recipe, overrides));
}

static char *describe_offer(Rung rung, gint64 seconds)
{
    g_autofree char *time = text_duration((double)seconds);
    g_autofree char *cost = g_strdup("may take long");
    if (seconds)
        text_take(&cost, g_strdup_printf("would take at least %s", time));
    return g_strdup_printf("--rung %s runs it %s, which %s", rung_names[rung], rung_words[rung],
                           cost);
}

static guint count_reproduced(const Result *result)
{
    guint count = 0;
    ARRAY_EACH (TestResult, test, result->tests)
        count += test->verdict == VERDICT_REPRODUCED;
    return count;
}

/* A higher rung is nearer to CI, so its word counts wherever it differs, unless it has lost a
 * reproduction. */
static bool outranks(const Result *higher, const Result *lower)
{
    if (count_reproduced(higher) || count_reproduced(lower))
        return count_reproduced(higher) > count_reproduced(lower);
    for (guint i = 0; i < higher->tests->len; i++) {
        const TestResult *above = higher->tests->pdata[i];
        const TestResult *below = lower->tests->pdata[i];
        if (above->verdict != below->verdict || !strv_equal(above->doubts, below->doubts))
            return true;
    }
    return false;
}

typedef struct {
    const Recipe *recipe;
    const Overrides *overrides;
    Result *best;
    GStrv remarks;
} Climb;

static void climb_clear(Climb *climbing)
{
    result_free(climbing->best);
    g_strfreev(climbing->remarks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Climb, climb_clear)

static void take_higher(Climb *climbing, Result **higher, Rung rung)
{
    strv_replace(&climbing->remarks, NULL);
    strv_addf(&climbing->remarks, "it ran %s, since CI's failure did not show with less",
              rung_words[rung]);
    result_free(climbing->best);
    climbing->best = g_steal_pointer(higher);
}

/* Tries *rung if it is affordable, and moves it on to the next that is worth trying. */
static bool try_rung(Climb *climbing, Rung *rung, GError **error)
{
    const Recipe *recipe = climbing->recipe;
    Overrides higher = *climbing->overrides;
    higher.rung = *rung;
    *rung = RUNG_UNSET;
    gint64 seconds = seconds_of_rung(recipe, climbing->best, higher.rung);
    if (!is_affordable(recipe, &higher, climbing->best, higher.rung)) {
        strv_take(&climbing->remarks, describe_offer(higher.rung, seconds));
        return true;
    }

    /* The search for a flake has had its time. */
    gint64 most_runs =
        higher.until_fail ? 1 : MAX(climb_affordable_seconds(&higher) / MAX(seconds, 1), 1);
    if (MAX(higher.repeat, recipe->repeat) > most_runs)
        higher.repeat = most_runs;
    higher.until_fail = false;

    /* The code has had its consent, but a whole build in place of an overlay has not. */
    higher.yes |= !climbing->best->overlay.other_compiler;
    bool some_have_shown = count_reproduced(climbing->best);
    ui_note("%s; now %s",
            some_have_shown ? "not all of CI's failures have shown" : "CI's failure has not shown",
            rung_words[higher.rung]);
    g_autoptr(Result) result = verify_partial_build(recipe, &higher, error);
    if (!result)
        return false;
    if (next_rung(result) > higher.rung)
        *rung = next_rung(result);
    if (!outranks(result, climbing->best)) {
        if (some_have_shown)
            strv_addf(&climbing->remarks, "%s, no more of CI's failures show",
                      rung_words[higher.rung]);
        else
            strv_addf(&climbing->remarks, "%s, the verdict is %s", rung_words[higher.rung],
                      verdict_names[result->verdict]);
        return true;
    }
    take_higher(climbing, &result, higher.rung);
    return true;
}

/* The steps settle what the short replay can only doubt, and need no name for what failed. */
static bool steps_may_answer(const Climb *climbing)
{
    const Recipe *recipe = climbing->recipe;
    if (climbing->best->rung == RUNG_STEPS || recipe->obstacle ||
        climbing->overrides->mode.purpose != PURPOSE_VERDICT ||
        chooses_neighbours(recipe, climbing->overrides) ||
        own_steps_obstacle(recipe, climbing->overrides) || !own_steps_agree(recipe))
        return false;
    ARRAY_EACH (TestResult, test, climbing->best->tests) {
        bool is_open = test->verdict == VERDICT_INCONCLUSIVE || test->verdict == VERDICT_DIFFERENT;
        if (is_open &&
            (strv_count(test->doubts) || !test->test || (recipe->doubts && !test->runs)) &&
            test->expected.what.ci_run.step && test->expected.fault.kind != KIND_INFRASTRUCTURE)
            return true;
    }
    return false;
}

static bool steps_can_start_unasked(const Recipe *recipe, const Overrides *overrides)
{
    SandboxKind kind = SANDBOX_NONE;
    return own_steps_seconds(recipe) <= climb_affordable_seconds(overrides) &&
           (overrides->mode.yes_typed || ui_can_ask()) &&
           (overrides->container ||
            (!overrides->no_sandbox && access_choose_sandbox(&kind, NULL) && kind));
}

bool climb_may_add_steps(const Recipe *recipe, const Overrides *overrides)
{
    return overrides->mode.yes_typed && !chooses_neighbours(recipe, overrides) &&
           !own_steps_obstacle(recipe, overrides) && own_steps_agree(recipe) &&
           steps_can_start_unasked(recipe, overrides);
}

static void offer_steps(Climb *climbing)
{
    g_autofree char *time = text_duration((double)own_steps_seconds(climbing->recipe));
    strv_addf(&climbing->remarks, "--from steps runs CI's own steps, which took %s there", time);
}

static bool every_test_ran(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (!test->runs && !test->passed)
            return false;
    return true;
}

static bool try_steps(Climb *climbing, GError **error)
{
    if (!steps_can_start_unasked(climbing->recipe, climbing->overrides)) {
        offer_steps(climbing);
        return true;
    }
    Overrides higher = *climbing->overrides;
    higher.rung = RUNG_STEPS;
    ui_note("that leaves a doubt; now %s", rung_words[RUNG_STEPS]);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Result) result = verify_partial_build(climbing->recipe, &higher, &trouble);
    if (error_is(trouble, ERROR_CONSENT)) {
        offer_steps(climbing);
        return true;
    }
    /* The short replay's answer stands if, say, a repository of another step is out of reach. */
    if (error_is(trouble, ERROR_NETWORK) || error_is(trouble, ERROR_NOT_FOUND))
        result = result_unanswered(climbing->recipe, trouble->message);
    if (!result)
        return fail_with(error, &trouble);
    if ((count_reproduced(result) || every_test_ran(result)) && outranks(result, climbing->best))
        take_higher(climbing, &result, RUNG_STEPS);
    else
        strv_addf(&climbing->remarks, "%s, the verdict is %s%s%s", rung_words[RUNG_STEPS],
                  verdict_names[result->verdict], result->reason ? ": " : "",
                  text_or(result->reason, ""));
    return true;
}

Rung climb_highest_affordable(const Recipe *recipe, const Overrides *overrides,
                              const Result *result)
{
    Rung offered = next_rung(result);
    if (overrides->rung || chooses_neighbours(recipe, overrides) || !offered)
        return result->rung;
    for (Rung rung = RUNG_TARGET; rung >= offered; rung--)
        if (is_affordable(recipe, overrides, result, rung))
            return rung;
    return result->rung;
}

Result *climb(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    if (overrides->rung || overrides->mode.survey)
        return verify_partial_build(recipe, overrides, error);
    Overrides first = *overrides;
    bool all_have_shown = false;
    first.rung = remembered_rung(recipe, overrides, &all_have_shown);
    Rung highest = own_steps_obstacle(recipe, overrides) ? RUNG_TARGET : RUNG_STEPS;
    if (chooses_neighbours(recipe, overrides))
        highest = RUNG_DEVICES;
    if (first.rung > highest)
        first.rung = RUNG_UNSET;

    g_auto(Climb) climbing = {recipe, overrides, verify_partial_build(recipe, &first, error)};
    if (!climbing.best || all_have_shown || overrides->mode.purpose == PURPOSE_SEARCH)
        return g_steal_pointer(&climbing.best);
    bool is_cis_tree = !climbing.best->changed;
    for (Rung rung = next_rung(climbing.best); is_cis_tree && rung && rung <= highest;)
        if (!try_rung(&climbing, &rung, error))
            return NULL;
    if (is_cis_tree && steps_may_answer(&climbing) && !try_steps(&climbing, error))
        return NULL;
    /* A change that passes is proved on the rung to which the unchanged tree climbs. */
    if (!is_cis_tree && !every_test_ran(climbing.best) && steps_may_answer(&climbing))
        offer_steps(&climbing);

    strv_extend(&climbing.best->notes, climbing.remarks);
    if (climbing.remarks && !result_save(climbing.best, error))
        return NULL;
    return g_steal_pointer(&climbing.best);
}
