/* Finds this machine's devices through the real loaders. Each driver is asked in a
 * child process of its own, so one that crashes or hangs does not hide the others. */
#pragma once

#include "base/sandbox.h"
#include "device/device.h"

/* Why some devices may be missing from a list. */
typedef struct {
    Backend backend;
    bool no_loader; /* Otherwise a driver crashed or hung. */
    char *text;
} Trouble;
SCHEMA_DECLARE(Trouble, trouble)

typedef struct {
    GPtrArray *devices;  /* LocalDevices */
    GPtrArray *troubles; /* Troubles */
} Inventory;
SCHEMA_DECLARE(Inventory, inventory)

/* Lists what a program with this environment would see. OpenCL's drivers are slow to load, so
 * they are asked only for BACKEND_OPENCL or BACKEND_UNKNOWN. Fails, before any driver is loaded,
 * if the environment would make one open a socket. */
Inventory *probe_devices(Backend backend, char *const *environment, const Sandbox *sandbox,
                         GError **error);

/* Returns the libraries that LEVEL_ZERO_DRIVERS lists. */
GStrv probe_named_level_zero_drivers(char *const *environment);

/* The child's side: `cirepro probe BACKEND` prints an Inventory. */
_Noreturn void probe_serve(const char *name);

/* Returns the seconds that a driver may take to list its devices: CIREPRO_PROBE_TIMEOUT, or 30. */
double probe_timeout(void);
