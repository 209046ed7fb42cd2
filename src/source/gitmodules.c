#include "source/gitmodules.h"

#include "base/pattern.h"
#include "base/text.h"

char *gitmodules_name_of(char *const *settings, const char *path)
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

const char *gitmodules_get(char *const *settings, const char *name, const char *key)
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
