// A build-only pass has no devices, so this fails only where building and running are split.
// RUN: %{build} %if any-device-is-opencl %{ -DHAS_DEVICE=1 %} %else %{ -DHAS_DEVICE=0 %} -o %t.out
// RUN: %{run} %t.out
#include <cassert>

int main()
{
    assert(HAS_DEVICE);
}
