#include "runner/lit_extras.h"

#include "base/text.h"

#define RUN_LINES_FILE "run-lines.json"

static const unsigned char sharing_module[] = {
#include "runner/lit_compiled.py.inc"
    0};

static const Field run_lines_fields[] = {
    {FIELD(RunLines, all, FIELD_WORDS)},
    {FIELD(RunLines, compiling, FIELD_WORDS)},
    {FIELD(RunLines, guard, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(RunLines, run_lines, run_lines_fields, 0);

bool lit_extras_write_compiled(Executor *exec, GError **error)
{
    g_autofree char *module = exec_path(exec, "lit_compiled.py");
    return exec_write_own_file(exec, module, (const char *)sharing_module, error);
}

/* A compile line names its compiler and its source by path. One path can hold several commits in
 * the course of a study, so each state of them has a directory of its own. */
static bool share_compiled(const Bench *bench, GStrv *options, GError **error)
{
    Executor *exec = bench->context->exec;
    const Build *build = bench->build;
    g_autofree char *state =
        g_strjoin("\n", exec_identity(exec), build->tests_tree, build->state, NULL);
    g_autofree char *digest = text_digest(state);
    g_autofree char *store = path_join(bench->context->task->overrides->mode.compiled, digest);
    if (!exec_make_directory(exec, store, error))
        return false;
    exec_share(exec, store, SHARE_WRITABLE);
    strv_addf(options, "--compiled=%s", store);
    return lit_extras_write_compiled(exec, error);
}

bool lit_extras_prepare(const Bench *bench, GStrv *options, GError **error)
{
    const Overrides *overrides = bench->context->task->overrides;
    if (overrides->mode.purpose == PURPOSE_DEBUGGER)
        strv_add(options, "--debug-info");
    if (overrides_are_for_visit(overrides)) {
        g_autofree char *path = exec_path(bench->context->exec, RUN_LINES_FILE);
        strv_addf(options, "--run-lines=%s", path);
    }
    if (!overrides->mode.compiled)
        return true;
    return share_compiled(bench, options, error);
}

RunLines *run_lines_read(const Executor *exec)
{
    g_autofree char *path = exec_path(exec, RUN_LINES_FILE);
    RunLines *lines = schema_load_json(&run_lines_schema, path, NULL);
    if (!lines)
        return run_lines_new();
    return lines;
}
