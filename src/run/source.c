/* Which tree is tested: CI's commit, or another with the user's changes. */
#include "base/limits.h"
#include "run/history.h"
#include "run/step.h"

#include <glib/gstdio.h>

/* The tree that CI tested. A pull request's merge commit may be gone, and is then made again. */
static char *tested_tree(Run *run, Repository *repository, const Source *source, char **commit,
                         GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Commit) found = history_resolve(repository, source->commit, &trouble);
    if (found) {
        text_set(commit, found->id);
        return g_strdup(found->tree);
    }
    if (!error_is(trouble, ERROR_NOT_FOUND) || strv_count(source->parents) != 2) {
        fail_with(error, &trouble);
        return NULL;
    }
    run_note(run, "CI's merge commit is gone; merging %.12s into %.12s again", source->parents[1],
             source->parents[0]);
    text_set(commit, source->commit);
    return history_merge(repository, source->parents[0], source->parents[1], error);
}

/* Edits the tree through an index of our own, which leaves the user's alone. */
static bool edit_tree(Run *run, GitCall edit, GError **error)
{
    g_autofree char *name = g_strdup_printf("index-%08x", g_random_int());
    g_autofree char *index = cache_path(name);
    Repository *repository = run->source.repository;
    edit.index = index;
    g_autofree char *read = repository_git(
        repository, &(GitCall){.arguments = WORDS("read-tree", run->source.id), .index = index},
        error);
    g_autofree char *edited = read ? repository_git(repository, &edit, error) : NULL;
    text_take(&run->source.id,
              edited ? repository_git(repository,
                                      &(GitCall){.arguments = WORDS("write-tree", "--missing-ok"),
                                                 .index = index},
                                      error)
                     : NULL);
    g_unlink(index);
    return run->source.id;
}

static bool add_working_tree(Run *run, GError **error)
{
    Repository *repository = run->source.repository;
    g_autoptr(GString) top =
        repository_ask_clone(repository, WORDS("rev-parse", "--show-toplevel"), error);
    g_autoptr(GString) status =
        top ? repository_ask_clone(repository,
                                   WORDS("status", "--porcelain", "-z", "--no-renames",
                                         "--untracked-files=all", "--ignore-submodules"),
                                   error)
            : NULL;
    if (!status)
        return false;
    g_autoptr(GString) paths = g_string_new(NULL);
    for (const char *entry = status->str; entry < status->str + status->len;
         entry += strlen(entry) + 1) {
        const char *path = entry + strlen("XY ");
        if (!g_str_has_suffix(path, "/"))
            g_string_append_len(paths, path, (gssize)strlen(path) + 1);
    }
    return edit_tree(run,
                     (GitCall){.arguments = WORDS("update-index", "--add", "--remove", "--replace",
                                                  "-z", "--stdin"),
                               .work_tree = g_strchomp(top->str),
                               .input = paths->str,
                               .input_length = paths->len},
                     error);
}

static bool add_patch(Run *run, const char *path, GError **error)
{
    g_autofree char *saved = file_read(path, LIMIT_CAPTURE_BYTES, NULL, error);
    if (!saved)
        return false;
    /* CRLF in the patch's own headers comes from how it was saved, not from the files that it
     * changes. */
    const char *text = text_or(text_after(saved, "\xEF\xBB\xBF"), saved);
    g_autofree char *patch = pattern_match("(?m)^\\+\\+\\+ [^\\n]*\\r\\n", text, NULL)
                                 ? text_replace(text, "\r\n", "\n")
                                 : g_strdup(text);
    g_autoptr(GError) trouble = NULL;
    if (edit_tree(run,
                  (GitCall){.arguments = WORDS("apply", "--cached", "--whitespace=nowarn"),
                            .input = patch},
                  &trouble))
        return true;
    if (!error_is(trouble, ERROR_SYSTEM))
        return fail_with(error, &trouble);
    return fail(error, ERROR_INPUT, "%s does not apply to %.12s; choose its base with --rev. %s",
                path, run->result->commit, trouble->message);
}

