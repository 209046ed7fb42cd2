#include "study/suspects.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/distil.h"
#include "triage/green_jobs.h"

static bool lacks(const Recipe *green, const Recipe *red, const Setting *setting)
{
    if (text_equal(setting->factor, "compiler"))
        return green->compiler.id && !text_equal(green->compiler.id, red->compiler.id);
    return !strv_has(green->configure.args, setting->value);
}

/* The values of the settings that a job lacked; NULL if its options are unknown. */
static GStrv lacked_by(const Job *job, const Recipe *red, const GPtrArray *settings)
{
    g_autoptr(Recipe) green = recipe_from_job(job, red->profile, NULL, NULL);
    if (!green || job->configure.tool != red->configure.tool)
        return NULL;
    GStrv values = NULL;
    ARRAY_EACH (Setting, setting, settings)
        if (lacks(green, red, setting))
            strv_add(&values, setting->value);
    return values;
}

static int by_suspicion(const void *a, const void *b, void *suspects)
{
    return strv_has(suspects, (*(Setting *const *)a)->value) -
           strv_has(suspects, (*(Setting *const *)b)->value);
}

guint suspects_put_last(const Recipe *recipe, GPtrArray *settings)
{
    g_autoptr(GPtrArray) greens = green_jobs_find(recipe->origin, recipe->failures->pdata[0]);
    g_auto(GStrv) fewest = NULL;
    ARRAY_EACH (Job, job, greens) {
        g_auto(GStrv) lacked = lacked_by(job, recipe, settings);
        if (lacked && (!fewest || strv_count(lacked) < strv_count(fewest)))
            strv_replace(&fewest, g_steal_pointer(&lacked));
    }
    g_ptr_array_sort_with_data(settings, by_suspicion, fewest);
    g_autofree char *words = strv_in_words(fewest, " and ");
    if (fewest)
        ui_note("a green job of the same run lacked %s", words);
    return strv_count(fewest);
}
