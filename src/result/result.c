#include "result/result.h"

#include "base/files.h"
#include "base/text.h"
#include "output/inner_cases.h"
#include "result/rate.h"

static const Field overlay_fields[] = {
    {FIELD(Overlay, parts, FIELD_WORDS)},
    {FIELD(Overlay, targets, FIELD_WORDS)},
    {FIELD(Overlay, libraries, FIELD_WORDS)},
    {FIELD(Overlay, edited, FIELD_WORDS)},
    {FIELD(Overlay, loaded, FIELD_WORDS)},
    {FIELD(Overlay, base, FIELD_TEXT)},
    {FIELD(Overlay, base_commit, FIELD_TEXT)},
    {FIELD(Overlay, other_compiler, FIELD_BOOL)},
    {FIELD(Overlay, differs, FIELD_WORDS)},
    {FIELD(Overlay, steps, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Overlay, whole_steps, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Overlay, whole_seconds, FIELD_REAL)},
    {0},
};
SCHEMA_DEFINE(Overlay, overlay, overlay_fields, 0);

static const Field case_row_fields[] = {
    {FIELD(CaseRow, name, FIELD_TEXT), .required = true},
    {FIELD(CaseRow, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names), .required = true},
    {0},
};
SCHEMA_DEFINE(CaseRow, case_row, case_row_fields, 0);

static void add_rows(GPtrArray *rows, char *const *names, Verdict verdict)
{
    STRV_EACH (name, names) {
        CaseRow *row = case_row_new();
        row->name = g_strdup(*name);
        row->verdict = verdict;
        g_ptr_array_add(rows, row);
    }
}

/* A case that does not fail here may have been skipped, or have come after one that died. */
static void add_cases_that_did_not_fail(GPtrArray *rows, char *const *names,
                                        const Observation *seen)
{
    if (seen->failure && fault_died(&seen->failure->fault)) {
        add_rows(rows, names, VERDICT_INCONCLUSIVE);
        return;
    }
    g_auto(GStrv) skipped = cases_skipped_in(seen->output);
    g_auto(CaseOverlap) overlap = cases_overlap(names, skipped);
    add_rows(rows, overlap.shared, VERDICT_INCONCLUSIVE);
    add_rows(rows, overlap.only_first, VERDICT_NOT_REPRODUCED);
}

/* Replaces the rows with those of one run, whose verdict as a whole is given. */
static void case_rows_fill(GPtrArray *rows, const Fault *ci, const Observation *seen, Verdict whole)
{
    g_ptr_array_set_size(rows, 0);
    if (!ci->cases || whole == VERDICT_INCONCLUSIVE)
        return;
    const Failure *here = seen->failure ? seen->failure : &(Failure){0};
    if (seen->failure && !here->fault.cases)
        return;

    g_auto(CaseOverlap) overlap = cases_in_common(ci, &here->fault, seen->same_tree);
    /* Where the test as a whole failed in another way, so may the cases that fail on both sides. */
    add_rows(rows, overlap.shared, whole);
    add_rows(rows, overlap.only_second, VERDICT_DIFFERENT);
    add_cases_that_did_not_fail(rows, overlap.only_first, seen);
}

#define KEPT_OUTPUT_LINES 60
#define KEPT_OUTPUT_CHARS 16000

const char *const row_names[ROW_COUNT] = {
    [ROW_COMMIT] = "commit",
    [ROW_DEVICE] = "device",
    [ROW_ADAPTER] = "adapter",
    [ROW_DRIVER] = "driver",
    [ROW_TOOLCHAIN] = "toolchain",
    [ROW_COMPILER] = "compiler",
    [ROW_OPTIONS] = "options",
    [ROW_OS] = "os",
    [ROW_TESTS] = "tests",
    [ROW_IMAGE] = "image",
    [ROW_BINARIES] = "test-binaries",
    [ROW_ZSTD] = "zstd",
    [ROW_WERROR] = "-Werror",
    [ROW_DROPPED] = "dropped",
};

static const Field proof_fields[] = {
    {FIELD(Proof, runs, FIELD_COUNT)},
    {FIELD(Proof, reproductions, FIELD_COUNT)},
    {FIELD(Proof, place, FIELD_TEXT)},
    {FIELD(Proof, earlier, FIELD_BOOL)},
    {FIELD(Proof, edited_tests, FIELD_WORDS)},
    {FIELD(Proof, breaks, FIELD_WORDS)},
    {0},
};
static const Schema proof_schema = {"proof", sizeof(Proof), NULL, proof_fields, 0};

