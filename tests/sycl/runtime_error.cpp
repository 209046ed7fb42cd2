// RUN: %{build} -fsyntax-only
#include <sycl/sycl.hpp>

// The class was removed from DPC++ after 2024.2.1.
static_assert(sizeof(sycl::runtime_error) > 0);
