#include "runner/gtest_binary.h"

#include "base/pattern.h"
#include "base/text.h"

void gtest_binary_clear(GtestBinary *binary)
{
    g_free(binary->path);
}

/* The file is searched, since asking it with --gtest_list_tests would start any other program too.
 * A binary that this commit no longer builds is a stale one, and does not count. */
static bool is_gtest_binary(const BuildTree *tree, const char *path)
{
    const char *name = text_basename(path);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) || text_has(name, ".so"))
        return false;
    /* Where googletest is a shared library, the binary only names its symbols. */
    if (!file_contains(path, "GTEST_") && !file_contains(path, "_ZN7testing"))
        return false;
    const Graph *graph = build_tree_graph(tree, NULL);
    return graph && graph_has(graph, path + strlen(tree->directory) + 1);
}

static char *find_by_name(const BuildTree *tree, const char *name)
{
    g_auto(GStrv) files = directory_find(tree->directory, name);
    STRV_EACH (file, files)
        if (is_gtest_binary(tree, *file))
            return g_strdup(*file);
    return NULL;
}

static bool has_case(const Bench *bench, const char *path, const char *filter)
{
    g_autofree char *option = g_strconcat("--gtest_filter=", filter, NULL);
    g_autofree char *listed = bench_query(bench, WORDS(path, "--gtest_list_tests", option), NULL);
    return pattern_match("(?m)^\\S+\\.(?: .*)?\\n  \\S", listed, NULL);
}

static void find_by_case(const Bench *bench, const char *filter, GtestBinary *found)
{
    const BuildTree *tree = bench->build->tree;
    g_auto(GStrv) files = directory_find(tree->directory, "*");
    STRV_EACH (file, files) {
        if (!is_gtest_binary(tree, *file) || !has_case(bench, *file, filter))
            continue;
        if (!found->path)
            found->path = g_strdup(*file);
        else if (!found->doubt)
            found->doubt = "several binaries have this case, and `program` names none";
    }
}

GtestBinary gtest_binary_find(const Bench *bench, const char *name, const char *filter)
{
    const BuildTree *tree = bench->build->tree;
    if (exec_leaves_open(bench->context->exec, "where in the build tree the test's binary is"))
        return (GtestBinary){.path = path_join(tree->directory, text_or(name, "TEST-BINARY"))};

    GtestBinary found = {.path = name ? find_by_name(tree, name) : NULL};
    if (found.path)
        return found;
    /* What CI started may have been a script around it. */
    if (name)
        found.doubt = "the program that CI started is no googletest binary here";
    find_by_case(bench, filter, &found);
    return found;
}
