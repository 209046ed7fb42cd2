#include "log/trees.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"

/* What ends a path inside a list, a set of flags or an option's value. */
#define PATH_END " \t:;,=\"'"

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
static size_t path_length(CiTrees trees, const char *path)
{
    const char *rest = text_or(below(trees.build, path), text_or(below(trees.source, path), path));
    return (size_t)(rest - path) + strcspn(rest, PATH_END);
}

static char *place_path(CiTrees trees, const char *written)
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

char *ci_trees_place(CiTrees trees, const char *text)
{
    GString *placed = g_string_new(NULL);
    Match before_path;
    while (pattern_match("(?:^|[" PATH_END "])(?:-[A-Za-z]+)?(?=/)", text, &before_path)) {
        const char *start = match_rest(&before_path);
        g_autofree char *written = g_strndup(start, path_length(trees, start));
        g_autofree char *path = place_path(trees, written);
        g_string_append_len(placed, text, start - text);
        g_string_append(placed, path);
        text = start + strlen(written);
    }
    g_string_append(placed, text);
    return g_string_free(placed, FALSE);
}
