#include "replay/inquiry.h"

#include "base/text.h"
#include "log/facts.h"
#include "replay/control.h"
#include "replay/submissions.h"
#include "result/simulated.h"

/* Of a test's many repeats, only the first few keep their output and are learnt from. */
#define MOST_RUNS_STUDIED 16

/* A dossier holds what is known of one test. */
typedef struct {
    const Failure *test;
    TestResult *result;
    TestResult *settled;     /* This counts only the runs whose verdict is certain. */
    GPtrArray *open;         /* These Observations are the other runs. */
    char *pass_output;       /* The test printed this in a run that passed. */
    char *certain_signature; /* A run that reproduced for certain had this. */
    char *place;             /* Its latest failure was at this place, */
    LineMatch lines;         /* and this is how that compares with CI's. */
} Dossier;

struct Inquiry {
    const Bench *bench;
    Provenance provenance;
    GPtrArray *dossiers;
    Controls *controls;
};

static void dossier_free(void *data)
{
    Dossier *dossier = data;
    test_result_free(dossier->settled);
    g_ptr_array_unref(dossier->open);
    g_free(dossier->pass_output);
    g_free(dossier->certain_signature);
    g_free(dossier->place);
    g_free(dossier);
}

Inquiry *inquiry_new(const Bench *bench, Provenance provenance)
{
    Inquiry *inquiry = g_new(Inquiry, 1);
    *inquiry = (Inquiry){bench, provenance, g_ptr_array_new_with_free_func(dossier_free),
                         controls_new(bench)};
    return inquiry;
}

void inquiry_free(Inquiry *inquiry)
{
    g_ptr_array_unref(inquiry->dossiers);
    controls_free(inquiry->controls);
    g_free(inquiry);
}

static Dossier *dossier_of(Inquiry *inquiry, const Failure *test, TestResult *result)
{
    ARRAY_EACH (Dossier, dossier, inquiry->dossiers)
        if (dossier->test == test)
            return dossier;
    Dossier *dossier = g_new(Dossier, 1);
    *dossier = (Dossier){test, result, test_result_copy(result),
                         g_ptr_array_new_with_free_func(observation_free)};
    g_ptr_array_add(inquiry->dossiers, dossier);
    return dossier;
}

/* Repeats mostly fail at one place, and the answer for it may have needed git. */
static LineMatch compare_lines(const Inquiry *inquiry, Dossier *dossier, const Observation *seen)
{
    if (!text_equal(dossier->place, seen->failure->place)) {
        text_set(&dossier->place, seen->failure->place);
        dossier->lines = places_compare(&inquiry->provenance, dossier->test, seen);
    }
    return dossier->lines;
}

static Judgement judge_without_reason(const Failure *test, const Observation *seen)
{
    Judgement judgement = verdict_judge(test, seen);
    g_clear_pointer(&judgement.reason, g_free);
    return judgement;
}

void inquiry_count(Inquiry *inquiry, const Failure *test, TestResult *result, Observation *seen)
{
    Dossier *dossier = dossier_of(inquiry, test, result);
    if (seen->failure)
        seen->lines = compare_lines(inquiry, dossier, seen);
    test_result_add(result, seen);

    Judgement judgement = judge_without_reason(test, seen);
    if (seen->outcome == OUTCOME_PASSED && judgement.verdict == VERDICT_NOT_REPRODUCED)
        text_set_if_unknown(&dossier->pass_output, seen->output);
    if (seen->failure && judgement.certain && judgement.verdict == VERDICT_REPRODUCED)
        text_set(&dossier->certain_signature, seen->failure->signature);
    if (judgement.certain || !seen->failure) {
        test_result_add(dossier->settled, seen);
        observation_free(seen);
        return;
    }
    if (dossier->open->len >= MOST_RUNS_STUDIED)
        text_set(&seen->output, text_or(seen->failure->message, ""));
    g_ptr_array_add(dossier->open, seen);
}

static const Control *run_control(const Inquiry *inquiry, const Dossier *dossier, GError **error)
{
    const Control *control = controls_run(inquiry->controls, dossier->test, error);
    if (!control || control->outcome != CONTROL_NONE ||
        inquiry->bench->context->task->overrides->broken_controls)
        return control;
    /* A neighbour that fails as CI's test did may have failed in CI too, and so can only expose a
     * failure that is not CI's. */
    const Observation *first = dossier->open->pdata[0];
    if (judge_without_reason(dossier->test, first).verdict != VERDICT_DIFFERENT)
        return control;
    return controls_run_neighbour(inquiry->controls, dossier->test, first->failure, error);
}

