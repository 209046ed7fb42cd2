#include "device/simulatable.h"

#include "base/text.h"
#include "device/probe.h"
#include "device/simulation.h"

/* A driver that is asked for a GPU that it does not know lists one with the id 0. */
static bool simulates(const char *architecture, SimulationMode mode, char *const *environment,
                      const Sandbox *sandbox)
{
    g_auto(GStrv) variables = simulation_variables(architecture, mode);
    g_auto(GStrv) simulating = g_strdupv((char **)environment);
    map_merge(&simulating, variables);
    g_autoptr(Inventory) inventory = probe_devices(BACKEND_LEVEL_ZERO, simulating, sandbox, NULL);
    if (!inventory)
        return false;
    ARRAY_EACH (LocalDevice, local, inventory->devices)
        if (text_equal(local->device.architecture, architecture) && !local->cannot_launch)
            return true;
    return false;
}

GStrv simulatable_list(char *const *environment, const Sandbox *sandbox)
{
    g_auto(GStrv) architectures = device_architectures();
    GStrv found = NULL;
    for (SimulationMode mode = 0; mode < SIMULATION_MODES; mode++) {
        /* Every driver since 2022 knows this GPU, so one try rules a mode out. */
        if (!simulates("intel_gpu_acm_g10", mode, environment, sandbox))
            continue;
        STRV_EACH (architecture, architectures) {
            const char *name = device_architecture_short(*architecture);
            if (!strv_has(found, name) && simulates(*architecture, mode, environment, sandbox))
                strv_add(&found, name);
        }
    }
    return found;
}
