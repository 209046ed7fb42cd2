/* This runner starts googletest cases straight from their binary. Under lit, a crash would lose
 * their names. */
#include "output/gtest.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "failure/test_name.h"
#include "output/inner_cases.h"
#include "runner/gtest_binary.h"
#include "runner/gtest_earlier.h"
#include "runner/gtest_report.h"
#include "runner/gtest_shard.h"
#include "runner/lineup.h"

#define REPORT_PREFIX "--gtest_output=json:"
#define CASE_STARTS "\\[ RUN +\\] (\\S+)"

static const char *case_of(const Test *test)
{
    return text_or(test->test_case, test->name);
}

static bool is_whole_binary(const Test *test)
{
    return text_equal(test->test_case, EVERY_CASE);
}

static void add_targets(const Test *test, G_GNUC_UNUSED const BuildTree *tree, GStrv *targets)
{
    if (test->program)
        strv_add_once(targets, test->program);
}

static GStrv names_of_cases(const GtestCases *cases, const char *output)
{
    GStrv names = NULL;
    /* With several devices, a case has several counterparts, and the first is taken. */
    ARRAY_EACH (Failure, failure, cases->failures)
        strv_add(&names, failure->what.test_case);
    ARRAY_EACH (char, name, cases->passed)
        strv_add(&names, name);
    g_auto(GStrv) skipped = cases_skipped_in(output);
    strv_extend(&names, skipped);
    return names;
}

/* A name that the user gave may leave out the instantiation, the type and the parameter. */
static char *filter_of(const Bench *bench, const Test *test)
{
    Match name;
    if (bench_expected(bench, test)->signature ||
        !pattern_match("^([\\w*]+)\\.([\\w*]+)$", case_of(test), &name) ||
        (test->in_ci == IN_CI_FAILED && !test_id(test->name).under_lit))
        return case_without_device(case_of(test));
    g_autofree char *suite = match_group(&name, 1);
    g_autofree char *own = match_group(&name, 2);
    return g_strdup_printf("%s.%s:%s.%s/*:*/%s.%s/*:%s/*.%s:*/%s/*.%s", suite, own, suite, own,
                           suite, own, suite, own, suite, own);
}

/* Any other case that ran is a neighbour. */
static bool is_asked_for(const Bench *bench, const Test *test, const char *test_case)
{
    g_autofree char *filter = filter_of(bench, test);
    g_auto(GStrv) globs = g_strsplit(filter, ":", -1);
    return !test_case || strv_matches(globs, test_case);
}

/* With its device a wildcard, the filter runs the case on every device and with every parameter.
 * Returns the one that has CI's parameter, on the device that was chosen for it. */
static char *counterpart_among(const Bench *bench, const Test *test, char *const *ran)
{
    g_auto(GStrv) on_own_device = NULL;
    STRV_EACH (name, ran)
        if (device_is_named_in(&bench->placement->device, *name))
            strv_add(&on_own_device, *name);
    const char *own = case_counterpart(case_of(test), on_own_device);
    return g_strdup(text_or(own, case_counterpart(case_of(test), ran)));
}

/* A fault may go with a device's place in the list, and the loaders here have their own order. */
static bool in_same_position(const Test *test, const Test *other)
{
    gint64 position = case_place_of_device(case_of(test));
    return position && position == case_place_of_device(other->test_case);
}

/* Where CI's name is itself a filter, a case that fails like CI's wins. */
static const Failure *choose_failure(const Bench *bench, const GtestCases *cases, const Test *test,
                                     const char *counterpart)
{
    bool any_will_do = !case_names_device(case_of(test));
    const char *signature = bench_expected(bench, test)->signature;
    const Failure *chosen = NULL;
    ARRAY_EACH (Failure, failure, cases->failures) {
        if (!is_asked_for(bench, test, failure->what.test_case))
            continue;
        bool is_alike = text_equal(failure->fault.signature, signature);
        if (!any_will_do && !text_equal(failure->what.test_case, counterpart) &&
            !(signature && is_alike && in_same_position(test, &failure->what)))
            continue;
        if (!chosen || is_alike)
            chosen = failure;
    }
    return chosen;
}

/* The binary failed, but in none of its cases. */
static Observation *observe_failure_outside(const StepOutput *output, const Excerpt *text,
                                            const GtestCases *cases)
{
    g_autoptr(Failure) outside = failure_new();
    fault_set_ending(&outside->fault, ending_of_process(output->status));
    outside->fault.passed_cases = cases->passed->len;
    diagnose(text, 0, OUTPUT_OF_FAILURE, &outside->fault);
    if (cases->passed->len || outside->fault.signature)
        return observation_failed(g_steal_pointer(&outside), output->text);
    g_autofree char *complaint = step_complaint(output);
    return observation_not_run(output->text,
                               "its binary ended with status %d before the case ran: %s",
                               output->status, complaint);
}

