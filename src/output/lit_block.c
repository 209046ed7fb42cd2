#include "output/lit_block.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "failure/symptoms.h"
#include "output/gtest.h"
#include "output/inner_cases.h"
#include "output/intel_llvm.h"
#include "output/lit_transcript.h"
#include "output/passes.h"

#include <signal.h>

Failure *lit_failure_from_name(const char *code, const char *test, gint64 line)
{
    Failure *failure = failure_create(RUNNER_LIT, test, line);
    failure->fault.message =
        g_strdup_printf("%s: %.500s", text_or(code, "FAIL"), text_or(failure->what.name, ""));
    if (text_equal(code, "XPASS"))
        failure->fault.kind = KIND_UNEXPECTED_PASS;
    if (text_equal(code, "TIMEOUT"))
        failure_set_timeout(failure, 0);
    TestId id = test_id(test);
    if (id.program)
        test_set_runner(&failure->what, RUNNER_GTEST);
    failure->what.program = test_id_program(id);
    failure->what.test_case = test_id_case(id);
    test_name_read_device(test, &failure->what.device);
    return failure;
}

static bool is_of_shard(const Excerpt *block)
{
    const char *text = block->text->str;
    if (strstr(text, "RUN: at line"))
        return false;
    return strstr(text, "Script(shard):") || strstr(text, " --gtest_filter=");
}

static void add_case(const Failure *shard, Failure *failure, GPtrArray *failures)
{
    TestId id = test_id(shard->what.name);
    if (id.shards)
        text_take(&failure->what.name, test_id_case_of_shard(id, failure->what.test_case));
    else
        text_set(&failure->what.name, text_or(shard->what.name, failure->what.test_case));
    text_set_if_unknown(&failure->what.program, shard->what.program);
    if (!shard->what.test_case)
        failure->what.shards = id.shards;
    test_name_read_device(failure->what.test_case, &failure->what.device);
    if (shard->fault.kind == KIND_TIMEOUT && !failure->fault.signature)
        failure_set_timeout(failure, shard->what.timeout);
    g_ptr_array_add(failures, failure);
}

/* A shard that died is shown with all that its binary printed. */
static void read_printed_cases(const Excerpt *block, const LitTranscript *transcript,
                               const Failure *shard, GPtrArray *failures)
{
    g_autofree char *code = pattern_capture("\\nexit: (-?\\d+)\\n", block->text->str);
    g_autoptr(GtestCases) reader =
        gtest_read(transcript->output, code ? ending_from_code(code) : NO_ENDING);
    while (reader->failures->len) {
        Failure *failure = g_ptr_array_steal_index(reader->failures, 0);
        strv_replace(&failure->what.controls,
                     passes_closest(reader->passed, failure->what.test_case));
        add_case(shard, failure, failures);
    }
}

/* A shard that ended reports each failed case under its own "Script:". */
static void read_reported_cases(const Excerpt *block, const Failure *shard, GPtrArray *failures)
{
    static const char script[] = "([\\w.+-]+?)(?:\\.exe)? --gtest_filter=([\\w./]+)\\n";
    const char *report = block->text->str;
    Match match;
    while (pattern_match(script, report, &match)) {
        report = match_rest(&match);
        const char *end = text_or(strstr(report, "\nScript:\n"), strchr(report, '\0'));
        g_autoptr(Excerpt) output = excerpt_from_text(report, (size_t)(end - report));
        Failure *failure = failure_create(RUNNER_GTEST, NULL, 0);
        failure->what.program = match_group(&match, 1);
        failure->what.test_case = match_group(&match, 2);
        diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
        failure->fault.line = excerpt_line_at(block, report) + MAX(failure->fault.line - 1, 0);
        add_case(shard, failure, failures);
    }
}

/* Adds a failure for each case that the block shows failing, and returns whether there was one.
 * `shard` is the failure of the block as a whole, and gets the name of its program. */
static bool read_shard(const Excerpt *block, const LitTranscript *transcript, Failure *shard,
                       GPtrArray *failures)
{
    guint before = failures->len;
    shard->what.timeout = transcript->timeout;
    if (!shard->what.program)
        shard->what.program = pattern_capture(
            "(?:GTEST_SHARD_INDEX=\\d+|Script:\\n--\\n).*?([\\w.+-]+?)(?:\\.exe)?(?: --gtest|\\n)",
            block->text->str);
    read_printed_cases(block, transcript, shard, failures);
    if (failures->len == before)
        read_reported_cases(block, shard, failures);
    return failures->len > before;
}

