#include "replay/overlay_check.h"

#include "base/text.h"
#include "toolchain/loaded.h"

/* A test that reads the loader's report itself would miss it if that went to our files. */
static bool any_reads_the_loader(const Bench *bench, const GPtrArray *tests)
{
    ARRAY_EACH (Test, test, tests) {
        g_autofree char *path = suite_test_path(bench->suite, bench->build->tests_directory, test);
        if (path && file_contains(path, LOADED_SWITCH))
            return true;
    }
    return map_get(bench->placement->variables, LOADED_SWITCH) != NULL;
}

static bool edit_is_in_libraries(const Task *task, const Sources *sources)
{
    STRV_EACH (path, sources->changed_paths)
        if (text_has(*path, "/include/") || strv_matches(task->profile->test_paths, *path))
            return false;
    return sources->source.edited && sources->changed && !overrides_are_for_trial(task->overrides);
}

bool overlay_check_start(OverlayCheck *check, const Sources *sources, const Bench *bench,
                         const GPtrArray *tests, GError **error)
{
    *check = (OverlayCheck){bench, tests, edit_is_in_libraries(bench->context->task, sources)};
    const Toolchain *toolchain = bench->build->toolchain;
    if (!toolchain || !toolchain->overlay ||
        !(toolchain->overlay->libraries || check->edit_is_in_libraries))
        return true;
    if (any_reads_the_loader(bench, tests)) {
        notes_add(bench->context->notes,
                  "the test uses " LOADED_SWITCH " itself, so what it loaded is not confirmed");
        return true;
    }
    if (exec_is_dry(bench->context->exec))
        return true;
    check->directory = exec_report_path(bench->context->exec, 0, "loaded");
    check->variables = loaded_variables(check->directory);
    return directory_make(check->directory, error);
}

static bool loaded_the_edit(const OverlayCheck *check, const Loaded *loaded)
{
    STRV_EACH (library, check->bench->build->toolchain->overlay->edited)
        if (strv_has(loaded->rebuilt, *library))
            return true;
    return false;
}

static void review(const OverlayCheck *check, const Loaded *loaded, TestResult *test)
{
    if (test->verdict == VERDICT_INCONCLUSIVE)
        return;
    if (loaded->stand_in) {
        test_result_withdraw(test, "it loaded %s in the place of the rebuilt library",
                             loaded->stand_in);
    } else if (!loaded->traced && test->verdict == VERDICT_NOT_REPRODUCED) {
        test_result_withdraw(test, "it passed, but nothing shows that it ran on the overlay; try "
                                   "--from source");
    } else if (test->verdict == VERDICT_REPRODUCED && check->edit_is_in_libraries &&
               !loaded_the_edit(check, loaded)) {
        test_result_withdraw(
            test,
            "it still fails, but the change was not tried: the test loaded none of the libraries that it went into");
    } else if (!loaded->rebuilt) {
        notes_add(check->bench->context->notes, "the test loaded none of the rebuilt libraries");
    }
}

void overlay_check_conclude(const OverlayCheck *check, Result *result)
{
    if (!check->directory)
        return;
    const Bench *bench = check->bench;
    g_autoptr(Loaded) loaded =
        loaded_read(check->directory, bench->build->toolchain->root, result->overlay.libraries);
    strv_extend_once(&result->overlay.loaded, loaded->rebuilt);

    const GPtrArray *all_tests = bench->context->task->tests;
    for (guint i = 0; i < all_tests->len; i++)
        if (g_ptr_array_find((GPtrArray *)check->tests, all_tests->pdata[i], NULL))
            review(check, loaded, result->tests->pdata[i]);
}

void overlay_check_clear(OverlayCheck *check)
{
    if (check->directory)
        tree_remove(check->directory, NULL);
    g_free(check->directory);
    g_strfreev(check->variables);
}
