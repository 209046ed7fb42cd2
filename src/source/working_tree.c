#include "source/working_tree.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    const Clone *clone;
    const char *objects; /* New objects are written here. */
    const char *top;
    const char *index; /* our copy of the clone's index */
} Scratch;

/* The copy keeps its time, which is how git knows to distrust a file that was edited in the very
 * moment that the index was written. */
static bool copy_index(const Scratch *scratch, GError **error)
{
    const Clone *clone = scratch->clone;
    g_autofree char *name =
        git_text(clone_ask(clone, WORDS("rev-parse", "--git-path", "index"), error));
    if (!name)
        return false;
    g_autofree char *original = g_canonicalize_filename(name, clone->directory);
    struct stat status;
    if (stat(original, &status) != 0)
        return fail_errno(error, "--working-tree cannot read '%s'", original);

    gsize length = 0;
    g_autofree char *bytes = file_read(original, LIMIT_JSON_BYTES, &length, error);
    if (!bytes)
        return false;
    if (!g_file_set_contents(scratch->index, bytes, (gssize)length, error))
        return false;
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    if (utimensat(AT_FDCWD, scratch->index, times, 0) != 0)
        return fail_errno(error, "cannot set the time of '%s'", scratch->index);
    return true;
}

/* Runs git on the copy, at the top of the working tree, with these paths as its input. */
static GString *run_on_copy(const Scratch *scratch, char *const *arguments, char *const *paths,
                            GError **error)
{
    g_auto(GStrv) words = g_strdupv(WORDS("-C", scratch->top, "-c", "core.safecrlf=false"));
    strv_extend(&words, arguments);
    g_autoptr(GString) input = git_join_entries(paths);
    GitCall call = {.arguments = words,
                    .index = scratch->index,
                    .input = input->str,
                    .input_length = input->len};
    return clone_write_elsewhere(scratch->clone, scratch->objects, &call, error);
}

/* A build tree that git does not ignore is no edit, unless CMake was run among the sources. */
static GStrv untracked_build_trees(const Scratch *scratch, char *const *entries)
{
    GStrv directories = NULL;
    STRV_EACH (entry, entries) {
        if (!text_after(*entry, "?? ") || !g_str_has_suffix(*entry, "/CMakeCache.txt"))
            continue;
        g_autofree char *directory = g_path_get_dirname(*entry + strlen("?? "));
        g_autofree char *lists = path_join(scratch->top, directory, "CMakeLists.txt");
        if (!file_exists(lists))
            strv_add(&directories, directory);
    }
    return directories;
}

/* Staged changes are in the index already, so this adds those of the files themselves. */
static bool stage_edits(const Scratch *scratch, GError **error)
{
    char **ask = WORDS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                       "--ignore-submodules");
    g_auto(GStrv) entries = git_entries(run_on_copy(scratch, ask, NULL, error));
    if (!entries)
        return false;

    g_auto(GStrv) build_trees = untracked_build_trees(scratch, entries);
    g_autoptr(GStrvBuilder) edited = g_strv_builder_new();
    STRV_EACH (entry, entries) {
        bool differs_from_index = (*entry)[1] != ' ';
        const char *path = *entry + strlen("XY ");
        bool is_nested_repository = g_str_has_suffix(path, "/");
        bool is_built = **entry == '?' && path_is_within_any(path, build_trees);
        if (differs_from_index && !is_nested_repository && !is_built)
            g_strv_builder_add(edited, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(edited);
    char **update = WORDS("update-index", "--add", "--remove", "--replace", "-z", "--stdin");
    g_autoptr(GString) printed = run_on_copy(scratch, update, paths, error);
    return printed != NULL;
}

/* `ls-files -v` gives a small letter to a file that is assumed unchanged, and S to one that is
 * skipped. A sparse checkout skips files too, but those are absent. */
static GStrv list_unwatched(const Scratch *scratch)
{
    g_auto(GStrv) entries =
        git_entries(run_on_copy(scratch, WORDS("ls-files", "-v", "-z"), NULL, NULL));
    g_autoptr(GStrvBuilder) unwatched = g_strv_builder_new();
    STRV_EACH (entry, entries) {
        char tag = **entry;
        const char *path = *entry + strlen("T ");
        bool skipped = g_ascii_toupper(tag) == 'S';
        if (skipped && !file_exists_in(scratch->top, path))
            continue;
        if (skipped || g_ascii_islower(tag))
            g_strv_builder_add(unwatched, path);
    }
    return g_strv_builder_end(unwatched);
}

/* Takes those marks off the copy, so that git looks at the files after all. Returns whether there
 * were any. */
static bool watch_all(const Scratch *scratch)
{
    g_auto(GStrv) unwatched = list_unwatched(scratch);
    if (!strv_count(unwatched))
        return false;
    STRV_EACH (unmark, WORDS("--no-assume-unchanged", "--no-skip-worktree"))
        g_free(git_text(run_on_copy(scratch, WORDS("update-index", *unmark, "-z", "--stdin"),
                                    unwatched, NULL)));
    return true;
}

static void name_hidden_edits(const Scratch *scratch, Notes *notes)
{
    if (!watch_all(scratch))
        return;
    g_free(git_text(run_on_copy(scratch, WORDS("update-index", "-q", "--refresh"), NULL, NULL)));

    char **ask = WORDS("diff-files", "--name-only", "-z", "--ignore-submodules");
    g_auto(GStrv) edited = git_entries(run_on_copy(scratch, ask, NULL, NULL));
    STRV_EACH (path, edited)
        notes_add(notes,
                  "your edit of %s is not tested, since git was told to assume it unchanged or to "
                  "skip it; `git update-index` takes that back",
                  *path);
}

char *working_tree_record(Repository *repository, const Clone *clone, Notes *notes, GError **error)
{
    g_autofree char *top = clone_top(clone, error);
    if (!top)
        return NULL;
    g_autoptr(ScratchIndex) index = repository_scratch_index(repository);
    Scratch scratch = {clone, repository_objects(repository), top, index};
    if (!copy_index(&scratch, error))
        return NULL;
    if (!notes)
        watch_all(&scratch);
    if (!stage_edits(&scratch, error))
        return NULL;
    char *tree = git_text(run_on_copy(&scratch, WORDS("write-tree", "--missing-ok"), NULL, error));
    if (tree && notes)
        name_hidden_edits(&scratch, notes);
    return tree;
}
