#include "doctor/checkups.h"

#include "base/files.h"
#include "base/text.h"
#include "device/simulatable.h"

#include <unistd.h>

const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_WARNING] = "warning", [HEALTH_PROBLEM] = "problem"};

static const Field checkup_fields[] = {
    {FIELD(Checkup, name, FIELD_TEXT)},
    {FIELD(Checkup, status, FIELD_ENUM), FIELD_NAMES(health_names)},
    {FIELD(Checkup, detail, FIELD_TEXT)},
    {FIELD(Checkup, remedy, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Checkup, checkup, checkup_fields, 0);

void checkups_add(GPtrArray *checkups, const char *name, const char *detail, bool well,
                  Health otherwise, const char *remedy)
{
    Checkup *checkup = checkup_new();
    checkup->name = g_strdup(name);
    checkup->detail = g_strdup(detail);
    if (!well) {
        checkup->status = otherwise;
        checkup->remedy = g_strdup(remedy);
    }
    g_ptr_array_add(checkups, checkup);
}

static const char *why_no_device(const Inventory *inventory, Backend backend)
{
    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (trouble->no_loader && trouble->backend == backend)
            return trouble->text;
    return "no device";
}

void doctor_check_backend(GPtrArray *checkups, const Inventory *inventory, Backend backend)
{
    const char *remedy = backends[backend].loader_remedy;
    if (!remedy)
        return;
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (LocalDevice, local, inventory->devices)
        if (local->device.backend == backend)
            strv_add(&names, text_or(local->device.name, "?"));
    g_autofree char *detail = strv_join(", ", names);
    if (!names)
        text_set(&detail, why_no_device(inventory, backend));
    checkups_add(checkups, backend_names[backend], detail, names != NULL, HEALTH_WARNING, remedy);

    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (!trouble->no_loader && trouble->backend == backend)
            checkups_add(checkups, "driver", trouble->text, false, HEALTH_WARNING,
                         "reinstall or remove that driver");
}

void doctor_check_gpu_nodes(GPtrArray *checkups)
{
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    if (!nodes)
        checkups_add(checkups, "/dev/dri", "no GPU node", false, HEALTH_WARNING,
                     "load the i915 or xe kernel driver; in a container, pass --device /dev/dri");
    STRV_EACH (node, nodes) {
        bool usable = access(*node, R_OK | W_OK) == 0;
        const char *detail = "permission denied";
        if (usable)
            detail = "readable and writable";
        checkups_add(checkups, *node, detail, usable, HEALTH_WARNING,
                     "sudo usermod -aG render $USER, then log in again");
    }
}

void doctor_check_simulation(GPtrArray *checkups, char *const *architectures)
{
    g_autofree char *names = strv_join(", ", architectures);
    g_autofree char *detail = g_strconcat("--simulate takes ", names, NULL);
    if (!architectures)
        text_set(&detail, "no driver here can simulate a GPU");
    checkups_add(checkups, "simulation", detail, architectures != NULL, HEALTH_WARNING,
                 HOW_TO_GET_A_SIMULATOR);
}
