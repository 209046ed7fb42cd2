#include "output/reading.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "lines/unwrap.h"

#define CONTEXT_LINES 24

extern const Reader boost_test_reader, build_reader, catch2_reader, ctest_log_reader, ctest_reader,
    gtest_reader, lit_reader, opencl_cts_reader, watchdog_reader;

/* A tool comes before those that it may run. lit's blocks have a turn of their own. */
static const Reader *const tools[] = {
    &ctest_log_reader, &ctest_reader,      &build_reader,      &gtest_reader,    &catch2_reader,
    &lit_reader,       &opencl_cts_reader, &boost_test_reader, &watchdog_reader,
};

void tools_read_cases(const Excerpt *output, Fault *fault)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (tools[i]->read_cases)
            tools[i]->read_cases(output, fault);
}

Failure *tools_read_message(const char *message)
{
    Failure *failure = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tools) && !failure; i++)
        if (tools[i]->read_message)
            failure = tools[i]->read_message(message);
    return failure;
}

gint64 seed_after(const char *mark, const char *text)
{
    const char *at = mark ? g_strrstr(text, mark) : NULL;
    return at ? CLAMP(g_ascii_strtoll(at + strlen(mark), NULL, 10), 0, G_MAXUINT32) : 0;
}

void tools_read_seeds(Reading *reading, const char *output, Test *test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        gint64 seed = seed_after(tools[i]->seed_mark, output);
        const char *variable = tools[i]->seed_variable;
        if (seed && !variable)
            test->ci_run.seed = seed;
        else if (seed && !map_get(reading->seed_variables, variable))
            strv_addf(&reading->seed_variables, "%s=%" G_GINT64_FORMAT, variable, seed);
    }
}

Reading *reading_new(void)
{
    Reading *reading = g_new0(Reading, 1);
    reading->failures = g_ptr_array_new_with_free_func(failure_free);
    reading->passes = passes_new();
    reading->unclaimed = excerpt_new();
    reading->pasted = true;
    reading->seen_blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    reading->seen_failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reading->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return reading;
}

void reading_free(Reading *reading)
{
    for (guint row = 0; row < reading->row_count; row++)
        if (reading->rows[row].reader->free)
            reading->rows[row].reader->free(reading->rows[row].state);
    g_ptr_array_unref(reading->failures);
    passes_free(reading->passes);
    g_strfreev(reading->passed);
    excerpt_free(reading->unclaimed);
    g_free(reading->program);
    g_free(reading->failed_target);
    g_strfreev(reading->seed_variables);
    g_hash_table_unref(reading->seen_blocks);
    g_hash_table_unref(reading->seen_failures);
    g_hash_table_unref(reading->by_name);
    g_free(reading);
}

static void note_mode(Reading *reading, guint row)
{
    const Reader *reader = reading->rows[row].reader;
    ReaderMode mode = reader->mode ? reader->mode(reading->rows[row].state) : READER_WAITS;
    if (mode == READER_WAITS && !reading->open)
        return;
    ReaderSet bit = 1U << row;
    reading->open = (reading->open & ~bit) | (mode != READER_WAITS ? bit : 0);
    reading->in_test = (reading->in_test & ~bit) | (mode == READER_IN_TEST ? bit : 0);
}

void *reading_add_reader(Reading *reading, const Reader *reader, void *context)
{
    guint row = reading->row_count++;
    g_assert(row < MOST_READERS);
    reading->rows[row].reader = reader;
    reading->rows[row].state = reader->start ? reader->start(context) : context;
    for (FeedTurn turn = 0; turn < FEED_COUNT; turn++)
        reading->feeds[turn] |= reader->feed[turn] ? 1U << row : 0;
    for (const char *byte = text_or(reader->first_bytes, ""); *byte; byte++)
        reading->by_first_byte[(guchar)*byte] |= 1U << row;
    for (const char *byte = text_or(reader->last_bytes, ""); *byte; byte++)
        reading->by_last_byte[(guchar)*byte] |= 1U << row;
    note_mode(reading, row);
    return reading->rows[row].state;
}

void reading_add_tools(Reading *reading)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        reading_add_reader(reading, tools[i], reading);
}

/* Returns true when one of the readers took the line. */
static inline bool offer(Reading *reading, FeedTurn turn, ReaderSet readers, const Line *line)
{
    /* Each round takes the lowest bit out of the set. */
    for (readers &= reading->feeds[turn]; readers; readers &= readers - 1) {
        guint row = (guint)__builtin_ctz(readers);
        bool taken = reading->rows[row].reader->feed[turn](reading->rows[row].state, line);
        note_mode(reading, row);
        if (taken)
            return true;
    }
    return false;
}

