#include "source/repository.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"

#include <git2.h>
#include <glib/gstdio.h>
#include <utime.h>

struct Repository {
    char *name, *directory;
    char *clone, *clone_objects;
    char *clone_remote; /* where a partial clone gets what it lacks */
    Lock *in_use;
    git_odb *objects;
    git_repository *history;
};

char *repository_url(const char *name)
{
    return g_strdup_printf("%s/%s.git", github_server(), name);
}

bool repository_has_clone(const Repository *repository)
{
    return repository->clone;
}

const char *repository_name(const Repository *repository)
{
    return repository->name;
}

static GStrv git_environment(void)
{
    GStrv environment = g_get_environ();
    STRV_EACH (name, WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
                           "GIT_COMMON_DIR", "GIT_ALTERNATE_OBJECT_DIRECTORIES"))
        map_unset(&environment, *name);
    map_merge(&environment, WORDS("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0",
                                  "GIT_HTTP_LOW_SPEED_LIMIT=1", "LC_ALL=C"));
    if (!map_get(environment, "GIT_HTTP_LOW_SPEED_TIME"))
        map_set(&environment, "GIT_HTTP_LOW_SPEED_TIME", "120");
    return environment;
}

GString *repository_ask_clone(const Repository *repository, char *const *arguments, GError **error)
{
    g_auto(GStrv) environment = git_environment();
    g_auto(GStrv) argv =
        g_strdupv(WORDS("git", "-C", repository->clone, "-c", "core.fsmonitor=false"));
    strv_extend(&argv, arguments);
    g_autoptr(Process) git =
        process_run(&(Command){.argv = argv, .environment = environment}, error);
    if (git && git->status == 0)
        return g_string_new_len(git->out->str, (gssize)git->out->len);
    if (git)
        fail(error, ERROR_USAGE, "--source %s: %s", repository->clone,
             g_strstrip(git->errors->str));
    return NULL;
}

static void show_waiting(G_GNUC_UNUSED const char *latest, G_GNUC_UNUSED void *data)
{
    ui_progress("git", 0, 0);
}

static char *call_git(const Repository *repository, const GitCall *call, bool borrow,
                      GError **error)
{
    g_auto(GStrv) environment = git_environment();
    map_set(&environment, "GIT_DIR", repository->directory);
    if (call->index)
        map_set(&environment, "GIT_INDEX_FILE", call->index);
    if (call->work_tree)
        map_set(&environment, "GIT_WORK_TREE", call->work_tree);
    g_auto(GStrv) argv =
        g_strdupv(WORDS("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c",
                        "core.autocrlf=false", "-c", "core.fsmonitor=false", "-c",
                        "core.sparseCheckout=false", "-c", "core.hooksPath=/dev/null"));
    if (borrow && repository->clone) {
        g_autofree char *escaped = g_strescape(repository->clone_objects, NULL);
        strv_addf(&environment, "GIT_ALTERNATE_OBJECT_DIRECTORIES=\"%s\"", escaped);
    }
    if (borrow && repository->clone_remote) {
        strv_extend(&argv, WORDS("-c", "remote.clone.promisor=true", "-c"));
        strv_addf(&argv, "remote.clone.url=%s", repository->clone_remote);
    }
    strv_extend(&argv, call->arguments);
    char *printed = process_output(&(Command){.argv = argv,
                                              .environment = environment,
                                              .directory = call->work_tree,
                                              .input = call->input,
                                              .input_length = call->input_length,
                                              .on_output = show_waiting},
                                   error);
    ui_progress_end();
    return printed;
}

char *repository_git(Repository *repository, const GitCall *call, GError **error)
{
    return call_git(repository, call, true, error);
}

bool repository_run(Repository *repository, const GitCall *call, GError **error)
{
    g_autofree char *printed = repository_git(repository, call, error);
    return printed != NULL;
}

