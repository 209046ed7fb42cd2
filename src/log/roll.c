#include "log/roll.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "log/lines.h"

static const Field roll_fields[] = {
    {FIELD(Roll, passed, FIELD_TEXT)},    {FIELD(Roll, failed_as_marked, FIELD_TEXT)},
    {FIELD(Roll, skipped, FIELD_TEXT)},   {FIELD(Roll, hides_passes, FIELD_BOOL)},
    {FIELD(Roll, backends, FIELD_WORDS)}, {0},
};
SCHEMA_DEFINE(Roll, roll, roll_fields, 0);

typedef enum { LIST_PASSED, LIST_MARKED, LIST_SKIPPED, LIST_COUNT, LIST_NONE = LIST_COUNT } List;

/* lit names a test on its result line, and may do so again under a heading at the end. */
static const struct {
    const char *code, *heading;
    List list;
} lit_results[] = {
    {"PASS: ", "Passed Tests (", LIST_PASSED},
    {"XFAIL: ", "Expectedly Failed Tests (", LIST_MARKED},
    {"UNSUPPORTED: ", "Unsupported Tests (", LIST_SKIPPED},
    {"SKIPPED: ", "Skipped Tests (", LIST_SKIPPED},
};

typedef struct {
    Roll *roll;
    GString *lists[LIST_COUNT];
    List under_heading;
    bool named_a_pass, was_filtered; /* These are of the present run of lit. */
} Reader;

static void add_name(Reader *reader, List list, const char *name)
{
    if (reader->lists[list]->len < LIMIT_CAPTURE_BYTES)
        g_string_append_printf(reader->lists[list], "%s\n", name);
}

static void add_lit_name(Reader *reader, List list, const char *text)
{
    g_autofree char *name = pattern_replace(" \\(\\d+ of \\d+[^)]*\\)$", text, "");
    /* A shard of a googletest binary stands for cases that it does not name. */
    if (pattern_match("/\\d+/\\d+$", name, NULL))
        return;
    add_name(reader, list, name);
    if (list == LIST_PASSED)
        reader->named_a_pass = true;
}

static bool read_lit_result(Reader *reader, const char *text)
{
    if (reader->under_heading != LIST_NONE && strstr(text, " :: ")) {
        add_lit_name(reader, reader->under_heading, text);
        return true;
    }
    reader->under_heading = LIST_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lit_results); i++) {
        const char *name = text_after(text, lit_results[i].code);
        if (name && strstr(name, " :: ")) {
            add_lit_name(reader, lit_results[i].list, name);
            return true;
        }
        if (text_after(text, lit_results[i].heading)) {
            reader->under_heading = lit_results[i].list;
            return true;
        }
    }
    return false;
}

static void add_backends(Roll *roll, const char *selectors)
{
    g_auto(GStrv) each = g_strsplit_set(selectors, ",; ", -1);
    STRV_EACH (selector, each) {
        g_autoptr(Device) device = device_new();
        selector_read(*selector, device, NULL);
        if (device->backend)
            strv_add_once(&roll->backends, device->backend);
    }
}

static void read_lit_remark(Reader *reader, const char *text)
{
    const char *targets = strstr(text, "note: Targeted devices: ");
    if (targets)
        add_backends(reader->roll, text_after(targets, "note: Targeted devices: "));
    if (text_after(text, "-- Testing: ")) {
        reader->named_a_pass = false;
        reader->was_filtered = pattern_match("^-- Testing: \\d+ of ", text, NULL);
    }
    /* Under a filter, nothing says that a test is among those that were counted. */
    if (reader->named_a_pass || reader->was_filtered)
        return;
    if (pattern_match("^(?:Passed|Expected Passes) *: +[1-9]", text, NULL))
        reader->roll->hides_passes = true;
}

static void read_other_result(Reader *reader, const char *text)
{
    g_autofree char *name = NULL;
    if (strstr(text, "OK ] "))
        name = pattern_capture("^(?:\\d+: )?\\[ +OK \\] (\\S+)", text);
    else if (strstr(text, "Passed"))
        name = pattern_capture("^(?:\\d+/\\d+ +)?Test +#\\d+: (.+?) \\.+ *Passed", text);
    if (name)
        add_name(reader, LIST_PASSED, name);
}

static void read_line(const Line *line, void *reader)
{
    if (read_lit_result(reader, line->text))
        return;
    read_lit_remark(reader, line->text);
    read_other_result(reader, line->text);
}

Roll *roll_read(const char *text, size_t length)
{
    Reader reader = {.roll = roll_new(), .under_heading = LIST_NONE};
    for (List list = 0; list < LIST_COUNT; list++)
        reader.lists[list] = g_string_new("\n");
    lines_each(text, length, read_line, &reader);
    reader.roll->passed = g_string_free(reader.lists[LIST_PASSED], FALSE);
    reader.roll->failed_as_marked = g_string_free(reader.lists[LIST_MARKED], FALSE);
    reader.roll->skipped = g_string_free(reader.lists[LIST_SKIPPED], FALSE);
    return reader.roll;
}

static bool lists(const char *names, const char *name)
{
    if (!name)
        return false;
    g_autofree char *line = g_strconcat("\n", name, "\n", NULL);
    return text_has(names, line);
}

/* A suite that names its passes would have named this one. */
static bool names_passes_of_suite(const Roll *roll, const char *test)
{
    g_autofree char *suite = pattern_capture("^(.+? :: )", test);
    if (!suite)
        return false;
    g_autofree char *start = g_strconcat("\n", suite, NULL);
    return text_has(roll->passed, start);
}

RollAnswer roll_call(const Roll *roll, const Failure *failure)
{
    const char *test = failure->test;
    const char *backend = failure->device.backend;
    if (backend && roll->backends && !strv_has(roll->backends, backend))
        return ROLL_ABSENT;
    if (lists(roll->passed, test))
        return ROLL_PASSED;
    if (failure->runner == RUNNER_GTEST && lists(roll->passed, failure->test_case))
        return ROLL_PASSED;
    if (lists(roll->failed_as_marked, test))
        return failure->kind == KIND_UNEXPECTED_PASS ? ROLL_PASSED : ROLL_ABSENT;
    if (!roll->hides_passes || lists(roll->skipped, test) || names_passes_of_suite(roll, test))
        return ROLL_ABSENT;
    return ROLL_UNNAMED;
}
