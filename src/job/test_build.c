#include "job/test_build.h"

#include "base/text.h"

static const Field test_build_fields[] = {
    {FIELD(TestBuild, lit, FIELD_MAP), .pattern = "^\\w[\\w-]*$", .expected = "a parameter's name"},
    {FIELD(TestBuild, options, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(TestBuild, test_build, test_build_fields, 0);

const TestStep *test_build_step(const Log *builder, const Log *log)
{
    ARRAY_EACH (TestStep, step, builder->steps) {
        if (log->binaries_used && text_equal(step->upload, log->binaries_used))
            return step;
        if (builder == log && step->options)
            return step;
    }
    return NULL;
}
