/* A build tree is a checkout with the directory that it is configured in, and what it is built
 * with. The parts of a source build share this description of it. */
#pragma once

#include "base/placeholders.h"
#include "result/verdict.h"
#include "source/workspace.h"
#include "toolchain/compiler.h"
#include "toolchain/graph.h"

typedef struct {
    Workspace *workspace;
    const char *sources; /* the workspace's checkout, or the user's clone */
    char *directory;     /* CMake and ninja work here. */
    char *records;       /* The paths of our own lists about the tree start so. */
    char *users_ninja; /* This is set only in the user's own tree, where nothing may be cleaned. */
    HostCompiler *compiler;
    char *tool_root;       /* The project is built with the toolchain here, if with any. */
    bool spares_toolchain; /* The options that name one are left out, as the tests need none. */
    Lock *downloads;       /* see fetch_content.h */
    Graph *graph;          /* NULL until it is asked for */
} BuildTree;

void build_tree_free(BuildTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildTree, build_tree_free)

/* Returns the word with {source}, {build} and {toolchain} replaced by those directories. */
char *build_tree_fill_placeholders(const BuildTree *tree, const char *word);

/* Lends the graph of a tree that is configured. A toolchain's takes long to read, so it is kept. */
const Graph *build_tree_graph(const BuildTree *tree, GError **error);

/* Reads the output of a step that failed. It takes the failure of the given target if there is
 * one, or else the first. NULL, with an error, means that the machine cannot go on. */
Observation *build_observe_break(const StepOutput *output, Phase phase, const char *target,
                                 GError **error);

/* Turns a step that failed into ERROR_UNANSWERED. */
bool build_require_pass(const Observation *seen, GError **error);

/* A path list is a file beside a tree, named by a suffix, with a path or a name on each line. One
 * that is absent or empty is read as NULL, and writing NULL removes it. Its lines are unchecked,
 * and the code that is built could have written them. */
GStrv path_list_read(const char *root, const char *suffix);
bool path_list_write(const char *root, const char *suffix, char *const *paths, GError **error);
