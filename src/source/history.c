#include "source/history.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "log/log.h"
#include "source/edit.h"

#define WALK_DEPTH 256
#define DEEPEST_MERGE_BASE 16384
#define CLOCK_SKEW_SECONDS (30LL * 24 * 3600)

static const Field commit_fields[] = {
    {FIELD(Commit, id, FIELD_TEXT)},     {FIELD(Commit, tree, FIELD_TEXT)},
    {FIELD(Commit, parent, FIELD_TEXT)}, {FIELD(Commit, subject, FIELD_TEXT)},
    {FIELD(Commit, time, FIELD_COUNT)},  {0},
};
SCHEMA_DEFINE(Commit, commit, commit_fields, 0);

/* This reads the raw object, since a shallow boundary hides the parents of a parsed one. */
static Commit *lookup(Repository *repository, const char *prefix)
{
    static const char layout[] =
        "(?s)^tree (\\w+)\\n(?:parent (\\w+)\\n)?.*?committer [^\\n]*> (\\d+).*?\\n\\n([^\\n]*)";
    if (!pattern_match("^[0-9a-f]{7,40}$", prefix, NULL))
        return NULL;
    g_autoptr(Commit) commit = commit_new();
    g_autofree char *text = repository_read_commit(repository, prefix, &commit->id);
    Match match;
    if (!pattern_match(layout, text, &match))
        return NULL;
    commit->tree = match_group(&match, 1);
    commit->parent = match_group(&match, 2);
    commit->time = match_number(&match, 3);
    commit->subject = match_group(&match, 4);
    return g_steal_pointer(&commit);
}

static Commit *obtain(Repository *repository, const char *name, int depth, GError **error)
{
    Commit *commit = lookup(repository, name);
    if (commit)
        return commit;
    g_autofree char *id = repository_fetch(repository, name, depth, error);
    if (!id)
        return NULL;
    commit = lookup(repository, id);
    if (!commit)
        fail(error, ERROR_NOT_FOUND, "'%s' is not a commit", name);
    return commit;
}

static char *id_in_clone(const Repository *repository, const char *name)
{
    const Clone *clone = repository_clone(repository);
    if (!clone)
        return NULL;
    g_autofree char *peeled = g_strconcat(name, "^{commit}", NULL);
    return git_text(clone_ask(clone, WORDS("rev-parse", "--verify", "--quiet", peeled), NULL));
}

/* git cannot fetch the start of a SHA, so GitHub is asked for the whole. */
static char *complete_id(const Repository *repository, const char *name)
{
    if (!repository_name(repository) || !pattern_match("^[0-9a-f]{7,}$", name, NULL))
        return NULL;
    g_autoptr(json_t) answer = github_get(NULL, "%s/commits/%s", repository_name(repository), name);
    return pattern_capture("^([0-9a-f]{40})$", json_text_at(answer, "sha"));
}

static Commit *resolve_name(Repository *repository, const char *name, GError **error)
{
    /* A partial clone would fetch, and so write, if it were asked for a whole SHA that it lacks. */
    if (pattern_match(FULL_SHA, name, NULL))
        return obtain(repository, name, 1, error);
    g_autofree char *in_clone = id_in_clone(repository, name);
    if (in_clone)
        return obtain(repository, in_clone, 1, error);
    Commit *cached = lookup(repository, name);
    if (cached)
        return cached;
    g_autofree char *whole = complete_id(repository, name);
    return obtain(repository, text_or(whole, name), 1, error);
}

char *history_split_revision(const char *revision, gint64 *back)
{
    size_t length = strcspn(revision, "~^");
    *back = 0;
    Match step;
    for (const char *at = revision + length; pattern_match("^[~^](\\d+)?", at, &step);
         at = match_rest(&step)) {
        if (match_has(&step, 1))
            *back += match_number(&step, 1);
        else
            *back += 1;
    }
    return g_strndup(revision, length);
}

Commit *history_resolve(Repository *repository, const char *revision, GError **error)
{
    gint64 back = 0;
    g_autofree char *name = history_split_revision(revision, &back);
    if (!pattern_match(REVISION_NAME, name, NULL) ||
        !pattern_match("^(?:\\^|~\\d{0,4})*$", revision + strlen(name), NULL)) {
        fail(error, ERROR_USAGE,
             "'%s' is no revision; give a commit, branch or tag, then any ^ or ~N", revision);
        return NULL;
    }

    Commit *commit = resolve_name(repository, name, error);
    for (; commit && back > 0; back--) {
        g_autoptr(Commit) child = commit;
        if (!child->parent) {
            fail(error, ERROR_NOT_FOUND, "'%s' is before the first commit", revision);
            return NULL;
        }
        commit = obtain(repository, child->parent, (int)back, error);
    }
    return commit;
}

GPtrArray *history_line(Repository *repository, const Commit *good, const Commit *bad,
                        GError **error)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func(commit_free);
    Commit *commit = commit_copy(bad);
    while (commit) {
        g_ptr_array_insert(line, 0, commit);
        bool is_good = text_equal(commit->id, good->id);
        if (is_good && line->len > 1)
            return g_steal_pointer(&line);
        bool is_too_old = commit->time < good->time - CLOCK_SKEW_SECONDS;
        if (is_good || is_too_old || !commit->parent) {
            fail(error, ERROR_USAGE,
                 "the good commit %.12s is not a first-parent ancestor of the bad one, %.12s",
                 good->id, bad->id);
            return NULL;
        }
        commit = obtain(repository, commit->parent, WALK_DEPTH, error);
    }
    return NULL;
}

