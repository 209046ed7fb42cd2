#include "recipe/task.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "match/reread.h"
#include "recipe/factor.h"
#include "recipe/families.h"
#include "recipe/own_steps.h"
#include "recipe/policy.h"

static void batch_free(void *data)
{
    Batch *batch = data;
    g_ptr_array_unref(batch->tests);
    g_free(batch);
}

static Batch *batch_for(Task *task, const Suite *suite, const Device *wanted, bool hangs)
{
    ARRAY_EACH (Batch, batch, task->batches) {
        bool same_device = !device_differs(batch->wanted, wanted) &&
                           !device_differs(wanted, batch->wanted) &&
                           batch->wanted->adapter == wanted->adapter;
        if (batch->suite == suite && same_device && batch->hangs == hangs)
            return batch;
    }
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){.suite = suite, .wanted = wanted, .hangs = hangs, .tests = g_ptr_array_new()};
    g_ptr_array_add(task->batches, batch);
    return batch;
}

static int hangs_last(const void *a, const void *b)
{
    return (*(Batch *const *)a)->hangs - (*(Batch *const *)b)->hangs;
}

static void add_obstacle(Task *task, const Failure *test, const char *reason)
{
    Obstacle obstacle = {test, reason};
    g_ptr_array_add(task->obstacles, g_memdup2(&obstacle, sizeof obstacle));
}

/* A recipe written by hand may give a build failure only its kind. */
static void infer_phase(Failure *failure)
{
    bool is_test = failure->what.suite || test_id(failure->what.name).under_lit;
    if (failure->what.runner_or_phase || is_test || !fault_breaks_build(&failure->fault))
        return;
    if (failure->fault.kind == KIND_CONFIGURE)
        test_set_phase(&failure->what, PHASE_CONFIGURE);
    else
        test_set_phase(&failure->what, PHASE_BUILD);
}

static void sort_build_failure(Task *task, Failure *failure)
{
    const char *os = task->ci->os;
    if (os && !text_equal(os, "linux"))
        add_obstacle(task, failure,
                     "a build failure of another operating system cannot be matched on Linux");
    else
        g_ptr_array_add(task->build_failures, failure);
}

static void sort_test(Task *task, Failure *failure)
{
    Test *test = &failure->what;
    if (!test->name) {
        add_obstacle(task, failure, "CI's log does not name the failing test; give it with --test");
        return;
    }
    const Suite *suite = profile_suite(task->profile, test, NULL);
    if (!suite) {
        add_obstacle(task, failure, "no suite of the profile runs such a test");
        return;
    }
    test->suite_runner = suite->runner;
    const Device *wanted = &task->ci->device;
    if (test->device.backend)
        wanted = &test->device;
    /* On a higher rung, one command runs a hang and the other tests. */
    bool hangs = failure->fault.kind == KIND_TIMEOUT && task->overrides->rung < RUNG_BINARY;
    g_ptr_array_add(batch_for(task, suite, wanted, hangs)->tests, test);
}

/* A standalone suite has a build of its own, whose failures name the suite. */
static bool is_of_project_build(const Test *test)
{
    return !test->suite && (test_phase(test) != PHASE_TEST);
}

/* Whatever failed, it did so in a step, and that is its command. */
static void sort_into_steps(Task *task, Failure *failure)
{
    static const Suite steps = {.name = "steps", .devices = DEVICES_NATIVE};
    Test *test = &failure->what;
    const GPtrArray *list = task->ci->steps.list;
    const char *obstacle = own_steps_obstacle(task->ci, task->overrides);
    if (!obstacle && (!test->ci_run.step || test->ci_run.step > list->len ||
                      !((const JobStep *)list->pdata[test->ci_run.step - 1])->run))
        obstacle = "none of CI's scripts is known to run it";
    if (obstacle) {
        add_obstacle(task, failure, obstacle);
        return;
    }
    const Suite *own = profile_suite(task->profile, test, NULL);
    if (own && test->name)
        test->suite_runner = own->runner;
    const Device *wanted = test->device.backend ? &test->device : &task->ci->device;
    g_ptr_array_add(batch_for(task, &steps, wanted, false)->tests, test);
}

static void sort_failure(Task *task, Failure *failure)
{
    g_ptr_array_add(task->tests, &failure->what);
    infer_phase(failure);
    if (failure->fault.kind == KIND_INFRASTRUCTURE)
        add_obstacle(task, failure, "CI's failure was its own infrastructure");
    else if (task->ci->obstacle)
        add_obstacle(task, failure, task->ci->obstacle);
    else if (task_runs_steps(task))
        sort_into_steps(task, failure);
    else if (is_of_project_build(&failure->what))
        sort_build_failure(task, failure);
    else
        sort_test(task, failure);
}

static bool check_limits(const Recipe *recipe, GError **error)
{
    if (recipe->repeat > LIMIT_REPEATS || recipe->stress > LIMIT_COPIES ||
        recipe->emulate_devices > LIMIT_COPIES)
        return fail(error, ERROR_LIMIT,
                    "the limits are %d repeats, %d copies and %d emulated devices", LIMIT_REPEATS,
                    LIMIT_COPIES, LIMIT_COPIES);
    return true;
}

/* The steps do all that these fields stand for. */
static void forget_short_replay(Recipe *recipe)
{
    GStrv *lists[] = {&recipe->configure.args,
                      &recipe->configure.environment,
                      &recipe->environment,
                      &recipe->job_environment,
                      &recipe->lit,
                      &recipe->targets,
                      &recipe->dropped,
                      &recipe->withheld,
                      &recipe->doubts};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        strv_replace(lists[i], NULL);
    ARRAY_EACH (Failure, failure, recipe->failures)
        text_set(&failure->what.doubt, NULL);
}

