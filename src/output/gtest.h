/* Reads the text that a googletest binary prints, alone or inside another runner's output. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

typedef struct {
    GPtrArray *failures; /* each named Suite.Case */
    GPtrArray *passed;   /* names */
    bool died_silently;  /* The last failed case never ended, and nothing said why. */
} GtestCases;

/* A case that is still running has crashed, with an ending that may be unknown. */
GtestCases *gtest_read(const Excerpt *output, TestEnding ending);
void gtest_cases_free(GtestCases *cases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GtestCases, gtest_cases_free)

/* Returns what a case said as it skipped, or NULL. */
char *gtest_skip_reason(const char *output);
