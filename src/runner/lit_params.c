#include "runner/lit_params.h"

#include "base/shell.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "toolchain/targets.h"

static void add_params_of_script(const char *script, GStrv *params)
{
    g_autoptr(GPtrArray) commands = shell_parse(script);
    ARRAY_EACH (ShellCommand, command, commands)
        command_read_lit_params(command->words, params);
}

/* A build may have several check targets for a suite. The one that covers most has the longest
 * value. */
static void add_longest_values(const Graph *graph, char *const *names, GStrv *params)
{
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        STRV_EACH (name, names) {
            if (!text_has(edge->command, *name))
                continue;
            g_auto(GStrv) own = NULL;
            add_params_of_script(edge->command, &own);
            const char *value = text_or(map_get(own, *name), "");
            if (strlen(value) > strlen(text_or(map_get(*params, *name), "")))
                map_set(params, *name, value);
        }
    }
}

/* The last check target is the narrowest: the one that failed in CI, where the log names it. */
static GStrv steps_of_last_check(const Graph *graph, const Task *task)
{
    char *const *targets = task->recipe->targets;
    g_auto(GStrv) checks = task_check_targets(task);
    for (guint i = strv_count(targets); i > 0; i--) {
        GStrv steps = targets_test_steps(graph, targets[i - 1], checks);
        if (steps)
            return steps;
    }
    return NULL;
}

static void add_params_of_steps(char *const *scripts, GStrv *params, Notes *notes)
{
    g_auto(GStrv) first = NULL;
    STRV_EACH (script, scripts) {
        g_auto(GStrv) own = NULL;
        add_params_of_script(*script, &own);
        if (!first)
            first = g_steal_pointer(&own);
        else if (own && !strv_equal(first, own))
            notes_doubt(notes, NULL,
                        "CI's check target runs lit in several ways, and only the first is "
                        "replayed");
    }
    map_merge(params, first);
}

static void add_params_of_build(const Bench *bench, GStrv *params)
{
    const Suite *suite = bench->suite;
    const BuildTree *tree = bench->build->tree;
    char *const *targets = bench->context->task->recipe->targets;
    /* Where the profile does not know the suite, the target that CI built says how lit is run. */
    bool by_target = targets && !suite->targets && !suite->standalone;
    if (!tree || !(by_target || suite->build_params))
        return;
    const Graph *graph = build_tree_graph(tree, NULL);
    if (!graph)
        return;
    add_longest_values(graph, suite->build_params, params);
    if (!by_target)
        return;
    g_auto(GStrv) steps = steps_of_last_check(graph, bench->context->task);
    g_auto(GStrv) scripts = graph_commands(graph, steps);
    add_params_of_steps(scripts, params, bench->context->notes);
}

GStrv lit_params_of(const Bench *bench)
{
    g_auto(GStrv) params = g_strdupv(bench->suite->params);
    add_params_of_build(bench, &params);
    map_merge(&params, bench->context->task->recipe->lit);
    return bench_substitute(bench, params);
}
