#include "output/gtest.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "failure/test_name.h"
#include "output/reading.h"

#define TAG_LENGTH (sizeof "[ RUN      ]" - 1)
#define SEED_MARK "Note: Randomizing tests' orders with a seed of "
#define SHORTENED_BY_HAND "(?mi)^[[(<]? ?(?:\\.{3,}|\xE2\x80\xA6|snip|cut|trimmed|omitted).{0,40}$"

typedef struct {
    Reading *reading; /* NULL when the text is one binary's */
    GtestCases *cases;
    GString *running; /* the case that has started; empty between cases */
    gint64 started_line, seed;
    Excerpt *output;
    Excerpt *stray; /* the latest failure outside any case */
    bool pasted;    /* A person may have left out lines, such as the one that ends a case. */
} GtestReader;

static Failure *add_failure(GtestReader *reader, const char *name, gint64 line)
{
    Failure *failure = failure_create(RUNNER_GTEST, name, line);
    failure->what.test_case = g_strdup(name);
    test_name_read_device(name, &failure->what.device);
    g_ptr_array_add(reader->cases->failures, failure);
    reader->cases->died_silently = false;
    return failure;
}

static void end_case(GtestReader *reader)
{
    g_string_truncate(reader->running, 0);
    excerpt_clear(reader->output);
}

/* In a paste, a case without its closing line has crashed only if something says so. Returns false
 * when the case is to be taken as a crash. */
