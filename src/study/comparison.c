#include "study/comparison.h"

#include "base/limits.h"
#include "base/text.h"

const char *cells_driver_name(const GPtrArray *cells, const char *version)
{
    ARRAY_EACH (Result, cell, cells)
        if (device_same_driver(cell->device.driver, version))
            return cell->device.driver;
    return version;
}

static const Field comparison_fields[] = {
    {FIELD(Comparison, finding, FIELD_TEXT)},
    {FIELD(Comparison, warnings, FIELD_WORDS)},
    {FIELD(Comparison, cells, FIELD_LIST), .schema = &result_schema, .required = true},
    {0},
};
SCHEMA_DEFINE(Comparison, comparison, comparison_fields, 1);

static bool add_file(Comparison *all, const char *path, GError **error)
{
    g_autoptr(json_t) json = json_read_file(path, error);
    if (!json)
        return false;
    if (!json_object_get(json, "cells")) {
        Result *result = schema_read_json(&result_schema, json, path, error);
        if (result)
            g_ptr_array_add(all->cells, result);
        return result;
    }
    g_autoptr(Comparison) part = schema_read_json(&comparison_schema, json, path, error);
    while (part && part->cells->len)
        g_ptr_array_add(all->cells, g_ptr_array_steal_index(part->cells, 0));
    return part;
}

static const char *setting_of(const Comparison *comparison, const Result *cell, const char *factor)
{
    if (text_equal(factor, "host"))
        return cell->host;
    const Difference *row = result_row(cell->setup, factor);
    if (!row)
        return NULL;
    if (text_equal(factor, row_names[ROW_DRIVER]))
        return cells_driver_name(comparison->cells, row->local);
    return row->local;
}

/* Results made apart were given no factors, so whatever varies between them becomes one. */
static void derive_factors(const Comparison *comparison)
{
    g_auto(GStrv) candidates = g_strdupv(WORDS("device", "driver", "compiler", "commit", "options",
                                               "toolchain", "adapter", "image", "host"));
    ARRAY_EACH (Result, cell, comparison->cells)
        ARRAY_EACH (Difference, row, cell->differences)
            if (strchr(row->factor, '.'))
                strv_add_once(&candidates, row->factor);
    g_auto(GStrv) typed = comparison_factors(comparison);
    STRV_EACH (factor, candidates) {
        g_auto(GStrv) values = NULL;
        const char *as_in_ci =
            strchr(*factor, '.') ? comparison_ci_value(comparison, *factor) : NULL;
        ARRAY_EACH (Result, cell, comparison->cells)
            if (setting_of(comparison, cell, *factor) || as_in_ci)
                strv_add_once(&values, text_or(setting_of(comparison, cell, *factor), as_in_ci));
        if (strv_count(values) < 2 && !strv_has(typed, *factor) &&
            (typed || !text_equal(*factor, "device")))
            continue;
        ARRAY_EACH (Result, cell, comparison->cells) {
            const char *value = text_or(setting_of(comparison, cell, *factor), as_in_ci);
            if (value && !map_get(cell->factors, *factor))
                map_set(&cell->factors, *factor, value);
        }
    }
}

static void warn_of_mixture(Comparison *comparison)
{
    g_auto(GStrv) recipes = NULL;
    g_auto(GStrv) commits = NULL;
    ARRAY_EACH (Result, cell, comparison->cells) {
        if (cell->recipe_id)
            strv_add_once(&recipes, cell->recipe_id);
        if (cell->commit && !map_get(cell->factors, "rev"))
            strv_add_once(&commits, cell->commit);
    }
    if (strv_count(recipes) > 1)
        strv_addf(&comparison->warnings, "these results come from %u different recipes",
                  strv_count(recipes));
    if (strv_count(commits) > 1)
        strv_addf(&comparison->warnings, "these results come from %u different commits",
                  strv_count(commits));
}

Comparison *comparison_load(char *const *paths, GError **error)
{
    g_autoptr(Comparison) all = comparison_new();
    STRV_EACH (path, paths)
        if (!add_file(all, *path, error))
            return NULL;
    if (!all->cells->len || all->cells->len > LIMIT_CELLS) {
        fail(error, ERROR_LIMIT,
             "these files hold %u results; compare takes from 1 to the limit of %d",
             all->cells->len, LIMIT_CELLS);
        return NULL;
    }
    bool one_matrix = strv_count(paths) == 1 && ((Result *)all->cells->pdata[0])->factors;
    if (!one_matrix)
        derive_factors(all);
    warn_of_mixture(all);
    comparison_lift_doubts(all);
    comparison_conclude(all);
    return g_steal_pointer(&all);
}

