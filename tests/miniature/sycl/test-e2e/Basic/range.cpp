// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cassert>
#include <sycl/sycl.hpp>

int main()
{
    assert(sycl::range_of(8).last == 8);
}
