#include "bundle/reduce.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ui.h"
#include "bundle/rehearsal.h"

#include <glib/gstdio.h>

#define DEFAULT_BUDGET_SECONDS 1800
#define LEAST_TRIAL_SECONDS 60
#define TRIAL_PATIENCE 10 /* A trial may take this many times as long as the rehearsal did. */

typedef struct {
    const char *candidate;
    double started, budget;
} ReductionProgress;

bool reduction_check(const ReductionOptions *options, GError **error)
{
    if (options->good_toolchain && !file_exists_in(options->good_toolchain, "bin"))
        return fail(error, ERROR_USAGE, "--good-toolchain: '%s' has no bin directory",
                    options->good_toolchain);
    g_autofree char *cvise = process_find_program("cvise", NULL);
    if (!cvise)
        return fail(error, ERROR_UNANSWERED, "--reduce needs C-Vise: apt install cvise");
    return true;
}

static bool has_good_side(const ReductionOptions *options)
{
    return options->good_toolchain || options->good_device;
}

/* The replay hid every device but the failing one, so another needs the machine's environment. */
static GStrv good_environment(const FailedTest *failed, const ReductionOptions *options)
{
    if (!options->good_device)
        return rehearsal_environment(failed);
    GStrv environment = g_strdupv((char **)failed->machine);
    map_set(&environment, "DEVICE", options->good_device);
    return environment;
}

static bool check_good_side(const FailedTest *failed, const ReductionOptions *options,
                            const char *bundle, GError **error)
{
    g_auto(GStrv) environment = good_environment(failed, options);
    const char *toolchain = text_or(options->good_toolchain, failed->toolchain);
    g_autoptr(Rehearsal) rehearsal = rehearsal_run(failed, bundle, toolchain, environment, error);
    if (!rehearsal)
        return false;
    if (!rehearsal->passed)
        return fail(error, ERROR_UNANSWERED,
                    "the test does not pass with the good toolchain or device: %s",
                    rehearsal->conclusion);
    return true;
}

/* Returns arguments for env(1) that turn one environment into the other. Only the variables that
 * choose a device differ, so no secret of the user's is written down. */
static GStrv changes_for_good_side(const FailedTest *failed, const ReductionOptions *options)
{
    g_auto(GStrv) failing = rehearsal_environment(failed);
    g_auto(GStrv) good = good_environment(failed, options);
    GStrv changes = NULL;
    STRV_EACH (entry, failing) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(good, name))
            strv_extend(&changes, WORDS("-u", name));
    }
    STRV_EACH (entry, good) {
        g_autofree char *name = entry_name(*entry);
        bool is_choice = map_get(failing, name) || text_equal(name, "DEVICE");
        if (is_choice && !strv_has(failing, *entry))
            strv_add(&changes, *entry);
    }
    return changes;
}

static void add_command(GString *script, char *const *argv, const char *rest)
{
    g_autofree char *command = shell_join(argv);
    g_string_append_printf(script, "%s%s\n", command, rest);
}

/* C-Vise runs this in a fresh directory that holds a candidate, and keeps it if this exits 0. */
static char *judging_script(const FailedTest *failed, const ReductionOptions *options,
                            const char *bundle, const char *test)
{
    g_autofree char *candidate = path_join(".", text_basename(test));
    g_autofree char *place = path_join("bundle/src", test);
    GString *script = g_string_new("#!/bin/sh\n");
    add_command(script, WORDS("cp", "-R", bundle, "bundle"), " || exit");
    add_command(script, WORDS("cp", candidate, place), " || exit");
    add_command(script, WORDS("env", "WORK=bad", "bash", "bundle/run.sh", failed->toolchain), "");
    g_string_append(script, "[ $? = 1 ] || exit\n");
    if (has_good_side(options)) {
        g_auto(GStrv) argv = g_strdupv(WORDS("env"));
        g_auto(GStrv) changes = changes_for_good_side(failed, options);
        strv_extend(&argv, changes);
        strv_extend(&argv, WORDS("WORK=good", "bash", "bundle/run.sh",
                                 text_or(options->good_toolchain, failed->toolchain)));
        add_command(script, argv, "");
        g_string_append(script, "[ -e good/passed ]\n");
    }
    return g_string_free(script, FALSE);
}

