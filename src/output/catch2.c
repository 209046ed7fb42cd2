#include "output/catch2.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "failure/signature.h"
#include "output/inner_cases.h"
#include "output/intel_llvm.h"
#include "output/reading.h"

#define CONSOLE_WIDTH 79
#define SHORTEST_RULE 40
#define SECTION_INDENT 2
#define MOST_HEADING_LINES 40
#define MOST_ASSERTION_LINES 40
#define SEED_MARK "Randomness seeded to: "
#define TIMEOUT_EXIT_CODE "124" /* of timeout(1) */
#define FAILED_AT "\\.\\w+(?::\\d+|\\(\\d+\\)): FAILED:"

/* Where the reader is in the heading that Catch2 prints above a case's failed assertions. */
typedef enum {
    CATCH2_OUTSIDE,
    CATCH2_NAME,
    CATCH2_SECTIONS,
    CATCH2_LOCATION,
} Catch2Heading;

typedef struct {
    Reading *reading;    /* NULL when the text is one test's */
    GPtrArray *failures; /* cases whose binary has ended */
    GPtrArray *pending;  /* cases that have ended, and that the summary may yet excuse */
    char *program;       /* the binary that is running, if the text has named it */
    bool running;
    bool case_failed; /* in the running binary */
    gint64 seed;
    Excerpt *output; /* since the latest assertion */

    Catch2Heading heading;
    size_t heading_indent, heading_lines;
    GString *name, *sections;
    size_t name_line_width;

    char *test;       /* the case that the latest heading named, */
    Failure *failure; /* and its failed assertions so far */
    Excerpt *assertion;
} Catch2Reader;

static void *start(void *reading)
{
    Catch2Reader *reader = g_new0(Catch2Reader, 1);
    reader->reading = reading;
    reader->failures = g_ptr_array_new_with_free_func(failure_free);
    reader->pending = g_ptr_array_new_with_free_func(failure_free);
    reader->output = excerpt_new();
    reader->name = g_string_new(NULL);
    reader->sections = g_string_new(NULL);
    reader->assertion = excerpt_new();
    return reader;
}

static void free_reader(void *state)
{
    Catch2Reader *reader = state;
    g_ptr_array_unref(reader->failures);
    g_ptr_array_unref(reader->pending);
    g_free(reader->program);
    excerpt_free(reader->output);
    g_string_free(reader->name, TRUE);
    g_string_free(reader->sections, TRUE);
    g_free(reader->test);
    failure_free(reader->failure);
    excerpt_free(reader->assertion);
    g_free(reader);
}

bool catch2_is_whole_binary(const Test *test)
{
    return text_equal(test->test_case, EVERY_CASE);
}

char *catch2_filter(const char *name)
{
    return pattern_replace("[\\\\,\\[\\]\"~]", name, "\\$0");
}

bool catch2_same_name(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    g_autofree char *bare_a = pattern_replace("[\\s-]+", a, "");
    g_autofree char *bare_b = pattern_replace("[\\s-]+", b, "");
    return text_equal(bare_a, bare_b);
}

/* What the program said before it died, as assert() does, tells more than the signal. */
static void describe_crash(const Excerpt *output, const char *signal_name, Fault *fault)
{
    fault->status = g_strdup(signal_name);
    fault->kind = KIND_CRASH;
    fault->basis = BASIS_STATUS;
    diagnose(output, 0, OUTPUT_OF_ANYTHING, fault);
}

/* An error code says more than the words around it, which vary by backend. */
static void describe_exception(const Excerpt *assertion, const char *words, Fault *fault)
{
    g_auto(Fault) known = {0};
    diagnose(assertion, 0, OUTPUT_OF_ANYTHING, &known);
    fault->basis = BASIS_REPORT;
    if (known.kind == KIND_INFRASTRUCTURE || known.kind == KIND_EXCEPTION) {
        fault->kind = known.kind;
        fault->signature = g_strdup(known.signature);
        return;
    }
    g_autofree char *code = pattern_capture("\\b((?:PI|CL|ZE_RESULT|UR_RESULT)_[A-Z_]{4,})", words);
    fault->kind = KIND_EXCEPTION;
    fault->signature = signature_make(KIND_EXCEPTION, text_or(code, words), false, NULL);
    if (!fault->signature)
        fault->basis = BASIS_STATUS;
}

