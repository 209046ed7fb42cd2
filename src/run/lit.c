/* Runs lit tests, and takes their outcomes only from the result file. */
#include "base/interrupt.h"
#include "base/limits.h"
#include "log/command.h"
#include "log/lit_block.h"
#include "run/batch.h"
#include "run/gtest_report.h"
#include "run/lit_suite.h"

#define STARTUP_SECONDS 120 /* upstream's configuration compiles several probes */

static const unsigned char repeater[] = {
#include "run/lit_repeat.py.inc"
    0};

/* The tests of a batch that are in one suite. */
typedef struct {
    Run *run;
    Batch *batch;
    const LitSuite *suite;
    GPtrArray *tests;
    GPtrArray *reported; /* those with a result */
    GStrv unproven;      /* those whose googletest case is in no report as passed */
    char *last_command;
} Session;

static const char *path_in_suite(const TestResult *test)
{
    const char *mark = strstr(test->test, " :: ");
    return mark ? mark + strlen(" :: ") : test->test;
}

static Observation *observe(const char *name, const char *code, const char *text,
                            char **last_command)
{
    g_autoptr(Excerpt) block = excerpt_from_text(text, strlen(text));
    if (!*last_command)
        *last_command = lit_block_last_command(block);
    if (strv_has(WORDS("PASS", "FLAKYPASS", "FIXED"), code)) {
        Observation *seen = observation_new(OUTCOME_PASSED, text);
        seen->commands = lit_block_commands(block);
        seen->lists_commands = true;
        if (text_equal(code, "FLAKYPASS"))
            seen->doubt = g_strdup("only when lit tried it again");
        return seen;
    }
    if (text_equal(code, "XFAIL"))
        return observation_new(OUTCOME_EXPECTED_FAILURE, text);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(failure_free);
    if (strv_has(WORDS("FAIL", "TIMEOUT", "XPASS"), code))
        lit_block_read(block, code, name, 0, failures);
    if (failures->len)
        return observation_failed(g_ptr_array_steal_index(failures, 0), text);
    g_autofree char *why = text_last_lines(text, 1);
    return observation_not_run(text, "it is %s here%s%.300s", code, *why ? ": " : "", why);
}

static void record(Session *session, const json_t *entry)
{
    const char *name = json_text_at(entry, "name");
    ARRAY_EACH (TestResult, test, session->tests) {
        if (!text_equal(name, test->test) &&
            !text_equal(text_after(text_or(strstr(text_or(name, ""), " :: "), ""), " :: "),
                        test->test))
            continue;
        Observation *seen =
            observe(name, text_or(json_text_at(entry, "code"), "UNRESOLVED"),
                    text_or(json_text_at(entry, "output"), ""), &session->last_command);
        if (seen->outcome == OUTCOME_PASSED && strv_has(session->unproven, test->test))
            text_set_if_unknown(
                &seen->doubt,
                "googletest's report does not show the case that failed in CI passing");
        batch_record(session->run, session->batch, test, seen);
        if (!g_ptr_array_find(session->reported, test, NULL))
            g_ptr_array_add(session->reported, test);
    }
}

/* lit writes one value with a list of tests; the repeater, one value for each run. */
static void read_results(Session *session, const char *path)
{
    FILE *file = fopen(path, "re");
    for (json_t *value = NULL;
         file && (value = json_loadf(file, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL));
         json_decref(value)) {
        size_t index = 0;
        const json_t *entry = NULL;
        json_array_foreach (json_object_get(value, "tests"), index, entry)
            record(session, entry);
    }
    if (file)
        fclose(file);
}

static void record_missing(const Session *session, const StepOutput *output, gint64 limit)
{
    g_autofree char *complaint = pattern_capture("(?m)((?:fatal|error): .*)$", output->text);
    bool absent = !complaint || text_has(output->text, "contained no tests") ||
                  text_has(complaint, "did not discover");
    ARRAY_EACH (TestResult, test, session->tests) {
        bool reported = g_ptr_array_find(session->reported, test, NULL);
        Observation *seen = NULL;
        if (output->timed_out && session->tests->len == 1)
            seen = batch_timed_out(limit, output->text);
        else if (output->timed_out && !test->reproductions)
            seen = observation_not_run(output->text,
                                       "one of the tests hung; run them one at a time with --test");
        else if (!reported && absent && output->status >= 0)
            seen =
                observation_not_run(output->text, "not found: lit has no such test at this commit");
        else if (!reported)
            seen = observation_not_run(output->text, "lit stopped before it: %.300s (see %s)",
                                       text_or(complaint, "killed"), output->log_path);
        if (seen)
            batch_record(session->run, session->batch, test, seen);
    }
}

static bool add_repeater(const Session *session, const Repeats *repeats, const char *results,
                         GStrv *argv, GError **error)
{
    g_autofree char *path = path_join(session->run->directory, "lit_repeat.py");
    strv_extend(argv, WORDS(path, results));
    strv_addf(argv, "%" G_GINT64_FORMAT, repeats->runs);
    strv_addf(argv, "%" G_GINT64_FORMAT, repeats->copies);
    strv_addf(argv, "%" G_GINT64_FORMAT, repeats->enough);
    strv_addf(argv, "%.0f",
              repeats->deadline > 0 ? MAX(repeats->deadline - clock_seconds(), 1) : 0);
    bool compiler_at_fault = false;
    ARRAY_EACH (TestResult, test, session->tests)
        compiler_at_fault |=
            failure_breaks_build(&test->expected) || command_key_compiles(test->expected.command);
    strv_add(argv, compiler_at_fault ? "whole" : "split");
    g_auto(GStrv) names = NULL;
    STRV_EACH (entry, (session->batch->suite->standalone ? NULL : session->batch->variables))
        strv_take(&names, entry_name(*entry));
    strv_take(argv, strv_join(",", names));
    return file_write(path, (const char *)repeater, error);
}

