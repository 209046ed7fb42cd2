#include "source/git.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/environment.h"

#define COMPLAINT_LINES 6
#define NETWORK_SETTINGS                                                                           \
    "^(http|url|credential|protocol|ssh)\\.|^core\\.(sshcommand|gitproxy|askpass)$"
/* A rewriting to ssh is left out, since a sandbox has no keys. */
static const char sandbox_settings[] =
    "^url\\.(https?:|git:|file:|/).*\\.insteadof$|^protocol\\.|^safe\\.directory$|"
    "^http\\.(.*\\.)?(proxy|version|sslverify|sslcainfo|sslcapath)$";

/* No call of ours may start a daemon, a hook or housekeeping, or leave an index in two parts. */
static const char *const fixed_settings[] = {
    "core.fsmonitor=false",   "core.hooksPath=/dev/null", "gc.auto=0",
    "maintenance.auto=false", "core.splitIndex=false",
};

GStrv git_user_environment(void)
{
    GStrv environment = g_get_environ();
    STRV_EACH (name, WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
                           "GIT_COMMON_DIR", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE"))
        map_unset(&environment, *name);
    map_merge(&environment, WORDS("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0",
                                  "GIT_HTTP_LOW_SPEED_LIMIT=1", "LC_ALL=C"));
    if (!map_get(environment, "GIT_HTTP_LOW_SPEED_TIME"))
        map_set(&environment, "GIT_HTTP_LOW_SPEED_TIME", "120");
    return environment;
}

/* A setting is a key, then a newline and its value unless it is just true. They go in variables
 * because a value may be a secret, which a command line would show to everyone. */
static void pass_settings(GStrv *environment, char *const *settings)
{
    guint count = 0;
    STRV_EACH (setting, settings) {
        g_auto(GStrv) parts = g_strsplit(*setting, "\n", 2);
        g_autofree char *key = g_strdup_printf("GIT_CONFIG_KEY_%u", count);
        g_autofree char *value = g_strdup_printf("GIT_CONFIG_VALUE_%u", count);
        map_set(environment, key, parts[0]);
        map_set(environment, value, text_or(parts[1], "true"));
        count++;
    }
    g_autofree char *total = g_strdup_printf("%u", count);
    map_set(environment, "GIT_CONFIG_COUNT", total);
}

GStrv git_own_environment(const char *git_directory)
{
    GStrv environment = git_user_environment();
    map_set(&environment, "GIT_DIR", git_directory);
    GitCall ask = {.arguments = WORDS("config", "-z", "--get-regexp", NETWORK_SETTINGS)};
    g_auto(GStrv) settings = git_entries(git_run(NULL, environment, &ask, NULL));

    /* git reads the user's attributes even when no configuration names them. */
    strv_add(&settings, "core.attributesFile\n/dev/null");
    pass_settings(&environment, settings);
    map_unset(&environment, "GIT_CONFIG_PARAMETERS");
    map_merge(&environment,
              WORDS("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1"));
    return environment;
}

GStrv git_sandbox_variables(GStrv *paths)
{
    g_auto(GStrv) environment = git_user_environment();
    GitCall ask = {.arguments = WORDS("config", "-z", "--get-regexp", sandbox_settings)};
    g_auto(GStrv) found = git_entries(git_run(WORDS("-C", "/"), environment, &ask, NULL));
    g_auto(GStrv) settings = NULL;
    STRV_EACH (setting, found) {
        g_auto(GStrv) parts = g_strsplit(*setting, "\n", 2);
        g_autofree char *key = environment_without_passwords(parts[0]);
        g_autofree char *value = environment_without_passwords(text_or(parts[1], "true"));
        strv_addf(&settings, "%s\n%s", key, value);
        g_autofree char *mirror = pattern_capture("^url\\.(?:file://)?(/.*)\\.insteadof$", key);
        if (mirror || text_has(key, ".sslca"))
            strv_add(paths, text_or(mirror, value));
    }
    GStrv variables = NULL;
    pass_settings(&variables, settings);
    return variables;
}

char *git_version(void)
{
    g_autofree char *printed = process_output(&(Command){.argv = WORDS("git", "--version")}, NULL);
    return pattern_capture("version (\\d+(?:\\.\\d+)+)", printed);
}

void git_add_alternate(GStrv *environment, const char *objects)
{
    static const char name[] = "GIT_ALTERNATE_OBJECT_DIRECTORIES";
    g_autofree char *escaped = g_strescape(objects, NULL);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", escaped);
    g_autofree char *list = strv_join(":", WORDS(quoted, map_get(*environment, name)));
    map_set(environment, name, list);
}

static void show_waiting(G_GNUC_UNUSED const char *latest, G_GNUC_UNUSED void *data)
{
    ui_progress("git", 0, 0);
}

GString *git_run(char *const *options, char *const *environment, const GitCall *call,
                 GError **error)
{
    if (!path_check_links(text_or(call->index, ""), error) ||
        !path_check_links(text_or(call->work_tree, ""), error))
        return NULL;
    g_auto(GStrv) argv = g_strdupv(WORDS("git"));
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++)
        strv_extend(&argv, WORDS("-c", fixed_settings[i]));
    strv_extend(&argv, options);
    strv_extend(&argv, call->arguments);

    g_auto(GStrv) variables = g_strdupv((char **)environment);
    if (call->index)
        map_set(&variables, "GIT_INDEX_FILE", call->index);
    if (call->work_tree)
        map_set(&variables, "GIT_WORK_TREE", call->work_tree);

    Command command = {.argv = argv,
                       .environment = variables,
                       .directory = call->work_tree,
                       .input = call->input,
                       .input_length = call->input_length,
                       .on_output = show_waiting};
    g_autoptr(Process) git = process_run(&command, error);
    ui_progress_end();
    if (!git)
        return NULL;
    if (git->status != 0) {
        g_autofree char *complaint = text_last_lines(git->errors->str, COMPLAINT_LINES);
        fail(error, ERROR_SYSTEM, "git ended with status %d: %s", git->status, complaint);
        return NULL;
    }
    if (git->overflowed) {
        fail(error, ERROR_LIMIT, "git printed more than cirepro can hold");
        return NULL;
    }
    return g_string_new_len(git->out->str, (gssize)git->out->len);
}

char *git_text(GString *output)
{
    if (!output)
        return NULL;
    return g_strstrip(g_string_free(output, FALSE));
}

GStrv git_entries(GString *output)
{
    if (!output)
        return NULL;
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    for (gsize at = 0; at < output->len; at += strlen(output->str + at) + 1)
        g_strv_builder_add(entries, output->str + at);
    g_string_free(output, TRUE);
    return g_strv_builder_end(entries);
}

GString *git_join_entries(char *const *entries)
{
    GString *input = g_string_new(NULL);
    STRV_EACH (entry, entries)
        g_string_append_len(input, *entry, (gssize)strlen(*entry) + 1);
    return input;
}
