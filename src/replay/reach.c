#include "replay/reach.h"

#include "base/pattern.h"
#include "base/text.h"
#include "steps/workflow.h"
#include "toolchain/dependents.h"
#include "toolchain/ninja.h"

#define DOCUMENT "\\.(?:md|rst)$|(?:^|/)(?:README|LICENSE|CHANGELOG|\\.git)"

static bool build_reads(const BuildTree *tree, const Graph *graph, const char *path)
{
    if (dependents_were_compiled(tree->directory, path))
        return true;
    g_auto(GStrv) targets = ninja_last_targets(tree);
    strv_add(&targets, "build.ninja");
    g_auto(GStrv) outputs = graph_outputs(graph, targets);
    g_autoptr(GHashTable) reached = dependents_find(graph, tree->directory, NULL, WORDS(path));
    STRV_EACH (output, outputs)
        if (g_hash_table_contains(reached, *output))
            return true;
    return false;
}

/* Returns an edited file of code that reached nothing, unless some other edit may have. A test may
 * read any other kind of file, and lit's tests compile headers and sources themselves. */
static const char *unreached_edit(const Task *task, const Sources *sources, const BuildTree *tree,
                                  const TestResult *test)
{
    const Graph *graph = build_tree_graph(tree, NULL);
    bool compiles_itself = test_id(test->test).under_lit;
    const char *unreached = NULL;
    STRV_EACH (path, sources->changed_paths) {
        if (pattern_match(DOCUMENT, *path, NULL))
            continue;
        if (!graph || !path_is_code(*path))
            return NULL;
        if (compiles_itself &&
            (path_is_header(*path) || profile_is_test_path(task->profile, *path)))
            return NULL;
        if (text_has(test->output, text_basename(*path)) || build_reads(tree, graph, *path))
            return NULL;
        unreached = *path;
    }
    return unreached;
}

/* Every kind of replay has its commands from CI's log, and not from the tree. */
static void review_workflow(const Task *task, const Sources *sources, Result *result)
{
    const JobStep *step = workflow_edited_step(&task->ci->steps, sources);
    if (!step)
        return;
    g_autofree char *title = job_step_title(step);
    g_autofree char *untried = g_strdup_printf(
        "the change edits the workflow's step `%s`, which ran as it was in CI", title);
    ARRAY_EACH (TestResult, test, result->tests) {
        if (test->verdict == VERDICT_REPRODUCED)
            test_result_withdraw(test, "it still fails, but %s", untried);
        else if (test->passed && (sources->source.edited || task_runs_steps(task)))
            strv_add(&test->doubts, untried);
    }
}

void reach_review(const Task *task, const Sources *sources, const Build *build, Result *result)
{
    if (!overrides_are_for_trial(task->overrides) && !sources->earlier)
        review_workflow(task, sources, result);
    if (!sources->source.edited || !build->tree || overrides_are_for_trial(task->overrides))
        return;
    ARRAY_EACH (TestResult, test, result->tests) {
        if (test->verdict != VERDICT_REPRODUCED || fault_breaks_build(&test->expected.fault))
            continue;
        const char *path = unreached_edit(task, sources, build->tree, test);
        if (!path)
            continue;
        test_result_withdraw(
            test,
            "it still fails, but the change was not tried: nothing that was built for it reads %s",
            path);
    }
}