/* FileCheck's report, which hides a program's output and quotes the test's source. */

#define SHORT_INPUT_LINES 2
#define SHORT_INPUT_CHARS 300

typedef struct {
    Excerpt *kept;
    enum { OUTSIDE, IN_REPORT, IN_DUMP } part;
} Unquoting;

static void read_dump_line(Unquoting *state, const Line *line)
{
    Match match;
    if (text_equal(line->text, ">>>>>>"))
        state->part = OUTSIDE;
    else if (pattern_match("^\\d+: *", line->text, &match))
        excerpt_add(state->kept, match_rest(&match), line->number);
}

static void read_outside_line(Unquoting *state, const Line *line)
{
    if (pattern_match("error: [\\w-]+: " FILECHECK_COMPLAINT, line->text, NULL))
        state->part = IN_REPORT;
    else if (!text_after(line->text, "FileCheck "))
        excerpt_add(state->kept, line->text, line->number);
}

static void read_line(const Line *line, void *data)
{
    Unquoting *state = data;
    if (text_equal(line->text, "<<<<<<"))
        state->part = IN_DUMP;
    else if (state->part == IN_DUMP)
        read_dump_line(state, line);
    else if (state->part == OUTSIDE)
        read_outside_line(state, line);
}

/* Returns the output with each report replaced by as much of its input as it dumped. */
static Excerpt *filecheck_unquote(const Excerpt *output)
{
    Unquoting state = {excerpt_new(), OUTSIDE};
    excerpt_each(output, read_line, &state);
    return state.kept;
}

/* Returns FileCheck's whole input if that was only a line or two, and otherwise NULL. So little
 * input often says why the program stopped early. */
static char *filecheck_short_input(const Excerpt *output)
{
    g_autofree char *dump = pattern_capture("(?ms)^<<<<<<\\n(.*?)^>>>>>>$", output->text->str);
    /* FileCheck puts dots for the lines that it leaves out. */
    if (!dump || pattern_match("(?m)^\\.$", dump, NULL))
        return NULL;
    g_auto(GStrv) lines = NULL;
    Match match;
    for (const char *rest = dump; pattern_match("(?m)^\\d+: *(\\S.*?) *$", rest, &match);) {
        if (strv_count(lines) == SHORT_INPUT_LINES)
            return NULL;
        strv_take(&lines, match_group(&match, 1));
        rest = match_rest(&match);
    }
    if (!lines)
        return NULL;
    g_autofree char *input = strv_join("\n", lines);
    return text_shorten(input, SHORT_INPUT_CHARS);
}

#define MOST_PASSED_COMMANDS 32

static bool is_for_another_device(const RunLine *line, const Device *device)
{
    g_autoptr(Device) its = device_new();
    command_read_device(line->text, its);
    if (!its->backend || !device->backend)
        return false;
    return !device_same_kind(its, device) || its->adapter != device->adapter;
}

/* Returns the keys of the RUN lines that ran, but for those of other devices than this one, which
 * may be NULL. A line that lit repeats for each device counts once. */
static GStrv command_keys(const LitTranscript *transcript, const Device *device)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (RunLine, line, transcript->ran) {
        g_autofree char *key = command_key(line->text);
        if (!key || (device && is_for_another_device(line, device)))
            continue;
        if (g_hash_table_add(counted,
                             g_strdup_printf("%" G_GINT64_FORMAT " %s", line->number, key)))
            g_strv_builder_add(keys, key);
    }
    return g_strv_builder_end(keys);
}

GStrv lit_block_commands(const Excerpt *text)
{
    g_auto(LitTranscript) transcript = lit_transcript_read(text);
    return command_keys(&transcript, NULL);
}

GStrv lit_block_run_lines(const Excerpt *text)
{
    g_auto(LitTranscript) transcript = lit_transcript_read(text);
    GStrv lines = NULL;
    ARRAY_EACH (RunLine, line, transcript.ran)
        if (*line->text)
            strv_add(&lines, line->text);
    return lines;
}

static bool is_filechecked(const LitTranscript *transcript)
{
    const char *text = transcript->output->text->str;
    return strstr(text, "Check file: ") || strstr(text, "FileCheck error: ");
}

