/* The one reader of a build.ninja as CMake writes it. ninja's own tools cannot serve: none tells a
 * project's commands from the compiler's, or writes a graph back. */
#pragma once

#include "base/error.h"

typedef struct Graph Graph;

/* One statement: build OUTPUTS: RULE INPUTS || WAITS. The graph owns it all. */
typedef struct {
    GPtrArray *outputs, *inputs, *waits;
    bool is_phony, is_symlink;
    char *command;    /* the project's own: a custom command, or what surrounds a link; else NULL */
    bool has_depfile; /* so ninja knows all that it reads */
    const char *waits_start, *line_end, *includes; /* in the graph's text */
} Edge;

Graph *graph_read(const char *build_directory, GError **error);
Graph *graph_parse(char *text); /* It owns the text. */
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

const GPtrArray *graph_edges(const Graph *graph);

/* The project's own commands for these outputs, in the file's order. */
GStrv graph_commands(const Graph *graph, char *const *outputs);

bool graph_has(const Graph *graph, const char *target);
bool graph_is_phony(const Graph *graph, const char *target);

/* Whether the target's own step is there for what it does, and not for a file that it makes: that
 * of a custom target, of `install` or of `clean`. */
bool graph_is_command(const Graph *graph, const char *target);

/* What the target's own step reads or waits for, as far as other steps make it. */
GStrv graph_needs(const Graph *graph, const char *target);

/* The CMake targets that match the globs, in the order of the globs. */
GStrv graph_targets(const Graph *graph, char *const *globs);

/* A graph in which nothing merely waits for these CMake targets; what links or reads one still
 * builds it. CMake makes many targets wait for others that they do not use, and ninja would build
 * those too. The outputs and their commands stay the same. */
Graph *graph_without_waits(const Graph *graph, char *const *targets);
const char *graph_text(const Graph *graph);

/* These answer for a build of the targets from nothing. */
guint graph_count_steps(const Graph *graph, char *const *targets);
bool graph_builds(const Graph *graph, char *const *targets, const char *other_target);
GStrv graph_outputs(const Graph *graph, char *const *targets);
GStrv graph_other_outputs(const Graph *graph, char *const *targets); /* It does not make these. */

/* The directories in which the step that compiles this object looks for headers. */
GStrv graph_include_path(const Graph *graph, const char *object);
