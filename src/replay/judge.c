#include "replay/judge.h"

#include "base/interrupt.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "failure/short_names.h"
#include "recipe/policy.h"
#include "replay/confirm.h"

/* A hearing is the judging of one batch. */
typedef struct {
    const Judge *judge;
    const Bench *bench;
    Confirmation *confirmation;
    const Repeats *repeats;
    GHashTable *announced; /* the tests whose outcome the user has been told */
    guint judged_before;   /* So many tests had theirs before this batch. */
} Hearing;

static TestResult *result_of(const Judge *judge, const Test *test)
{
    guint index = 0;
    g_ptr_array_find(judge->task->tests, test, &index);
    return judge->result->tests->pdata[index];
}

static void settle(const Judge *judge, const Test *test, const Observation *seen)
{
    TestResult *result = result_of(judge, test);
    if (!result->output)
        test_result_add(result, seen);
}

void judge_obstacle(const Judge *judge, const Obstacle *obstacle)
{
    g_autoptr(Observation) seen = observation_not_run(NULL, "%s", obstacle->reason);
    settle(judge, &obstacle->test->what, seen);
}

void judge_unanswered(const Judge *judge, const GPtrArray *tests, const char *reason)
{
    g_autoptr(Observation) seen = observation_not_run(NULL, "%s", reason);
    ARRAY_EACH (Test, test, tests)
        settle(judge, test, seen);
}

/* CI's own toolchain has CI's options, whatever they were. Whoever gives some takes them for CI's.
 */
static bool options_are_a_guess(const Task *task, const Build *build)
{
    return task->ci->options_unknown && build->from_source && !task->overrides->options;
}

static void record_doubts_of_recipe(const Context *context, const Sources *sources,
                                    const Build *build)
{
    const Task *task = context->task;
    ARRAY_EACH (Failure, test, task->ci->failures)
        if (test->what.doubt)
            notes_doubt(context->notes, &test->what, "%s", test->what.doubt);
    g_auto(GStrv) doubts = g_strdupv(task->ci->doubts);
    if (options_are_a_guess(task, build))
        strv_add(&doubts, "the log does not show how CI configured its build (give the build job's "
                          "log with --build-log, or the options with --option)");
    policy_add_doubts_of_dropped(task->recipe, &doubts);
    if (sources->lack)
        strv_add(&doubts, sources->lack);
    STRV_EACH (doubt, doubts)
        notes_doubt(context->notes, NULL, "%s", *doubt);
}

static bool has_other_compiler(const Task *task, const Build *build)
{
    if (build->steps)
        return compiler_differs(&task->ci->compiler, build->steps->compiler);
    return build->tree && build->tree->compiler->differs_from_ci;
}

static bool is_cis_tree(const Judge *judge)
{
    return !judge->sources->changed &&
           pattern_match(FULL_SHA, judge->task->ci->source.commit, NULL);
}

void judge_build(const Judge *judge, const Context *context, const Build *build)
{
    record_doubts_of_recipe(context, judge->sources, build);
    judge->result->prebuilt = build->prebuilt;
    const GPtrArray *observed = build->from_source ? build->from_source->observed : NULL;
    for (guint i = 0; observed && i < observed->len; i++) {
        const Failure *failure = judge->task->build_failures->pdata[i];

        Observation seen = *(const Observation *)observed->pdata[i];
        seen.other_compiler = has_other_compiler(judge->task, build);
        seen.setup_fault = judge->sources->lack;
        seen.same_tree = is_cis_tree(judge);
        if (seen.failure)
            seen.lines = failing_line_compare(&(Provenance){judge->sources, build}, failure, &seen);
        settle(judge, &failure->what, &seen);
    }
    if (!build_break(build))
        return;
    ARRAY_EACH (Failure, failure, judge->task->ci->failures)
        settle(judge, &failure->what, build_break(build));
}

/* Adds what the earlier stages know to what the runner saw. */
static void complete_observation(const Hearing *hearing, const Fault *fault, Observation *seen)
{
    const Task *task = hearing->judge->task;
    const Bench *bench = hearing->bench;
    text_set_if_unknown(&seen->setup_fault, hearing->judge->sources->lack);
    checks_read(&bench->placement->checks, fault, &bench->placement->device, bench->context->notes,
                seen);
    seen->other_compiler = has_other_compiler(task, bench->build);
    seen->own_time_limit = task->overrides->timeout > 0;
    seen->same_tree = is_cis_tree(hearing->judge);
    seen->simulated = bench->placement->device.simulated;
}

/* These say what the test did. Its verdict may yet depend on doubts, or on the unchanged tree. */
static const char *const outcome_words[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_NOT_REPRODUCED] = "passes",
    [VERDICT_REPRODUCED] = "fails as in CI",
    [VERDICT_DIFFERENT] = "fails in another way",
};

