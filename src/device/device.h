/* This module models a compute device, as CI's log, sycl-ls or a driver describes it, and knows
 * the names that backends, types and Intel's GPUs go by. A NULL field is unknown. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *backend; /* level_zero, opencl, cuda, hip, native_cpu */
    char *type;    /* cpu, gpu, fpga */
    char *name;
    char *platform;
    char *driver;
    char *architecture; /* as sycl-ls spells it: intel_gpu_tgllp */
    char *adapter;      /* of Level Zero: v1, v2 */
    bool simulated;     /* Its driver compiles and checks kernels, but never runs them. */
} Device;
SCHEMA_DECLARE(Device, device)

/* This is a device that is present on a machine. */
typedef struct {
    Device device;
    gint64 index;       /* within its backend */
    char *selector;     /* what to give --device */
    GStrv pin;          /* variables that hide the other devices from a program */
    bool cannot_launch; /* Its driver allows no work-group of any size. */
} LocalDevice;
SCHEMA_DECLARE(LocalDevice, local_device)

/* Appends an empty device of a backend to a list of LocalDevices, which keeps owning it. */
LocalDevice *local_devices_add(GPtrArray *devices, const char *backend);

/* These return the usual spelling of a backend or type from any era, or NULL. */
const char *device_backend_name(const char *spelling);
const char *device_type_name(const char *spelling);

/* Returns the architecture of the Intel GPU that has this PCI id, or NULL. */
const char *device_architecture_of_id(gint64 pci_id);

/* Returns sycl-ls's name for an architecture that may be given by a short name or an alias. */
char *device_architecture_name(const char *spelling);

/* Points into the name, past any "intel_gpu_". */
const char *device_architecture_short(const char *architecture);

/* Returns the architectures whose PCI ids are known, oldest first. */
GStrv device_architectures(void);

/* Fills the unknown fields of device from another description of it. */
void device_complete(Device *device, const Device *more);

/* Returns words such as "level_zero:gpu Iris Xe Graphics (tgllp)", or NULL if nothing is known. */
char *device_describe(const Device *device);

/* Says whether two versions name one driver, though OpenCL and Level Zero number it differently. */
bool device_same_driver(const char *a, const char *b);

/* Says whether a googletest name holds the device's platform and, if it holds any device's name,
 * this one's. Unified Runtime writes them with `_` for all but letters and digits. */
bool device_is_named_in(const Device *device, const char *test_case);

bool device_is_pocl(const Device *device);

/* Says whether something that is known of the wanted device, its driver aside, is not so for the
 * other. */
bool device_differs(const Device *wanted, const Device *other);
