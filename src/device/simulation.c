#include "device/simulation.h"

#include "base/pattern.h"
#include "base/text.h"

/* Newer drivers read each of their settings under these prefixes too. */
#define ANY_PREFIX "^(?:NEO_(?:L0_|OCL_)?)?"
#define MODE_SETTING ANY_PREFIX "SetCommandStreamReceiver="

static const struct {
    const char *family, *first_member;
} families[] = {
    {"gen9", "skl"},  {"gen12", "tgllp"}, {"dg2", "acm_g10"}, {"arc", "acm_g10"}, {"mtl", "mtl_u"},
    {"arl", "arl_h"}, {"lnl", "lnl_m"},   {"bmg", "bmg_g21"}, {"ptl", "ptl_h"},
};

/* The driver aborts when it is given a count of threads for one of these. Later GPUs need one, or
 * they get no threads. */
static const char *const of_fixed_size[] = {"bdw", "skl", "kbl", "cfl",   "apl", "glk",
                                            "whl", "aml", "cml", "icllp", "ehl", NULL};

char *simulation_architecture(const char *spelling)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(spelling, -1), "-", '_');
    const char *bare = device_architecture_short(lower);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (text_equal(bare, families[i].family))
            bare = families[i].first_member;
    g_autofree char *whole = g_strconcat("intel_gpu_", bare, NULL);
    return device_architecture_name(whole);
}

GStrv simulation_variables(const char *architecture, SimulationMode mode)
{
    const char *bare = device_architecture_short(architecture);
    g_autofree char *product = g_strdelimit(g_strdup(bare), "_", '-');
    GStrv variables = g_strdupv(WORDS("NEOReadDebugKeys=1"));
    if (mode == SIMULATION_FILE)
        strv_add(&variables, "SetCommandStreamReceiver=1");
    else
        strv_extend(&variables, WORDS("SetCommandStreamReceiver=5", "UseAubStream=0",
                                      "UseExternalAllocatorForSshAndDsh=0"));
    strv_add(&variables, SIMULATION_LEAVES_NO_FILE);
    map_set(&variables, "ProductFamilyOverride", product);
    if (!strv_has((char **)of_fixed_size, bare))
        strv_add(&variables, "HardwareInfoOverride=1x6x16");
    return variables;
}

/* NEOReadDebugKeys is not asked for, because a debug build of the driver does not need it. */
const char *simulation_switch(char *const *environment)
{
    STRV_EACH (entry, environment) {
        if (pattern_match(MODE_SETTING "[15]$", *entry, NULL))
            return *entry;
        if (pattern_match(ANY_PREFIX "EnableNullHardware=\\s*[-+]?0*[1-9]", *entry, NULL))
            return *entry;
    }
    return NULL;
}

GStrv simulation_settings(char *const *environment)
{
    static const char setting[] =
        ANY_PREFIX "(?:NEOReadDebugKeys|SetCommandStreamReceiver|ProductFamilyOverride|"
                   "HardwareInfoOverride|ForceDeviceId|AUBDump\\w+|UseAubStream|"
                   "UseExternalAllocatorForSshAndDsh|EnableNullHardware)=";
    GStrv settings = NULL;
    STRV_EACH (entry, environment)
        if (pattern_match(setting, *entry, NULL))
            strv_add(&settings, *entry);
    return settings;
}

bool simulation_applies_to(const Device *device)
{
    if (device->backend == BACKEND_LEVEL_ZERO)
        return true;
    bool is_intels = text_has(device->platform, "Intel") || text_has(device->name, "Intel");
    return device->backend == BACKEND_OPENCL && device->type == DEVICE_GPU && is_intels;
}

void simulation_mark(GPtrArray *devices, char *const *environment)
{
    if (!simulation_switch(environment))
        return;
    ARRAY_EACH (LocalDevice, local, devices)
        local->device.simulated = simulation_applies_to(&local->device);
}

/* The driver reads "02", "2x" and 4294967298 as 2, so only plain and safe values get through. */
bool simulation_may_open_socket(const char *entry)
{
    if (!pattern_match(MODE_SETTING, entry, NULL))
        return false;
    return !strv_has(WORDS("", "-1", "0", "1", "3", "5"), entry_value(entry));
}

bool simulation_refuse_sockets(char *const *environment, GError **error)
{
    STRV_EACH (entry, environment)
        if (simulation_may_open_socket(*entry))
            return fail(error, ERROR_USAGE,
                        "%s is refused, because it may make the GPU driver open a socket; "
                        "unset it, and use --simulate",
                        *entry);
    return true;
}
