// Hands the counting of handles to the adapter, which is loaded by its bare name on first use.
#include "runtime.hpp"

#include <dlfcn.h>

static void call_adapter(const char *function, Handle kind)
{
    static void *adapter = dlopen("libur_adapter_level_zero.so", RTLD_NOW);
    if (!adapter)
        throw sycl::exception(dlerror());
    reinterpret_cast<void (*)(int)>(dlsym(adapter, function))(kind);
}

void count_create(Handle kind)
{
    call_adapter("urCountCreate", kind);
}

void count_destroy(Handle kind)
{
    call_adapter("urCountDestroy", kind);
}
