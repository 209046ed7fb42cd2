#include "study/by_test.h"

#include "base/text.h"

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

static void place_tests(GPtrArray *views, GHashTable *by_key, const Result *cell, guint number)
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

GPtrArray *by_test(const Comparison *comparison)
{
    const GPtrArray *cells = comparison->cells;
    GPtrArray *views = g_ptr_array_new_with_free_func(view_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++)
        place_tests(views, by_key, cells->pdata[i], i + 1);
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
