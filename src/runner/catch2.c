/* This runner starts each Catch2 case alone, or a whole binary where CI's log names no case. It
 * reads the console reporter, which is what CI's log holds too. */
#include "output/catch2.h"

#include "base/pattern.h"
#include "base/text.h"
#include "runner/catch2_binary.h"
#include "runner/lineup.h"

#define LONGEST_UNWRAPPED_NAME 79
#define CHOOSING_OPTION "^(?:-[cf]|--(?:section|input-file|shard-\\w+))(?:=|$)"
#define REPORTING_OPTION                                                                           \
    "^(?:-[rodDvs]|--(?:reporter|out|(?:min-)?durations?|verbosity|success|colour-mode|use-colour))(?:=|$)"

static void add_targets(const Test *test, G_GNUC_UNUSED const BuildTree *tree, GStrv *targets)
{
    strv_add_once(targets, text_or(test->program, "all"));
}

/* A binary that died after a failed check may have done so in CI too. */
static const Failure *choose_failure(const GPtrArray *failures, const Test *test, bool alone)
{
    const Failure *chosen = NULL;
    ARRAY_EACH (Failure, failure, failures) {
        if (!alone && !catch2_same_name(failure->what.name, test->name))
            continue;
        if (!chosen || (catch2_is_whole_binary(&failure->what) && catch2_is_whole_binary(test)))
            chosen = failure;
    }
    return chosen;
}

