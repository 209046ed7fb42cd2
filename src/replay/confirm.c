#include "replay/confirm.h"

#include "base/text.h"
#include "replay/control.h"
#include "replay/submissions.h"

/* Of a test's many repeats, only the first few keep their output and are learnt from. */
#define MOST_RUNS_STUDIED 16

typedef struct {
    const Failure *test;
    TestResult *result;
    TestResult *settled;     /* This counts only the runs whose verdict is certain. */
    GPtrArray *open;         /* These Observations are the other runs. */
    char *pass_output;       /* The test printed this in a run that passed. */
    char *certain_signature; /* A run that reproduced for certain had this. */
    char *place;             /* Its latest failure was at this place, */
    LineMatch lines;         /* and this is how that compares with CI's. */
} TestRuns;

struct Confirmation {
    const Bench *bench;
    Provenance provenance;
    GPtrArray *tests;
    Controls *controls;
};

static void test_runs_free(void *data)
{
    TestRuns *runs = data;
    test_result_free(runs->settled);
    g_ptr_array_unref(runs->open);
    g_free(runs->pass_output);
    g_free(runs->certain_signature);
    g_free(runs->place);
    g_free(runs);
}

Confirmation *confirmation_new(const Bench *bench, Provenance provenance)
{
    Confirmation *confirmation = g_new(Confirmation, 1);
    *confirmation = (Confirmation){
        bench, provenance, g_ptr_array_new_with_free_func(test_runs_free), controls_new(bench)};
    return confirmation;
}

void confirmation_free(Confirmation *confirmation)
{
    g_ptr_array_unref(confirmation->tests);
    controls_free(confirmation->controls);
    g_free(confirmation);
}

static TestRuns *test_runs_of(Confirmation *confirmation, const Failure *test, TestResult *result)
{
    ARRAY_EACH (TestRuns, runs, confirmation->tests)
        if (runs->test == test)
            return runs;
    TestRuns *runs = g_new(TestRuns, 1);
    *runs = (TestRuns){test, result, test_result_copy(result),
                       g_ptr_array_new_with_free_func(observation_free)};
    g_ptr_array_add(confirmation->tests, runs);
    return runs;
}

/* Repeats mostly fail at one place, and the answer for it may have needed git. */
static LineMatch compare_lines(const Confirmation *confirmation, TestRuns *runs,
                               const Observation *seen)
{
    if (!text_equal(runs->place, seen->failure->fault.place)) {
        text_set(&runs->place, seen->failure->fault.place);
        runs->lines = failing_line_compare(&confirmation->provenance, runs->test, seen);
    }
    return runs->lines;
}

static Judgement judge_without_reason(const Failure *test, const Observation *seen)
{
    Judgement judgement = verdict_judge(test, seen);
    g_clear_pointer(&judgement.reason, g_free);
    return judgement;
}

bool confirmation_count(Confirmation *confirmation, const Failure *test, TestResult *result,
                        Observation *seen)
{
    TestRuns *runs = test_runs_of(confirmation, test, result);
    if (seen->failure)
        seen->lines = compare_lines(confirmation, runs, seen);
    test_result_add(result, seen);

    Judgement judgement = judge_without_reason(test, seen);
    if (seen->outcome == OUTCOME_PASSED && judgement.verdict == VERDICT_NOT_REPRODUCED)
        text_set_if_unknown(&runs->pass_output, seen->output);
    if (seen->failure && judgement.certain && judgement.verdict == VERDICT_REPRODUCED)
        text_set(&runs->certain_signature, seen->failure->fault.signature);
    if (judgement.certain || !seen->failure) {
        test_result_add(runs->settled, seen);
        observation_free(seen);
        return !runs->open->len;
    }
    if (runs->open->len >= MOST_RUNS_STUDIED)
        text_set(&seen->output, text_or(seen->failure->fault.message, ""));
    g_ptr_array_add(runs->open, seen);
    return false;
}

static const Control *run_control(const Confirmation *confirmation, const TestRuns *runs,
                                  GError **error)
{
    const Control *control = controls_run(confirmation->controls, &runs->test->what, error);
    if (!control || control->outcome != CONTROL_NONE ||
        confirmation->bench->context->task->overrides->mode.broken_controls)
        return control;
    /* A neighbour that fails as CI's test did may have failed in CI too, and so can only expose a
     * failure that is not CI's. */
    const Observation *first = runs->open->pdata[0];
    if (judge_without_reason(runs->test, first).verdict != VERDICT_DIFFERENT)
        return control;
    return controls_run_neighbour(confirmation->controls, &runs->test->what, &first->failure->fault,
                                  error);
}

