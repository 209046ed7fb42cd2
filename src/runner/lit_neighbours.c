#include "runner/lit_neighbours.h"

#include "base/text.h"
#include "runner/lit_results.h"

static const unsigned char module_text[] = {
#include "runner/lit_neighbours.py.inc"
    0};

GPtrArray *lit_neighbours_as_tests(const Repeats *repeats)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(test_free);
    STRV_EACH (name, repeats->after)
        g_ptr_array_add(tests, test_copy(&(Test){.name = *name}));
    STRV_EACH (name, repeats->beside)
        g_ptr_array_add(tests, test_copy(&(Test){.name = *name}));
    return tests;
}

static void add_paths(char *const *names, GStrv *paths)
{
    STRV_EACH (name, names)
        strv_add(paths, test_id(*name).path);
}

bool lit_neighbours_prepare(Executor *exec, const Repeats *repeats, GStrv *options, GError **error)
{
    if (!repeats_neighbours(repeats))
        return true;
    g_autoptr(Conditions) paths = conditions_new();
    add_paths(repeats->after, &paths->after);
    add_paths(repeats->beside, &paths->beside);
    g_autofree char *list = exec_report_path(exec, 0, "neighbours.json");
    g_autofree char *json = schema_dump_json(&conditions_schema, paths);
    strv_addf(options, "--neighbours=%s", list);
    exec_comment(exec, "OPEN: the next step runs the test with %u neighbour%s",
                 repeats_neighbours(repeats), text_plural(repeats_neighbours(repeats)));

    g_autofree char *module = exec_path(exec, "lit_neighbours.py");
    if (!exec_write_own_file(exec, module, (const char *)module_text, error))
        return false;
    return exec_write_own_file(exec, list, json, error);
}

typedef struct {
    GStrv neighbours;
    GStrv idle; /* These neighbours did not run, or failed. */
    bool all_ran;
} NeighbourReport;

static void review_result(const LitResult *result, void *data)
{
    NeighbourReport *review = data;
    const char *path = test_id(result->name).path;
    if (!strv_has(review->neighbours, path) || strv_has(WORDS("PASS", "XFAIL"), result->code))
        return;
    strv_addf(&review->idle, "%s is %s", path, result->code);
    if (!strv_has(WORDS("FAIL", "XPASS", "TIMEOUT"), result->code))
        review->all_ran = false;
}

bool lit_neighbours_review(Notes *notes, const Repeats *repeats, const char *results)
{
    if (!repeats_neighbours(repeats))
        return true;
    NeighbourReport review = {.all_ran = true};
    add_paths(repeats->after, &review.neighbours);
    add_paths(repeats->beside, &review.neighbours);
    lit_results_read(results, review_result, &review);
    if (review.idle)
        notes_add(notes, "%u of its %u neighbours did not pass here; %s", strv_count(review.idle),
                  strv_count(review.neighbours), review.idle[0]);
    g_strfreev(review.neighbours);
    g_strfreev(review.idle);
    return review.all_ran;
}
