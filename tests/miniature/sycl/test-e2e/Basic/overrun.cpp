// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cstdlib>

int main(int count, char ** /*argv*/)
{
    volatile char *bytes = static_cast<char *>(calloc(4, 1));
    bytes[3 + count] = 1;
    free(const_cast<char *>(bytes));
}
