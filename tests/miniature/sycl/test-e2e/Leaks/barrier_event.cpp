// RUN: %{build} -o %t.out
// RUN: %{l0_leak_check} %{run} %t.out 2>&1 | FileCheck %s --implicit-check-not=LEAK
// CHECK: Check balance
#include <sycl/sycl.hpp>

int main()
{
    sycl::wait_for_barrier();
}
