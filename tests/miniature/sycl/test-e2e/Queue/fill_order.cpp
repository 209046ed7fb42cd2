// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cassert>
#include <sycl/sycl.hpp>

int main()
{
    int Seen[8] = {};
    sycl::iota(Seen, 8);
    assert(Seen[0] == 0);
    for (int I = 0; I < 8; I++)
        assert(Seen[I] == I);
}
