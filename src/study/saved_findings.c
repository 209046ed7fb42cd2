#include "study/saved_findings.h"

#include "base/files.h"
#include "base/text.h"

/* A bug report is about one failure, so those far down a long list need nothing saved. */
#define MOST_FAILURES 20

/* The options are not part of the name, so a recipe that `explain` reduced has the same findings.
 */
static char *file_of(const char *job, const Failure *failure, const Schema *schema)
{
    g_autofree char *identity = g_strjoin("\n", text_or(job, ""), text_or(failure->what.name, ""),
                                          text_or(failure->fault.signature, ""), NULL);
    g_autofree char *folder = text_digest(identity);
    g_autofree char *name = g_strconcat(schema->noun, ".json", NULL);
    return state_path("findings", folder, name);
}

static const char *job_of(const Recipe *recipe)
{
    return text_or(recipe->origin, recipe->source.commit);
}

static void keep(const char *job, const Failure *failure, const Schema *schema, const void *finding)
{
    g_autofree char *file = file_of(job, failure, schema);
    schema_save_json(schema, finding, file, NULL);
}

void *saved_finding(const Recipe *recipe, const Failure *failure, const Schema *schema)
{
    g_autofree char *file = file_of(job_of(recipe), failure, schema);
    return schema_load_json(schema, file, NULL);
}

void saved_findings_keep_triage(const TriagedFailure *triaged)
{
    if (triaged->url && triaged->status != STATUS_UNKNOWN)
        keep(triaged->url, &triaged->failure, &triaged_failure_schema, triaged);
}

void saved_findings_keep_matrix(const Recipe *recipe, const Comparison *matrix)
{
    g_autoptr(GPtrArray) views = comparison_by_test(matrix);
    for (guint i = 0; i < MIN(views->len, MOST_FAILURES); i++) {
        const TestView *view = views->pdata[i];
        if (view->test && comparison_answers(view->comparison))
            keep(job_of(recipe), &view->test->expected, &comparison_schema, view->comparison);
    }
}

void saved_findings_keep_explanation(const Recipe *recipe, const Failure *failure,
                                     const Explanation *explanation)
{
    if (explanation->verdict != VERDICT_INCONCLUSIVE)
        keep(job_of(recipe), failure, &explanation_schema, explanation);
}

void saved_findings_keep_bisection(const Recipe *recipe, const Failure *failure,
                                   const Bisection *bisection)
{
    if (bisection->first_bad || bisection->range)
        keep(job_of(recipe), failure, &bisection_schema, bisection);
}
