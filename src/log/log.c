#include "log/log.h"

static const char *const tool_names[] = {
    [TOOL_CONFIGURE_PY] = "configure.py", [TOOL_CMAKE] = "cmake"};

static const Field configure_fields[] = {
    {FIELD(Configure, tool, FIELD_ENUM), FIELD_NAMES(tool_names)},
    {FIELD(Configure, directory, FIELD_TEXT), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Configure, args, FIELD_WORDS)},
    {FIELD(Configure, environment, FIELD_MAP), .pattern = VARIABLE_NAME,
     .expected = "a variable's name"},
    {0},
};
SCHEMA_DEFINE(Configure, configure, configure_fields, 0);

static const Field compiler_fields[] = {
    {FIELD(Compiler, cc, FIELD_TEXT)},
    {FIELD(Compiler, cxx, FIELD_TEXT)},
    {FIELD(Compiler, id, FIELD_TEXT)},
    {FIELD(Compiler, version, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Compiler, compiler, compiler_fields, 0);

static const Field preparation_fields[] = {
    {FIELD(Preparation, written, FIELD_WORDS)},
    {FIELD(Preparation, fetched, FIELD_WORDS)},
    {FIELD(Preparation, started, FIELD_WORDS)},
    {0},
};
const Schema preparation_schema = {"preparation", sizeof(Preparation), NULL, preparation_fields, 0};

static const Field test_step_fields[] = {
    {FIELD(TestStep, target, FIELD_TEXT)},
    {FIELD(TestStep, ctest, FIELD_WORDS)},
    {FIELD(TestStep, filter, FIELD_TEXT)},
    {FIELD(TestStep, failed_target, FIELD_TEXT)},
    {FIELD(TestStep, before, FIELD_OBJECT), .schema = &preparation_schema},
    {FIELD(TestStep, built, FIELD_WORDS)},
    {FIELD(TestStep, unknown, FIELD_WORDS)},
    {FIELD(TestStep, environment, FIELD_MAP)},
    {FIELD(TestStep, lit, FIELD_MAP)},
    {FIELD(TestStep, assigned, FIELD_MAP)},
    {FIELD(TestStep, program, FIELD_TEXT)},
    {FIELD(TestStep, directory, FIELD_TEXT)},
    {FIELD(TestStep, arguments, FIELD_WORDS)},
    {FIELD(TestStep, started_in, FIELD_TEXT)},
    {FIELD(TestStep, options, FIELD_WORDS)},
    {FIELD(TestStep, upload, FIELD_TEXT)},
    {FIELD(TestStep, doubts, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(TestStep, test_step, test_step_fields, 0);

static const Field log_fields[] = {
    {FIELD(Log, name, FIELD_TEXT)},
    {FIELD(Log, os, FIELD_TEXT)},
    {FIELD(Log, date, FIELD_TEXT)},
    {FIELD(Log, workflow, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(Log, source, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(Log, stated, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(Log, checkout_directory, FIELD_TEXT)},
    {FIELD(Log, build_directory, FIELD_TEXT)},
    {FIELD(Log, built, FIELD_WORDS)},
    {FIELD(Log, exported, FIELD_WORDS)},
    {FIELD(Log, configure, FIELD_OBJECT), .schema = &configure_schema},
    {FIELD(Log, unresolved, FIELD_WORDS)},
    {FIELD(Log, doubts, FIELD_WORDS)},
    {FIELD(Log, prepared, FIELD_OBJECT), .schema = &preparation_schema},
    {FIELD(Log, compiler, FIELD_OBJECT), .schema = &compiler_schema},
    {FIELD(Log, found, FIELD_MAP)},
    {FIELD(Log, image, FIELD_TEXT)},
    {FIELD(Log, image_digest, FIELD_TEXT)},
    {FIELD(Log, nightly, FIELD_TEXT)},
    {FIELD(Log, toolchain_used, FIELD_TEXT)},
    {FIELD(Log, binaries_used, FIELD_TEXT)},
    {FIELD(Log, targets, FIELD_WORDS)},
    {FIELD(Log, uploads, FIELD_WORDS)},
    {FIELD(Log, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Log, visible_devices, FIELD_LIST), .schema = &device_schema},
    {FIELD(Log, steps, FIELD_LIST), .schema = &test_step_schema},
    {FIELD(Log, job_steps, FIELD_OBJECT), .schema = &job_steps_schema},
    {FIELD(Log, orders, FIELD_LIST), .schema = &run_order_schema},
    {FIELD(Log, failures, FIELD_LIST), .schema = &failure_schema},
    {FIELD(Log, unexplained, FIELD_TEXT)},
    {FIELD(Log, last_lines, FIELD_WORDS)},
    {FIELD(Log, step_failures, FIELD_LIST), .schema = &failure_schema},
    {FIELD(Log, lines, FIELD_MAP)},
    {FIELD(Log, passed, FIELD_WORDS)},
    {FIELD(Log, links, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Log, log, log_fields, 0);

TestStep *log_last_step(const Log *log)
{
    if (!log->steps->len)
        return NULL;
    return log->steps->pdata[log->steps->len - 1];
}

TreeRoots log_trees(const Log *log)
{
    return (TreeRoots){.source = log->checkout_directory, .build = log->build_directory};
}
