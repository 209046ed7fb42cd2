#include "replay/control.h"

#include "base/text.h"
#include "failure/complaints.h"
#include "failure/test_name.h"
#include "output/lit_block.h"
#include "output/lit_transcript.h"
#include "output/passes.h"

/* Where a great many tests fail, a few controls answer for all of them. */
#define MOST_RUNS 8

struct Controls {
    const Bench *bench;
    GHashTable *by_name; /* It has a Control for each candidate that has run. */
    const Control *latest_answer;
};

static const Control no_control = {CONTROL_NONE};

static void control_free(void *data)
{
    Control *control = data;
    g_free(control->name);
    g_free(control->output);
    g_free(control->fault);
    failure_free(control->failure);
    g_free(control);
}

Controls *controls_new(const Bench *bench)
{
    Controls *controls = g_new(Controls, 1);
    *controls = (Controls){
        bench, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, control_free), &no_control};
    return controls;
}

void controls_free(Controls *controls)
{
    g_hash_table_unref(controls->by_name);
    g_free(controls);
}

static bool keep_first(G_GNUC_UNUSED const Test *test, Observation *seen, void *data)
{
    Observation **first = data;
    if (*first)
        observation_free(seen);
    else
        *first = seen;
    return false;
}

Observation *control_observe(const Bench *bench, const Test *test, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)test);
    g_autoptr(Observation) seen = NULL;
    if (!runner_run(bench, tests, RUN_ONCE, &(Observer){keep_first, .data = &seen}, error))
        return NULL;
    return g_steal_pointer(&seen);
}

/* Returns why a test that passed seems to have done no work, or NULL. */
static char *sign_of_idling(const Observation *seen)
{
    if (seen->idle)
        return g_strdup("none of the tests inside it passed");
    if (seen->lists_commands && text_has(seen->output, "[==========]"))
        return NULL;
    g_autoptr(Excerpt) printed = lit_transcript_printed(seen->output);
    g_auto(GStrv) notices = complaints_skip_notices(printed->text->str);
    if (!notices)
        return NULL;
    return g_strdup_printf("it said \"%.200s\"", notices[0]);
}

static ControlOutcome outcome_of_failure(const Fault *fault)
{
    if (fault->kind == KIND_UNEXPECTED_PASS)
        return CONTROL_PASSED;
    /* Only what the failed tests need may have been built. */
    if (fault_ending(fault).type == ENDING_NOT_RUN)
        return CONTROL_NONE;
    return CONTROL_FAILED;
}

static char *cause_of(const Failure *failure)
{
    g_autofree char *quote = failure_quote(failure);
    if (failure->fault.signature || !failure->fault.last_words)
        return g_steal_pointer(&quote);
    return g_strdup_printf("%s, after \"%.200s\"", quote,
                           failure->fault.last_words[strv_count(failure->fault.last_words) - 1]);
}

static Control *control_from(const char *name, const char *in_ci, const Observation *seen)
{
    Control *control = g_new0(Control, 1);
    control->name = g_strdup(name);
    control->output = g_strdup(seen->output);
    g_autofree char *cause = NULL;
    if (seen->outcome == OUTCOME_FAILED) {
        control->outcome = outcome_of_failure(&seen->failure->fault);
        control->failure = failure_copy(seen->failure);
        cause = cause_of(seen->failure);
    } else if (seen->outcome == OUTCOME_PASSED) {
        cause = sign_of_idling(seen);
        control->outcome = CONTROL_PASSED;
        if (cause)
            control->outcome = CONTROL_SKIPPED;
    } else if (seen->outcome == OUTCOME_NOT_RUN && !seen->absent) {
        control->outcome = CONTROL_SKIPPED;
        cause = g_strdup(seen->doubt);
    }

    static const char *const fates[] = {[CONTROL_SKIPPED] = "does not really run here",
                                        [CONTROL_FAILED] = "fails here too",
                                        [CONTROL_PASSED] = NULL};
    if (fates[control->outcome])
        control->fault = g_strdup_printf("the set-up here is at fault: %s %s, but %s: %s", name,
                                         in_ci, fates[control->outcome], cause);
    return control;
}

/* `in_ci` says in words what is known of the candidate there. */
static const Control *run_candidate(Controls *controls, const Test *test, const char *name,
                                    const char *in_ci, GError **error)
{
    Control *control = g_hash_table_lookup(controls->by_name, name);
    if (control)
        return control;
    if (g_hash_table_size(controls->by_name) >= MOST_RUNS)
        return controls->latest_answer;

    const Context *context = controls->bench->context;
    if (strv_has(context->task->overrides->mode.broken_controls, name)) {
        notes_add(context->notes, "the change breaks %s too, which passes here without it", name);
        return &no_control;
    }
    g_autofree char *news = g_strdup_printf("as a control, %s, which %s", name, in_ci);
    exec_announce(news, context->exec);
    g_autoptr(Test) candidate = test_beside(test, name);
    g_autoptr(Observation) seen = control_observe(controls->bench, candidate, error);
    if (!seen)
        return NULL;
    control = control_from(name, in_ci, seen);
    g_hash_table_insert(controls->by_name, g_strdup(name), control);
    if (control->outcome == CONTROL_PASSED)
        notes_add(context->notes, "the control %s passed here", name);
    return control;
}

const Control *controls_run(Controls *controls, const Test *test, GError **error)
{
    const Control *answer = &no_control;
    STRV_EACH (name, test->controls) {
        const Control *control = run_candidate(controls, test, *name, "passed in CI", error);
        if (!control)
            return NULL;
        if (control->outcome > answer->outcome)
            answer = control;
        /* One that was skipped may only need more than the test does, so the next is tried. */
        if (answer->outcome >= CONTROL_FAILED)
            break;
    }
    if (answer->outcome != CONTROL_NONE)
        controls->latest_answer = answer;
    return answer;
}

/* Returns globs for the names of the tests and cases that the recipe expects to fail. */
static GStrv expected_to_fail(const Recipe *recipe)
{
    GStrv globs = NULL;
    ARRAY_EACH (Failure, failure, recipe->failures) {
        if (failure->what.name)
            strv_add(&globs, failure->what.name);
        if (failure->what.test_case)
            strv_take(&globs, case_without_device(failure->what.test_case));
    }
    return globs;
}

static GStrv closest_neighbours(const Bench *bench, const Test *test)
{
    g_auto(GStrv) beside = runner_list_beside(bench, test);
    g_auto(GStrv) failing = expected_to_fail(bench->context->task->ci);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    STRV_EACH (name, beside)
        if (!strv_matches(failing, *name))
            g_ptr_array_add(others, *name);
    if (bench->suite->runner == RUNNER_GTEST && test->test_case)
        return passes_closest(others, test->test_case);
    return passes_closest(others, test->name);
}

const Control *controls_run_neighbour(Controls *controls, const Test *test, const Fault *here,
                                      GError **error)
{
    if (g_hash_table_size(controls->by_name) >= MOST_RUNS)
        return &no_control;
    g_auto(GStrv) neighbours = closest_neighbours(controls->bench, test);
    if (!neighbours)
        return &no_control;
    const Control *control =
        run_candidate(controls, test, neighbours[0], "is not known to fail in CI", error);
    if (!control || control->outcome == CONTROL_PASSED)
        return control;
    if (control->outcome != CONTROL_FAILED || !here->signature)
        return &no_control;
    if (!text_equal(control->failure->fault.signature, here->signature))
        return &no_control;
    return control;
}
