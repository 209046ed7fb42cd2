#include "source/repository.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"

#include <git2.h>
#include <glib/gstdio.h>
#include <utime.h>

/* Git's words, in the C locale, for a revision that the server does not have. */
#define NO_SUCH_REVISION                                                                           \
    "not our ref|couldn't find remote ref|unadvertised object|no such remote ref"

struct Repository {
    char *name, *directory, *objects;
    Clone *clone;
    Lock *in_use;
    git_odb *database;
    GStrv alone;     /* In this environment git sees only our own objects. */
    GStrv borrowing; /* In this one it also sees those that are lent. */
};

char *repository_url(const char *name)
{
    return g_strdup_printf("%s/%s.git", github_server(), name);
}

const char *repository_name(const Repository *repository)
{
    return repository->name;
}

const Clone *repository_clone(const Repository *repository)
{
    return repository->clone;
}

const char *repository_objects(const Repository *repository)
{
    return repository->objects;
}

ScratchIndex *repository_scratch_index(const Repository *repository)
{
    return g_strdup_printf("%s/index-%08x", repository->directory, g_random_int());
}

void scratch_index_free(ScratchIndex *index)
{
    g_unlink(index);
    g_free(index);
}

static GString *run_borrowing(const Repository *repository, const GitCall *call, GError **error)
{
    /* What a partial clone lacks is fetched from where the clone would get it, but into our cache.
     * Without the filter, git would write this remote into our configuration. */
    g_auto(GStrv) options = NULL;
    if (repository->clone && repository->clone->promisor) {
        strv_extend(&options, WORDS("-c", "remote.clone.promisor=true", "-c",
                                    "remote.clone.partialCloneFilter=blob:none", "-c"));
        strv_addf(&options, "remote.clone.url=%s", repository->clone->promisor);
    }
    return git_run(options, repository->borrowing, call, error);
}

char *repository_git(Repository *repository, const GitCall *call, GError **error)
{
    return git_text(run_borrowing(repository, call, error));
}

char *repository_read_output(Repository *repository, const GitCall *call, GError **error)
{
    GString *text = run_borrowing(repository, call, error);
    return text ? g_string_free(text, FALSE) : NULL;
}

GStrv repository_list(Repository *repository, const GitCall *call, GError **error)
{
    return git_entries(run_borrowing(repository, call, error));
}

bool repository_run(Repository *repository, const GitCall *call, GError **error)
{
    g_autofree char *printed = repository_git(repository, call, error);
    return printed != NULL;
}

static char *config_text(const Repository *repository)
{
    GString *config = g_string_new("[core]\n\trepositoryformatversion = 1\n\tbare = true\n");
    if (repository->name) {
        g_autofree char *url = repository_url(repository->name);
        g_string_append_printf(config, "[remote \"origin\"]\n\turl = \"%s\"\n", url);
        g_string_append(config, "\tpromisor = true\n\tpartialclonefilter = blob:none\n");
    }
    return g_string_free(config, FALSE);
}

