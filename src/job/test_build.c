#include "job/test_build.h"

#include "base/text.h"
#include "job/job.h"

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

bool job_lacks_test_build(const Job *job)
{
    return job->binaries && !job->test_build.lit && !job->test_build.options;
}

void job_learn_test_build(Job *job, const Log *builder)
{
    text_set(&job->binaries, job->log->binaries_used);
    const TestStep *step = test_build_step(builder, job->log);
    if (!step)
        return;
    strv_replace(&job->test_build.lit, g_strdupv(step->lit));
    strv_replace(&job->test_build.options, g_strdupv(step->options));
    /* A job that only runs such a suite never checks it out. */
    if (step->options && builder != job->log)
        schema_assign(&source_schema, &job->tests, &builder->source);
}
