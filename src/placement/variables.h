/* Gives a batch's tests the variables that do not depend on which device they get. */
#pragma once

#include "toolchain/build.h"

/* Returns those of the suite and of the recipe. */
GStrv variables_of_tests(const Task *task, const Build *build, const Suite *suite);

/* Records a doubt for each variable that CI's lit passed on, and that the recipe withholds. */
void variables_doubt_withheld(const Context *context, const Build *build, const Suite *suite);

/* Puts the suite's freshly built libraries before a toolchain's of the same names. */
void variables_add_suite_libraries(const Build *build, const Suite *suite, GStrv *environment);

/* Points every driver's kernel cache at a directory, unless the recipe names its own. */
void variables_add_kernel_caches(const char *directory, KernelCache mode, GStrv *variables);
