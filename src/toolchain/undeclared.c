#include "toolchain/undeclared.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"

/* A directory's own time shows that a file left it. */
static gint64 last_change(const char *path, GHashTable *known)
{
    gint64 *latest = g_hash_table_lookup(known, path);
    if (!latest) {
        latest = g_new(gint64, 1);
        *latest = tree_modified(path);
        g_hash_table_insert(known, g_strdup(path), latest);
    }
    return *latest;
}

static GStrv sources_named_in(const char *command, const char *sources)
{
    GStrv paths = NULL;
    for (const char *at = command; (at = strstr(at, sources));) {
        at += strlen(sources);
        g_autofree char *inside = g_strndup(at, strcspn(at, " \"'\\;:,\n"));
        g_autofree char *path = g_strconcat(sources, inside, NULL);
        /* A glob, a name with a space, or a file that is gone. */
        while (!file_exists(path) && strlen(path) > strlen(sources))
            text_take(&path, g_path_get_dirname(path));
        strv_add_once(&paths, path);
    }
    return paths;
}

static gint64 last_change_of_inputs(const char *command, const char *sources, GHashTable *known)
{
    gint64 latest = 0;
    g_auto(GStrv) paths = sources_named_in(command, sources);
    STRV_EACH (path, paths)
        latest = MAX(latest, last_change(*path, known));
    return latest;
}

static bool is_downloaded(const char *inside)
{
    return pattern_match("(?:^|/)_deps/|-prefix/", inside, NULL);
}

GStrv undeclared_stale_outputs(const Graph *graph, char *const *targets, const char *build,
                               const char *sources, char *const *edited)
{
    g_auto(GStrv) needed = graph_outputs(graph, targets);
    GStrv stale = NULL;
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        const char *output = edge->command && !edge->has_depfile ? edge->outputs->pdata[0] : NULL;
        if (!output || !pattern_match(SAFE_NAME, output, NULL) || is_downloaded(output) ||
            !strv_has(needed, output))
            continue;
        g_autofree char *path = path_join(build, output);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_auto(GStrv) named = sources_named_in(edge->command, sources);
        STRV_EACH (file, edited)
            if (path_is_within_any(*file, named) && tree_modified(*file) > tree_modified(path))
                strv_add_once(&stale, path);
    }
    return stale;
}

bool undeclared_expire_outputs(const char *build, const char *sources, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Graph) graph = graph_read(build, NULL);
    if (!graph)
        return true;
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        if (!edge->command || edge->has_depfile)
            continue;
        ARRAY_EACH (char, output, edge->outputs) {
            g_autofree char *path = g_canonicalize_filename(output, build);
            if (!text_after(path, build) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
                continue;
            if (last_change_of_inputs(edge->command, sources, known) <= last_change(path, known))
                continue;
            /* ExternalProject cannot patch its download twice, so the whole build must go. */
            if (g_str_has_suffix(path, "-patch") && !strstr(edge->command, "echo_append"))
                return tree_remove(build, error);
            if (!tree_remove(path, error))
                return false;
        }
    }
    return true;
}

bool undeclared_remove_copies(const char *build, char *const *files, GError **error)
{
    if (!strv_count(files))
        return true;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    STRV_EACH (file, files) {
        char *checksum = file_checksum(*file);
        g_hash_table_add(names, (char *)text_basename(*file));
        if (checksum)
            g_hash_table_add(contents, checksum);
    }
    g_auto(GStrv) present = directory_find(build, "*");
    STRV_EACH (path, present) {
        if (is_downloaded(*path + strlen(build)) ||
            !g_hash_table_contains(names, text_basename(*path)))
            continue;
        g_autofree char *checksum = file_checksum(*path);
        if (checksum && g_hash_table_contains(contents, checksum) && !tree_remove(*path, error))
            return false;
    }
    return true;
}
