/* Checkers that expose what a passing test hides. A pass counts only if its checker showed itself.
 */
#include "log/diagnose.h"
#include "run/batch.h"

#define LEAK_LAYER "UR_LAYER_LEAK_CHECKING"

static bool libraries_hold(const Run *run, const char *glob, const char *text)
{
    STRV_EACH (root, (run->toolchain ? WORDS(run->toolchain, run->build_directory)
                                     : WORDS(run->build_directory))) {
        g_autofree char *directory = path_join(*root, "lib");
        g_auto(GStrv) libraries = directory_glob(directory, glob);
        STRV_EACH (library, libraries)
            if (file_contains(*library, text))
                return true;
    }
    return false;
}

bool checks_prepare(Run *run, Batch *batch, GError **error)
{
    if (strv_has(run->recipe->checks, "leaks")) {
        /* ZE_DEBUG=4 asked for the report until November 2023. */
        bool old = libraries_hold(run, "lib*level_zero*.so", "ZE_DEBUG") &&
                   !libraries_hold(run, "lib*level_zero*.so*", "UR_L0_LEAKS_DEBUG");
        map_merge(&batch->variables, WORDS(old ? "ZE_DEBUG=4" : "UR_L0_LEAKS_DEBUG=1"));
        run->has_leak_layer = libraries_hold(run, "libur_loader.so*", LEAK_LAYER);
        if (run->has_leak_layer)
            map_merge(&batch->variables,
                      WORDS("UR_ENABLE_LAYERS=" LEAK_LAYER,
                            "UR_LOG_VALIDATION=level:error;flush:error;output:stderr"));
    }
    if (!strv_has(run->recipe->checks, "valgrind") || run->plan)
        return true;
    g_autofree char *valgrind = step_find_program(run, "valgrind");
    ARRAY_EACH (TestResult, test, batch->tests)
        if (text_has(test->expected.signature, "definitely lost"))
            map_set(&batch->variables, "VALGRIND_OPTS", "--leak-check=full");
    return valgrind ||
           fail(error, ERROR_UNANSWERED, "the valgrind check needs valgrind: apt install valgrind");
}

static bool took_effect(const Run *run, const char *check, const char *output)
{
    if (text_equal(check, "valgrind"))
        return text_has(output, "Memcheck, a memory error detector");
    /* Unified Runtime's layer is silent unless it finds something, and a pipe could swallow even
     * that. */
    return text_has(output, "Check balance of create/destroy calls") ||
           (run->has_leak_layer && !text_has(output, "2>&1") && !text_has(output, "|&"));
}

void checks_read(Run *run, Observation *seen)
{
    if (!run->recipe->checks || seen->outcome != OUTCOME_PASSED)
        return;
    g_autofree char *bare = pattern_replace("(?m)^# \\| ?", seen->output, "");
    g_autoptr(Excerpt) output = excerpt_from_text(bare, strlen(bare));
    g_autoptr(Failure) found = failure_new();
    if (diagnose(output, 0, EVIDENCE_PASSED, found)) {
        seen->outcome = OUTCOME_FAILED;
        seen->failure = g_steal_pointer(&found);
        return;
    }
    STRV_EACH (check, run->recipe->checks) {
        bool effective = took_effect(run, *check, seen->output);
        run_note(run,
                 effective ? "the %s check took effect"
                           : "the %s check did not take effect: its report never appeared",
                 *check);
        if (!effective)
            text_take(&seen->doubt, g_strdup_printf("the %s check did not take effect", *check));
    }
}
