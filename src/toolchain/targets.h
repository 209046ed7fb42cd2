/* Turns the targets that CI or a profile named into what ninja is asked for, and keeps
 * a reused tree from holding more than they build. */
#pragma once

#include "toolchain/graph.h"

/* Returns the wanted targets as this commit has them, or NULL if they need nothing built. A target
 * that runs tests gives way to what it depends on. A missing one is left out or, if it is among
 * `required`, gives way to `all`. `checks` are known to run tests, whatever their names. */
GStrv targets_resolve(const Graph *graph, char *const *wanted, char *const *required,
                      char *const *checks);

/* Returns the steps that run tests when the target is built, named by their outputs. */
GStrv targets_test_steps(const Graph *graph, const char *target, char *const *checks);

/* Returns the commands, such as `install` or `format`, that the target stands for and a plain build
 * does not run. *files, if given, gets all else that the target and those commands need. */
GStrv targets_commands(const Graph *graph, const char *target, GStrv *files);

/* Returns the shared libraries of `all`. A test may load any of them without depending on it. */
GStrv targets_libraries(const Graph *graph);

/* Returns this tree's name for a target of CI's. An object of a source file outside its target's
 * directory has that file's whole path in its name. */
char *targets_local_name(const Graph *graph, const char *target);

/* Returns those of the outputs that the tree has as shared libraries, or as programs too. */
GStrv targets_existing(const char *build_directory, char *const *outputs, bool with_programs);

/* Removes the programs and libraries that an earlier run built and that the targets do not. They
 * would be of another commit, and CI did not have them at all. */
bool targets_remove_others(const Graph *graph, const char *build_directory, char *const *targets,
                           GError **error);