/* Fetches ever more of two commits' history, until they have an ancestor in common. */
static bool deepen_to_merge_base(Repository *repository, const char *base, const char *head,
                                 char *const *on_server, GError **error)
{
    GitCall find_base = {.arguments = WORDS("merge-base", base, head)};
    for (int depth = WALK_DEPTH / 4; depth <= DEEPEST_MERGE_BASE; depth *= 4) {
        if (repository_run(repository, &find_base, NULL))
            return true;
        STRV_EACH (parent, on_server) {
            g_autofree char *fetched = repository_fetch(repository, *parent, depth, error);
            if (!fetched)
                return false;
        }
    }
    return true;
}

/* `what` names the merge in the error. */
static char *merge(Repository *repository, const char *base, const char *head,
                   char *const *on_server, const char *what, GError **error)
{
    g_autofree char *version = git_version();
    if (version && strverscmp(version, "2.38") < 0) {
        fail(error, ERROR_UNANSWERED,
             "the pull request must be merged again, which needs git 2.38; this is git %s",
             version);
        return NULL;
    }
    if (!deepen_to_merge_base(repository, base, head, on_server, error))
        return NULL;
    g_autoptr(GError) trouble = NULL;
    char *tree = repository_git(
        repository, &(GitCall){.arguments = WORDS("merge-tree", "--write-tree", base, head)},
        &trouble);
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_UNANSWERED, "%s: %s", what, trouble->message);
    else if (trouble)
        fail_with(error, &trouble);
    return tree;
}

char *history_merge(Repository *repository, const char *base, const char *head, GError **error)
{
    return merge(repository, base, head, WORDS(base, head),
                 "CI's merge commit is gone, and its parents cannot be merged again", error);
}

char *history_merge_into_base(Repository *repository, char *const *parents, const char *head,
                              const char *edited, GError **error)
{
    g_autoptr(Commit) base = obtain(repository, parents[0], 1, error);
    if (!base || !deepen_to_merge_base(repository, base->id, head, parents, error))
        return NULL;
    GitCall is_ancestor = {.arguments = WORDS("merge-base", "--is-ancestor", head, base->id)};
    GitCall has_base = {.arguments = WORDS("merge-base", "--is-ancestor", base->id, head)};
    g_autoptr(Commit) as_it_is = lookup(repository, head);
    if ((!edited && repository_run(repository, &is_ancestor, NULL)) ||
        repository_run(repository, &has_base, NULL))
        return g_strdup(text_or(edited, as_it_is->tree));

    GitCall call = {.arguments = WORDS("-c", "user.name=cirepro", "-c",
                                       "user.email=cirepro@localhost", "commit-tree", "-p", head,
                                       "-m", "Edits", text_or(edited, as_it_is->tree))};
    g_autofree char *commit = repository_git(repository, &call, error);
    if (!commit)
        return NULL;
    g_autofree char *what = g_strdup_printf(
        "CI merged the pull request into %.12s, and your change does not merge into that; "
        "merge it in your clone first",
        base->id);
    return merge(repository, base->id, commit, parents, what, error);
}

/* A shallow history may not show the ancestry, and two commits may share their second. */
bool history_is_earlier(Repository *repository, const Commit *commit, const char *other)
{
    g_autoptr(Commit) later = lookup(repository, other);
    if (!later || later->time != commit->time)
        return later && commit->time < later->time;
    GitCall ask = {.arguments = WORDS("merge-base", "--is-ancestor", commit->id, later->id)};
    return repository_run(repository, &ask, NULL);
}

/* Returns what git prints of the line's changes to these files. Each commit's pair of trees is on a
 * line, and a file that it changed on the next, after a colon. */
static char *changes_to(Repository *repository, const GPtrArray *line, guint first,
                        char *const *paths)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (guint i = first; i < line->len; i++)
        g_string_append_printf(pairs, "%s %s\n", ((const Commit *)line->pdata[i - 1])->tree,
                               ((const Commit *)line->pdata[i])->tree);
    g_auto(GStrv) arguments =
        g_strdupv(WORDS("--literal-pathspecs", "diff-tree", "--stdin", "-r", "--"));
    strv_extend(&arguments, paths);
    return repository_git(repository, &(GitCall){.arguments = arguments, .input = pairs->str},
                          NULL);
}

GArray *history_reverts(Repository *repository, const GPtrArray *line, const char *id)
{
    guint at = 1;
    while (!text_equal(((const Commit *)line->pdata[at])->id, id))
        at++;
    const Commit *parent = line->pdata[at - 1];
    const Commit *commit = line->pdata[at];
    GitCall list = {.arguments =
                        WORDS("diff-tree", "-r", "--name-only", "-z", parent->tree, commit->tree)};
    g_auto(GStrv) paths = repository_list(repository, &list, NULL);
    g_autofree char *changes = changes_to(repository, line, at + 1, paths);

    GArray *reverts = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = at + 1; i + 1 < line->len; i++) {
        const Commit *later = line->pdata[i];
        g_autofree char *mark = g_strconcat(" ", later->tree, "\n:", NULL);
        const char *rest = changes ? strstr(changes, mark) : NULL;
        bool undoes = rest && text_has_nocase(later->subject, "revert");
        Match file;
        while (!undoes && pattern_match("^(?: \\w+)?\\n:[^\\t]*\\t(.*)", rest, &file)) {
            g_autofree char *path = match_group(&file, 1);
            g_autofree char *again = edit_with_difference(repository, later->tree, parent->tree,
                                                          commit->tree, path, NULL);
            undoes = again != NULL;
            rest = match_rest(&file);
        }
        if (undoes)
            g_array_append_val(reverts, i);
    }
    return reverts;
}
