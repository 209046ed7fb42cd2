/* Reads what a command was given: a recipe with the options that it holds, a log to make one of, or
 * nothing, which means the last recipe. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "base/ui.h"
#include "cli/cli.h"
#include "cli/last_recipe.h"
#include "fetch/github.h"
#include "job/load.h"
#include "recipe/distil.h"
#include "recipe/from_markdown.h"
#include "recipe/saved.h"
#include "recipe/selection.h"
#include "recipe/task.h"
#include "source/clone_here.h"
#include "steps/excused.h"

#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A recipe with a mistake in it gets its error, and is not taken for a log. */
static bool is_meant_as_recipe(const char *name, const char *text)
{
    g_autofree char *yaml = recipe_from_markdown(text, name, NULL);
    return !yaml || pattern_match("(?i)\\.ya?ml$", name, NULL) ||
           pattern_match("^\\s*\\{\\s*\"version\"", yaml, NULL) ||
           (pattern_match("(?m)^(?:\xEF\xBB\xBF)?version: *\\d+\\r?$", yaml, NULL) &&
            pattern_match("(?m)^(?:failures|profile):", yaml, NULL));
}

/* This and the next two leave *recipe NULL for a log. */
static bool find_in_text(const char *text, gsize length, const char *name, Recipe **recipe,
                         GError **error)
{
    g_autoptr(GString) start = g_string_new_len(text, (gssize)MIN(length, LIMIT_YAML_BYTES));
    g_autoptr(GError) fault = NULL;
    if (length > start->len)
        fail(&fault, ERROR_LIMIT, "'%s' is larger than the limit of %lld MiB", name,
             LIMIT_YAML_BYTES / MIB);
    else
        *recipe = recipe_parse(start->str, start->len, name, &fault);
    return *recipe || !is_meant_as_recipe(name, start->str) || fail_with(error, &fault);
}

static bool find_in_file(const char *path, const char *name, Recipe **recipe, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return !file || find_in_text(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                                 name, recipe, error);
}

/* A report that --issue wrote has its recipe in it, and so has a comment from --markdown. */
static bool find_in_issue(const Link *link, const char *url, Recipe **recipe, GError **error)
{
    g_autoptr(json_t) post = NULL;
    if (link->comment)
        post = github_get(error, "%s/issues/comments/%s", link->repository, link->comment);
    else
        post = github_get(error, "%s/issues/%s", link->repository, link->id);
    const char *body = text_or(json_text_at(post, "body"), "");
    return post && find_in_text(body, strlen(body), url, recipe, error);
}

static bool is_stream(const char *argument)
{
    struct stat status;
    return text_equal(argument, "-") || (stat(argument, &status) == 0 && S_ISFIFO(status.st_mode));
}

/* A stream can be read only once. Its copy has no name, and so goes when this process does. */
static char *copy_stream(const char *argument, GError **error)
{
    g_autofree char *name = NULL;
    int copy = g_file_open_tmp("cirepro-XXXXXX", &name, error);
    if (copy < 0)
        return NULL;
    g_unlink(name);
    int stream = file_open(argument);
    char chunk[64 * KIB];
    ssize_t count = 0;
    /* The reader of the copy refuses what is past the limit. */
    for (gint64 total = 0; total <= LIMIT_LOG_BYTES; total += count) {
        count = read(stream, chunk, sizeof chunk);
        if (count > 0 && !file_write_all(copy, chunk, (size_t)count))
            count = -1;
        if (count <= 0)
            break;
    }
    if (count < 0)
        fail_errno(error, "cannot copy '%s' into %s", argument, g_get_tmp_dir());
    close(stream);
    return count < 0 ? NULL : g_strdup_printf("/proc/self/fd/%d", copy);
}

/* Sets *copy if a log had to be fetched to tell. */
static bool find_recipe(const char *argument, Recipe **recipe, char **copy, GError **error)
{
    g_autoptr(Link) link = job_link_of(argument);
    if (link && link->kind == LINK_ISSUE)
        return find_in_issue(link, argument, recipe, error);
    if (link && link->kind != LINK_PLAIN)
        return true;
    if (!link && !is_stream(argument))
        return find_in_file(argument, argument, recipe, error);
    *copy = link ? plain_log(link->url, error) : copy_stream(argument, error);
    g_autofree char *name = link ? url_for_display(link->url) : g_strdup(argument);
    return *copy && find_in_file(*copy, name, recipe, error);
}

