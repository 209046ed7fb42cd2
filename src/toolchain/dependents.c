#include "toolchain/dependents.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define LOG_SIGNATURE "# ninjadeps\n\4\0\0" /* with its final NUL, version 4 */
#define LISTS_INPUTS 0x80000000U

bool path_is_header(const char *path)
{
    return pattern_match("\\.(?:h|hh|hpp|hxx|inc|def)$", path, NULL);
}

bool path_is_code(const char *path)
{
    return path_is_header(path) || pattern_match("\\.(?:c|cc|cpp|cxx|cu)$", path, NULL);
}

/* A path outside the build directory is known by its ending, so it does not matter by which links
 * or dots a tool got there. */
static char *file_behind(GHashTable *found, const char *path)
{
    char *file = g_hash_table_lookup(found, path);
    if (*path != '/' && *path != '.')
        return file;
    for (const char *slash = strchr(path, '/'); slash && !file; slash = strchr(slash + 1, '/'))
        file = g_hash_table_lookup(found, slash + 1);
    return file;
}

typedef struct {
    GHashTable *found, *readers;
    GPtrArray *paths, *files; /* by the log's numbers: each path, and the file behind it or NULL */
} LogReading;

/* A path, padded with NULs, and a checksum. */
static void read_path(LogReading *log, const guint32 *words, gsize count)
{
    char *path = g_strndup((const char *)words, (count - 1) * sizeof *words);
    g_ptr_array_add(log->paths, path);
    g_ptr_array_add(log->files, file_behind(log->found, path));
}

/* An output, two words of time, and the inputs. It replaces any earlier record of that output. */
static void read_inputs(LogReading *log, const guint32 *words, gsize count)
{
    if (words[0] >= log->paths->len)
        return;
    const char *output = log->paths->pdata[words[0]];
    g_hash_table_remove(log->readers, output);
    for (gsize i = 3; i < count; i++)
        if (words[i] < log->files->len && log->files->pdata[words[i]])
            g_hash_table_insert(log->readers, g_strdup(output), log->files->pdata[words[i]]);
}

/* Maps each object that read something found to the file behind that, or returns NULL for a log
 * that it cannot read. `ninja -t deps` would print each header again for every object, which is
 * hundreds of megabytes, and would have to run in the build's sandbox. */
static GHashTable *find_readers(const char *build_directory, GHashTable *found)
{
    g_autoptr(GHashTable) readers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = path_join(build_directory, ".ninja_deps");
    if (!file_exists(path))
        return g_steal_pointer(&readers);
    gsize length = 0;
    g_autofree guint32 *words = (void *)file_read(path, LIMIT_JSON_BYTES, &length, NULL);
    if (!words || length < sizeof LOG_SIGNATURE ||
        memcmp(words, LOG_SIGNATURE, sizeof LOG_SIGNATURE) != 0)
        return NULL;

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    LogReading log = {found, readers, paths, files};
    gsize end = length / sizeof *words;
    for (gsize at = sizeof LOG_SIGNATURE / sizeof *words; at < end;) {
        guint32 head = words[at++];
        gsize count = (head & ~LISTS_INPUTS) / sizeof *words;
        /* ninja too stops at a record that was cut short. */
        if (!count || count > end - at)
            break;
        if (head & LISTS_INPUTS)
            read_inputs(&log, words + at, count);
        else
            read_path(&log, words + at, count);
        at += count;
    }
    return g_steal_pointer(&readers);
}

typedef enum { MAKES_OBJECT, MAKES_ARCHIVE, MAKES_OTHER, MAKES_NAME } Making;

static Making making_of(const char *output)
{
    if (g_str_has_suffix(output, ".o"))
        return MAKES_OBJECT;
    return g_str_has_suffix(output, ".a") ? MAKES_ARCHIVE : MAKES_OTHER;
}

static char *file_taken_in(const Edge *edge, Making making, GHashTable *found)
{
    ARRAY_EACH (char, input, edge->inputs) {
        char *file = file_behind(found, input);
        if (!file)
            continue;
        if (making == MAKES_OBJECT || making == MAKES_NAME || making_of(input) != MAKES_OTHER ||
            g_str_has_suffix(input, file))
            return file;
    }
    return NULL;
}

/* Adds the outputs of each such step that takes in something found, and tells if any was new. */
static bool spread(const Graph *graph, Making making, GHashTable *found)
{
    guint before = g_hash_table_size(found);
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        bool only_names = edge->is_phony || edge->is_symlink;
        if (!edge->outputs->len ||
            making != (only_names ? MAKES_NAME : making_of(edge->outputs->pdata[0])))
            continue;
        char *file = file_taken_in(edge, making, found);
        for (guint i = 0; file && i < edge->outputs->len; i++)
            g_hash_table_insert(found, edge->outputs->pdata[i], file);
    }
    return g_hash_table_size(found) > before;
}

static void add_readers(const char *build_directory, char *const *built, char *any_file,
                        GHashTable *found)
{
    g_autoptr(GHashTable) readers = find_readers(build_directory, found);
    STRV_EACH (output, built) {
        char *file = readers ? g_hash_table_lookup(readers, *output) : any_file;
        if (file && making_of(*output) == MAKES_OBJECT)
            g_hash_table_insert(found, *output, file);
    }
}

GHashTable *dependents_find(const Graph *graph, const char *build_directory, char *const *built,
                            char *const *files)
{
    GHashTable *found = g_hash_table_new(g_str_hash, g_str_equal);
    if (!files)
        return found;
    STRV_EACH (file, files)
        g_hash_table_insert(found, *file, *file);
    spread(graph, MAKES_OTHER, found);
    if (built)
        add_readers(build_directory, built, files[0], found);
    spread(graph, MAKES_OBJECT, found);
    spread(graph, MAKES_ARCHIVE, found);
    spread(graph, MAKES_OTHER, found);
    while (spread(graph, MAKES_NAME, found))
        continue;
    return found;
}

bool dependents_were_compiled(const char *build_directory, const char *file)
{
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(found, (char *)file);
    g_autoptr(GHashTable) readers = find_readers(build_directory, found);
    return !readers || g_hash_table_size(readers);
}
