#include "toolchain/options.h"

#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "exec/environment.h"
#include "log/cmake_option.h"
#include "recipe/policy.h"
#include "toolchain/fetch_content.h"
#include "toolchain/intel_llvm_needs.h"
#include "toolchain/machine.h"

void configure_options_free(ConfigureOptions *options)
{
    g_free(options->script);
    g_strfreev(options->words);
    g_strfreev(options->supplied);
    g_free(options);
}

static bool failure_is_on(const Task *task, Backend backend)
{
    ARRAY_EACH (Batch, batch, task->batches) {
        bool on_cis_device = batch->suite->devices != DEVICES_NONE && !task->overrides->device;
        if (on_cis_device && batch->wanted->backend == backend)
            return true;
    }
    g_autofree char *folder = g_strconcat("/", backend_names[backend], "/", NULL);
    ARRAY_EACH (Failure, failure, task->build_failures)
        if (text_has(failure->what.name, folder))
            return true;
    return false;
}

static bool drop_for_missing_sdk(const Context *context, const Option *option, const char *name,
                                 GError **error)
{
    if (!failure_is_on(context->task, option->sdk)) {
        notes_add(context->notes,
                  "%s is dropped: its SDK is not installed, and the failure is not on that backend",
                  name);
        return true;
    }
    const char *advice = "";
    if (context->task->batches->len)
        advice = "; --device tries another backend";
    return fail(error, ERROR_UNANSWERED,
                "the failure is on %s, and the SDK that %s needs is not installed%s",
                backend_names[option->sdk], name, advice);
}

static bool refuse_without_toolchain(const Profile *profile, const char *name, GError **error)
{
    const char *advice = "";
    if (profile->nightly_asset)
        advice = ", or use --from nightly";
    return fail(error, ERROR_UNANSWERED,
                "CI's %s points into a DPC++ toolchain; give one with --toolchain%s", name, advice);
}

/* CI may have downloaded something into its checkout. Without the option, the project looks for
 * this machine's own. */
static bool names_what_checkout_lacks(const Context *context, const BuildTree *tree,
                                      const char *word, const char *name)
{
    if (!text_after(entry_value(word), SOURCE_PLACEHOLDER) || policy_loss_could_matter(name) ||
        !strv_has(context->task->ci->configure.args, word))
        return false;
    g_autofree char *path = build_tree_fill_placeholders(tree, entry_value(word));
    return !strchr(path, ';') && !exec_finds(context->exec, path);
}

/* A dependency that is found in another place may be another version. */
static void doubt_lost_dependency(const Context *context, const char *name)
{
    if (policy_may_name_dependency(name) && !policy_loss_could_matter(name))
        notes_doubt(context->notes, NULL,
                    "CI's %s is not replayed (give this machine's with --option)",
                    text_or(text_after(name, "-D"), name));
}

/* Adds one of CI's options to those that are kept, if this machine can take it. */
static bool adapt_option(const Context *context, const BuildTree *tree, const char *word,
                         GStrv *kept, GError **error)
{
    const Profile *profile = context->task->profile;
    g_autofree char *name = option_name(word);
    const Option *option = profile_option(profile, name);
    if (text_has(word, TOOLCHAIN_PLACEHOLDER) && !tree->tool_root)
        return tree->spares_toolchain || refuse_without_toolchain(profile, name, error);
    if (option && option->sdk && !machine_has_sdk(context->exec, option->sdk))
        return drop_for_missing_sdk(context, option, name, error);

    bool chooses_generator = text_equal(name, "-G") || text_equal(name, "--cmake-gen");
    if (names_what_checkout_lacks(context, tree, word, name)) {
        notes_add(context->notes, "%s is dropped: this commit has no %s", name, entry_value(word));
        doubt_lost_dependency(context, name);
    } else if (!chooses_generator || g_str_has_suffix(word, "Ninja")) {
        strv_add(kept, word);
    }
    return true;
}

/* Returns the option under a name that the script has not refused, or NULL if it has none. */
static char *acceptable_form(const Profile *profile, const char *word, char *const *refused)
{
    g_autofree char *name = option_name(word);
    if (!strv_has(refused, name))
        return g_strdup(word);
    const Option *option = profile_option(profile, name);
    if (!option || !option->renamed || strv_has(refused, option->renamed))
        return NULL;
    return g_strconcat(option->renamed, word + strlen(name), NULL);
}