static Observation *observe_pass(const Test *test, const StepOutput *output,
                                 const char *report_path)
{
    Observation *seen = observation_new(OUTCOME_PASSED, output->text);
    if (test->parameter)
        seen->parameter = gtest_report_parameter(report_path, case_of(test));
    return seen;
}

/* A binary that died later wrote no report, and then its output has to do. */
static bool has_passed(const Test *test, const CommandRun *run, const GtestCases *cases,
                       const char *counterpart)
{
    ARRAY_EACH (char, name, cases->passed)
        if (!file_exists(run->report_path) && (run->output->status || run->output->timed_out) &&
            text_equal(name, counterpart))
            return true;
    if (counterpart && case_names_device(case_of(test)))
        return gtest_report_shows_pass(WORDS(run->report_path), counterpart);
    g_autofree char *filter = filter_of(run->bench, test);
    g_auto(GStrv) globs = g_strsplit(filter, ":", -1);
    STRV_EACH (glob, globs)
        if (gtest_report_shows_pass(WORDS(run->report_path), globs[1] ? *glob : case_of(test)))
            return true;
    return false;
}

static bool may_be_skipped(const Bench *bench, const Test *test, const char *output)
{
    g_auto(GStrv) skipped = cases_skipped_in(output);
    STRV_EACH (name, skipped)
        if (is_asked_for(bench, test, *name))
            return true;
    return !skipped;
}

static Observation *observe(const Test *test, const CommandRun *run)
{
    const StepOutput *output = run->output;
    TestEnding ending = output->status ? ending_of_process(output->status) : NO_ENDING;
    g_autoptr(Excerpt) text = excerpt_from_text(output->text, strlen(output->text));
    g_autoptr(GtestCases) cases = gtest_read(text, ending);

    g_auto(GStrv) ran = names_of_cases(cases, output->text);
    g_autofree char *counterpart = counterpart_among(run->bench, test, ran);
    const Failure *failed = choose_failure(run->bench, cases, test, counterpart);
    if (failed && output->timed_out && failed == cases->failures->pdata[cases->failures->len - 1])
        return observation_timed_out(bench_run_limit(run->bench, test), output->text);
    if (failed)
        return observation_failed(failure_copy(failed), output->text);
    if (output->status && !cases->failures->len)
        return observe_failure_outside(output, text, cases);
    if (has_passed(test, run, cases, counterpart))
        return observe_pass(test, output, run->report_path);
    g_autofree char *why_skipped = gtest_skip_reason(output->text);
    if ((why_skipped || text_has(output->text, "[  SKIPPED ]")) &&
        may_be_skipped(run->bench, test, output->text))
        return observation_skipped(output->text, "googletest", why_skipped);
    ARRAY_EACH (Failure, failure, cases->failures)
        if (!is_asked_for(run->bench, test, failure->what.test_case))
            return observation_not_run(output->text, "it did not run, and %s failed before it",
                                       failure->what.test_case);
    if (cases->failures->len)
        return observation_not_run(
            output->text, "it ran only with other parameters, and failed with one of those");
    return observation_not_found(
        output->text,
        "the filter matched no googletest case; it may have been renamed, disabled or removed");
}

static GStrv command_of(const Bench *bench, const Test *test, const char *program,
                        const char *filter)
{
    GStrv argv = g_strdupv(WORDS(program));
    strv_addf(&argv, "--gtest_filter=%s", filter);
    if (text_has(filter, "DISABLED_"))
        strv_add(&argv, "--gtest_also_run_disabled_tests");
    if (test->ci_run.seed) {
        strv_add(&argv, "--gtest_shuffle");
        strv_addf(&argv, "--gtest_random_seed=%" G_GINT64_FORMAT, test->ci_run.seed);
    }
    g_auto(GStrv) arguments = bench_substitute(bench, test->arguments);
    strv_extend(&argv, arguments);
    return argv;
}

/* Earlier cases run in the case's own process, where they can leave it some state. */
static char *filter_with_earlier(const char *filter, const Repeats *repeats)
{
    g_auto(GStrv) filters = NULL;
    STRV_EACH (name, repeats->after)
        strv_take(&filters, case_without_device(*name));
    strv_add(&filters, filter);
    return strv_join(":", filters);
}

static char *directory_of(const BuildTree *tree, const Test *test, const char *program)
{
    if (test->directory)
        return build_tree_fill_placeholders(tree, test->directory);
    return g_path_get_dirname(program);
}

