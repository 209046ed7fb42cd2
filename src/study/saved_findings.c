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

void saved_findings_keep(const Recipe *recipe, const Failure *failure, const Schema *schema,
                         const void *finding)
{
    g_autofree char *file = file_of(job_of(recipe), failure, schema);
    schema_save_json(schema, finding, file, NULL);
}

void *saved_finding(const Recipe *recipe, const Failure *failure, const Schema *schema)
{
    g_autofree char *file = file_of(job_of(recipe), failure, schema);
    return schema_load_json(schema, file, NULL);
}

void saved_findings_keep_triage(const TriagedFailure *triaged)
{
    if (!triaged->url || triaged->status == STATUS_UNKNOWN)
        return;
    g_autofree char *file = file_of(triaged->url, &triaged->failure, &triaged_failure_schema);
    schema_save_json(&triaged_failure_schema, triaged, file, NULL);
}

void saved_findings_keep_matrix(const Recipe *recipe, const Comparison *matrix)
{
    g_autoptr(GPtrArray) views = comparison_by_test(matrix);
    for (guint i = 0; i < MIN(views->len, MOST_FAILURES); i++) {
        const TestView *view = views->pdata[i];
        if (view->test && comparison_answers(view->comparison))
            saved_findings_keep(recipe, &view->test->expected, &comparison_schema,
                                view->comparison);
    }
}
