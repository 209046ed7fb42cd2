// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <sycl/sycl.hpp>

int main()
{
    sycl::build_for_all_devices();
}
