#include "toolchain/machine.h"

#include "base/limits.h"
#include "base/text.h"

#include <unistd.h>

gint64 machine_memory_mb(void)
{
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MIB;
}

gint64 machine_build_jobs(const Profile *profile)
{
    gint64 by_memory = machine_memory_mb() / MAX(profile->job_memory_mb, 1);
    return CLAMP(by_memory, 1, (gint64)g_get_num_processors());
}

bool machine_has_sdk(Executor *exec, Backend backend)
{
    if (!backends[backend].sdk.compiler)
        return true;
    g_autofree char *compiler = exec_find_program(exec, backends[backend].sdk.compiler);
    return compiler || exec_finds(exec, backends[backend].sdk.header);
}
