#include "steps/pack.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"

#define NOBODY "cirepro <cirepro@localhost> 1700000000 +0000"

/* What the user's clone knows of a commit's past: enough for `git describe` and `git log`. */
typedef struct {
    char *commits, *roots; /* an id on each line */
    char *tags;            /* an id and a name on each line */
} Past;

static void past_clear(Past *past)
{
    g_free(past->commits);
    g_free(past->roots);
    g_free(past->tags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Past, past_clear)

static Past past_of(const Clone *clone, const char *commit)
{
    Past past = {0};
    char **roots = WORDS("rev-list", "--max-parents=0", commit);
    char **tags =
        WORDS("tag", "--format=%(objectname) %(refname)", "--no-column", "--merged", commit);
    if (clone && (past.roots = git_text(clone_ask(clone, roots, NULL)))) {
        past.commits = git_text(clone_ask(clone, WORDS("rev-list", commit), NULL));
        past.tags = git_text(clone_ask(clone, tags, NULL));
    }
    return past;
}

static char *commit_of(const Tree *tree, const char *commit, const Past *past, GError **error)
{
    g_autofree char *text = repository_read_commit(tree->repository, commit, NULL);
    g_autofree char *own_tree = pattern_capture("^tree (\\w+)", text);
    if (text_equal(own_tree, tree->id))
        return g_strdup(commit);
    g_autofree char *parent = past->commits ? g_strdup_printf("parent %s\n", commit) : NULL;
    g_autofree char *made_up = g_strdup_printf("tree %s\n%sauthor " NOBODY "\ncommitter " NOBODY
                                               "\n\nThe tree under test\n",
                                               tree->id, text_or(parent, ""));
    GitCall call = {WORDS("hash-object", "-t", "commit", "-w", "--stdin"), .input = made_up};
    return repository_git(tree->repository, &call, error);
}

/* Given a list, git fetches in one go what a partial clone lacks. Returns the pack's checksum. */
static char *write_pack(const Tree *tree, const char *commit, const Past *past, const char *path,
                        GError **error)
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
    STRV_EACH (lines, WORDS(text_or(past->commits, ""), text_or(past->tags, "")))
        if (**lines)
            g_string_append_printf(objects, "%s\n", *lines);
    GitCall pack = {WORDS("pack-objects", "-q", "--window=0", path), .input = objects->str};
    return repository_git(tree->repository, &pack, error);
}

char *pack_checkout(const Tree *tree, const char *commit, bool with_history, const char *path,
                    GError **error)
{
    g_auto(Past) past = past_of(with_history ? repository_clone(tree->repository) : NULL, commit);
    g_autofree char *head = commit_of(tree, commit, &past, error);
    g_autofree char *checksum = head ? write_pack(tree, head, &past, path, error) : NULL;
    if (!checksum)
        return NULL;
    g_autofree char *files = shell_quote(path);
    g_autofree char *ends = shell_quote(past.commits ? past.roots : head);
    g_autofree char *tags = shell_quote(text_or(past.tags, ""));
    g_autofree char *url = repository_url(text_or(tree->name, "local"));
    g_autofree char *add_remote = shell_join(WORDS("git", "remote", "add", "origin", url));
    return g_strdup_printf("find . -mindepth 1 -delete\n"
                           "git init --quiet\n"
                           "for ending in pack idx; do\n"
                           "    cp %s-%s.$ending .git/objects/pack/pack-%s.$ending\n"
                           "done\n"
                           "echo %s >.git/shallow\n"
                           "echo %s | sed /^$/d >.git/packed-refs\n"
                           "%s\n"
                           "git checkout --quiet --detach %s\n",
                           files, checksum, checksum, ends, tags, add_remote, head);
}
