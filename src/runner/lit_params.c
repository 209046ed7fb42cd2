#include "runner/lit_params.h"

#include "base/shell.h"
#include "base/text.h"
#include "build/rules.h"
#include "log/command.h"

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

static void add_params_of_targets(const GPtrArray *rules, char *const *targets, GStrv *params)
{
    ARRAY_EACH (Rule, rule, rules)
        if (rule->outputs && strv_has(targets, text_basename(*rule->outputs)))
            add_params_of_rule(rule, params);
}

static void add_params_of_build(const Bench *bench, GStrv *params)
{
    const Suite *suite = bench->suite;
    char *const *targets = bench->context->task->recipe->targets;
    /* Where the profile does not know the suite, the target that CI built says how lit is run. */
    bool by_target = targets && !suite->targets && !suite->standalone;
    if (!bench->build->tree || !(by_target || suite->build_params))
        return;
    g_autoptr(GPtrArray) rules = rules_read(bench->build->tree->directory);
    add_longest_values(rules, suite->build_params, params);
    if (by_target)
        add_params_of_targets(rules, targets, params);
}

GStrv lit_params_of(const Bench *bench)
{
    GStrv params = g_strdupv(bench->suite->params);
    add_params_of_build(bench, &params);
    map_merge(&params, bench->context->task->recipe->lit);
    return params;
}
