#include "runner/ci_steps.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "output/catch2.h"
#include "runner/check_target.h"
#include "runner/ctest_report.h"

#define SLOWER_MACHINE 8
#define MOST_NARROWED 200

/* Returns the text between the first `start` and the next `end`, or NULL. */
static char *text_between(const char *text, const char *start, const char *end)
{
    const char *from = text ? strstr(text, start) : NULL;
    const char *to = from ? strstr(from += strlen(start), end) : NULL;
    return to ? g_strndup(from, (gsize)(to - from)) : NULL;
}

/* A script may start ctest in any way, so only ctest's own log has a passing test's output. */
static char *output_in_ctest_log(const Steps *steps, const char *name)
{
    g_auto(GStrv) logs = directory_find(steps->layout.root, "LastTest.log");
    g_autofree char *heading = g_strconcat(" Test: ", name, "\n", NULL);
    STRV_EACH (path, logs) {
        g_autofree char *text = file_read(*path, LIMIT_JSON_BYTES, NULL, NULL);
        g_autofree char *entry = text_between(text, heading, "<end of output>");
        Match start;
        if (pattern_match("(?m)^Output:\\n-+\\n", entry, &start))
            return g_utf8_make_valid(match_rest(&start), -1);
    }
    return NULL;
}

/* A step may run a test for Debug and then for Release, and CI's may have failed only the last. */
static bool passed_more_than_in_ci(const Test *test, const char *name, const StepOutcome *step)
{
    gint64 passes = 0;
    STRV_EACH (passed, step->log->passed)
        passes += text_equal(*passed, name);
    return passes > test->ci_run.passes;
}

/* Returns the line by which the driver is asked to confirm a Catch2 case, or NULL. */
static char *catch2_question(const Test *test)
{
    if (test_runner(test) != RUNNER_CATCH2 || !test->name || !test->program)
        return NULL;
    g_autofree char *filter = catch2_filter(test->name);
    return g_strdup_printf("%" G_GINT64_FORMAT "\t%s\t%s\n", test->ci_run.step,
                           text_basename(test->program), filter);
}

static bool catch2_is_confirmed(const Test *test, const StepOutcome *step)
{
    g_autofree char *question = catch2_question(test);
    g_autofree char *answer = g_strconcat("\ncirepro: passed: ", question, NULL);
    return question && text_has(step->text, answer);
}

/* Returns NULL unless the output names the test as passing. */
static Observation *observe_named_pass(const Bench *bench, const Test *test,
                                       const StepOutcome *step)
{
    const char *name = strv_has(step->log->passed, test->name) ? test->name : NULL;
    if (!name && test->test_case)
        name = case_counterpart(test->test_case, step->log->passed);
    if (!name || !passed_more_than_in_ci(test, name, step))
        return NULL;
    bool is_lit = test_id(name).under_lit;
    g_autofree char *start =
        g_strconcat(is_lit ? "PASS: " : "[ RUN      ] ", name, is_lit ? " (" : "\n", NULL);
    g_autofree char *output =
        text_between(step->text, start, is_lit ? "\n********************\n" : "[       OK ]");
    if (test_runner(test) == RUNNER_CTEST)
        text_take(&output, output_in_ctest_log(bench->build->steps, test->name));
    Observation *seen = observation_new(OUTCOME_PASSED, output);
    const Fault *expected = bench_expected(bench, test);
    if (test_runner(test) == RUNNER_CTEST && output)
        return ctest_read_inner_tests(expected, seen);
    if (expected->cases && !output)
        seen->doubt = g_strdup("nothing shows that the cases inside it ran");
    return seen;
}

/* A binary that failed outside its cases is never named as passing either. */
static bool is_the_step_itself(const Test *test)
{
    return !test->name || text_equal(test->test_case, EVERY_CASE) || test_phase(test) != PHASE_TEST;
}