static GStrv acceptable_words(const Profile *profile, const ConfigureOptions *options,
                              char *const *refused)
{
    GStrv words = NULL;
    STRV_EACH (word, options->words) {
        char *form = acceptable_form(profile, *word, refused);
        if (form)
            strv_take(&words, form);
    }
    return words;
}

/* Returns the words of one list that the other lacks, or NULL if there are none. */
static char *words_only_in(char *const *list, char *const *other)
{
    g_auto(GStrv) only = NULL;
    STRV_EACH (word, list)
        if (!strv_has(other, *word))
            strv_add(&only, *word);
    if (!only)
        return NULL;
    return strv_join(" ", only);
}

static void compare_options(const Context *context, char *const *options)
{
    const Configure *ci = &context->task->ci->configure;
    g_autofree char *all = g_strdup("the defaults");
    if (options)
        text_take(&all, strv_join(" ", options));
    if (ci->tool == TOOL_UNKNOWN && !ci->args) {
        notes_compare(context->notes, ROW_OPTIONS, NULL, all, true);
        return;
    }

    g_autofree char *removed = words_only_in(ci->args, options);
    g_autofree char *added = words_only_in(options, ci->args);
    g_auto(GStrv) changes = NULL;
    if (removed)
        strv_add(&changes, "left out");
    if (added)
        strv_addf(&changes, "added %s", added);
    g_autofree char *local = strv_join("; ", changes);
    if (changes)
        notes_compare(context->notes, ROW_OPTIONS, text_or(removed, "none of these"), local, true);
    else
        notes_compare(context->notes, ROW_OPTIONS, all, all, false);
}

/* Only the compiler can tell whether a target fails by a warning, so no message is consulted. */
bool options_failure_is_in_building(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->runner == RUNNER_CTEST && tests_blame_compiler(task, batch->tests))
            return true;
    return task->build_failures->len;
}

bool options_turn_werror_off(const Task *task, const HostCompiler *compiler)
{
    return compiler->differs_from_ci && !options_failure_is_in_building(task);
}

static void use_ccache_if_installed(Executor *exec, GStrv *options)
{
    g_autofree char *ccache = exec_find_program(exec, "ccache");
    if (ccache)
        strv_extend(options, WORDS("-DCMAKE_C_COMPILER_LAUNCHER=ccache",
                                   "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"));
}

static GStrv command_for_script(const char *script, const char *sources, const char *directory,
                                char *const *options)
{
    GStrv argv = g_strdupv(WORDS("python3", script, "-s", sources, "-o", directory));
    /* Only a recent script passes on what it does not know, but --cmake-opt has always worked. */
    STRV_EACH (option, options) {
        if (text_after(*option, "--"))
            strv_add(&argv, *option);
        else
            strv_addf(&argv, "--cmake-opt=%s", *option);
    }
    return argv;
}

static GStrv command_for_cmake(const BuildTree *tree, const char *subdirectory,
                               char *const *options)
{
    g_autofree char *project = path_join(tree->sources, subdirectory);
    GStrv argv = g_strdupv(WORDS("cmake", "-GNinja", "-S", project, "-B", tree->directory));
    strv_extend(&argv, options);
    return argv;
}

/* Leaves the path NULL for a project that CMake configures directly. */
static bool find_script(const Context *context, const BuildTree *tree, char **path, GError **error)
{
    const Task *task = context->task;
    const char *name = task->profile->configure_script;
    if (!name || task->recipe->configure.tool == TOOL_CMAKE)
        return true;
    *path = path_join(tree->sources, name);
    if (!exec_finds(context->exec, *path))
        return fail(error, ERROR_UNANSWERED, "this commit has no %s", name);
    exec_comment(context->exec, "OPEN: options that this commit's %s refuses are dropped", name);
    return true;
}

