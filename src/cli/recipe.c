/* The command `recipe` writes the recipe for a failed job. */
#include "base/pattern.h"
#include "base/ui.h"
#include "cli/deliver.h"
#include "recipe/project.h"

/* Returns NULL when the profile is to be chosen from the log. */
static char *profile_meant(const Options *options, const Job *job)
{
    bool log_tells = job->repository || job->configure.tool != TOOL_UNKNOWN;
    if (options->profile || log_tells || !options->overrides.source)
        return g_strdup(options->profile);
    return project_of_clone(options->overrides.source);
}

Recipe *cli_distil(const Options *options, const Job *job, GError **error)
{
    g_autofree char *profile = profile_meant(options, job);
    g_autoptr(Recipe) recipe = recipe_from_job(job, profile, options->tests, error);
    if (!recipe)
        return NULL;
    Supplied supplied = {.commit = options->overrides.rev != NULL, .test = options->tests != NULL};
    g_auto(GStrv) missing = job_missing(job, supplied);
    STRV_EACH (sentence, missing)
        ui_note("%s", *sentence);
    return g_steal_pointer(&recipe);
}

static bool deliver_recipe(const Options *options, const Recipe *recipe, GError **error)
{
    bool to_file = options->output && !deliver_is_stdout(options->output);
    if (to_file && !recipe_save(recipe, options->output, error))
        return false;
    if (options->json) {
        output_json(schema_to_json(&recipe_schema, recipe));
    } else if (to_file) {
        ui_note("wrote %s; run it with `cirepro replay`", options->output);
    } else {
        g_autofree char *text = recipe_dump(recipe);
        output_yaml(text);
    }
    return true;
}

int command_recipe(const Options *options, GError **error)
{
    const char *rev = options->overrides.rev;
    if (rev && !pattern_match(REVISION_NAME, rev, NULL)) {
        fail(error, ERROR_USAGE, "a recipe names its commit by SHA, tag or branch, not as '%s'",
             rev);
        return FAILED;
    }
    g_autoptr(Job) job = cli_load_job(options, error);
    if (!job)
        return FAILED;
    g_autoptr(Recipe) recipe = cli_distil(options, job, error);
    if (!recipe)
        return FAILED;
    if (!recipe->failures->len) {
        fail(error, ERROR_UNANSWERED,
             "no failure is in this log, so there is nothing to reproduce; "
             "--test names a test to run anyway");
        return FAILED;
    }
    if (rev)
        text_set(&recipe->source.commit, rev);
    if (!deliver_recipe(options, recipe, error))
        return FAILED;
    return 0;
}
