#include "run/run.h"

#include "base/limits.h"
#include "recipe/policy.h"
#include "run/step.h"

static void batch_free(void *data)
{
    Batch *batch = data;
    g_ptr_array_unref(batch->tests);
    schema_assign(&device_schema, &batch->device, &(Device){0});
    g_strfreev(batch->variables);
    g_free(batch->doubt);
    g_clear_pointer(&batch->device_lock, lock_free);
    g_free(batch);
}

static Batch *batch_for(Run *run, const Suite *suite, const Device *wanted)
{
    ARRAY_EACH (Batch, batch, run->batches)
        if (batch->suite == suite && !device_differs(batch->wanted, wanted) &&
            text_equal(batch->wanted->adapter, wanted->adapter))
            return batch;
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){.suite = suite, .wanted = wanted, .tests = g_ptr_array_new()};
    g_ptr_array_add(run->batches, batch);
    return batch;
}

/* Sorts a test into a batch or the build failures, or says why it cannot run. */
static const char *enlist(Run *run, TestResult *test)
{
    Failure *failure = &test->expected;
    if (failure->runner == RUNNER_UNKNOWN && !failure->suite && failure_breaks_build(failure) &&
        !text_has(failure->test, " :: "))
        failure->runner = failure->kind == KIND_CONFIGURE ? RUNNER_CONFIGURE : RUNNER_BUILD;
    if (failure->kind == KIND_INFRASTRUCTURE)
        return "CI's failure was its own infrastructure";
    if (failure->runner == RUNNER_BUILD || failure->runner == RUNNER_CONFIGURE) {
        if (run->ci->os && !text_equal(run->ci->os, "linux"))
            return "a build failure of another operating system cannot be matched on Linux";
        g_ptr_array_add(run->build_failures, test);
        return NULL;
    }
    if (!failure->test)
        return "CI's log does not name the failing test; give it with --test";
    const Suite *suite = profile_suite(run->profile, failure, NULL);
    if (!suite)
        return "no suite of the profile runs such a test";
    g_ptr_array_add(
        batch_for(run, suite, failure->device.backend ? &failure->device : &run->ci->device)->tests,
        test);
    return NULL;
}

Run *run_start(const Recipe *recipe, const Overrides *overrides, Result *result, GError **error)
{
    g_autoptr(Run) run = g_new(Run, 1);
    *run = (Run){.overrides = overrides,
                 .ci = recipe_copy(recipe),
                 .result = result,
                 .environment = step_base_environment(),
                 .batches = g_ptr_array_new_with_free_func(batch_free),
                 .build_failures = g_ptr_array_new(),
                 .locks = g_ptr_array_new_with_free_func((GDestroyNotify)lock_free),
                 .profile = profile_load(recipe->profile, error)};
    if (!run->profile || !policy_apply(run->ci, run->profile, &run->unknown, error))
        return NULL;
    run->recipe = recipe_copy(run->ci);
    overrides_apply(overrides, run->profile, run->recipe);
    if (run->recipe->repeat > LIMIT_REPEATS || run->recipe->stress > LIMIT_COPIES ||
        run->recipe->emulate_devices > LIMIT_COPIES) {
        fail(error, ERROR_LIMIT, "the limits are %d repeats, %d copies and %d emulated devices",
             LIMIT_REPEATS, LIMIT_COPIES, LIMIT_COPIES);
        return NULL;
    }
    ARRAY_EACH (TestResult, test, run->result->tests) {
        const char *obstacle = enlist(run, test);
        g_autoptr(Observation) seen = obstacle ? observation_not_run(NULL, "%s", obstacle) : NULL;
        if (seen)
            test_result_add(test, seen);
    }
    return g_steal_pointer(&run);
}

static void tree_clear(Tree *tree)
{
    g_clear_pointer(&tree->repository, repository_free);
    g_free(tree->name);
    g_free(tree->id);
}

void run_free(Run *run)
{
    g_ptr_array_unref(run->batches);
    g_ptr_array_unref(run->build_failures);
    g_ptr_array_unref(run->locks);
    profile_free(run->profile);
    recipe_free(run->ci);
    recipe_free(run->recipe);
    result_free(run->result);
    tree_clear(&run->source);
    tree_clear(&run->tests);
    g_clear_pointer(&run->broken, observation_free);
    if (run->plan)
        g_string_free(run->plan, TRUE);
    char *texts[] = {run->directory,
                     run->engine,
                     run->image,
                     run->source_directory,
                     run->build_directory,
                     run->tests_directory,
                     run->cc,
                     run->cxx,
                     run->compiler_version,
                     run->toolchain,
                     run->toolchain_compiler,
                     run->toolchain_banner};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(run->unknown);
    g_strfreev(run->environment);
    g_strfreev(run->mounts);
    g_free(run);
}

void run_cast_doubt(const Run *run, const TestResult *test, Observation *seen)
{
    if (seen->outcome != OUTCOME_PASSED)
        return;
    text_set_if_unknown(&seen->doubt, test->expected.doubt);
    if (run->ci->doubts && !seen->doubt)
        seen->doubt = g_strdup_printf("%s; settle that in the recipe, and remove it from `doubts`",
                                      *run->ci->doubts);
}

char *run_fill_placeholders(const Run *run, const char *word)
{
    g_autofree char *source = text_replace(word, SOURCE_PLACEHOLDER, run->source_directory);
    g_autofree char *build = text_replace(source, BUILD_PLACEHOLDER, run->build_directory);
    return text_replace(build, TOOLCHAIN_PLACEHOLDER, text_or(run->toolchain, ""));
}

void run_note(Run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (strv_has(run->result->notes, text))
        return;
    strv_add(&run->result->notes, text);
    if (run->plan)
        plan_comment(run, "%s", text);
    else
        ui_note("%s", text);
}

bool run_substitute(Run *run, const char *factor, const char *ci, const char *local, GError **error)
{
    result_compare(run->result, factor, ci, local, true);
    if (run->overrides->exact)
        return fail(error, ERROR_UNANSWERED,
                    "--exact refuses a substitute %s: CI had %s, and here is %s", factor, ci,
                    local);
    if (run->plan)
        plan_comment(run, "substitute %s: %s, where CI had %s", factor, local, ci);
    else
        ui_note("substitute %s: %s, where CI had %s", factor, local, ci);
    return true;
}
