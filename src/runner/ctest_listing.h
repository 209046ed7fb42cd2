/* What ctest itself says of the tests of a build tree. */
#pragma once

#include "runner/bench.h"

typedef struct {
    char *name;
    GStrv command; /* with `env` before it, if the test has variables */
    char *program;
    char *directory;
    GStrv depends; /* These run before it, its fixtures among them. */
    GStrv locks;   /* It never runs beside another test with one of these, */
    bool serial;   /* or beside any. */
    bool will_fail;
} CtestTest;
SCHEMA_DECLARE(CtestTest, ctest_test)

/* Returns the CtestTests that the options choose. A script has none. */
GPtrArray *ctest_listing_ask(const Bench *bench, const char *start, char *const *options);

const CtestTest *ctest_listing_find(const GPtrArray *listing, const char *name);

/* Returns the name, and those of all the listed tests that it waits for. */
GStrv ctest_listing_with_dependencies(const GPtrArray *listing, const char *name);

/* Whether ctest would ever run the two at once. Either may be NULL, which rules nothing out. */
bool ctest_may_overlap(const CtestTest *a, const CtestTest *b);
