/* Finds the files of a checkout that a test needs: those that its commands name, and
 * the headers that they include. */
#pragma once

#include "bundle/failed_test.h"

/* Every path here is absolute. */
typedef struct {
    const char *checkout;      /* borrowed; it has no link in it */
    char *root;                /* the deepest directory that holds the files and directories */
    GStrv files;               /* The test comes first. */
    GStrv directories;         /* named by the commands, and perhaps empty */
    GStrv include_directories; /* those of them that are searched for headers */
} Inputs;

Inputs *inputs_find(const FailedTest *failed, GError **error);
bool inputs_copy(const Inputs *inputs, const char *destination, GError **error);

/* Points into a path, past the root and its slash. */
const char *inputs_relative(const Inputs *inputs, const char *path);

void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)
