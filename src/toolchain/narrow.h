/* Builds less than a suite's own targets: a googletest binary without the toolchain
 * that it waits for, or the tools in a lit test's RUN lines. */
#pragma once

#include "recipe/profile.h"
#include "toolchain/graph.h"
#include "toolchain/tree.h"

/* The words of a test's RUN lines, and of the definitions that those may use. */
GStrv tools_run_words(const char *test_source);

/* The targets that the words name or, by the profile's RunWords, need. Only what `whole`, the
 * suite's own targets, would build is taken, so a stray word never builds more than that. */
GStrv tools_for_words(const Graph *graph, char *const *whole, const GPtrArray *run_words,
                      char *const *words);

bool narrow_is_possible(const Task *task);

/* Whether the project's options name a toolchain that its tests' binaries may do without. Unified
 * Runtime takes one only for kernels, and without it does not define the binaries that have any. */
bool narrow_may_spare_toolchain(const Task *task);

typedef struct {
    GStrv targets; /* NULL if only the whole will do */
    GStrv unbuilt; /* as below */
    Graph *cut;    /* In a toolchain, the targets are built by this graph. */
} Narrowed;

Narrowed narrow_choose(const Task *task, const BuildTree *tree, const Graph *graph);
Observation *narrowed_build(const Context *context, const BuildTree *tree, const Narrowed *narrowed,
                            GError **error);
void narrowed_clear(Narrowed *narrowed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Narrowed, narrowed_clear)

/* Builds what the tests run, or else `whole`, the targets that their suites name. It sets *unbuilt
 * to the programs and libraries that a lit test's suite would have had besides. */
Observation *narrow_build(const Context *context, const BuildTree *tree, char *const *whole,
                          GStrv *unbuilt, GError **error);

/* Returns a directory with a program that only complains for each unbuilt tool. On PATH, it keeps
 * the system's tool of that name from being tested in its place. */
char *narrow_stand_ins(const BuildTree *tree);
