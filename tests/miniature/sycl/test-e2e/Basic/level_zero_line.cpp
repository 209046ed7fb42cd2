// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
// RUN: %if level_zero %{ %{run} %t.out interop %}
#include <cassert>

int main(int Arguments, char ** /*argv*/)
{
    assert(Arguments == 1);
}
