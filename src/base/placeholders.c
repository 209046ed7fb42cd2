#include "base/placeholders.h"

#include "base/pattern.h"
#include "base/text.h"

/* What ends a path inside a list, a set of flags or an option's value. */
#define PATH_END " \t:;,=\"'"

/* No part of it is `..`, and it ends where a path ends in a list or a set of flags. */
#define BELOW_TREE "(?:/(?!\\.\\.)[\\w.+@-]*+)*+(?![^\\s:;,\"])"
#define PLACED_PATH "\\{(?:source|build|toolchain)\\}" BELOW_TREE

/* What follows the tree's directory in the path, or NULL when the path is elsewhere. */
static const char *below(const char *tree, const char *path)
{
    if (!tree)
        return NULL;
    const char *rest = text_after(path, tree);
    if (!rest || (*rest && !strchr("/" PATH_END, *rest)))
        return NULL;
    return rest;
}

/* A tree's own name may hold a space, as a Jenkins workspace often does. */
static size_t path_length(TreeRoots trees, const char *path)
{
    const char *rest = text_or(below(trees.build, path), text_or(below(trees.source, path), path));
    return (size_t)(rest - path) + strcspn(rest, PATH_END);
}

static char *with_placeholder(TreeRoots trees, const char *written)
{
    g_autofree char *path = g_canonicalize_filename(written, "/");
    const char *in_source = below(trees.source, path);
    const char *in_build = below(trees.build, path);
    const char *last_slash = g_str_has_suffix(written, "/") ? "/" : "";

    /* One tree is often inside the other, and then the inner one is meant. */
    if (in_build && (!in_source || in_build >= in_source))
        return g_strconcat(BUILD_PLACEHOLDER, in_build, last_slash, NULL);
    if (in_source)
        return g_strconcat(SOURCE_PLACEHOLDER, in_source, last_slash, NULL);
    return g_strdup(written);
}

char *placeholders_insert(TreeRoots trees, const char *text)
{
    GString *placed = g_string_new(NULL);
    Match before_path;
    while (pattern_match("(?:^|[" PATH_END "])(?:-[A-Za-z]+)?(?=/)", text, &before_path)) {
        const char *start = match_rest(&before_path);
        g_autofree char *written = g_strndup(start, path_length(trees, start));
        g_autofree char *path = with_placeholder(trees, written);
        g_string_append_len(placed, text, start - text);
        g_string_append(placed, path);
        text = start + strlen(written);
    }
    g_string_append(placed, text);
    return g_string_free(placed, FALSE);
}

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

char *placeholders_fill(TreeRoots trees, const char *text)
{
    const struct {
        const char *placeholder, *directory;
    } rows[] = {{SOURCE_PLACEHOLDER, trees.source},
                {BUILD_PLACEHOLDER, trees.build},
                {TOOLCHAIN_PLACEHOLDER, trees.toolchain}};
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
