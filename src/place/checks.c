#include "place/checks.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/diagnose.h"

#define LEAK_LAYER "UR_LAYER_LEAK_CHECKING"

static bool libraries_hold(const Build *build, const char *glob, const char *text)
{
    g_auto(GStrv) directories = NULL;
    if (build->toolchain)
        strv_take(&directories, path_join(build->toolchain->root, "lib"));
    if (build->tree)
        strv_take(&directories, path_join(build->tree->directory, "lib"));
    STRV_EACH (directory, directories) {
        g_auto(GStrv) libraries = directory_glob(*directory, glob);
        STRV_EACH (library, libraries)
            if (file_contains(*library, text))
                return true;
    }
    return false;
}

static void prepare_leak_check(const Build *build, Checks *checks, GStrv *variables)
{
    /* ZE_DEBUG=4 asked for Level Zero's report until November 2023. */
    if (libraries_hold(build, "lib*level_zero*.so", "ZE_DEBUG") &&
        !libraries_hold(build, "lib*level_zero*.so*", "UR_L0_LEAKS_DEBUG"))
        map_set(variables, "ZE_DEBUG", "4");
    else
        map_set(variables, "UR_L0_LEAKS_DEBUG", "1");

    checks->has_leak_layer = libraries_hold(build, "libur_loader.so*", LEAK_LAYER);
    if (checks->has_leak_layer) {
        map_set(variables, "UR_ENABLE_LAYERS", LEAK_LAYER);
        map_set(variables, "UR_LOG_VALIDATION", "level:error;flush:error;output:stderr");
    }
}

static bool require_valgrind(void *exec, GError **error)
{
    g_autofree char *valgrind = exec_find_program(exec, "valgrind");
    if (!valgrind)
        return fail(error, ERROR_UNANSWERED,
                    "the valgrind check needs valgrind: apt install valgrind");
    return true;
}

bool checks_prepare(const Context *context, const Build *build, const Batch *batch, Checks *checks,
                    GStrv *variables, GError **error)
{
    checks->leaks = strv_has(context->task->recipe->checks, "leaks");
    checks->valgrind = strv_has(context->task->recipe->checks, "valgrind");
    if (checks->leaks)
        prepare_leak_check(build, checks, variables);
    if (!checks->valgrind)
        return true;
    ARRAY_EACH (Failure, test, batch->tests)
        if (test->kind == KIND_LEAK)
            map_set(variables, "VALGRIND_OPTS", "--leak-check=full");
    return exec_chore(context->exec, &(Chore){require_valgrind, context->exec}, error);
}

static bool leak_check_ran(const Checks *checks, const char *output)
{
    if (text_has(output, "Check balance of create/destroy calls"))
        return true;
    /* The layer is silent unless it finds something, and a pipe could swallow even that. */
    return checks->has_leak_layer && !text_has(output, "2>&1") && !text_has(output, "|&");
}

static void report_check(const char *name, bool ran, Notes *notes, Observation *seen)
{
    if (ran) {
        notes_add(notes, "the %s check took effect", name);
        return;
    }
    notes_add(notes, "the %s check did not take effect: its report never appeared", name);
    text_take(&seen->doubt, g_strdup_printf("the %s check did not take effect", name));
}

void checks_read(const Checks *checks, Notes *notes, Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED || !(checks->leaks || checks->valgrind))
        return;
    g_autofree char *unquoted = pattern_replace("(?m)^# \\| ?", seen->output, "");
    g_autoptr(Excerpt) output = excerpt_from_text(unquoted, strlen(unquoted));
    g_autoptr(Failure) found = failure_new();
    if (diagnose(output, 0, EVIDENCE_PASSED, found)) {
        seen->outcome = OUTCOME_FAILED;
        seen->failure = g_steal_pointer(&found);
        return;
    }
    if (checks->leaks)
        report_check("leaks", leak_check_ran(checks, seen->output), notes, seen);
    if (checks->valgrind)
        report_check("valgrind", text_has(seen->output, "Memcheck, a memory error detector"), notes,
                     seen);
}
