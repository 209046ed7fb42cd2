// RUN: %{build} -O0 -o %t.out
// RUN: %{run} %t.out
#include "Inputs/common.hpp"

// Only the host has this function, and only the driver's compiler minds.
SYCL_EXTERNAL int missing_scale(int Value);
#ifndef __SYCL_DEVICE_ONLY__
int missing_scale(int Value)
{
    return Value;
}
#endif

int main()
{
    sycl::queue Queue;
    int *Result = sycl::malloc_shared<int>(1, Queue);
    Queue.single_task([=] { *Result = missing_scale(2); }).wait_and_throw();
    sycl::free(Result, Queue);
}
