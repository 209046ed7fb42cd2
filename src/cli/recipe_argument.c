/* This file reads the recipe that a command was given, with the options that it holds. */
#include "cli/option_table.h"
#include "recipe/saved.h"

bool options_read_recipe(const CliCommand *command, Options *options, GError **error)
{
    if (!(command->takes & TAKES_RECIPE) || !strv_count(options->arguments))
        return true;
    const char *path = options->arguments[0];
    if (strstr(path, "://"))
        return fail(error, ERROR_USAGE,
                    "this command takes a recipe file; write one with "
                    "`cirepro recipe URL -o recipe.yaml`");
    options->recipe = recipe_load(path, error);
    if (!options->recipe)
        return false;

    bool taken[GROUP_COUNT] = {0};
    for (FactorGroup group = 0; group < GROUP_COUNT; group++)
        taken[group] = (command->takes & option_set_of_group[group]) != 0;
    /* A budget would cut short the runs that make a step of a bisection good. */
    if (command->takes & TAKES_BISECT)
        taken[GROUP_BUDGET] = false;
    if (!saved_restore(options->recipe, taken, &options->overrides, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (options->overrides.working_tree && !options->overrides.source)
        return fail(error, ERROR_USAGE, "--working-tree needs your clone; give it with --source");
    return true;
}

Recipe *cli_load_recipe(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_copy(options->recipe);
    if (options->tests && !recipe_select_tests(recipe, options->tests, error))
        return NULL;
    return g_steal_pointer(&recipe);
}
