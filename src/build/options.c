#include "build/options.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "build/intel_llvm_needs.h"
#include "build/machine.h"
#include "recipe/policy.h"

/* This is the project's configure script. Its text is NULL where it was not read. */
typedef struct {
    const char *name;
    char *path;
    char *text;
} ConfigureScript;

static void configure_script_clear(ConfigureScript *script)
{
    g_free(script->path);
    g_free(script->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConfigureScript, configure_script_clear)

static bool read_script(void *data, GError **error)
{
    ConfigureScript *script = data;
    script->text = file_read(script->path, MIB, NULL, NULL);
    if (!script->text)
        return fail(error, ERROR_UNANSWERED, "this commit has no %s", script->name);
    return true;
}

/* Leaves the script's path NULL for a project that CMake configures directly. */
static bool find_script(const Context *context, const BuildTree *tree, ConfigureScript *script,
                        GError **error)
{
    const Task *task = context->task;
    script->name = task->profile->configure_script;
    if (!script->name || task->recipe->configure.tool == TOOL_CMAKE)
        return true;
    script->path = path_join(tree->sources, script->name);
    g_autofree char *open =
        g_strdup_printf("options that this commit's %s lacks are dropped", script->name);
    return exec_chore(context->exec, &(Chore){read_script, script, .open = open}, error);
}

static bool script_knows(const ConfigureScript *script, const char *name)
{
    g_autofree char *double_quoted = g_strconcat("\"", name, "\"", NULL);
    g_autofree char *single_quoted = g_strconcat("'", name, "'", NULL);
    return !script->text || strstr(script->text, double_quoted) ||
           strstr(script->text, single_quoted);
}

static bool failure_is_on(const Task *task, const char *backend)
{
    ARRAY_EACH (Batch, batch, task->batches) {
        bool on_cis_device = batch->suite->devices != DEVICES_NONE && !task->overrides->device;
        if (on_cis_device && text_equal(batch->wanted->backend, backend))
            return true;
    }
    g_autofree char *folder = g_strconcat("/", backend, "/", NULL);
    ARRAY_EACH (Failure, failure, task->build_failures)
        if (text_has(failure->test, folder))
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
                "the failure is on %s, and the SDK that %s needs is not installed%s", option->sdk,
                name, advice);
}

static bool refuse_without_toolchain(const Profile *profile, const char *name, GError **error)
{
    const char *advice = "";
    if (profile->nightly_asset)
        advice = ", or use --from nightly";
    return fail(error, ERROR_UNANSWERED,
                "CI's %s points into a DPC++ toolchain; give one with --toolchain%s", name, advice);
}

/* Adds one of CI's options to those that are kept, in the form that this commit takes. */
static bool adapt_option(const Context *context, const BuildTree *tree,
                         const ConfigureScript *script, const char *word, GStrv *kept,
                         GError **error)
{
    const Profile *profile = context->task->profile;
    g_autofree char *name = option_name(word);
    const Option *option = profile_option(profile, name);
    if (text_has(word, TOOLCHAIN_PLACEHOLDER) && !tree->tool_root)
        return refuse_without_toolchain(profile, name, error);
    if (option && option->sdk && !machine_has_sdk(context->exec, option->sdk))
        return drop_for_missing_sdk(context, option, name, error);

    bool chooses_generator = text_equal(name, "-G") || text_equal(name, "--cmake-gen");
    if (chooses_generator && !g_str_has_suffix(word, "Ninja"))
        return true;
    if (chooses_generator || !text_after(name, "--") || script_knows(script, name))
        strv_add(kept, word);
    else if (option && option->renamed && script_knows(script, option->renamed))
        strv_addf(kept, "%s%s", option->renamed, word + strlen(name));
    else
        notes_add(context->notes, "%s is dropped: this commit's %s does not have it", name,
                  script->name);
    return true;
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

static bool failure_is_a_warning(const Task *task)
{
    ARRAY_EACH (Failure, failure, task->build_failures)
        if (pattern_match("-Werror|\\[-W|treated as (?:an )?error", failure->message, NULL))
            return true;
    return false;
}

/* Another compiler warns of other things, which must not stop the build. */
static void turn_werror_off(const Context *context, GStrv *options)
{
    const Profile *profile = context->task->profile;
    STRV_EACH (option, profile->werror_on)
        if (strv_has(*options, *option))
            notes_compare(context->notes, ROW_WERROR, "on", "off", true);
    strv_extend(options, profile->werror_off);
}

static void use_ccache_if_installed(Executor *exec, GStrv *options)
{
    g_autofree char *ccache = exec_find_program(exec, "ccache");
    if (ccache)
        strv_extend(options, WORDS("-DCMAKE_C_COMPILER_LAUNCHER=ccache",
                                   "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"));
}

static GStrv command_for_script(const BuildTree *tree, const char *script, char *const *options)
{
    GStrv argv = g_strdupv(WORDS("python3", script, "-s", tree->sources, "-o", tree->directory));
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

GStrv options_configure_command(const Context *context, const BuildTree *tree, GError **error)
{
    const Configure *configure = &context->task->recipe->configure;
    g_auto(ConfigureScript) script = {0};
    if (!find_script(context, tree, &script, error))
        return NULL;

    g_auto(GStrv) options = NULL;
    STRV_EACH (word, configure->args)
        if (!adapt_option(context, tree, &script, *word, &options, error))
            return NULL;
    compare_options(context, options);
    if (tree->compiler->differs_from_ci && !failure_is_a_warning(context->task))
        turn_werror_off(context, &options);
    use_ccache_if_installed(context->exec, &options);
    if (!intel_llvm_meet_needs(context, tree, &options, error))
        return NULL;

    g_auto(GStrv) placed = NULL;
    STRV_EACH (option, options)
        if (!text_after(*option, "-G"))
            strv_take(&placed, build_tree_fill_placeholders(tree, *option));
    if (script.path)
        return command_for_script(tree, script.path, placed);
    return command_for_cmake(tree, configure->directory, placed);
}
