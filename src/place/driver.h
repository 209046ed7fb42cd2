/* This stage serves --driver. It finds the libraries of an unpacked driver, which the tests are
 * then given through the loaders' own variables. The build never sees them. */
#pragma once

#include "exec/context.h"

/* Without --driver, both lists are empty. */
typedef struct {
    GStrv variables;
    GStrv library_directories;
} Driver;
SCHEMA_DECLARE(Driver, driver)

Driver *driver_find(const Context *context, GError **error);
void driver_add_to_environment(const Driver *driver, GStrv *environment);
