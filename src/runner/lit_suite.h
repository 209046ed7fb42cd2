/* Finds or configures the directory that lit runs a suite from, and settles the
 * parameters that lit is given. */
#pragma once

#include "runner/lit_suite_value.h"

/* The name is the part of its tests' names before " :: ". */
LitSuite *lit_suite_open(const Bench *bench, const char *name, GError **error);
void lit_suite_free(LitSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LitSuite, lit_suite_free)

/* Adds `--param NAME=VALUE` for each of its parameters. */
void lit_suite_add_params(const LitSuite *suite, GStrv *argv);