/* Passes observations on, after seeing what became of the earlier cases. */
typedef struct {
    const Observer *next;
    const Bench *bench;
    char *const *earlier; /* These cases were to run before it, in its process. */
} EarlierCases;

static void review_earlier_cases(const EarlierCases *cases, const Test *test, Observation *seen)
{
    guint started = 0;
    g_autofree char *last = NULL;
    Match match;
    for (const char *at = seen->output; pattern_match(CASE_STARTS, at, &match);
         at = match_rest(&match)) {
        text_take(&last, match_group(&match, 1));
        started++;
    }
    if (seen->outcome == OUTCOME_PASSED && started <= strv_count(cases->earlier))
        bench_doubt_neighbours(cases->bench, test);

    bool hung = seen->outcome == OUTCOME_FAILED && seen->failure->fault.kind == KIND_TIMEOUT;
    if (!hung || is_asked_for(cases->bench, test, last))
        return;
    observation_withdraw(seen, g_strdup_printf("its neighbour %s hung", last));
}

static bool record_after_earlier(const Test *test, Observation *seen, void *data)
{
    const EarlierCases *cases = data;
    if (cases->earlier)
        review_earlier_cases(cases, test, seen);
    return cases->next->record(test, seen, cases->next->data);
}

static void note_that_it_runs_alone(Notes *notes, const Test *test)
{
    if (test_id(test->name).under_lit)
        return;
    if (test->directory)
        notes_add(notes, "googletest cases run alone here");
    else
        notes_add(notes, "googletest cases run alone here, in their binary's directory");
}

static bool skip(const Test *test, const Observer *observer, const char *reason)
{
    observer->record(test, observation_not_run(NULL, "%s", reason), observer->data);
    return true;
}

static bool run_hung_shard(const Bench *bench, const Test *test, const Repeats *repeats,
                           const Observer *observer, GError **error)
{
    g_auto(GtestBinary) binary = gtest_binary_find(bench, test->program, "*");
    if (!binary.path || binary.doubt)
        return skip(test, observer, "not found: this build lacks the shard's googletest binary");
    return gtest_shard_run(bench, test, binary.path, repeats, observer, error);
}

static bool run_case(const Bench *bench, const Test *test, const Repeats *repeats,
                     const Observer *observer, Lineup *lineup, GError **error)
{
    if (gtest_shard_hung(bench, test))
        return run_hung_shard(bench, test, repeats, observer, error);
    if (!test->test_case && test_id(test->name).under_lit)
        return skip(test, observer,
                    "CI's log names a shard, not its failing case; give the case with --test");
    g_autofree char *filter = filter_of(bench, test);
    g_auto(GtestBinary) binary = gtest_binary_find(bench, test->program, filter);
    if (!binary.path) {
        observer->record(test,
                         observation_not_found(NULL, "no googletest binary of this build has it"),
                         observer->data);
        return true;
    }

    if (binary.doubt)
        notes_doubt(bench->context->notes, test, "%s", binary.doubt);
    const BuildTree *tree = bench->build->tree;
    g_autofree char *directory = directory_of(tree, test, binary.path);
    if (!exec_make_directory(bench->context->exec, directory, error))
        return false;
    if (!repeats->after)
        note_that_it_runs_alone(bench->context->notes, test);
    if (!is_whole_binary(test))
        bench_offer_rung(bench, test, RUNG_BINARY);
    if (!gtest_earlier_write(bench, test, binary.path, filter, error))
        return false;

    g_autofree char *whole_filter = filter_with_earlier(filter, repeats);
    Repeats in_one_process = *repeats;
    in_one_process.after = NULL;
    g_auto(GStrv) argv = command_of(bench, test, binary.path, whole_filter);
    TestCommand command = {.argv = argv,
                           .report_prefix = REPORT_PREFIX,
                           .directory = directory,
                           .timeout = (double)bench_run_limit(bench, test),
                           .observe = observe,
                           .neighbour = command_of,
                           .sign_of_running = CASE_STARTS};
    if (lineup_take(lineup, test, &command))
        return true;
    Observer reviewing = {record_after_earlier,
                          .data = &(EarlierCases){observer, bench, repeats->after}};
    if (!repeat_command(bench, test, &command, &in_one_process, &reviewing, error))
        return false;
    return bench_visit_command(bench, observer, directory, argv, error);
}

static bool run_each_alone(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                           const Observer *observer, GError **error)
{
    g_autoptr(Lineup) lineup = lineup_new(bench, tests, repeats, observer);
    ARRAY_EACH (Test, test, tests)
        if (!run_case(bench, test, repeats, observer, lineup, error))
            return false;
    return lineup_run(lineup, error);
}

