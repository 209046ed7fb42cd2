#include "toolchain/narrow.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/ninja.h"
#include "toolchain/targets.h"

GStrv tools_run_words(const char *test_source)
{
    GStrv words = NULL;
    Match line;
    for (const char *at = test_source; pattern_match("\\b(?:RUN|(?:RE)?DEFINE):(.*)", at, &line);
         at = match_rest(&line)) {
        g_autofree char *command = match_group(&line, 1);
        g_auto(GStrv) pieces = g_strsplit_set(command, " \t\r|&;()<>=\"'`\\", -1);
        STRV_EACH (piece, pieces)
            if (**piece)
                strv_add_once(&words, *piece);
    }
    return words;
}

/* A tool may be written as opt, as %lli, or as %llvm_build_bin_dir/llvm-readobj. */
static const char *tool_name(const char *word)
{
    const char *name = text_basename(word);
    return text_or(text_after(name, "%"), name);
}

GStrv tools_for_words(const Graph *graph, char *const *whole, const GPtrArray *run_words,
                      char *const *words)
{
    g_auto(GStrv) candidates = NULL;
    STRV_EACH (word, words) {
        strv_add_once(&candidates, tool_name(*word));
        ARRAY_EACH (RunWord, row, run_words) {
            if (!strv_matches(row->words, *word))
                continue;
            strv_extend_once(&candidates, row->targets);
        }
    }

    GStrv targets = NULL;
    STRV_EACH (candidate, candidates)
        if (graph_has(graph, *candidate) && graph_builds(graph, whole, *candidate))
            strv_add(&targets, *candidate);
    return targets;
}

/* The programs and shared libraries that `whole` would build. Their paths are those of ninja. */
static GStrv tools_of_whole(const Graph *graph, char *const *whole)
{
    g_auto(GStrv) outputs = graph_outputs(graph, whole);
    GStrv tools = NULL;
    STRV_EACH (output, outputs)
        if (pattern_match("^(?:bin/[^/]+|lib/[^/]+(?<!\\.a))$", *output, NULL))
            strv_add(&tools, *output);
    return tools;
}

static bool suite_can_narrow(const Task *task, const Suite *suite)
{
    if (task_builds_toolchain(task))
        return suite->runner == RUNNER_GTEST || suite->sources;
    return suite->runner == RUNNER_GTEST && suite->loads && task->overrides->rung < RUNG_TARGET &&
           !task->build_failures->len;
}

bool narrow_is_possible(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (!suite_can_narrow(task, batch->suite))
            return false;
    return task->batches->len && task->overrides->from != FROM_SOURCE;
}

bool narrow_may_spare_toolchain(const Task *task)
{
    const Overrides *overrides = task->overrides;
    g_autofree char *options = strv_join(" ", task->recipe->configure.args);
    return text_has(options, TOOLCHAIN_PLACEHOLDER) && !task_builds_toolchain(task) &&
           !overrides->toolchain && !overrides->from && narrow_is_possible(task);
}

/* Returns NULL if it cannot be told what the test needs. */
static GStrv targets_of_test(const Task *task, const BuildTree *tree, const Graph *graph,
                             const Suite *suite, const Test *test)
{
    if (suite->runner == RUNNER_GTEST) {
        if (!test->program || !graph_has(graph, test->program))
            return NULL;
        GStrv targets = graph_targets(graph, suite->loads);
        strv_add(&targets, test->program);
        /* These are the task's own, such as a program that lists the devices. */
        STRV_EACH (target, task->recipe->targets)
            if (!strv_has(task->ci->targets, *target) && graph_has(graph, *target))
                strv_add(&targets, *target);
        return targets;
    }
    /* Its neighbours may run any of the suite's tools. */
    const Conditions *conditions = &task->recipe->conditions;
    if (conditions->after || conditions->beside)
        return NULL;
    g_autofree char *path = suite_test_path(suite, tree->sources, test);
    g_autofree char *text = file_read(path, LIMIT_CAPTURE_BYTES, NULL, NULL);
    if (!text)
        return NULL;
    g_auto(GStrv) words = tools_run_words(text);
    return tools_for_words(graph, suite->targets, task->profile->run_words, words);
}

