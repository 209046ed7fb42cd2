#include "recipe/placed.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/failure.h"

/* No part of it is `..`, and it ends where a path ends in a list or a set of flags. */
#define BELOW_TREE "(?:/(?!\\.\\.)[\\w.+@-]*+)*+(?![^\\s:;,\"])"
#define PLACED_PATH "\\{(?:source|build|toolchain)\\}" BELOW_TREE

bool placed_has_path(const char *text)
{
    return pattern_may_match("\\{(?:source|build|toolchain)\\}", text);
}

bool placed_is_only_paths(const char *value)
{
    return pattern_match("^" PLACED_PATH "(?:[:;,]" PLACED_PATH ")*$", value, NULL);
}

char *placed_without_paths(const char *text)
{
    return pattern_replace("(?:^|(?<=[\\s:;,=\"])|(?<=-[ILC]))" PLACED_PATH, text, "inside");
}

char *placed_fill(Places places, const char *text)
{
    const struct {
        const char *placeholder, *directory;
    } rows[] = {{SOURCE_PLACEHOLDER, places.source},
                {BUILD_PLACEHOLDER, places.build},
                {TOOLCHAIN_PLACEHOLDER, places.toolchain}};
    char *filled = g_strdup(text);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].directory)
            text_take(&filled, text_replace(filled, rows[i].placeholder, rows[i].directory));
    return filled;
}

bool placed_is_search_path(const char *variable)
{
    return strv_has(WORDS("PATH", "LD_LIBRARY_PATH", "PYTHONPATH"), variable);
}
