#include "build/configure.h"

#include "base/text.h"
#include "build/leftovers.h"
#include "build/undeclared.h"
#include "source/mark.h"

typedef struct {
    const BuildTree *tree;
    char *state; /* The tree's mark holds this once it is configured. */
    bool may_skip;
    bool up_to_date;
    bool succeeded;
    Reconfiguration *reconfiguration;
} Configuration;

static void configuration_clear(Configuration *configuration)
{
    g_free(configuration->state);
    g_clear_pointer(&configuration->reconfiguration, reconfiguration_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Configuration, configuration_clear)

static bool begin(void *data, GError **error)
{
    Configuration *configuration = data;
    const BuildTree *tree = configuration->tree;
    configuration->up_to_date =
        configuration->may_skip && mark_is(tree->directory, CONFIGURED_MARK, configuration->state);
    if (configuration->up_to_date)
        return true;
    if (!mark_remove(tree->directory, CONFIGURED_MARK, error))
        return false;
    if (!undeclared_expire_outputs(tree->directory, tree->sources, error))
        return false;
    configuration->reconfiguration = reconfiguration_begin(tree->directory, error);
    return configuration->reconfiguration != NULL;
}

static bool end(void *data, GError **error)
{
    const Configuration *configuration = data;
    if (!reconfiguration_end(configuration->reconfiguration, error))
        return false;
    if (!configuration->succeeded)
        return true;
    return mark_write(configuration->tree->directory, CONFIGURED_MARK, configuration->state, error);
}

static bool configure_failed_in_ci(const Task *task)
{
    ARRAY_EACH (Failure, failure, task->build_failures)
        if (failure->runner == RUNNER_CONFIGURE)
            return true;
    return false;
}

static StepOutput *run_command(const Context *context, const BuildTree *tree, char *const *command,
                               GError **error)
{
    g_auto(GStrv) variables = g_strdupv(context->task->recipe->configure.environment);
    map_set(&variables, "CC", tree->compiler->cc);
    map_set(&variables, "CXX", tree->compiler->cxx);
    Step step = {.label = "configure",
                 .doing = "configuring",
                 .argv = command,
                 .variables = variables,
                 .directory = tree->workspace->directory};
    return exec_run(context->exec, &step, error);
}

/* ninja would otherwise keep the outputs of rules that this commit no longer has. */
static void remove_dead_outputs(Executor *exec, const BuildTree *tree)
{
    Step step = {.argv = WORDS("ninja", "-C", tree->directory, "-t", "cleandead")};
    g_free(exec_query(exec, &step));
}

Observation *configure_tree(const Context *context, const BuildTree *tree, const Tree *source,
                            char *const *command, GError **error)
{
    g_autofree char *words = strv_join("\n", command);
    g_auto(Configuration) configuration = {.tree = tree,
                                           .state = g_strconcat(source->id, "\n", words, NULL),
                                           .may_skip = !configure_failed_in_ci(context->task)};
    if (!exec_chore(context->exec, &(Chore){begin, &configuration}, error))
        return NULL;
    if (configuration.up_to_date)
        return observation_new(OUTCOME_PASSED, NULL);

    g_autoptr(StepOutput) output = run_command(context, tree, command, error);
    if (!output)
        return NULL;
    configuration.succeeded = output->status == 0;
    if (configuration.succeeded)
        remove_dead_outputs(context->exec, tree);
    if (!exec_chore(context->exec, &(Chore){end, &configuration}, error))
        return NULL;
    if (!configuration.succeeded)
        return build_observe_break(output, RUNNER_CONFIGURE, NULL, error);
    return observation_new(OUTCOME_PASSED, NULL);
}
