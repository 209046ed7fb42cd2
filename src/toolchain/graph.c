#include "toolchain/graph.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

/* A target's objects wait for this phony target of each target that it depends on. */
#define OBJECT_ORDER_PREFIX "cmake_object_order_depends_target_"

struct Graph {
    char *text;
    GStringChunk *names;
    GPtrArray *edges;
    GHashTable *makers; /* from each output to its Edge */
};

static void edge_free(void *data)
{
    Edge *edge = data;
    g_ptr_array_unref(edge->outputs);
    g_ptr_array_unref(edge->inputs);
    g_ptr_array_unref(edge->waits);
    g_free(edge->command);
    g_free(edge);
}

void graph_free(Graph *graph)
{
    g_hash_table_unref(graph->makers);
    g_ptr_array_unref(graph->edges);
    g_string_chunk_free(graph->names);
    g_free(graph->text);
    g_free(graph);
}

/* Reads the next name of a statement without its escapes, and moves the cursor past it. It returns
 * false at the colon, at the end of the line, and at the end of the text. */
static bool read_name(const char **cursor, GString *name)
{
    const char *at = *cursor + strspn(*cursor, " ");
    g_string_truncate(name, 0);
    while (*at && !strchr(" :\n", *at)) {
        if (at[0] == '$' && at[1] && strchr(" :$", at[1]))
            at++;
        g_string_append_c(name, *at++);
    }
    *cursor = at;
    return name->len > 0;
}

static void add_name(Graph *graph, GPtrArray *list, const GString *name)
{
    /* A single bar only sets implicit names apart, and those count like the others here. */
    if (!text_equal(name->str, "|"))
        g_ptr_array_add(list, g_string_chunk_insert_const(graph->names, name->str));
}

static void read_edge(Graph *graph, const char *cursor)
{
    Edge *edge = g_new(Edge, 1);
    *edge = (Edge){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(graph->edges, edge);

    g_autoptr(GString) name = g_string_new(NULL);
    while (read_name(&cursor, name))
        add_name(graph, edge->outputs, name);
    ARRAY_EACH (char, output, edge->outputs)
        g_hash_table_insert(graph->makers, output, edge);
    if (*cursor != ':')
        return;
    cursor++;
    read_name(&cursor, name);
    edge->is_phony = text_equal(name->str, "phony");
    edge->is_symlink = text_after(name->str, "CMAKE_SYMLINK_") != NULL;

    while (read_name(&cursor, name) && !text_equal(name->str, "||"))
        add_name(graph, edge->inputs, name);
    edge->waits_start = cursor;
    while (read_name(&cursor, name))
        add_name(graph, edge->waits, name);
    edge->line_end = cursor;
}

static void read_variable(Edge *edge, const char *line)
{
    edge->has_depfile |= text_after(line, "depfile = ") != NULL;
    edge->includes = text_or(text_after(line, "INCLUDES = "), edge->includes);
    STRV_EACH (start, WORDS("COMMAND = ", "PRE_LINK = ", "POST_BUILD = ")) {
        const char *value = text_after(line, *start);
        g_autofree char *escaped = value ? g_strndup(value, strcspn(value, "\n")) : NULL;
        if (!escaped || text_equal(escaped, ":"))
            continue;
        g_autofree char *command = pattern_replace("\\$([ :$])", escaped, "$1");
        text_take(&edge->command, strv_join("\n", WORDS(command, edge->command)));
    }
}

Graph *graph_parse(char *text)
{
    Graph *graph = g_new(Graph, 1);
    graph->text = text;
    graph->names = g_string_chunk_new(64 * KIB);
    graph->edges = g_ptr_array_new_with_free_func(edge_free);
    graph->makers = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *line = text; *line; line += strspn(line, "\n")) {
        const char *statement = text_after(line, "build ");
        if (statement)
            read_edge(graph, statement);
        else if (text_after(line, "  ") && graph->edges->len)
            read_variable(graph->edges->pdata[graph->edges->len - 1], line + 2);
        line = strchrnul(line, '\n');
    }
    return graph;
}

Graph *graph_read(const char *build_directory, GError **error)
{
    g_autofree char *path = path_join(build_directory, "build.ninja");
    char *text = file_read(path, LIMIT_JSON_BYTES, NULL, error);
    if (!text)
        return NULL;
    return graph_parse(text);
}

const char *graph_text(const Graph *graph)
{
    return graph->text;
}

const GPtrArray *graph_edges(const Graph *graph)
{
    return graph->edges;
}

GStrv graph_commands(const Graph *graph, char *const *outputs)
{
    GStrv commands = NULL;
    ARRAY_EACH (Edge, edge, graph->edges)
        if (edge->command && edge->outputs->len && strv_has(outputs, edge->outputs->pdata[0]))
            strv_add(&commands, edge->command);
    return commands;
}

bool graph_has(const Graph *graph, const char *target)
{
    return g_hash_table_contains(graph->makers, target);
}

bool graph_is_phony(const Graph *graph, const char *target)
{
    const Edge *edge = g_hash_table_lookup(graph->makers, target);
    return edge && edge->is_phony;
}

bool graph_is_command(const Graph *graph, const char *target)
{
    const Edge *edge = g_hash_table_lookup(graph->makers, target);
    return edge && !edge->is_phony &&
           pattern_match("^clean$|(?:^|/)CMakeFiles/[^/]+$", edge->outputs->pdata[0], NULL);
}

static void add_those_made(const Graph *graph, const GPtrArray *names, GStrv *made)
{
    ARRAY_EACH (char, name, names)
        if (graph_has(graph, name))
            strv_add(made, name);
}