/* A driver that CI built would hide the one that is asked for. */
static void leave_drivers_to_user(Task *task)
{
    if (!task->overrides->driver && !task->overrides->simulate)
        return;
    STRV_EACH (name, WORDS(ICD_VARIABLE, "OCL_ICD_FILENAMES")) {
        if (!map_get(task->overrides->environment, *name))
            map_unset(&task->recipe->environment, *name);
        map_unset(&task->recipe->job_environment, *name);
    }
}

Task *task_new(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = g_new0(Task, 1);
    task->overrides = overrides;
    task->tests = g_ptr_array_new();
    task->batches = g_ptr_array_new_with_free_func(batch_free);
    task->build_failures = g_ptr_array_new();
    task->obstacles = g_ptr_array_new_with_free_func(g_free);
    task->profile = profile_load(recipe->profile, error);
    if (!task->profile)
        return NULL;

    task->ci = recipe_copy(recipe);
    ARRAY_EACH (Failure, failure, task->ci->failures)
        failure_reread(failure);
    if (task_runs_steps(task))
        forget_short_replay(task->ci);
    if (!policy_apply(task->ci, task->profile, &task->unknown, error))
        return NULL;
    if (!families_screen(task->ci, task->profile, &task->unknown, error))
        return NULL;
    task->recipe = recipe_copy(task->ci);
    factors_apply(overrides, task->profile, task->recipe);
    leave_drivers_to_user(task);
    families_build_for_device(task->recipe, overrides->device);
    if (!check_limits(task->recipe, error))
        return NULL;

    ARRAY_EACH (Failure, failure, task->ci->failures)
        sort_failure(task, failure);
    g_ptr_array_sort(task->batches, hangs_last);
    return g_steal_pointer(&task);
}

void task_free(Task *task)
{
    g_ptr_array_unref(task->tests);
    g_ptr_array_unref(task->batches);
    g_ptr_array_unref(task->build_failures);
    g_ptr_array_unref(task->obstacles);
    profile_free(task->profile);
    recipe_free(task->ci);
    recipe_free(task->recipe);
    g_strfreev(task->unknown);
    g_free(task);
}

const Failure *task_failure_of(const Task *task, const Test *test)
{
    guint index = 0;
    return g_ptr_array_find(task->tests, test, &index) ? task->ci->failures->pdata[index] : NULL;
}

const Fault *task_expected(const Task *task, const Test *test)
{
    static const Fault none;
    const Failure *failure = task_failure_of(task, test);
    return failure ? &failure->fault : &none;
}

bool task_runs_steps(const Task *task)
{
    return task->overrides->rung == RUNG_STEPS;
}

bool task_has_work(const Task *task)
{
    return task->batches->len || task->build_failures->len;
}

bool task_builds_toolchain(const Task *task)
{
    return task->profile->toolchain_targets && task->recipe->configure.tool != TOOL_CMAKE;
}

bool task_needs_only_toolchain(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (!batch->suite->standalone)
            return false;
    return !task->build_failures->len;
}

bool task_is_in_standalone_suite(const Task *task, const char *path)
{
    ARRAY_EACH (Suite, suite, task->profile->suites)
        if (suite->standalone && !suite->repository && path_is_within(path, suite->standalone))
            return true;
    return false;
}

GStrv task_test_names(const Task *task)
{
    GStrv names = NULL;
    ARRAY_EACH (Batch, batch, task->batches)
        ARRAY_EACH (Test, test, batch->tests)
            strv_add(&names, test->name);
    return names;
}

GStrv task_other_tests(const Task *task)
{
    GStrv names = conditions_neighbours(&task->recipe->conditions);
    if (task->overrides->rung != RUNG_TARGET)
        return names;
    strv_extend_once(&names, task->recipe->order.tests);
    ARRAY_EACH (Failure, failure, task->ci->failures)
        strv_extend_once(&names, failure->what.controls);
    return names;
}

GStrv task_check_targets(const Task *task)
{
    GStrv targets = NULL;
    ARRAY_EACH (Failure, test, task->ci->failures)
        if (test->what.ci_run.target)
            strv_add_once(&targets, test->what.ci_run.target);
    return targets;
}

bool task_blames_compiler(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (tests_blame_compiler(task, batch->tests))
            return true;
    return false;
}

static bool blames_compiler(const Fault *fault)
{
    return fault_breaks_build(fault) || command_key_compiles(fault->command);
}

bool tests_blame_compiler(const Task *task, const GPtrArray *tests)
{
    ARRAY_EACH (Test, test, tests)
        if (blames_compiler(task_expected(task, test)))
            return true;
    return false;
}

bool failures_blame_compiler(const GPtrArray *failures)
{
    ARRAY_EACH (Failure, failure, failures)
        if (blames_compiler(&failure->fault))
            return true;
    return false;
}

char *suite_test_path(const Suite *suite, const char *checkout, const Test *test)
{
    const char *directory = text_or(suite->standalone, suite->sources);
    if (!directory || suite->runner != RUNNER_LIT)
        return NULL;
    return path_join(checkout, directory, test_id(test->name).path);
}

gint64 recipe_seconds_of_whole_run(const Recipe *recipe, const Test *test)
{
    gint64 workers = CLAMP(recipe->order.workers, 1, LIMIT_JOBS);
    gint64 workers_here = MIN(workers, g_get_num_processors());
    return MIN(test->ci_run.seconds, G_MAXINT) * workers / workers_here;
}

char *recipe_repository(const Recipe *recipe)
{
    if (recipe->source.repository)
        return g_strdup(recipe->source.repository);
    g_autoptr(Profile) profile = profile_load(recipe->profile, NULL);
    if (!profile || !profile->repositories)
        return NULL;
    return g_strdup(profile->repositories[0]);
}