/* HEAD is written last, since without it the directory is no repository yet. */
static bool create_unless_there(const Repository *repository, GError **error)
{
    if (file_exists_in(repository->directory, "HEAD"))
        return true;
    g_autofree char *config = config_text(repository);
    const struct {
        const char *name, *text;
    } files[] = {{"objects/pack/.keep", ""},
                 {"refs/heads/.keep", ""},
                 {"config", config},
                 {"HEAD", "ref: refs/heads/none\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = path_join(repository->directory, files[i].name);
        if (!file_write(path, files[i].text, error))
            return false;
    }
    return true;
}

static bool fail_to_read(const char *objects, GError **error)
{
    return fail(error, ERROR_SYSTEM, "cannot read '%s': %s", objects, git_error_last()->message);
}

bool repository_borrow(Repository *repository, const Clone *lender, GError **error)
{
    git_add_alternate(&repository->borrowing, lender->objects);
    if (git_odb_add_disk_alternate(repository->database, lender->objects) != 0)
        return fail_to_read(lender->objects, error);
    return true;
}

/* The URL is part of the name, since two servers may have different projects of one name. */
static char *directory_for(const char *name)
{
    g_autofree char *url = repository_url(name);
    g_autofree char *digest = text_digest(url);
    g_autofree char *entry = g_strconcat(name, "-", digest, NULL);
    return cache_path("repositories", g_strdelimit(entry, "/", '-'));
}

static bool open_own_copy(Repository *repository, GError **error)
{
    repository->directory = directory_for(text_or(repository->name, "local"));
    repository->objects = path_join(repository->directory, "objects");
    repository->in_use = lock_take(repository->directory, LOCK_SHARED, error);
    if (!repository->in_use)
        return false;
    if (!create_unless_there(repository, error))
        return false;
    g_utime(repository->directory, NULL); /* `cache prune` goes by this time. */

    repository->alone = git_own_environment(repository->directory);
    repository->borrowing = g_strdupv(repository->alone);
    /* Only the objects are opened, since libgit2 refuses a partial or sparse clone as a whole. */
    if (git_odb_open(&repository->database, repository->objects) != 0)
        return fail_to_read(repository->objects, error);
    return true;
}

Repository *repository_open(const char *name, const char *clone, GError **error)
{
    git_libgit2_init();
    g_autoptr(Repository) repository = g_rc_box_new0(Repository);
    repository->name = g_strdup(name);
    if (!open_own_copy(repository, error))
        return NULL;
    if (!clone)
        return g_steal_pointer(&repository);

    repository->clone = clone_open(clone, error);
    if (!repository->clone)
        return NULL;
    if (!repository_borrow(repository, repository->clone, error))
        return NULL;
    return g_steal_pointer(&repository);
}

Repository *repository_share(Repository *repository)
{
    return g_rc_box_acquire(repository);
}

static void repository_clear(void *data)
{
    Repository *repository = data;
    git_odb_free(repository->database);
    git_libgit2_shutdown();
    g_clear_pointer(&repository->in_use, lock_free);
    g_clear_pointer(&repository->clone, clone_free);
    g_free(repository->name);
    g_free(repository->directory);
    g_free(repository->objects);
    g_strfreev(repository->alone);
    g_strfreev(repository->borrowing);
}

void repository_free(Repository *repository)
{
    g_rc_box_release_full(repository, repository_clear);
}

static void explain_refusal(const char *name, const char *what, GError **refusal, GError **error)
{
    if (pattern_match(NO_SUCH_REVISION, (*refusal)->message, NULL))
        fail(error, ERROR_NOT_FOUND,
             "%s has no revision '%s'; give a clone that has it with --source", name, what);
    else if (error_is(*refusal, ERROR_SYSTEM))
        fail(error, ERROR_NETWORK,
             "cannot fetch %s; a clone given with --source needs no download. %s", name,
             (*refusal)->message);
    else
        fail_with(error, refusal);
}

/* Returns the commit that was fetched. `how` is git's options and then the remote. */
static char *fetch(Repository *repository, const char *name, char *const *how, const char *what,
                   GError **error)
{
    /* Nobody else is fetching once we have the lock, so git's own is what a killed fetch left. */
    g_autofree char *gits_lock = path_join(repository->directory, "shallow.lock");
    g_autoptr(Lock) lock = lock_take(gits_lock, LOCK_EXCLUSIVE, error);
    if (!lock)
        return NULL;
    g_unlink(gits_lock);

    ui_note("fetching %.12s from %s", what, name);
    g_auto(GStrv) arguments = g_strdupv(WORDS("fetch", "--quiet", "--no-tags"));
    strv_extend(&arguments, how);
    strv_add(&arguments, what);
    /* git would take a clone's objects as proof of a history that our own copy lacks. */
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GString) printed =
        git_run(NULL, repository->alone, &(GitCall){.arguments = arguments}, &refusal);
    if (!printed) {
        explain_refusal(name, what, &refusal, error);
        return NULL;
    }
    GitCall ask = {.arguments = WORDS("rev-parse", "--verify", "FETCH_HEAD^{commit}")};
    return git_text(git_run(NULL, repository->alone, &ask, error));
}

char *repository_fetch(Repository *repository, const char *what, int depth, GError **error)
{
    if (!repository->name) {
        fail(error, ERROR_NOT_FOUND,
             "'%s' is not in the clone, and the recipe names no repository to fetch it from", what);
        return NULL;
    }
    g_autofree char *generations = g_strdup_printf("--depth=%d", depth);
    char **how = WORDS(generations, "--filter=blob:none", "origin");
    return fetch(repository, repository->name, how, what, error);
}

bool repository_fetch_foreign(Repository *repository, const char *name, const char *commit,
                              GError **error)
{
    /* A pack that is kept appears whole or not at all, so a commit that is here has its files. */
    g_autofree char *url = repository_url(name);
    g_autofree char *fetched =
        fetch(repository, name, WORDS("--depth=1", "--keep", url), commit, error);
    return fetched != NULL;
}

char *repository_read_commit(Repository *repository, const char *prefix, char **id)
{
    git_oid wanted;
    git_odb_object *object = NULL;
    if (git_oid_fromstrp(&wanted, prefix) != 0)
        return NULL;
    if (git_odb_read_prefix(&object, repository->database, &wanted, strlen(prefix)) != 0)
        return NULL;

    char *text = NULL;
    if (git_odb_object_type(object) == GIT_OBJECT_COMMIT)
        text = g_strndup(git_odb_object_data(object), git_odb_object_size(object));
    if (text && id)
        *id = g_strdup(git_oid_tostr_s(git_odb_object_id(object)));
    git_odb_object_free(object);
    return text;
}

bool repository_has_path(Repository *repository, const char *tree, const char *path, bool *has,
                         GError **error)
{
    GitCall list = {.arguments = WORDS("--literal-pathspecs", "ls-tree", tree, "--", path)};
    g_autofree char *entry = repository_git(repository, &list, error);
    if (!entry)
        return false;
    *has = *entry != '\0';
    return true;
}

char *repository_read_file(Repository *repository, const char *tree, const char *path,
                           GError **error)
{
    g_autofree char *name = g_strconcat(tree, ":", path, NULL);
    GitCall read = {.arguments = WORDS("cat-file", "blob", name)};
    return repository_read_output(repository, &read, error);
}