/* What an earlier run built must not stand in for a command that no longer builds it. */
static bool add_test(const Session *session, const TestResult *test, GStrv *argv, GError **error)
{
    g_autofree char *path = path_join(session->suite->directory, path_in_suite(test));
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *outputs = path_join(directory, "Output");
    strv_add_once(argv, path);
    return session->run->plan || tree_remove(outputs, error);
}

/* lit shortens the output of a pass, so a binary inside a test is asked for its own report. */
static char *request_case_reports(const Session *session)
{
    bool any = false;
    ARRAY_EACH (TestResult, test, session->tests)
        any |= test->expected.test_case != NULL;
    if (!any || session->run->plan)
        return NULL;
    char *directory =
        g_strdup_printf("%s/%02d-cases/", session->run->directory, session->run->steps + 1);
    g_autofree char *output = g_strconcat("json:", directory, NULL);
    map_set(&session->batch->variables, "GTEST_OUTPUT", output);
    return directory;
}

static void read_case_reports(Session *session, const char *directory)
{
    g_auto(GStrv) reports = directory ? directory_glob(directory, "*.json") : NULL;
    ARRAY_EACH (TestResult, test, session->tests)
        if (test->expected.test_case && !gtest_report_shows_pass(reports, test->expected.test_case))
            strv_add(&session->unproven, test->test);
}

static bool run_session(Session *session, const Repeats *repeats, GError **error)
{
    Run *run = session->run;
    g_autofree char *results =
        g_strdup_printf("%s/%02d-results.json", run->directory, run->steps + 1);
    g_autofree char *case_reports = request_case_reports(session);
    /* lit scrubs the environment, and only the E2E suite has a parameter to restore it. */
    bool forwards = !session->batch->suite->standalone && session->batch->variables;
    bool repeated = (repeats->runs > 1 || forwards) && !run->plan;
    if (forwards && run->plan)
        plan_comment(run, "OPEN: the next step's variables are passed through lit to the tests");
    if (repeats->runs > 1 && run->plan)
        plan_comment(run, "the next step compiles once, and runs up to %" G_GINT64_FORMAT " times",
                     repeats->runs);
    g_auto(GStrv) argv = g_strdupv(WORDS("python3"));
    if (repeated && !add_repeater(session, repeats, results, &argv, error))
        return false;
    strv_extend(&argv, repeated ? WORDS(session->suite->lit, "-v")
                                : WORDS(session->suite->lit, "-v", "-o", results));
    STRV_EACH (param, session->suite->params)
        strv_extend(&argv, WORDS("--param", *param));

    gint64 limit = 0;
    ARRAY_EACH (TestResult, test, session->tests)
        limit = MAX(limit, batch_time_limit(run, test));
    g_autofree char *psutil =
        limit ? step_query(run, WORDS("python3", "-c", "import psutil")) : NULL;
    if (psutil)
        strv_addf(&argv, "--timeout=%" G_GINT64_FORMAT, limit);
    limit = limit ? limit : DEFAULT_TEST_SECONDS;
    ARRAY_EACH (TestResult, test, session->tests)
        if (!add_test(session, test, &argv, error))
            return false;

    g_auto(GStrv) variables = g_strdupv(run->recipe->job_environment);
    map_merge(&variables, session->batch->variables);
    /* Without psutil, lit cannot stop a test, and this limit is the only one. */
    double all_runs = (double)limit * (double)repeats->runs * session->tests->len + STARTUP_SECONDS;
    g_autoptr(StepOutput) output = step_run(run,
                                            &(Step){.label = "test",
                                                    .argv = argv,
                                                    .variables = variables,
                                                    .directory = session->suite->directory,
                                                    .timeout = all_runs},
                                            error);
    if (!output || run->plan)
        return output;
    read_case_reports(session, case_reports);
    read_results(session, results);
    record_missing(session, output, limit);

    g_autofree char *first =
        path_join(session->suite->directory, path_in_suite(session->tests->pdata[0]));
    g_autofree char *directory = g_path_get_dirname(first);
    return batch_visit(run, session->batch,
                       file_exists(directory) ? directory : session->suite->directory,
                       session->last_command, error);
}

static char *suite_name(const TestResult *test)
{
    return g_strndup(test->test,
                     MAX(path_in_suite(test) - test->test - (ptrdiff_t)strlen(" :: "), 0));
}

bool lit_run(Run *run, Batch *batch, const Repeats *repeats, GError **error)
{
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (TestResult, test, batch->tests) {
        g_autofree char *name = suite_name(test);
        strv_add_once(&names, name);
    }
    STRV_EACH (name, names) {
        g_autoptr(LitSuite) suite = lit_suite_open(run, batch, *name, error);
        g_autoptr(GPtrArray) tests = g_ptr_array_new();
        g_autoptr(GPtrArray) reported = g_ptr_array_new();
        ARRAY_EACH (TestResult, test, batch->tests) {
            g_autofree char *its = suite_name(test);
            if (text_equal(its, *name))
                g_ptr_array_add(tests, test);
        }
        Session session = {
            .run = run, .batch = batch, .suite = suite, .tests = tests, .reported = reported};
        bool ran = suite && run_session(&session, repeats, error);
        g_free(session.last_command);
        g_strfreev(session.unproven);
        if (!ran)
            return false;
    }
    return true;
}
