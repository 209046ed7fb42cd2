#include "steps/layout.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "device/simulation.h"
#include "source/checkout_script.h"
#include "source/history.h"
#include "source/submodules.h"
#include "steps/pack.h"
#include "steps/workflow.h"

/* The steps of a local action follow it in the log, and the others change nothing that is built. */
#define HARMLESS_ACTION "^\\./|^actions/(?:upload-artifact|cache/save)@|/s?ccache-action@"

/* GitHub masks a secret so. A banner has those stars too. */
#define SECRET "(?<!\\*)\\*\\*\\*(?!\\*)"
#define USES_SECRET "(?m)^(?!\\s*(?:echo|printf|#)).*" SECRET

/* An absolute path, but for those that any script may make or use. */
#define MACHINE_PATH                                                                               \
    "(?:(?<![\\w./~*})\\]\"'-])|(?<=[\\s=][\"'])|(?<=-[IL]))(?!/(?:dev|proc|sys|etc/apt)/|/(?:var/)?tmp/[^/\\s]*(?:\\s|$))(?:/[\\w.+-]+){2,}"
#define MOST_PATHS 32

static const unsigned char driver[] = {
#include "steps/driver.sh.inc"
    0};

char *layout_our_paths(const Layout *layout, const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(layout->ci_root, -1);
    g_autofree char *whole =
        g_strconcat("(?:(?<![\\w./}-])|(?<=-[A-Za-z])|(?<=://))", escaped, "(?![\\w.-])", NULL);
    g_autoptr(GRegex) pattern = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(pattern, text, -1, 0, layout->root, 0, NULL);
}

static char *our_directory(const Context *context, const Layout *layout, const char *in_ci)
{
    g_autofree char *whole =
        g_canonicalize_filename(text_or(in_ci, "."), context->task->recipe->steps.workspace);
    return layout_our_paths(layout, whole);
}

/* CI's compilers with a version in their names, for which the plain ones can stand in. */
static char *list_compilers(const JobSteps *job)
{
    g_autofree char *all = schema_dump_json(&job_steps_schema, job);
    g_auto(GStrv) names = pattern_all("(?:gcc|g\\+\\+|clang(?:\\+\\+)?)-\\d+\\b", all, 0);
    return strv_join(" ", names);
}

static GStrv variables_of_runner(const Context *context, const Layout *layout)
{
    const Recipe *recipe = context->task->recipe;
    g_autofree char *workspace = our_directory(context, layout, NULL);
    g_autofree char *above = g_path_get_dirname(workspace);
    g_autofree char *compilers = list_compilers(&recipe->steps);
    GStrv variables =
        g_strdupv(WORDS("GITHUB_ACTIONS=true", "RUNNER_OS=Linux", "CTEST_OUTPUT_ON_FAILURE=1"));
    map_set(&variables, "GITHUB_WORKSPACE", workspace);
    map_set(&variables, "RUNNER_WORKSPACE", above);
    map_set(&variables, "GITHUB_REPOSITORY", text_or(recipe->source.repository, ""));
    map_set(&variables, "GITHUB_SHA", text_or(recipe->source.commit, ""));
    map_set(&variables, "CIREPRO_COMPILERS", compilers);
    strv_addf(&variables, "RUNNER_TEMP=%s/_temp", layout->root);
    strv_addf(&variables, "HOME=%s/home", layout->own);
    STRV_EACH (name, WORDS("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"))
        strv_addf(&variables, "%s=%s/%s", *name, layout->own, *name);
    return variables;
}

void layout_clear(Layout *layout)
{
    g_free(layout->own);
    g_free(layout->ci_root);
    g_free(layout->root);
    g_strfreev(layout->variables);
    g_clear_pointer(&layout->definitions, g_ptr_array_unref);
    *layout = (Layout){0};
}

bool layout_begin(const Context *context, const Sources *sources, const char *top, Layout *layout,
                  GError **error)
{
    Executor *exec = context->exec;
    const char *workspace = context->task->recipe->steps.workspace;
    layout->own = path_join(top, "own");
    layout->root = path_join(top, "work");
    /* A runner's workspace ends in the repository's name, twice. */
    layout->ci_root = pattern_capture("^(.+)/([^/]+)/\\2$", workspace);
    text_set_if_unknown(&layout->ci_root, workspace);
    if (!exec_remove(exec, top, error) || !exec_make_directory(exec, layout->root, error))
        return false;

    /* The project's own files may name CI's path too. */
    exec_mount(exec, layout->root, layout->ci_root);
    layout->variables = variables_of_runner(context, layout);
    if (!exec_leaves_open(exec, "the steps' directories, which the workflow file has"))
        layout->definitions =
            workflow_define_steps(&context->task->recipe->steps, sources->source.repository,
                                  text_or(sources->ci_tree, sources->source.id));
    g_autofree char *path = path_join(layout->own, "driver.sh");
    return exec_write_file(exec, path, (const char *)driver, error);
}

