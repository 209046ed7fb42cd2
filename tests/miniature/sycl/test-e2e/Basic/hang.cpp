// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
#include <unistd.h>

// Its child leaves the process group, as a driver's helper might.
int main()
{
    if (fork() == 0)
        setsid();
    pause();
}
