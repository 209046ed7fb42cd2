#include "source/submodules.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "source/edit.h"
#include "source/working_tree.h"

/* The settings are the entries of `git config -z --list`. These return NULL for what is absent. */
static char *gitmodules_name_of(char *const *settings, const char *path)
{
    STRV_EACH (setting, settings) {
        Match match;
        if (!pattern_match("^submodule\\.(.+)\\.path\\n", *setting, &match))
            continue;
        if (text_equal(match_rest(&match), path))
            return match_group(&match, 1);
    }
    return NULL;
}

static const char *gitmodules_get(char *const *settings, const char *name, const char *key)
{
    g_autofree char *start = g_strdup_printf("submodule.%s.%s\n", name, key);
    const char *last = NULL;
    STRV_EACH (setting, settings)
        last = text_or(text_after(*setting, start), last);
    return last;
}

/* Returns the part of the URL after the server. People also write that server in ssh's forms. */
static const char *path_on_server(const char *url, const char *server)
{
    g_autofree char *host = pattern_capture("^\\w+://([^/]+)", server);
    g_auto(GStrv) forms = NULL;
    strv_addf(&forms, "%s/", server);
    strv_addf(&forms, "git@%s:", host);
    STRV_EACH (scheme, WORDS("ssh://git@", "git://", "http://"))
        strv_addf(&forms, "%s%s/", *scheme, host);
    STRV_EACH (form, forms)
        if (g_str_has_prefix(url, *form))
            return url + strlen(*form);
    return NULL;
}

char *gitmodules_repository(const char *url, const char *parent, const char *server)
{
    g_autofree char *path = NULL;
    if (parent && pattern_match("^\\.\\.?/", url, NULL)) {
        g_autofree char *start = g_strconcat("/", parent, NULL);
        g_autofree char *resolved = g_canonicalize_filename(url, start);
        path = g_strdup(resolved + 1);
    } else if (url) {
        path = g_strdup(path_on_server(url, server));
    }
    return pattern_capture("^(\\w[\\w-]*/\\w[\\w.-]*?)(?:\\.git)?/?\\z", path);
}

bool gitmodules_stays_inside(const char *path)
{
    return !pattern_match("(?i)(?:^|/)(?:\\.\\.?|\\.git|)(?:/|\\z)", path, NULL);
}

/* A walk collects the files of all the submodules of one tree, at any depth. */
typedef struct {
    Repository *repository;
    SubmoduleState state;
    Notes *notes;
    GStrvBuilder *files; /* They are as `git ls-tree` lists them, with paths from the very top. */
    int submodules;
    char **lack;
} Walk;

/* A project is the top one or a submodule, either of which can have submodules. */
typedef struct {
    char *prefix; /* its path from the very top with a slash, or "" for the top itself */
    char *name;   /* OWNER/NAME on the server, or NULL if it lives elsewhere */
    char *tree;
    Clone *clone;     /* the user's copy of it, or NULL */
    bool checked_out; /* That copy has a working tree. */
} Project;

