#include "replay/settings.h"

#include "base/text.h"
#include "recipe/factor.h"

bool settings_compare_system(const Context *context, GError **error)
{
    const Recipe *ci = context->task->ci;
    if (ci->image && !context->task->overrides->container)
        notes_compare(context->notes, ROW_IMAGE, ci->image, "none", true);
    if (ci->os && !text_equal(ci->os, "linux"))
        return notes_substitute(context->notes, ROW_OS, ci->os, "linux", error);
    return true;
}

/* Returns a recipe's settings that belong in the table, as NAME=VALUE. */
static GStrv compared_settings(const Recipe *recipe)
{
    g_autoptr(GPtrArray) settings = factors_list(recipe);
    GStrv map = NULL;
    ARRAY_EACH (Setting, setting, settings)
        if (factor_named(setting->factor)->compared)
            map_set(&map, setting->factor, setting->value);
    return map;
}

void settings_compare(const Context *context)
{
    const Task *task = context->task;
    g_auto(GStrv) in_ci = compared_settings(task->ci);
    g_auto(GStrv) here = compared_settings(task->recipe);
    g_auto(GStrv) either = g_strdupv(in_ci);
    map_merge(&either, here);
    STRV_EACH (entry, either) {
        g_autofree char *name = entry_name(*entry);
        const char *theirs = text_or(map_get(in_ci, name), "unset");
        const char *ours = text_or(map_get(here, name), "unset");
        if (!text_equal(theirs, ours) && !notes_have_row(context->notes, name))
            notes_setting_differs(context->notes, name, theirs, ours);
    }

    if (!task->ci->dropped)
        return;
    g_autofree char *dropped = strv_join(" ", task->ci->dropped);
    notes_compare(context->notes, ROW_DROPPED, dropped, "not replayed", true);
    exec_comment(context->exec, "dropped from what CI had: %s", dropped);
}