GStrv graph_needs(const Graph *graph, const char *target)
{
    const Edge *edge = g_hash_table_lookup(graph->makers, target);
    GStrv needs = NULL;
    if (edge) {
        add_those_made(graph, edge->inputs, &needs);
        add_those_made(graph, edge->waits, &needs);
    }
    return needs;
}

/* CMake gives each target a phony name without a directory. It does the same for the name of each
 * library's file, which is how libfoo.so can be told from a target. */
static bool names_target(const Edge *edge, const char *output)
{
    return edge->is_phony && !strpbrk(output, "/.");
}

GStrv graph_targets(const Graph *graph, char *const *globs)
{
    GStrv targets = NULL;
    STRV_EACH (glob, globs)
        ARRAY_EACH (Edge, edge, graph->edges)
            ARRAY_EACH (char, output, edge->outputs)
                if (names_target(edge, output) && g_pattern_match_simple(*glob, output))
                    strv_add_once(&targets, output);
    return targets;
}

/* Other statements may call a target by its file, or by its name within its directory. */
static void add_aliases(const Graph *graph, const char *target, GStrv *aliases)
{
    strv_add(aliases, target);
    strv_take(aliases, g_strconcat(OBJECT_ORDER_PREFIX, target, NULL));
    const Edge *edge = g_hash_table_lookup(graph->makers, target);
    if (edge && edge->is_phony && edge->inputs->len == 1)
        strv_add(aliases, edge->inputs->pdata[0]);
}

static void append_escaped(GString *text, const char *name)
{
    g_string_append_c(text, ' ');
    for (const char *at = name; *at; at++) {
        bool starts_variable = text_after(at, "${") != NULL;
        if (strchr(" :$", *at) && !starts_variable)
            g_string_append_c(text, '$');
        g_string_append_c(text, *at);
    }
}

Graph *graph_without_waits(const Graph *graph, char *const *targets)
{
    g_auto(GStrv) aliases = NULL;
    STRV_EACH (target, targets)
        add_aliases(graph, *target, &aliases);

    GString *text = g_string_new(NULL);
    const char *copied = graph->text;
    ARRAY_EACH (Edge, edge, graph->edges) {
        if (!edge->waits->len)
            continue;
        g_string_append_len(text, copied, edge->waits_start - copied);
        ARRAY_EACH (char, wait, edge->waits)
            if (!strv_has(aliases, wait))
                append_escaped(text, wait);
        copied = edge->line_end;
    }
    g_string_append(text, copied);
    return graph_parse(g_string_free(text, FALSE));
}

/* The set of Edges that a build of the targets passes through. */
static GHashTable *edges_needed(const Graph *graph, char *const *targets)
{
    GHashTable *needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    STRV_EACH (target, targets)
        g_ptr_array_add(pending, *target);
    while (pending->len) {
        const char *name = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        Edge *edge = g_hash_table_lookup(graph->makers, name);
        if (!edge || !g_hash_table_add(needed, edge))
            continue;
        g_ptr_array_extend(pending, edge->inputs, NULL, NULL);
        g_ptr_array_extend(pending, edge->waits, NULL, NULL);
    }
    return needed;
}

/* A custom target's step has a name in CMakeFiles that is no file, before those that it makes. */
static const char *main_output(const Edge *edge)
{
    ARRAY_EACH (char, output, edge->outputs)
        if (!text_has(output, "CMakeFiles/") && !text_after(output, "${"))
            return output;
    return edge->outputs->pdata[0];
}

GStrv graph_outputs(const Graph *graph, char *const *targets)
{
    g_autoptr(GHashTable) needed = edges_needed(graph, targets);
    g_autoptr(GStrvBuilder) outputs = g_strv_builder_new();
    ARRAY_EACH (Edge, edge, graph->edges)
        if (!edge->is_phony && g_hash_table_contains(needed, edge))
            g_strv_builder_add(outputs, main_output(edge));
    return g_strv_builder_end(outputs);
}

GStrv graph_other_outputs(const Graph *graph, char *const *targets)
{
    g_autoptr(GHashTable) needed = edges_needed(graph, targets);
    g_autoptr(GStrvBuilder) outputs = g_strv_builder_new();
    ARRAY_EACH (Edge, edge, graph->edges) {
        if (edge->is_phony || g_hash_table_contains(needed, edge))
            continue;
        ARRAY_EACH (char, output, edge->outputs)
            g_strv_builder_add(outputs, output);
    }
    return g_strv_builder_end(outputs);
}

guint graph_count_steps(const Graph *graph, char *const *targets)
{
    g_auto(GStrv) outputs = graph_outputs(graph, targets);
    return strv_count(outputs);
}

bool graph_builds(const Graph *graph, char *const *targets, const char *other_target)
{
    g_autoptr(GHashTable) needed = edges_needed(graph, targets);
    g_auto(GStrv) aliases = NULL;
    add_aliases(graph, other_target, &aliases);
    STRV_EACH (alias, aliases)
        if (g_hash_table_contains(needed, g_hash_table_lookup(graph->makers, *alias)))
            return true;
    return false;
}

GStrv graph_include_path(const Graph *graph, const char *object)
{
    const Edge *edge = g_hash_table_lookup(graph->makers, object);
    if (!edge || !edge->includes)
        return NULL;
    g_autofree char *line = g_strndup(edge->includes, strcspn(edge->includes, "\n"));
    return pattern_all("(?:^| )-(?:I|isystem )(\\S+)", line, 1);
}
