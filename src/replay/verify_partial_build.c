#include "replay/verify_partial_build.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/factor.h"
#include "recipe/task.h"
#include "replay/reproductions.h"
#include "replay/stages.h"
#include "result/rate.h"
#include "toolchain/cost.h"

/* A tool that is missing can fail a check just as the fault did, but it leaves its name. */
static const char *tool_that_was_missed(const Result *result, const char *output)
{
    static const char complaint[] =
        "(?mi)^(.*(?:not found|no such file|unable to (?:execute|find)|cannot (?:find|open)).*)$";
    Match match;
    for (const char *at = output; pattern_match(complaint, at, &match); at = match_rest(&match)) {
        g_autofree char *line = match_group(&match, 1);
        g_auto(GStrv) words = g_strsplit_set(line, " \t/:'\"`", -1);
        STRV_EACH (tool, result->unbuilt)
            if (strv_has(words, *tool))
                return *tool;
    }
    return NULL;
}

static bool tools_were_enough(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        if (test->verdict != VERDICT_REPRODUCED && test->verdict != VERDICT_NOT_REPRODUCED &&
            !test->doubted_passes)
            return false;
        if (tool_that_was_missed(result, test->output))
            return false;
    }
    return true;
}

/* A pass of a source build is held against another, where a prebuilt toolchain could have served.
 */
static bool could_be_prebuilt(const Recipe *recipe, const Overrides *overrides)
{
    g_autoptr(Task) task = task_new(recipe, overrides, NULL);
    return task && task_builds_toolchain(task) && task_needs_only_toolchain(task);
}

Overrides *overrides_of_unchanged(const Recipe *recipe, const Overrides *overrides,
                                  const Result *changed)
{
    Overrides *unchanged = overrides_copy(overrides);
    text_set(&unchanged->patch, NULL);
    unchanged->mode.tree = NULL;
    text_set(&unchanged->rev, recipe->source.commit ? NULL : changed->commit);
    unchanged->working_tree = false;
    unchanged->mode.enough = 0;
    unchanged->mode.confined = changed->sandbox != NULL;

    /* Consent to another commit is none to CI's. */
    unchanged->yes = overrides->mode.yes_typed || !recipe->source.commit ||
                     (!overrides->build && text_equal(changed->commit, recipe->source.commit));

    if (changed->overlay.parts) {
        unchanged->from = FROM_OVERLAY;
        unchanged->mode.overlay_parts = changed->overlay.parts;
    } else if (!changed->prebuilt && could_be_prebuilt(recipe, overrides)) {
        unchanged->from = FROM_SOURCE;
    }
    return unchanged;
}

/* The control is CI's own tree on the same base. Where the tree is CI's already, it is CI's own
 * settings, since those are then what a study varies. */
static Overrides *control_for(const Recipe *recipe, const Overrides *overrides,
                              const Result *result)
{
    Overrides *control = overrides_of_unchanged(recipe, overrides, result);
    if (!overrides_name_a_tree(overrides)) {
        text_set(&control->compiler, NULL);
        text_set(&control->device, NULL);
        text_set(&control->driver, NULL);
        strv_replace(&control->options, NULL);
        strv_replace(&control->without, NULL);
        strv_replace(&control->environment, NULL);
        strv_replace(&control->unset, NULL);
    }
    /* A proof will want this failure's rate, and one failure would be remembered as all there is.
     */
    if (overrides->mode.least_runs) {
        control->mode.least_runs = RATE_MEASURING_RUNS;
        control->mode.least_runs_seconds = RATE_MEASURING_SECONDS;
    } else {
        control->mode.enough = 1;
    }
    return control;
}

/* A base may show one of CI's failures and hide another, so each test needs its own proof. */
static bool lacks_proof(const Reproductions *known, const Result *result, const TestResult *test)
{
    return test->verdict != VERDICT_REPRODUCED && !reproductions_on_base(known, result, test);
}

static bool any_lacks_proof(const Recipe *recipe, const Overrides *overrides, const Result *result)
{
    g_autoptr(Reproductions) known = reproductions_load(recipe, overrides);
    ARRAY_EACH (TestResult, test, result->tests)
        if (lacks_proof(known, result, test))
            return true;
    return false;
}

