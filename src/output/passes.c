#include "output/passes.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_BYTES (2 * MIB)
#define CHUNK_BYTES (64 * KIB)
#define MOST_CONTROLS 3
#define MOST_SEARCHES 32 /* Further failures of a step share the controls of the one before. */

static const Field run_order_fields[] = {
    {FIELD(RunOrder, workers, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(RunOrder, tests, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {0},
};
SCHEMA_DEFINE(RunOrder, run_order, run_order_fields, 0);

Passes *passes_new(void)
{
    Passes *passes = g_new0(Passes, 1);
    passes->text = g_string_chunk_new(CHUNK_BYTES);
    passes->names = g_ptr_array_new();
    passes->orders = g_ptr_array_new_with_free_func(run_order_free);
    passes->ran = g_ptr_array_new();
    return passes;
}

void passes_free(Passes *passes)
{
    g_string_chunk_free(passes->text);
    g_ptr_array_unref(passes->names);
    g_ptr_array_unref(passes->orders);
    g_ptr_array_unref(passes->ran);
    g_free(passes);
}

void passes_add(Passes *passes, const char *name, size_t length)
{
    if (!length || passes->bytes + length > MOST_BYTES)
        return;
    passes->bytes += length + sizeof(char *);
    char *kept = g_string_chunk_insert_len(passes->text, name, (gssize)length);
    g_ptr_array_add(passes->names, kept);
    g_ptr_array_add(passes->ran, kept);
}

/* `lit --succinct` prints its failures as they happen, and its passes only in a sorted list at the
 * end. In a fresh tree it also starts its tests in that sorted order. */
void passes_add_listed(Passes *passes, const char *name, size_t length)
{
    passes->only_listed |= passes->names->len == passes->first_pass;
    passes_add(passes, name, length);
}

void passes_note_failure(Passes *passes, const Test *test)
{
    if (!test->name || test_phase(test) == PHASE_BUILD)
        return;
    g_ptr_array_add(passes->ran, g_string_chunk_insert_const(passes->text, test->name));
    passes->has_failure = true;
    passes->step = test->step;
}

GStrv passes_all(const Passes *passes)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    ARRAY_EACH (char, name, passes->names)
        g_strv_builder_add(all, name);
    return g_strv_builder_end(all);
}

/* A shared start is a shared directory or fixture, and a shared end is often a shared device. */
static size_t closeness(const char *a, const char *b)
{
    return 1 + text_common_start(a, b) + text_common_ending(a, b);
}

static bool name_one_backend(const char *a, const char *b)
{
    g_autoptr(Device) first = device_new();
    g_autoptr(Device) second = device_new();
    test_name_read_device(a, first);
    test_name_read_device(b, second);
    return first->backend == second->backend && first->adapter == second->adapter;
}

/* A shard is no control, since it names no case. */
static bool run_alike(TestId test, TestId control)
{
    g_autofree char *program = test_id_program(test);
    g_autofree char *its_program = test_id_program(control);
    g_autofree char *its_case = test_id_case(control);
    return test_ids_share_suite(test, control) && text_equal(program, its_program) &&
           (its_case || !its_program);
}

/* On another device a case runs with all its parameters, so the failed one would run again. */
static bool run_together(const char *a, const char *b)
{
    g_autofree char *first = case_without_device(a);
    g_autofree char *second = case_without_device(b);
    return text_equal(first, second);
}

static bool can_control(const char *candidate, const char *name)
{
    if (!pattern_match(SAFE_NAME, candidate, NULL) || run_together(candidate, name))
        return false;
    return run_alike(test_id(name), test_id(candidate)) && name_one_backend(name, candidate);
}

/* A test that also failed, as on another device or in a repeat, is no control. */
static GStrv closest_of(char *const *names, guint count, GHashTable *failed, const char *name)
{
    const char *best[MOST_CONTROLS + 1] = {NULL};
    size_t scores[MOST_CONTROLS] = {0};
    for (guint i = 0; i < count; i++) {
        const char *candidate = names[i];
        size_t score = closeness(name, candidate);
        if (score <= scores[MOST_CONTROLS - 1] || strv_has((char **)best, candidate) ||
            (failed && g_hash_table_contains(failed, candidate)) || !can_control(candidate, name))
            continue;
        size_t rank = MOST_CONTROLS - 1;
        for (; rank > 0 && scores[rank - 1] < score; rank--) {
            best[rank] = best[rank - 1];
            scores[rank] = scores[rank - 1];
        }
        best[rank] = candidate;
        scores[rank] = score;
    }
    GStrv closest = NULL;
    strv_extend(&closest, (char **)best);
    return closest;
}

GStrv passes_closest(const GPtrArray *names, const char *name)
{
    return closest_of((char **)names->pdata, names->len, NULL, name);
}

static void give_controls(const Passes *passes, const GPtrArray *failures)
{
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (Failure, failure, failures)
        if (failure->what.name)
            g_hash_table_add(failed, failure->what.name);
    char *const *candidates = (char **)passes->names->pdata + passes->first_pass;
    guint count = passes->names->len - passes->first_pass;
    int searches = 0;
    for (guint i = passes->first_failure; i < failures->len; i++) {
        Test *test = &((Failure *)failures->pdata[i])->what;
        if (!test->name || test->controls || test_phase(test) != PHASE_TEST)
            continue;
        test->controls = closest_of(candidates, count, failed, test->name);
        if (++searches == MOST_SEARCHES) {
            candidates = test->controls;
            count = strv_count(candidates);
        }
    }
}

static void count_own_passes(const Passes *passes, const GPtrArray *failures)
{
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = failures->len; i-- > passes->first_failure;) {
        Test *test = &((Failure *)failures->pdata[i])->what;
        if (test->name)
            g_hash_table_insert(failed, test->name, test);
    }
    for (guint i = passes->first_pass; g_hash_table_size(failed) && i < passes->names->len; i++) {
        Test *test = g_hash_table_lookup(failed, passes->names->pdata[i]);
        if (test)
            test->ci_run.passes++;
    }
}

static void record_order(Passes *passes)
{
    if (passes->only_listed)
        g_ptr_array_sort(passes->ran, text_compare_items);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) tests = g_strv_builder_new();
    ARRAY_EACH (char, name, passes->ran)
        if (g_hash_table_add(seen, name))
            g_strv_builder_add(tests, name);
    RunOrder *order = run_order_new();
    *order = (RunOrder){passes->workers, g_strv_builder_end(tests), passes->step};
    g_ptr_array_add(passes->orders, order);
}

void passes_end_step(Passes *passes, const GPtrArray *failures)
{
    if (passes->first_failure < failures->len && passes->first_pass < passes->names->len)
        give_controls(passes, failures);
    count_own_passes(passes, failures);
    if (passes->has_failure)
        record_order(passes);
    g_ptr_array_set_size(passes->ran, 0);
    passes->first_pass = passes->names->len;
    passes->first_failure = failures->len;
    passes->workers = 0;
    passes->has_failure = passes->only_listed = false;
}
