// RUN: %{build} -o %t.out
// RUN: rm -f %t.txt
// RUN: %{run} %t.out > %t.txt
// RUN: FileCheck %s < %t.txt
// CHECK: won the race
#include <cstdio>
#include <cstdlib>

// Fails one run in three, or always under SYCL_LOSE_RACE=1 and never under =0.
int main()
{
    const char *forced = getenv("SYCL_LOSE_RACE");
    puts((forced ? *forced == '1' : arc4random_uniform(3) == 0) ? "lost the race" : "won the race");
}