/* Of CI's PATH, only what the job itself made means anything here. */
static char *own_part_of_path(const Layout *layout, const char *value)
{
    g_auto(GStrv) directories = g_strsplit(value, ":", -1);
    g_auto(GStrv) kept = NULL;
    STRV_EACH (directory, directories)
        if (path_is_within(*directory, layout->root))
            strv_add(&kept, *directory);
    return kept ? strv_join(":", kept) : NULL;
}

/* CMake, for one, passes over a directory that is not there, and finds another version elsewhere.
 */
static void doubt_paths_of_cis_machine(const Context *context, const Layout *layout,
                                       const char *text)
{
    g_auto(GStrv) paths = pattern_all(MACHINE_PATH, text, 0);
    const Sandbox *sandbox = exec_sandbox(context->exec);
    for (guint i = 0; paths[i] && i < MOST_PATHS && !exec_is_dry(context->exec); i++) {
        bool is_hidden = sandbox && !sandbox_can_read(sandbox, paths[i]);
        if (!path_is_within(paths[i], layout->root) &&
            (is_hidden || !exec_finds(context->exec, paths[i])))
            notes_doubt(context->notes, NULL, "CI's steps name %.200s, which is not here",
                        paths[i]);
    }
}

/* Whether an earlier script gave the variable to the later steps. Here it may come to another
 * conclusion, and then give them none. */
static bool is_handed_on(const JobSteps *job, const JobStep *step, const char *name)
{
    g_autofree char *assignment = g_strconcat(name, "=", NULL);
    ARRAY_EACH (JobStep, earlier, job->list) {
        if (earlier == step || map_get(earlier->environment, name) ||
            map_get(job->environment, name))
            return false;
        if (text_has(earlier->run, "GITHUB_ENV") && text_has(earlier->run, assignment) &&
            !pattern_match(USES_SECRET, earlier->run, NULL))
            return true;
    }
    return false;
}

static void add_variables(const Context *context, const Layout *layout, const JobStep *step,
                          GStrv *lines)
{
    g_auto(GStrv) variables = g_strdupv(context->task->recipe->steps.environment);
    map_merge(&variables, step->environment);
    STRV_EACH (entry, variables) {
        g_autofree char *name = entry_name(*entry);
        if (is_handed_on(&context->task->recipe->steps, step, name))
            continue;
        g_autofree char *value = layout_our_paths(layout, entry_value(*entry));
        if (text_equal(name, "PATH"))
            text_take(&value, own_part_of_path(layout, value));
        doubt_paths_of_cis_machine(context, layout, value);
        if (pattern_match(SECRET, value, NULL) || simulation_may_open_socket(*entry))
            notes_doubt(context->notes, NULL, "CI's %s is not replayed", name);
        else if (value && !pattern_match("^(?:HOME$|S?CCACHE_|CIREPRO_)", name, NULL))
            strv_take(lines, shell_join(WORDS("set_variable", name, value)));
    }
}

/* `script` has our paths already. */
static bool write_files(const Context *context, const Layout *layout, gint64 number,
                        const char *directory, const char *script, GError **error)
{
    const JobStep *step = context->task->recipe->steps.list->pdata[number - 1];
    g_autofree char *path = g_strdup_printf("%s/%" G_GINT64_FORMAT, layout->own, number);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text_or(step->shell, USUAL_SHELL), NULL, &words, NULL))
        return fail(error, ERROR_INPUT, "the shell of step %" G_GINT64_FORMAT " is no command",
                    number);
    for (char **word = words; *word; word++)
        text_take(word, text_replace(*word, "{0}", path));

    g_auto(GStrv) lines = NULL;
    if (step->run)
        add_variables(context, layout, step, &lines);
    else
        strv_take(&lines, shell_join(WORDS("mkdir", "-p", directory)));
    g_autofree char *command = shell_join(words);
    g_autofree char *quoted = shell_quote(directory);
    strv_addf(&lines, "directory=%s command=(%s)\n", quoted, command);
    g_autofree char *settings = strv_join("\n", lines);
    g_autofree char *settings_path = g_strconcat(path, ".step", NULL);
    return exec_write_file(context->exec, path, script, error) &&
           exec_write_file(context->exec, settings_path, settings, error);
}

