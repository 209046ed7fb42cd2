#include "toolchain/machine.h"

#include "base/limits.h"
#include "base/text.h"

#include <unistd.h>

typedef struct {
    const char *backend;
    const char *compiler;
    const char *header; /* Its installer puts this here, and may leave the compiler off PATH. */
    const char *remedy;
} Sdk;

static const Sdk sdks[] = {
    {"cuda", "nvcc", "/usr/local/cuda/include/cuda.h", "apt install nvidia-cuda-toolkit"},
    {"hip", "hipcc", "/opt/rocm/include/hip", "install ROCm"},
};

static const Sdk *sdk_of(const char *backend)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sdks); i++)
        if (text_equal(sdks[i].backend, backend))
            return &sdks[i];
    g_assert_not_reached();
}

gint64 machine_memory_mb(void)
{
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MIB;
}

gint64 machine_build_jobs(const Profile *profile)
{
    gint64 by_memory = machine_memory_mb() / MAX(profile->job_memory_mb, 1);
    return CLAMP(by_memory, 1, (gint64)g_get_num_processors());
}

bool machine_has_sdk(Executor *exec, const char *backend)
{
    const Sdk *sdk = sdk_of(backend);
    g_autofree char *compiler = exec_find_program(exec, sdk->compiler);
    return compiler || exec_finds(exec, sdk->header);
}

const char *machine_sdk_remedy(const char *backend)
{
    return sdk_of(backend)->remedy;
}
