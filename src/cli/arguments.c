/* Reads what a command was given: a log, or a recipe with the options that it holds. */
#include "base/ui.h"
#include "cli/cli.h"
#include "fetch/github.h"
#include "fetch/link.h"
#include "job/load.h"
#include "recipe/distil.h"
#include "recipe/saved.h"
#include "recipe/selection.h"
#include "steps/excused.h"

/* A report that --issue wrote has its recipe in it, and so has a comment from --markdown. */
static Recipe *read_from_issue(const Link *link, const char *url, GError **error)
{
    g_autoptr(json_t) post = NULL;
    if (link->comment)
        post = github_get(error, "%s/issues/comments/%s", link->repository, link->comment);
    else
        post = github_get(error, "%s/issues/%s", link->repository, link->id);
    if (!post)
        return NULL;
    const char *body = text_or(json_text_at(post, "body"), "");
    if (!text_has(body, "failures:")) {
        fail(error, ERROR_INPUT,
             "%s holds no recipe; write one with `cirepro recipe URL -o recipe.yaml`", url);
        return NULL;
    }
    return recipe_parse(body, strlen(body), url, error);
}

static Recipe *read_argument(const char *argument, GError **error)
{
    if (!strstr(argument, "://"))
        return recipe_load(argument, error);
    g_autoptr(Link) link = link_parse(argument, github_server(), github_api());
    if (link && link->kind == LINK_ISSUE)
        return read_from_issue(link, argument, error);
    fail(error, ERROR_USAGE,
         "this command takes a recipe file; write one with `cirepro recipe URL -o recipe.yaml`");
    return NULL;
}

bool options_read_recipe(const CliCommand *command, Options *options, GError **error)
{
    if (!(command->takes & TAKES_RECIPE) || !strv_count(options->arguments))
        return true;
    const char *path = options->arguments[0];
    options->recipe = read_argument(path, error);
    if (!options->recipe)
        return false;

    unsigned taken = command->takes;
    /* A budget would cut short the runs that make a step of a bisection good. */
    if (command->takes & TAKES_BISECT)
        taken &= ~(unsigned)TAKES_BUDGET;
    if (!saved_restore(options->recipe, taken, &options->overrides, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (options->overrides.working_tree && !options->overrides.source)
        return fail(error, ERROR_USAGE, "--working-tree needs your clone; give it with --source");
    return !options->tests || selection_apply(options->recipe, options->tests, NULL, error);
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

Recipe *cli_distil(const Options *options, GError **error)
{
    g_autoptr(Job) job = cli_load_job(options, error);
    if (!job ||
        (!options->tests && !excused_failures_remove(job, options->overrides.source, error)))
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