static char *pack_foreign(const Context *context, const Source *checkout, const char *path,
                          GError **error)
{
    g_autoptr(Repository) repository = repository_open(checkout->repository, NULL, error);
    g_autoptr(Commit) commit =
        repository ? history_resolve(repository, checkout->commit, error) : NULL;
    if (!commit)
        return NULL;
    g_autofree char *lack = NULL;
    g_autofree char *id = submodules_fill_in(repository, commit->tree, SUBMODULES_AS_RECORDED,
                                             context->notes, &lack, error);
    if (lack)
        notes_doubt(context->notes, NULL, "%s", lack);
    Tree tree = {.name = checkout->repository, .id = id, .repository = repository};
    return id ? pack_checkout(&tree, commit->id, false, path, error) : NULL;
}

static bool write_checkout(const Context *context, const Sources *sources, const Layout *layout,
                           gint64 number, GError **error)
{
    const JobStep *step = context->task->recipe->steps.list->pdata[number - 1];
    const Source *checkout = &step->checkout;
    g_autofree char *directory = our_directory(context, layout, step->directory);
    if (!path_is_within(directory, layout->root))
        return fail(error, ERROR_UNANSWERED, "CI's checkout of %s lies outside its workspace",
                    checkout->repository);
    if (step->with_history)
        notes_doubt(context->notes, NULL, "CI's checkout of %s had its history and tags",
                    checkout->repository);
    bool is_tested = !checkout->commit;
    if (exec_is_dry(context->exec)) {
        const Tree foreign = {.name = checkout->repository, .revision = checkout->commit};
        Workspace place = {.sources = directory, .tree = is_tested ? &sources->source : &foreign};
        checkout_script(context, &place);
        return true;
    }
    g_autofree char *pack = g_strdup_printf("%s/%" G_GINT64_FORMAT, layout->own, number);
    g_autofree char *script = is_tested ? pack_checkout(&sources->source, sources->commit,
                                                        step->with_history, pack, error)
                                        : pack_foreign(context, checkout, pack, error);
    return script && write_files(context, layout, number, directory, script, error);
}

/* Returns CI's path, or NULL for the workspace. */
static const char *directory_in_ci(const Context *context, const Layout *layout, gint64 number)
{
    const JobStep *step = context->task->recipe->steps.list->pdata[number - 1];
    if (step->directory || !layout->definitions)
        return step->directory;
    const StepDefinition *definition = layout->definitions->pdata[number - 1];
    g_autofree char *title = job_step_title(step);
    if (!definition->found)
        notes_doubt(context->notes, NULL,
                    "no workflow file shows where `%s` starts (give its step a `directory`)",
                    title);
    else if (definition->unknown)
        notes_doubt(context->notes, NULL,
                    "`%s` starts in a directory that depends on %s (give its step a `directory`)",
                    title, definition->unknown);
    return definition->directory;
}

bool layout_write_step(const Context *context, const Sources *sources, const Layout *layout,
                       gint64 number, bool *runs, GError **error)
{
    const JobStep *step = context->task->recipe->steps.list->pdata[number - 1];
    if (step->checkout.repository) {
        *runs = !exec_is_dry(context->exec);
        return write_checkout(context, sources, layout, number, error);
    }
    g_autofree char *title = job_step_title(step);
    *runs = step->run && (step->failed || !pattern_match(USES_SECRET, step->run, NULL));
    if (!*runs) {
        exec_comment(context->exec, "skipped: %s", title);
        if (step->run || !pattern_match(HARMLESS_ACTION, title, NULL))
            notes_doubt(context->notes, NULL, "CI's step `%s` is skipped, as it needs %s", title,
                        step->run ? "a secret" : "GitHub's runner");
        return true;
    }
    g_autofree char *directory =
        our_directory(context, layout, directory_in_ci(context, layout, number));
    g_autofree char *script = layout_our_paths(layout, step->run);
    doubt_paths_of_cis_machine(context, layout, script);
    g_auto(GStrv) read = pattern_all("\\$\\{?((?:GITHUB|RUNNER)_\\w+)", script, 1);
    STRV_EACH (name, read)
        if (!map_get(layout->variables, *name) && !map_get(step->environment, *name))
            notes_doubt(context->notes, NULL, "the log does not show CI's %s", *name);
    return write_files(context, layout, number, directory, script, error);
}
