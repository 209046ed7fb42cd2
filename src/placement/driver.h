/* Serves --driver. It finds the libraries of an unpacked driver, which the tests are
 * then given through the loaders' own variables. The build never sees them. */
#pragma once

#include "base/schema.h"
#include "exec/exec.h"

/* Without --driver, all lists are empty. */
typedef struct {
    GStrv variables;
    GStrv library_directories;
    GStrv program_directories; /* Compiling ahead of time needs the driver's ocloc. */
} Driver;
SCHEMA_DECLARE(Driver, driver)

/* The directory may be NULL. */
Driver *driver_find(Executor *exec, const char *directory, GError **error);
void driver_add_to_environment(const Driver *driver, GStrv *environment);