static void project_clear(Project *project)
{
    g_free(project->prefix);
    g_free(project->name);
    g_free(project->tree);
    g_clear_pointer(&project->clone, clone_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Project, project_clear)

/* A link is the entry of a tree that stands for a submodule. */
typedef struct {
    const char *path, *commit;
    const char *name; /* .gitmodules knows the submodule by this name. */
    const char *url;
} Gitlink;

static bool add_submodules_of(Walk *walk, const Project *project, GError **error);

/* git keeps a submodule's repository under .git/modules even while it is not checked out. */
static void find_users_copy(const Clone *parent, const Gitlink *link, Project *submodule)
{
    g_autofree char *top = clone_top(parent, NULL);
    g_autofree char *directory = path_join(text_or(top, ""), link->path);
    if (top && file_exists_in(directory, ".git"))
        submodule->clone = clone_open(directory, NULL);
    submodule->checked_out = submodule->clone != NULL;
    if (submodule->checked_out || !gitmodules_stays_inside(link->name))
        return;

    g_autofree char *git_directory = g_path_get_dirname(parent->objects);
    g_autofree char *stored = path_join(git_directory, "modules", link->name);
    if (file_exists_in(stored, "HEAD"))
        submodule->clone = clone_open(stored, NULL);
}

static char *tree_of(Repository *repository, const char *commit)
{
    g_autofree char *text = repository_read_commit(repository, commit, NULL);
    return pattern_capture("^tree ([0-9a-f]+)\\n", text);
}

static bool fail_to_get(const Project *submodule, const Gitlink *link, const char *why,
                        GError **error)
{
    return fail(error, ERROR_UNANSWERED,
                "the submodule %s is missing at %.12s, as %s. Run `git submodule update --init "
                "--recursive` in a clone, and give that with --source",
                submodule->prefix, link->commit, why);
}

/* What cannot be had is written down, and the walk goes on. Any other trouble ends it. */
static bool note_lack(const Walk *walk, GError **trouble, GError **error)
{
    if (!*trouble || !error_is(*trouble, ERROR_UNANSWERED))
        return fail_with(error, trouble);
    text_set_if_unknown(walk->lack, (*trouble)->message);
    return true;
}

/* Sets the submodule's tree, and sees to it that the repository can read that. */
static bool obtain_tree(const Walk *walk, const Gitlink *link, Project *submodule, GError **error)
{
    Repository *repository = walk->repository;
    if (submodule->clone && !repository_borrow(repository, submodule->clone, error))
        return false;
    if (submodule->checked_out && walk->state == SUBMODULES_AS_CHECKED_OUT) {
        submodule->tree = working_tree_record(repository, submodule->clone, walk->notes, error);
        return submodule->tree != NULL;
    }
    submodule->tree = tree_of(repository, link->commit);
    if (submodule->tree)
        return true;

    if (!submodule->name) {
        g_autofree char *why = g_strdup_printf("cirepro fetches only from %s, and its URL is '%s'",
                                               github_server(), text_or(link->url, ""));
        return fail_to_get(submodule, link, why, error);
    }
    g_autoptr(GError) trouble = NULL;
    if (repository_fetch_foreign(repository, submodule->name, link->commit, &trouble))
        submodule->tree = tree_of(repository, link->commit);
    if (submodule->tree)
        return true;
    if (error_is(trouble, ERROR_INTERRUPTED))
        return fail_with(error, &trouble);
    if (trouble)
        return fail_to_get(submodule, link, trouble->message, error);
    return fail_to_get(submodule, link, "that is no commit", error);
}

static GStrv list_tree(const Walk *walk, const char *tree, GError **error)
{
    GitCall list = {.arguments = WORDS("ls-tree", "-r", "-z", tree)};
    return repository_list(walk->repository, &list, error);
}

static bool add_files_of(Walk *walk, const Project *submodule, GError **error)
{
    g_auto(GStrv) entries = list_tree(walk, submodule->tree, error);
    if (!entries)
        return false;
    STRV_EACH (entry, entries) {
        g_auto(GStrv) parts = g_strsplit(*entry, "\t", 2);
        g_autofree char *moved = g_strconcat(parts[0], "\t", submodule->prefix, parts[1], NULL);
        g_strv_builder_add(walk->files, moved);
    }
    return true;
}

static bool add_submodule(Walk *walk, const Project *parent, const Gitlink *link, GError **error)
{
    if (++walk->submodules > LIMIT_SUBMODULES)
        return fail(error, ERROR_LIMIT, "this commit passes the limit of %d submodules",
                    LIMIT_SUBMODULES);
    g_auto(Project)
        submodule = {.prefix = g_strconcat(parent->prefix, link->path, "/", NULL),
                     .name = gitmodules_repository(link->url, parent->name, github_server())};
    if (parent->clone)
        find_users_copy(parent->clone, link, &submodule);
    g_autoptr(GError) trouble = NULL;
    if (!obtain_tree(walk, link, &submodule, &trouble))
        return note_lack(walk, &trouble, error);
    if (!add_files_of(walk, &submodule, error))
        return false;
    return add_submodules_of(walk, &submodule, error);
}

/* As in git, `update = none` leaves a submodule out, and the clone's word comes first. */
static bool is_wanted(const Project *project, char *const *settings, const char *name)
{
    g_autofree char *key = g_strdup_printf("submodule.%s.update", name);
    g_autofree char *in_clone = NULL;
    if (project->clone)
        in_clone = git_text(clone_ask(project->clone, WORDS("config", "--get", key), NULL));
    return !text_equal(text_or(in_clone, gitmodules_get(settings, name, "update")), "none");
}

static GStrv read_gitmodules(const Walk *walk, const Project *project, GError **error)
{
    g_autofree char *blob = g_strconcat(project->tree, ":.gitmodules", NULL);
    GitCall read = {.arguments = WORDS("config", "--no-includes", "--blob", blob, "-z", "--list")};
    g_autoptr(GError) trouble = NULL;
    GStrv settings = repository_list(walk->repository, &read, &trouble);
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_UNANSWERED, "submodules are missing, as %s.gitmodules is unreadable: %s",
             project->prefix, trouble->message);
    else if (trouble)
        fail_with(error, &trouble);
    return settings;
}

static bool add_submodules_of(Walk *walk, const Project *project, GError **error)
{
    bool has_any = false;
    if (!repository_has_path(walk->repository, project->tree, ".gitmodules", &has_any, error))
        return false;
    if (!has_any)
        return true;
    g_autoptr(GError) trouble = NULL;
    g_auto(GStrv) settings = read_gitmodules(walk, project, &trouble);
    if (!settings)
        return note_lack(walk, &trouble, error);
    g_auto(GStrv) entries = list_tree(walk, project->tree, error);
    if (!entries)
        return false;

    STRV_EACH (entry, entries) {
        Match match;
        if (!pattern_match("^160000 commit ([0-9a-f]+)\\t", *entry, &match))
            continue;
        const char *path = match_rest(&match);
        g_autofree char *name = gitmodules_name_of(settings, path);
        if (!name || !gitmodules_stays_inside(path) || !is_wanted(project, settings, name))
            continue;
        g_autofree char *commit = match_group(&match, 1);
        Gitlink link = {path, commit, name, gitmodules_get(settings, name, "url")};
        if (!add_submodule(walk, project, &link, error))
            return false;
    }
    return true;
}

char *submodules_fill_in(Repository *repository, const char *tree, SubmoduleState state,
                         Notes *notes, char **lack, GError **error)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    Walk walk = {repository, state, notes, files, .lack = lack};
    /* The top project only borrows its fields, so it is not cleared. */
    const Project top = {.prefix = "",
                         .name = (char *)repository_name(repository),
                         .tree = (char *)tree,
                         .clone = (Clone *)repository_clone(repository)};
    if (!add_submodules_of(&walk, &top, error))
        return NULL;
    if (!walk.submodules)
        return g_strdup(tree);
    g_auto(GStrv) entries = g_strv_builder_end(files);
    return edit_with_entries(repository, tree, entries, error);
}