static bool is_as_in_ci(const Overrides *overrides, const Overrides *control)
{
    Overrides tried = *overrides;
    tried.from = control->from;
    g_auto(GStrv) tried_words = factors_spell(&tried);
    g_auto(GStrv) control_words = factors_spell(control);
    return strv_equal(tried_words, control_words);
}

/* Finds which of CI's failures can show on the result's base at all. The replay remembers them. */
static bool try_control(const Recipe *recipe, const Overrides *overrides, const Result *result,
                        GError **error)
{
    g_autoptr(Overrides) control = control_for(recipe, overrides, result);
    if (!any_lacks_proof(recipe, overrides, result) || !recipe->source.commit ||
        is_as_in_ci(overrides, control))
        return true;
    ui_note("as a control, CI's own code on %s", result->overlay.base);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Result) seen = replay_and_visit(recipe, control, NULL, &trouble);
    if (seen)
        return true;
    if (!error_is(trouble, ERROR_CONSENT))
        return fail_with(error, &trouble);
    ui_note("the control is left out: %s", trouble->message);
    return true;
}

static Result *keep(Result *first, const char *note, GError **error)
{
    g_autoptr(Result) result = first;
    strv_add(&result->notes, note);
    if (!result_save(result, error))
        return NULL;
    return g_steal_pointer(&result);
}

static Result *keep_as_inconclusive(const Reproductions *known, Result *result, const char *cost,
                                    GError **error)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        if (test->verdict == VERDICT_INCONCLUSIVE || !lacks_proof(known, result, test))
            continue;
        test_result_withdraw(
            test,
            "it is %s on %s, whose compiler may hide CI's failure; only --from source can tell",
            verdict_names[test->verdict], result->overlay.base);
        test->passed = false;
    }
    result_conclude(result);
    return keep(result, cost, error);
}

static Result *build_whole(const Recipe *recipe, const Overrides *overrides, const char *why,
                           GError **error)
{
    g_autoptr(Overrides) whole = overrides_copy(overrides);
    whole->from = FROM_SOURCE;
    text_set(&whole->toolchain, NULL);
    Result *result = replay_and_visit(recipe, whole, NULL, error);
    if (!result)
        return NULL;
    return keep(result, why, error);
}

static char *describe_cost(const Overlay *overlay)
{
    g_autofree char *time = text_duration(overlay->whole_seconds);
    return g_strdup_printf("CI's failure does not show on %s. The whole build has %" G_GINT64_FORMAT
                           " steps, which would take roughly %s at the overlay's pace",
                           overlay->base, overlay->whole_steps, time);
}

static bool may_build_whole(const Overrides *overrides)
{
    if (overrides->from == FROM_OVERLAY || overrides->mode.toolchain_varied)
        return false;
    if (overrides->yes || !ui_can_ask())
        return true;
    if (!ui_confirm("Start it?"))
        return false;
    cost_agree_to_all();
    return true;
}

static Result *settle_other_compiler(const Recipe *recipe, const Overrides *overrides,
                                     Result *first, GError **error)
{
    g_autoptr(Result) result = first;
    if (!try_control(recipe, overrides, result, error))
        return NULL;
    if (!any_lacks_proof(recipe, overrides, result))
        return keep(g_steal_pointer(&result),
                    "CI's failure reproduces on the same base, so the base does not hide it",
                    error);

    g_autofree char *cost = describe_cost(&result->overlay);
    ui_note("%s", cost);
    /* Another test's failure is answer enough, so only the unproven ones are withdrawn. */
    g_autoptr(Reproductions) known = reproductions_load(recipe, overrides);
    if (result->verdict == VERDICT_REPRODUCED || !may_build_whole(overrides))
        return keep_as_inconclusive(known, g_steal_pointer(&result), cost, error);
    return build_whole(recipe, overrides, cost, error);
}

static bool all_reproduced(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->verdict != VERDICT_REPRODUCED)
            return false;
    return true;
}

Result *verify_partial_build(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    Result *first = replay_and_visit(recipe, overrides, NULL, error);
    if (!first || overrides->mode.survey)
        return first;
    if (first->overlay.other_compiler && !all_reproduced(first))
        return settle_other_compiler(recipe, overrides, first, error);
    if (!first->unbuilt || tools_were_enough(first))
        return first;

    result_free(first);
    const char *why =
        "the tools in the RUN lines may not be enough, so all of the suite's are built";
    ui_note("%s", why);
    return build_whole(recipe, overrides, why, error);
}