/* Where the program failed too, FileCheck's complaint is only a consequence. */
static void diagnose_filechecked(const LitTranscript *transcript, Fault *fault)
{
    g_autoptr(Excerpt) own = filecheck_unquote(transcript->output);
    if (fault_died(fault)) {
        complaints_read_progress(own, diagnose(own, 0, OUTPUT_OF_FAILURE, fault), fault);
        return;
    }
    const char *text = transcript->output->text->str;
    bool program_failed = transcript->program_code || strstr(text, "FileCheck error: ");
    if (transcript->program_code)
        fault_mark(fault, TRAIT_PROGRAM_FAILED);
    if (program_failed && diagnose(own, 0, OUTPUT_OF_ANYTHING, fault))
        return;
    diagnose(transcript->output, transcript->judged_from, OUTPUT_OF_FILECHECK, fault);
    if (program_failed)
        complaints_read(own->text->str, fault);
    details_read_missing_file(own->text->str, NULL, fault);
    if (fault->basis == BASIS_FILECHECK)
        fault->input = filecheck_short_input(transcript->output);
}

/* A program may be meant to abort. Its report is then no cause, though a paste may show only that.
 */
static void read_ignored_program(const LitTranscript *transcript, Fault *fault)
{
    g_autoptr(Excerpt) own = filecheck_unquote(transcript->output);
    g_auto(Fault) wanted = {0};
    if (diagnose(own, 0, OUTPUT_OF_ANYTHING, &wanted) && wanted.signature &&
        !text_equal(wanted.signature, fault->signature))
        strv_add_once(&fault->also, wanted.signature);
}

static void diagnose_program(const LitTranscript *transcript, Fault *fault)
{
    bool has_report =
        diagnose(transcript->output, transcript->judged_from, OUTPUT_OF_FAILURE, fault);
    if (transcript->programs == 1)
        complaints_read_progress(transcript->output, has_report, fault);
}

static void diagnose_output(const LitTranscript *transcript, Fault *fault)
{
    const char *text = transcript->output->text->str;
    if (is_filechecked(transcript))
        diagnose_filechecked(transcript, fault);
    else if (fault->status || strstr(text, "Exception during script execution"))
        diagnose_program(transcript, fault);
    else
        diagnose(transcript->output, 0, OUTPUT_OF_ANYTHING, fault);
    if (fault->ignored_status)
        read_ignored_program(transcript, fault);
    if (fault->input)
        text_take(&fault->message,
                  g_strdup_printf("%s\nInput was: %s", fault->message, fault->input));
}

/* A RUN line may start a googletest binary, which passes too when it skips its cases. */
static void read_wrapped_cases(const LitTranscript *transcript, Failure *failure)
{
    g_autoptr(GtestCases) cases = gtest_read(transcript->output, NO_ENDING);
    if (test_runner(&failure->what) != RUNNER_LIT || failure->fault.kind == KIND_TIMEOUT)
        return;
    if (!is_filechecked(transcript) && !failure->fault.ignored_status)
        cases_read(transcript->output, cases, &failure->fault);
    if (!cases->failures->len)
        return;
    const Failure *first = cases->failures->pdata[0];
    text_set(&failure->what.test_case, first->what.test_case);
    if (!failure->what.device.backend)
        device_complete(&failure->what.device, &first->what.device);
}

static void read_commands(const LitTranscript *transcript, const char *command, Failure *failure)
{
    failure->fault.command = command_key(command);
    const RunLine *last = lit_transcript_last_line(transcript);
    if (last)
        failure->fault.run_line = last->number;

    g_auto(GStrv) keys = command_keys(transcript, &failure->what.device);
    guint passed = strv_count(keys);
    if (passed && text_equal(keys[passed - 1], failure->fault.command))
        passed--;
    for (guint i = 0; i < passed; i++) {
        if (text_equal(keys[i], failure->fault.command))
            failure->fault.occurrence = MAX(failure->fault.occurrence, 1) + 1;
        if (i < MOST_PASSED_COMMANDS)
            strv_add(&failure->fault.passed_commands, keys[i]);
    }
}

/* One RUN line may chain several programs with `&&`, and ends at the first that fails. */
static void read_position_in_chain(const LitTranscript *transcript, Fault *fault)
{
    const RunLine *last = lit_transcript_last_line(transcript);
    if (!last || !text_has(last->text, " && ") || !transcript->programs || fault->traces)
        return;
    g_autofree char *trace = g_strdup_printf("program %u of its RUN line", transcript->programs);
    details_add_trace(fault, trace);
}

