/* What CMake wrote for ctest about one test. */
#pragma once

#include <glib.h>

/* Where ctest must start to find it: a project may enable testing only in a subdirectory. */
char *ctest_file_directory(const char *build, const char *test);

/* Adds its program, if the build makes that: `all` may leave it out. */
void ctest_file_add_target(const char *build, const char *test, GStrv *targets);
