#include "runner/standalone.h"

#include "base/text.h"
#include "source/checkout.h"
#include "source/snapshot.h"
#include "source/workspace.h"
#include "toolchain/leftovers.h"

char *standalone_directory(const Bench *bench)
{
    const Placement *placement = bench->placement;
    g_autofree char *device = device_describe(&placement->device);
    g_autofree char *identity =
        g_strjoin("\n", bench->suite->standalone, bench->build->toolchain->compiler,
                  text_or(device, ""), text_or(map_get(placement->variables, MASK_VARIABLE), ""),
                  exec_identity(bench->context->exec), g_get_host_name(), NULL);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *workspace = g_path_get_dirname(bench->build->tests_directory);
    return g_strdup_printf("%s/" STANDALONE_PREFIX "%s", workspace, digest);
}

static StepOutput *run_cmake(const Bench *bench, const char *sources, const char *directory,
                             char *const *options, GError **error)
{
    g_auto(GStrv) argv = g_strdupv(WORDS("cmake", "-GNinja", "-S", sources, "-B", directory));
    strv_addf(&argv, "-DCMAKE_CXX_COMPILER=%s", bench->build->toolchain->compiler);
    strv_extend(&argv, options);
    Step step = {.label = "configure-tests",
                 .doing = "configuring the tests",
                 .argv = argv,
                 .environment = bench->build->environment};
    return exec_run(bench->context->exec, &step, error);
}

bool standalone_configure(const Bench *bench, const char *directory, char *const *options,
                          StepOutput **failed, GError **error)
{
    Executor *exec = bench->context->exec;
    const Build *build = bench->build;
    g_autofree char *sources = path_join(build->tests_directory, bench->suite->standalone);
    if (!exec_finds(exec, sources))
        return fail(error, ERROR_UNANSWERED, "not found: this commit has no %s",
                    bench->suite->standalone);

    g_autofree char *words = strv_join("\n", options);
    g_autofree char *state =
        g_strjoin("\n", build->tests_tree, text_or(build->state, ""), words, NULL);
    /* lit's tests only run there, so all that is new is a leftover. Other suites are built there.
     */
    bool only_runs = bench->suite->runner == RUNNER_LIT;
    if (mark_is(directory, CONFIGURED_MARK, state) &&
        (!only_runs || snapshot_restore(directory, false)))
        return true;
    if (!exec_remove(exec, directory, error))
        return false;
    g_autoptr(StepOutput) output = run_cmake(bench, sources, directory, options, error);
    if (!output)
        return false;
    if (output->status != 0) {
        *failed = g_steal_pointer(&output);
        return true;
    }
    g_autofree char *mark = path_join(directory, CONFIGURED_MARK);
    return exec_is_dry(exec) || (file_write(mark, state, error) && snapshot_take(directory, error));
}