static void read_timeout(const LitTranscript *transcript, Failure *failure)
{
    failure_set_timeout(failure, transcript->timeout);
    if (transcript->programs == 1 && !is_filechecked(transcript))
        complaints_read_progress(transcript->output, false, &failure->fault);
    if (transcript->timeout)
        text_take(&failure->fault.message,
                  g_strdup_printf("Timeout: Reached timeout of %" G_GINT64_FORMAT " seconds",
                                  transcript->timeout));
}

/* An external shell ends with the code of its last program, and only prints that an earlier one
 * died. */
static const char *code_of_earlier_death(const LitTranscript *transcript)
{
    const char *output = transcript->output->text->str;
    if (pattern_match("line \\d+: +\\d+ Aborted", output, NULL))
        return "-" G_STRINGIFY(SIGABRT);
    if (pattern_match("line \\d+: +\\d+ Segmentation fault", output, NULL))
        return "-" G_STRINGIFY(SIGSEGV);
    return NULL;
}

static void read_ignored_ending(const LitTranscript *transcript, Fault *fault)
{
    const char *code = text_or(transcript->ignored_code, code_of_earlier_death(transcript));
    if (code)
        fault->ignored_status = ending_status(ending_from_code(code));
    else if (transcript->executed->len)
        fault->ignored_status = g_strdup("exit 0");
}

static void read_ending(const LitTranscript *transcript, Fault *fault)
{
    const char *code = transcript->program_code;
    if (lit_transcript_ends_in_check(transcript))
        read_ignored_ending(transcript, fault);
    else
        code = text_or(code, code_of_earlier_death(transcript));
    code = text_or(code, transcript->exit_code);
    if (!code || text_equal(code, "0"))
        return;
    fault_set_ending(fault, ending_from_code(code));
    text_take(&fault->message,
              g_strdup_printf("error: command failed with exit status: %.20s", code));
}

/* An earlier RUN line may have skipped something too. */
static void read_skips(const Excerpt *block, Fault *fault)
{
    if (!text_has_nocase(block->text->str, "skipp") && !text_has(block->text->str, "support"))
        return;
    g_autoptr(Excerpt) printed = lit_transcript_printed(block->text->str);
    complaints_read_skips(printed->text->str, fault);
}

/* Every line of such a test passed, and its last need not be one that used the device. */
static void read_device_of_pass(const LitTranscript *transcript, Test *test)
{
    for (guint i = transcript->ran->len; i > 0 && !test->device.backend; i--)
        command_read_device(((RunLine *)transcript->ran->pdata[i - 1])->text, &test->device);
}

static void read_shell_test(const Excerpt *block, const LitTranscript *transcript, Failure *failure)
{
    const RunLine *last = lit_transcript_last_line(transcript);
    const char *command = transcript->executed->str;
    if (last && *last->text)
        command = last->text;
    command_read_device(command, &failure->what.device);
    failure->what.path = pattern_capture(
        "([^\\s\"']*[/\\\\]Output[/\\\\][^\\s\"']*|[^\\s\"']*/(?:test|test-e2e)/[^\\s\"']*)",
        command);
    if (failure->fault.kind == KIND_UNEXPECTED_PASS) {
        read_device_of_pass(transcript, &failure->what);
        return;
    }
    read_commands(transcript, command, failure);
    if (transcript->timeout || failure->fault.kind == KIND_TIMEOUT) {
        read_timeout(transcript, failure);
        return;
    }
    read_ending(transcript, &failure->fault);
    diagnose_output(transcript, &failure->fault);
    read_position_in_chain(transcript, &failure->fault);
    read_skips(block, &failure->fault);
    read_wrapped_cases(transcript, failure);
}

void lit_block_read(const Excerpt *text, const char *code, const char *test, gint64 line,
                    GPtrArray *failures)
{
    g_auto(LitTranscript) transcript = lit_transcript_read(text);
    g_autoptr(Failure) failure = lit_failure_from_name(code, test, line);
    if (is_of_shard(text) && read_shard(text, &transcript, failure, failures))
        return;

    read_shell_test(text, &transcript, failure);
    if (!failure->what.name)
        failure->what.name = intel_llvm_test_of_path(failure->what.path);
    if (code || failure->fault.kind != KIND_UNKNOWN)
        g_ptr_array_add(failures, g_steal_pointer(&failure));
}
