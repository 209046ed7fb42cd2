#include "run/batch.h"

#include "base/interrupt.h"
#include "base/limits.h"

#include <math.h>

static const char *const cache_directories[] = {"NEO_CACHE_DIR", "SYCL_CACHE_DIR", "POCL_CACHE_DIR",
                                                "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH"};

/* Two checks in one file can read alike. Where the file is the one that CI had, the line tells them
 * apart. */
static bool is_twin_line(const Failure *ci, const Failure *here)
{
    Match theirs;
    Match ours;
    if (!pattern_match("([^/]+):(\\d+)$", ci->place, &theirs) ||
        !pattern_match("^(/.*?([^/]+)):(\\d+)$", here->place, &ours))
        return false;
    g_autofree char *their_name = match_group(&theirs, 1);
    g_autofree char *our_name = match_group(&ours, 2);
    g_autofree char *path = match_group(&ours, 1);
    gint64 their_line = match_number(&theirs, 2);
    gint64 our_line = match_number(&ours, 3);
    g_autofree char *text = text_equal(their_name, our_name) && their_line != our_line
                                ? file_read(path, LIMIT_YAML_BYTES, NULL, NULL)
                                : NULL;
    g_auto(GStrv) lines = g_strsplit(text_or(text, ""), "\n", -1);
    return MIN(their_line, our_line) > 0 && MAX(their_line, our_line) <= strv_count(lines) &&
           text_equal(g_strstrip(lines[their_line - 1]), g_strstrip(lines[our_line - 1]));
}

void batch_record(Run *run, const Batch *batch, TestResult *test, Observation *seen)
{
    if (seen->outcome == OUTCOME_PASSED)
        text_set_if_unknown(&seen->doubt, batch->doubt);
    run_cast_doubt(run, test, seen);
    checks_read(run, seen);
    seen->other_compiler = run->other_compiler;
    seen->own_time_limit = run->overrides->timeout > 0;
    seen->same_tree = !run->changed && pattern_match(FULL_SHA, run->ci->source.commit, NULL);
    seen->twin_of_ci_line =
        seen->same_tree && seen->failure && is_twin_line(&test->expected, seen->failure);
    if (!batch->warming)
        test_result_add(test, seen);
    observation_free(seen);
}

gint64 batch_time_limit(const Run *run, const TestResult *test)
{
    return run->overrides->timeout > 0 ? (gint64)ceil(run->overrides->timeout)
                                       : test->expected.timeout;
}

Observation *batch_timed_out(gint64 seconds, const char *output)
{
    Failure *failure = failure_new();
    failure->kind = KIND_TIMEOUT;
    failure->status = g_strdup("timeout");
    failure->timeout = seconds;
    return observation_failed(failure, output);
}

static bool run_copies(Run *run, const Batch *batch, TestResult *test, const TestCommand *command,
                       guint copies, bool quiet, GError **error)
{
    g_autoptr(GPtrArray) argvs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) reports = NULL;
    Step steps[LIMIT_COPIES];
    for (guint i = 0; i < copies; i++) {
        strv_addf(&reports, "%s/%02u-report", run->directory, run->steps + 1 + i);
        GStrv argv = strv_has(run->recipe->checks, "valgrind")
                         ? g_strdupv(WORDS("valgrind", "--trace-children=yes"))
                         : NULL;
        STRV_EACH (word, command->argv)
            strv_take(&argv, g_strconcat(*word, word[1] ? NULL : reports[i], NULL));
        g_ptr_array_add(argvs, argv);
        steps[i] = (Step){.label = "test",
                          .argv = argv,
                          .variables = batch->variables,
                          .directory = command->directory,
                          .timeout = command->timeout,
                          .quiet = quiet || i};
    }
    g_autoptr(GPtrArray) outputs = step_run_together(run, steps, copies, error);
    for (guint i = 0; outputs && !run->plan && i < copies; i++) {
        const StepOutput *output = outputs->pdata[i];
        batch_record(run, batch, test,
                     output->timed_out ? batch_timed_out((gint64)command->timeout, output->text)
                                       : command->observe(test, output, reports[i]));
    }
    return outputs;
}