/* HEAD is written last: without it, the directory is no repository yet. */
static bool create(const Repository *repository, GError **error)
{
    g_autofree char *url = repository->name ? repository_url(repository->name) : NULL;
    g_autofree char *remote =
        url ? g_strdup_printf(
                  "[remote \"origin\"]\n\turl = \"%s\"\n\tpromisor = true\n\tpartialclonefilter = blob:none\n",
                  url)
            : NULL;
    g_autofree char *config =
        g_strconcat("[core]\n\trepositoryformatversion = 1\n\tbare = true\n", remote, NULL);
    const char *const files[][2] = {{"objects/pack/.keep", ""},
                                    {"refs/heads/.keep", ""},
                                    {"config", config},
                                    {"HEAD", "ref: refs/heads/none\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = path_join(repository->directory, files[i][0]);
        if (!file_write(path, files[i][1], error))
            return false;
    }
    return true;
}

static bool borrow_from_clone(Repository *repository, GError **error)
{
    g_autoptr(GString) objects =
        repository_ask_clone(repository, WORDS("rev-parse", "--git-path", "objects"), error);
    if (!objects)
        return false;
    repository->clone_objects =
        g_canonicalize_filename(g_strchomp(objects->str), repository->clone);
    g_autoptr(GString) remotes = repository_ask_clone(
        repository, WORDS("config", "--get-regexp", "^remote\\..*\\.(url|promisor)$"), NULL);
    Match match;
    if (remotes && pattern_match("(?ms)^(remote\\.\\S+)\\.url ([^\\n]+)$.*^\\1\\.promisor true$",
                                 remotes->str, &match))
        repository->clone_remote = match_group(&match, 2);
    return true;
}

Repository *repository_open(const char *name, const char *clone, GError **error)
{
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    git_libgit2_init();
    g_autofree char *url = repository_url(text_or(name, "local"));
    g_autofree char *digest = text_digest(url);
    g_autofree char *entry =
        g_strdelimit(g_strconcat(text_or(name, "local"), "-", digest, NULL), "/", '-');
    repository->name = g_strdup(name);
    repository->clone = g_strdup(clone);
    repository->directory = cache_path("repositories", entry);
    repository->in_use = lock_take(repository->directory, LOCK_SHARED, error);
    if (!repository->in_use ||
        !(file_exists_in(repository->directory, "HEAD") || create(repository, error)))
        return NULL;
    if (clone && !borrow_from_clone(repository, error))
        return NULL;
    g_utime(repository->directory, NULL);

    /* Only the objects are opened: libgit2 refuses a partial or sparse clone as a whole. */
    g_autofree char *objects = path_join(repository->directory, "objects");
    if (git_odb_open(&repository->objects, objects) ||
        (clone && git_odb_add_disk_alternate(repository->objects, repository->clone_objects)) ||
        git_repository_wrap_odb(&repository->history, repository->objects)) {
        fail(error, ERROR_SYSTEM, "cannot read '%s': %s", objects, git_error_last()->message);
        return NULL;
    }
    return g_steal_pointer(&repository);
}

void repository_free(Repository *repository)
{
    git_repository_free(repository->history);
    git_odb_free(repository->objects);
    git_libgit2_shutdown();
    g_clear_pointer(&repository->in_use, lock_free);
    g_free(repository->name);
    g_free(repository->directory);
    g_free(repository->clone);
    g_free(repository->clone_objects);
    g_free(repository->clone_remote);
    g_free(repository);
}

char *repository_fetch(Repository *repository, const char *what, int depth, GError **error)
{
    if (!repository->name) {
        fail(error, ERROR_NOT_FOUND,
             "'%s' is not in the clone, and the recipe names no repository to fetch it from", what);
        return NULL;
    }
    /* What a killed fetch left can go, since nobody else is fetching. */
    g_autofree char *leftover = path_join(repository->directory, "shallow.lock");
    g_autoptr(Lock) lock = lock_take(leftover, LOCK_EXCLUSIVE, error);
    if (!lock)
        return NULL;
    g_unlink(leftover);

    ui_note("fetching %.12s from %s", what, repository->name);
    g_autofree char *generations = g_strdup_printf("--depth=%d", depth);
    g_autoptr(GError) refusal = NULL;
    /* Without the clone's objects: git would take them as proof of a history that it lacks. */
    g_autofree char *fetched =
        call_git(repository,
                 &(GitCall){.arguments = WORDS("fetch", "--quiet", "--no-tags", generations,
                                               "--filter=blob:none", "origin", what)},
                 false, &refusal);
    if (fetched)
        return call_git(
            repository,
            &(GitCall){.arguments = WORDS("rev-parse", "--verify", "FETCH_HEAD^{commit}")}, false,
            error);
    if (pattern_match("not our ref|couldn't find remote ref|unadvertised object|no such remote ref",
                      refusal->message, NULL))
        fail(error, ERROR_NOT_FOUND,
             "%s has no revision '%s'; give a clone that has it with --source", repository->name,
             what);
    else if (error_is(refusal, ERROR_SYSTEM))
        fail(error, ERROR_NETWORK,
             "cannot fetch %s; a clone given with --source needs no download. %s", repository->name,
             refusal->message);
    else
        fail_with(error, &refusal);
    return NULL;
}

char *repository_read_commit(Repository *repository, const char *prefix, char **id)
{
    git_oid wanted;
    git_odb_object *object = NULL;
    if (git_oid_fromstrp(&wanted, prefix) ||
        git_odb_read_prefix(&object, repository->objects, &wanted, strlen(prefix)))
        return NULL;
    char *text = git_odb_object_type(object) == GIT_OBJECT_COMMIT
                     ? g_strndup(git_odb_object_data(object), git_odb_object_size(object))
                     : NULL;
    if (text && id)
        *id = g_strdup(git_oid_tostr_s(git_odb_object_id(object)));
    git_odb_object_free(object);
    return text;
}

bool repository_has_path(Repository *repository, const char *tree, const char *path)
{
    git_oid id;
    git_tree *root = NULL;
    git_tree_entry *entry = NULL;
    bool found = !git_oid_fromstr(&id, tree) && !git_tree_lookup(&root, repository->history, &id) &&
                 !git_tree_entry_bypath(&entry, root, path);
    git_tree_entry_free(entry);
    git_tree_free(root);
    return found;
}