static void show_progress(G_GNUC_UNUSED const char *latest, void *data)
{
    const ReductionProgress *progress = data;
    GStatBuf status = {0};
    g_stat(progress->candidate, &status);
    g_autofree char *label = g_strdup_printf("reducing, now %lld bytes", (long long)status.st_size);
    ui_progress(label, clock_seconds() - progress->started, progress->budget);
}

static GStrv cvise_command(const ReductionOptions *options, const char *judge, const char *test,
                           double seconds)
{
    GStrv argv =
        g_strdupv(WORDS("cvise", "--tidy", "--skip-key-off", "--skip-interestingness-test-check"));
    strv_addf(&argv, "--timeout=%.0f", MAX(seconds * TRIAL_PATIENCE, LEAST_TRIAL_SECONDS));
    if (options->jobs)
        strv_addf(&argv, "--n=%" G_GINT64_FORMAT, options->jobs);
    strv_extend(&argv, WORDS(judge, "--", text_basename(test)));
    return argv;
}

static bool run_cvise(const FailedTest *failed, const ReductionOptions *options, const char *bundle,
                      const char *scratch, char *const *argv, const char *candidate, GError **error)
{
    ReductionProgress progress = {candidate, clock_seconds(), options->budget};
    if (progress.budget <= 0)
        progress.budget = DEFAULT_BUDGET_SECONDS;
    g_autofree char *budget = text_duration(progress.budget);
    ui_note("reducing the test with C-Vise, for at most %s", budget);

    /* What a stopped C-Vise leaves behind then goes with the scratch directory. */
    g_auto(GStrv) environment = rehearsal_environment(failed);
    g_autoptr(Sandbox) sandbox = rehearsal_sandbox(
        failed, WORDS(bundle, failed->toolchain, options->good_toolchain), scratch, &environment);
    Command command = {.argv = argv,
                       .sandbox = sandbox,
                       .environment = environment,
                       .directory = scratch,
                       .merge_errors = true,
                       .timeout = progress.budget,
                       .on_output = show_progress,
                       .data = &progress};
    g_autoptr(Process) cvise = process_run(&command, error);
    ui_progress_end();
    if (!cvise)
        return false;
    if (cvise->timed_out) {
        ui_note("the budget is spent; a larger --budget may shrink the test further");
    } else if (cvise->status) {
        g_autofree char *complaint = text_last_lines(cvise->out->str, 3);
        ui_note("C-Vise stopped early: %s", complaint);
    }
    return true;
}

static bool reduce_in(const char *scratch, const FailedTest *failed,
                      const ReductionOptions *options, const char *bundle, const char *test,
                      double seconds, GError **error)
{
    g_autofree char *original = path_join(bundle, "src", test);
    g_autofree char *candidate = path_join(scratch, text_basename(test));
    g_autofree char *judge = path_join(scratch, "judge.sh");
    g_autofree char *script = judging_script(failed, options, bundle, test);
    if (!file_copy(original, candidate, error) || !file_write_script(judge, script, error))
        return false;
    g_auto(GStrv) argv = cvise_command(options, judge, test, seconds);
    if (!run_cvise(failed, options, bundle, scratch, argv, candidate, error))
        return false;
    return file_copy(candidate, original, error);
}

bool reduction_run(const FailedTest *failed, const ReductionOptions *options, const char *bundle,
                   const char *test, double seconds, GError **error)
{
    if (!has_good_side(options))
        ui_note(
            "without --good-toolchain or --good-device, the test may shrink to one that fails everywhere");
    else if (!check_good_side(failed, options, bundle, error))
        return false;

    g_autofree char *scratch = path_join(g_get_tmp_dir(), "reduce-XXXXXX" UNTRUSTED_SUFFIX);
    if (!g_mkdtemp(scratch))
        return fail_errno(error, "cannot make '%s'", scratch);
    bool reduced = reduce_in(scratch, failed, options, bundle, test, seconds, error);
    tree_remove(scratch, NULL);
    return reduced;
}
