#include "triage/tests_run.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"
#include "lines/lines.h"

static const Field tests_run_fields[] = {
    {FIELD(TestsRun, passed, FIELD_TEXT)},    {FIELD(TestsRun, failed_as_marked, FIELD_TEXT)},
    {FIELD(TestsRun, skipped, FIELD_TEXT)},   {FIELD(TestsRun, hides_passes, FIELD_BOOL)},
    {FIELD(TestsRun, backends, FIELD_WORDS)}, {0},
};
const Schema tests_run_schema = {"tests_run", sizeof(TestsRun), NULL, tests_run_fields, 0};

typedef struct {
    TestsRun *ran;
    GString *failed_as_marked, *skipped;
    GString *under_heading;          /* the list for the names that follow, or NULL */
    bool named_a_pass, was_filtered; /* in the present run of lit */
} TestsRunReader;

static char *without_progress(const char *text)
{
    return pattern_replace(" \\(\\d+ of \\d+[^)]*\\)$", text, "");
}

/* A shard of a googletest binary stands for cases that it does not name. */
static bool is_shard(const char *text)
{
    g_autofree char *name = without_progress(text);
    return test_id(name).shards;
}

static void add_name(GString *list, const char *text)
{
    g_autofree char *name = without_progress(text);
    if (list->len < LIMIT_CAPTURE_BYTES)
        g_string_append_printf(list, "%s\n", name);
}

/* lit names a test on its result line, and may do so again under a heading at the end. */
static void read_name(TestsRunReader *reader, const char *text)
{
    if (reader->under_heading)
        add_name(reader->under_heading, text);
    else if (text_after(text, "XFAIL: "))
        add_name(reader->failed_as_marked, text_after(text, "XFAIL: "));
    else if (text_after(text, "UNSUPPORTED: "))
        add_name(reader->skipped, text_after(text, "UNSUPPORTED: "));
    else if (text_after(text, "PASS: ") && !reader->named_a_pass)
        reader->named_a_pass = !is_shard(text);
}

static void read_heading(TestsRunReader *reader, const char *text)
{
    reader->under_heading = NULL;
    if (text_after(text, "Expectedly Failed Tests ("))
        reader->under_heading = reader->failed_as_marked;
    else if (text_after(text, "Unsupported Tests (") || text_after(text, "Skipped Tests ("))
        reader->under_heading = reader->skipped;
    else if (text_after(text, "Passed Tests ("))
        reader->named_a_pass = true;
}

static void add_backends(TestsRun *ran, const char *selectors)
{
    g_auto(GStrv) each = g_strsplit_set(selectors, ",; ", -1);
    STRV_EACH (selector, each) {
        g_autoptr(Device) device = device_new();
        selector_read(*selector, device, NULL);
        if (device->backend)
            strv_add_once(&ran->backends, backend_names[device->backend]);
    }
}

static void read_lit_remark(TestsRunReader *reader, const char *text)
{
    const char *targets = strstr(text, "note: Targeted devices: ");
    if (targets)
        add_backends(reader->ran, text_after(targets, "note: Targeted devices: "));
    if (text_after(text, "-- Testing: ")) {
        reader->named_a_pass = false;
        reader->was_filtered = pattern_match("^-- Testing: \\d+ of ", text, NULL);
    }
    /* Under a filter, nothing says that a test is among those that were counted. */
    if (reader->named_a_pass || reader->was_filtered)
        return;
    if (pattern_match("^(?:Passed|Expected Passes) *: +[1-9]", text, NULL))
        reader->ran->hides_passes = true;
}

static void read_line(const Line *line, void *reader)
{
    if (strstr(line->text, " :: ")) {
        read_name(reader, line->text);
        return;
    }
    read_heading(reader, line->text);
    read_lit_remark(reader, line->text);
}

void tests_run_read(const char *text, size_t length, char *const *passed, TestsRun *ran)
{
    TestsRunReader reader = {ran, g_string_new("\n"), g_string_new("\n")};
    lines_each(text, length, read_line, &reader);
    ran->failed_as_marked = g_string_free(reader.failed_as_marked, FALSE);
    ran->skipped = g_string_free(reader.skipped, FALSE);
    GString *passes = g_string_new("\n");
    STRV_EACH (name, passed)
        if (!is_shard(*name))
            add_name(passes, *name);
    ran->passed = g_string_free(passes, FALSE);
}

static bool lists(const char *names, const char *name)
{
    if (!name)
        return false;
    g_autofree char *line = g_strconcat("\n", name, "\n", NULL);
    return text_has(names, line);
}

/* A suite that names its passes would have named this one. */
static bool names_passes_of_suite(const TestsRun *ran, const char *test)
{
    g_autofree char *suite = test_id_sibling(test_id(test), "");
    g_autofree char *start = g_strconcat("\n", suite, NULL);
    return *suite && text_has(ran->passed, start);
}

RanAnswer tests_run_find(const TestsRun *ran, const Failure *failure)
{
    const char *test = failure->what.name;
    const char *backend = backend_names[failure->what.device.backend];
    if (backend && ran->backends && !strv_has(ran->backends, backend))
        return RAN_NOT_SHOWN;
    if (lists(ran->passed, test))
        return RAN_AND_PASSED;
    if (test_runner(&failure->what) == RUNNER_GTEST && lists(ran->passed, failure->what.test_case))
        return RAN_AND_PASSED;
    if (lists(ran->failed_as_marked, test))
        return failure->fault.kind == KIND_UNEXPECTED_PASS ? RAN_AND_PASSED : RAN_NOT_SHOWN;
    if (!ran->hides_passes || lists(ran->skipped, test) || names_passes_of_suite(ran, test))
        return RAN_NOT_SHOWN;
    return RAN_PERHAPS;
}
