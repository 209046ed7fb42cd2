#include "runner/lineup.h"

#include "base/interrupt.h"

#include "base/text.h"
#include "toolchain/machine.h"

/* A round of several tests keeps their verdicts back for about this long, beyond one test's time.
 */
#define ROUND_SECONDS 10
#define MOST_IN_ROUND 32

/* A round that takes this many times longer than it should has a hang in it. */
#define PATIENCE 5

typedef struct {
    const Test *test;
    TestCommand command;   /* It owns its words and directories. */
    const char *signature; /* CI's, if only a fault can have made it */
    Observation *seen;     /* in the round that has just run */
    gint64 runs;           /* that have counted */
} Entry;

struct Lineup {
    const Bench *bench;
    const Repeats *repeats;
    const Observer *observer;
    bool is_open;
    GPtrArray *waiting;      /* Entries */
    guint width;             /* This many may run at the same time. */
    double pace;             /* the seconds of the slowest test so far that ran alone */
    GHashTable *shown_alone; /* Tests that ran alone have failed with these signatures of CI's. */
    bool keeps_apart;        /* Some test has written a file, or a round has settled nothing. */
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_strfreev((char **)entry->command.argv);
    g_strfreev((char **)entry->command.variables);
    g_free((char *)entry->command.directory);
    g_free((char *)entry->command.writes_in);
    g_clear_pointer(&entry->seen, observation_free);
    g_free(entry);
}

/* A fault that resets a GPU, or fills its memory, would fail the other tests too. */
static guint width_of(const Bench *bench, const Repeats *repeats)
{
    const Task *task = bench->context->task;
    const Placement *placement = bench->placement;
    const Device *device = &placement->device;
    bool is_shared = !device->backend || device->type == DEVICE_CPU || device->simulated;
    /* Only failures count side by side, which would distort a rate. */
    bool measures_rate = repeats->runs > 1 && repeats->enough != 1;
    if (!is_shared || measures_rate || placement->launcher)
        return 1;
    gint64 jobs = task->overrides->jobs ? task->overrides->jobs : machine_build_jobs(task->profile);
    return (guint)MIN(jobs, MOST_IN_ROUND);
}

Lineup *lineup_new(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                   const Observer *observer)
{
    const Context *context = bench->context;
    Lineup *lineup = g_new(Lineup, 1);
    *lineup = (Lineup){bench,
                       repeats,
                       observer,
                       .waiting = g_ptr_array_new_with_free_func(entry_free),
                       .width = width_of(bench, repeats),
                       .shown_alone = g_hash_table_new(g_str_hash, g_str_equal)};
    lineup->is_open = tests->len > 1 && repeats->copies == 1 && !repeats_neighbours(repeats) &&
                      bench_rung(bench) < RUNG_BINARY && !observer->visit &&
                      !exec_is_dry(context->exec);
    return lineup;
}

void lineup_free(Lineup *lineup)
{
    g_ptr_array_unref(lineup->waiting);
    g_hash_table_unref(lineup->shown_alone);
    g_free(lineup);
}

bool lineup_take(Lineup *lineup, const Test *test, const TestCommand *command)
{
    const Fault *in_ci = bench_expected(lineup->bench, test);
    /* Company may make a slow test reach its limit. */
    if (!lineup->is_open || test->timeout || in_ci->kind == KIND_TIMEOUT)
        return false;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){test, *command, basis_is_firm(in_ci->basis) ? in_ci->signature : NULL};
    entry->command.argv = g_strdupv((char **)command->argv);
    entry->command.variables = g_strdupv((char **)command->variables);
    entry->command.directory = g_strdup(command->directory);
    entry->command.writes_in = g_strdup(command->writes_in);
    g_ptr_array_add(lineup->waiting, entry);
    return true;
}

static bool failed_as_in_ci(const Entry *entry)
{
    return entry->signature && entry->seen->outcome == OUTCOME_FAILED &&
           text_equal(entry->seen->failure->fault.signature, entry->signature);
}

static bool was_alone_in_ci(const Recipe *ci, const Test *test)
{
    return test->ci_run.step && !test->ci_run.target && !test_id(test->name).under_lit &&
           !map_get(test->ci_run.ctest, "--parallel") && ci->order.workers <= 1;
}

/* Tests that collided in CI would collide here too, and their failures would then prove the fix of
 * any later replay that ran them apart. So company must be known not to be the cause. */
static bool may_overlap(const Lineup *lineup, const Entry *entry)
{
    return entry->signature && !entry->runs &&
           (was_alone_in_ci(lineup->bench->context->task->ci, entry->test) ||
            g_hash_table_contains(lineup->shown_alone, entry->signature));
}

/* Returns the entries that can run next, `width` at a time. */
static GPtrArray *gather(const Lineup *lineup, guint width)
{
    GPtrArray *round = g_ptr_array_new();
    ARRAY_EACH (Entry, entry, lineup->waiting) {
        const Entry *first = round->len ? round->pdata[0] : entry;
        double turns = first->command.join ? MAX(ROUND_SECONDS / lineup->pace, 1) : 1;
        if (round->len + 1 > MIN(turns * width, MOST_IN_ROUND))
            break;
        if ((width == 1 || may_overlap(lineup, entry)) &&
            text_equal(entry->command.directory, first->command.directory) &&
            text_equal(entry->command.writes_in, first->command.writes_in))
            g_ptr_array_add(round, entry);
    }
    return round;
}

