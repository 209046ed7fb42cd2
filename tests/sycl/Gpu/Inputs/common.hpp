// These headers compile in half the time of <sycl/sycl.hpp>.
#pragma once

#include <sycl/detail/core.hpp>
#include <sycl/usm.hpp>

inline size_t largest_work_group(const sycl::queue &Queue)
{
    return Queue.get_device().get_info<sycl::info::device::max_work_group_size>();
}
