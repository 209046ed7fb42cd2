#include "toolchain/configure.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "source/workspace.h"
#include "toolchain/leftovers.h"
#include "toolchain/options.h"
#include "toolchain/undeclared.h"

#include <glib.h>

/* Reads which option a configure script has refused. Only running the script can tell:
 * it may compute its options' names, take them abbreviated, or pass them on to CMake. */

/* The first two are argparse's words, and the last is CMake's. */
static const char complaint[] =
    "(?m)(?:: error: unrecognized arguments:|: error: ambiguous option:(?= \\S+ could match)|"
    "^CMake Error: Unknown argument) (.*?)(?: could match .*)?$";

/* argparse took an unknown flag for the abbreviation of an option that needs a value. */
static const char lacks_value[] = ": error: argument (?:-\\w/)?(--\\S+): expected one argument";

/* Returns the names of those words of the command that the output calls unknown, or NULL. */
static GStrv unknown_options_in(const char *output, char *const *command)
{
    g_autofree char *listed = pattern_capture(complaint, output);
    g_auto(GStrv) unknown = g_strsplit(text_or(listed, ""), " ", -1);
    g_autofree char *mistaken_for = pattern_capture(lacks_value, output);
    GStrv names = NULL;
    STRV_EACH (word, command) {
        if (!text_after(*word, "--"))
            continue;
        g_autofree char *name = entry_name(*word);
        bool is_refused = mistaken_for && text_after(mistaken_for, *word);
        STRV_EACH (said, unknown) {
            g_autofree char *said_name = entry_name(*said);
            is_refused |= text_equal(said_name, name);
        }
        if (is_refused)
            strv_add_once(&names, name);
    }
    return names;
}

/* This mark lists the options that the script refused when the tree was configured. */
#define REFUSED_MARK "refused-options"

typedef struct {
    const BuildTree *tree;
    char *state; /* The tree's mark holds this once it is configured. */
    bool may_skip;
    bool up_to_date;
    bool succeeded;
    GStrv refused;
    Reconfiguration *reconfiguration;
} Configuration;

static void configuration_clear(Configuration *configuration)
{
    g_free(configuration->state);
    g_strfreev(configuration->refused);
    g_clear_pointer(&configuration->reconfiguration, reconfiguration_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Configuration, configuration_clear)

static bool recall_refused(void *data, G_GNUC_UNUSED GError **error)
{
    Configuration *configuration = data;
    g_autofree char *path = path_join(configuration->tree->workspace->directory, REFUSED_MARK);
    g_autofree char *names = file_read(path, MIB, NULL, NULL);
    configuration->refused = g_strsplit(text_or(names, ""), "\n", -1);
    return true;
}

static bool begin(void *data, GError **error)
{
    Configuration *configuration = data;
    const BuildTree *tree = configuration->tree;
    configuration->up_to_date =
        configuration->may_skip && mark_is(tree->directory, CONFIGURED_MARK, configuration->state);
    if (configuration->up_to_date)
        return recall_refused(configuration, error);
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
    const BuildTree *tree = configuration->tree;
    g_autofree char *refused = strv_join("\n", configuration->refused);
    if (!mark_write(tree->workspace->directory, REFUSED_MARK, refused, error))
        return false;
    return mark_write(tree->directory, CONFIGURED_MARK, configuration->state, error);
}

static bool configure_failed_in_ci(const Task *task)
{
    ARRAY_EACH (Failure, failure, task->build_failures)
        if (test_phase(&failure->what) == PHASE_CONFIGURE)
            return true;
    return false;
}

static StepOutput *run_command(const Context *context, const BuildTree *tree, char *const *command,
                               GError **error)
{
    g_auto(GStrv) variables = NULL;
    STRV_EACH (entry, context->task->recipe->configure.environment)
        strv_take(&variables, build_tree_fill_placeholders(tree, *entry));
    map_set(&variables, "CC", tree->compiler->cc);
    map_set(&variables, "CXX", tree->compiler->cxx);
    Step step = {.label = "configure",
                 .doing = "configuring",
                 .argv = command,
                 .variables = variables,
                 .directory = tree->workspace->directory};
    return exec_run(context->exec, &step, error);
}

/* A script refuses an option at once, so it is cheap to try again without that one. Where CI failed
 * to configure, the refusal may be the very failure. */
static StepOutput *run_until_accepted(const Context *context, const ConfigureOptions *options,
                                      Configuration *configuration, GError **error)
{
    const BuildTree *tree = configuration->tree;
    bool may_retry = options->script && !configure_failed_in_ci(context->task);
    while (true) {
        g_auto(GStrv) command = options_command(context, tree, options, configuration->refused);
        g_autoptr(StepOutput) output = run_command(context, tree, command, error);
        if (!output || output->status == 0 || !may_retry)
            return g_steal_pointer(&output);

        guint refused_before = strv_count(configuration->refused);
        g_auto(GStrv) unknown = unknown_options_in(output->text, command);
        STRV_EACH (name, unknown)
            strv_add_once(&configuration->refused, *name);
        if (strv_count(configuration->refused) == refused_before)
            return g_steal_pointer(&output);
    }
}

/* ninja would otherwise keep the outputs of rules that this commit no longer has. */
static void remove_dead_outputs(Executor *exec, const BuildTree *tree)
{
    Step step = {.argv = WORDS("ninja", "-C", tree->directory, "-t", "cleandead")};
    g_free(exec_query(exec, &step));
}

static Observation *configure_anew(const Context *context, const ConfigureOptions *options,
                                   Configuration *configuration, GError **error)
{
    g_autoptr(StepOutput) output = run_until_accepted(context, options, configuration, error);
    if (!output)
        return NULL;
    configuration->succeeded = output->status == 0;
    if (configuration->succeeded)
        remove_dead_outputs(context->exec, configuration->tree);
    if (!exec_chore(context->exec, &(Chore){end, configuration}, error))
        return NULL;
    if (!configuration->succeeded)
        return build_observe_break(output, PHASE_CONFIGURE, NULL, error);
    return observation_new(OUTCOME_PASSED, NULL);
}

Observation *configure_tree(const Context *context, const BuildTree *tree, const Tree *source,
                            GError **error)
{
    g_autoptr(ConfigureOptions) options = options_adapt(context, tree, error);
    if (!options)
        return NULL;
    g_auto(GStrv) command = options_command(context, tree, options, NULL);
    g_autofree char *words = strv_join("\n", command);
    g_auto(Configuration) configuration = {.tree = tree,
                                           .state = g_strconcat(source->id, "\n", words, NULL),
                                           .may_skip = !configure_failed_in_ci(context->task)};
    if (!exec_chore(context->exec, &(Chore){begin, &configuration}, error))
        return NULL;

    Observation *outcome = NULL;
    if (configuration.up_to_date)
        outcome = observation_new(OUTCOME_PASSED, NULL);
    else
        outcome = configure_anew(context, options, &configuration, error);
    options_note_differences(context, tree, options, configuration.refused);
    return outcome;
}

bool configure_note_differences(const Context *context, const BuildTree *tree, GError **error)
{
    g_autoptr(ConfigureOptions) options = options_adapt(context, tree, error);
    if (!options)
        return false;
    g_auto(Configuration) configuration = {.tree = tree};
    if (!exec_chore(context->exec, &(Chore){recall_refused, &configuration}, error))
        return false;
    options_note_differences(context, tree, options, configuration.refused);
    return true;
}
