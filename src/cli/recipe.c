#include "base/pattern.h"
#include "base/ui.h"
#include "cli/cli.h"

Recipe *cli_distil(const Options *options, const Job *job, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_from_job(job, options->profile, options->tests, error);
    if (!recipe)
        return NULL;

    STRV_EACH (missing, job->missing) {
        bool supplied = (options->overrides.rev && text_has(*missing, "--rev")) ||
                        (options->tests && text_has(*missing, "--test"));
        if (!supplied)
            ui_note("%s", *missing);
    }
    return g_steal_pointer(&recipe);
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
        fail(
            error, ERROR_UNANSWERED,
            "no failure is in this log, so there is nothing to reproduce; --test names a test to run anyway");
        return FAILED;
    }
    if (rev)
        text_set(&recipe->source.commit, rev);
    bool to_file = options->output && !text_equal(options->output, "-");
    if (to_file && !recipe_save(recipe, options->output, error))
        return FAILED;
    g_autofree char *text = recipe_dump(recipe);
    if (options->json)
        output_json(schema_to_json(&recipe_schema, recipe));
    else if (to_file)
        ui_note("wrote %s; run it with `cirepro replay`", options->output);
    else
        output(stdout, "%s", text);
    return 0;
}
