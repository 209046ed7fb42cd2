// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <sycl/sycl.hpp>

int main()
{
    sycl::queue Queue;
    const size_t Limit = Queue.get_device().get_info<sycl::info::device::max_work_group_size>();
    const size_t Size = Limit * 2;
    Queue.parallel_for(sycl::nd_range<1>(Size, Size), [](sycl::nd_item<1>) {}).wait_and_throw();
}
