/* What a source file goes into. The graph knows which steps name it, and ninja's log of
 * dependencies knows which compilations included it. Files are named from the checkout's top. */
#pragma once

#include "toolchain/graph.h"

bool path_is_header(const char *path);
bool path_is_code(const char *path); /* a header, or a source that is compiled */

/* Maps each output and target that holds one of the files to that file, and borrows both. A file
 * goes on through what is generated from it, objects and static libraries, and stops in a program
 * or a shared library. The log is believed only for the `built` outputs, as others may be stale. */
GHashTable *dependents_find(const Graph *graph, const char *build_directory, char *const *built,
                            char *const *files);

/* Whether any compilation in the directory has read the file, or the log cannot tell. */
bool dependents_were_compiled(const char *build_directory, const char *file);