/* The expression identifies a check. FAIL() has none, so its message stands in. */
static void describe_check(const char *text, Fault *fault)
{
    g_autofree char *file = pattern_capture("([\\w.+-]+):\\d+$", fault->place);
    g_autofree char *expression = pattern_capture("^.*\\n([A-Z_]+\\(.*)", text);
    g_autofree char *message = pattern_capture("(?s)with messages?:\\n(?:.*\\n)?([^\\n]+)", text);
    g_autofree char *detail =
        g_strjoin(" ", text_or(file, ""), text_or(expression, text_or(message, "")), NULL);
    fault->kind = KIND_CHECK;
    fault->basis = BASIS_REPORT;
    if (expression)
        fault->basis = BASIS_SOURCE;
    fault->signature = signature_make(KIND_CHECK, detail, expression != NULL, NULL);

    g_autofree char *remark = pattern_capture("(?s)\\nwith messages?:\\n(.*)", text);
    if (expression && remark)
        details_add_remark(fault, remark);
}

/* `output` is what the binary had printed before the assertion. */
static Failure *describe_assertion(const Excerpt *assertion, const Excerpt *output,
                                   const char *test)
{
    const char *text = assertion->text->str;
    Failure *failure = failure_create(RUNNER_CATCH2, test, excerpt_line_at(assertion, text));
    failure->fault.message = g_strchomp(text_shorten(text, LIMIT_MESSAGE_CHARS));

    g_autofree char *signal_name = pattern_capture("fatal error condition:\\n(SIG[A-Z]+)", text);
    g_autofree char *thrown = pattern_capture("(?s)unexpected exception with \\w*:\\n(.*)", text);
    if (signal_name) {
        describe_crash(output, signal_name, &failure->fault);
    } else if (thrown) {
        describe_exception(assertion, thrown, &failure->fault);
    } else {
        g_autofree char *place =
            pattern_replace("(?s)(?|:(\\d+)|\\((\\d+)\\)): FAILED:.*", text, ":$1");
        failure->fault.place = text_shorten(place, LIMIT_MESSAGE_CHARS);
        describe_check(text, &failure->fault);
    }
    symptoms_mark(text, &failure->fault);
    return failure;
}

static Failure *read_message(const char *message)
{
    if (!pattern_match("^.*" FAILED_AT "\\n", message, NULL))
        return NULL;
    g_autoptr(Excerpt) assertion = excerpt_from_text(message, strlen(message));
    g_autoptr(Excerpt) nothing = excerpt_new();
    return describe_assertion(assertion, nothing, NULL);
}

static void add_occurrence(Fault *first, const Fault *latest)
{
    STRV_EACH (trace, latest->traces)
        details_add_trace(first, *trace);
    STRV_EACH (remark, latest->remarks)
        details_add_remark(first, *remark);
}

/* A case is known by its first failed assertion, unless it went on to crash. */
static void end_assertion(Catch2Reader *reader)
{
    if (!reader->assertion->text->len)
        return;
    g_autoptr(Failure) latest = describe_assertion(reader->assertion, reader->output, reader->test);
    latest->what.program = g_strdup(reader->program);
    details_add_trace(&latest->fault, reader->sections->str);
    Failure *first = reader->failure;
    excerpt_clear(reader->assertion);
    excerpt_clear(reader->output);
    reader->case_failed = true;
    if (!first || fault_died(&latest->fault)) {
        failure_free(first);
        reader->failure = g_steal_pointer(&latest);
        return;
    }
    if (text_equal(latest->fault.signature, first->fault.signature))
        add_occurrence(&first->fault, &latest->fault);
    else if (latest->fault.signature && strv_count(first->fault.also) < MOST_ALSO)
        strv_add_once(&first->fault.also, latest->fault.signature);
}