static bool classify_change(Run *run, const char *ci_tree, GError **error)
{
    run->changed = !text_equal(ci_tree, run->source.id);
    if (!run->changed)
        return true;
    g_autofree char *listed = repository_git(
        run->source.repository,
        &(GitCall){.arguments = WORDS("diff-tree", "-r", "--name-only", ci_tree, run->source.id)},
        error);
    if (!listed)
        return false;
    g_auto(GStrv) paths = g_strsplit(listed, "\n", -1);
    STRV_EACH (path, paths)
        run->changed_non_test |= !strv_matches(run->profile->test_paths, *path);
    return true;
}

static bool choose_tests(Run *run, const char *ci_tree, GError **error)
{
    const Source *tests = &run->recipe->tests;
    run->tests.name = g_strdup(text_or(tests->repository, run->source.name));
    bool same_repository = text_equal(run->tests.name, run->source.name);
    bool from_elsewhere =
        tests->commit && !(same_repository && run->changed && !run->changed_non_test);
    if (run->plan) {
        run->tests.id = g_strdup(from_elsewhere ? tests->commit : run->source.id);
        return true;
    }
    run->tests.repository =
        repository_open(run->tests.name, same_repository ? run->overrides->source : NULL, error);
    if (!run->tests.repository)
        return false;
    g_autofree char *commit = NULL;
    run->tests.id =
        from_elsewhere ? tested_tree(run, run->tests.repository, tests, &commit, error)
                       : g_strdup(run->overrides->keep_tests && ci_tree ? ci_tree : run->source.id);
    if (tests->commit && run->tests.id)
        result_compare(run->result, "tests", tests->commit, text_or(commit, run->result->commit),
                       !from_elsewhere);
    return run->tests.id;
}

bool source_resolve(Run *run, GError **error)
{
    const Overrides *overrides = run->overrides;
    const Source *ci = &run->recipe->source;
    const char *revision = overrides->working_tree ? "HEAD" : overrides->rev;
    run->source.name = replay_repository(run->recipe);
    if (!revision && !ci->commit)
        return fail(error, ERROR_USAGE,
                    "the commit that CI tested is not known; give it with --rev");
    if (!run->source.name && !overrides->source)
        return fail(error, ERROR_USAGE,
                    "the repository is not known; give a clone of it with --source");
    if (run->plan) {
        run->source.id = g_strdup(text_or(revision, ci->commit));
        run->changed = run->changed_non_test =
            ci->commit && (overrides->patch || !text_equal(run->source.id, ci->commit));
        return choose_tests(run, NULL, error);
    }

    Repository *repository = run->source.repository =
        repository_open(run->source.name, overrides->source, error);
    if (!repository)
        return false;
    /* With another revision, CI's own is needed only to tell what changed. */
    g_autofree char *ci_commit = NULL;
    g_autofree char *ci_tree =
        ci->commit ? tested_tree(run, repository, ci, &ci_commit, revision ? NULL : error) : NULL;
    g_autoptr(Commit) chosen = revision ? history_resolve(repository, revision, error) : NULL;
    if (revision ? !chosen : !ci_tree)
        return false;
    run->result->commit = g_strdup(chosen ? chosen->id : ci_commit);
    run->source.id = g_strdup(chosen ? chosen->tree : ci_tree);
    if ((overrides->working_tree && !add_working_tree(run, error)) ||
        (overrides->patch && !add_patch(run, overrides->patch, error)))
        return false;

    const char *reference = ci->commit || !chosen ? ci_tree : chosen->tree;
    if (!reference)
        run->changed = run->changed_non_test = true;
    else if (!classify_change(run, reference, error))
        return false;
    g_autofree char *local =
        g_strconcat(run->result->commit, overrides->working_tree ? " + working tree" : "",
                    overrides->patch ? " + patch" : "", NULL);
    result_compare(run->result, "commit", text_or(ci_commit, ci->commit), local,
                   run->changed || (ci_commit && !text_equal(ci_commit, run->result->commit)));
    return choose_tests(run, ci_tree, error);
}
