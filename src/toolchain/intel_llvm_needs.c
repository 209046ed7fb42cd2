#include "toolchain/intel_llvm_needs.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "toolchain/lit_tools.h"

#define WITHOUT_ZSTD "-DLLVM_ENABLE_ZSTD=OFF"

typedef struct {
    const Context *context;
    const BuildTree *tree;
    char *const *options;
    GStrv *supplied;
} Needs;

/* An option that mentions zstd by CMake's names shows that the user has seen to it. */
static bool links_static_zstd(const Needs *needs)
{
    const Task *task = needs->context->task;
    if (!task->profile->configure_script || task->recipe->configure.tool == TOOL_CMAKE)
        return false;
    g_autofree char *script = path_join(needs->tree->sources, task->profile->configure_script);
    return file_contains(script, "LLVM_USE_STATIC_ZSTD") &&
           !pattern_match_any("^-D(?:\\w+_ZSTD\\b|zstd_)", needs->options);
}

/* libsycl is a shared library, so the archive must hold position-independent code. */
static bool static_zstd_fits_a_library(const Needs *needs)
{
    Executor *exec = needs->context->exec;
    g_autofree char *library = exec_path(exec, "zstd-trial.so");
    Step step = {.argv = WORDS(needs->tree->compiler->cc, "-shared", "-o", library,
                               "-Wl,--whole-archive", "-l:libzstd.a", "-Wl,--no-whole-archive")};
    g_autofree char *linked = exec_query(exec, &step);
    exec_remove(exec, library, NULL);
    return linked != NULL;
}

static bool meet_need_of_zstd(const Needs *needs, GError **error)
{
    if (!links_static_zstd(needs) || static_zstd_fits_a_library(needs))
        return true;
    Notes *notes = needs->context->notes;
    if (!notes_substitute(notes, ROW_ZSTD, "a static libzstd.a built with -fPIC", "no zstd", error))
        return false;
    notes_add(notes, "tests that require zstd cannot run in this build; "
                     "devops/scripts/build_zstd.sh builds one as CI does");
    strv_add(needs->supplied, WITHOUT_ZSTD);
    return true;
}

static bool unified_runtime_wants_lit(const Needs *needs)
{
    const Configure *configure = &needs->context->task->recipe->configure;
    g_autofree char *project = path_join(needs->tree->sources, configure->directory);
    bool builds_tests = !cmake_options_value(needs->options, "UR_BUILD_TESTS") ||
                        cmake_options_enable(needs->options, "UR_BUILD_TESTS");
    return configure->tool == TOOL_CMAKE && file_exists_in(project, "cmake/FindLit.cmake") &&
           builds_tests;
}

/* Its CMake looks only on PATH, where CI puts both programs with pip. */
static bool meet_need_of_lit(const Needs *needs, GError **error)
{
    if (!unified_runtime_wants_lit(needs))
        return true;
    Executor *exec = needs->context->exec;
    g_autofree char *lit = lit_tools_find_lit(needs->context, needs->tree->sources);
    g_autofree char *filecheck = exec_find_program(exec, "filecheck");
    if (!filecheck)
        filecheck = lit_tools_find_filecheck(exec);
    if (!lit || !filecheck)
        return fail(error, ERROR_UNANSWERED,
                    "Unified Runtime's tests cannot be configured without lit and FileCheck: "
                    "python3 -m pip install lit filecheck");
    strv_addf(needs->supplied, "-DURLIT_LIT_BINARY=%s", lit);
    strv_addf(needs->supplied, "-DURLIT_FILECHECK_BINARY=%s", filecheck);
    return true;
}

static bool meet_needs(void *data, GError **error)
{
    const Needs *needs = data;
    if (!meet_need_of_zstd(needs, error))
        return false;
    return meet_need_of_lit(needs, error);
}

bool intel_llvm_meet_needs(const Context *context, const BuildTree *tree, char *const *options,
                           GStrv *supplied, GError **error)
{
    Needs needs = {context, tree, options, supplied};
    return exec_chore(context->exec, &(Chore){meet_needs, &needs}, error);
}
