/* A lister finds the devices that a batch's tests would see. It asks the runtime that the tests
 * use: a toolchain's sycl-ls for SYCL tests, and the OpenCL and Level Zero loaders for others. */
#pragma once

#include "toolchain/build.h"

/* Everything in it is borrowed. */
typedef struct {
    const Context *context;
    const char *sycl_ls; /* that program's path, or NULL to ask the loaders */
    char *const *environment;
} Lister;

/* Returns the sycl-ls that knows the suite's devices, or NULL if its tests do not use SYCL. */
char *lister_find_sycl_ls(Executor *exec, const Build *build, const Suite *suite);

/* Returns a Unified Runtime build's urinfo, which lists devices as sycl-ls does, if the backend is
 * one that no loader lists. Otherwise it returns NULL. */
char *lister_find_urinfo(Executor *exec, const Build *build, Backend backend);

/* Returns the LocalDevices that are visible with these variables. Not for a dry run. */
GPtrArray *lister_list(const Lister *lister, char *const *variables, GError **error);
