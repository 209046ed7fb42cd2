#include "runner/gtest_shard.h"

#include "base/text.h"
#include "output/gtest.h"
#include "runner/scratch_files.h"

/* A sweep runs CI's shard and then each of the others, until one hangs. The cases are dealt out by
 * their number, so with other devices or at another commit the same case is in another shard. */
typedef struct {
    const Bench *bench;
    const Test *test;
    const char *binary;
    gint64 first;
    gint64 count;
    Observation *seen; /* It stays NULL until a shard has settled the matter. */
    guint passed;
} Sweep;

bool gtest_shard_hung(const Bench *bench, const Test *test)
{
    return bench_expected(bench, test)->kind == KIND_TIMEOUT && !test->test_case &&
           test_id(test->name).shards;
}

/* The case that was still running is the last of those that did not pass. */
static Observation *observe_hang(const Sweep *sweep, const GtestCases *cases, const char *output)
{
    Observation *seen = observation_timed_out(bench_run_limit(sweep->bench, sweep->test), output);
    if (!cases->failures->len)
        return seen;
    const Failure *hung = cases->failures->pdata[cases->failures->len - 1];
    notes_add(sweep->bench->context->notes, "the case that hangs in %s is %s", sweep->test->name,
              hung->what.test_case);
    seen->failure->what.test_case = g_strdup(hung->what.test_case);
    return seen;
}

static void read_shard(Sweep *sweep, const StepOutput *output)
{
    g_autoptr(Excerpt) text = excerpt_from_text(output->text, strlen(output->text));
    g_autoptr(GtestCases) cases = gtest_read(text, NO_ENDING);
    sweep->passed += cases->passed->len;
    if (output->timed_out) {
        sweep->seen = observe_hang(sweep, cases, output->text);
    } else if (output->status != 0 && !text_has(output->text, "[  PASSED  ]")) {
        g_autofree char *complaint = step_complaint(output);
        sweep->seen = observation_not_run(output->text,
                                          "a shard ended before all its cases ran: %s", complaint);
    }
}

static bool run_shard(Sweep *sweep, gint64 index, GError **error)
{
    const Placement *placement = sweep->bench->placement;
    g_auto(GStrv) variables = g_strdupv(placement->variables);
    strv_addf(&variables, "GTEST_TOTAL_SHARDS=%" G_GINT64_FORMAT, sweep->count);
    strv_addf(&variables, "GTEST_SHARD_INDEX=%" G_GINT64_FORMAT, index);
    g_autofree char *directory = g_path_get_dirname(sweep->binary);
    g_auto(GStrv) argv = bench_launch(sweep->bench, WORDS(sweep->binary));
    Step step = {.label = "test",
                 .is_test = true,
                 .argv = argv,
                 .environment = placement->environment,
                 .variables = variables,
                 .directory = directory,
                 .timeout = (double)bench_run_limit(sweep->bench, sweep->test)};
    if (index == sweep->first)
        step.doing = "testing";
    g_autoptr(ScratchFiles) scratch = scratch_files_watch(sweep->bench, directory, error);
    if (!scratch)
        return false;
    g_autoptr(StepOutput) output = exec_run(sweep->bench->context->exec, &step, error);
    if (output)
        read_shard(sweep, output);
    return output && scratch_files_remove(scratch, error);
}

static bool run_other_shards(Sweep *sweep, GError **error)
{
    if (exec_leaves_open(sweep->bench->context->exec, "the other shards run too, until one hangs"))
        return true;
    for (gint64 index = 0; index < sweep->count && !sweep->seen; index++)
        if (index != sweep->first && !run_shard(sweep, index, error))
            return false;
    return true;
}

static Observation *sweep_once(Sweep *sweep, GError **error)
{
    if (!run_shard(sweep, sweep->first, error) || !run_other_shards(sweep, error))
        return NULL;
    if (sweep->seen)
        return g_steal_pointer(&sweep->seen);
    if (!sweep->passed)
        return observation_not_run(NULL, "no case of its binary passed here, or hung");
    return observation_new(OUTCOME_PASSED, NULL);
}

bool gtest_shard_run(const Bench *bench, const Test *test, const char *binary,
                     const Repeats *repeats, const Observer *observer, GError **error)
{
    TestId id = test_id(test->name);
    bool wanted = true;
    for (gint64 run = 0; run < repeats->runs && wanted; run++) {
        Sweep sweep = {bench, test, binary, id.shard, id.shards};
        Observation *seen = sweep_once(&sweep, error);
        if (!seen)
            return false;
        wanted = observer->record(test, seen, observer->data);
        if (repeats_out_of_time(repeats))
            break;
    }
    return true;
}
