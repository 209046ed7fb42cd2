#include "runner/gtest_binary.h"

#include "base/pattern.h"
#include "base/text.h"

typedef struct {
    const Bench *bench;
    const char *name;
    const char *filter;
    GtestBinary found;
} Search;

void gtest_binary_clear(GtestBinary *binary)
{
    g_free(binary->path);
}

/* A binary that this commit no longer builds is a stale one, and does not count. */
static bool is_gtest_binary(const BuildTree *tree, const char *path)
{
    const char *name = text_basename(path);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) || text_has(name, ".so"))
        return false;
    /* Where googletest is a shared library, the binary only names its symbols. */
    if (!file_contains(path, "GTEST_") && !file_contains(path, "_ZN7testing"))
        return false;
    return build_tree_has_target(tree, name);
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
    Step step = {.argv = WORDS(path, "--gtest_list_tests", option),
                 .environment = bench->placement->environment,
                 .variables = bench->placement->variables};
    g_autofree char *listed = exec_query(bench->context->exec, &step);
    return pattern_match("(?m)^\\S+\\.(?: .*)?\\n  \\S", listed, NULL);
}

static void find_by_case(Search *search)
{
    const BuildTree *tree = search->bench->build->tree;
    g_auto(GStrv) files = directory_find(tree->directory, "*");
    STRV_EACH (file, files) {
        if (!is_gtest_binary(tree, *file) || !has_case(search->bench, *file, search->filter))
            continue;
        if (!search->found.path)
            search->found.path = g_strdup(*file);
        else if (!search->found.doubt)
            search->found.doubt = "several binaries have this case, and `program` names none";
    }
}

static bool search_tree(void *data, G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    text_set(&search->found.path, NULL);
    if (search->name) {
        search->found.path = find_by_name(search->bench->build->tree, search->name);
        if (search->found.path)
            return true;
        /* What CI started may have been a script around it. */
        search->found.doubt = "the program that CI started is no googletest binary here";
    }
    find_by_case(search);
    return true;
}

GtestBinary gtest_binary_find(const Bench *bench, const char *name, const char *filter)
{
    Search search = {bench, name, filter};
    search.found.path = path_join(bench->build->tree->directory, text_or(name, "TEST-BINARY"));
    Chore chore = {search_tree, &search, .open = "where in the build tree the test's binary is"};
    exec_chore(bench->context->exec, &chore, NULL);
    return search.found;
}
