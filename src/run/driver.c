/* --driver: an unpacked driver, chosen through the loaders' own variables. */
#include "base/limits.h"
#include "run/step.h"

/* An unpacked package's ICD file names where the library would have been installed. */
static char *opencl_library(const char *directory)
{
    g_auto(GStrv) files = directory_find(directory, "*.icd");
    g_autofree char *text = files ? file_read(files[0], MIB, NULL, NULL) : NULL;
    g_autofree char *named = text ? text_first_line(text) : g_strdup("libigdrcl.so");
    g_auto(GStrv) inside = directory_find(directory, text_basename(named));
    return inside ? g_strdup(inside[0]) : text ? g_steal_pointer(&named) : NULL;
}

static void add_library_directories(Run *run, const char *directory)
{
    g_auto(GStrv) libraries = directory_find(directory, "*.so*");
    g_auto(GStrv) added = NULL;
    STRV_EACH (library, libraries) {
        g_autofree char *parent = g_path_get_dirname(*library);
        if (!strv_has(added, parent))
            environment_prepend(&run->environment, "LD_LIBRARY_PATH", parent);
        strv_add_once(&added, parent);
    }
}

bool driver_select(Run *run, GError **error)
{
    const char *directory = run->overrides->driver;
    if (!directory)
        return true;
    g_auto(GStrv) level_zero = directory_find(directory, "libze_intel_gpu.so*");
    g_autofree char *opencl = opencl_library(directory);
    if (!level_zero && !opencl)
        return fail(error, ERROR_UNANSWERED,
                    "%s holds no libze_intel_gpu.so, libigdrcl.so or .icd file", directory);

    /* What it lacks is hidden too: the system's driver must not answer in its name. */
    g_autofree char *vendors = g_strconcat(run->directory, "/icd/", NULL);
    g_autofree char *file = path_join(vendors, "driver.icd");
    g_autofree char *line = g_strconcat(text_or(opencl, ""), "\n", NULL);
    if (run->plan)
        plan_comment(run, "OPEN: %s names %s", file, text_or(opencl, "no driver"));
    else if (!(opencl ? file_write(file, line, error) : directory_make(vendors, error)))
        return false;
    map_set(&run->environment, "OCL_ICD_VENDORS", vendors);
    map_unset(&run->environment, "OCL_ICD_FILENAMES");
    map_set(&run->environment, "ZE_ENABLE_ALT_DRIVERS", level_zero ? level_zero[0] : "/dev/null");
    add_library_directories(run, directory);
    strv_addf(&run->mounts, "ro=%s", directory);
    return true;
}
