#include "source/clone_here.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/repository.h"

/* A fork has another owner, and as a rule the same name. */
static bool has_remote_named(const Clone *clone, const char *repository)
{
    g_autofree char *remotes =
        git_text(clone_ask(clone, WORDS("config", "--get-regexp", "^remote\\..*\\.url$"), NULL));
    g_auto(GStrv) names = pattern_all("(?m)[/:]([^/:\\n]+?)(?:\\.git)?/?$", remotes, 1);
    STRV_EACH (name, names)
        if (g_ascii_strcasecmp(*name, text_basename(repository)) == 0)
            return true;
    return false;
}

/* git itself would fetch the commit into a partial clone that lacks it. */
static bool has_commit(const Clone *clone, const char *commit)
{
    g_autoptr(Repository) repository = repository_open(NULL, clone->directory, NULL);
    g_autofree char *text = repository ? repository_read_commit(repository, commit, NULL) : NULL;
    return text;
}

char *clone_here(const Source *source, bool needed)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *top = clone_top(&(Clone){here}, NULL);
    if (!top)
        return NULL;
    const Clone clone = {top};
    bool fits = source->repository ? has_remote_named(&clone, source->repository) : needed;
    if (fits || (source->commit && has_commit(&clone, source->commit)))
        return g_steal_pointer(&top);
    return NULL;
}