static const Field test_result_fields[] = {
    {FIELD(TestResult, test, FIELD_TEXT)},
    {FIELD(TestResult, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names), .required = true},
    {FIELD(TestResult, match, FIELD_ENUM), FIELD_NAMES(likeness_names)},
    {FIELD(TestResult, reason, FIELD_TEXT)},
    {FIELD(TestResult, runs, FIELD_COUNT)},
    {FIELD(TestResult, reproductions, FIELD_COUNT)},
    {FIELD(TestResult, other_failures, FIELD_COUNT)},
    {FIELD(TestResult, doubts, FIELD_WORDS)},
    {FIELD(TestResult, doubted_passes, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(TestResult, next_rung, FIELD_ENUM), FIELD_NAMES(rung_names)},
    {FIELD(TestResult, expected, FIELD_OBJECT), .schema = &failure_schema},
    {FIELD(TestResult, observed, FIELD_OBJECT), .schema = &failure_schema},
    {FIELD(TestResult, device, FIELD_TEXT)},
    {FIELD(TestResult, passed, FIELD_BOOL)},
    {FIELD(TestResult, status_only, FIELD_BOOL)},
    {FIELD(TestResult, prints_fault, FIELD_BOOL)},
    {FIELD(TestResult, skip, FIELD_TEXT)},
    {FIELD(TestResult, other_command, FIELD_TEXT)},
    {FIELD(TestResult, failed_control, FIELD_TEXT)},
    {FIELD(TestResult, proof, FIELD_OBJECT), .schema = &proof_schema},
    {FIELD(TestResult, cases, FIELD_LIST), .schema = &case_row_schema},
    {FIELD(TestResult, output, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(TestResult, test_result, test_result_fields, 0);

static const Field difference_fields[] = {
    {FIELD(Difference, factor, FIELD_TEXT), .required = true},
    {FIELD(Difference, ci, FIELD_TEXT)},
    {FIELD(Difference, local, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Difference, difference, difference_fields, 0);

const char *const baseline_finding_names[BASELINE_COUNT] = {
    [BASELINE_INCONCLUSIVE] = "inconclusive",       [BASELINE_INTRODUCED_HERE] = "introduced-here",
    [BASELINE_ALREADY_FAILING] = "already-failing", [BASELINE_FLAKY_ON_BOTH] = "flaky-on-both",
    [BASELINE_FIXED_HERE] = "fixed-here",
};

static const Field baseline_fields[] = {
    {FIELD(Baseline, commit, FIELD_TEXT)},
    {FIELD(Baseline, finding, FIELD_ENUM), FIELD_NAMES(baseline_finding_names)},
    {FIELD(Baseline, reason, FIELD_TEXT)},
    {FIELD(Baseline, runs, FIELD_COUNT)},
    {FIELD(Baseline, reproductions, FIELD_COUNT)},
    {0},
};
static const Schema baseline_schema = {"baseline", sizeof(Baseline), NULL, baseline_fields, 0};

static const Field result_fields[] = {
    {FIELD(Result, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names), .required = true},
    {FIELD(Result, match, FIELD_ENUM), FIELD_NAMES(likeness_names)},
    {FIELD(Result, reason, FIELD_TEXT)},
    {FIELD(Result, runs, FIELD_COUNT)},
    {FIELD(Result, reproductions, FIELD_COUNT)},
    {FIELD(Result, rate_low, FIELD_REAL)},
    {FIELD(Result, rate_high, FIELD_REAL)},
    {FIELD(Result, runs_to_trust_fix, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Result, tests, FIELD_LIST), .schema = &test_result_schema},
    {FIELD(Result, setup, FIELD_LIST), .schema = &difference_schema},
    {FIELD(Result, differences, FIELD_LIST), .schema = &difference_schema},
    {FIELD(Result, notes, FIELD_WORDS)},
    {FIELD(Result, rung, FIELD_ENUM), FIELD_NAMES(rung_names)},
    {FIELD(Result, failed_in_rung, FIELD_WORDS)},
    {FIELD(Result, ran_rest, FIELD_BOOL)},
    {FIELD(Result, prebuilt, FIELD_BOOL)},
    {FIELD(Result, overlay, FIELD_OBJECT), .schema = &overlay_schema},
    {FIELD(Result, unbuilt, FIELD_WORDS)},
    {FIELD(Result, baseline, FIELD_OBJECT), .schema = &baseline_schema},
    {FIELD(Result, factors, FIELD_MAP)},
    {FIELD(Result, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Result, ci_device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Result, devices, FIELD_WORDS)},
    {FIELD(Result, repository, FIELD_TEXT)},
    {FIELD(Result, commit, FIELD_TEXT)},
    {FIELD(Result, tree, FIELD_TEXT)},
    {FIELD(Result, changed, FIELD_BOOL)},
    {FIELD(Result, earlier, FIELD_BOOL)},
    {FIELD(Result, origin, FIELD_TEXT)},
    {FIELD(Result, recipe, FIELD_TEXT)},
    {FIELD(Result, recipe_as_run, FIELD_TEXT)},
    {FIELD(Result, recipe_id, FIELD_TEXT)},
    {FIELD(Result, sandbox, FIELD_TEXT)},
    {FIELD(Result, host, FIELD_TEXT)},
    {FIELD(Result, date, FIELD_TEXT)},
    {FIELD(Result, directory, FIELD_TEXT)},
    {FIELD(Result, typed, FIELD_WORDS)},
    {FIELD(Result, seconds, FIELD_REAL)},
    {0},
};
SCHEMA_DEFINE(Result, result, result_fields, 1);

Result *result_start(const Recipe *recipe, const GPtrArray *failures)
{
    Result *result = result_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    result->date = g_date_time_format(now, "%FT%TZ");
    result->host = g_strdup(g_get_host_name());
    result->repository = g_strdup(recipe->source.repository);
    result->origin = g_strdup(recipe->origin);
    result->recipe = recipe_dump(recipe);
    result->recipe_id = recipe_identity(recipe);
    device_complete(&result->ci_device, &recipe->device);
    ARRAY_EACH (Failure, failure, failures) {
        TestResult *test = test_result_new();
        test->test = g_strdup(failure->what.name);
        schema_assign(&failure_schema, &test->expected, failure);
        g_ptr_array_add(result->tests, test);
    }
    return result;
}

Result *result_unanswered(const Recipe *recipe, const char *reason)
{
    Result *result = result_start(recipe, recipe->failures);
    g_autoptr(Observation) seen = observation_not_run(NULL, "%s", reason);
    ARRAY_EACH (TestResult, test, result->tests)
        test_result_add(test, seen);
    result_conclude(result);
    if (!result->tests->len)
        result->reason = g_strdup(reason);
    return result;
}

static bool decides(Verdict verdict, Likeness match, const TestResult *so_far)
{
    return verdict_outranks(verdict, so_far->verdict) ||
           (verdict == so_far->verdict && match > so_far->match);
}

static void keep_evidence(TestResult *test, const Observation *seen)
{
    const Failure *observed = &(Failure){0};
    if (seen->failure)
        observed = seen->failure;
    schema_assign(&failure_schema, &test->observed, observed);
    /* Of several errors, the one that matched is shown. */
    if (strv_has(observed->fault.also, test->expected.fault.signature))
        text_set(&test->observed.fault.signature, test->expected.fault.signature);
    case_rows_fill(test->cases, &test->expected.fault, seen, test->verdict);
    g_autofree char *end = text_last_lines(seen->output, KEPT_OUTPUT_LINES);
    text_take(&test->output, text_shorten(end, KEPT_OUTPUT_CHARS));
}

static void note_pass_or_skip(TestResult *test, const Observation *seen, Verdict verdict)
{
    test->passed |= seen->outcome == OUTCOME_PASSED || verdict == VERDICT_NOT_REPRODUCED;
    test->status_only |= seen->status_only;
    test->prints_fault |= verdict_pass_reads_as_failure(&test->expected.fault, seen);
    if (!test->skip && verdict == VERDICT_INCONCLUSIVE)
        test->skip = verdict_skip_reason(&test->expected.fault, seen);
    if (test->other_command || verdict != VERDICT_NOT_REPRODUCED)
        return;
    test->other_command = verdict_other_command(&test->expected, seen);
    if (test->other_command)
        strv_add_once(&test->doubts, test->other_command);
}

void test_result_add(TestResult *test, const Observation *seen)
{
    Judgement judgement = verdict_judge(&test->expected, seen);
    g_autofree char *reason = judgement.reason;
    note_pass_or_skip(test, seen, judgement.verdict);
    test->runs += judgement.verdict != VERDICT_INCONCLUSIVE;
    test->reproductions += judgement.verdict == VERDICT_REPRODUCED;
    test->other_failures += judgement.verdict == VERDICT_DIFFERENT;
    bool is_first = !test->output;
    if (!is_first && !decides(judgement.verdict, judgement.match, test))
        return;
    test->verdict = judgement.verdict;
    test->match = judgement.match;
    text_set(&test->reason, reason);
    keep_evidence(test, seen);
}

void test_result_withdraw(TestResult *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_take(&test->reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    test->verdict = VERDICT_INCONCLUSIVE;
    test->match = LIKENESS_NONE;
    test->runs = 0;
    test->reproductions = 0;
    test->other_failures = 0;
    test->doubted_passes = 0;
}

void test_result_doubt_difference(TestResult *test)
{
    if (test->verdict != VERDICT_DIFFERENT || !strv_count(test->doubts))
        return;
    g_autofree char *listed = strv_join("; ", test->doubts);
    g_autofree char *quote = failure_quote(&test->observed);
    text_take(&test->reason,
              g_strdup_printf("it fails in another way (%s), but %s", quote, listed));
    test->verdict = VERDICT_INCONCLUSIVE;
}

static void settle_difference(TestResult *test, char *const *settled)
{
    STRV_EACH (doubt, settled)
        strv_remove(test->doubts, *doubt);
    if (test->verdict != VERDICT_INCONCLUSIVE || strv_count(test->doubts))
        return;
    test->verdict = VERDICT_DIFFERENT;
    text_set(&test->reason, NULL);
}

void test_result_weigh_doubts(TestResult *test, char *const *settled)
{
    if (test->other_failures && !test->reproductions) {
        settle_difference(test, settled);
        return;
    }
    gint64 passes = test->doubted_passes;
    if (test->verdict == VERDICT_NOT_REPRODUCED)
        passes = test->runs;
    if (!passes)
        return;
    STRV_EACH (doubt, settled)
        strv_remove(test->doubts, *doubt);
    if (strv_count(test->doubts)) {
        g_autofree char *listed = strv_join("; ", test->doubts);
        test_result_withdraw(test, "it passed, but %s", listed);
        test->doubted_passes = passes;
    } else if (test->doubted_passes) {
        test->verdict = VERDICT_NOT_REPRODUCED;
        text_set(&test->reason, NULL);
        test->runs = passes;
        test->doubted_passes = 0;
    }
}

const Difference *result_row(const GPtrArray *rows, const char *factor)
{
    ARRAY_EACH (Difference, row, rows)
        if (text_equal(row->factor, factor))
            return row;
    return NULL;
}

const char *result_local_value(const Result *result, Row row)
{
    const Difference *found = result_row(result->setup, row_names[row]);
    if (!found)
        return NULL;
    return found->local;
}

bool result_differs(const Result *result, Row row)
{
    return result_row(result->differences, row_names[row]) != NULL;
}

bool result_save(const Result *result, GError **error)
{
    g_autofree char *path = path_join(result->directory, "result.json");
    return schema_save_json(&result_schema, result, path, error);
}

const TestResult *result_deciding_test(const Result *result)
{
    const TestResult *deciding = NULL;
    ARRAY_EACH (TestResult, test, result->tests)
        if (!deciding || decides(test->verdict, test->match, deciding))
            deciding = test;
    return deciding;
}

void result_conclude(Result *result)
{
    const TestResult *test = result_deciding_test(result);
    if (!test)
        return;
    result->verdict = test->verdict;
    result->match = test->match;
    text_set(&result->reason, test->reason);
    result->runs = test->runs;
    result->reproductions = test->reproductions;
    Interval rate = rate_interval(test->reproductions, test->runs);
    result->rate_low = rate.low;
    result->rate_high = rate.high;
    result->runs_to_trust_fix = test->reproductions && test->runs > 1
                                    ? rate_passes_to_trust_fix(test->reproductions, test->runs)
                                    : 0;
}
