// Every device gets the same temporary file, so this fails only on the second of several.
// RUN: %{build} -o %t.out
// RUN: %{run-aux} rm -f %t.mark
// RUN: %{run} %t.out %t.mark
#include <cassert>
#include <cstdio>

int main(int /*argc*/, char **Arguments)
{
    assert(fopen(Arguments[1], "wx"));
}
