#include "runner/lit_params.h"

#include "base/shell.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "toolchain/rules.h"
#include "toolchain/targets.h"

static void add_params_of_rule(const Rule *rule, GStrv *params)
{
    g_autoptr(GPtrArray) commands = shell_parse(rule->command);
    ARRAY_EACH (ShellCommand, command, commands)
        command_read_lit_params(command->words, params);
}

/* A build may have several check targets for a suite. The one that covers most has the longest
 * value. */
static void add_longest_values(const GPtrArray *rules, char *const *names, GStrv *params)
{
    ARRAY_EACH (Rule, rule, rules) {
        STRV_EACH (name, names) {
            if (!text_has(rule->command, *name))
                continue;
            g_auto(GStrv) of_rule = NULL;
            add_params_of_rule(rule, &of_rule);
            const char *value = text_or(map_get(of_rule, *name), "");
            if (strlen(value) > strlen(text_or(map_get(*params, *name), "")))
                map_set(params, *name, value);
        }
    }
}

/* The last check target is the narrowest: the one that failed in CI, where the log names it. */
static GStrv steps_of_last_check(const BuildTree *tree, const Task *task)
{
    char *const *targets = task->recipe->targets;
    g_auto(GStrv) checks = task_check_targets(task);
    g_autoptr(Graph) graph = graph_read(tree->directory, NULL);
    for (guint i = strv_count(targets); graph && i > 0; i--) {
        GStrv steps = targets_test_steps(graph, targets[i - 1], checks);
        if (steps)
            return steps;
    }
    return NULL;
}

static void add_params_of_steps(const GPtrArray *rules, char *const *steps, GStrv *params,
                                Notes *notes)
{
    g_auto(GStrv) first = NULL;
    ARRAY_EACH (Rule, rule, rules) {
        if (!rule->outputs || !strv_has(steps, *rule->outputs))
            continue;
        g_auto(GStrv) of_rule = NULL;
        add_params_of_rule(rule, &of_rule);
        if (!first)
            first = g_steal_pointer(&of_rule);
        else if (of_rule && !strv_equal(first, of_rule))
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
    g_autoptr(GPtrArray) rules = rules_read(tree->directory);
    add_longest_values(rules, suite->build_params, params);
    if (!by_target)
        return;
    g_auto(GStrv) steps = steps_of_last_check(tree, bench->context->task);
    add_params_of_steps(rules, steps, params, bench->context->notes);
}

GStrv lit_params_of(const Bench *bench)
{
    g_auto(GStrv) params = g_strdupv(bench->suite->params);
    add_params_of_build(bench, &params);
    map_merge(&params, bench->context->task->recipe->lit);
    return bench_substitute(bench, params);
}
