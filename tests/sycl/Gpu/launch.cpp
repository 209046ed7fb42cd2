// RUN: %{build} -O0 -o %t.out
// RUN: %{run} %t.out
#include "Inputs/common.hpp"

int main()
{
    sycl::queue Queue;
    const size_t Size = largest_work_group(Queue) * 2;
    Queue.parallel_for(sycl::nd_range<1>(Size, Size), [](sycl::nd_item<1>) {}).wait_and_throw();
}
