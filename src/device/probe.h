/* Finds this machine's devices through the real loaders, one child process per driver. */
#pragma once

#include "device/device.h"

typedef struct {
    GPtrArray *devices; /* LocalDevices */
    GStrv problems;     /* a missing loader, a driver that crashed or hung */
} Inventory;
SCHEMA_DECLARE(Inventory, inventory)

/* What a program with this environment would see. */
Inventory *probe_devices(char *const *environment, GError **error);

/* The child's side: `cirepro probe BACKEND` prints an Inventory. It does not return. */
_Noreturn void probe_serve(const char *backend);

/* How long a driver may take to list its devices: CIREPRO_PROBE_TIMEOUT, or 30 s. */
double probe_timeout(void);