static GStrv targets_of_tests(const Task *task, const BuildTree *tree, const Graph *graph)
{
    g_auto(GStrv) all = NULL;
    ARRAY_EACH (Batch, batch, task->batches) {
        ARRAY_EACH (Test, test, batch->tests) {
            g_auto(GStrv) targets = targets_of_test(task, tree, graph, batch->suite, test);
            if (!targets)
                return NULL;
            strv_extend_once(&all, targets);
        }
    }
    return g_steal_pointer(&all);
}

static GStrv whole_of_lit_suites(const Task *task)
{
    GStrv targets = NULL;
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->sources)
            strv_extend(&targets, batch->suite->targets);
    return targets;
}

/* A test may start a tool that it does not name, and the suite's tools are there once that has
 * happened. They are brought up to date too, so that it need not happen again. */
static void sort_other_tools(const Task *task, const BuildTree *tree, const Graph *whole,
                             const Graph *cut, GStrv *targets, GStrv *unbuilt)
{
    g_auto(GStrv) suite_targets = whole_of_lit_suites(task);
    g_auto(GStrv) tools = tools_of_whole(whole, suite_targets);
    g_auto(GStrv) needed = tools_of_whole(cut, *targets);
    STRV_EACH (tool, tools) {
        if (strv_has(needed, *tool))
            continue;
        if (file_exists_in(tree->directory, *tool))
            strv_add(targets, *tool);
        else
            strv_add(unbuilt, text_basename(*tool));
    }
}

char *narrow_stand_ins(const BuildTree *tree)
{
    return g_strconcat(tree->records, ".unbuilt", NULL);
}

static bool write_stand_ins(const BuildTree *tree, char *const *unbuilt, GError **error)
{
    static const char complain[] =
        "#!/bin/sh\necho \"$0: not found in this build\" >&2\nexit 127\n";
    g_autofree char *directory = narrow_stand_ins(tree);
    if (!tree_remove(directory, error) || !directory_make(directory, error))
        return false;
    STRV_EACH (tool, unbuilt) {
        g_autofree char *path = path_join(directory, *tool);
        if (!g_file_set_contents_full(path, complain, -1, G_FILE_SET_CONTENTS_NONE, 0755, error))
            return false;
    }
    return true;
}

void narrowed_clear(Narrowed *narrowed)
{
    g_strfreev(narrowed->targets);
    g_strfreev(narrowed->unbuilt);
    g_clear_pointer(&narrowed->cut, graph_free);
}

Narrowed narrow_choose(const Task *task, const BuildTree *tree, const Graph *graph)
{
    Narrowed narrowed = {narrow_is_possible(task) ? targets_of_tests(task, tree, graph) : NULL};
    if (!narrowed.targets || !task_builds_toolchain(task))
        return narrowed;
    narrowed.cut = graph_without_waits(graph, task->profile->overlay.only_waited_for);
    sort_other_tools(task, tree, graph, narrowed.cut, &narrowed.targets, &narrowed.unbuilt);
    return narrowed;
}

Observation *narrowed_build(const Context *context, const BuildTree *tree, const Narrowed *narrowed,
                            GError **error)
{
    if (!narrowed->cut || exec_is_dry(context->exec))
        return ninja_build(context, tree, narrowed->targets, NULL, error);
    if (!write_stand_ins(tree, narrowed->unbuilt, error))
        return NULL;
    return ninja_build_pruned(context, tree, narrowed->cut, narrowed->targets, error);
}

Observation *narrow_build(const Context *context, const BuildTree *tree, char *const *whole,
                          GStrv *unbuilt, GError **error)
{
    if (!narrow_is_possible(context->task) ||
        exec_leaves_open(context->exec, "only what the tests run is built at first"))
        return ninja_build_those_present(context, tree, whole, error);
    const Graph *graph = build_tree_graph(tree, error);
    if (!graph)
        return NULL;
    g_auto(Narrowed) narrowed = narrow_choose(context->task, tree, graph);
    if (!narrowed.targets)
        return ninja_build_those_present(context, tree, whole, error);
    strv_extend(unbuilt, narrowed.unbuilt);
    if (!targets_remove_others(narrowed.cut ? narrowed.cut : graph, tree->directory,
                               narrowed.targets, error))
        return NULL;
    return narrowed_build(context, tree, &narrowed, error);
}