/* ninja names a generated file by its whole path, and a recipe from the build tree's top. */
static Failure *failure_of_step(const Test *test, const Log *log)
{
    g_autofree char *ending = g_strconcat("/", test->name, NULL);
    ARRAY_EACH (Failure, failure, log->failures) {
        const char *name = failure->what.name;
        if (!text_equal(name, test->name) && !(name && g_str_has_suffix(name, ending)))
            continue;
        Failure *own = failure_copy(failure);
        text_set(&own->what.name, test->name);
        return own;
    }
    const Failure *of_build = steps_failure_of_build(log);
    if (of_build)
        return failure_copy(of_build);
    return !test->name && log->step_failures->len ? failure_copy(log->step_failures->pdata[0])
                                                  : NULL;
}

/* Whether what CI could not configure or build has been made here. */
static bool has_made(const Steps *steps, const Test *test, const StepOutcome *step)
{
    if (test_phase(test) == PHASE_CONFIGURE)
        return text_has(step->text, "\n-- Build files have been written to");
    if (test_phase(test) != PHASE_BUILD || !test->name)
        return false;
    g_auto(GStrv) paths = directory_find(steps->layout.root, text_basename(test->name));
    STRV_EACH (path, paths)
        if (g_str_has_suffix(*path, test->name) && g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return true;
    return false;
}

static Observation *observe_step_as_pass(const Bench *bench, const Test *test,
                                         const StepOutcome *step)
{
    const Context *context = bench->context;
    Observation *seen = observation_new(OUTCOME_PASSED, step->text);
    seen->status_only = !has_made(bench->build->steps, test, step);
    const char *signature = bench_expected(bench, test)->signature;
    g_autoptr(Log) as_failed = steps_read_as_failed(context, test->ci_run.step, step);
    ARRAY_EACH (Failure, failure, as_failed->failures)
        if (signature && text_equal(failure->fault.signature, signature))
            text_set(&seen->doubt, "it still printed CI's error");
    return seen;
}

static Observation *observe_unnamed(const Bench *bench, const Test *test, const CommandRun *run,
                                    const StepOutcome *step)
{
    const Steps *steps = bench->build->steps;
    if (!step->ended)
        return observation_not_run(step->text, "CI's step took too long here (see --timeout)");
    if (step->status == 0 && is_the_step_itself(test))
        return observe_step_as_pass(bench, test, step);
    if (step->status == 0 && catch2_is_confirmed(test, step))
        return observation_new(OUTCOME_PASSED, NULL);
    if (step->status == 0)
        return observation_not_found(step->text, "CI's step passed without naming it");
    if (steps->trouble)
        return observation_not_run(step->text, "%s", steps->trouble);
    StepOutput own = {.text = step->text, .log_path = run->output->log_path};
    g_autofree char *complaint = step_complaint(&own);
    return observation_not_run(step->text, "CI's step ended here before it: %s", complaint);
}

/* What the narrowed run showed of each test. */
typedef GHashTable Findings;

/* lit and ctest go on after a failure, and may not name every pass. */
static bool ran_all_tests(const StepOutcome *step)
{
    ARRAY_EACH (Failure, failure, step->log->failures)
        if (test_runner(&failure->what) == RUNNER_CTEST || test_id(failure->what.name).under_lit)
            return step->ended;
    return step->ended && step->status == 0;
}

/* A command that CI never reached may be one that this machine lacks, but a broken build is not. */
static Observation *weigh_rest_of_step(const Context *context, const StepOutcome *step,
                                       Observation *pass)
{
    const Failure *of_build = steps_failure_of_build(step->log);
    g_autofree char *last = text_last_lines(step->text, 1);
    if (step->status && of_build) {
        g_autofree char *quote = failure_quote(of_build);
        text_take(&pass->doubt, g_strconcat("the build broke later in its step: ", quote, NULL));
    } else if (step->status && !ran_all_tests(step)) {
        notes_add(context->notes, "CI's step then failed here: %.200s", g_strstrip(last));
    }
    return pass;
}

/* The tests' command may begin with steps that passed in CI. */
static void doubt_earlier_steps(const Context *context, const Test *test, const char *output)
{
    const GPtrArray *list = context->task->recipe->steps.list;
    g_auto(GStrv) failed = pattern_all("(?m)^cirepro: step (\\d{1,3}) ended with [1-9]", output, 1);
    STRV_EACH (word, failed) {
        gint64 number = g_ascii_strtoll(*word, NULL, 10);
        const JobStep *step = number && number < test->ci_run.step ? list->pdata[number - 1] : NULL;
        g_autofree char *title = step && !step->failed ? job_step_title(step) : NULL;
        if (title)
            notes_doubt(context->notes, test, "CI's step `%s` fails here", title);
    }
}

static Observation *observe(const Test *test, const CommandRun *run)
{
    const Bench *bench = run->bench;
    const Context *context = bench->context;
    Steps *steps = bench->build->steps;
    g_auto(StepOutcome) step = steps_read_outcome(context, test->ci_run.step, run->output->text);
    steps_doubt_skipped(context, steps);
    if (step.log->compiler.id && !steps->compiler->id) {
        schema_assign(&compiler_schema, steps->compiler, &step.log->compiler);
        compiler_compare(context, steps->compiler, NULL);
    }

    doubt_earlier_steps(context, test, run->output->text);
    /* A script may skip its work. A failure here shows that it does not, unless it is edited. */
    if (is_the_step_itself(test) && (step.status || !has_made(steps, test, &step)))
        notes_doubt(context->notes, test, "only its step's exit status shows that it ran");
    g_autofree char *stale = steps_stale_value(context, steps, test->ci_run.step);
    if (stale && steps->changed && !test->name && step.status)
        return observation_not_run(step.text, "its step fails, but %s", stale);

    const Failure *own = check_target_find_failure(bench, step.log->failures, test);
    if (own && !step.ended && !own->fault.signature &&
        own == step.log->failures->pdata[step.log->failures->len - 1])
        return observation_timed_out(bench_time_limit(bench, test), step.text);
    if (own)
        return observation_failed(failure_copy(own), step.text);

    Observation *pass = is_the_step_itself(test) ? NULL : observe_named_pass(bench, test, &step);
    const Observation *alone = run->data ? g_hash_table_lookup((Findings *)run->data, test) : NULL;
    if (alone && alone->outcome == OUTCOME_PASSED &&
        (pass ? !pass->output : ran_all_tests(&step))) {
        g_clear_pointer(&pass, observation_free);
        pass = observation_new(OUTCOME_PASSED, alone->output);
        pass->doubt = g_strdup(alone->doubt);
    }
    if (pass)
        return weigh_rest_of_step(context, &step, pass);
    Failure *of_step = step.status ? failure_of_step(test, step.log) : NULL;
    if (of_step)
        return observation_failed(of_step, step.text);
    return observe_unnamed(bench, test, run, &step);
}

/* This escapes for Python and for CMake alike. */
static void add_alternative(GStrv *variables, const char *name, const char *text)
{
    g_autofree char *escaped = pattern_replace("[][^$.|?*+(){}\\\\]", text, "\\$0");
    const char *before = map_get(*variables, name);
    g_autofree char *joined =
        g_strconcat(text_or(before, ""), before ? "|^" : "^", escaped, "$", NULL);
    map_set(variables, name, joined);
}

/* Each only narrows what CI's command chooses. Returns NULL if a test cannot be singled out. */
static GStrv narrowing_variables(const GPtrArray *tests)
{
    g_auto(GStrv) variables = NULL;
    g_auto(GStrv) cases = NULL;
    ARRAY_EACH (Test, test, tests) {
        if (is_the_step_itself(test) || tests->len > MOST_NARROWED || test_id(test->name).shards)
            return NULL;
        if (test_runner(test) == RUNNER_CTEST)
            add_alternative(&variables, "CIREPRO_CTEST", test->name);
        else if (test_runner(test) == RUNNER_LIT)
            add_alternative(&variables, "LIT_FILTER", test->name);
        else if (test->test_case && !test_id(test->name).under_lit)
            strv_take(&cases, case_without_device(test->test_case));
        else
            return NULL;
    }
    g_autofree char *filter = strv_join(":", cases);
    if (cases)
        map_set(&variables, "GTEST_FILTER", filter);
    return g_steal_pointer(&variables);
}

static gint64 time_limit(const Bench *bench, const GPtrArray *tests)
{
    const Task *task = bench->context->task;
    if (task->overrides->timeout > 0)
        return bench_time_limit(bench, tests->pdata[0]);
    gint64 limit = DEFAULT_TEST_SECONDS;
    STRV_EACH (number, bench->build->steps->rest) {
        const JobStep *step =
            task->recipe->steps.list->pdata[g_ascii_strtoll(*number, NULL, 10) - 1];
        limit += SLOWER_MACHINE * MIN(step->seconds, G_MAXINT);
    }
    return limit;
}

static bool run_steps(const Bench *bench, const GPtrArray *tests, char *const *narrowing,
                      const Findings *findings, const Repeats *repeats, const Observer *observer,
                      GError **error)
{
    const Steps *steps = bench->build->steps;
    g_auto(GStrv) argv = steps_command(steps, steps->rest);
    g_auto(GStrv) variables = steps_variables(bench->context, steps, bench->placement->variables);
    map_merge(&variables, narrowing);
    map_set(&variables, "CIREPRO_REPEATED", "1");
    g_autoptr(GString) questions = g_string_new(NULL);
    for (guint i = 0; i < MIN(tests->len, MOST_NARROWED); i++) {
        g_autofree char *question = catch2_question(tests->pdata[i]);
        g_string_append(questions, text_or(question, ""));
    }
    if (questions->len)
        map_set(&variables, "CIREPRO_CATCH2", questions->str);
    TestCommand command = {.argv = argv,
                           .directory = steps->workspace->sources,
                           .variables = variables,
                           .timeout = (double)time_limit(bench, tests),
                           .may_download = true,
                           .runs_others = true,
                           .observe = observe,
                           .observe_data = findings};
    return repeat_command_for_all(bench, tests, &command, repeats, observer, error);
}

static bool keep_finding(const Test *test, Observation *seen, void *findings)
{
    g_hash_table_insert(findings, (gpointer)test, seen);
    return false;
}

/* A control only has to show that this machine can run it. */
static bool narrow_run_answers(const Bench *bench, const GPtrArray *tests, Findings *findings)
{
    ARRAY_EACH (Test, test, tests) {
        const Failure *expected = task_failure_of(bench->context->task, test);
        if (!expected)
            continue;
        Judgement judgement = verdict_judge(expected, g_hash_table_lookup(findings, test));
        g_free(judgement.reason);
        if (judgement.verdict != VERDICT_REPRODUCED)
            return false;
    }
    return true;
}

bool ci_steps_run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                  const Observer *observer, GError **error)
{
    if (repeats->copies > 1)
        return fail(error, ERROR_UNANSWERED, "copies of CI's steps would share their files");
    g_auto(GStrv) narrowing = narrowing_variables(tests);
    if (!narrowing || bench->context->task->overrides->mode.unnarrowed ||
        exec_is_dry(bench->context->exec))
        return run_steps(bench, tests, NULL, NULL, repeats, observer, error);

    g_autoptr(GHashTable) findings = g_hash_table_new_full(NULL, NULL, NULL, observation_free);
    Observer keeper = {keep_finding, .data = findings};
    if (!run_steps(bench, tests, narrowing, NULL, RUN_ONCE, &keeper, error))
        return false;
    if (!narrow_run_answers(bench, tests, findings))
        return run_steps(bench, tests, NULL, findings, repeats, observer, error);

    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    ARRAY_EACH (Test, test, tests) {
        void *seen = NULL;
        g_hash_table_steal_extended(findings, test, NULL, &seen);
        if (observer->record(test, seen, observer->data))
            g_ptr_array_add(wanted, test);
    }
    Repeats rest = *repeats;
    return !wanted->len || !--rest.runs ||
           run_steps(bench, wanted, narrowing, NULL, &rest, observer, error);
}
