// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cassert>

int main()
{
#ifdef __INTEL_PREVIEW_BREAKING_CHANGES
    assert(!"the preview breaks this");
#endif
}
