// The static loader, with a layer that looks for leaked handles as the validation layer does.
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" void urCountCreate(int kind);
extern "C" void urCountDestroy(int kind);

static int retained;

extern "C" void urLoaderCall(const char *function, int kind)
{
    bool creates = !strcmp(function, "urCountCreate");
    retained += creates ? 1 : -1;
    (creates ? urCountCreate : urCountDestroy)(kind);
}

__attribute__((destructor)) static void report()
{
    const char *layers = getenv("UR_ENABLE_LAYERS");
    if (layers && strstr(layers, "UR_LAYER_TRACING"))
        fputs("---> urLoaderTearDown\n", stderr);
    if (layers && strstr(layers, "UR_LAYER_LEAK_CHECKING") && retained)
        fprintf(stderr, "<VALIDATION>[ERROR]: Retained %d reference(s) to handle %p\n", retained,
                static_cast<void *>(&retained));
}
