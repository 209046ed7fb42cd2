// Hands the counting of handles to the adapter. A shared one is opened by its bare name.
#include "runtime.hpp"

#include <dlfcn.h>

#ifdef UR_STATIC_LOADER
extern "C" void urLoaderCall(const char *function, int kind);
static constexpr auto call_adapter = urLoaderCall;
#else
static void call_adapter(const char *function, Handle kind)
{
    static void *adapter = dlopen("libur_adapter_level_zero.so", RTLD_NOW);
    if (!adapter)
        throw sycl::exception(dlerror());
    reinterpret_cast<void (*)(int)>(dlsym(adapter, function))(kind);
}
#endif

void count_create(Handle kind)
{
    call_adapter("urCountCreate", kind);
}

void count_destroy(Handle kind)
{
    call_adapter("urCountDestroy", kind);
}
