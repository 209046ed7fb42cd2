#include "toolchain/tree.h"

#include "base/limits.h"
#include "base/text.h"
#include "output/reading.h"

void build_tree_free(BuildTree *tree)
{
    g_clear_pointer(&tree->workspace, workspace_free);
    host_compiler_free(tree->compiler);
    g_free(tree->directory);
    g_free(tree->records);
    g_free(tree->users_ninja);
    g_free(tree->tool_root);
    g_clear_pointer(&tree->downloads, lock_free);
    g_clear_pointer(&tree->graph, graph_free);
    g_free(tree);
}

char *build_tree_fill_placeholders(const BuildTree *tree, const char *word)
{
    TreeRoots roots = {
        .source = tree->sources, .build = tree->directory, .toolchain = tree->tool_root};
    return placeholders_fill(roots, word);
}

const Graph *build_tree_graph(const BuildTree *tree, GError **error)
{
    if (!tree->graph)
        ((BuildTree *)tree)->graph = graph_read(tree->directory, error);
    return tree->graph;
}

static const Failure *choose_failure(const Reading *reading, const char *target)
{
    ARRAY_EACH (Failure, failure, reading->failures)
        if (target && text_equal(failure->what.name, target))
            return failure;
    if (!reading->failures->len)
        return NULL;
    return reading->failures->pdata[0];
}

Observation *build_observe_break(const StepOutput *output, Phase phase, const char *target,
                                 GError **error)
{
    if (text_has(output->text, "No space left on device")) {
        fail(error, ERROR_SYSTEM,
             "the disk is full; `cirepro cache prune --all` frees some. See %s", output->log_path);
        return NULL;
    }
    g_autoptr(Reading) reading = reading_of_output(output->text);
    const Failure *chosen = choose_failure(reading, target);
    if (!chosen) {
        g_autofree char *complaint = step_complaint(output);
        return observation_not_run(output->text, "the build broke here first: %s", complaint);
    }
    Failure *failure = failure_copy(chosen);
    test_set_phase(&failure->what, phase);
    return observation_failed(failure, output->text);
}

bool build_require_pass(const Observation *seen, GError **error)
{
    if (seen->outcome == OUTCOME_PASSED)
        return true;
    if (!seen->failure)
        return fail(error, ERROR_UNANSWERED, "%s", seen->doubt);
    g_autofree char *quote = failure_quote(seen->failure);
    return fail(error, ERROR_UNANSWERED, "the build broke here first: %s", quote);
}

GStrv path_list_read(const char *root, const char *suffix)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    if (!text || !*text)
        return NULL;
    return g_strsplit_set(text, "\n", -1);
}

bool path_list_write(const char *root, const char *suffix, char *const *paths, GError **error)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    if (!paths)
        return tree_remove(path, error);
    g_autofree char *text = strv_join("\n", paths);
    return file_write(path, text, error);
}
