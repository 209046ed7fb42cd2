#include "runner/gtest_report.h"

#include "base/schema.h"
#include "base/text.h"
#include "log/cases.h"

typedef struct {
    const char *wanted, *filter;
    size_t closest;
    bool found, passed;
} Search;

/* A name's parameter follows its device, with no sure mark between them, so the filter takes in
 * both. The case that ends most like CI's has CI's parameter. */
static void consider(Search *search, const json_t *suite, const json_t *entry)
{
    g_autofree char *name = g_strconcat(text_or(json_text_at(suite, "name"), ""), ".",
                                        json_text_at(entry, "name"), NULL);
    size_t likeness = text_common_ending(name, search->wanted);
    if (!g_pattern_match_simple(search->filter, name) || likeness < search->closest)
        return;
    bool passed = text_equal(json_text_at(entry, "status"), "RUN") &&
                  !text_equal(json_text_at(entry, "result"), "SKIPPED") &&
                  !json_object_get(entry, "failures");
    search->passed = passed || (search->passed && likeness == search->closest);
    search->closest = likeness;
    search->found = true;
}

bool gtest_report_shows_pass(char *const *reports, const char *test_case)
{
    g_autofree char *filter = case_without_device(test_case);
    bool passed = false;
    STRV_EACH (path, reports) {
        Search search = {.wanted = test_case, .filter = filter};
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
