#include "runner/test_exists.h"

#include "base/text.h"
#include "runner/runner.h"

/* Returns the path of a file in the directory that ends in the given one, or NULL. */
static char *longer_path(const Tree *tree, const char *directory, const char *end)
{
    g_autofree char *object = g_strconcat(tree->id, ":", directory, NULL);
    GitCall call = {.arguments = WORDS("ls-tree", "-r", "--name-only", object)};
    g_autofree char *listed = repository_git(tree->repository, &call, NULL);
    g_auto(GStrv) paths = g_strsplit(text_or(listed, ""), "\n", -1);
    g_autofree char *ending = g_strconcat("/", end, NULL);
    STRV_EACH (path, paths)
        if (g_str_has_suffix(*path, ending))
            return g_strdup(*path);
    return NULL;
}

static bool require_file(const Tree *tree, const char *directory, const Test *test, GError **error)
{
    const char *inside = test_id(test->name).path;
    g_autofree char *path = path_join(directory, inside);
    bool is_there = false;
    if (!repository_has_path(tree->repository, tree->id, path, &is_there, error))
        return false;
    if (is_there)
        return true;
    g_autofree char *meant = longer_path(tree, directory, inside);
    if (meant)
        return fail(error, ERROR_UNANSWERED,
                    "not found: this commit has no %s; did you mean --test %s?", path, meant);
    return fail(error, ERROR_UNANSWERED, "not found: this commit has no %s", path);
}

bool test_exists_in_sources(const Context *context, const Sources *sources, GError **error)
{
    if (exec_is_dry(context->exec))
        return true;
    ARRAY_EACH (Batch, batch, context->task->batches) {
        const Suite *suite = batch->suite;
        const char *directory = text_or(suite->standalone, suite->sources);
        if (suite->runner != RUNNER_LIT || !directory)
            continue;
        const Tree *tree = suite->standalone ? &sources->tests : &sources->source;
        ARRAY_EACH (Test, test, batch->tests)
            if (test->in_ci == IN_CI_UNSEEN && !require_file(tree, directory, test, error))
                return false;
    }
    return true;
}

bool test_exists_in_tree(const Context *context, const BuildTree *tree, GError **error)
{
    if (exec_is_dry(context->exec))
        return true;
    ARRAY_EACH (Batch, batch, context->task->batches) {
        const RunnerMethods *runner = runner_of(batch->suite);
        if (batch->suite->standalone || !runner || !runner->may_have)
            continue;
        ARRAY_EACH (Test, test, batch->tests) {
            if (test->in_ci != IN_CI_UNSEEN || runner->may_have(context->exec, tree, test))
                continue;
            return fail(error, ERROR_UNANSWERED,
                        "not found: neither CI's log nor this commit has the %s test '%s'",
                        runner_names[runner->runner], test->name);
        }
    }
    return true;
}
