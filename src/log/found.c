#include "log/found.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_PACKAGES 128

/* CMake's own modules quote it. pkg-config and projects put it right after the name. */
static char *version_in(const char *rest)
{
    char *version = pattern_capture("\\(found [a-z ]*version \"(" PACKAGE_VERSION ")\"", rest);
    if (version)
        return version;
    return pattern_capture("^[:,]? (?:version:? )?v?(?=\\d+\\.\\d)(" PACKAGE_VERSION ")", rest);
}

void found_read_line(GStrv *found, const char *line)
{
    Match match;
    if (!pattern_match("^-- +(?:Found|(Could NOT find)) (" PACKAGE_NAME ")", line, &match) ||
        strv_count(*found) >= MOST_PACKAGES)
        return;
    g_autofree char *name = match_group(&match, 2);
    g_autofree char *version = version_in(match_rest(&match));
    const char *known = map_get(*found, name);
    /* A project may look again in another way, or for a component that is missing. */
    if (match_has(&match, 1) && known)
        return;
    if (match_has(&match, 1))
        map_set(found, name, FOUND_NONE);
    else if (version)
        map_set(found, name, version);
    else if (*match_rest(&match) == ':' && (!known || text_equal(known, FOUND_NONE)))
        map_set(found, name, FOUND_ANY);
}

bool found_differs(const char *one, const char *other)
{
    if (!one || !other || text_equal(one, other))
        return false;
    return text_equal(one, FOUND_NONE) || text_equal(other, FOUND_NONE) ||
           (!text_equal(one, FOUND_ANY) && !text_equal(other, FOUND_ANY));
}