/* The report comes when the slowest test has ended, so the user hears of each one before that. */
static void announce(const Hearing *hearing, const Test *test)
{
    const Task *task = hearing->judge->task;
    if (task->tests->len < 2 || task->overrides->mode.purpose != PURPOSE_VERDICT ||
        exec_is_dry(hearing->bench->context->exec) ||
        !g_hash_table_add(hearing->announced, (Test *)test))
        return;
    g_autofree char *name = test->name ? name_shorten(test->name) : NULL;
    ui_note("[%u/%u] %s: %s", hearing->judged_before + g_hash_table_size(hearing->announced),
            task->tests->len, text_or(name, "the job"),
            outcome_words[result_of(hearing->judge, test)->verdict]);
}

static guint count_judged(const Result *result)
{
    guint count = 0;
    ARRAY_EACH (TestResult, test, result->tests)
        count += test->output != NULL;
    return count;
}

static bool count_run(const Test *test, Observation *seen, void *data)
{
    const Hearing *hearing = data;
    TestResult *result = result_of(hearing->judge, test);
    const Failure *failure = task_failure_of(hearing->judge->task, test);
    complete_observation(hearing, &failure->fault, seen);
    bool is_certain = confirmation_count(hearing->confirmation, failure, result, seen);

    /* A test that gave no answer the first time will give none the second. */
    const Repeats *repeats = hearing->repeats;
    bool wants_more =
        result->runs &&
        (!repeats->enough || result->reproductions + result->other_failures < repeats->enough);
    if (is_certain && repeats->copies == 1 && (!wants_more || result->runs == repeats->runs))
        announce(hearing, test);
    return wants_more;
}

static bool show_visitor(const Scene *scene, void *data, GError **error)
{
    const Hearing *hearing = data;
    const Judge *judge = hearing->judge;
    g_auto(GStrv) wrapper =
        exec_terminal_wrapper(hearing->bench->context->exec, scene->directory, scene->environment);
    result_conclude(judge->result);
    return judge->visitor->visit(judge->result, scene, wrapper, judge->visitor->data, error);
}

static Repeats repeats_of(const Task *task)
{
    Repeats repeats = {.copies = MAX(task->recipe->stress, 1),
                       .enough = task->overrides->mode.enough};
    repeats.runs = MAX(task->recipe->repeat, repeats.copies);
    repeats.after = task->recipe->conditions.after;
    repeats.beside = task->recipe->conditions.beside;
    if (task->overrides->budget > 0)
        repeats.deadline = clock_seconds() + task->overrides->budget;
    gint64 typed = repeats.runs;
    const Overrides *overrides = task->overrides;
    repeats.runs = MAX(typed, overrides->mode.least_runs);
    if (typed == repeats.copies && repeats.deadline <= 0 && overrides->mode.least_runs_seconds > 0)
        repeats.deadline = clock_seconds() + overrides->mode.least_runs_seconds;
    return repeats;
}

static bool warm_kernel_caches(const Bench *bench, const GPtrArray *tests, GError **error)
{
    if (bench->context->task->recipe->kernel_cache != CACHE_WARM)
        return true;
    notes_add(bench->context->notes, "a first run, which is not counted, warms the kernel caches");
    Repeats once = {.runs = 1, .copies = 1};
    return runner_run(bench, tests, &once, &(Observer){observer_ignore}, error);
}

static bool run_and_count(const Judge *judge, const Bench *bench, const GPtrArray *tests,
                          GError **error)
{
    if (!warm_kernel_caches(bench, tests, error))
        return false;
    Repeats repeats = repeats_of(judge->task);
    bool foreign_libraries = bench->build->prebuilt && result_differs(judge->result, ROW_TOOLCHAIN);
    g_autoptr(Confirmation) confirmation =
        confirmation_new(bench, (Provenance){judge->sources, bench->build, foreign_libraries});
    g_autoptr(GHashTable) announced = g_hash_table_new(NULL, NULL);
    Hearing hearing = {judge,    bench,     confirmation,
                       &repeats, announced, count_judged(judge->result)};
    Observer observer = {count_run, .data = &hearing};
    if (judge->visitor)
        observer.visit = show_visitor;
    if (!runner_run(bench, tests, &repeats, &observer, error))
        return false;
    /* Someone who has left the shell is not waiting for a verdict. */
    if (judge->visitor)
        return true;
    if (!confirmation_finish(confirmation, error))
        return false;
    ARRAY_EACH (Test, test, tests)
        announce(&hearing, test);
    return true;
}

bool judge_batch(const Judge *judge, const Bench *bench, const GPtrArray *tests, GError **error)
{
    const Placement *placement = bench->placement;
    Result *result = judge->result;
    strv_extend_once(&result->devices, placement->devices);
    if (judge->task->overrides->mode.survey)
        return true;
    if (!result->device.backend)
        device_complete(&result->device, &placement->device);

    g_autofree char *device = device_describe(&placement->device);
    ARRAY_EACH (Test, test, tests)
        if (device)
            text_take(&result_of(judge, test)->device,
                      g_strjoin(", driver ", device, placement->device.driver, NULL));
    bool ran = run_and_count(judge, bench, tests, error);
    if (placement->caches)
        exec_remove(bench->context->exec, placement->caches, NULL);
    return ran;
}
