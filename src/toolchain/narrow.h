/* This module builds less than a suite's own targets: a googletest binary without the toolchain
 * that it waits for, or the tools in a lit test's RUN lines. */
#pragma once

#include "toolchain/tree.h"

/* Builds what the tests run, or else `whole`, the targets that their suites name. It sets *unbuilt
 * to the programs and libraries that a lit test's suite would have had besides. */
Observation *narrow_build(const Context *context, const BuildTree *tree, char *const *whole,
                          GStrv *unbuilt, GError **error);

/* Returns a directory with a program that only complains for each unbuilt tool. On PATH, it keeps
 * the system's tool of that name from being tested in its place. */
char *narrow_stand_ins(const BuildTree *tree);
