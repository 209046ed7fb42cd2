#include "source/checkout_script.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "source/edit.h"
#include "source/history.h"

/* Returns a git command that runs in a directory, as shell text. */
static char *git_in(const char *directory, char *const *arguments)
{
    g_auto(GStrv) words = g_strdupv(WORDS("git", "-C", directory));
    strv_extend(&words, arguments);
    return shell_join(words);
}

static void add_git(Executor *exec, const char *directory, char *const *arguments)
{
    g_autofree char *command = git_in(directory, arguments);
    exec_script(exec, "%s", command);
}

/* git fetches neither the start of a SHA nor X~1, so the clone is asked what the revision means. */
static void add_fetch_from_clone(Executor *exec, const char *target, const char *clone,
                                 const char *revision)
{
    g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
    g_autofree char *resolve =
        git_in(clone, WORDS("rev-parse", "--verify", "--end-of-options", commit));
    g_autofree char *fetch = git_in(target, WORDS("fetch", "--quiet", "--depth=1", "--", clone));
    exec_script(exec, "commit=$(%s)\n%s \"$commit\"", resolve, fetch);
    add_git(exec, target, WORDS("checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"));
}

/* For X~2 the server gives X with two more generations. */
static void add_fetch_from_server(Executor *exec, const char *target, const Tree *tree)
{
    gint64 back = 0;
    g_autofree char *name = history_split_revision(tree->revision, &back);
    g_autofree char *url = repository_url(tree->name);
    g_autofree char *depth = g_strdup_printf("--depth=%" G_GINT64_FORMAT, back + 1);
    g_autofree char *wanted = g_strdup_printf("FETCH_HEAD~%" G_GINT64_FORMAT, back);
    if (pattern_match("^[0-9a-f]{7,39}$", name, NULL))
        exec_leaves_open(exec, "the whole SHA, since git cannot fetch its start");
    add_git(exec, target, WORDS("fetch", "--quiet", depth, "--", url, name));
    add_git(exec, target, WORDS("checkout", "--quiet", "--force", "--detach", wanted));
}

/* The clone lends its history, so the copy need not stay shallow. */
static void add_merge(Executor *exec, const char *target, const Source *ci)
{
    g_autofree char *own = shell_quote(target);
    g_autofree char *url = repository_url(text_or(ci->repository, "local"));
    const char *base = ci->parents[0];
    g_autofree char *fetch = git_in(target, WORDS("fetch", "--quiet", "--", url, base));
    g_autofree char *commit =
        git_in(target, WORDS("-c", "user.name=cirepro", "-c", "user.email=cirepro@localhost",
                             "commit-tree", "-p", "HEAD", "-m", "Working tree"));
    g_autofree char *merge = git_in(target, WORDS("merge-tree", "--write-tree", base));
    g_autofree char *has_base = git_in(target, WORDS("cat-file", "-e", base));
    exec_script(exec, "rm -f %s/.git/shallow\n%s || %s", own, has_base, fetch);
    exec_script(exec, "tree=$(%s \"$(%s \"$tree\")\")", merge, commit);
}

static void add_merge_of_commit(Executor *exec, const char *target, const char *clone,
                                const Source *ci)
{
    if (!clone) {
        exec_leaves_open(exec, "its merge into %s, which needs the history", ci->parents[0]);
        return;
    }
    g_autofree char *locate =
        git_in(clone, WORDS("rev-parse", "--path-format=absolute", "--git-path"));
    g_autofree char *own = shell_quote(target);
    exec_script(exec, "%s objects >%s/.git/objects/info/alternates\ntree=HEAD^{tree}", locate, own);
    add_merge(exec, target, ci);
    g_autofree char *is_merged =
        git_in(target, WORDS("merge-base", "--is-ancestor", "HEAD", ci->parents[0]));
    g_autofree char *read = git_in(target, WORDS("read-tree", "--reset", "-u"));
    exec_script(exec, "%s || %s \"$tree\"", is_merged, read);
}

static void add_patch(Executor *exec, const char *target, const char *patch, char *const *mirrored)
{
    const char *level = edit_patch_level(patch);
    g_auto(GStrv) attempts = NULL;
    strv_take(&attempts, git_in(target, WORDS("apply", level, patch)));
    STRV_EACH (directory, mirrored)
        strv_take(&attempts,
                  git_in(target, WORDS("apply", level, "--directory", *directory, patch)));
    g_autofree char *line = strv_join(" || ", attempts);
    exec_script(exec, "%s", line);
}

/* The clone's own git reads the edits into a copy of its index, and writes only into the target. */
static void add_working_tree(Executor *exec, const char *target, const char *clone,
                             const Source *ci)
{
    g_autofree char *locate =
        git_in(clone, WORDS("rev-parse", "--path-format=absolute", "--git-path"));
    g_autofree char *own = shell_quote(target);
    exec_script(exec, "%s objects >%s/.git/objects/info/alternates", locate, own);
    exec_script(exec, "cp -p \"$(%s index)\" %s/.git/edited", locate, own);

    g_autofree char *git =
        git_in(clone, WORDS("-c", "core.splitIndex=false", "-c", "core.safecrlf=false"));
    g_autofree char *on_copy = g_strdup_printf(
        "GIT_OBJECT_DIRECTORY=%s/.git/objects GIT_INDEX_FILE=%s/.git/edited %s", own, own, git);
    exec_script(exec, "%s add --all --sparse", on_copy);
    exec_script(exec, "tree=$(%s write-tree)", on_copy);
    if (strv_count(ci->parents) == 2)
        add_merge(exec, target, ci);
    exec_script(exec, "git -C %s read-tree --reset -u \"$tree\"", own);
}

/* A relative URL in .gitmodules starts from the origin's. */
static void add_submodules(Executor *exec, const char *target, const Tree *tree)
{
    g_autofree char *url = repository_url(text_or(tree->name, "local"));
    g_autofree char *set_origin = git_in(target, WORDS("config", "remote.origin.url", url));
    g_autofree char *update = git_in(
        target, WORDS("submodule", "--quiet", "update", "--init", "--recursive", "--depth=1"));
    g_autofree char *own = shell_quote(target);
    exec_script(exec, "if [ -f %s/.gitmodules ]; then\n    %s\n    %s\nfi", own, set_origin,
                update);
}

void checkout_script(const Context *context, const Workspace *workspace)
{
    Executor *exec = context->exec;
    const Task *task = context->task;
    const Overrides *overrides = task->overrides;
    const Tree *tree = workspace->tree;
    const char *target = workspace->sources;
    g_autofree char *own = shell_quote(target);
    exec_script(exec, "\n# source\ngit init --quiet %s", own);
    if (workspace->directories && !tree->edited) {
        g_auto(GStrv) sparse = g_strdupv(WORDS("sparse-checkout", "set"));
        strv_extend(&sparse, workspace->directories);
        add_git(exec, target, sparse);
    }

    g_autofree char *own_repository = recipe_repository(task->recipe);
    if (overrides->source && text_equal(tree->name, own_repository))
        add_fetch_from_clone(exec, target, overrides->source, tree->revision);
    else
        add_fetch_from_server(exec, target, tree);

    if (tree->edited && overrides->working_tree)
        add_working_tree(exec, target, overrides->source, &task->recipe->source);
    else if (overrides->rev && text_equal(tree->revision, overrides->rev) &&
             strv_count(task->recipe->source.parents) == 2)
        add_merge_of_commit(exec, target, overrides->source, &task->recipe->source);
    if (tree->edited && overrides->patch)
        add_patch(exec, target, overrides->patch, task->profile->mirrored);
    add_submodules(exec, target, tree);
}
