#include "runner/ctest_file.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define TEST_FILE "CTestTestfile.cmake"

/* The file that declares the test, or NULL. */
static char *find_declaration(char *const *files, const char *test, char **program)
{
    STRV_EACH (file, files) {
        g_autofree char *text = file_read(*file, LIMIT_JSON_BYTES, NULL, NULL);
        Match match;
        for (const char *at = text; pattern_match(
                 "(?m)^ *add_test\\((?|\\[=+\\[(.*?)\\]=+\\]|(\\S+)) \"(.*?)\"", at, &match);
             at = match_rest(&match)) {
            g_autofree char *name = match_group(&match, 1);
            if (!text_equal(name, test))
                continue;
            *program = match_group(&match, 2);
            return g_strdup(*file);
        }
    }
    return NULL;
}

char *ctest_file_directory(const char *build, const char *test)
{
    g_autofree char *program = NULL;
    g_auto(GStrv) files =
        file_exists_in(build, TEST_FILE) ? NULL : directory_find(build, TEST_FILE);
    g_autofree char *file = find_declaration(files, test, &program);
    return file ? g_path_get_dirname(file) : g_strdup(build);
}

void ctest_file_add_targets(const Test *test, const BuildTree *tree, GStrv *targets)
{
    g_auto(GStrv) files = directory_find(tree->directory, TEST_FILE);
    g_autofree char *program = NULL;
    g_autofree char *file = find_declaration(files, test->name, &program);
    const char *inside = file ? text_after(program, tree->directory) : NULL;
    if (inside && *inside == '/')
        strv_add_once(targets, inside + 1);
    else if (pattern_match("^(?!test$|install$)[^/]+$", program, NULL))
        strv_add_once(targets, program); /* add_test's older form names the target */
}

bool ctest_file_may_declare(G_GNUC_UNUSED Executor *exec, const BuildTree *tree, const Test *test)
{
    g_auto(GStrv) files = directory_find(tree->directory, TEST_FILE);
    STRV_EACH (file, files)
        if (file_contains(*file, "\ninclude("))
            return true;
    g_autofree char *program = NULL;
    g_autofree char *file = find_declaration(files, test->name, &program);
    return file != NULL;
}