/* With --durations, each case that ends is listed under its whole name. */
static bool case_ended(const char *output, const Test *test)
{
    Match match;
    for (const char *rest = output; pattern_match("(?m)^\\d+\\.\\d+ s: (.*)$", rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *name = match_group(&match, 1);
        if (catch2_is_whole_binary(test) || catch2_same_name(name, test->name))
            return true;
    }
    return false;
}

static Observation *observe_pass(const Bench *bench, const Test *test, const char *output)
{
    if (!case_ended(output, test))
        return observation_not_run(output, "its binary ended before Catch2 reported the case");
    Observation *seen = observation_new(OUTCOME_PASSED, output);
    if (!catch2_is_whole_binary(test) && text_has(output, ": SKIPPED:"))
        seen->doubt = g_strdup("Catch2 skipped a part of it");
    else if (!catch2_is_whole_binary(test) && catch2_summary_excuses(output))
        seen->doubt = g_strdup("its checks failed, but its tags allow that");
    else if (text_has(output, "assertions: - none -") &&
             bench_expected(bench, test)->kind == KIND_CHECK)
        seen->doubt = g_strdup("it checked nothing");
    return seen;
}

/* Catch2 prints a case's name above whatever it has to say of it, a skip included. */
static Observation *observe_among_others(const Bench *bench, const Test *test,
                                         const StepOutput *output)
{
    g_autofree char *heading = g_strdup_printf("-\n%.*s", LONGEST_UNWRAPPED_NAME / 2, test->name);
    if (case_ended(output->text, test) && !text_has(output->text, heading))
        return observation_new(OUTCOME_PASSED, NULL);
    return observe_pass(bench, test, output->text);
}

static bool runs_alone(const Bench *bench, const Test *test)
{
    return bench_rung(bench) < RUNG_BINARY || catch2_is_whole_binary(test);
}

static Observation *observe(const Test *test, const CommandRun *run)
{
    const StepOutput *output = run->output;
    bool alone = runs_alone(run->bench, test);
    /* Among other cases, one that is allowed to fail cannot be told from one that is not. */
    if (!catch2_is_whole_binary(test) && !catch2_summary_excuses(output->text))
        bench_offer_rung(run->bench, test, RUNG_BINARY);
    if (output->timed_out && !case_ended(output->text, test) &&
        bench_expected(run->bench, test)->kind == KIND_TIMEOUT)
        return observation_timed_out(bench_time_limit(run->bench, test), output->text);
    if (output->timed_out)
        return observe_among_others(run->bench, test, output);
    if (text_has(output->text, "No test cases matched"))
        return observation_not_found(output->text, "its binary has no such case");
    if (pattern_match("(?m)^test cases: +(\\d+) \\| +\\1 skipped", output->text, NULL))
        return observation_skipped(output->text, "Catch2", NULL);
    if (output->status == 0)
        return alone ? observe_pass(run->bench, test, output->text)
                     : observe_among_others(run->bench, test, output);

    g_autoptr(GPtrArray) failures =
        catch2_read(output->text, test->program, ending_of_process(output->status));
    const Failure *failure = choose_failure(failures, test, alone);
    if (!failure)
        return observe_among_others(run->bench, test, output);
    return observation_failed(failure_copy(failure), output->text);
}

/* Version 3 lists bare names for the first command. Version 2 does so for the second, and exits
 * with their number. */
static GStrv list_cases(const Bench *bench, const char *binary, GError **error)
{
    Step step = {.label = "cases",
                 .argv = WORDS(binary, "--list-tests", "--verbosity=quiet"),
                 .environment = bench->placement->environment,
                 .variables = bench->placement->variables,
                 .timeout = DEFAULT_TEST_SECONDS};
    g_autoptr(StepOutput) by_version_3 = exec_run(bench->context->exec, &step, error);
    if (!by_version_3)
        return NULL;
    if (by_version_3->status == 0)
        return g_strsplit(by_version_3->text, "\n", -1);
    step.argv = WORDS(binary, "--list-test-names-only");
    g_autoptr(StepOutput) by_version_2 = exec_run(bench->context->exec, &step, error);
    if (!by_version_2)
        return NULL;
    return g_strsplit(by_version_2->text, "\n", -1);
}

/* Returns the word that selects the case. A log does not show whether a long name had a space
 * where it was wrapped, so the binary is asked. */
static char *filter_of(const Bench *bench, const char *binary, const Test *test, GError **error)
{
    const char *name = test->name;
    g_auto(GStrv) listed = NULL;
    if (strlen(name) > LONGEST_UNWRAPPED_NAME && !exec_is_dry(bench->context->exec)) {
        listed = list_cases(bench, binary, error);
        if (!listed)
            return NULL;
    }
    STRV_EACH (candidate, listed)
        if (catch2_same_name(*candidate, name))
            name = *candidate;
    return catch2_filter(name);
}

/* Whether the word is an option of Catch2's own that has no value. Any other is taken to have one.
 */
static bool is_flag(const char *word)
{
    return strchr(word, '=') ||
           pattern_match(
               "^(?:-[sbeai#]|--(?:success|break|nothrow|abort|invisibles|skip-benchmarks|"
               "filenames-as-tags|allow-running-no-tests|benchmark-no-analysis))$",
               word, NULL);
}

/* cirepro chooses the report and the seed. A case that runs alone is also chosen by cirepro. */
static void add_arguments_of_ci(const Bench *bench, const Test *test, bool alone, GStrv *argv)
{
    g_auto(GStrv) arguments = bench_substitute(bench, test->arguments);
    STRV_EACH (word, arguments) {
        bool has_value = **word == '-' && !is_flag(*word) && word[1] && *word[1] != '-';
        bool chooses = **word != '-' || pattern_match(CHOOSING_OPTION, *word, NULL);
        bool is_ours = pattern_match(REPORTING_OPTION, *word, NULL) ||
                       (test->ci_run.seed && text_after(*word, "--rng-seed"));
        if (!is_ours && !(alone && chooses))
            strv_extend(argv, WORDS(*word, has_value ? word[1] : NULL));
        word += has_value;
    }
    if (test->ci_run.seed)
        strv_addf(argv, "--rng-seed=%" G_GINT64_FORMAT, test->ci_run.seed);
}

static bool run_binary(const Bench *bench, const Test *test, const char *binary,
                       const Repeats *repeats, const Observer *observer, Lineup *lineup,
                       GError **error)
{
    g_auto(GStrv) argv = g_strdupv(WORDS(binary, "--durations=yes"));
    bool is_one_case = bench_rung(bench) < RUNG_BINARY && !catch2_is_whole_binary(test);
    add_arguments_of_ci(bench, test, is_one_case, &argv);
    if (is_one_case) {
        char *filter = filter_of(bench, binary, test, error);
        if (!filter)
            return false;
        strv_take(&argv, filter);
    }
    g_autofree char *directory = g_path_get_dirname(binary);
    if (bench->suite->standalone)
        text_take(&directory, exec_path(bench->context->exec, "catch2"));
    else if (test->directory)
        text_take(&directory, build_tree_fill_placeholders(bench->build->tree, test->directory));
    if (!exec_make_directory(bench->context->exec, directory, error))
        return false;

    TestCommand command = {.argv = argv,
                           .directory = directory,
                           .timeout = (double)bench_run_limit(bench, test),
                           .runs_others = !runs_alone(bench, test),
                           .observe = observe};
    /* A standalone suite builds a binary when its turn comes, which no verdict should wait for. */
    if (!bench->suite->standalone && lineup_take(lineup, test, &command))
        return true;
    if (!repeat_command(bench, test, &command, repeats, observer, error))
        return false;
    return bench_visit_command(bench, observer, directory, argv, error);
}

static bool run_all(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                    const Observer *observer, GError **error)
{
    g_auto(Catch2Binaries) binaries = {bench};
    g_autoptr(Lineup) lineup = lineup_new(bench, tests, repeats, observer);
    ARRAY_EACH (Test, test, tests) {
        g_autofree char *binary = NULL;
        Observation *instead = NULL;
        if (!catch2_binaries_provide(&binaries, test, &binary, &instead, error))
            return false;
        if (instead)
            observer->record(test, instead, observer->data);
        else if (!run_binary(bench, test, binary, repeats, observer, lineup, error))
            return false;
    }
    return lineup_run(lineup, error);
}

/* No lit stands between the job and a SYCL program, so the device is selected by its variable. */
static bool run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    const Device *device = &bench->placement->device;
    g_auto(GStrv) variables = g_strdupv(bench->placement->variables);
    g_autofree char *kind = device_kind(device);
    if (device->backend && !map_get(variables, SELECTOR_VARIABLE))
        map_set(&variables, SELECTOR_VARIABLE, kind);
    Placement selected = *bench->placement;
    selected.variables = variables;
    return run_all(&(Bench){bench->context, bench->build, bench->suite, &selected}, tests, repeats,
                   observer, error);
}

static GStrv list_beside(const Bench *bench, const Test *test)
{
    if (catch2_is_whole_binary(test))
        return NULL;
    g_auto(Catch2Binaries) binaries = {bench};
    g_autofree char *binary = NULL;
    g_autoptr(Observation) instead = NULL;
    if (!catch2_binaries_provide(&binaries, test, &binary, &instead, NULL) || instead)
        return NULL;
    return list_cases(bench, binary, NULL);
}

const RunnerMethods catch2_runner = {RUNNER_CATCH2, add_targets, run, .list_beside = list_beside};