/* Sets *faulty to the control which shows that the set-up cannot be trusted, if one does. */
static bool test_the_setup(const Confirmation *confirmation, const TestRuns *runs,
                           VolatileOutput *volatiles, const Control **faulty, GError **error)
{
    /* A test that fails only now and then is its own control. */
    if (runs->pass_output) {
        volatile_output_learn_from_pass(volatiles, runs->pass_output);
        return true;
    }
    /* Kernels do not run on a simulated GPU, so sound tests fail there too. A run that matched
     * for certain has shown that the set-up gets as far as CI's did. */
    if (confirmation->bench->placement->device.simulated || runs->settled->reproductions)
        return true;

    const Control *control = run_control(confirmation, runs, error);
    if (!control)
        return false;
    if (control->fault)
        *faulty = control;
    if (control->outcome == CONTROL_PASSED)
        volatile_output_learn_from_pass(volatiles, control->output);
    const Observation *first = runs->open->pdata[0];
    if (control->outcome == CONTROL_NONE && !first->failure->fault.passed_cases &&
        !confirmation->bench->context->task->overrides->mode.broken_controls)
        notes_add(
            confirmation->bench->context->notes,
            "no control has checked the set-up here; a recipe's `controls` can name tests that passed in CI");
    return true;
}

/* A second run is worth its time only if the test printed one of CI's lines but for a few words, or
 * stopped elsewhere. */
static bool rerun_may_help(const Failure *test, Observation *seen, const VolatileOutput *volatiles)
{
    seen->volatiles = volatiles;
    Judgement judgement = judge_without_reason(test, seen);
    if (judgement.match == LIKENESS_SIGNATURE)
        return false;
    g_auto(VolatileOutput) if_they_varied = {0};
    volatile_output_learn_from_rerun(&if_they_varied, &test->fault, &seen->failure->fault);
    return if_they_varied.templates ||
           (if_they_varied.progress_varies && judgement.verdict == VERDICT_DIFFERENT);
}

static bool find_varying_words(const Confirmation *confirmation, const TestRuns *runs,
                               VolatileOutput *volatiles, GError **error)
{
    Observation *first = runs->open->pdata[0];
    for (guint i = 1; i < MIN(runs->open->len, MOST_RUNS_STUDIED); i++) {
        const Observation *repeat = runs->open->pdata[i];
        volatile_output_learn_from_rerun(volatiles, &first->failure->fault,
                                         &repeat->failure->fault);
    }
    if (runs->open->len > 1 || !rerun_may_help(runs->test, first, volatiles))
        return true;

    exec_announce("once more, to see which of its words vary", confirmation->bench->context->exec);
    g_autoptr(Observation) second = control_observe(confirmation->bench, &runs->test->what, error);
    if (!second)
        return false;
    if (second->outcome == OUTCOME_PASSED)
        volatile_output_learn_from_pass(volatiles, second->output);
    else if (second->failure)
        volatile_output_learn_from_rerun(volatiles, &first->failure->fault,
                                         &second->failure->fault);
    return true;
}

static void judge_again(const TestRuns *runs, const VolatileOutput *volatiles, const char *fault)
{
    /* Runners add doubts as they go. */
    strv_replace(&runs->settled->doubts, g_strdupv(runs->result->doubts));
    runs->settled->next_rung = runs->result->next_rung;
    schema_assign(&test_result_schema, runs->result, runs->settled);
    ARRAY_EACH (Observation, seen, runs->open) {
        seen->volatiles = volatiles;
        text_set_if_unknown(&seen->setup_fault, fault);
        test_result_add(runs->result, seen);
    }
    volatile_output_drop_chatter(volatiles, &runs->result->expected.fault);
    volatile_output_drop_chatter(volatiles, &runs->result->observed.fault);
}

static void learn_names(const Confirmation *confirmation, const TestRuns *runs,
                        VolatileOutput *volatiles)
{
    volatile_output_learn_device(volatiles, &confirmation->bench->placement->device);
    volatile_output_learn_device(volatiles, &confirmation->bench->context->task->ci->device);
    volatile_output_learn_device(volatiles, &runs->test->what.device);
    volatile_output_learn_name(volatiles, g_get_host_name());
}

