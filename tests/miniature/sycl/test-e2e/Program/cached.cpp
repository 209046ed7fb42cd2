// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <sycl/sycl.hpp>

int main()
{
    int Seen[4] = {};
    sycl::iota(Seen, 4, 1);
}
