// RUN: %{build} -O0 -o %t.out
// RUN: %{l0_leak_check} %{run} %t.out 2>&1 | FileCheck %s --allow-empty
// CHECK-NOT: LEAK
#include "Inputs/common.hpp"

int main()
{
    sycl::queue Queue;
    int *Result = sycl::malloc_shared<int>(1, Queue);
    Queue.single_task([=] { *Result = 42; }).wait_and_throw();
}
