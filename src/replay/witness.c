#include "replay/witness.h"

#include "base/text.h"
#include "build/loaded.h"

/* A test that reads the loader's report itself would miss it if that went to our files. */
static bool any_reads_the_loader(const Bench *bench, const GPtrArray *tests)
{
    ARRAY_EACH (Failure, test, tests) {
        g_autofree char *path = suite_test_path(bench->suite, bench->build->tests_directory, test);
        if (path && file_contains(path, LOADED_SWITCH))
            return true;
    }
    return map_get(bench->placement->variables, LOADED_SWITCH) != NULL;
}

static bool begin(void *data, GError **error)
{
    Witness *witness = data;
    witness->directory = exec_report_path(witness->bench->context->exec, 0, "loaded");
    witness->variables = loaded_variables(witness->directory);
    return directory_make(witness->directory, error);
}

static bool edit_is_in_libraries(const Task *task, const Sources *sources)
{
    STRV_EACH (path, sources->changed_paths)
        if (text_has(*path, "/include/") || strv_matches(task->profile->test_paths, *path))
            return false;
    return sources->source.edited && sources->changed;
}

bool witness_start(Witness *witness, const Sources *sources, const Bench *bench,
                   const GPtrArray *tests, GError **error)
{
    *witness = (Witness){bench, tests, edit_is_in_libraries(bench->context->task, sources)};
    const Toolchain *toolchain = bench->build->toolchain;
    if (!toolchain || !toolchain->overlay || !toolchain->overlay->libraries)
        return true;
    if (any_reads_the_loader(bench, tests)) {
        notes_add(bench->context->notes,
                  "the test uses " LOADED_SWITCH " itself, so what it loaded is not confirmed");
        return true;
    }
    return exec_chore(bench->context->exec, &(Chore){begin, witness}, error);
}

static void review(const Witness *witness, const Loaded *loaded, TestResult *test)
{
    if (test->verdict == VERDICT_INCONCLUSIVE)
        return;
    if (loaded->stand_in) {
        g_autofree char *reason =
            g_strdup_printf("it loaded %s in the place of the rebuilt library", loaded->stand_in);
        test_result_withdraw(test, reason);
    } else if (!loaded->traced && test->verdict == VERDICT_NOT_REPRODUCED) {
        test_result_withdraw(test, "it passed, but nothing shows that it ran on the overlay; try "
                                   "--from source");
    } else if (!loaded->rebuilt && test->verdict == VERDICT_REPRODUCED &&
               witness->edit_is_in_libraries) {
        test_result_withdraw(
            test,
            "it still fails, but the change was not tried: the test loaded none of the rebuilt libraries");
    } else if (!loaded->rebuilt) {
        notes_add(witness->bench->context->notes, "the test loaded none of the rebuilt libraries");
    }
}

void witness_conclude(const Witness *witness, Result *result)
{
    if (!witness->directory)
        return;
    const Bench *bench = witness->bench;
    g_autoptr(Loaded) loaded =
        loaded_read(witness->directory, bench->build->toolchain->root, result->overlay.libraries);
    STRV_EACH (name, loaded->rebuilt)
        strv_add_once(&result->overlay.loaded, *name);

    const GPtrArray *all_tests = bench->context->task->ci->failures;
    for (guint i = 0; i < all_tests->len; i++)
        if (g_ptr_array_find((GPtrArray *)witness->tests, all_tests->pdata[i], NULL))
            review(witness, loaded, result->tests->pdata[i]);
}

void witness_clear(Witness *witness)
{
    if (witness->directory)
        tree_remove(witness->directory, NULL);
    g_free(witness->directory);
    g_strfreev(witness->variables);
}
