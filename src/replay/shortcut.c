#include "replay/shortcut.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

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
        if (test->verdict != VERDICT_REPRODUCED && test->verdict != VERDICT_NOT_REPRODUCED)
            return false;
        if (tool_that_was_missed(result, test->output))
            return false;
    }
    return true;
}

/* The control is CI's own tree on the same base. Where the tree is CI's already, it is CI's own
 * settings, since those are then what a study varies. */
static Overrides *control_for(const Overrides *overrides)
{
    Overrides *control = overrides_copy(overrides);
    bool other_tree = overrides->rev || overrides->patch || overrides->working_tree;
    /* Consent to another commit is none to CI's. */
    if (overrides->rev)
        control->yes = overrides->yes_typed;
    text_set(&control->rev, NULL);
    text_set(&control->patch, NULL);
    control->working_tree = false;
    if (!other_tree) {
        text_set(&control->compiler, NULL);
        text_set(&control->device, NULL);
        text_set(&control->driver, NULL);
        strv_replace(&control->options, NULL);
        strv_replace(&control->without, NULL);
        strv_replace(&control->environment, NULL);
        strv_replace(&control->unset, NULL);
    }
    control->from = FROM_OVERLAY;
    control->enough = 1;
    return control;
}

/* A base that has shown a failure is remembered, so that a loop of edits runs the control once. */
static char *proof_path(const Result *result, const TestResult *test)
{
    g_autofree char *claim = g_strjoin("\n", result->recipe_id, text_or(test->test, ""),
                                       text_or(test->expected.signature, ""), result->overlay.base,
                                       result->overlay.base_commit, NULL);
    g_autofree char *digest = text_digest(claim);
    return cache_path("verified", digest);
}

/* A base may show one of CI's failures and hide another, so each test needs its own proof. */
static bool lacks_proof(const Result *result, const TestResult *test)
{
    g_autofree char *proof = proof_path(result, test);
    return test->verdict != VERDICT_REPRODUCED && !file_exists(proof);
}

static bool any_lacks_proof(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (lacks_proof(result, test))
            return true;
    return false;
}

static bool is_as_in_ci(const Overrides *overrides, const Overrides *control)
{
    g_autoptr(Overrides) tried = overrides_copy(overrides);
    tried->from = control->from;
    tried->enough = control->enough;
    g_autofree char *tried_text = schema_dump_json(&overrides_schema, tried);
    g_autofree char *control_text = schema_dump_json(&overrides_schema, control);
    return text_equal(tried_text, control_text);
}

static bool record_proofs(const Result *result, const Result *control, GError **error)
{
    if (!text_equal(control->overlay.base, result->overlay.base))
        return true;
    ARRAY_EACH (TestResult, test, control->tests) {
        g_autofree char *proof = proof_path(result, test);
        if (test->verdict == VERDICT_REPRODUCED && !file_write(proof, control->directory, error))
            return false;
    }
    return true;
}

/* Finds which of CI's failures can show on the result's base at all, and records those. */
static bool try_control(const Recipe *recipe, const Overrides *overrides, const Result *result,
                        Attempt *attempt, GError **error)
{
    g_autoptr(Overrides) control = control_for(overrides);
    if (!any_lacks_proof(result) || !recipe->source.commit || is_as_in_ci(overrides, control))
        return true;

    ui_note("as a control, CI's own code on %s", result->overlay.base);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Result) seen = attempt(recipe, control, &trouble);
    if (seen)
        return record_proofs(result, seen, error);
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

static Result *keep_as_inconclusive(Result *result, const char *cost, GError **error)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        if (test->verdict == VERDICT_INCONCLUSIVE || !lacks_proof(result, test))
            continue;
        g_autofree char *reason = g_strdup_printf(
            "it is %s on %s, whose compiler may hide CI's failure; only --from source can tell",
            verdict_names[test->verdict], result->overlay.base);
        test_result_withdraw(test, reason);
    }
    result_conclude(result);
    return keep(result, cost, error);
}

static Result *build_whole(const Recipe *recipe, const Overrides *overrides, const char *why,
                           Attempt *attempt, GError **error)
{
    g_autoptr(Overrides) whole = overrides_copy(overrides);
    whole->from = FROM_SOURCE;
    text_set(&whole->toolchain, NULL);
    Result *result = attempt(recipe, whole, error);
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
    if (overrides->from == FROM_OVERLAY || overrides->toolchain_varied)
        return false;
    if (overrides->yes || !ui_can_ask())
        return true;
    return ui_confirm("Start it?");
}

static Result *settle_other_compiler(const Recipe *recipe, const Overrides *overrides,
                                     Result *first, Attempt *attempt, GError **error)
{
    g_autoptr(Result) result = first;
    if (!try_control(recipe, overrides, result, attempt, error))
        return NULL;
    if (!any_lacks_proof(result))
        return keep(g_steal_pointer(&result),
                    "CI's failure reproduces on the same base, so the base does not hide it",
                    error);

    g_autofree char *cost = describe_cost(&result->overlay);
    ui_note("%s", cost);
    /* Another test's failure is answer enough, so only the unproven ones are withdrawn. */
    if (result->verdict == VERDICT_REPRODUCED || !may_build_whole(overrides))
        return keep_as_inconclusive(g_steal_pointer(&result), cost, error);
    return build_whole(recipe, overrides, cost, attempt, error);
}

static bool all_reproduced(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->verdict != VERDICT_REPRODUCED)
            return false;
    return true;
}

Result *shortcut_settle(const Recipe *recipe, const Overrides *overrides, Result *first,
                        Attempt *attempt, GError **error)
{
    if (overrides->survey)
        return first;
    if (first->overlay.other_compiler && !all_reproduced(first))
        return settle_other_compiler(recipe, overrides, first, attempt, error);
    if (!first->unbuilt || tools_were_enough(first))
        return first;

    result_free(first);
    const char *why =
        "the tools in the RUN lines may not be enough, so all of the suite's are built";
    ui_note("%s", why);
    return build_whole(recipe, overrides, why, attempt, error);
}
