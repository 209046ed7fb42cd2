#include "log/order.h"

#include "base/text.h"

static const Field run_order_fields[] = {
    {FIELD(RunOrder, workers, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(RunOrder, tests, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {0},
};
SCHEMA_DEFINE(RunOrder, run_order, run_order_fields, 0);

/* A mark is a failed test's place among the passes. */
typedef struct {
    guint passes_before;
    char name[];
} Mark;

struct OrderReader {
    GPtrArray *marks;
    guint first_pass; /* The step's passes start at this index. */
    bool only_listed;
    gint64 step;
    gint64 running;
    gint64 workers;
};

OrderReader *order_reader_new(void)
{
    OrderReader *reader = g_new0(OrderReader, 1);
    reader->marks = g_ptr_array_new_with_free_func(g_free);
    return reader;
}

void order_reader_free(OrderReader *reader)
{
    g_ptr_array_unref(reader->marks);
    g_free(reader);
}

void order_note_failure(OrderReader *reader, const Test *test, guint passes_before)
{
    if (!test->name || test_phase(test) == PHASE_BUILD)
        return;
    size_t size = strlen(test->name) + 1;
    Mark *mark = g_malloc(sizeof(Mark) + size);
    mark->passes_before = passes_before;
    memcpy(mark->name, test->name, size);
    g_ptr_array_add(reader->marks, mark);
    reader->step = test->step;
}

void order_note_workers(OrderReader *reader, gint64 workers)
{
    reader->workers = MAX(reader->workers, workers);
}

void order_note_start(OrderReader *reader)
{
    order_note_workers(reader, ++reader->running);
}

void order_note_end(OrderReader *reader)
{
    if (reader->running)
        reader->running--;
}

/* `lit --succinct` prints its failures as they happen, and its passes only in a sorted list at the
 * end. In a fresh tree it also starts its tests in that sorted order. */
void order_note_listed_pass(OrderReader *reader, guint passes_before)
{
    if (passes_before == reader->first_pass)
        reader->only_listed = true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Returns the borrowed names of the step's passes and failures, in the order in which they ran. */
static GPtrArray *interleave(const OrderReader *reader, const GPtrArray *passes)
{
    GPtrArray *names = g_ptr_array_new();
    guint next_pass = reader->first_pass;
    ARRAY_EACH (Mark, mark, reader->marks) {
        for (; next_pass < mark->passes_before; next_pass++)
            g_ptr_array_add(names, passes->pdata[next_pass]);
        g_ptr_array_add(names, mark->name);
    }
    for (; next_pass < passes->len; next_pass++)
        g_ptr_array_add(names, passes->pdata[next_pass]);
    if (reader->only_listed)
        g_ptr_array_sort(names, by_name);
    return names;
}

static RunOrder *order_of_step(const OrderReader *reader, const GPtrArray *passes)
{
    g_autoptr(GPtrArray) names = interleave(reader, passes);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) tests = g_strv_builder_new();
    ARRAY_EACH (char, name, names)
        if (g_hash_table_add(seen, name))
            g_strv_builder_add(tests, name);

    RunOrder *order = run_order_new();
    order->tests = g_strv_builder_end(tests);
    order->workers = reader->workers;
    order->step = reader->step;
    return order;
}

void order_end_step(OrderReader *reader, const GPtrArray *passes, GPtrArray *orders)
{
    if (reader->marks->len)
        g_ptr_array_add(orders, order_of_step(reader, passes));
    g_ptr_array_set_size(reader->marks, 0);
    *reader = (OrderReader){.marks = reader->marks, .first_pass = passes->len};
}

bool order_same_suite(const char *name, const char *other)
{
    return test_ids_share_suite(test_id(name), test_id(other));
}
