#include "placement/checks.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"

#define LEAK_LAYER "UR_LAYER_LEAK_CHECKING"
#define ONLY_THE_LAYER                                                                             \
    "only Unified Runtime's leak checker was on, which counts handles and cannot see USM memory; " \
    "Level Zero's can, on a Level Zero device or with --simulate"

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

/* A static loader is inside libsycl, or an archive in a build tree. gcc may keep only 16 bytes of a
 * std::string's literal together. */
static bool has_leak_layer(const Build *build)
{
    g_autofree char *start = g_strndup(LEAK_LAYER, 16);
    return libraries_hold(build, "libur_loader.*", start) ||
           libraries_hold(build, "libsycl.so*", start);
}

/* The layers that CI or the user turned on may be what the failure needs. */
static void enable_leak_layer(GStrv *variables)
{
    const char *layers = text_or(map_get(*variables, "UR_ENABLE_LAYERS"), "");
    g_autofree char *both = g_strconcat(layers, *layers ? "," : "", LEAK_LAYER, NULL);
    if (!text_has(layers, LEAK_LAYER))
        map_set(variables, "UR_ENABLE_LAYERS", both);
    map_set(variables, "UR_LOG_VALIDATION", "level:error;flush:error;output:stderr");
}

static void prepare_leak_check(const Build *build, Checks *checks, GStrv *variables)
{
    /* ZE_DEBUG=4 asked for Level Zero's report until November 2023. */
    if (libraries_hold(build, "lib*level_zero*.so", "ZE_DEBUG") &&
        !libraries_hold(build, "lib*level_zero*.so*", "UR_L0_LEAKS_DEBUG"))
        map_set(variables, "ZE_DEBUG", "4");
    else
        map_set(variables, "UR_L0_LEAKS_DEBUG", "1");

    checks->has_leak_layer = has_leak_layer(build);
    if (checks->has_leak_layer)
        enable_leak_layer(variables);
}

static bool require_valgrind(Executor *exec, GError **error)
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
    ARRAY_EACH (Test, test, batch->tests)
        if (task_expected(context->task, test)->kind == KIND_LEAK)
            map_set(variables, "VALGRIND_OPTS", "--leak-check=full");
    return exec_is_dry(context->exec) || require_valgrind(context->exec, error);
}

/* The layer is silent unless it finds something, and a pipe could swallow even that. */
static bool leak_layer_ran(const Checks *checks, const char *output)
{
    return checks->has_leak_layer && !text_has(output, "2>&1") && !text_has(output, "|&");
}

static bool was_found_by_level_zero(const Fault *expected)
{
    return expected->leaked != NULL;
}

static void doubt_pass(Notes *notes, Observation *seen, const char *why)
{
    notes_add(notes, "%s", why);
    text_set(&seen->doubt, why);
}

static void report_level_zero_check(bool with_layer, Notes *notes)
{
    const char *checkers = "Level Zero's checker was on, but not Unified Runtime's";
    if (with_layer)
        checkers = "Level Zero's checker and Unified Runtime's were on";
    notes_add(notes, "the leaks check took effect: %s; only valgrind sees the host's heap",
              checkers);
}

static void report_leak_check(const Checks *checks, const Fault *expected, const Device *device,
                              Notes *notes, Observation *seen)
{
    bool layer_ran = leak_layer_ran(checks, seen->output);
    if (text_has(seen->output, "Check balance of create/destroy calls"))
        report_level_zero_check(layer_ran, notes);
    else if (layer_ran && fault_has(expected, TRAIT_LEAK_LAYER))
        notes_add(notes, ONLY_THE_LAYER);
    else if (layer_ran)
        doubt_pass(notes, seen, ONLY_THE_LAYER);
    else if (device->backend == BACKEND_LEVEL_ZERO)
        doubt_pass(notes, seen, "the leaks check did not take effect: its report never appeared");
    else
        doubt_pass(notes, seen,
                   "the leaks check did not take effect: no checker's report appeared, "
                   "and Level Zero's needs a Level Zero device");
}

static void report_valgrind(Notes *notes, Observation *seen)
{
    if (text_has(seen->output, "Memcheck, a memory error detector"))
        notes_add(notes, "the valgrind check took effect");
    else
        doubt_pass(notes, seen,
                   "the valgrind check did not take effect: its report never appeared");
}

void checks_read(const Checks *checks, const Fault *expected, const Device *device, Notes *notes,
                 Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED)
        return;
    bool other_backend = device->backend && device->backend != BACKEND_LEVEL_ZERO;
    if (other_backend && was_found_by_level_zero(expected))
        text_set(&seen->doubt,
                 "Level Zero's checker found CI's leak, and sees nothing on this device");
    if (!checks->leaks && !checks->valgrind)
        return;

    g_autofree char *unquoted = pattern_replace("(?m)^# \\| ?", seen->output, "");
    g_autoptr(Excerpt) output = excerpt_from_text(unquoted, strlen(unquoted));
    g_autoptr(Failure) found = failure_new();
    if (diagnose(output, 0, OUTPUT_OF_PASS, &found->fault)) {
        seen->outcome = OUTCOME_FAILED;
        seen->failure = g_steal_pointer(&found);
        return;
    }
    if (checks->leaks)
        report_leak_check(checks, expected, device, notes, seen);
    if (checks->valgrind)
        report_valgrind(notes, seen);
}
