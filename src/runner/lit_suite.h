/* Finds or configures the directory that lit runs a suite from, and settles the
 * parameters that lit is given. */
#pragma once

#include "runner/bench.h"

typedef struct {
    char *lit;         /* the path of lit.py */
    GStrv python;      /* These words go before it, or before a script that starts it. */
    char *directory;   /* It holds the suite's site configuration. */
    GStrv params;      /* NAME=VALUE */
    GStrv environment; /* lit starts in this. */
    Lock *lock;        /* The tests write into the directory, so it is ours alone. */
    Lock *probes;      /* on the remembered answers of the compiler; may be NULL */
} LitSuite;

/* The name is the part of its tests' names before " :: ". */
LitSuite *lit_suite_open(const Bench *bench, const char *name, GError **error);
void lit_suite_free(LitSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LitSuite, lit_suite_free)

/* These add to lit's arguments: `--param NAME=VALUE` for each parameter, and each test's path. */
void lit_add_params(char *const *params, GStrv *argv);
void lit_suite_add_tests(const LitSuite *suite, const GPtrArray *tests, GStrv *argv);
