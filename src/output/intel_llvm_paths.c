#include "output/intel_llvm_paths.h"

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