/* Sets *faulty to the control which shows that the set-up cannot be trusted, if one does. */
static bool test_the_setup(const Inquiry *inquiry, const Dossier *dossier, Noise *noise,
                           const Control **faulty, GError **error)
{
    /* A test that fails only now and then is its own control. */
    if (dossier->pass_output) {
        noise_learn_from_pass(noise, dossier->pass_output);
        return true;
    }
    /* Kernels do not run on a simulated GPU, so sound tests fail there too. A run that matched
     * for certain has shown that the set-up gets as far as CI's did. */
    if (inquiry->bench->placement->device.simulated || dossier->settled->reproductions)
        return true;

    const Control *control = run_control(inquiry, dossier, error);
    if (!control)
        return false;
    if (control->fault)
        *faulty = control;
    if (control->outcome == CONTROL_PASSED)
        noise_learn_from_pass(noise, control->output);
    const Observation *first = dossier->open->pdata[0];
    if (control->outcome == CONTROL_NONE && !first->failure->passed_cases &&
        !inquiry->bench->context->task->overrides->broken_controls)
        notes_add(
            inquiry->bench->context->notes,
            "no control has checked the set-up here; a recipe's `controls` can name tests that passed in CI");
    return true;
}

/* A second run is worth its time only if the test printed one of CI's lines but for a few words, or
 * stopped elsewhere. */
static bool rerun_may_help(const Failure *test, Observation *seen, const Noise *noise)
{
    seen->noise = noise;
    Judgement judgement = judge_without_reason(test, seen);
    if (judgement.match == MATCH_SIGNATURE)
        return false;
    g_auto(Noise) if_they_varied = {0};
    noise_learn_from_rerun(&if_they_varied, test, seen->failure);
    return if_they_varied.templates ||
           (if_they_varied.progress_varies && judgement.verdict == VERDICT_DIFFERENT);
}

static bool find_varying_words(const Inquiry *inquiry, const Dossier *dossier, Noise *noise,
                               GError **error)
{
    Observation *first = dossier->open->pdata[0];
    for (guint i = 1; i < MIN(dossier->open->len, MOST_RUNS_STUDIED); i++) {
        const Observation *repeat = dossier->open->pdata[i];
        noise_learn_from_rerun(noise, first->failure, repeat->failure);
    }
    if (dossier->open->len > 1 || !rerun_may_help(dossier->test, first, noise))
        return true;

    exec_announce("once more, to see which of its words vary", inquiry->bench->context->exec);
    g_autoptr(Observation) second = control_observe(inquiry->bench, dossier->test, error);
    if (!second)
        return false;
    if (second->outcome == OUTCOME_PASSED)
        noise_learn_from_pass(noise, second->output);
    else if (second->failure)
        noise_learn_from_rerun(noise, first->failure, second->failure);
    return true;
}

static void show_without_noise(Failure *failure, const Noise *noise)
{
    g_autoptr(Failure) clean = failure_without_noise(failure, noise);
    schema_assign(&failure_schema, failure, clean);
}

static void judge_again(const Dossier *dossier, const Noise *noise, const char *fault)
{
    /* Runners add doubts as they go. */
    strv_replace(&dossier->settled->doubts, g_strdupv(dossier->result->doubts));
    dossier->settled->next_rung = dossier->result->next_rung;
    schema_assign(&test_result_schema, dossier->result, dossier->settled);
    ARRAY_EACH (Observation, seen, dossier->open) {
        seen->noise = noise;
        text_set_if_unknown(&seen->setup_fault, fault);
        test_result_add(dossier->result, seen);
    }
    show_without_noise(&dossier->result->expected, noise);
    show_without_noise(&dossier->result->observed, noise);
}

static void learn_names(const Inquiry *inquiry, const Dossier *dossier, Noise *noise)
{
    noise_learn_device(noise, &inquiry->bench->placement->device);
    noise_learn_device(noise, &inquiry->bench->context->task->ci->device);
    noise_learn_device(noise, &dossier->test->device);
    noise_learn_name(noise, g_get_host_name());
}

