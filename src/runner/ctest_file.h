/* Reads what CMake wrote for ctest, where `ctest --show-only` has no answer. That must be told the
 * directory to start in. Before the build it also leaves out the command of a test whose program is
 * missing, and the tests that a program will name. */
#pragma once

#include "runner/bench.h"

/* Where ctest must start to find a test: a project may enable testing only in a subdirectory. */
char *ctest_file_directory(const char *build, const char *test);

/* Adds the test's program, if the build makes it: even `all` may leave it out. */
void ctest_file_add_targets(const Test *test, const BuildTree *tree, GStrv *targets);

/* Whether a build that is configured has the test, or may get it once its programs are asked. */
bool ctest_file_may_declare(Executor *exec, const BuildTree *tree, const Test *test);
