/* The command `provoke` finds conditions under which a failure shows. Its output is the recipe that
 * holds them. */
#include "study/provoke.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/ui.h"
#include "cli/deliver.h"

static bool print_recipe(const Provocation *provocation, GError **error)
{
    ui_note("%s", provocation->finding);
    if (!provocation->recipe)
        return true;
    g_autofree char *text = file_read(provocation->recipe, LIMIT_YAML_BYTES, NULL, error);
    if (text)
        output_yaml(text);
    return text != NULL;
}

int command_provoke(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_load_recipe(options, error);
    if (!recipe)
        return FAILED;
    bool to_stdout = deliver_is_stdout(options->output);
    const char *path = options->output;
    if (to_stdout)
        path = NULL;
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Provocation) provocation = provoke(&trials, recipe, &options->overrides, path, error);
    if (!provocation)
        return FAILED;

    if (options->json)
        output_json(schema_to_json(&provocation_schema, provocation));
    else if (!to_stdout)
        report_provocation(provocation);
    else if (!print_recipe(provocation, error))
        return FAILED;
    if (provocation->verdict != VERDICT_REPRODUCED)
        return STATUS_UNANSWERED;
    return 0;
}
