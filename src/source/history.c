#include "source/history.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "log/log.h"

#define WALK_DEPTH 256
#define DEEPEST_MERGE_BASE 16384
#define CLOCK_SKEW_SECONDS (30LL * 24 * 3600)

static const Field commit_fields[] = {
    {FIELD(Commit, id, FIELD_TEXT)},     {FIELD(Commit, tree, FIELD_TEXT)},
    {FIELD(Commit, parent, FIELD_TEXT)}, {FIELD(Commit, subject, FIELD_TEXT)},
    {FIELD(Commit, time, FIELD_COUNT)},  {0},
};
SCHEMA_DEFINE(Commit, commit, commit_fields, 0);

/* From the raw object, since a shallow boundary hides the parents of a parsed one. */
static Commit *lookup(Repository *repository, const char *prefix)
{
    g_autoptr(Commit) commit = commit_new();
    g_autofree char *text = pattern_match("^[0-9a-f]{7,40}$", prefix, NULL)
                                ? repository_read_commit(repository, prefix, &commit->id)
                                : NULL;
    Match match;
    if (!pattern_match(
            "(?s)^tree (\\w+)\\n(?:parent (\\w+)\\n)?.*?committer [^\\n]*> (\\d+).*?\\n\\n([^\\n]*)",
            text, &match))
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
    commit = id ? lookup(repository, id) : NULL;
    if (id && !commit)
        fail(error, ERROR_NOT_FOUND, "'%s' is not a commit", name);
    return commit;
}

static Commit *resolve_name(Repository *repository, const char *name, GError **error)
{
    /* A partial clone would fetch, and so write, if it were asked for a whole SHA that it lacks. */
    if (pattern_match(FULL_SHA, name, NULL))
        return obtain(repository, name, 1, error);
    g_autofree char *peeled = g_strconcat(name, "^{commit}", NULL);
    g_autoptr(GString) in_clone =
        repository_has_clone(repository)
            ? repository_ask_clone(repository, WORDS("rev-parse", "--verify", "--quiet", peeled),
                                   NULL)
            : NULL;
    if (in_clone)
        return obtain(repository, g_strstrip(in_clone->str), 1, error);

    /* git cannot fetch the start of a SHA. */
    Commit *cached = lookup(repository, name);
    if (cached)
        return cached;
    bool abbreviated = repository_name(repository) && pattern_match("^[0-9a-f]{7,}$", name, NULL);
    g_autoptr(json_t) answer =
        abbreviated ? github_get(NULL, "%s/commits/%s", repository_name(repository), name) : NULL;
    g_autofree char *id = pattern_capture("^([0-9a-f]{40})$", json_text_at(answer, "sha"));
    return obtain(repository, text_or(id, name), 1, error);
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
        commit = child->parent ? obtain(repository, child->parent, (int)back, error) : NULL;
        if (!child->parent)
            fail(error, ERROR_NOT_FOUND, "'%s' is before the first commit", revision);
    }
    return commit;
}

GPtrArray *history_line(Repository *repository, const Commit *good, const Commit *bad,
                        GError **error)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func(commit_free);
    for (Commit *commit = commit_copy(bad); commit;
         commit = obtain(repository, commit->parent, WALK_DEPTH, error)) {
        g_ptr_array_insert(line, 0, commit);
        if (text_equal(commit->id, good->id) && line->len > 1)
            return g_steal_pointer(&line);
        if (!commit->parent || commit->time < good->time - CLOCK_SKEW_SECONDS ||
            text_equal(commit->id, good->id)) {
            fail(error, ERROR_USAGE,
                 "the good commit %.12s is not a first-parent ancestor of the bad one, %.12s",
                 good->id, bad->id);
            break;
        }
    }
    return NULL;
}

char *history_merge(Repository *repository, const char *base, const char *head, GError **error)
{
    for (int depth = WALK_DEPTH / 4;; depth *= 4) {
        g_autofree char *common = repository_git(
            repository, &(GitCall){.arguments = WORDS("merge-base", base, head)}, NULL);
        if (common || depth > DEEPEST_MERGE_BASE)
            break;
        STRV_EACH (parent, WORDS(base, head)) {
            g_autofree char *fetched = repository_fetch(repository, *parent, depth, error);
            if (!fetched)
                return NULL;
        }
    }
    g_autoptr(GError) trouble = NULL;
    char *tree = repository_git(
        repository, &(GitCall){.arguments = WORDS("merge-tree", "--write-tree", base, head)},
        &trouble);
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_UNANSWERED,
             "CI's merge commit is gone, and its parents cannot be merged again: %s",
             trouble->message);
    else if (trouble)
        fail_with(error, &trouble);
    return tree;
}
