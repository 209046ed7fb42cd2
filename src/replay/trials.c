#include "replay/trials.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "replay/reproductions.h"

void trials_clear(Trials *trials)
{
    if (!trials->in_use)
        return;
    tree_remove(trials->compiled, NULL);
    lock_free(trials->in_use);
    g_free(trials->compiled);
}

static void measure(TrialPace *pace, const Result *result)
{
    if (pace->prebuilt != result->prebuilt)
        *pace = (TrialPace){result->prebuilt};
    if (pace->count++)
        pace->seconds += result->seconds;
}

Result *trials_run(Trials *trials, const Recipe *recipe, const Overrides *overrides, Runs runs,
                   GError **error)
{
    if (trials->budget > 0 && trials->deadline <= 0)
        trials->deadline = clock_seconds() + trials->budget;
    Overrides trial = *overrides;
    trial.repeat = runs.most;
    trial.mode.enough = runs.enough;
    trial.mode.compiled = trials->compiled;
    if (trials->deadline > 0)
        trial.budget = runs.uncut ? 0 : MAX(trials->deadline - clock_seconds(), 1);
    trials->count++;
    Result *result = trials->replay(recipe, &trial, error);
    if (result)
        measure(&trials->pace, result);
    return result;
}

void trials_announce(const Trials *trials, const char *what, guint left)
{
    const TrialPace *pace = &trials->pace;
    if (pace->count < 2) {
        ui_note("trying %s", what);
        return;
    }
    g_autofree char *time = text_duration(pace->seconds / (pace->count - 1) * left);
    ui_note("trying %s (about %u to go, %s at this pace)", what, left, time);
}

bool trials_afford(const Trials *trials, double seconds)
{
    return trials->deadline <= 0 || clock_seconds() + seconds < trials->deadline;
}

bool trials_share_tests(Trials *trials, GError **error)
{
    if (trials->in_use)
        return true;
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *directory = cache_path("compiled", name);
    trials->in_use = lock_take(directory, LOCK_SHARED, error); /* It keeps `cache prune` away. */
    if (trials->in_use)
        trials->compiled = g_steal_pointer(&directory);
    return trials->in_use;
}

bool trials_control(Trials *trials, const Recipe *recipe, const Overrides *overrides, gint64 runs,
                    Verdict prebuilt, char **doubt, GError **error)
{
    Overrides control = *overrides;
    control.mode.own_build = true;
    ui_note("as a control, the same from source instead of prebuilt");
    g_autoptr(Result) result = trials_run(trials, recipe, &control, (Runs){runs, 1}, error);
    if (result && result->verdict != prebuilt)
        *doubt = g_strdup_printf(
            "the same code is %s on the prebuilt toolchain, but %s when built here, so other builds prove nothing",
            verdict_names[prebuilt], verdict_names[result->verdict]);
    return result;
}

void trial_hold_failure(Recipe *recipe, const Result *reproduced)
{
    const TestResult *test = result_deciding_test(reproduced);
    Failure *held = failure_copy(&test->expected);
    if (test->match != LIKENESS_SIGNATURE)
        failure_adopt_evidence(held, &test->observed);
    g_ptr_array_set_size(recipe->failures, 0);
    g_ptr_array_add(recipe->failures, held);
}

char *trial_state_of_tools(const Overrides *overrides, char *const *toolchains)
{
    g_auto(GStrv) directories = g_strdupv((char **)toolchains);
    strv_extend(&directories, WORDS(overrides->toolchain));
    strv_extend(&directories, WORDS(overrides->driver));
    g_auto(GStrv) facts = NULL;
    strv_take(&facts, machine_fingerprint(overrides));
    STRV_EACH (directory, directories)
        strv_addf(&facts, "%" G_GINT64_FORMAT, tree_modified(*directory));
    return strv_join(" ", facts);
}
