#include "source/sources.h"

#include "base/text.h"
#include "source/edit.h"
#include "source/history.h"
#include "source/submodules.h"
#include "source/working_tree.h"

static void tree_clear(Tree *tree)
{
    g_clear_pointer(&tree->repository, repository_free);
    g_free(tree->name);
    g_free(tree->revision);
    g_free(tree->id);
}

void sources_free(Sources *sources)
{
    tree_clear(&sources->source);
    tree_clear(&sources->tests);
    g_free(sources->commit);
    g_free(sources->ci_tree);
    g_free(sources->unchanged_tree);
    g_free(sources->merged_into);
    g_free(sources->lack);
    g_strfreev(sources->changed_paths);
    g_free(sources);
}

/* Returns the revision that the user chose, or NULL for CI's own. */
static const char *chosen_revision(const Overrides *overrides)
{
    if (overrides->working_tree)
        return "HEAD";
    return overrides->rev;
}

static bool is_out_of_reach(const GError *trouble)
{
    return error_is(trouble, ERROR_NOT_FOUND) || error_is(trouble, ERROR_NETWORK);
}

/* Returns the tree that CI tested, and sets *commit. A pull request's merge commit may be gone,
 * and is then made again from its parents. */
static char *find_tested_tree(Notes *notes, Repository *repository, const Source *source,
                              char **commit, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Commit) found = history_resolve(repository, source->commit, &trouble);
    if (found) {
        text_set(commit, found->id);
        return g_strdup(found->tree);
    }
    if (!is_out_of_reach(trouble) || strv_count(source->parents) != 2) {
        fail_with(error, &trouble);
        return NULL;
    }
    const char *base = source->parents[0];
    const char *head = source->parents[1];
    notes_add(notes, "CI's merge commit is gone; merging %.12s into %.12s again", head, base);
    text_set(commit, source->commit);
    return history_merge(repository, base, head, error);
}

static bool find_commit(const Context *context, Sources *sources, char **ci_commit, GError **error)
{
    const Task *task = context->task;
    const Source *ci = &task->recipe->source;
    Repository *repository = sources->source.repository;
    const char *revision = chosen_revision(task->overrides);

    g_autoptr(GError) trouble = NULL;
    if (ci->commit)
        sources->ci_tree = find_tested_tree(context->notes, repository, ci, ci_commit, &trouble);
    if (!revision && trouble)
        return fail_with(error, &trouble);
    if (!revision) {
        text_set(&sources->commit, *ci_commit);
        text_set(&sources->source.id, sources->ci_tree);
        return true;
    }

    /* With another revision, CI's own is needed only to tell what changed, so it may be gone. */
    g_autoptr(Commit) chosen = history_resolve(repository, revision, error);
    if (!chosen)
        return false;
    text_set(&sources->commit, chosen->id);
    text_set(&sources->source.id, chosen->tree);
    if (sources->ci_tree && !sources->source.edited)
        sources->earlier = history_is_earlier(repository, chosen, *ci_commit);
    return true;
}

/* CI tested a pull request's merge into its base branch, which the author's clone need not have. */
static bool merge_as_ci_did(const Context *context, Sources *sources, GError **error)
{
    const Source *ci = &context->task->recipe->source;
    if (strv_count(ci->parents) != 2 || text_equal(sources->commit, ci->commit))
        return true;
    Tree *tree = &sources->source;
    bool has_edits = context->task->overrides->working_tree;
    g_autoptr(GError) trouble = NULL;
    char *merged = history_merge_into_base(tree->repository, ci->parents, sources->commit,
                                           has_edits ? tree->id : NULL, &trouble);
    if (is_out_of_reach(trouble)) {
        notes_doubt(context->notes, NULL,
                    "CI merged the pull request into %.12s, which is not to be had",
                    ci->parents[0]);
        return true;
    }
    /* A tree that is settled already will take the place of the merge. */
    if (!merged)
        return context->task->overrides->mode.tree || fail_with(error, &trouble);
    if (!text_equal(merged, tree->id)) {
        text_set(&sources->merged_into, ci->parents[0]);
        notes_add(context->notes, "%s is merged into %.12s, as CI merged the pull request",
                  has_edits ? "the working tree" : sources->source.revision, ci->parents[0]);
        sources->earlier = false;
    }
    text_take(&tree->id, merged);
    return true;
}

/* The user's build tree is tested as it stands, so nothing can be merged into it. */
static void doubt_missing_history(const Context *context, const Sources *sources)
{
    const Source *ci = &context->task->recipe->source;
    if (!ci->commit || text_equal(sources->source.id, sources->ci_tree))
        return;
    const char *base = strv_count(ci->parents) == 2 ? ci->parents[0] : ci->commit;
    GitCall contains = {.arguments = WORDS("merge-base", "--is-ancestor", base, sources->commit)};
    if (!text_equal(sources->commit, ci->commit) &&
        !repository_run(sources->source.repository, &contains, NULL))
        notes_doubt(context->notes, NULL, "your clone's HEAD lacks %.12s, which CI's tree had",
                    base);
}

