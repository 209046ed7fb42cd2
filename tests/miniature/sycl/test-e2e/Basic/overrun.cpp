// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <cstdlib>

int main(int count, char ** /*argv*/)
{
    volatile char *bytes = static_cast<char *>(calloc(4, 1));
    return bytes[3 + count] * 0;
}
