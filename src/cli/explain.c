#include "cli/cli.h"

int command_explain(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_load_recipe(options, error);
    g_autoptr(Explanation) explanation =
        recipe ? explain(recipe, &options->overrides, options->output, error) : NULL;
    if (!explanation)
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&explanation_schema, explanation));
    else
        report_explanation(explanation);
    return explanation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}
