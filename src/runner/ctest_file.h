/* What CMake wrote for ctest about its tests. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where ctest must start to find one: a project may enable testing only in a subdirectory. */
char *ctest_file_directory(const char *build, const char *test);

/* Adds their programs, where the build makes them: `all` may leave some out. */
void ctest_file_add_targets(const char *build, char *const *tests, GStrv *targets);

/* Whether a build that is configured has the test, or may get it once its programs are asked. */
bool ctest_file_may_declare(const char *build, const char *test);
