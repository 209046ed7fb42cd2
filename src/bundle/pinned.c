#include "bundle/pinned.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/environment.h"
#include "fetch/github.h"
#include "source/history.h"
#include "source/submodules.h"
#include "toolchain/dependents.h"
#include "toolchain/ninja.h"
#include "toolchain/prepare.h"

void pinned_build_free(PinnedBuild *pinned)
{
    g_free(pinned->url);
    g_free(pinned->commit);
    g_free(pinned->patch);
    g_strfreev(pinned->configure);
    g_strfreev(pinned->build);
    g_strfreev(pinned->variables);
    g_strfreev(pinned->options);
    g_free(pinned);
}

static bool server_has(const char *repository, const char *commit)
{
    g_autoptr(json_t) answer = github_get(NULL, "%s/commits/%s", repository, commit);
    return text_equal(json_text_at(answer, "sha"), commit);
}

/* The user's own commit may never have been pushed, and GitHub drops a pull request's merge commits
 * in time. Returns NULL if there is nothing else to start from. */
static const char *lasting_revision(const char *repository, const Source *ci, const char *commit)
{
    if (!text_equal(commit, ci->commit) && server_has(repository, commit))
        return commit;
    return strv_count(ci->parents) == 2 ? ci->parents[0] : ci->commit;
}

/* A working tree holds the user's notes too, and a bundle is for other people. */
static bool leave_out_untracked(const Context *context, const Tree *tested, const char *commit,
                                GStrv *pathspecs, GError **error)
{
    if (!context->task->overrides->working_tree)
        return true;
    GitCall call = {.arguments = WORDS("diff-tree", "-r", "--name-only", "-z", "--diff-filter=A",
                                       commit, tested->id)};
    g_auto(GStrv) added = repository_list(tested->repository, &call, error);
    STRV_EACH (path, added) {
        if (path_is_code(*path) || g_str_has_suffix(*path, "CMakeLists.txt") ||
            g_str_has_suffix(*path, ".cmake"))
            continue;
        ui_note("%s is left out of the bundle; commit it if the test needs it", *path);
        strv_addf(pathspecs, ":(exclude,literal)%s", *path);
    }
    return added != NULL;
}

static bool find_patch(const Context *context, const Tree *tested, const char *commit,
                       const Commit *start, PinnedBuild *pinned, GError **error)
{
    g_autofree char *lack = NULL;
    g_autofree char *whole = submodules_fill_in(
        tested->repository, start->tree, SUBMODULES_AS_RECORDED, context->notes, &lack, error);
    if (!whole || text_equal(whole, tested->id))
        return whole != NULL;
    g_auto(GStrv) words =
        g_strdupv(WORDS("diff-tree", "--patch", "--binary", whole, tested->id, "--"));
    if (!leave_out_untracked(context, tested, commit, &words, error))
        return false;
    pinned->patch =
        repository_read_output(tested->repository, &(GitCall){.arguments = words}, error);
    if (text_equal(pinned->patch, "")) {
        text_set(&pinned->patch, NULL);
        return true;
    }
    if (pinned->patch && strlen(pinned->patch) > LIMIT_BUNDLE_BYTES)
        return fail(error, ERROR_UNANSWERED,
                    "the test cannot stand alone: its tree is more than %lld MiB from %.12s",
                    LIMIT_BUNDLE_BYTES / MIB, start->id);
    return pinned->patch != NULL;
}

static bool pin_sources(const Context *context, const Tree *tested, const char *commit,
                        PinnedBuild *pinned, GError **error)
{
    const char *revision =
        tested->name ? lasting_revision(tested->name, &context->task->ci->source, commit) : NULL;
    if (!revision)
        return fail(error, ERROR_UNANSWERED,
                    "the test cannot stand alone: no repository on the server is known to have "
                    "commit %.12s",
                    commit);
    g_autoptr(Commit) start = history_resolve(tested->repository, revision, error);
    if (!start)
        return false;
    g_autofree char *url = repository_url(tested->name);
    pinned->url = environment_without_passwords(url);
    pinned->commit = g_strdup(start->id);
    return find_patch(context, tested, commit, start, pinned, error);
}

/* The receiver has no pruned graph, and builds the same targets by the whole one. */
static GStrv build_command(const BuildTree *tree)
{
    GStrv argv = g_strdupv(WORDS("ninja", "-C", tree->directory));
    g_auto(GStrv) targets = ninja_last_targets(tree);
    STRV_EACH (target, targets)
        if (!strv_has(WORDS("-f", PRUNED_FILE), text_basename(*target)))
            strv_add(&argv, *target);
    return argv;
}

PinnedBuild *pinned_build_describe(const Bench *bench, const char *commit, GError **error)
{
    const BuildTree *tree = bench->build->tree;
    g_autoptr(PinnedBuild) pinned = g_new0(PinnedBuild, 1);
    pinned->tree = tree;
    if (!pin_sources(bench->context, tree->workspace->tree, commit, pinned, error))
        return NULL;
    pinned->configure = prepare_command(bench->context, tree, error);
    if (!pinned->configure)
        return NULL;
    pinned->build = build_command(tree);

    const Configure *configure = &bench->context->task->recipe->configure;
    STRV_EACH (entry, configure->environment)
        strv_take(&pinned->variables, build_tree_fill_placeholders(tree, *entry));
    STRV_EACH (option, configure->args) {
        g_autofree char *filled = build_tree_fill_placeholders(tree, *option);
        STRV_EACH (word, pinned->configure)
            if (g_str_has_suffix(*word, filled))
                strv_add(&pinned->options, *word);
    }
    return g_steal_pointer(&pinned);
}
