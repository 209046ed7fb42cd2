#include "toolchain/intel_llvm_needs.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "toolchain/lit_tools.h"

#define WITHOUT_ZSTD "-DLLVM_ENABLE_ZSTD=OFF"

static bool uses_script(const Task *task)
{
    return task->profile->configure_script && task->recipe->configure.tool != TOOL_CMAKE;
}

static bool is_on_by_default(char *const *options, const char *name)
{
    return !cmake_options_value(options, name) || cmake_options_enable(options, name);
}

/* An option that mentions zstd by CMake's names shows that the user has seen to it. */
static bool links_static_zstd(const Task *task, const BuildTree *tree, char *const *options)
{
    if (!uses_script(task))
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
    return configure->tool == TOOL_CMAKE && file_exists_in(project, "cmake/FindLit.cmake") &&
           is_on_by_default(options, "UR_BUILD_TESTS");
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

/* Only the directory that CMake starts in, and the project's own, are sure to be read. */
static GStrv cmake_directories(const Task *task)
{
    if (uses_script(task))
        return g_strdupv(WORDS("llvm", "sycl", "unified-runtime"));
    return g_strdupv(WORDS(text_or(task->recipe->configure.directory, "")));
}

static char *least_cmake(const Task *task, const char *sources)
{
    char *least = NULL;
    g_auto(GStrv) directories = cmake_directories(task);
    STRV_EACH (directory, directories) {
        g_autofree char *path = path_join(sources, *directory, "CMakeLists.txt");
        g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
        /* One that is indented is under a condition. */
        g_autofree char *version = pattern_capture(
            "(?mi)^cmake_minimum_required\\s*\\(\\s*VERSION\\s+\"?(\\d+(?:\\.\\d+)*)", text);
        if (version && (!least || strverscmp(version, least) > 0))
            text_set(&least, version);
    }
    return least;
}

static char *cmake_version(Executor *exec)
{
    g_autofree char *banner = exec_query(exec, &(Step){.argv = WORDS("cmake", "--version")});
    return pattern_capture("version (\\d+(?:\\.\\d+)*)", banner);
}

static bool meet_need_of_cmake(const Context *context, const BuildTree *tree, GError **error)
{
    g_autofree char *least = least_cmake(context->task, tree->sources);
    g_autofree char *version = least ? cmake_version(context->exec) : NULL;
    if (!version || strverscmp(version, least) >= 0)
        return true;
    return fail(
        error, ERROR_UNANSWERED,
        "this commit needs CMake %s, and this is %s: python3 -m pip install --upgrade cmake", least,
        version);
}

/* Since July 2026, a static Level Zero adapter has UMF build an hwloc of its own. */
static bool builds_static_hwloc(const Task *task, const BuildTree *tree, char *const *options)
{
    const Configure *configure = &task->recipe->configure;
    bool in_tree = uses_script(task);
    g_autofree char *rules =
        path_join(tree->sources, in_tree ? "unified-runtime" : text_or(configure->directory, ""),
                  "source/common/CMakeLists.txt");
    if (!file_contains(rules, "UMF_LINK_HWLOC_STATICALLY ON") ||
        !is_on_by_default(options, "UMF_BUILD_SHARED_LIBRARY"))
        return false;
    STRV_EACH (adapter, WORDS("L0", "L0_V2")) {
        g_autofree char *is_built = g_strconcat("UR_BUILD_ADAPTER_", *adapter, NULL);
        g_autofree char *is_static = g_strconcat("UR_STATIC_ADAPTER_", *adapter, NULL);
        if ((in_tree || cmake_options_enable(options, is_built)) &&
            is_on_by_default(options, is_static))
            return true;
    }
    return false;
}

/* UMF's CMake looks for the first alone. The others are missed only when hwloc's turn comes. */
char *const hwloc_tools[] = {"autoreconf", "automake", "libtoolize", "make", NULL};

static bool meet_need_of_autotools(const Context *context, const BuildTree *tree,
                                   char *const *options, GError **error)
{
    if (!builds_static_hwloc(context->task, tree, options))
        return true;
    STRV_EACH (tool, hwloc_tools) {
        g_autofree char *path = exec_find_program(context->exec, *tool);
        if (!path)
            return fail(
                error, ERROR_UNANSWERED,
                "the static Level Zero adapter's hwloc cannot be built without %s: " HWLOC_REMEDY,
                *tool);
    }
    return true;
}

/* Where CI failed to configure, one of these lacks may be the very failure. */
static bool meet_needs_of_configuring(const Context *context, const BuildTree *tree,
                                      char *const *options, GError **error)
{
    ARRAY_EACH (Failure, failure, context->task->build_failures)
        if (test_phase(&failure->what) == PHASE_CONFIGURE)
            return true;
    return meet_need_of_cmake(context, tree, error) &&
           meet_need_of_autotools(context, tree, options, error);
}

bool intel_llvm_meet_needs(const Context *context, const BuildTree *tree, char *const *options,
                           GStrv *supplied, GError **error)
{
    return exec_is_dry(context->exec) ||
           (meet_needs_of_configuring(context, tree, options, error) &&
            meet_need_of_zstd(context, tree, options, supplied, error) &&
            meet_need_of_lit(context, tree, options, supplied, error));
}