ConfigureOptions *options_adapt(const Context *context, const BuildTree *tree, GError **error)
{
    g_autoptr(ConfigureOptions) options = g_new0(ConfigureOptions, 1);
    if (!find_script(context, tree, &options->script, error))
        return NULL;
    STRV_EACH (word, context->task->recipe->configure.args)
        if (!adapt_option(context, tree, *word, &options->words, error))
            return NULL;
    if (!intel_llvm_meet_needs(context, tree, options->words, &options->supplied, error))
        return NULL;
    return g_steal_pointer(&options);
}

GStrv options_command(const Context *context, const BuildTree *tree,
                      const ConfigureOptions *options, char *const *refused)
{
    const Task *task = context->task;
    g_auto(GStrv) words = acceptable_words(task->profile, options, refused);
    if (options_turn_werror_off(task, tree->compiler))
        strv_extend(&words, task->profile->werror_off);
    use_ccache_if_installed(context->exec, &words);
    strv_extend(&words, options->supplied);
    fetch_content_add_options(context->exec, options->words, &words);

    g_auto(GStrv) placed = NULL;
    STRV_EACH (word, words)
        if (!text_after(*word, "-G"))
            strv_take(&placed, build_tree_fill_placeholders(tree, *word));
    if (options->script)
        return command_for_script(options->script, tree->sources, tree->directory, placed);
    return command_for_cmake(tree, task->recipe->configure.directory, placed);
}

/* Only the script knows what its flags mean, so it is run with a cmake that prints its words. */
static GStrv ask_script(const Context *context, const BuildTree *tree, char *const *words)
{
    g_autofree char *script = path_join(tree->sources, context->task->profile->configure_script);
    g_autofree char *directory = path_join(tree->workspace->directory, "no-cmake");
    g_autofree char *stand_in = path_join(directory, "cmake");
    if (!file_write_script(stand_in, "#!/bin/sh\nprintf '\\nword %s\\n' \"$@\"\n", NULL))
        return NULL;
    g_auto(GStrv) environment = g_strdupv((char **)exec_environment(context->exec));
    environment_prepend(&environment, "PATH", directory);
    g_auto(GStrv) argv = command_for_script(script, tree->sources, directory, words);
    Step step = {.argv = argv, .environment = environment, .directory = directory};
    g_autofree char *printed = exec_query(context->exec, &step);
    return text_has(printed, "\nword -D") ? pattern_all("\\nword (.+)", printed, 1) : NULL;
}

GStrv options_as_cmake_gets_them(const Context *context, const BuildTree *tree, bool all_backends)
{
    const Task *task = context->task;
    g_auto(GStrv) words = g_new0(char *, 1);
    STRV_EACH (word, task->ci->configure.args) {
        const Option *option = profile_option(task->profile, *word);
        if (all_backends || !option || !option->sdk || failure_is_on(task, option->sdk))
            strv_add(&words, *word);
    }
    if (!task->profile->configure_script || task->ci->configure.tool == TOOL_CMAKE)
        return g_steal_pointer(&words);
    return ask_script(context, tree, words);
}

void options_note_differences(const Context *context, const BuildTree *tree,
                              const ConfigureOptions *options, char *const *refused)
{
    const Profile *profile = context->task->profile;
    STRV_EACH (word, options->words) {
        g_autofree char *name = option_name(*word);
        g_autofree char *form = acceptable_form(profile, *word, refused);
        if (!form)
            notes_add(context->notes, "%s is dropped: this commit's %s does not have it", name,
                      profile->configure_script);
    }
    const Recipe *recipe = context->task->recipe;
    STRV_EACH (name, recipe->dropped) {
        /* CMake takes a definition in place of the variable of that name. */
        if (!policy_is_given(recipe, *name) && !cmake_options_value(options->words, *name))
            doubt_lost_dependency(context, *name);
    }
    g_auto(GStrv) words = acceptable_words(profile, options, refused);
    STRV_EACH (word, recipe->configure.args)
        if (tree->spares_toolchain && text_has(*word, TOOLCHAIN_PLACEHOLDER))
            strv_add(&words, *word);
    compare_options(context, words);
    if (!options_turn_werror_off(context->task, tree->compiler))
        return;
    STRV_EACH (option, profile->werror_on)
        if (cmake_options_include(words, *option))
            notes_compare(context->notes, ROW_WERROR, "on", "off", true);
}