/* A file that CI's machine had is no fault of the code's. */
static void look_for_missing_file(const Inquiry *inquiry, const Failure *test, Observation *seen)
{
    const char *path = seen->failure->missing_file;
    if (!path || text_equal(path, seen->noise->missing_file) || failure_names_file(test, path))
        return;
    Judgement judgement = judge_without_reason(test, seen);
    if (judgement.match == MATCH_SIGNATURE || (judgement.match && test->missing_file))
        return;
    if (!seen->setup_fault && places_lacks_foreign_file(&inquiry->provenance, path))
        seen->setup_fault = g_strdup_printf(
            "it needs %.200s, which is outside the source and build trees, and is not on this machine",
            path);
}

static void look_at_files(const Inquiry *inquiry, const Dossier *dossier, const Noise *noise)
{
    const Observation *first = dossier->open->pdata[0];
    bool toggled = places_toggle_will_fail(&inquiry->provenance, first->failure);
    ARRAY_EACH (Observation, seen, dossier->open) {
        seen->noise = noise;
        seen->will_fail_toggled = toggled;
        look_for_missing_file(inquiry, dossier->test, seen);
    }
}

/* A simulated GPU is as good as a real one for a test that gives it nothing to run. */
static bool watch_submissions(const Inquiry *inquiry, const Dossier *dossier, GError **error)
{
    Observation *first = dossier->open->pdata[0];
    Observation if_none = *first;
    if_none.submissions = SUBMISSIONS_NONE;
    if (!first->simulated ||
        judge_without_reason(dossier->test, &if_none).verdict != VERDICT_REPRODUCED)
        return true;
    Submissions submissions = SUBMISSIONS_UNKNOWN;
    if (!simulated_can_show(first->failure) &&
        !submissions_watch(inquiry->bench, dossier->test, first->failure, &submissions, error))
        return false;
    ARRAY_EACH (Observation, seen, dossier->open)
        seen->submissions = submissions;
    return true;
}

static bool settle(const Inquiry *inquiry, const Dossier *dossier, GError **error)
{
    g_auto(Noise) noise = {0};
    const Control *faulty = NULL;
    learn_names(inquiry, dossier, &noise);
    if (!test_the_setup(inquiry, dossier, &noise, &faulty, error))
        return false;
    if (!faulty && !find_varying_words(inquiry, dossier, &noise, error))
        return false;
    look_at_files(inquiry, dossier, &noise);
    if (!watch_submissions(inquiry, dossier, error))
        return false;
    if (noise.templates)
        notes_add(inquiry->bench->context->notes,
                  "words that change between two runs here were not compared");
    judge_again(dossier, &noise, faulty ? faulty->fault : NULL);
    if (faulty && dossier->result->verdict == VERDICT_INCONCLUSIVE)
        text_set(&dossier->result->failed_control, faulty->name);
    return true;
}

/* A change may break the set-up so that every test trips the assertion that failed in CI. So before
 * it is said not to have helped, a control must not fail in that very way. */
static bool confirm_change_did_not_help(const Inquiry *inquiry, const Dossier *dossier,
                                        GError **error)
{
    const Bench *bench = inquiry->bench;
    if (!inquiry->provenance.sources->changed || bench->context->task->overrides->trial ||
        !dossier->certain_signature || dossier->pass_output || bench->placement->device.simulated)
        return true;
    const Control *control = controls_run(inquiry->controls, dossier->test, error);
    if (!control)
        return false;
    if (control->outcome != CONTROL_FAILED ||
        !text_equal(control->failure->signature, dossier->certain_signature))
        return true;
    g_autofree char *reason = g_strdup_printf(
        "it fails, but now so does %s, which passed in CI, and in the same way; this may not be CI's failure any more",
        control->name);
    test_result_withdraw(dossier->result, reason);
    return true;
}

bool inquiry_finish(Inquiry *inquiry, GError **error)
{
    ARRAY_EACH (Dossier, dossier, inquiry->dossiers) {
        if (dossier->open->len && !settle(inquiry, dossier, error))
            return false;
        if (!confirm_change_did_not_help(inquiry, dossier, error))
            return false;
    }
    return true;
}
