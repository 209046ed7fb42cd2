#include "toolchain/intel_llvm_needs.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "toolchain/lit_tools.h"

#define WITHOUT_ZSTD "-DLLVM_ENABLE_ZSTD=OFF"

/* An option that mentions zstd by CMake's names shows that the user has seen to it. */
static bool links_static_zstd(const Task *task, const BuildTree *tree, char *const *options)
{
    if (!task->profile->configure_script || task->recipe->configure.tool == TOOL_CMAKE)
        return false;
    g_autofree char *script = path_join(tree->sources, task->profile->configure_script);
    return file_contains(script, "LLVM_USE_STATIC_ZSTD") &&
           !pattern_match_any("^-D(?:\\w+_ZSTD\\b|zstd_)", options);
}

/* libsycl is a shared library, so the archive must hold position-independent code. */
static bool static_zstd_fits_a_library(Executor *exec, const BuildTree *tree)
{
    g_autofree char *library = exec_path(exec, "zstd-trial.so");
    Step step = {.argv = WORDS(tree->compiler->cc, "-shared", "-o", library, "-Wl,--whole-archive",
                               "-l:libzstd.a", "-Wl,--no-whole-archive")};
    g_autofree char *linked = exec_query(exec, &step);
    tree_remove(library, NULL);
    return linked != NULL;
}

static bool meet_need_of_zstd(const Context *context, const BuildTree *tree, char *const *options,
                              GStrv *supplied, GError **error)
{
    if (!links_static_zstd(context->task, tree, options) ||
        static_zstd_fits_a_library(context->exec, tree))
        return true;
    Notes *notes = context->notes;
    if (!notes_substitute(notes, ROW_ZSTD, "a static libzstd.a built with -fPIC", "no zstd", error))
        return false;
    notes_add(notes, "tests that require zstd cannot run in this build; "
                     "devops/scripts/build_zstd.sh builds one as CI does");
    strv_add(supplied, WITHOUT_ZSTD);
    return true;
}

static bool unified_runtime_wants_lit(const Task *task, const BuildTree *tree, char *const *options)
{
    const Configure *configure = &task->recipe->configure;
    g_autofree char *project = path_join(tree->sources, configure->directory);
    bool builds_tests = !cmake_options_value(options, "UR_BUILD_TESTS") ||
                        cmake_options_enable(options, "UR_BUILD_TESTS");
    return configure->tool == TOOL_CMAKE && file_exists_in(project, "cmake/FindLit.cmake") &&
           builds_tests;
}

/* Its CMake looks only on PATH, where CI puts both programs with pip. */
static bool meet_need_of_lit(const Context *context, const BuildTree *tree, char *const *options,
                             GStrv *supplied, GError **error)
{
    if (!unified_runtime_wants_lit(context->task, tree, options))
        return true;
    Executor *exec = context->exec;
    g_autofree char *lit = lit_tools_find_lit(context, tree->sources);
    g_autofree char *filecheck = exec_find_program(exec, "filecheck");
    if (!filecheck)
        filecheck = lit_tools_find_filecheck(exec);
    if (!lit || !filecheck)
        return fail(error, ERROR_UNANSWERED,
                    "Unified Runtime's tests cannot be configured without lit and FileCheck: "
                    "python3 -m pip install lit filecheck");
    strv_addf(supplied, "-DURLIT_LIT_BINARY=%s", lit);
    strv_addf(supplied, "-DURLIT_FILECHECK_BINARY=%s", filecheck);
    return true;
}

bool intel_llvm_meet_needs(const Context *context, const BuildTree *tree, char *const *options,
                           GStrv *supplied, GError **error)
{
    return exec_is_dry(context->exec) ||
           (meet_need_of_zstd(context, tree, options, supplied, error) &&
            meet_need_of_lit(context, tree, options, supplied, error));
}
