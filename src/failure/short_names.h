/* Shortens the names of a report's tests by what they share. Unified Runtime's are 255 characters
 * long, and most of that is the suite, the binary and the device. */
#pragma once

#include "failure/failure.h"

typedef struct {
    char *shared;   /* what all start with, and the short ones leave out; may be NULL */
    bool are_cases; /* of googletest, as far as the names show */
    bool are_long;  /* Otherwise each stays whole. */
    GHashTable *short_names;
} Names;

/* Takes an array of borrowed strings, which must outlive it. */
Names *names_new(const GPtrArray *all);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* No two of the names have the same short one. */
const char *names_short(const Names *names, const char *name);

/* Returns some of them as "Suite.{A, B}, Other.C and 3 more". */
char *names_list(const Names *names, const GPtrArray *some, guint most);

/* Returns the short name of a test that is alone in its report. */
char *name_shorten(const char *name);

/* Returns the first few googletest cases that failed inside a test, such as one of ctest's, or NULL
 * if the test's own name tells as much. */
char *names_of_cases(const Failure *failure, const char *test);
