#include "source/clone.h"

#include "base/pattern.h"
#include "base/text.h"

static GString *run_in_clone(const Clone *clone, char *const *environment, const GitCall *call,
                             GError **error)
{
    g_autoptr(GError) trouble = NULL;
    GString *output = git_run(WORDS("-C", clone->directory), environment, call, &trouble);
    if (error_is(trouble, ERROR_SYSTEM))
        fail(error, ERROR_USAGE, "--source %s: %s", clone->directory, trouble->message);
    else if (trouble)
        fail_with(error, &trouble);
    return output;
}

GString *clone_ask(const Clone *clone, char *const *arguments, GError **error)
{
    g_auto(GStrv) environment = git_user_environment();
    return run_in_clone(clone, environment, &(GitCall){.arguments = arguments}, error);
}

GString *clone_write_elsewhere(const Clone *clone, const char *objects, const GitCall *call,
                               GError **error)
{
    g_auto(GStrv) environment = git_user_environment();
    map_set(&environment, "GIT_OBJECT_DIRECTORY", objects);
    git_add_alternate(&environment, clone->objects);
    return run_in_clone(clone, environment, call, error);
}

char *clone_top(const Clone *clone, GError **error)
{
    return git_text(clone_ask(clone, WORDS("rev-parse", "--show-toplevel"), error));
}

static char *find_promisor(const Clone *clone)
{
    char **question = WORDS("config", "--bool", "--get-regexp", "^remote\\..*\\.promisor$");
    g_autofree char *settings = git_text(clone_ask(clone, question, NULL));
    g_autofree char *remote = pattern_capture("(?m)^remote\\.(\\S+)\\.promisor true$", settings);
    if (!remote)
        return NULL;
    return git_text(clone_ask(clone, WORDS("remote", "get-url", "--", remote), NULL));
}

Clone *clone_open(const char *directory, GError **error)
{
    g_autoptr(Clone) clone = g_new0(Clone, 1);
    clone->directory = g_strdup(directory);
    g_autofree char *objects =
        git_text(clone_ask(clone, WORDS("rev-parse", "--git-path", "objects"), error));
    if (!objects)
        return NULL;
    clone->objects = g_canonicalize_filename(objects, directory);
    clone->promisor = find_promisor(clone);
    return g_steal_pointer(&clone);
}

void clone_free(Clone *clone)
{
    g_free(clone->directory);
    g_free(clone->objects);
    g_free(clone->promisor);
    g_free(clone);
}