static void end_case(Catch2Reader *reader)
{
    end_assertion(reader);
    if (reader->failure && reader->pending->len <= LIMIT_FAILURES)
        g_ptr_array_add(reader->pending, g_steal_pointer(&reader->failure));
    g_clear_pointer(&reader->failure, failure_free);
    g_clear_pointer(&reader->test, g_free);
}

static void confirm_failures(Catch2Reader *reader)
{
    end_case(reader);
    while (reader->pending->len)
        g_ptr_array_add(reader->failures, g_ptr_array_steal_index(reader->pending, 0));
}

static void finish(Catch2Reader *reader)
{
    confirm_failures(reader);
    excerpt_clear(reader->output);
    g_clear_pointer(&reader->program, g_free);
    reader->heading = CATCH2_OUTSIDE;
    reader->running = false;
    reader->case_failed = false;
}

static void start_binary(Catch2Reader *reader, const char *program)
{
    finish(reader);
    reader->program = g_strdup(program);
    reader->running = true;
}

static Failure *describe_whole_binary(const Catch2Reader *reader, TestEnding ending, gint64 line)
{
    Failure *failure = failure_create(RUNNER_CATCH2, reader->program, line);
    failure->what.program = g_strdup(reader->program);
    failure->what.test_case = g_strdup(EVERY_CASE);
    fault_set_ending(&failure->fault, ending);
    failure->fault.message =
        g_strdup_printf("%s ended with %s", text_or(reader->program, "it"), failure->fault.status);
    if (ending.type == ENDING_TIMEOUT)
        failure->fault.kind = KIND_TIMEOUT;
    else
        diagnose(reader->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    return failure;
}

/* Catch2 may be built to leave signals alone, and then names no case that crashes or hangs. An
 * ending that no case explains therefore becomes a failure of the whole binary. */
static void end_binary(Catch2Reader *reader, TestEnding ending, gint64 line)
{
    end_assertion(reader);
    bool was_killed = ending.type == ENDING_SIGNAL || ending.type == ENDING_TIMEOUT;
    bool case_crashed = reader->failure && fault_died(&reader->failure->fault);
    bool explained = case_crashed || (reader->case_failed && !was_killed);
    confirm_failures(reader);
    if (ending.type != ENDING_UNKNOWN && !explained)
        g_ptr_array_add(reader->failures, describe_whole_binary(reader, ending, line));
    finish(reader);
}

static bool is_rule(const Line *line, const char *character)
{
    return line->length >= SHORTEST_RULE && line->text[0] == *character &&
           strspn(line->text, character) == line->length;
}

/* Sections are indented, but a paste may have lost that. A name goes on only from a full line. */
static bool continues_name(const Catch2Reader *reader, const Line *line)
{
    if (!reader->name->len)
        return true;
    if (line->indent == reader->heading_indent + SECTION_INDENT)
        return false;
    return reader->name_line_width + 1 + strcspn(line->text, " ") > CONSOLE_WIDTH;
}

static void add_to_name(Catch2Reader *reader, const Line *line)
{
    if (reader->name->len)
        g_string_append_c(reader->name, ' ');
    g_string_append(reader->name, line->text);
    reader->name_line_width = line->length;
    if (line->indent > reader->heading_indent)
        reader->name_line_width += line->indent - reader->heading_indent;
}

/* Each section of a case gets a heading of its own. */
static void accept_heading(Catch2Reader *reader)
{
    reader->heading = CATCH2_OUTSIDE;
    if (text_equal(reader->name->str, reader->test))
        return;
    end_case(reader);
    reader->test = g_strdup(reader->name->str);
}

static void start_heading(Catch2Reader *reader, const Line *line)
{
    end_assertion(reader);
    reader->heading = CATCH2_NAME;
    reader->heading_indent = line->indent;
    reader->heading_lines = 0;
    g_string_truncate(reader->name, 0);
    g_string_truncate(reader->sections, 0);
}

/* Many programs print rules, so only the closing row of dots shows that this was a heading. */
static bool read_heading(Catch2Reader *reader, const Line *line)
{
    if (is_rule(line, "-")) {
        bool closes_name = reader->heading == CATCH2_NAME || reader->heading == CATCH2_SECTIONS;
        if (closes_name && reader->name->len)
            reader->heading = CATCH2_LOCATION;
        else
            start_heading(reader, line);
        return false;
    }
    if (reader->heading == CATCH2_OUTSIDE)
        return false;
    if (reader->heading == CATCH2_LOCATION && is_rule(line, ".")) {
        accept_heading(reader);
        return true;
    }
    if (!line->length || ++reader->heading_lines > MOST_HEADING_LINES)
        reader->heading = CATCH2_OUTSIDE;
    else if (reader->heading == CATCH2_NAME && continues_name(reader, line))
        add_to_name(reader, line);
    else if (reader->heading == CATCH2_NAME)
        reader->heading = CATCH2_SECTIONS;
    if (reader->heading == CATCH2_SECTIONS)
        g_string_append_printf(reader->sections, " %s", line->text);
    return false;
}

static bool starts_assertion(const Line *line)
{
    static const char mark[] = ": FAILED:";
    size_t length = sizeof mark - 1;
    if (line->length <= length || line->text[line->length - 1] != ':')
        return false;
    return text_equal(line->text + line->length - length, mark) &&
           pattern_match(FAILED_AT "$", line->text, NULL);
}

static bool read_assertion(Catch2Reader *reader, const Line *line)
{
    if (starts_assertion(line)) {
        end_assertion(reader);
    } else if (!reader->assertion->text->len) {
        return false;
    } else if (!line->length || is_rule(line, "=") || is_rule(line, "-") ||
               reader->assertion->numbers->len >= MOST_ASSERTION_LINES) {
        end_assertion(reader);
        return false;
    }
    excerpt_add(reader->assertion, line->text, line->number);
    return true;
}

/* The banner names the binary, unless the suite has given itself a title. */
static void read_banner(Catch2Reader *reader, const Line *line)
{
    if (!line->length || line->text[line->length - 1] != '.' ||
        !g_str_has_suffix(line->text, " host application."))
        return;
    g_autofree char *program =
        pattern_capture("^(\\w[\\w.+-]*?)(?:\\.exe)? is a Catch2? v", line->text);
    if (!program)
        return;
    confirm_failures(reader);
    text_set(&reader->program, program);
}

bool catch2_summary_excuses(const char *text)
{
    return pattern_match("(?m)^test cases: (?!.* failed(?: \\||$)).* failed as expected$", text,
                         NULL);
}

/* A case with the tag [!mayfail] or [!shouldfail] prints its failures as any other does. */
static bool read_summary(Catch2Reader *reader, const Line *line)
{
    if (!reader->test || !text_after(line->text, "test cases: "))
        return false;
    end_case(reader);
    if (catch2_summary_excuses(line->text)) {
        g_ptr_array_set_size(reader->pending, 0);
        reader->case_failed = false;
    }
    confirm_failures(reader);
    return true;
}

static bool read_line(Catch2Reader *reader, const Line *line)
{
    if (read_assertion(reader, line) || read_heading(reader, line) || read_summary(reader, line))
        return true;
    read_banner(reader, line);
    if (text_after(line->text, SEED_MARK)) {
        reader->running = true;
        excerpt_clear(reader->output);
    }
    if (reader->running && reader->heading == CATCH2_OUTSIDE)
        excerpt_add(reader->output, line->text, line->number);
    return false;
}

static void feed_line(const Line *line, void *reader)
{
    read_line(reader, line);
}

GPtrArray *catch2_read(const char *output, const char *program, TestEnding ending)
{
    Catch2Reader *reader = start(NULL);
    start_binary(reader, program);
    lines_each(output, strlen(output), feed_line, reader);
    end_binary(reader, ending, 0);
    GPtrArray *failures = g_ptr_array_ref(reader->failures);
    free_reader(reader);
    return failures;
}

/* The table of symptoms sees only the first line of what Catch2 reports. */
static void take_report(Fault *fault, const Fault *failed)
{
    strv_replace(&fault->also, g_strdupv(failed->also));
    fault->kind = failed->kind;
    fault->basis = failed->basis;
    fault->line = failed->line;
    text_set(&fault->signature, failed->signature);
    text_set(&fault->message, failed->message);
    text_set(&fault->place, failed->place);
    strv_replace(&fault->traits, g_strdupv(failed->traits));
    strv_replace(&fault->traces, g_strdupv(failed->traces));
    strv_replace(&fault->remarks, g_strdupv(failed->remarks));
}

static void read_cases(const Excerpt *output, Fault *fault)
{
    static const char passed[] =
        "(?m)^(?|test cases: +\\d+ \\| +(\\d{1,9}) passed|All tests passed .* in (\\d{1,9}) test case)";
    Match match;
    if (pattern_match(passed, output->text->str, &match))
        fault->passed_cases += match_number(&match, 1);
    if (!strstr(output->text->str, ": FAILED:"))
        return;
    Catch2Reader *reader = start(NULL);
    start_binary(reader, NULL);
    excerpt_each(output, feed_line, reader);
    finish(reader);
    ARRAY_EACH (Failure, failed, reader->failures)
        if (failed->what.name)
            cases_add(fault, failed->what.name, failed);
    if (reader->failures->len && fault->kind == KIND_CHECK)
        take_report(fault, &((Failure *)reader->failures->pdata[0])->fault);
    free_reader(reader);
}

static bool has_failure_of(const Reading *reading, const char *program)
{
    ARRAY_EACH (Failure, failure, reading->failures)
        if (text_equal(failure->what.program, program))
            return true;
    return false;
}

/* A script's closing list repeats the binaries that failed, but is all that some people paste. */
static bool read_script_line(Catch2Reader *reader, const Line *line)
{
    g_autofree char *program = NULL;
    g_autofree char *code = NULL;
    if (!intel_llvm_read_binary(line->text, &program, &code) || (!program && !reader->program))
        return false;
    if (program && code && has_failure_of(reader->reading, program))
        return true;
    if (program)
        start_binary(reader, program);
    if (!code)
        return true;
    TestEnding ending =
        text_equal(code, TIMEOUT_EXIT_CODE) ? (TestEnding){ENDING_TIMEOUT} : ending_from_code(code);
    end_binary(reader, text_equal(code, "0") ? NO_ENDING : ending, line->number);
    ARRAY_EACH (Failure, failure, reader->failures)
        if (failure->fault.kind == KIND_TIMEOUT)
            failure->what.timeout = reader->reading->time_limit;
    return true;
}

static void hand_over(Catch2Reader *reader)
{
    while (reader->failures->len) {
        Failure *failure = g_ptr_array_steal_index(reader->failures, 0);
        failure->what.ci_run.seed = reader->seed;
        reading_add(reader->reading, failure);
    }
}

static bool feed(void *state, const Line *line)
{
    Catch2Reader *reader = state;
    if (text_after(line->text, SEED_MARK))
        reader->seed = seed_after(SEED_MARK, line->text);
    if (!read_script_line(reader, line) && !read_line(reader, line))
        return false;
    reader->reading->testing = true;
    hand_over(reader);
    return true;
}

static void end_output(void *reader)
{
    finish(reader);
    hand_over(reader);
}

static void end_step(void *state)
{
    ((Catch2Reader *)state)->seed = 0;
}

static ReaderMode mode(const void *state)
{
    const Catch2Reader *reader = state;
    bool open = reader->running || reader->test || reader->heading != CATCH2_OUTSIDE ||
                reader->assertion->text->len;
    return open ? READER_IS_OPEN : READER_WAITS;
}

const Reader catch2_reader = {
    .first_bytes = "#-Rbel",
    .last_bytes = ":.",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output, [END_OF_STEP] = end_step},
    .read_cases = read_cases,
    .read_message = read_message,
    .seed_mark = SEED_MARK,
};