static char *record_working_tree(const Context *context, Repository *repository, GError **error)
{
    Notes *notes = context->task->overrides->build ? NULL : context->notes;
    return working_tree_record(repository, repository_clone(repository), notes, error);
}

static bool apply_edits(const Context *context, Sources *sources, GError **error)
{
    const Overrides *overrides = context->task->overrides;
    Tree *tree = &sources->source;
    if (overrides->working_tree) {
        text_take(&tree->id, record_working_tree(context, tree->repository, error));
        if (!tree->id)
            return false;
    }
    if (overrides->build)
        doubt_missing_history(context, sources);
    else if (chosen_revision(overrides) && !merge_as_ci_did(context, sources, error))
        return false;
    if (overrides->patch)
        text_take(&tree->id,
                  edit_with_patch(tree->repository, tree->id, overrides->patch,
                                  context->task->profile->mirrored, sources->commit, error));
    return tree->id != NULL;
}

/* Fills in the submodules of the source, and of the reference tree that it is compared with. */
static bool add_submodules(const Context *context, Sources *sources, char **reference,
                           GError **error)
{
    Tree *tree = &sources->source;
    Notes *notes = context->notes;
    SubmoduleState state = SUBMODULES_AS_RECORDED;
    if (context->task->overrides->working_tree)
        state = SUBMODULES_AS_CHECKED_OUT;
    bool is_the_reference = state == SUBMODULES_AS_RECORDED && text_equal(*reference, tree->id);

    text_take(&tree->id,
              submodules_fill_in(tree->repository, tree->id, state, notes, &sources->lack, error));
    if (!tree->id)
        return false;
    g_autofree char *ignored = NULL;
    if (is_the_reference)
        text_set(reference, tree->id);
    else if (*reference)
        text_take(reference, submodules_fill_in(tree->repository, *reference,
                                                SUBMODULES_AS_RECORDED, notes, &ignored, NULL));
    return true;
}

GStrv sources_paths_differing(const Sources *sources, const char *tree, GError **error)
{
    GitCall call = {.arguments =
                        WORDS("diff-tree", "-r", "--name-only", "-z", tree, sources->source.id)};
    return repository_list(sources->source.repository, &call, error);
}

/* Compares the source with a reference tree, which is NULL if CI's could not be found. */
static bool classify_change(const Context *context, Sources *sources, const char *reference,
                            GError **error)
{
    sources->changed = !text_equal(reference, sources->source.id);
    sources->changed_non_test = !reference;
    if (!sources->changed || !reference)
        return true;

    sources->changed_paths = sources_paths_differing(sources, reference, error);
    if (!sources->changed_paths)
        return false;
    STRV_EACH (path, sources->changed_paths)
        if (!strv_matches(context->task->profile->test_paths, *path))
            sources->changed_non_test = true;
    return true;
}

static void compare_commit(const Context *context, const Sources *sources, const char *ci_commit)
{
    const Task *task = context->task;
    g_autoptr(GString) local = g_string_new(sources->commit);
    if (task->overrides->working_tree)
        g_string_append(local, " + working tree");
    if (task->overrides->patch)
        g_string_append(local, " + patch");
    bool other_commit = ci_commit && !text_equal(ci_commit, sources->commit);
    notes_compare(context->notes, ROW_COMMIT, text_or(ci_commit, task->recipe->source.commit),
                  local->str, sources->changed || other_commit);
}

/* CI may have taken its tests from another commit. A change to the tests alone is meant to be run,
 * though, so it takes the place of that commit. */
static bool tests_come_from_elsewhere(const Task *task, const Sources *sources)
{
    bool same_repository = text_equal(sources->tests.name, sources->source.name);
    bool only_tests_changed = sources->changed && !sources->changed_non_test;
    return task->recipe->tests.commit && !(same_repository && only_tests_changed);
}

static void name_tests(const Task *task, Sources *sources)
{
    Tree *tests = &sources->tests;
    if (tests_come_from_elsewhere(task, sources)) {
        text_set(&tests->revision, task->recipe->tests.commit);
        text_set(&tests->id, tests->revision);
        tests->edited = false;
    } else {
        text_set(&tests->revision, sources->source.revision);
        text_set(&tests->id, sources->source.id);
        tests->edited = sources->source.edited;
    }
}

static char *find_tests_elsewhere(const Context *context, Sources *sources, char **commit,
                                  GError **error)
{
    Notes *notes = context->notes;
    Repository *repository = sources->tests.repository;
    const Source *in_ci = &context->task->recipe->tests;
    g_autofree char *tree = find_tested_tree(notes, repository, in_ci, commit, error);
    if (!tree)
        return NULL;
    return submodules_fill_in(repository, tree, SUBMODULES_AS_RECORDED, notes, &sources->lack,
                              error);
}

