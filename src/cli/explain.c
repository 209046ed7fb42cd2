/* The command `explain` finds which factors a failure needs. Its output is the reduced recipe. */
#include "base/ui.h"
#include "cli/deliver.h"

static void print_reduced(const Explanation *explanation, const Recipe *reduced)
{
    ui_note("%s", explanation->finding);
    if (!reduced)
        return;
    g_autofree char *text = recipe_dump(reduced);
    output_yaml(text);
}

int command_explain(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_load_recipe(options, error);
    if (!recipe)
        return FAILED;
    bool to_stdout = deliver_is_stdout(options->output);
    const char *path = to_stdout ? NULL : options->output;
    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Explanation) explanation = explain(&trials, recipe, &options->overrides, path, error);
    if (!explanation)
        return FAILED;

    /* Of several tests, the one that was explained is the one that the reduced recipe kept. */
    g_autoptr(Recipe) reduced = NULL;
    if (explanation->recipe)
        reduced = recipe_load(explanation->recipe, NULL);
    const Failure *failure = recipe->failures->pdata[0];
    if (reduced)
        failure = deliver_failure_of(recipe, ((const Failure *)reduced->failures->pdata[0])->test);
    if (deliver_is_of_ci_code(options))
        saved_findings_keep_explanation(recipe, failure, explanation);

    if (deliver_wants_report(options))
        report_explanation(explanation);
    if (!deliver_study(options, (Findings){recipe, .failure = failure, .explanation = explanation},
                       error))
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&explanation_schema, explanation));
    else if (to_stdout)
        print_reduced(explanation, reduced);
    return explanation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}
