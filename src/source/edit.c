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
    g_autofree char *index = repository_scratch_index(repository);
    edit.index = index;
    char *edited = edit_in_index(repository, tree, &edit, error);
    g_unlink(index);
    return edited;
}

char *edit_with_entries(Repository *repository, const char *tree, char *const *entries,
                        GError **error)
{
    g_autoptr(GString) input = git_join_entries(entries);
    GitCall update = {.arguments = WORDS("update-index", "-z", "--index-info"),
                      .input = input->str,
                      .input_length = input->len};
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

/* The two sides' prefixes always differ, so a header that repeats one path has none, as under
 * diff.noprefix. Trying both levels would not do: a new file applies in the wrong place as well. */
static const char *level_of(const char *patch)
{
    static const char same_path[] = "(?m)^diff --git (.+) \\1$";
    static const char same_as_renamed[] =
        "(?m)^diff --git (.+) .+\\n(?:.*\\n){0,3}(?:rename|copy) from \\1$";
    if (pattern_match(same_path, patch, NULL) || pattern_match(same_as_renamed, patch, NULL))
        return "-p0";
    return "-p1";
}

const char *edit_patch_level(const char *path)
{
    g_autofree char *patch = read_patch(path, NULL);
    return level_of(patch);
}

char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      const char *commit, GError **error)
{
    g_autofree char *patch = read_patch(path, error);
    if (!patch)
        return NULL;
    GitCall apply = {.arguments =
                         WORDS("apply", "--cached", "--whitespace=nowarn", level_of(patch)),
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
