/* A compute device, as CI's log, sycl-ls or a driver describes it. NULL fields are unknown. */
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
} Device;
SCHEMA_DECLARE(Device, device)

/* A device that is present on a machine. */
typedef struct {
    Device device;
    gint64 index;   /* within its backend */
    char *selector; /* what to give --device */
    GStrv pin;      /* variables that hide the other devices from a program */
} LocalDevice;
SCHEMA_DECLARE(LocalDevice, local_device)

/* Appends an empty device of a backend to a list of LocalDevices, which keeps owning it. */
LocalDevice *local_devices_add(GPtrArray *devices, const char *backend);

/* The usual spelling of a backend or type from any era, or NULL. */
const char *device_backend_name(const char *spelling);
const char *device_type_name(const char *spelling);

/* The architecture of an Intel GPU's PCI id, or NULL. */
const char *device_architecture_of_id(gint64 pci_id);
char *device_architecture_name(const char *spelling); /* aliases resolved */
const char *device_architecture_short(const char *architecture);

/* Fills the unknown fields of device from another description of it. */
void device_complete(Device *device, const Device *more);

char *device_describe(const Device *device); /* level_zero:gpu Iris Xe Graphics (tgllp) */
bool device_same_driver(const char *a, const char *b);

/* True when something known about the wanted device is not so for the other. Drivers aside. */
bool device_differs(const Device *wanted, const Device *other);
