// RUN: %{build} -o %t.out
// RUN: %{run} %t.out 2> %t.txt
// RUN: cat %t.txt
// RUN: FileCheck %s --allow-empty < %t.txt
// CHECK-NOT: LEAK
#include <sycl/sycl.hpp>

int main()
{
    sycl::create_sampler();
}
