#include "report/test_files.h"

#include "base/files.h"
#include "base/limits.h"
#include "source/history.h"

struct TestFiles {
    char *clone;
    Repository *repository;
    Commit *commit;
};

TestFiles *test_files_open(const char *clone, const char *repository, const char *commit,
                           GError **error)
{
    g_autoptr(TestFiles) files = g_new0(TestFiles, 1);
    files->clone = g_strdup(clone);
    if (clone)
        return g_steal_pointer(&files);
    if (!repository || !commit) {
        fail(error, ERROR_USAGE, "these results name no commit; give your clone with --source");
        return NULL;
    }
    files->repository = repository_open(repository, NULL, error);
    if (!files->repository)
        return NULL;
    files->commit = history_resolve(files->repository, commit, error);
    if (!files->commit)
        return NULL;
    return g_steal_pointer(&files);
}

void test_files_free(TestFiles *files)
{
    g_free(files->clone);
    commit_free(files->commit);
    g_clear_pointer(&files->repository, repository_free);
    g_free(files);
}

bool test_files_find(TestFiles *files, const char *path, bool *has, GError **error)
{
    if (!files->clone)
        return repository_has_path(files->repository, files->commit->tree, path, has, error);
    *has = file_exists_in(files->clone, path);
    return true;
}

char *test_files_read(TestFiles *files, const char *path, GError **error)
{
    if (!files->clone)
        return repository_read_file(files->repository, files->commit->tree, path, error);
    g_autofree char *file = path_join(files->clone, path);
    return file_read(file, LIMIT_CAPTURE_BYTES, NULL, error);
}
