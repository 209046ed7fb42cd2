#include "output/passes.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_BYTES (2 * MIB)
#define CHUNK_BYTES (64 * KIB)
#define MOST_CONTROLS 3
#define MOST_SEARCHES 32 /* Further failures of a step share the controls of the one before. */

Passes *passes_new(void)
{
    Passes *passes = g_new0(Passes, 1);
    passes->text = g_string_chunk_new(CHUNK_BYTES);
    passes->names = g_ptr_array_new();
    return passes;
}

void passes_free(Passes *passes)
{
    g_string_chunk_free(passes->text);
    g_ptr_array_unref(passes->names);
    g_free(passes);
}

void passes_add(Passes *passes, const char *name, size_t length)
{
    if (!length || passes->bytes + length > MOST_BYTES)
        return;
    passes->bytes += length + sizeof(char *);
    g_ptr_array_add(passes->names, g_string_chunk_insert_len(passes->text, name, (gssize)length));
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

GStrv passes_closest(const GPtrArray *names, const char *name)
{
    const char *best[MOST_CONTROLS + 1] = {NULL};
    size_t scores[MOST_CONTROLS] = {0};
    ARRAY_EACH (char, candidate, names) {
        size_t score = closeness(name, candidate);
        if (score <= scores[MOST_CONTROLS - 1] || strv_has((char **)best, candidate) ||
            !can_control(candidate, name))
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

/* A test that also failed, as on another device or in a repeat, is no control. */
static GPtrArray *sound_passes(const Passes *passes, const GPtrArray *failures)
{
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (Failure, failure, failures)
        if (failure->what.name)
            g_hash_table_add(failed, failure->what.name);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = passes->step_start; i < passes->names->len; i++)
        if (!g_hash_table_contains(failed, passes->names->pdata[i]))
            g_ptr_array_add(names, passes->names->pdata[i]);
    return names;
}

static bool needs_controls(const Test *test)
{
    return test->name && !test->controls && test_phase(test) == PHASE_TEST;
}

static void give_controls(const Passes *passes, const GPtrArray *failures)
{
    g_autoptr(GPtrArray) candidates = sound_passes(passes, failures);
    int searches = 0;
    for (guint i = passes->failures_served; i < failures->len; i++) {
        Failure *failure = failures->pdata[i];
        if (!needs_controls(&failure->what))
            continue;
        failure->what.controls = passes_closest(candidates, failure->what.name);
        if (++searches != MOST_SEARCHES)
            continue;
        g_ptr_array_set_size(candidates, 0);
        STRV_EACH (control, failure->what.controls)
            g_ptr_array_add(candidates, *control);
    }
}

void passes_end_step(Passes *passes, const GPtrArray *failures)
{
    if (passes->failures_served < failures->len && passes->step_start < passes->names->len)
        give_controls(passes, failures);
    passes->step_start = passes->names->len;
    passes->failures_served = failures->len;
}
