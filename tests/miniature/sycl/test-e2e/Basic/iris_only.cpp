// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cassert>
#include <cstring>
#include <sycl/sycl.hpp>

int main()
{
    assert(!strstr(sycl::device_name(), "Iris"));
}