static bool is_movable(const char *revision)
{
    return revision && !pattern_match("^[0-9a-f]{7,}$", revision, NULL);
}

/* A clone has branches and tags of its own. So where a recipe names its commit by one, the clone
 * that the user happens to stand in serves only if they choose the tree too. */
static void adopt_clone(Overrides *overrides, const Source *source, bool tree_is_typed)
{
    if (!tree_is_typed && (overrides->source || overrides->working_tree ||
                           is_movable(source->commit) || is_movable(overrides->rev)))
        return;
    g_autofree char *top = clone_here(source, tree_is_typed);
    if (!top || text_equal(top, overrides->source))
        return;
    ui_note("--source is %s, the clone that you are in", top);
    text_set(&overrides->source, top);
}

Job *cli_load_job(const Options *options, GError **error)
{
    return job_load(&(JobRequest){options->arguments[0], options->build_log, options->job}, error);
}

/* Returns NULL when the profile is to be chosen from the log. */
static char *profile_meant(const Options *options, const Job *job)
{
    bool log_tells = job->repository || job->configure.tool != TOOL_UNKNOWN;
    if (options->profile || log_tells || !options->overrides.source)
        return g_strdup(options->profile);
    return profile_name_of_clone(options->overrides.source);
}

Recipe *cli_distil(const Options *options, Job *job, GError **error)
{
    if (!options->tests && !excused_failures_remove(job, options->overrides.source, error))
        return NULL;
    g_autofree char *profile = profile_meant(options, job);
    g_autoptr(Recipe) recipe = recipe_from_job(job, profile, options->tests, error);
    if (!recipe)
        return NULL;
    /* The steps need neither a configure line nor a test's name. */
    if (options->overrides.rung == RUNG_STEPS)
        return g_steal_pointer(&recipe);
    Supplied supplied = {.commit = options->overrides.rev != NULL, .test = options->tests != NULL};
    g_auto(GStrv) missing = job_missing(job, supplied);
    STRV_EACH (sentence, missing)
        ui_note("%s", *sentence);
    return g_steal_pointer(&recipe);
}

static bool read_log(const CliCommand *command, Options *options, const char *copy, GError **error)
{
    JobRequest request = {options->arguments[0], options->build_log, options->job, copy};
    g_autoptr(Job) job = job_load(&request, error);
    if (!job)
        return false;
    Overrides *overrides = &options->overrides;
    if ((command->takes & TAKES_SOURCE) && !overrides->source)
        adopt_clone(overrides, &(Source){job->repository, job->commit}, overrides->working_tree);
    options->recipe = cli_distil(options, job, error);
    if (!options->recipe)
        return false;
    /* A command that gives a verdict gives this one. */
    return options->recipe->failures->len || (command->takes & TAKES_VERDICT) ||
           fail(error, ERROR_UNANSWERED, NOTHING_TO_REPRODUCE);
}

/* Moves the options that a recipe holds in under those that are set already. */
static bool take_options(const CliCommand *command, Recipe *recipe, Overrides *overrides,
                         GError **error)
{
    /* A budget would cut short the runs that make a step of a bisection good. */
    unsigned taken = command->takes;
    if (taken & TAKES_BISECT)
        taken = (taken | TAKES_CHANGE) & ~(unsigned)TAKES_BUDGET;
    return saved_restore(recipe, taken, overrides, error);
}

static bool read_argument(const CliCommand *command, Options *options, GError **error)
{
    const char *argument = options->arguments[0];
    G_GNUC_UNUSED g_autoptr(Lock) in_use =
        strstr(argument, "://") ? github_hold_cache("logs") : NULL;
    g_autofree char *copy = NULL;
    if (!find_recipe(argument, &options->recipe, &copy, error))
        return false;
    if (!options->recipe)
        return read_log(command, options, copy, error);
    if (options->job || options->build_log || options->profile)
        return fail(error, ERROR_USAGE,
                    "%s holds a recipe, and --job, --build-log and --profile are for a log",
                    argument);
    if (!take_options(command, options->recipe, &options->overrides, error)) {
        g_prefix_error(error, "%s: ", argument);
        return false;
    }
    return !options->tests || selection_apply(options->recipe, options->tests, NULL, error);
}