/* A file that CI's machine had is no fault of the code's. */
static void look_for_missing_file(const Confirmation *confirmation, const Failure *test,
                                  Observation *seen)
{
    const char *path = seen->failure->fault.missing_file;
    if (!path || text_equal(path, seen->volatiles->missing_file) ||
        fault_names_file(&test->fault, path))
        return;
    Judgement judgement = judge_without_reason(test, seen);
    if (judgement.match == LIKENESS_SIGNATURE || (judgement.match && test->fault.missing_file))
        return;
    if (!seen->setup_fault && failing_line_lacks_foreign_file(&confirmation->provenance, path))
        seen->setup_fault = g_strdup_printf(
            "it needs %.200s, which is outside the source and build trees, and is not on this machine",
            path);
}

static void look_at_files(const Confirmation *confirmation, const TestRuns *runs,
                          const VolatileOutput *volatiles)
{
    const Observation *first = runs->open->pdata[0];
    bool toggled = failing_line_toggles_will_fail(&confirmation->provenance, first->failure);
    ARRAY_EACH (Observation, seen, runs->open) {
        seen->volatiles = volatiles;
        seen->will_fail_toggled = toggled;
        look_for_missing_file(confirmation, runs->test, seen);
    }
}

/* A simulated GPU is as good as a real one for a test that gives it nothing to run. */
static bool watch_submissions(const Confirmation *confirmation, const TestRuns *runs,
                              GError **error)
{
    Observation *first = runs->open->pdata[0];
    Observation if_none = *first;
    if_none.submissions = SUBMISSIONS_NONE;
    if (!first->simulated ||
        judge_without_reason(runs->test, &if_none).verdict != VERDICT_REPRODUCED)
        return true;
    Submissions submissions = SUBMISSIONS_UNKNOWN;
    if (!simulated_can_show(&first->failure->fault) &&
        !submissions_watch(confirmation->bench, &runs->test->what, first->failure, &submissions,
                           error))
        return false;
    ARRAY_EACH (Observation, seen, runs->open)
        seen->submissions = submissions;
    return true;
}

static bool settle(const Confirmation *confirmation, const TestRuns *runs, GError **error)
{
    g_auto(VolatileOutput) volatiles = {0};
    const Control *faulty = NULL;
    learn_names(confirmation, runs, &volatiles);
    if (!test_the_setup(confirmation, runs, &volatiles, &faulty, error))
        return false;
    if (!faulty && !find_varying_words(confirmation, runs, &volatiles, error))
        return false;
    look_at_files(confirmation, runs, &volatiles);
    if (!watch_submissions(confirmation, runs, error))
        return false;
    if (volatiles.templates)
        notes_add(confirmation->bench->context->notes,
                  "words that change between two runs here were not compared");
    judge_again(runs, &volatiles, faulty ? faulty->fault : NULL);
    if (faulty && runs->result->verdict == VERDICT_INCONCLUSIVE)
        text_set(&runs->result->failed_control, faulty->name);
    return true;
}

/* A change may break the set-up so that every test trips the assertion that failed in CI. So before
 * it is said not to have helped, a control must not fail in that very way. */
static bool confirm_change_did_not_help(const Confirmation *confirmation, const TestRuns *runs,
                                        GError **error)
{
    const Bench *bench = confirmation->bench;
    if (!confirmation->provenance.sources->changed ||
        overrides_are_for_trial(bench->context->task->overrides) || !runs->certain_signature ||
        runs->pass_output || bench->placement->device.simulated)
        return true;
    const Control *control = controls_run(confirmation->controls, &runs->test->what, error);
    if (!control)
        return false;
    if (control->outcome != CONTROL_FAILED ||
        !text_equal(control->failure->fault.signature, runs->certain_signature))
        return true;
    test_result_withdraw(
        runs->result,
        "it fails, but now so does %s, which passed in CI, and in the same way; this may not be CI's failure any more",
        control->name);
    return true;
}

bool confirmation_finish(Confirmation *confirmation, GError **error)
{
    ARRAY_EACH (TestRuns, runs, confirmation->tests) {
        if (runs->open->len && !settle(confirmation, runs, error))
            return false;
        if (!confirm_change_did_not_help(confirmation, runs, error))
            return false;
    }
    return true;
}
