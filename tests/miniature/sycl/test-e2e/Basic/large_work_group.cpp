// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <sycl/sycl.hpp>

int main()
{
    static int Seen[2048];
    sycl::iota(Seen, 2048, 2048);
}
