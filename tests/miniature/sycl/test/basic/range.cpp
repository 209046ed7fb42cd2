// RUN: clang++ -fsycl %s -o %t.out
// RUN: %t.out | FileCheck %s
// CHECK: from 0 to 4
#include <cstdio>
#include <sycl/sycl.hpp>

int main()
{
    printf("from %d to %d\n", sycl::range_of(4).first, sycl::range_of(4).last);
}
