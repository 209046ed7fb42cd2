#include "toolchain/prepare.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/checkout.h"
#include "toolchain/fetch_content.h"
#include "toolchain/leftovers.h"
#include "toolchain/ninja.h"
#include "toolchain/options.h"
#include "toolchain/packages.h"
#include "toolchain/undeclared.h"

char *prepare_identity(const Context *context, const HostCompiler *compiler, const Toolchain *tool)
{
    const Configure *configure = &context->task->recipe->configure;
    g_auto(GStrv) parts = g_strdupv(
        WORDS(context->task->profile->name, text_or(configure->directory, ""), compiler->cxx,
              text_or(compiler->banner, ""), exec_identity(context->exec)));
    if (tool)
        strv_add(&parts, tool->root);
    if (options_turn_werror_off(context->task, compiler))
        strv_add(&parts, "without -Werror");
    strv_extend(&parts, configure->args);
    strv_extend(&parts, configure->environment);
    return strv_join("\n", parts);
}

BuildTree *prepare_open(const Context *context, const Tree *source, const HostCompiler *compiler,
                        const Toolchain *tool, const char *contents, GError **error)
{
    g_autoptr(BuildTree) tree = g_new0(BuildTree, 1);
    tree->compiler = host_compiler_copy(compiler);
    if (tool)
        tree->tool_root = g_strdup(tool->root);
    g_autofree char *identity = prepare_identity(context, compiler, tool);
    tree->workspace = workspace_open(context, "builds", source, identity, contents, error);
    if (!tree->workspace || !fetch_content_open(context->exec, &tree->downloads, error))
        return NULL;
    tree->sources = tree->workspace->sources;
    tree->directory = path_join(tree->workspace->directory, "build");
    tree->records = g_strdup(tree->directory);
    return g_steal_pointer(&tree);
}

/* Takes out what earlier tests wrote, and the build's copies of files that this commit lacks. */
static bool tidy(const BuildTree *tree, GError **error)
{
    if (!checkout_save_edits(tree->workspace, error))
        return false;
    if (!path_list_write(tree->directory, LAST_TARGETS, NULL, error))
        return false;
    if (!leftovers_remove(tree, error))
        return false;
    g_auto(GStrv) leaving = checkout_leaving_files(tree->workspace);
    return undeclared_remove_copies(tree->directory, leaving, error);
}

bool prepare_check_out(const Context *context, const BuildTree *tree, GError **error)
{
    if (!exec_is_dry(context->exec) && !tidy(tree, error))
        return false;
    return checkout_tree(context, tree->workspace, error);
}

/* The first two are argparse's words, and the last is CMake's. */
static const char complaint[] =
    "(?m)(?:: error: unrecognized arguments:|: error: ambiguous option:(?= \\S+ could match)|"
    "^CMake Error: Unknown argument) (.*?)(?: could match .*)?$";

/* argparse took an unknown flag for the abbreviation of an option that needs a value. */
static const char lacks_value[] = ": error: argument (?:-\\w/)?(--\\S+): expected one argument";

/* Returns the names of those words of the command that the output calls unknown, or NULL. Only
 * running a script can tell: it may compute its options' names, take them abbreviated, or pass them
 * on to CMake. */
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

/* This list in the workspace names the options that the script refused when the tree was
 * configured. */
#define REFUSED_LIST "/refused-options"
#define FOUND_LIST "/found-packages" /* Likewise, this has what CMake found then. */

bool configure_failed_in_ci(const Task *task)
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
static StepOutput *run_until_accepted(const Context *context, const BuildTree *tree,
                                      const ConfigureOptions *options, GStrv *refused,
                                      GError **error)
{
    bool may_retry = options->script && !configure_failed_in_ci(context->task);
    while (true) {
        g_auto(GStrv) command = options_command(context, tree, options, *refused);
        g_autoptr(StepOutput) output = run_command(context, tree, command, error);
        if (!output || output->status == 0 || !may_retry)
            return g_steal_pointer(&output);

        guint refused_before = strv_count(*refused);
        g_auto(GStrv) unknown = unknown_options_in(output->text, command);
        strv_extend_once(refused, unknown);
        if (strv_count(*refused) == refused_before)
            return g_steal_pointer(&output);
    }
}