static GStrv list_cases(const Bench *bench, const Test *test, const char *binary)
{
    g_auto(GStrv) argv = command_of(bench, test, binary, "*");
    strv_add(&argv, "--gtest_list_tests");
    g_autofree char *directory = directory_of(bench->build->tree, test, binary);
    g_autofree char *listing = bench_query(bench, argv, directory);
    return cases_listed_in(text_or(listing, ""));
}

/* Cases are dealt out to shards by their number, so a case's shard here may not be CI's. A change
 * that adds a case moves the others too, and is therefore tested with the whole binary. */
static GStrv variables_of_shard(const Bench *bench, const Test *test, const char *binary)
{
    const Overrides *overrides = bench->context->task->overrides;
    if (test->shards < 2 || overrides_name_a_tree(overrides))
        return NULL;
    g_auto(GStrv) cases = list_cases(bench, test, binary);
    g_autofree char *counterpart = counterpart_among(bench, test, cases);
    GStrv variables = NULL;
    for (guint place = 0; counterpart && cases[place] && !variables; place++) {
        if (!text_equal(cases[place], counterpart))
            continue;
        strv_addf(&variables, "GTEST_TOTAL_SHARDS=%" G_GINT64_FORMAT, test->shards);
        strv_addf(&variables, "GTEST_SHARD_INDEX=%" G_GINT64_FORMAT, place % test->shards);
    }
    return variables;
}

/* The cases have all run in one process in CI. */
static bool run_with_binary(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                            const Observer *observer, GError **error)
{
    const Test *first = tests->pdata[0];
    g_autofree char *filter = filter_of(bench, first);
    g_auto(GtestBinary) binary = gtest_binary_find(bench, first->program, filter);
    if (!binary.path || binary.doubt || gtest_shard_hung(bench, first) ||
        repeats_neighbours(repeats) || (!first->test_case && test_id(first->name).under_lit))
        return run_each_alone(bench, tests, repeats, observer, error);
    g_autofree char *directory = directory_of(bench->build->tree, first, binary.path);
    if (!exec_make_directory(bench->context->exec, directory, error))
        return false;

    const char *chosen = first->in_ci == IN_CI_UNSEEN ? NULL : first->ci_run.filter;
    chosen = text_or(chosen, map_get(bench->placement->variables, "GTEST_FILTER"));
    g_auto(GStrv) argv = command_of(bench, first, binary.path, text_or(chosen, "*"));
    g_auto(GStrv) variables = variables_of_shard(bench, first, binary.path);
    TestCommand command = {.argv = argv,
                           .report_prefix = REPORT_PREFIX,
                           .directory = directory,
                           .variables = variables,
                           .timeout = (double)bench_run_limit(bench, first),
                           .runs_others = true,
                           .observe = observe};
    if (!repeat_command_for_all(bench, tests, &command, repeats, observer, error))
        return false;
    return bench_visit_command(bench, observer, directory, argv, error);
}

static bool share_a_process(const Test *a, const Test *b)
{
    return a->program && text_equal(a->program, b->program) && a->shards < 2 && b->shards < 2 &&
           strv_equal(a->arguments, b->arguments) && a->ci_run.seed == b->ci_run.seed &&
           text_equal(a->ci_run.filter, b->ci_run.filter) && a->in_ci == b->in_ci;
}

static bool run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    if (bench_rung(bench) < RUNG_BINARY)
        return run_each_alone(bench, tests, repeats, observer, error);
    g_autoptr(GPtrArray) groups = tests_group(tests, share_a_process);
    ARRAY_EACH (GPtrArray, group, groups)
        if (!run_with_binary(bench, group, repeats, observer, error))
            return false;
    return true;
}

/* The binary that could list its cases is not built yet, but the name of each is a word of some
 * source file. */
static bool may_have(Executor *exec, const BuildTree *tree, const Test *test)
{
    g_autofree char *word = pattern_capture("\\w\\.(\\w+)(?:/|$)", case_of(test));
    if (!word)
        return true;
    Step step = {.label = "search",
                 .argv = WORDS("grep", "-rqwF", "--", word, tree->sources, tree->directory)};
    g_autoptr(StepOutput) search = exec_run(exec, &step, NULL);
    return !search || search->status != 1;
}

static GStrv list_beside(const Bench *bench, const Test *test)
{
    g_autofree char *filter = case_without_device(case_of(test));
    g_auto(GtestBinary) binary = gtest_binary_find(bench, test->program, filter);
    if (!binary.path)
        return NULL;
    return list_cases(bench, test, binary.path);
}

const RunnerMethods gtest_runner = {RUNNER_GTEST, add_targets, run, .may_have = may_have,
                                    .list_beside = list_beside};