static bool find_tests(const Context *context, Sources *sources, GError **error)
{
    const Task *task = context->task;
    const Source *in_ci = &task->recipe->tests;
    Tree *tests = &sources->tests;
    if (text_equal(tests->name, sources->source.name))
        tests->repository = repository_share(sources->source.repository);
    else
        tests->repository = repository_open(tests->name, NULL, error);
    if (!tests->repository)
        return false;

    name_tests(task, sources);
    bool from_elsewhere = tests_come_from_elsewhere(task, sources);
    g_autofree char *commit = g_strdup(sources->commit);
    if (from_elsewhere)
        text_take(&tests->id, find_tests_elsewhere(context, sources, &commit, error));
    else if (task->overrides->keep_tests && sources->ci_tree)
        text_set(&tests->id, sources->ci_tree);
    if (!tests->id)
        return false;
    if (in_ci->commit)
        notes_compare(context->notes, ROW_TESTS, in_ci->commit, commit, !from_elsewhere);
    return true;
}

/* Replaces the names in the sources with what the repository says of them. */
static bool look_up(const Context *context, Sources *sources, GError **error)
{
    const Task *task = context->task;
    sources->source.repository =
        repository_open(sources->source.name, task->overrides->source, error);
    if (!sources->source.repository)
        return false;
    g_autofree char *ci_commit = NULL;
    if (!find_commit(context, sources, &ci_commit, error))
        return false;

    /* A recipe without a commit has only the chosen one to measure the user's edits from. */
    g_autofree char *reference = g_strdup(sources->ci_tree);
    if (!task->recipe->source.commit)
        text_set(&reference, sources->source.id);
    if (!apply_edits(context, sources, error))
        return false;
    if (!add_submodules(context, sources, &reference, error))
        return false;
    if (task->recipe->source.commit)
        text_set(&sources->ci_tree, reference);
    text_set(&sources->unchanged_tree, reference);
    if (task->overrides->mode.tree)
        text_set(&sources->source.id, task->overrides->mode.tree);
    if (!classify_change(context, sources, reference, error))
        return false;
    compare_commit(context, sources, ci_commit);
    return find_tests(context, sources, error);
}

/* Returns what the names alone say. A script goes by that, and takes any change for the worst. */
static Sources *assume_from_names(const Task *task)
{
    const Overrides *overrides = task->overrides;
    const char *ci_commit = task->recipe->source.commit;
    Sources *sources = g_new0(Sources, 1);
    Tree *source = &sources->source;
    source->name = recipe_repository(task->recipe);
    source->revision = g_strdup(text_or(chosen_revision(overrides), ci_commit));
    source->id = g_strdup(source->revision);
    source->edited = overrides->patch || overrides->working_tree;
    sources->changed = ci_commit && (source->edited || !text_equal(source->revision, ci_commit));
    sources->changed_non_test = sources->changed;
    sources->tests.name = g_strdup(text_or(task->recipe->tests.repository, source->name));
    name_tests(task, sources);
    return sources;
}

Sources *sources_resolve(const Context *context, GError **error)
{
    g_autoptr(Sources) sources = assume_from_names(context->task);
    if (!sources->source.revision) {
        fail(error, ERROR_USAGE, "the commit that CI tested is not known; give it with --rev");
        return NULL;
    }
    if (!sources->source.name && !context->task->overrides->source) {
        fail(error, ERROR_USAGE, "the repository is not known; give a clone of it with --source");
        return NULL;
    }

    if (!exec_is_dry(context->exec) && !look_up(context, sources, error))
        return NULL;
    if (sources->lack)
        notes_add(context->notes, "%s", sources->lack);
    return g_steal_pointer(&sources);
}

bool sources_require_in_clone(const Context *context, const Sources *sources, GError **error)
{
    Repository *repository = sources->source.repository;
    g_autofree char *now = record_working_tree(context, repository, error);
    g_autofree char *lack = NULL;
    if (now && !text_equal(now, sources->source.id))
        text_take(&now, submodules_fill_in(repository, now, SUBMODULES_AS_CHECKED_OUT,
                                           context->notes, &lack, error));
    g_auto(GStrv) paths = now ? sources_paths_differing(sources, now, error) : NULL;
    STRV_EACH (path, paths) {
        /* A file that git does not know may be a log, even of this very command. */
        bool is_committed = false;
        if (!repository_has_path(repository, sources->commit, *path, &is_committed, error))
            return false;
        if (is_committed && !task_is_in_standalone_suite(context->task, *path))
            return fail(error, ERROR_UNANSWERED, "%s changed in your clone meanwhile; run it again",
                        *path);
    }
    return paths != NULL;
}

Sources *sources_of(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return NULL;
    g_autoptr(Result) unused = result_new();
    g_autoptr(Executor) host = exec_new(NULL);
    g_autoptr(Notes) notes = notes_new(unused, false, exec_announce, host);
    return sources_resolve(&(Context){task, host, notes}, error);
}
