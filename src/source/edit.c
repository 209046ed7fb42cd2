#include "source/edit.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <glib/gstdio.h>

static char *edit_in_index(Repository *repository, const char *tree, const GitCall *edit,
                           GError **error)
{
    GitCall read = {.arguments = WORDS("read-tree", tree), .index = edit->index};
    if (!repository_run(repository, &read, error))
        return NULL;
    if (!repository_run(repository, edit, error))
        return NULL;
    GitCall write = {.arguments = WORDS("write-tree", "--missing-ok"), .index = edit->index};
    return repository_git(repository, &write, error);
}

/* Makes the edit in an index of our own. */
static char *edit_tree(Repository *repository, const char *tree, GitCall edit, GError **error)
{
    g_autofree char *name = g_strdup_printf("index-%08x", g_random_int());
    g_autofree char *index = cache_path(name);
    edit.index = index;
    char *edited = edit_in_index(repository, tree, &edit, error);
    g_unlink(index);
    return edited;
}

/* Returns the paths that `git status` lists, each ended by a NUL. */
static GString *list_edited_paths(Repository *repository, GError **error)
{
    char **arguments = WORDS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                             "--ignore-submodules");
    g_autoptr(GString) status = repository_ask_clone(repository, arguments, error);
    if (!status)
        return NULL;
    GString *paths = g_string_new(NULL);
    const char *end = status->str + status->len;
    for (const char *entry = status->str; entry < end; entry += strlen(entry) + 1) {
        const char *path = entry + strlen("XY ");
        bool is_nested_repository = g_str_has_suffix(path, "/");
        if (!is_nested_repository)
            g_string_append_len(paths, path, (gssize)strlen(path) + 1);
    }
    return paths;
}

char *edit_with_working_tree(Repository *repository, const char *tree, GError **error)
{
    g_autoptr(GString) top =
        repository_ask_clone(repository, WORDS("rev-parse", "--show-toplevel"), error);
    if (!top)
        return NULL;
    g_autoptr(GString) paths = list_edited_paths(repository, error);
    if (!paths)
        return NULL;
    GitCall update = {.arguments =
                          WORDS("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
                      .work_tree = g_strchomp(top->str),
                      .input = paths->str,
                      .input_length = paths->len};
    return edit_tree(repository, tree, update, error);
}

static char *read_patch(const char *path, GError **error)
{
    g_autofree char *saved = file_read(path, LIMIT_CAPTURE_BYTES, NULL, error);
    if (!saved)
        return NULL;
    const char *text = text_or(text_after(saved, "\xEF\xBB\xBF"), saved);
    /* CRLF in the patch's own headers comes from how it was saved, not from the files it changes.
     */
    if (pattern_match("(?m)^\\+\\+\\+ [^\\n]*\\r\\n", text, NULL))
        return text_replace(text, "\r\n", "\n");
    return g_strdup(text);
}

char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      const char *commit, GError **error)
{
    g_autofree char *patch = read_patch(path, error);
    if (!patch)
        return NULL;
    GitCall apply = {.arguments = WORDS("apply", "--cached", "--whitespace=nowarn"),
                     .input = patch};
    g_autoptr(GError) trouble = NULL;
    char *edited = edit_tree(repository, tree, apply, &trouble);
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_INPUT, "%s does not apply to %.12s; choose its base with --rev. %s", path,
             commit, trouble->message);
    else if (trouble)
        fail_with(error, &trouble);
    return edited;
}
