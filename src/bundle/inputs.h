/* This module finds the files of a checkout that a test needs: those that its commands name, and
 * the headers that they include. */
#pragma once

#include "bundle/specimen.h"

typedef struct {
    char *root;        /* This is the deepest directory that holds them all. */
    GStrv files;       /* These paths start after the root. The test is the first. */
    GStrv directories; /* So do these, which the commands name and which may be empty. */
} Inputs;

Inputs *inputs_find(const Specimen *specimen, GError **error);
bool inputs_copy(const Inputs *inputs, const char *destination, GError **error);

/* Points into a path, past the root and its slash. */
const char *inputs_relative(const Inputs *inputs, const char *path);

void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)
