#include "runner/catch2_binary.h"

#include "base/placeholders.h"
#include "base/text.h"
#include "runner/ci_binaries.h"
#include "runner/standalone.h"
#include "toolchain/ninja.h"

void catch2_binaries_clear(Catch2Binaries *binaries)
{
    download_clear(&binaries->from_ci);
    g_clear_pointer(&binaries->lock, lock_free);
    g_free(binaries->directory);
}

static bool is_build_step(const Test *test)
{
    return test_phase(test) != PHASE_TEST;
}

/* SYCL-CTS keeps its binaries in bin/, which a script can rely on. */
static char *find_below(const Executor *exec, const char *directory, const char *name)
{
    if (exec_is_dry(exec))
        return path_join(directory, "bin", name);
    g_auto(GStrv) files = directory_find(directory, name);
    STRV_EACH (file, files)
        if (g_file_test(*file, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(*file, G_FILE_TEST_IS_EXECUTABLE))
            return g_strdup(*file);
    return NULL;
}

static bool take_from_ci(Catch2Binaries *binaries, const Test *test, char **path, GError **error)
{
    const Context *context = binaries->bench->context;
    if (!binaries->asked_ci && !ci_binaries_fetch(binaries->bench, &binaries->from_ci, error))
        return false;
    binaries->asked_ci = true;
    if (!binaries->from_ci.directory)
        return true;
    exec_share(context->exec, binaries->from_ci.directory, SHARE_READ_ONLY);
    *path = find_below(context->exec, binaries->from_ci.directory, test->program);
    if (*path)
        ci_binaries_note_used(context);
    return true;
}

/* The profile's definitions point the suite at this toolchain, and CI's follow them. */
static GStrv configure_options(const Bench *bench)
{
    GStrv options = NULL;
    STRV_EACH (definition, bench->suite->params) {
        g_autofree char *placed =
            text_replace(*definition, TOOLCHAIN_PLACEHOLDER, bench->build->toolchain->root);
        strv_addf(&options, "-D%s", placed);
    }
    strv_extend(&options, bench->context->task->recipe->test_build.options);
    return options;
}

/* Returns the first step that failed, or else a pass. */
static Observation *build_here(Catch2Binaries *binaries, const Test *test, GError **error)
{
    const Bench *bench = binaries->bench;
    if (!binaries->directory) {
        binaries->directory = standalone_directory(bench);
        if (!exec_lock(bench->context->exec, binaries->directory, LOCK_EXCLUSIVE, &binaries->lock,
                       error))
            return NULL;
    }
    g_auto(GStrv) options = configure_options(bench);
    g_autoptr(StepOutput) failed = NULL;
    if (!standalone_configure(bench, binaries->directory, options, &failed, error))
        return NULL;
    if (failed)
        return build_observe_break(failed, PHASE_CONFIGURE, NULL, error);
    if (test_phase(test) == PHASE_CONFIGURE)
        return observation_new(OUTCOME_PASSED, NULL);
    ci_binaries_note_rebuilt(bench->context);
    const char *target = test->program;
    if (test_phase(test) == PHASE_BUILD)
        target = test->name;
    return ninja_build_standalone(bench->context, binaries->directory, bench->build->environment,
                                  target, error);
}

static bool provide_standalone(Catch2Binaries *binaries, const Test *test, char **path,
                               Observation **instead, GError **error)
{
    if (!is_build_step(test) && !take_from_ci(binaries, test, path, error))
        return false;
    if (*path)
        return true;
    g_autoptr(Observation) built = build_here(binaries, test, error);
    if (!built)
        return false;
    if (is_build_step(test) || built->outcome != OUTCOME_PASSED)
        *instead = g_steal_pointer(&built);
    else
        *path = find_below(binaries->bench->context->exec, binaries->directory, test->program);
    return true;
}

bool catch2_binaries_provide(Catch2Binaries *binaries, const Test *test, char **path,
                             Observation **instead, GError **error)
{
    const Bench *bench = binaries->bench;
    if (!test->program && !is_build_step(test)) {
        *instead = observation_not_run(
            NULL, "CI's log does not name the case's binary; set `program` in the recipe");
        return true;
    }
    Executor *exec = bench->context->exec;
    if (bench->suite->standalone) {
        if (!provide_standalone(binaries, test, path, instead, error))
            return false;
    } else if (exec_leaves_open(exec, "where in the build tree the test's binary is")) {
        *path = path_join(bench->build->tree->directory, test->program);
    } else {
        *path = find_below(exec, bench->build->tree->directory, test->program);
    }
    if (!*path && !*instead)
        *instead = observation_not_found(NULL, "this build lacks its binary");
    return true;
}
