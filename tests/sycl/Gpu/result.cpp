// RUN: %{build} -O0 -o %t.out
// RUN: %{run} %t.out
#include "Inputs/common.hpp"

#include <cassert>

// This test is correct, and fails only where kernels do not run.
int main()
{
    sycl::queue Queue;
    int *Result = sycl::malloc_shared<int>(1, Queue);
    *Result = 0;
    Queue.single_task([=] { *Result = 42; }).wait_and_throw();
    assert(*Result == 42);
    sycl::free(Result, Queue);
}
