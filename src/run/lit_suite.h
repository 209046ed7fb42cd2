/* Finds or configures the directory that lit runs a batch from, and the parameters that it takes.
 */
#pragma once

#include "run/step.h"

typedef struct {
    char *lit;       /* lit.py */
    char *directory; /* holds the suite's site configuration */
    GStrv params;    /* NAME=VALUE */
    Lock *lock;
} LitSuite;

LitSuite *lit_suite_open(Run *run, Batch *batch, const char *name, GError **error);
void lit_suite_free(LitSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LitSuite, lit_suite_free)
