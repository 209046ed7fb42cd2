#include "recipe/placeholders.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"

/* No part of it is `..`, and it ends where a path ends in a list or a set of flags. */
#define BELOW_TREE "(?:/(?!\\.\\.)[\\w.+@-]*+)*+(?![^\\s:;,\"])"
#define PLACED_PATH "\\{(?:source|build|toolchain)\\}" BELOW_TREE

bool placeholders_in(const char *text)
{
    return pattern_may_match("\\{(?:source|build|toolchain)\\}", text);
}

bool placeholders_are_all(const char *value)
{
    return pattern_match("^" PLACED_PATH "(?:[:;,]" PLACED_PATH ")*$", value, NULL);
}

char *placeholders_remove(const char *text)
{
    return pattern_replace("(?:^|(?<=[\\s:;,=\"])|(?<=-[ILC]))" PLACED_PATH, text, "inside");
}

char *placeholders_fill(TreeRoots places, const char *text)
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

bool placeholders_make_search_path(const char *variable)
{
    return strv_has(WORDS("PATH", "LD_LIBRARY_PATH", "PYTHONPATH"), variable);
}