/* make names a failed target long after its errors, and these lines tie them to it. */
static bool leads_up_to_error(const Line *line)
{
    const char *text = line->text;
    if (line->length && text[line->length - 1] == ':' && strstr(text, ": In instantiation of "))
        return true;
    return text_after(text, "In file included from ") || text_after(text, "from ");
}

static void keep_unclaimed(Reading *reading, const Line *line)
{
    size_t length = MIN(line->length, sizeof *reading->last_lines - 1);
    if (length) {
        char *last = reading->last_lines[reading->last_count++ % LAST_LINES];
        /* gcc would turn a bounded memcpy into an instruction that is slow to start. */
        memmove(last, line->text, length);
        last[length] = '\0';
    }
    if (symptoms_hinted(line->text, line->length)) {
        if (offer(reading, FEED_FAULT, ~0U, line))
            return;
        reading->context_left = CONTEXT_LINES;
    } else if (reading->context_left > 0) {
        reading->context_left--;
    }
    if (!reading->context_left && (reading->under_ninja || !leads_up_to_error(line)))
        return;
    if (!reading->configure_failed && reading->unclaimed->text->len < LIMIT_BLOCK_BYTES)
        excerpt_add(reading->unclaimed, line->text, line->number);
}

void reading_feed(const Line *line, void *data)
{
    Reading *reading = data;
    reading->lines_with_text += line->length > 0;
    ReaderSet interested = ~0U;
    if (line->length && (!reading->pasted || reading->is_routine) && !reading->open)
        interested = reading->by_first_byte[(guchar)line->text[0]] |
                     reading->by_last_byte[(guchar)line->text[line->length - 1]];
    else if (offer(reading, FEED_BLOCK, reading->open, line))
        return;
    if (!offer(reading, FEED_LINE, interested, line))
        keep_unclaimed(reading, line);
}

static void end_readers(Reading *reading, ReaderSet readers, Boundary boundary)
{
    for (guint row = 0; row < reading->row_count; row++) {
        if (readers >> row & 1 && reading->rows[row].reader->end[boundary]) {
            reading->rows[row].reader->end[boundary](reading->rows[row].state);
            note_mode(reading, row);
        }
    }
}

void reading_end(Reading *reading, Boundary boundary)
{
    end_readers(reading, reading->feeds[FEED_BLOCK], boundary);
    end_readers(reading, ~reading->feeds[FEED_BLOCK], boundary);
    if (boundary == END_OF_OUTPUT)
        return;
    passes_end_step(reading->passes, reading->failures);
    excerpt_clear(reading->unclaimed);
    reading->context_left = 0;
    reading->last_count = 0;
    reading->step_explained = reading->ran_cases = reading->configure_failed = false;
    g_clear_pointer(&reading->program, g_free);
}

GStrv reading_last_lines(const Reading *reading)
{
    GStrv lines = NULL;
    guint64 count = reading->last_count;
    for (guint64 i = count - MIN(count, LAST_LINES); i < count; i++)
        strv_take(&lines, text_printable(reading->last_lines[i % LAST_LINES]));
    return lines;
}

bool reading_blame_unclaimed(Reading *reading)
{
    g_autoptr(Failure) failure = failure_new();
    Fault *fault = &failure->fault;
    if (!diagnose(reading->unclaimed, 0, OUTPUT_OF_ANYTHING, fault))
        return false;
    if (fault_breaks_build(fault)) {
        /* CMake's own trial of the compiler is a part of configuring. */
        if (strstr(reading->unclaimed->text->str, "is not able to compile a simple"))
            fault->kind = KIND_CONFIGURE;
        test_set_phase(&failure->what,
                       fault->kind == KIND_CONFIGURE ? PHASE_CONFIGURE : PHASE_BUILD);
    } else if (reading->program && reading->ran_cases && fault->kind != KIND_INFRASTRUCTURE) {
        /* A googletest binary that failed outside its cases, as at exit, is run whole. */
        test_set_runner(&failure->what, RUNNER_GTEST);
        failure->what.name = g_strdup(reading->program);
        failure->what.program = g_strdup(reading->program);
        failure->what.test_case = g_strdup(EVERY_CASE);
    }
    reading_add(reading, g_steal_pointer(&failure));
    return true;
}

/* A job's log shows its commands, which say more. A unit test's backend may be a mock. */
static void guess_backend(Failure *failure)
{
    if (test_runner(&failure->what) == RUNNER_GTEST || fault_breaks_build(&failure->fault))
        return;
    BACKENDS_EACH (backend)
        if (!failure->what.device.backend &&
            pattern_match(backends[backend].errors, failure->fault.message, NULL))
            failure->what.device.backend = backend;
}

