/* Paths inside CI's source and build trees, written so that they mean the same on any machine. */
#pragma once

/* Two absolute directories on CI's machine. Either may be NULL. */
typedef struct {
    const char *source, *build;
} CiTrees;

/* A copy of the text, where each path inside a tree starts with {source} or {build} instead. */
char *ci_trees_place(CiTrees trees, const char *text);
