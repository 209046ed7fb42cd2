#include "runner/ctest_report.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

typedef struct {
    const char *test; /* ctest adds the fixtures that the test needs, and reports those too. */
    bool inside;
    CtestStatus status;
    GString *output;
} JunitReader;

static CtestStatus status_named(const char *name)
{
    if (text_equal(name, "run"))
        return CTEST_PASSED;
    if (text_equal(name, "fail"))
        return CTEST_FAILED;
    return CTEST_SKIPPED;
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, void *data,
                          G_GNUC_UNUSED GError **error)
{
    JunitReader *reader = data;
    if (!text_equal(element, "testcase"))
        return;
    for (size_t i = 0; names[i]; i++) {
        if (text_equal(names[i], "name"))
            reader->inside = text_equal(values[i], reader->test);
        if (text_equal(names[i], "status") && reader->inside && reader->status != CTEST_FAILED)
            reader->status = status_named(values[i]);
    }
}

static void add_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                     G_GNUC_UNUSED GError **error)
{
    JunitReader *reader = data;
    if (reader->inside && text_equal(g_markup_parse_context_get_element(context), "system-out"))
        g_string_append_len(reader->output, text, (gssize)length);
}

CtestStatus ctest_report_read(const char *path, const char *test, GString *output)
{
    static const GMarkupParser parser = {.start_element = start_element, .text = add_text};
    JunitReader reader = {.test = test, .output = output};
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_markup_parse_context_parse(context, text_or(text, ""), -1, NULL);
    return reader.status;
}
