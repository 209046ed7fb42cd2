/* How CI built a job's tests, where it did so apart from running them. */
#pragma once

#include "log/log.h"

typedef struct {
    GStrv lit;     /* These are lit's parameters in the build-only pass. */
    GStrv options; /* These are CMake's options, for a suite that is a project of its own. */
} TestBuild;
SCHEMA_DECLARE(TestBuild, test_build)

/* The step of the builder's log that built the tests which the other log's job ran, or NULL.
 * The two logs may be the same. */
const TestStep *test_build_step(const Log *builder, const Log *log);
