#include "device/probe.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"
#include "device/loaders.h"
#include "device/selector.h"
#include "device/simulation.h"

#include <unistd.h>

#define DEFAULT_PROBE_SECONDS 30
#define SYSTEM_ICD_DIRECTORY "/etc/OpenCL/vendors"

static const Field trouble_fields[] = {
    {FIELD(Trouble, backend, FIELD_ENUM), FIELD_NAMES(backend_names)},
    {FIELD(Trouble, no_loader, FIELD_BOOL)},
    {FIELD(Trouble, text, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Trouble, trouble, trouble_fields, 0);

static const Field inventory_fields[] = {
    {FIELD(Inventory, devices, FIELD_LIST), .schema = &local_device_schema},
    {FIELD(Inventory, troubles, FIELD_LIST), .schema = &trouble_schema},
    {0},
};
SCHEMA_DEFINE(Inventory, inventory, inventory_fields, 0);

/* One question to a loader. Everything in it is borrowed. */
typedef struct {
    Backend backend;
    const char *driver_name;
    char *const *environment;
    const Sandbox *sandbox;
    char *const *pin; /* These variables leave the loader one driver. */
} Probe;

double probe_timeout(void)
{
    double seconds = g_ascii_strtod(text_or(g_getenv("CIREPRO_PROBE_TIMEOUT"), ""), NULL);
    if (seconds > 0)
        return seconds;
    return DEFAULT_PROBE_SECONDS;
}

static void add_trouble(Inventory *inventory, const Trouble *trouble)
{
    ARRAY_EACH (Trouble, known, inventory->troubles)
        if (text_equal(known->text, trouble->text))
            return;
    g_ptr_array_add(inventory->troubles, trouble_copy(trouble));
}

void probe_serve(const char *name)
{
    /* Drivers print to standard output too. */
    int answer = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    Inventory *found = inventory_new();
    GError *error = NULL;
    Backend backend = backend_named(name);
    bool listed = backend == BACKEND_OPENCL ? loaders_list_opencl(found->devices, &error)
                                            : loaders_list_level_zero(found->devices, &error);
    if (!listed) {
        char *text = g_strdup_printf("no %s loader: %s", name, error->message);
        add_trouble(found, &(Trouble){.backend = backend, .no_loader = true, .text = text});
    }
    const char *text = schema_dump_json(&inventory_schema, found);
    bool written = file_write_all(answer, text, strlen(text));
    /* The drivers' exit handlers are skipped, since they too may crash or hang. */
    _exit(!written);
}

/* A driver that gives no answer yields an inventory with only that trouble. */
static Inventory *ask_child(const Probe *probe, GError **error)
{
    g_autofree char *self = program_path();
    g_auto(GStrv) environment = g_strdupv((char **)probe->environment);
    map_merge(&environment, probe->pin);
    map_merge(&environment, WORDS(SIMULATION_LEAVES_NO_FILE));
    if (!simulation_refuse_sockets(environment, error))
        return NULL;
    /* Intel's driver would obey a settings file in the user's directory, which no test sees. */
    Command command = {.argv = WORDS(self, "probe", backend_names[probe->backend]),
                       .environment = environment,
                       .directory = "/",
                       .sandbox = probe->sandbox,
                       .timeout = probe_timeout()};
    g_autoptr(Process) child = process_run(&command, error);
    if (!child)
        return NULL;

    g_autoptr(json_t) json = json_loads(child->out->str, 0, NULL);
    Inventory *found = schema_from_json(&inventory_schema, json, false, NULL, NULL);
    if (found)
        return found;
    const char *fate = "crashed";
    if (child->timed_out)
        fate = "hung";
    g_autofree char *text =
        g_strdup_printf("the %s driver %s while listing its devices", probe->driver_name, fate);
    found = inventory_new();
    add_trouble(found, &(Trouble){.backend = probe->backend, .text = text});
    return found;
}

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

static void add_answer(Inventory *all, const Probe *probe, const Inventory *found)
{
    ARRAY_EACH (Trouble, trouble, found->troubles)
        add_trouble(all, trouble);
    if (!found->devices->len)
        return;
    /* One driver can be registered twice, under two names. */
    const LocalDevice *first = found->devices->pdata[0];
    if (is_listed(all, &first->device))
        return;

    /* A mask of the user's own stays, since another would count different devices. */
    bool may_mask = found->devices->len > 1 && !map_get(probe->environment, MASK_VARIABLE);
    ARRAY_EACH (LocalDevice, local, found->devices) {
        LocalDevice *added = local_devices_add(all->devices, probe->backend);
        device_complete(&added->device, &local->device);
        added->cannot_launch = local->cannot_launch;
        added->pin = g_strdupv((char **)probe->pin);
        bool obeys_mask = probe->backend == BACKEND_LEVEL_ZERO || local->device.architecture;
        if (may_mask && obeys_mask)
            strv_addf(&added->pin, MASK_VARIABLE "=%" G_GINT64_FORMAT, local->index);
    }
}

static bool add_driver(Inventory *all, const Probe *probe, GError **error)
{
    g_autoptr(Inventory) found = ask_child(probe, error);
    if (!found)
        return false;
    add_answer(all, probe, found);
    return true;
}

static bool add_each_level_zero_driver(Inventory *all, char *const *libraries,
                                       char *const *environment, const Sandbox *sandbox,
                                       GError **error)
{
    STRV_EACH (library, libraries) {
        g_autofree char *pin = g_strconcat(LEVEL_ZERO_DRIVERS "=", *library, NULL);
        g_autofree char *name = g_strconcat("Level Zero ", text_basename(*library), NULL);
        if (!add_driver(all, &(Probe){BACKEND_LEVEL_ZERO, name, environment, sandbox, WORDS(pin)},
                        error))
            return false;
    }
    return true;
}

static bool has_several_drivers(const Inventory *inventory)
{
    g_auto(GStrv) versions = NULL;
    ARRAY_EACH (LocalDevice, local, inventory->devices)
        strv_add_once(&versions, text_or(local->device.driver, ""));
    return strv_count(versions) > 1;
}

GStrv probe_named_level_zero_drivers(char *const *environment)
{
    GStrv named = g_strsplit(text_or(map_get(environment, LEVEL_ZERO_DRIVERS), ""), ",", -1);
    strv_remove(named, "");
    return named;
}

/* Every driver applies ZE_AFFINITY_MASK to its own devices, so where there are several drivers, a
 * pin has to name one. */
static bool add_level_zero(Inventory *all, char *const *environment, const Sandbox *sandbox,
                           GError **error)
{
    g_auto(GStrv) named = probe_named_level_zero_drivers(environment);
    if (strv_count(named) > 1)
        return add_each_level_zero_driver(all, named, environment, sandbox, error);

    const Probe whole = {BACKEND_LEVEL_ZERO, "Level Zero", environment, sandbox, NULL};
    g_autoptr(Inventory) found = ask_child(&whole, error);
    if (!found)
        return false;
    if (has_several_drivers(found)) {
        /* The GPU drivers that the loader looks for of its own accord. */
        char **usual = WORDS("libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1");
        return add_each_level_zero_driver(all, usual, environment, sandbox, error);
    }
    add_answer(all, &whole, found);
    return true;
}

/* Returns the driver libraries that the ICD loader would open. OCL_ICD_VENDORS may name a
 * directory, an ICD file or a library. */
static GStrv opencl_drivers(char *const *environment)
{
    const char *vendors = text_or(map_get(environment, ICD_VARIABLE), SYSTEM_ICD_DIRECTORY);
    GStrv libraries = g_strsplit(text_or(map_get(environment, "OCL_ICD_FILENAMES"), ""), ":", -1);
    g_auto(GStrv) files = directory_glob(vendors, "*.icd");
    bool is_icd_file = g_str_has_suffix(vendors, ".icd");
    if (is_icd_file && strchr(vendors, '/'))
        strv_add(&files, vendors);
    else if (is_icd_file)
        strv_take(&files, path_join(SYSTEM_ICD_DIRECTORY, vendors));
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
static bool add_opencl_driver(Inventory *all, const char *library, char *const *environment,
                              const Sandbox *sandbox, GError **error)
{
    g_autofree char *digest = text_digest(library);
    g_autofree char *directory = cache_path("icd", digest);
    g_autofree char *file = path_join(directory, "driver.icd");
    g_autofree char *line = g_strconcat(library, "\n", NULL);
    if (!file_contains(file, line) && !file_write(file, line, error))
        return false;

    g_auto(GStrv) pin = NULL;
    strv_addf(&pin, ICD_VARIABLE "=%s/", directory);
    if (map_get(environment, "OCL_ICD_FILENAMES"))
        strv_add(&pin, "OCL_ICD_FILENAMES=");
    return add_driver(
        all, &(Probe){BACKEND_OPENCL, text_basename(library), environment, sandbox, pin}, error);
}

Inventory *probe_devices(Backend backend, char *const *environment, const Sandbox *sandbox,
                         GError **error)
{
    g_autoptr(Inventory) all = inventory_new();
    if (!add_level_zero(all, environment, sandbox, error))
        return NULL;
    g_auto(GStrv) libraries =
        !backend || backend == BACKEND_OPENCL ? opencl_drivers(environment) : NULL;
    STRV_EACH (library, libraries)
        if (!add_opencl_driver(all, *library, environment, sandbox, error))
            return NULL;
    selector_label(all->devices);
    simulation_mark(all->devices, environment);
    return g_steal_pointer(&all);
}
