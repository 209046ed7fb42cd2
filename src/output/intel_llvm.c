#include "output/intel_llvm.h"

#include "base/pattern.h"
#include "base/text.h"

char *intel_llvm_test_of_path(const char *path)
{
    if (!path)
        return NULL;
    g_autofree char *unix_path = text_replace(path, "\\", "/");
    Match match;
    if (!pattern_match(
            "/(?|build(?:-e2e|/SYCL)/(.*)Output/(.+?)\\.tmp|sycl/test-e2e/(.*/)?([^/]+\\.cpp)$)",
            unix_path, &match))
        return NULL;
    g_autofree char *directory = match_group(&match, 1);
    g_autofree char *file = match_group(&match, 2);
    return g_strconcat("SYCL :: ", text_or(directory, ""), file, NULL);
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
