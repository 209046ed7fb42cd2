#include "source/edit.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

/* Makes the edit in an index of our own. */
static char *edit_tree(Repository *repository, const char *tree, GitCall edit, GError **error)
{
    g_autoptr(ScratchIndex) index = repository_scratch_index(repository);
    GitCall read = {.arguments = WORDS("read-tree", tree), .index = index};
    edit.index = index;
    if (!repository_run(repository, &read, error) || !repository_run(repository, &edit, error))
        return NULL;
    GitCall write = {.arguments = WORDS("write-tree", "--missing-ok"), .index = index};
    return repository_git(repository, &write, error);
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

static char *apply_in(Repository *repository, const char *tree, const char *patch,
                      const char *directory, const char *context, GError **error)
{
    g_autofree char *option = g_strconcat("--directory=", directory, NULL);
    GitCall apply = {.arguments = WORDS("apply", "--cached", "--whitespace=nowarn", level_of(patch),
                                        option, context),
                     .input = patch};
    return edit_tree(repository, tree, apply, error);
}

char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      char *const *mirrored, const char *commit, GError **error)
{
    g_autofree char *patch = read_patch(path, error);
    if (!patch)
        return NULL;
    g_autoptr(GError) trouble = NULL;
    char *edited = apply_in(repository, tree, patch, "", NULL, &trouble);
    STRV_EACH (directory, mirrored)
        if (!edited && error_is(trouble, ERROR_SYSTEM))
            edited = apply_in(repository, tree, patch, *directory, NULL, NULL);
    if (edited)
        return edited;
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_INPUT, "%s does not apply to %.12s; choose its base with --rev. %s", path,
             commit, trouble->message);
    else
        fail_with(error, &trouble);
    return NULL;
}

char *edit_with_difference(Repository *repository, const char *tree, const char *from,
                           const char *to, const char *path, const char *context)
{
    GitCall compare = {.arguments = WORDS("--literal-pathspecs", "diff-tree", "-p", "--binary",
                                          from, to, "--", path)};
    g_autofree char *patch = repository_read_output(repository, &compare, NULL);
    return patch ? apply_in(repository, tree, patch, "", context, NULL) : NULL;
}

/* Returns a file's entry, or one that deletes the file if the tree lacks it. */
static char *entry_of(Repository *repository, const char *tree, const char *path, GError **error)
{
    GitCall list = {.arguments = WORDS("--literal-pathspecs", "ls-tree", "-z", tree, "--", path)};
    g_auto(GStrv) entries = repository_list(repository, &list, error);
    if (!entries)
        return NULL;
    return *entries ? g_strdup(*entries) : g_strdup_printf("0 %040d\t%s", 0, path);
}

char *edit_with_file(Repository *repository, const char *tree, const char *path, const char *text,
                     GError **error)
{
    g_autofree char *old = entry_of(repository, tree, path, error);
    GitCall store = {.arguments = WORDS("hash-object", "-w", "--stdin"), .input = text};
    g_autofree char *blob = old ? repository_git(repository, &store, error) : NULL;
    if (!blob)
        return NULL;
    g_autofree char *entry =
        g_strdup_printf("%.*s %s\t%s", (int)strcspn(old, " "), old, blob, path);
    return edit_with_entries(repository, tree, WORDS(entry), error);
}

char *edit_with_files_of(Repository *repository, const char *tree, const char *other,
                         char *const *paths, GError **error)
{
    g_auto(GStrv) entries = NULL;
    STRV_EACH (path, paths) {
        char *entry = entry_of(repository, other, *path, error);
        if (!entry)
            return NULL;
        strv_take(&entries, entry);
    }
    return edit_with_entries(repository, tree, entries, error);
}
