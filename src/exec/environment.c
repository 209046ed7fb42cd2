#include "exec/environment.h"

#include "base/pattern.h"
#include "base/text.h"

static const char steering_variable[] =
    "^(?:(?:LIT|GTEST|CTEST|SYCL|UR|ONEAPI_DEVICE|FILECHECK|NINJA|CMAKE_(?:BUILD|GENERATOR|C|CXX))(?:_\\w*)?|"
    "CC|CXX|(?:C|CXX|CPP|LD|MAKE)FLAGS|ZE_DEBUG|LC_\\w+|LANGUAGE|CLICOLOR_FORCE)=";

GStrv environment_of_host(void)
{
    g_auto(GStrv) all = g_get_environ();
    GStrv kept = NULL;
    STRV_EACH (entry, all)
        if (!pattern_match(steering_variable, *entry, NULL))
            strv_add(&kept, *entry);
    /* A translated error would have another signature. */
    map_set(&kept, "LANG", "C.UTF-8");
    return kept;
}

void environment_prepend(GStrv *environment, const char *name, const char *directory)
{
    const char *before = map_get(*environment, name);
    if (!before || !*before) {
        map_set(environment, name, directory);
        return;
    }
    g_autofree char *joined = g_strconcat(directory, ":", before, NULL);
    map_set(environment, name, joined);
}
