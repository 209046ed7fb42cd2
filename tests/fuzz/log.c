/* Any log gives a job, and any job a recipe that opens. */
#include "base/yaml.h"
#include "fuzz.h"
#include "recipe/distil.h"
#include "recipe/recipe.h"

static void fuzz(const char *text, size_t length)
{
    g_autoptr(Job) job = job_from_logs(log_parse(text, length), NULL, NULL, 0, NULL);
    json_decref(job_to_json(job));
    g_autoptr(Recipe) recipe = job->failures->len ? recipe_from_job(job, NULL, NULL, NULL) : NULL;
    if (!recipe)
        return;
    g_autofree char *saved = recipe_dump(recipe);
    g_autoptr(GError) error = NULL;
    recipe_free(yaml_parse(&recipe_schema, saved, strlen(saved), "recipe", &error));
    g_assert_no_error(error);
}