/* ninja would otherwise keep the outputs of rules that this commit no longer has. */
static void remove_dead_outputs(Executor *exec, const BuildTree *tree)
{
    Step step = {.argv = WORDS("ninja", "-C", tree->directory, "-t", "cleandead")};
    g_free(exec_query(exec, &step));
}

static Observation *configure_anew(const Context *context, const BuildTree *tree,
                                   const ConfigureOptions *options, const char *state,
                                   GStrv *refused, GError **error)
{
    if (exec_is_dry(context->exec)) {
        step_output_free(run_until_accepted(context, tree, options, refused, NULL));
        return observation_new(OUTCOME_PASSED, NULL);
    }
    if (!mark_remove(tree->directory, CONFIGURED_MARK, error) ||
        !undeclared_expire_outputs(tree->directory, tree->sources, error))
        return NULL;
    g_autoptr(Reconfiguration) before = reconfiguration_begin(tree->directory, error);
    if (!before)
        return NULL;
    g_autoptr(StepOutput) output = run_until_accepted(context, tree, options, refused, error);
    if (!output)
        return NULL;
    if (output->status == 0)
        remove_dead_outputs(context->exec, tree);
    g_autoptr(Log) said = log_parse(output->text, strlen(output->text));
    if (!reconfiguration_end(before, error) ||
        !path_list_write(tree->workspace->directory, FOUND_LIST, said->found, error))
        return NULL;
    if (output->status != 0)
        return build_observe_break(output, PHASE_CONFIGURE, NULL, error);
    if (!path_list_write(tree->workspace->directory, REFUSED_LIST, *refused, error) ||
        !mark_write(tree->directory, CONFIGURED_MARK, state, error))
        return NULL;
    return observation_new(OUTCOME_PASSED, NULL);
}

static void note_differences(const Context *context, const BuildTree *tree,
                             const ConfigureOptions *options, char *const *refused)
{
    options_note_differences(context, tree, options, refused);
    g_auto(GStrv) found = path_list_read(tree->workspace->directory, FOUND_LIST);
    packages_compare(context, found);
}

Observation *prepare_configure(const Context *context, const BuildTree *tree, GError **error)
{
    g_autoptr(ConfigureOptions) options = options_adapt(context, tree, error);
    if (!options)
        return NULL;
    g_auto(GStrv) command = options_command(context, tree, options, NULL);
    g_autofree char *words = strv_join("\n", command);
    g_autofree char *state = g_strconcat(tree->workspace->tree->id, "\n", words, NULL);
    bool up_to_date = !exec_is_dry(context->exec) && !configure_failed_in_ci(context->task) &&
                      mark_is(tree->directory, CONFIGURED_MARK, state);

    g_auto(GStrv) refused =
        up_to_date ? path_list_read(tree->workspace->directory, REFUSED_LIST) : NULL;
    Observation *outcome = up_to_date
                               ? observation_new(OUTCOME_PASSED, NULL)
                               : configure_anew(context, tree, options, state, &refused, error);
    note_differences(context, tree, options, refused);
    return outcome;
}

GStrv prepare_command(const Context *context, const BuildTree *tree, GError **error)
{
    g_autoptr(ConfigureOptions) options = options_adapt(context, tree, error);
    if (!options)
        return NULL;
    g_auto(GStrv) refused = path_list_read(tree->workspace->directory, REFUSED_LIST);
    return options_command(context, tree, options, refused);
}

bool prepare_note_differences(const Context *context, const BuildTree *tree, GError **error)
{
    g_autoptr(ConfigureOptions) options = options_adapt(context, tree, error);
    if (!options)
        return false;
    g_auto(GStrv) refused = path_list_read(tree->workspace->directory, REFUSED_LIST);
    note_differences(context, tree, options, refused);
    return true;
}
