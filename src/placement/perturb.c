#include "placement/perturb.h"

#include "base/text.h"

#include <sched.h>

/* glibc fills freed blocks with this byte, unless they go to its per-thread cache. */
#define POISON "165"
#define NO_THREAD_CACHE "glibc.malloc.tcache_count=0"

/* This starts some workers for each core, and then becomes the command. Each worker repeats its
 * work for as long as the command lives, and is no child of it. */
#define LOAD_SCRIPT                                                                                \
    "for _ in $(seq $((%d * $(nproc)))); do "                                                      \
    "( (while kill -0 $$; do %s; done) </dev/null >/dev/null 2>&1 & ); "                           \
    "done; sleep 0.05; exec \"$@\""

static const struct {
    int workers_per_core;
    const char *with_stress_ng;
    const char *without;
} loads[] = {
    [LOAD_CPU] = {4, "stress-ng --temp-path /tmp --cpu 1 --timeout 1", ":"},
    [LOAD_MEMORY] = {1, "stress-ng --temp-path /tmp --vm 1 --vm-bytes 256M --timeout 1",
                     "dd if=/dev/zero of=/dev/null bs=256M count=2"},
};

static void poison_heap(GStrv *variables)
{
    g_auto(GStrv) tunables = NULL;
    strv_extend(&tunables, WORDS(map_get(*variables, "GLIBC_TUNABLES")));
    strv_add(&tunables, NO_THREAD_CACHE);
    g_autofree char *joined = strv_join(":", tunables);
    map_set(variables, "GLIBC_TUNABLES", joined);
    map_set(variables, "MALLOC_PERTURB_", POISON);
}

static bool keep_to_one_core(Executor *exec, GStrv *launcher, GError **error)
{
    g_autofree char *taskset = exec_find_program(exec, "taskset");
    if (!taskset)
        return fail(error, ERROR_UNANSWERED, "--cores one needs taskset; install util-linux");
    strv_extend(launcher, WORDS(taskset, "-c"));
    strv_addf(launcher, "%d", MAX(sched_getcpu(), 0));
    return true;
}

static void add_load(Executor *exec, Load load, GStrv *launcher)
{
    g_autofree char *stress_ng = exec_find_program(exec, "stress-ng");
    const char *work = loads[load].without;
    if (stress_ng)
        work = loads[load].with_stress_ng;
    strv_extend(launcher, WORDS("sh", "-c"));
    strv_addf(launcher, LOAD_SCRIPT, loads[load].workers_per_core, work);
    strv_add(launcher, "under-load");
}

bool perturb_prepare(const Context *context, Placement *placement, GError **error)
{
    const Conditions *conditions = &context->task->recipe->conditions;
    if (conditions->heap == HEAP_POISONED)
        poison_heap(&placement->variables);
    if (conditions->cores == CORES_ONE &&
        !keep_to_one_core(context->exec, &placement->launcher, error))
        return false;
    if (conditions->load == LOAD_CPU || conditions->load == LOAD_MEMORY)
        add_load(context->exec, conditions->load, &placement->launcher);
    return true;
}
