/* A recipe that opens is saved as one that opens the same. */
#include "base/yaml.h"
#include "fuzz.h"
#include "recipe/policy.h"

static void fuzz(const char *text, size_t length)
{
    g_autoptr(Recipe) recipe = yaml_parse(&recipe_schema, text, length, "recipe", NULL);
    if (!recipe || !recipe->failures->len)
        return;
    g_autofree char *saved = recipe_dump(recipe);
    g_autoptr(GError) error = NULL;
    g_autoptr(Recipe) again = yaml_parse(&recipe_schema, saved, strlen(saved), "saved", &error);
    g_assert_no_error(error);
    g_autofree char *saved_again = recipe_dump(again);
    g_assert_cmpstr(saved, ==, saved_again);

    g_autoptr(Profile) profile = profile_new();
    g_auto(GStrv) unknown = NULL;
    policy_apply(recipe, profile, &unknown, NULL);
}
