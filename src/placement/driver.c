#include "placement/driver.h"

#include "base/limits.h"
#include "base/text.h"
#include "device/device.h"
#include "exec/environment.h"

static const Field driver_fields[] = {
    {FIELD(Driver, variables, FIELD_MAP)},
    {FIELD(Driver, library_directories, FIELD_WORDS)},
    {FIELD(Driver, program_directories, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Driver, driver, driver_fields, 0);

static char *find_first(const char *directory, const char *glob)
{
    g_auto(GStrv) paths = directory_find(directory, glob);
    if (!paths)
        return NULL;
    return g_strdup(paths[0]);
}

/* An unpacked package's ICD file names the place where the library would have been installed. */
static char *find_opencl_library(const char *directory)
{
    g_autofree char *icd = find_first(directory, "*.icd");
    g_autofree char *text = NULL;
    if (icd)
        text = file_read(icd, MIB, NULL, NULL);
    if (!text)
        return find_first(directory, "libigdrcl.so");

    g_autofree char *named = text_first_line(text);
    char *inside = find_first(directory, text_basename(named));
    if (inside)
        return inside;
    return g_steal_pointer(&named);
}

static GStrv directories_holding(const char *directory, const char *glob)
{
    g_auto(GStrv) files = directory_find(directory, glob);
    GStrv parents = NULL;
    STRV_EACH (file, files) {
        g_autofree char *parent = g_path_get_dirname(*file);
        strv_add_once(&parents, parent);
    }
    return parents;
}

static bool write_vendors(Executor *exec, const char *vendors, const char *library, GError **error)
{
    if (!library)
        return exec_make_directory(exec, vendors, error);
    g_autofree char *file = path_join(vendors, "driver.icd");
    g_autofree char *line = g_strconcat(library, "\n", NULL);
    return exec_write_file(exec, file, line, error);
}

Driver *driver_find(Executor *exec, const char *directory, GError **error)
{
    if (!directory)
        return driver_new();
    g_autofree char *level_zero = find_first(directory, "libze_intel_gpu.so*");
    g_autofree char *opencl = find_opencl_library(directory);
    if (!level_zero && !opencl) {
        fail(error, ERROR_UNANSWERED, "%s holds no libze_intel_gpu.so, libigdrcl.so or .icd file",
             directory);
        return NULL;
    }
    g_autofree char *vendors = exec_path(exec, "icd/");
    if (!write_vendors(exec, vendors, opencl, error))
        return NULL;
    exec_share(exec, directory, SHARE_READ_ONLY);

    /* A backend that it lacks is hidden too: the system's driver must not answer in its name. */
    Driver *driver = driver_new();
    map_set(&driver->variables, ICD_VARIABLE, vendors);
    map_set(&driver->variables, LEVEL_ZERO_DRIVERS, text_or(level_zero, "/dev/null"));
    driver->library_directories = directories_holding(directory, "*.so*");
    driver->program_directories = directories_holding(directory, "ocloc");
    return driver;
}

void driver_add_to_environment(const Driver *driver, GStrv *environment)
{
    if (driver->variables)
        map_unset(environment, "OCL_ICD_FILENAMES");
    map_merge(environment, driver->variables);
    STRV_EACH (directory, driver->library_directories)
        environment_prepend(environment, "LD_LIBRARY_PATH", *directory);
    STRV_EACH (directory, driver->program_directories)
        environment_prepend(environment, "PATH", *directory);
}
