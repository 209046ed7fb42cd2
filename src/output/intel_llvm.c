#include "output/intel_llvm.h"

#include "base/pattern.h"
#include "base/text.h"

/* Group 1 is the test's directory in its suite, and group 2 its file. */
#define SOURCE                                                                                     \
    "((?:[\\w.+-]+/)*?)([\\w.+-]+\\.(?:c|cc|cpp|cl|cu|hip|ll|test|dump|spt|spvasm))(?![\\w/]|\\.\\w)"
#define PRODUCT "((?:[\\w.+-]+/)*?)[Oo]utput/([\\w.+-]+?)\\.(?:tmp|script)"
#define UNDER(directory) "(?<![\\w-])" directory "/(?!\\S*Inputs/)"

static const struct {
    const char *suite, *pattern;
} suite_paths[] = {
    {"SYCL", UNDER("(?:build-e2e|build/SYCL|test-e2e|sycl/test)") PRODUCT},
    {"SYCL", UNDER("(?:test-e2e|sycl/test)") SOURCE},
    {"Clang", UNDER("clang/test") SOURCE},
    {"LLVM", UNDER("llvm/test") SOURCE},
    {"LLVM_SPIRV", UNDER("llvm-spirv/test") SOURCE},
};

char *intel_llvm_test_of_path(const char *path)
{
    g_autofree char *unix_path = text_replace(text_or(path, ""), "\\", "/");
    Match match;
    for (size_t i = 0; i < G_N_ELEMENTS(suite_paths); i++) {
        if (!pattern_match(suite_paths[i].pattern, unix_path, &match))
            continue;
        g_autofree char *directory = match_group(&match, 1);
        g_autofree char *file = match_group(&match, 2);
        return g_strconcat(suite_paths[i].suite, " :: ", directory, file, NULL);
    }
    return NULL;
}

bool intel_llvm_read_binary(const char *text, char **program, char **exit_code)
{
    Match match;
    if (text_after(text, "##[group]logs/") || text_after(text, "build-cts/bin/") ||
        text_after(text, "Running test_")) {
        *program = pattern_capture("[/ ](test_\\w+)(?:\\.log)?$", text);
    } else if ((text_after(text, "logs/") || text_after(text, "exit code: ")) &&
               pattern_match("^(?:logs/(test_\\w+)\\.log:)?exit code: (\\d+)$", text, &match)) {
        *program = match_group(&match, 1);
        *exit_code = match_group(&match, 2);
    }
    return *program || *exit_code;
}
