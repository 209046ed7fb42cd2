/* Finds the files that define a test, for any runner, by their names and text alone. */
#pragma once

#include "recipe/profile.h"
#include "source/repository.h"

typedef struct {
    GStrv paths;   /* NULL if it cannot be told, as for a name that a macro puts together */
    char *words;   /* Such a file has these. It is NULL where the whole file is the test. */
    bool in_cmake; /* The files only say how the test is started. */
} TestHome;

TestHome test_home_find(Repository *repository, const char *tree, const Profile *profile,
                        const Test *test);
void test_home_clear(TestHome *home);

/* Whether another tree has the test in one of the same files. */
bool test_home_is_in(const TestHome *home, Repository *repository, const char *tree);
