#include "runner/ctest_listing.h"

#include "base/text.h"

static const Field ctest_test_fields[] = {
    {FIELD(CtestTest, name, FIELD_TEXT)},
    {FIELD(CtestTest, command, FIELD_WORDS)},
    {FIELD(CtestTest, program, FIELD_TEXT)},
    {FIELD(CtestTest, directory, FIELD_TEXT)},
    {FIELD(CtestTest, depends, FIELD_WORDS)},
    {FIELD(CtestTest, locks, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(CtestTest, ctest_test, ctest_test_fields, 0);

static const json_t *property_of(const json_t *test, const char *name)
{
    size_t index = 0;
    const json_t *property = NULL;
    json_array_foreach (json_object_get(test, "properties"), index, property)
        if (text_equal(json_text_at(property, "name"), name))
            return json_object_get(property, "value");
    return NULL;
}

static void add_strings(GStrv *list, const json_t *array)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (array, index, item)
        if (json_is_string(item))
            strv_add(list, json_string_value(item));
}

static CtestTest *read_test(const json_t *entry)
{
    CtestTest *test = ctest_test_new();
    const json_t *command = json_object_get(entry, "command");
    test->name = g_strdup(json_text_at(entry, "name"));
    test->program = g_strdup(json_string_value(json_array_get(command, 0)));
    if (property_of(entry, "ENVIRONMENT"))
        strv_add(&test->command, "env");
    add_strings(&test->command, property_of(entry, "ENVIRONMENT"));
    add_strings(&test->command, command);
    test->directory = g_strdup(json_string_value(property_of(entry, "WORKING_DIRECTORY")));
    add_strings(&test->depends, property_of(entry, "DEPENDS"));
    add_strings(&test->locks, property_of(entry, "RESOURCE_LOCK"));
    test->serial = json_is_true(property_of(entry, "RUN_SERIAL"));
    test->will_fail = json_is_true(property_of(entry, "WILL_FAIL"));
    return test;
}

GPtrArray *ctest_listing_ask(const Bench *bench, const char *start, char *const *options)
{
    g_auto(GStrv) argv = g_strdupv(WORDS("ctest", "--test-dir", start, "--show-only=json-v1"));
    strv_extend(&argv, options);
    g_autofree char *printed = bench_query(bench, argv, NULL);
    g_autoptr(json_t) listing = json_loads(text_or(printed, ""), 0, NULL);

    GPtrArray *tests = g_ptr_array_new_with_free_func(ctest_test_free);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(listing, "tests"), index, entry)
        g_ptr_array_add(tests, read_test(entry));
    return tests;
}

const CtestTest *ctest_listing_find(const GPtrArray *listing, const char *name)
{
    ARRAY_EACH (CtestTest, test, listing)
        if (text_equal(test->name, name))
            return test;
    return NULL;
}

GStrv ctest_listing_with_dependencies(const GPtrArray *listing, const char *name)
{
    GStrv names = g_strdupv(WORDS(name));
    for (guint next = 0; names[next]; next++) {
        const CtestTest *test = ctest_listing_find(listing, names[next]);
        STRV_EACH (needed, test ? test->depends : NULL)
            if (ctest_listing_find(listing, *needed))
                strv_add_once(&names, *needed);
    }
    return names;
}

bool ctest_may_overlap(const CtestTest *a, const CtestTest *b)
{
    if (!a || !b)
        return true;
    STRV_EACH (lock, a->locks)
        if (strv_has(b->locks, *lock))
            return false;
    return !a->serial && !b->serial && !strv_has(a->depends, b->name) &&
           !strv_has(b->depends, a->name);
}