void reading_finish(Reading *reading, bool may_have_failed)
{
    reading_end(reading, END_OF_OUTPUT);
    if (may_have_failed && !reading->failures->len)
        reading_blame_unclaimed(reading);
    reading_end(reading, END_OF_TEXT);
    reading->passed = passes_all(reading->passes);
    ARRAY_EACH (Failure, failure, reading->failures)
        if (reading->pasted)
            guess_backend(failure);
}

Reading *reading_of_output(const char *text)
{
    Reading *reading = reading_new();
    reading_add_tools(reading);
    g_autofree char *copy = g_strdup(text);
    Unwrapper *unwrapper = unwrapper_new(reading_feed, reading);
    unwrapper_feed(unwrapper, copy, strlen(copy));
    g_strfreev(unwrapper_finish(unwrapper));
    reading_finish(reading, true);
    return reading;
}

bool reading_repeats(Reading *reading, const char *test, const Excerpt *output)
{
    guint64 hash = excerpt_hash(output) + g_str_hash(text_or(test, ""));
    if (g_hash_table_contains(reading->seen_blocks, &hash) || reading->too_many_failures) {
        reading->step_explained = true;
        return true;
    }
    if (g_hash_table_size(reading->seen_blocks) < 4 * LIMIT_FAILURES)
        g_hash_table_add(reading->seen_blocks, g_memdup2(&hash, sizeof hash));
    return false;
}

bool failure_is_bare(const Failure *failure)
{
    return !failure->fault.signature && !failure->fault.command &&
           failure->fault.kind != KIND_CRASH &&
           (!failure->fault.status || failure->fault.kind == KIND_TIMEOUT) &&
           !failure->what.timeout;
}

static char *identity_of(const Failure *failure)
{
    g_autofree char *identity =
        g_strjoin("\n", text_or(failure->what.name, ""),
                  text_or(failure->fault.signature, text_or(failure->fault.status, "")),
                  text_or(backend_names[failure->what.device.backend], ""),
                  text_or(failure->what.program, ""), NULL);
    return text_digest(identity);
}

static void add(Reading *reading, Failure *failure, bool in_its_turn)
{
    g_autoptr(Failure) owned = failure;
    const char *name = text_or(failure->what.name, "");
    reading->step_explained = true;
    failure->what.step = reading->step;
    reading->too_many_failures |= reading->failures->len >= LIMIT_FAILURES;

    /* A summary names each failure again, and may be pasted before the details. */
    Failure *namesake = NULL;
    if (failure->what.name)
        namesake = g_hash_table_lookup(reading->by_name, name);
    if (reading->too_many_failures || (namesake && failure_is_bare(failure)))
        return;
    if (!g_hash_table_add(reading->seen_failures, identity_of(failure)))
        return;
    if (namesake && failure_is_bare(namesake)) {
        schema_assign(&failure_schema, namesake, failure);
        return;
    }
    if (in_its_turn)
        passes_note_failure(reading->passes, &failure->what);
    g_hash_table_insert(reading->by_name, g_strdup(name), failure);
    g_ptr_array_add(reading->failures, g_steal_pointer(&owned));
}

void reading_add(Reading *reading, Failure *failure)
{
    add(reading, failure, true);
}

void reading_add_listed(Reading *reading, Failure *failure)
{
    add(reading, failure, reading->passes->only_listed);
}

static gboolean has_value(G_GNUC_UNUSED gpointer key, gpointer value, gpointer wanted)
{
    return value == wanted;
}

void reading_retract(Reading *reading, const char *test, gint64 since_line)
{
    GPtrArray *failures = reading->failures;
    if (!g_hash_table_remove(reading->by_name, test))
        return;
    g_hash_table_remove_all(reading->seen_blocks);
    for (guint i = failures->len; i-- > 0;) {
        Failure *failure = failures->pdata[i];
        if (!text_equal(failure->what.name, test))
            continue;
        if (failure->fault.line < since_line) {
            g_hash_table_insert(reading->by_name, g_strdup(test), failure);
            continue;
        }
        g_autofree char *identity = identity_of(failure);
        g_hash_table_remove(reading->seen_failures, identity);
        g_hash_table_foreach_remove(reading->by_name, has_value, failure);
        g_ptr_array_remove_index(failures, i);
    }
}

Failure *reading_find(const Reading *reading, const char *test)
{
    return g_hash_table_lookup(reading->by_name, test);
}

void reading_add_name(Reading *reading, const char *name)
{
    const GPtrArray *failures = reading->failures;
    if (failures->len && !reading_find(reading, name))
        g_hash_table_insert(reading->by_name, g_strdup(name), failures->pdata[failures->len - 1]);
}
