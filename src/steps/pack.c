#include "steps/pack.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"

#define NOBODY "cirepro <cirepro@localhost> 1700000000 +0000"

static char *commit_of(const Tree *tree, const char *commit, GError **error)
{
    g_autofree char *text = repository_read_commit(tree->repository, commit, NULL);
    g_autofree char *own_tree = pattern_capture("^tree (\\w+)", text);
    if (text_equal(own_tree, tree->id))
        return g_strdup(commit);
    g_autofree char *made_up = g_strdup_printf(
        "tree %s\nauthor " NOBODY "\ncommitter " NOBODY "\n\nThe tree under test\n", tree->id);
    GitCall call = {WORDS("hash-object", "-t", "commit", "-w", "--stdin"), .input = made_up};
    return repository_git(tree->repository, &call, error);
}

/* Given a list, git fetches in one go what a partial clone lacks. Returns the pack's checksum. */
static char *write_pack(const Tree *tree, const char *commit, const char *path, GError **error)
{
    GitCall list = {.arguments = WORDS("ls-tree", "-r", "-t", "-z", tree->id)};
    g_auto(GStrv) entries = repository_list(tree->repository, &list, error);
    if (!entries)
        return NULL;
    g_autoptr(GString) objects = g_string_new(NULL);
    g_string_printf(objects, "%s\n%s\n", commit, tree->id);
    STRV_EACH (entry, entries) {
        g_autofree char *id = pattern_capture("^\\d+ (?:blob|tree) (\\w+)", *entry);
        if (id)
            g_string_append_printf(objects, "%s\n", id);
    }
    GitCall pack = {WORDS("pack-objects", "-q", "--window=0", path), .input = objects->str};
    return repository_git(tree->repository, &pack, error);
}

char *pack_checkout(const Tree *tree, const char *commit, const char *path, GError **error)
{
    g_autofree char *head = commit_of(tree, commit, error);
    g_autofree char *checksum = head ? write_pack(tree, head, path, error) : NULL;
    if (!checksum)
        return NULL;
    g_autofree char *files = shell_quote(path);
    g_autofree char *url = repository_url(text_or(tree->name, "local"));
    g_autofree char *add_remote = shell_join(WORDS("git", "remote", "add", "origin", url));
    return g_strdup_printf("find . -mindepth 1 -delete\n"
                           "git init --quiet\n"
                           "for ending in pack idx; do\n"
                           "    cp %s-%s.$ending .git/objects/pack/pack-%s.$ending\n"
                           "done\n"
                           "echo %s >.git/shallow\n"
                           "%s\n"
                           "git checkout --quiet --detach %s\n",
                           files, checksum, checksum, head, add_remote, head);
}
