#include "cli/last_recipe.h"

#include "base/limits.h"
#include "fetch/http.h"
#include "job/load.h"
#include "recipe/saved.h"

#define RECORD "last-recipe.json"

static const Field last_recipe_fields[] = {
    {FIELD(LastRecipe, recipe, FIELD_TEXT)},
    {FIELD(LastRecipe, directory, FIELD_TEXT)},
    {FIELD(LastRecipe, argument, FIELD_TEXT)},
    {FIELD(LastRecipe, modified, FIELD_COUNT)},
    {FIELD(LastRecipe, job, FIELD_TEXT)},
    {FIELD(LastRecipe, build_log, FIELD_TEXT)},
    {FIELD(LastRecipe, profile, FIELD_TEXT)},
    {FIELD(LastRecipe, tests, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(LastRecipe, last_recipe, last_recipe_fields, 1);

LastRecipe *last_recipe_load(void)
{
    g_autofree char *path = state_path(RECORD);
    return schema_load_json(&last_recipe_schema, path, NULL);
}

bool last_recipe_can_be_read(const LastRecipe *last)
{
    return last->argument && (!last->modified || file_exists(last->argument));
}

bool last_recipe_is_edited(const LastRecipe *last)
{
    return last->modified && tree_modified(last->argument) != last->modified;
}

void last_recipe_fill_in(const LastRecipe *last, Options *options)
{
    strv_extend(&options->arguments, WORDS(last->argument));
    if (!options->tests && !options->job)
        options->tests = g_strdupv(last->tests);
    text_set_if_unknown(&options->job, last->job);
    text_set_if_unknown(&options->build_log, last->build_log);
    text_set_if_unknown(&options->profile, last->profile);
}

/* Returns a name by which a later command finds the same from any directory, or NULL. An address
 * that holds a secret is not kept. */
static char *lasting_name(const char *given)
{
    g_autoptr(Link) link = job_link_of(given);
    if (link) {
        g_autofree char *shown = url_for_display(given);
        return link->kind != LINK_PLAIN || text_equal(shown, given) ? g_strdup(given) : NULL;
    }
    return given && g_file_test(given, G_FILE_TEST_IS_REGULAR) ? realpath(given, NULL) : NULL;
}

static void keep(LastRecipe *last, const char *argument)
{
    static bool is_kept;
    if (is_kept)
        return;
    is_kept = true;
    last->directory = g_get_current_dir();
    last->argument = lasting_name(argument);
    if (last->argument && g_path_is_absolute(last->argument))
        last->modified = tree_modified(last->argument);
    g_autofree char *path = state_path(RECORD);
    schema_save_json(&last_recipe_schema, last, path, NULL);
}

void last_recipe_keep(const Options *options)
{
    g_autoptr(LastRecipe) last = last_recipe_copy(
        &(LastRecipe){.job = options->job, .profile = options->profile, .tests = options->tests});
    last->build_log = lasting_name(options->build_log);
    last->recipe = saved_dump(options->recipe, options->chosen, NULL);
    if (last->recipe)
        keep(last, options->arguments ? options->arguments[0] : NULL);
}

void last_recipe_keep_log(const Options *options)
{
    g_autofree char *name = lasting_name(options->arguments[0]);
    g_autoptr(LastRecipe) before = last_recipe_load();
    if (!name ||
        (before && text_equal(before->argument, name) && text_equal(before->job, options->job)))
        return;
    g_autoptr(LastRecipe) last = last_recipe_copy(&(LastRecipe){.job = options->job});
    last->build_log = lasting_name(options->build_log);
    keep(last, name);
}

void last_recipe_keep_file(const char *path)
{
    g_autoptr(LastRecipe) last = last_recipe_new();
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        last->recipe = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    if (last->recipe)
        keep(last, path);
}
