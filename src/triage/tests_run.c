#include "triage/tests_run.h"

#include "base/text.h"
#include "device/selector.h"
#include "output/lit.h"

static const Field tests_run_fields[] = {
    {FIELD(TestsRun, passed, FIELD_TEXT)},    {FIELD(TestsRun, failed_as_marked, FIELD_TEXT)},
    {FIELD(TestsRun, skipped, FIELD_TEXT)},   {FIELD(TestsRun, hides_passes, FIELD_BOOL)},
    {FIELD(TestsRun, backends, FIELD_WORDS)}, {0},
};
const Schema tests_run_schema = {"tests_run", sizeof(TestsRun), NULL, tests_run_fields, 0};

#define TARGETS_NOTE "note: Targeted devices: "

typedef struct {
    TestsRun *ran;
    Reading *lit;
} TestsRunReader;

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

static void read_line(const Line *line, void *data)
{
    TestsRunReader *reader = data;
    const char *note = strstr(line->text, TARGETS_NOTE);
    if (note)
        add_backends(reader->ran, note + strlen(TARGETS_NOTE));
    /* A block that was cut off ends with its step. */
    if (text_after(line->text, "##[group]"))
        reading_end(reader->lit, END_OF_OUTPUT);
    reading_feed(line, reader->lit);
}

void tests_run_read(const char *text, size_t length, char *const *passed, TestsRun *ran)
{
    LitTally tally = {g_string_new("\n"), g_string_new("\n")};
    g_autoptr(Reading) lit = lit_reading_new(&tally);
    lines_each(text, length, read_line, &(TestsRunReader){ran, lit});
    reading_end(lit, END_OF_OUTPUT);
    ran->failed_as_marked = g_string_free(tally.failed_as_marked, FALSE);
    ran->skipped = g_string_free(tally.skipped, FALSE);
    ran->hides_passes = tally.hides_passes;

    GString *passes = g_string_new("\n");
    STRV_EACH (name, passed)
        if (!test_id(*name).shards)
            g_string_append_printf(passes, "%s\n", *name);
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
