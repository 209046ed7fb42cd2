// Counts handles, and reports them in the layout of the Level Zero adapter's leak check.
#include "adapter.hpp"

#include <cstdio>
#include <cstdlib>

static int created[2], destroyed[2];

extern "C" void urCountCreate(int kind)
{
    created[kind]++;
}

extern "C" void urCountDestroy(int kind)
{
    destroyed[kind]++;
}

__attribute__((destructor)) static void report()
{
    if (!getenv("UR_L0_LEAKS_DEBUG") || !(created[EVENT] || created[SAMPLER]))
        return;
    const char *const names[] = {"Event", "Sampler"};
    fputs(
        "Check balance of create/destroy calls\n----------------------------------------------------------\n",
        stderr);
    for (int kind = EVENT; kind <= SAMPLER; kind++) {
        fprintf(stderr, "   ze%sCreate = %-5d \\---> ze%sDestroy = %-5d", names[kind],
                created[kind], names[kind], destroyed[kind]);
        if (!is_balanced(created[kind], destroyed[kind]))
            fprintf(stderr, " ---> LEAK = %d", created[kind] - destroyed[kind]);
        fputs("\n", stderr);
    }
}
