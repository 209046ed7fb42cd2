/* Which copy of a rebuilt library a test really loaded. glibc's dynamic loader writes that down
 * for each process, including what is opened at run time, and leaves the test's output alone. */
#pragma once

#include "base/error.h"

#define LOADED_SWITCH "LD_DEBUG"
#define LOADED_DESTINATION "LD_DEBUG_OUTPUT"

typedef struct {
    bool traced;    /* The records show that the toolchain was in use. */
    GStrv rebuilt;  /* These names of rebuilt libraries were loaded from the toolchain. */
    char *stand_in; /* This path was loaded in the place of a rebuilt library. */
} Loaded;

/* The variables under which programs write their records into the directory. */
GStrv loaded_variables(const char *directory);

/* Both libsycl.so.8 and libsycl.so.8.0.0-0 give libsycl.so. What is no library gives NULL. */
char *library_unversioned_name(const char *path);

/* `libraries` are such names of the rebuilt ones. Programs of the toolchain itself are not the
 * test, so what they load proves nothing and is passed over. */
Loaded *loaded_read(const char *directory, const char *toolchain, char *const *libraries);
void loaded_free(Loaded *loaded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loaded, loaded_free)
