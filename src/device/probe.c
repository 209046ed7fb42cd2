#include "device/probe.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/process.h"
#include "base/text.h"
#include "device/loaders.h"
#include "device/selector.h"

#include <unistd.h>

static const Field inventory_fields[] = {
    {FIELD(Inventory, devices, FIELD_LIST), .schema = &local_device_schema},
    {FIELD(Inventory, problems, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Inventory, inventory, inventory_fields, 0);

double probe_timeout(void)
{
    double seconds = g_ascii_strtod(text_or(g_getenv("CIREPRO_PROBE_TIMEOUT"), ""), NULL);
    return seconds > 0 ? seconds : 30;
}

void probe_serve(const char *backend)
{
    /* Drivers print to standard output too. */
    int answer = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    Inventory *found = inventory_new();
    GError *error = NULL;
    if (!(text_equal(backend, "opencl") ? loaders_list_opencl
                                        : loaders_list_level_zero)(found->devices, &error))
        strv_addf(&found->problems, "no %s loader: %s", backend, error->message);
    const char *text = schema_dump_json(&inventory_schema, found);
    _exit(file_write_all(answer, text, strlen(text)) ? 0
                                                     : 1); /* skips the drivers' exit handlers */
}

/* Two ICD files can name one driver in two ways. */
static bool is_listed(const Inventory *all, const Device *device)
{
    ARRAY_EACH (LocalDevice, local, all->devices) {
        const Device *other = &local->device;
        if (!device_differs(device, other) && text_equal(device->platform, other->platform) &&
            text_equal(device->driver, other->driver))
            return true;
    }
    return false;
}

static bool probe(Inventory *all, const char *backend, const char *driver, char *const *environment,
                  char *const *pin, GError **error)
{
    g_autofree char *self = program_path();
    g_auto(GStrv) pinned = g_strdupv((char **)environment);
    map_merge(&pinned, pin);
    g_autoptr(Process) child = process_run(&(Command){.argv = WORDS(self, "probe", backend),
                                                      .environment = pinned,
                                                      .timeout = probe_timeout()},
                                           error);
    if (!child)
        return false;

    g_autoptr(json_t) json = json_loads(child->out->str, 0, NULL);
    g_autoptr(Inventory) found = schema_from_json(&inventory_schema, json, false, NULL, NULL);
    if (!found) {
        strv_addf(&all->problems, "the %s driver %s while listing its devices", driver,
                  child->timed_out ? "hung" : "crashed");
        return true;
    }
    STRV_EACH (problem, found->problems)
        strv_add_once(&all->problems, *problem);
    if (found->devices->len && is_listed(all, &((LocalDevice *)found->devices->pdata[0])->device))
        return true;
    ARRAY_EACH (LocalDevice, local, found->devices) {
        LocalDevice *added = local_devices_add(all->devices, backend);
        device_complete(&added->device, &local->device);
        added->pin = g_strdupv((char **)pin);
        bool maskable = text_equal(backend, "level_zero") || local->device.architecture;
        if (maskable && found->devices->len > 1 && !map_get(environment, "ZE_AFFINITY_MASK"))
            strv_addf(&added->pin, "ZE_AFFINITY_MASK=%" G_GINT64_FORMAT, local->index);
    }
    return true;
}

/* The driver libraries that the ICD loader would open. */
static GStrv opencl_drivers(char *const *environment)
{
    const char *vendors = text_or(map_get(environment, "OCL_ICD_VENDORS"), "/etc/OpenCL/vendors");
    GStrv libraries = g_strsplit(text_or(map_get(environment, "OCL_ICD_FILENAMES"), ""), ":", -1);
    g_auto(GStrv) files = directory_glob(vendors, "*.icd");
    if (g_str_has_suffix(vendors, ".icd"))
        strv_take(&files, strchr(vendors, '/') ? g_strdup(vendors)
                                               : path_join("/etc/OpenCL/vendors", vendors));
    else if (text_has(text_basename(vendors), ".so"))
        strv_add_once(&libraries, vendors);
    STRV_EACH (file, files) {
        g_autofree char *text = file_read(*file, MIB, NULL, NULL);
        g_autofree char *library = text_first_line(text_or(text, ""));
        strv_add_once(&libraries, library);
    }
    strv_remove(libraries, "");
    return libraries;
}

/* A directory with one ICD file pins a program under Khronos' loader and under ocl-icd alike. */
static bool probe_opencl_driver(Inventory *all, const char *library, char *const *environment,
                                GError **error)
{
    g_autofree char *digest = text_digest(library);
    g_autofree char *directory = cache_path("icd", digest);
    g_autofree char *file = path_join(directory, "driver.icd");
    g_autofree char *line = g_strconcat(library, "\n", NULL);
    g_auto(GStrv) pin = NULL;
    strv_addf(&pin, "OCL_ICD_VENDORS=%s/", directory);
    if (map_get(environment, "OCL_ICD_FILENAMES"))
        strv_add(&pin, "OCL_ICD_FILENAMES=");
    return (file_contains(file, line) || file_write(file, line, error)) &&
           probe(all, "opencl", text_basename(library), environment, pin, error);
}

Inventory *probe_devices(char *const *environment, GError **error)
{
    g_autoptr(Inventory) all = inventory_new();
    if (!probe(all, "level_zero", "Level Zero", environment, NULL, error))
        return NULL;
    g_auto(GStrv) libraries = opencl_drivers(environment);
    STRV_EACH (library, libraries)
        if (!probe_opencl_driver(all, *library, environment, error))
            return NULL;
    selector_label(all->devices);
    return g_steal_pointer(&all);
}