static void lift_doubts_of(Result *cell, const Result *other)
{
    if (!text_equal(cell->recipe_id, other->recipe_id) || cell->tests->len != other->tests->len)
        return;
    for (guint i = 0; i < cell->tests->len; i++) {
        const TestResult *seen = other->tests->pdata[i];
        TestResult *test = cell->tests->pdata[i];
        if (seen->verdict != VERDICT_REPRODUCED || !(test->doubted_passes || test->other_failures))
            continue;
        test_result_weigh_doubts(test, seen->doubts);
        result_conclude(cell);
    }
}

void comparison_lift_doubts(Comparison *comparison)
{
    ARRAY_EACH (Result, other, comparison->cells)
        ARRAY_EACH (Result, cell, comparison->cells)
            if (other->verdict == VERDICT_REPRODUCED)
                lift_doubts_of(cell, other);
}

void comparison_conclude(Comparison *comparison)
{
    text_take(&comparison->finding, finding_of(comparison->cells));
}

GStrv comparison_factors(const Comparison *comparison)
{
    GStrv names = NULL;
    ARRAY_EACH (Result, cell, comparison->cells) {
        STRV_EACH (entry, cell->factors) {
            g_autofree char *name = entry_name(*entry);
            strv_add_once(&names, name);
        }
    }
    return names;
}

bool comparison_answers(const Comparison *comparison)
{
    ARRAY_EACH (Result, cell, comparison->cells)
        if (cell->verdict != VERDICT_INCONCLUSIVE)
            return true;
    return false;
}

const char *comparison_ci_value(const Comparison *comparison, const char *factor)
{
    ARRAY_EACH (Result, cell, comparison->cells) {
        const Difference *row =
            result_row(cell->setup, text_equal(factor, "rev") ? "commit" : factor);
        if (row && row->ci)
            return row->ci;
    }
    return NULL;
}

static void narrowed_free(void *data)
{
    Result *narrowed = data;
    g_ptr_array_unref(narrowed->tests);
    g_free(narrowed->reason);
    g_free(narrowed);
}

static void view_free(void *data)
{
    TestView *view = data;
    comparison_free(view->comparison);
    g_array_unref(view->numbers);
    g_free(view);
}

static TestView *add_view(GPtrArray *views, const TestResult *test)
{
    TestView *view = g_new0(TestView, 1);
    *view = (TestView){test, comparison_new(), g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_set_free_func(view->comparison->cells, narrowed_free);
    g_ptr_array_add(views, view);
    return view;
}

/* Much of a result grows with its tests, so a copy of it for each would take quadratic memory. */
static void add_cell(TestView *view, const Result *cell, guint number, TestResult *test)
{
    Result *narrowed = g_memdup2(cell, sizeof *cell);
    narrowed->tests = g_ptr_array_new();
    if (test)
        g_ptr_array_add(narrowed->tests, test);
    narrowed->reason = g_strdup(cell->reason);
    narrowed->recipe = narrowed->recipe_as_run = NULL;
    result_conclude(narrowed);
    g_ptr_array_add(view->comparison->cells, narrowed);
    g_array_append_val(view->numbers, number);
}

/* A test that failed on two of CI's devices is in a recipe twice, and gets a view each time. */
static char *key_of(const TestResult *test, GHashTable *taken)
{
    g_autoptr(GString) key = g_string_new(text_or(test->test, ""));
    while (!g_hash_table_add(taken, g_strdup(key->str)))
        g_string_append_c(key, '\n');
    return g_strdup(key->str);
}

static void add_tests(GPtrArray *views, GHashTable *by_key, const Result *cell, guint number)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (TestResult, test, cell->tests) {
        g_autofree char *key = key_of(test, taken);
        TestView *view = g_hash_table_lookup(by_key, key);
        if (!view) {
            view = add_view(views, test);
            g_hash_table_insert(by_key, g_steal_pointer(&key), view);
        }
        add_cell(view, cell, number, test);
    }
}

GPtrArray *comparison_by_test(const Comparison *comparison)
{
    const GPtrArray *cells = comparison->cells;
    GPtrArray *views = g_ptr_array_new_with_free_func(view_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++)
        add_tests(views, by_key, cells->pdata[i], i + 1);
    if (!views->len)
        add_view(views, NULL);
    ARRAY_EACH (TestView, view, views) {
        /* A cell that stopped before it knew its tests has no answer for any of them. */
        for (guint i = 0; i < cells->len; i++)
            if (!((const Result *)cells->pdata[i])->tests->len)
                add_cell(view, cells->pdata[i], i + 1, NULL);
        comparison_conclude(view->comparison);
    }
    return views;
}
