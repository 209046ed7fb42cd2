/* `explain` finds which factors a failure needs. Its output is the reduced recipe. */
#include "cli/deliver.h"

int command_explain(const Options *options, GError **error)
{
    const Recipe *recipe = options->recipe;

    g_auto(Trials) trials = {replay_trial, options->overrides.budget};
    g_autoptr(Explanation) explanation =
        explain(&trials, recipe, &options->overrides, deliver_file(options), error);
    if (!explanation)
        return FAILED;

    /* Of several tests, the one that was explained is the one that the reduced recipe kept. */
    g_autoptr(Recipe) reduced = NULL;
    if (explanation->recipe)
        reduced = recipe_load(explanation->recipe, NULL);
    const Failure *failure = recipe->failures->pdata[0];
    if (reduced)
        failure =
            deliver_failure_of(recipe, ((const Failure *)reduced->failures->pdata[0])->what.name);
    if (deliver_is_of_ci_code(options))
        saved_findings_keep_explanation(recipe, failure, explanation);

    if (deliver_wants_report(options))
        report_explanation(explanation);
    if (!deliver_study(options, (Findings){recipe, .failure = failure, .explanation = explanation},
                       error))
        return FAILED;
    if (!deliver_found_recipe(options, &explanation_schema, explanation, explanation->finding,
                              explanation->recipe, error))
        return FAILED;
    return explanation->verdict == VERDICT_REPRODUCED ? 0 : STATUS_UNANSWERED;
}
