// RUN: %{build} -O0 -o %t.out
// RUN: %{run} %t.out
#include "Inputs/common.hpp"

#include <cassert>

// This test fails on what the device says of itself, and gives it nothing to run.
int main()
{
    sycl::queue Queue;
    assert(Queue.get_device().get_info<sycl::info::device::max_work_group_size>() == 4096);
}