bool batch_repeat(Run *run, const Batch *batch, TestResult *test, const TestCommand *command,
                  const Repeats *repeats, GError **error)
{
    if (run->plan && repeats->runs > 1)
        plan_comment(run, "the next step is run up to %" G_GINT64_FORMAT " times", repeats->runs);
    for (gint64 done = 0; done < repeats->runs; done += repeats->copies) {
        if (!run_copies(run, batch, test, command,
                        run->plan ? 1 : (guint)MIN(repeats->copies, repeats->runs - done), done > 0,
                        error))
            return false;
        bool enough =
            repeats->enough && test->reproductions + test->other_failures >= repeats->enough;
        if (run->plan || !test->runs || enough ||
            (repeats->deadline > 0 && clock_seconds() > repeats->deadline))
            break;
    }
    return true;
}

bool batch_visit(Run *run, const Batch *batch, const char *directory, const char *command,
                 GError **error)
{
    if (!run->visitor || batch->warming)
        return true;
    const Visitor *visitor = g_steal_pointer(&run->visitor);
    g_auto(GStrv) environment = g_strdupv(run->environment);
    map_merge(&environment, batch->variables);
    g_auto(GStrv) wrapper =
        run->image ? container_wrapper(run, NULL, directory, environment) : NULL;
    result_conclude(run->result);
    return visitor->visit(
        &(Scene){run->result, directory, wrapper ? NULL : environment, wrapper, command},
        visitor->data, error);
}

/* What earlier work left in the drivers' caches must not decide a verdict. */
static bool isolate_kernel_caches(const Run *run, Batch *batch, const char *directory,
                                  GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cache_directories); i++)
        if (!map_get(batch->variables, cache_directories[i]))
            map_set(&batch->variables, cache_directories[i], directory);
    if (run->recipe->kernel_cache == CACHE_COLD)
        map_merge(&batch->variables,
                  WORDS("NEO_CACHE_PERSISTENT=0", "SYCL_CACHE_PERSISTENT=0", "POCL_KERNEL_CACHE=0",
                        "MESA_SHADER_CACHE_DISABLE=true", "CUDA_CACHE_DISABLE=1"));
    return run->plan || directory_make(directory, error);
}

static bool run_tests(Run *run, Batch *batch, const Repeats *repeats, GError **error)
{
    switch (batch->suite->runner) {
    case RUNNER_LIT:
        return lit_run(run, batch, repeats, error);
    case RUNNER_GTEST:
        return gtest_run(run, batch, repeats, error);
    case RUNNER_CTEST:
        return ctest_run(run, batch, repeats, error);
    default:
        return fail(error, ERROR_INPUT, "the runner of suite '%s' must be lit, gtest or ctest",
                    batch->suite->name);
    }
}

bool batch_run(Run *run, Batch *batch, GError **error)
{
    const Recipe *recipe = run->recipe;
    g_autofree char *caches = path_join(run->directory, "kernel-cache");
    if ((batch->suite->devices != DEVICES_NONE || batch->suite->runner == RUNNER_GTEST) &&
        !isolate_kernel_caches(run, batch, caches, error))
        return false;
    if (!checks_prepare(run, batch, error))
        return false;
    /* A toolchain's library must not shadow the freshly built one of the same name. */
    for (guint i = strv_count(batch->suite->libraries); run->build_directory && i-- > 0;) {
        g_autofree char *directory = path_join(run->build_directory, batch->suite->libraries[i]);
        environment_prepend(&run->environment, "LD_LIBRARY_PATH", directory);
    }

    batch->warming = recipe->kernel_cache == CACHE_WARM;
    if (batch->warming)
        run_note(run, "a first run, which is not counted, warms the kernel caches");
    bool ran = !batch->warming || run_tests(run, batch, &(Repeats){.runs = 1, .copies = 1}, error);
    batch->warming = false;
    Repeats repeats = {
        .copies = MAX(recipe->stress, 1),
        .enough = run->overrides->enough,
        .deadline = run->overrides->budget > 0 ? clock_seconds() + run->overrides->budget : 0};
    repeats.runs = recipe->repeat ? recipe->repeat : repeats.copies;
    ran = ran && run_tests(run, batch, &repeats, error);
    if (!run->plan)
        tree_remove(caches, NULL);
    return ran;
}
