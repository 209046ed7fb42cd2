#include "placement/substitute.h"

#include "base/placeholders.h"
#include "base/text.h"
#include "exec/environment.h"
#include "recipe/device_settings.h"

/* A prebuilt toolchain is laid out like the build tree that it came from. */
static TreeRoots places_of(const Build *build)
{
    TreeRoots places = {.source = build->tests_directory};
    if (build->toolchain) {
        places.toolchain = build->toolchain->root;
        places.build = build->toolchain->root;
    }
    if (build->tree && !build->prebuilt) {
        places.source = build->tree->sources;
        places.build = build->tree->directory;
    }
    return places;
}

GStrv substitute_variables(const Build *build, char *const *variables, GStrv *environment)
{
    GStrv fitted = NULL;
    STRV_EACH (entry, variables) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *value = placeholders_fill(places_of(build), entry_value(*entry));
        if (placeholders_make_search_path(name) && placeholders_are_all(entry_value(*entry)))
            environment_prepend(environment, name, value);
        else
            map_set(&fitted, name, value);
    }
    return fitted;
}

GStrv substitute_settings(const Task *task, const Build *build, const Device *device,
                          char *const *settings)
{
    g_auto(GStrv) filled = NULL;
    STRV_EACH (setting, settings)
        strv_take(&filled, placeholders_fill(places_of(build), *setting));
    return device_settings_derive(filled, &task->ci->device, device);
}
