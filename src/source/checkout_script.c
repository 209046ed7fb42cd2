#include "source/checkout_script.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "source/history.h"

/* Returns a git command that runs in a directory, as shell text. */
static char *git_in(const char *directory, char *const *arguments)
{
    g_auto(GStrv) words = g_strdupv(WORDS("git", "-C", directory));
    strv_extend(&words, arguments);
    return shell_join(words);
}

static void add_git(GString *script, const char *directory, char *const *arguments)
{
    g_autofree char *command = git_in(directory, arguments);
    g_string_append_printf(script, "\n%s", command);
}

/* git fetches neither the start of a SHA nor X~1, so the clone is asked what the revision means. */
static void add_fetch_from_clone(GString *script, const char *target, const char *clone,
                                 const char *revision)
{
    g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
    g_autofree char *resolve =
        git_in(clone, WORDS("rev-parse", "--verify", "--end-of-options", commit));
    g_string_append_printf(script, "\ncommit=$(%s)", resolve);
    add_git(script, target, WORDS("fetch", "--quiet", "--depth=1", "--", clone));
    g_string_append(script, " \"$commit\"");
    add_git(script, target, WORDS("checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"));
}

/* For X~2 the server gives X with two more generations. */
static void add_fetch_from_server(GString *script, const char *target, const Tree *tree)
{
    gint64 back = 0;
    g_autofree char *name = history_split_revision(tree->revision, &back);
    g_autofree char *url = repository_url(tree->name);
    g_autofree char *depth = g_strdup_printf("--depth=%" G_GINT64_FORMAT, back + 1);
    g_autofree char *wanted = g_strdup_printf("FETCH_HEAD~%" G_GINT64_FORMAT, back);
    if (pattern_match("^[0-9a-f]{7,39}$", name, NULL))
        g_string_append(script, "\n# OPEN: the whole SHA, since git cannot fetch its start");
    add_git(script, target, WORDS("fetch", "--quiet", depth, "--", url, name));
    add_git(script, target, WORDS("checkout", "--quiet", "--force", "--detach", wanted));
}

/* A scratch index takes in the untracked files too, and leaves the clone's own index alone. */
static void add_working_tree(GString *script, const char *target, const char *clone)
{
    g_autofree char *objects = g_strconcat("GIT_OBJECT_DIRECTORY=", target, "/.git/objects", NULL);
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", target, "/.git/index", NULL);
    g_autofree char *add_all = shell_join(WORDS("env", objects, index, "git", "-C", clone, "-c",
                                                "core.splitIndex=false", "add", "--all"));
    g_string_append_printf(script, "\n%s", add_all);
    g_autofree char *write = git_in(target, WORDS("write-tree"));
    g_string_append_printf(script, "\ntree=$(%s)", write);
    add_git(script, target, WORDS("read-tree", "HEAD"));
    add_git(script, target, WORDS("read-tree", "--reset", "-u"));
    g_string_append(script, " \"$tree\"");
}

char *checkout_script(const Task *task, const Tree *tree, const char *target,
                      char *const *directories)
{
    const Overrides *overrides = task->overrides;
    g_autofree char *init = shell_join(WORDS("git", "init", "--quiet", target));
    GString *script = g_string_new("\n# source\n");
    g_string_append(script, init);
    if (directories && !tree->edited) {
        g_auto(GStrv) sparse = g_strdupv(WORDS("sparse-checkout", "set"));
        strv_extend(&sparse, directories);
        add_git(script, target, sparse);
    }

    g_autofree char *own_repository = recipe_repository(task->recipe);
    if (overrides->source && text_equal(tree->name, own_repository))
        add_fetch_from_clone(script, target, overrides->source, tree->revision);
    else
        add_fetch_from_server(script, target, tree);

    if (tree->edited && overrides->working_tree)
        add_working_tree(script, target, overrides->source);
    if (tree->edited && overrides->patch)
        add_git(script, target, WORDS("apply", overrides->patch));
    return g_string_free(script, FALSE);
}