static bool finish_shortened_case(GtestReader *reader, bool program_lived)
{
    g_auto(Fault) fatal = {0};
    fault_set_ending(&fatal, (TestEnding){ENDING_SIGNAL});
    if (diagnose(reader->output, 0, OUTPUT_OF_FAILURE, &fatal))
        return false;

    g_auto(Fault) survived = {0};
    if (diagnose(reader->output, 0, OUTPUT_OF_ANYTHING, &survived)) {
        Failure *failure = add_failure(reader, reader->running->str, reader->started_line);
        diagnose(reader->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    } else if (!program_lived) {
        return false;
    }
    end_case(reader);
    return true;
}

/* The case never ended, so it died, whatever it had complained of until then. */
static void add_unfinished_case(GtestReader *reader, TestEnding ending)
{
    Failure *failure = add_failure(reader, reader->running->str, reader->started_line);
    fault_set_ending(&failure->fault,
                     ending.type == ENDING_SIGNAL ? ending : (TestEnding){ENDING_SIGNAL});
    failure->fault.message = g_strdup_printf("[ RUN      ] %s", failure->what.name);
    reader->cases->died_silently = !diagnose(reader->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    if (!reader->pasted)
        complaints_read_progress(reader->output, !reader->cases->died_silently, &failure->fault);
    fault_set_ending(&failure->fault, ending);
}

/* A case that is still running has crashed. */
static void finish(GtestReader *reader, TestEnding ending)
{
    if (reader->pasted && reader->running->len && finish_shortened_case(reader, false))
        return;
    if (reader->running->len && reader->cases->failures->len <= LIMIT_FAILURES) {
        add_unfinished_case(reader, ending);
    } else if (reader->output->text->len) {
        Excerpt *older = reader->stray;
        reader->stray = reader->output;
        reader->output = older;
    }
    end_case(reader);
}

static bool has_failure(const GtestReader *reader, const char *name)
{
    ARRAY_EACH (Failure, failure, reader->cases->failures)
        if (text_equal(failure->what.test_case, name))
            return true;
    return false;
}

/* A parameter without a name is known by its number, which another commit may give to another. */
static void read_parameter(const Line *line, Test *test)
{
    g_autofree char *printed = pattern_capture(
        ", where (?:GetParam\\(\\)|TypeParam) = (.*?)(?: \\(\\d+ ms\\))?$", line->text);
    if (printed && pattern_match("/\\d+(?:\\.|$)", test->test_case, NULL))
        test->parameter = case_parameter_words(printed);
}

/* Each failed case is named when it ends, and again in the summary. */
static void read_failed(GtestReader *reader, const Line *line)
{
    /* A project's own listener may add tags, such as the platform, before the name. */
    g_autofree char *name = pattern_capture("^(?:\\[[^]]+\\] *)+([\\w/]+\\.[\\w/]+)", line->text);
    if (name && reader->cases->failures->len <= LIMIT_FAILURES &&
        (reader->running->len || !has_failure(reader, name))) {
        Failure *failure = add_failure(reader, name, line->number);
        fault_set_message(&failure->fault, line->text);
        read_parameter(line, &failure->what);
        if (reader->output->text->len &&
            !diagnose(reader->output, 0, OUTPUT_OF_FAILURE, &failure->fault))
            failure->fault.kind = KIND_CHECK;
    }
    end_case(reader);
}

/* A suite whose set-up failed is named by the filter that runs it. */
static void read_failed_suite(GtestReader *reader, const Line *line)
{
    g_autofree char *filter = pattern_replace("^.*\\] ([\\w/]+): .*", line->text, "$1.*");
    if (reader->cases->failures->len > LIMIT_FAILURES)
        return;
    Failure *failure = add_failure(reader, filter, line->number);
    failure->fault.kind = KIND_CHECK;
    fault_set_message(&failure->fault, line->text);
    diagnose(reader->stray, 0, OUTPUT_OF_FAILURE, &failure->fault);
    excerpt_clear(reader->stray);
}

/* Tells whether a line shows that the program went on past the running case. */
static bool ends_another_case(const GtestReader *reader, const char *text)
{
    if (pattern_match("^\\[ +(?:OK|FAILED|SKIPPED) +\\]", text, NULL))
        return !strstr(text, reader->running->str);
    if (text_after(text, "[ RUN "))
        return pattern_match(SHORTENED_BY_HAND, reader->output->text->str, NULL);
    return pattern_match("^\\[  PASSED|ms total\\)$", text, NULL);
}

static bool read_tag(GtestReader *reader, const Line *line)
{
    const char *text = line->text;
    if (line->length < TAG_LENGTH || text[0] != '[' || text[TAG_LENGTH - 1] != ']')
        return false;
    if (reader->pasted && reader->running->len && ends_another_case(reader, text))
        finish_shortened_case(reader, true);
    if (text_after(text, "[ RUN      ] ")) {
        finish(reader, NO_ENDING);
        g_string_append_len(reader->running, text + TAG_LENGTH + 1,
                            (gssize)strcspn(text + TAG_LENGTH + 1, " "));
        reader->started_line = line->number;
    } else if (text_after(text, "[       OK ]")) {
        if (reader->running->len)
            g_ptr_array_add(reader->cases->passed, g_strdup(reader->running->str));
        end_case(reader);
    } else if (text_after(text, "[  SKIPPED ]")) {
        end_case(reader);
    } else if (text_after(text, "[  FAILED  ]") && strstr(text, ": SetUpTestSuite or")) {
        read_failed_suite(reader, line);
    } else if (text_after(text, "[  FAILED  ]")) {
        read_failed(reader, line);
    } else if (text_after(text, "[==========]") || text_after(text, "[----------]") ||
               text_after(text, "[  PASSED  ]")) {
        finish(reader, NO_ENDING);
    } else {
        return false;
    }
    return true;
}

/* This runs on nearly every line of a log, so it does not search. */
static bool starts_failure(const Line *line)
{
    size_t length = strlen(": Failure");
    return line->length > length && text_equal(line->text + line->length - length, ": Failure");
}

/* True when the line was googletest's, or the output of a running case. */
static bool read_line(GtestReader *reader, const Line *line)
{
    if (read_tag(reader, line))
        return true;
    /* A paste may start in the middle of a case, and --gtest_brief does not show where one starts.
     */
    bool in_case = reader->running->len || reader->output->text->len || starts_failure(line);
    if (!in_case)
        return false;

    /* Output without a final newline leaves the closing tag in the middle of a line. */
    const char *tag = strstr(line->text, "[  ");
    if (tag && tag != line->text && pattern_match("^\\[ +(?:OK|FAILED|SKIPPED) +\\] ", tag, NULL))
        return read_tag(reader,
                        &(Line){.text = tag, .length = strlen(tag), .number = line->number});
    excerpt_add(reader->output, line->text, line->number);
    return reader->running->len;
}

static void feed_line(const Line *line, void *reader)
{
    read_line(reader, line);
}

static void *start(void *reading)
{
    GtestCases cases = {g_ptr_array_new_with_free_func(failure_free),
                        g_ptr_array_new_with_free_func(g_free)};
    GtestReader reader = {reading, g_memdup2(&cases, sizeof cases), g_string_new(NULL),
                          .output = excerpt_new(), .stray = excerpt_new()};
    return g_memdup2(&reader, sizeof reader);
}

void gtest_cases_free(GtestCases *cases)
{
    g_ptr_array_unref(cases->failures);
    g_ptr_array_unref(cases->passed);
    g_free(cases);
}

static void free_reader(void *state)
{
    GtestReader *reader = state;
    g_clear_pointer(&reader->cases, gtest_cases_free);
    g_string_free(reader->running, TRUE);
    excerpt_free(reader->output);
    excerpt_free(reader->stray);
    g_free(reader);
}

GtestCases *gtest_read(const Excerpt *output, TestEnding ending)
{
    GtestReader *reader = start(NULL);
    excerpt_each(output, feed_line, reader);
    finish(reader, ending);
    GtestCases *cases = g_steal_pointer(&reader->cases);
    free_reader(reader);
    return cases;
}

static void hand_over(GtestReader *reader)
{
    Reading *reading = reader->reading;
    ARRAY_EACH (char, name, reader->cases->passed)
        passes_add(reading->passes, name, strlen(name));
    g_ptr_array_set_size(reader->cases->passed, 0);
    while (reader->cases->failures->len) {
        Failure *failure = g_ptr_array_steal_index(reader->cases->failures, 0);
        if (!failure_is_bare(failure))
            text_set(&failure->what.program, reading->program);
        failure->what.ci_run.seed = reader->seed;
        reading_add(reading, failure);
    }
}

static bool feed(void *state, const Line *line)
{
    GtestReader *reader = state;
    Reading *reading = reader->reading;
    Match time;
    if (text_after(line->text, SEED_MARK))
        reader->seed = seed_after(SEED_MARK, line->text);
    else if (text_after(line->text, "[==========]") &&
             pattern_match("\\((\\d{1,9}) ms total\\)$", line->text, &time))
        reading->seconds += match_number(&time, 1) / 1000 + 1;
    reader->pasted = reading->pasted;
    bool taken = read_line(reader, line);
    reading->testing |= taken;
    reading->ran_cases |= taken;
    hand_over(reader);
    return taken;
}

static void end_output(void *reader)
{
    finish(reader, NO_ENDING);
    hand_over(reader);
}

static void end_step(void *state)
{
    ((GtestReader *)state)->seed = 0;
}

static ReaderMode mode(const void *state)
{
    const GtestReader *reader = state;
    if (reader->running->len)
        return READER_IN_TEST;
    return reader->output->text->len ? READER_IS_OPEN : READER_WAITS;
}

const Reader gtest_reader = {
    .first_bytes = "[N",
    .last_bytes = "e",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output, [END_OF_STEP] = end_step},
    .seed_mark = SEED_MARK,
    .seed_variable = "GTEST_RANDOM_SEED",
};

char *gtest_skip_reason(const char *output)
{
    return pattern_capture(":\\d+: Skipped\\n([^[\\n].*)", output);
}