static bool hold(const Test *test, Observation *seen, void *data)
{
    const GPtrArray *round = data;
    ARRAY_EACH (Entry, entry, round)
        if (entry->test == test)
            entry->seen = seen;
    return false;
}

/* Gives each entry an observation. */
static bool run_round(Lineup *lineup, GPtrArray *round, guint width, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    TestCommand commands[MOST_IN_ROUND] = {0};
    ARRAY_EACH (Entry, entry, round) {
        g_clear_pointer(&entry->seen, observation_free);
        commands[tests->len] = entry->command;
        g_ptr_array_add(tests, (Test *)entry->test);
    }
    g_auto(GStrv) joined = NULL;
    if (round->len > 1 && commands->join) {
        commands->argv = joined = commands->join(lineup->bench, tests, width);
        commands->timeout *= round->len;
        commands->runs_others = true;
    }
    double patience = PATIENCE * (ROUND_SECONDS + lineup->pace);
    if (round->len > 1 && (commands->timeout <= 0 || commands->timeout > patience))
        commands->timeout = patience;

    bool wrote = false;
    bool ran = run_commands_once(lineup->bench, tests, commands, joined ? 1 : round->len,
                                 &(Observer){hold, .data = round}, &wrote, error);
    lineup->keeps_apart |= wrote;
    return ran;
}

/* The entry is gone after its last run. */
static void hand_over(Lineup *lineup, Entry *entry)
{
    const Observer *observer = lineup->observer;
    bool wanted = observer->record(entry->test, g_steal_pointer(&entry->seen), observer->data);
    if (!wanted || ++entry->runs >= lineup->repeats->runs || repeats_out_of_time(lineup->repeats))
        g_ptr_array_remove(lineup->waiting, entry);
}

static bool repeat_alone(Lineup *lineup, Entry *entry, GError **error)
{
    Repeats rest = *lineup->repeats;
    rest.runs -= entry->runs;
    bool ran =
        repeat_command(lineup->bench, entry->test, &entry->command, &rest, lineup->observer, error);
    g_ptr_array_remove(lineup->waiting, entry);
    return ran;
}

static bool run_alone(Lineup *lineup, Entry *entry, GError **error)
{
    g_autoptr(GPtrArray) round = g_ptr_array_new();
    g_ptr_array_add(round, entry);
    double started = clock_seconds();
    if (!run_round(lineup, round, 1, error))
        return false;
    double seconds = clock_seconds() - started;
    lineup->pace = MAX(lineup->pace, seconds);
    if (failed_as_in_ci(entry))
        g_hash_table_add(lineup->shown_alone, (char *)entry->signature);
    hand_over(lineup, entry);
    return true;
}

/* Tests can affect each other in many ways, so the round counts only if all of it is as in CI. */
static bool run_side_by_side(Lineup *lineup, GPtrArray *round, GError **error)
{
    if (!run_round(lineup, round, lineup->width, error))
        return false;
    bool counts = !lineup->keeps_apart;
    ARRAY_EACH (Entry, entry, round)
        counts &= failed_as_in_ci(entry);
    if (!counts) {
        lineup->width = 1;
        return true;
    }
    ARRAY_EACH (Entry, entry, round)
        hand_over(lineup, entry);
    return true;
}

/* One after another, tests that write nothing do just as they do alone. */
static bool run_in_turn(Lineup *lineup, GPtrArray *round, GError **error)
{
    if (!run_round(lineup, round, 1, error))
        return false;
    bool any_counts = false;
    ARRAY_EACH (Entry, entry, round) {
        if (lineup->keeps_apart || entry->seen->outcome == OUTCOME_NOT_RUN)
            continue;
        hand_over(lineup, entry);
        any_counts = true;
    }
    lineup->keeps_apart = !any_counts;
    return true;
}

/* The first test runs alone, and shows whether company is worth a try. */
static bool run_next(Lineup *lineup, GError **error)
{
    Entry *first = lineup->waiting->pdata[0];
    if (lineup->pace <= 0)
        return run_alone(lineup, first, error);
    if (lineup->keeps_apart)
        return repeat_alone(lineup, first, error);
    if (lineup->width > 1 && g_hash_table_size(lineup->shown_alone)) {
        g_autoptr(GPtrArray) round = gather(lineup, lineup->width);
        if (round->len > 1)
            return run_side_by_side(lineup, round, error);
    }
    g_autoptr(GPtrArray) round = gather(lineup, 1);
    if (round->len > 1)
        return run_in_turn(lineup, round, error);
    return first->runs ? repeat_alone(lineup, first, error) : run_alone(lineup, first, error);
}

bool lineup_run(Lineup *lineup, GError **error)
{
    while (lineup->waiting->len)
        if (!run_next(lineup, error))
            return false;
    return true;
}
