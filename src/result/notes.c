#include "result/notes.h"

#include "base/text.h"
#include "output/reading.h"

struct Notes {
    Result *result;
    bool exact;
    Announcer *announce;
    void *data;
    const GPtrArray *all, *current;
};

Notes *notes_new(Result *result, bool exact, Announcer *announce, void *data)
{
    Notes notes = {result, exact, announce, data};
    return g_memdup2(&notes, sizeof notes);
}

void notes_add(Notes *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (strv_has(notes->result->notes, text))
        return;
    strv_add(&notes->result->notes, text);
    notes->announce(text, notes->data);
}

void notes_focus(Notes *notes, const GPtrArray *all, const GPtrArray *current)
{
    notes->all = all;
    notes->current = current;
}

/* A control has no result of its own. */
static TestResult *result_of(const Notes *notes, const Test *test)
{
    guint index = 0;
    if (!notes->all || !g_ptr_array_find((GPtrArray *)notes->all, test, &index))
        return NULL;
    return notes->result->tests->pdata[index];
}

static void add_doubt(const Notes *notes, const Test *test, const char *text)
{
    TestResult *result = result_of(notes, test);
    if (result)
        strv_add_once(&result->doubts, text);
}

void notes_doubt(Notes *notes, const Test *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!notes->all)
        return;
    if (test) {
        add_doubt(notes, test, text);
        return;
    }
    ARRAY_EACH (Test, each, notes->current)
        add_doubt(notes, each, text);
}

void notes_other_failures(Notes *notes, const char *output)
{
    g_autoptr(Reading) reading = reading_of_output(output);
    ARRAY_EACH (Failure, failure, reading->failures) {
        const char *name = failure->what.name;
        bool is_own = false;
        ARRAY_EACH (TestResult, test, notes->result->tests)
            is_own |= text_equal(test->test, name);
        if (name && !is_own && test_phase(&failure->what) == PHASE_TEST)
            strv_add_once(&notes->result->failed_in_rung, name);
    }
}

void notes_offer_rung(Notes *notes, const Test *test, Rung rung)
{
    TestResult *result = result_of(notes, test);
    if (result && (!result->next_rung || rung < result->next_rung))
        result->next_rung = rung;
}

static void join_value(char **joined, const char *value)
{
    if (!*joined)
        text_set(joined, value);
    else if (value && !text_has(*joined, value))
        text_take(joined, g_strconcat(*joined, "; ", value, NULL));
}

static void set_row(GPtrArray *rows, const char *name, const char *ci, const char *local)
{
    Difference *row = (Difference *)result_row(rows, name);
    if (!row) {
        row = difference_new();
        row->factor = g_strdup(name);
        g_ptr_array_add(rows, row);
    }
    join_value(&row->ci, ci);
    join_value(&row->local, local);
}

void notes_setting_differs(Notes *notes, const char *name, const char *ci, const char *local)
{
    set_row(notes->result->setup, name, ci, local);
    set_row(notes->result->differences, name, ci, local);
}

void notes_compare(Notes *notes, Row row, const char *ci, const char *local, bool differs)
{
    set_row(notes->result->setup, row_names[row], ci, local);
    if (differs)
        set_row(notes->result->differences, row_names[row], ci, local);
}

bool notes_have_row(const Notes *notes, const char *name)
{
    return result_row(notes->result->setup, name) != NULL;
}

void notes_repeat(Notes *notes, const Result *earlier)
{
    STRV_EACH (remark, earlier->notes)
        notes_add(notes, "%s", *remark);
    ARRAY_EACH (Difference, row, earlier->setup)
        set_row(notes->result->setup, row->factor, row->ci, row->local);
    ARRAY_EACH (Difference, row, earlier->differences)
        set_row(notes->result->differences, row->factor, row->ci, row->local);
}

bool notes_substitute(Notes *notes, Row row, const char *ci, const char *local, GError **error)
{
    notes_compare(notes, row, ci, local, true);
    if (notes->exact)
        return fail(error, ERROR_UNANSWERED,
                    "--exact refuses a substitute %s: CI had %s, and here is %s", row_names[row],
                    ci, local);
    g_autofree char *text =
        g_strdup_printf("substitute %s: %s, where CI had %s", row_names[row], local, ci);
    notes->announce(text, notes->data);
    return true;
}
