/* The commands that only read a log: `inspect` shows its job, and `recipe` writes the job's recipe.
 */
#include "base/pattern.h"
#include "base/ui.h"
#include "cli/deliver.h"
#include "cli/last_recipe.h"

int command_inspect(const Options *options, GError **error)
{
    g_autoptr(Job) job = cli_load_job(options, error);
    if (!job)
        return FAILED;
    last_recipe_keep_log(options);
    if (options->json)
        output_json(job_to_json(job));
    else
        report_job(job);
    return 0;
}

static bool deliver_recipe(const Options *options, const Recipe *recipe, GError **error)
{
    const char *file = deliver_file(options);
    g_autofree char *text = recipe_dump(recipe);
    if (file && !file_write(file, text, error))
        return false;
    if (file)
        last_recipe_keep_file(file);
    if (options->json)
        output_json(schema_to_json(&recipe_schema, recipe));
    else if (file)
        ui_note("wrote %s; run it with `cirepro replay`", file);
    else
        output_yaml(text);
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
    g_autoptr(Recipe) recipe = job ? cli_distil(options, job, error) : NULL;
    if (!recipe)
        return FAILED;
    if (!recipe->failures->len) {
        fail(error, ERROR_UNANSWERED, NOTHING_TO_REPRODUCE);
        return FAILED;
    }
    if (rev)
        text_set(&recipe->source.commit, rev);
    return deliver_recipe(options, recipe, error) ? 0 : FAILED;
}