static void announce_last(const LastRecipe *last, const Options *options)
{
    g_auto(GStrv) words = NULL;
    STRV_EACH (test, options->tests)
        strv_extend(&words, WORDS("--test", *test));
    FACTORS_EACH (factor)
        if (factor->keeping != KEEP_NOTHING)
            option_spec_spell(&factor->option, &options->overrides, &words);
    g_autofree char *spelt = shell_join(words);
    ui_note("going on with %s%s%s", text_or(last->argument, "the last recipe"), words ? " " : "",
            spelt);
}

/* Someone who has moved to another clone may mean its edits, or still those of the first. */
static bool require_same_clone(const LastRecipe *last, const Recipe *recipe,
                               const Overrides *overrides, GError **error)
{
    g_autofree char *repository = recipe_repository(recipe);
    g_autofree char *top = clone_here(&(Source){repository, recipe->source.commit}, false);
    const char *tested = text_or(overrides->source, overrides->build);
    if (!top || !tested || path_is_within(tested, top) ||
        path_is_within(text_or(last->directory, top), top))
        return true;
    return fail(
        error, ERROR_USAGE,
        "the last command tested your edits in %s, but you are in %s; add --working-tree to test this one",
        tested, top);
}

/* The last recipe serves as it ran, unless its file has been edited or another part is wanted. */
static bool go_on(const CliCommand *command, Options *options, GError **error)
{
    g_autoptr(LastRecipe) last = last_recipe_load();
    if (!last || (!last->recipe && !last->argument))
        return fail(error, ERROR_USAGE,
                    "usage: cirepro %s RECIPE|LOG [OPTION...], as there is no last recipe to go on "
                    "with; see `cirepro %s --help`",
                    command->name, command->name);
    if (!last->recipe) {
        last_recipe_fill_in(last, options);
        announce_last(last, options);
        return read_argument(command, options, error);
    }
    Overrides *overrides = &options->overrides;
    bool tree_is_typed = overrides->source || overrides->working_tree || overrides->build;
    g_autoptr(Recipe) recipe =
        recipe_parse(last->recipe, strlen(last->recipe), "the last recipe", error);
    if (!recipe || !take_options(command, recipe, overrides, error))
        return false;
    if (!tree_is_typed && (overrides->working_tree || overrides->build) &&
        !require_same_clone(last, recipe, overrides, error))
        return false;

    bool wants_other = options->tests || options->job || options->build_log || options->profile;
    bool reads_again =
        last_recipe_can_be_read(last) && (wants_other || last_recipe_is_edited(last));
    if (options->tests && !reads_again && !selection_apply(recipe, options->tests, NULL, error))
        return false;
    last_recipe_fill_in(last, options);
    announce_last(last, options);
    if (reads_again)
        return read_argument(command, options, error);
    options->recipe = g_steal_pointer(&recipe);
    return true;
}

bool options_read_recipe(const CliCommand *command, Options *options, GError **error)
{
    bool has_argument = strv_count(options->arguments);
    /* Without an argument, `doctor` examines the machine alone. */
    if (!(command->takes & TAKES_RECIPE) || (!has_argument && !(command->takes & TAKES_SETUP)))
        return true;
    Overrides *overrides = &options->overrides;
    bool may_adopt = (command->takes & TAKES_SOURCE) && !overrides->source;
    bool tree_is_typed = overrides->rev || overrides->working_tree;
    if (!(has_argument ? read_argument(command, options, error) : go_on(command, options, error)))
        return false;
    g_autofree char *repository = recipe_repository(options->recipe);
    if (may_adopt)
        adopt_clone(overrides, &(Source){repository, options->recipe->source.commit},
                    tree_is_typed);
    if (overrides->working_tree && !overrides->source && !(command->takes & TAKES_BISECT))
        return fail(error, ERROR_USAGE,
                    "--working-tree needs your clone; run this in it, or give it with --source");
    return true;
}
