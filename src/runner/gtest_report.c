#include "runner/gtest_report.h"

#include "base/pattern.h"
#include "base/schema.h"
#include "base/text.h"
#include "failure/test_name.h"

typedef struct {
    const char *wanted, *filter;
    size_t closest;
    bool found, passed;
} CaseSearch;

static char *name_of(const json_t *suite, const json_t *entry)
{
    return g_strconcat(text_or(json_text_at(suite, "name"), ""), ".", json_text_at(entry, "name"),
                       NULL);
}

/* A case that a global environment skipped is reported as completed, but at the clock's zero. */
static bool has_passed(const json_t *entry)
{
    if (pattern_match("^19(?:69|70)-", json_text_at(entry, "timestamp"), NULL))
        return false;
    return text_equal(json_text_at(entry, "status"), "RUN") &&
           !text_equal(json_text_at(entry, "result"), "SKIPPED") &&
           !json_object_get(entry, "failures");
}

/* A name's parameter follows its device, with no sure mark between them, so the filter takes in
 * both. The case that ends most like CI's has CI's parameter. */
static void consider(CaseSearch *search, const json_t *suite, const json_t *entry)
{
    g_autofree char *name = name_of(suite, entry);
    size_t likeness = text_common_ending(name, search->wanted);
    if (!g_pattern_match_simple(search->filter, name) || likeness < search->closest)
        return;
    search->passed = has_passed(entry) || (search->passed && likeness == search->closest);
    search->closest = likeness;
    search->found = true;
}

bool gtest_report_shows_pass(char *const *reports, const char *test_case)
{
    g_autofree char *filter = case_without_device(test_case);
    bool passed = false;
    STRV_EACH (path, reports) {
        CaseSearch search = {.wanted = test_case, .filter = filter};
        g_autoptr(json_t) report = json_read_file(*path, NULL);
        size_t i = 0;
        size_t j = 0;
        json_t *suite = NULL;
        json_t *entry = NULL;
        json_array_foreach (json_object_get(report, "testsuites"), i, suite)
            json_array_foreach (json_object_get(suite, "testsuite"), j, entry)
                consider(&search, suite, entry);
        if (search.found && !search.passed)
            return false;
        passed |= search.passed;
    }
    return passed;
}

char *gtest_report_parameter(const char *path, const char *test_case)
{
    g_autoptr(json_t) report = json_read_file(path, NULL);
    size_t i = 0;
    size_t j = 0;
    json_t *suite = NULL;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "testsuites"), i, suite) {
        json_array_foreach (json_object_get(suite, "testsuite"), j, entry) {
            g_autofree char *name = name_of(suite, entry);
            const char *printed =
                text_or(json_text_at(entry, "value_param"), json_text_at(entry, "type_param"));
            if (printed && text_equal(name, test_case))
                return case_parameter_words(printed);
        }
    }
    return NULL;
}
