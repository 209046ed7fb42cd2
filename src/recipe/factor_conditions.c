#include "recipe/factor_conditions.h"

#include "base/text.h"

void conditions_apply(const Overrides *overrides, G_GNUC_UNUSED const Profile *profile,
                      Recipe *recipe)
{
    Conditions *conditions = &recipe->conditions;
    if (overrides->after || overrides->alone)
        strv_replace(&conditions->after, g_strdupv(overrides->after));
    if (overrides->beside || overrides->alone)
        strv_replace(&conditions->beside, g_strdupv(overrides->beside));
    if (overrides->load)
        conditions->load = overrides->load;
    if (overrides->cores)
        conditions->cores = overrides->cores;
    if (overrides->heap)
        conditions->heap = overrides->heap;
}

static void describe_tests(const char *relation, char *const *tests, GStrv *parts)
{
    if (strv_count(tests) == 1)
        strv_addf(parts, "%s %s", relation, tests[0]);
    else if (strv_count(tests))
        strv_addf(parts, "%s %u tests", relation, strv_count(tests));
}

void conditions_list_neighbours(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    g_auto(GStrv) parts = NULL;
    describe_tests("after", recipe->conditions.after, &parts);
    describe_tests("beside", recipe->conditions.beside, &parts);
    g_autofree char *value = strv_join(", ", parts);
    if (parts)
        settings_add(settings, factor->name, value, NULL);
}

void conditions_list_load(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    Load load = recipe->conditions.load;
    if (load != LOAD_UNSET && load != LOAD_NONE)
        settings_add(settings, factor->name, load_names[load], NULL);
}

void conditions_list_cores(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    if (recipe->conditions.cores == CORES_ONE)
        settings_add(settings, factor->name, cores_names[CORES_ONE], NULL);
}

void conditions_list_heap(const Factor *factor, const Recipe *recipe, GPtrArray *settings)
{
    if (recipe->conditions.heap == HEAP_POISONED)
        settings_add(settings, factor->name, heap_names[HEAP_POISONED], NULL);
}

void conditions_reset_neighbours(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    strv_replace(&overrides->after, NULL);
    strv_replace(&overrides->beside, NULL);
    overrides->alone = true;
}

void conditions_reset_load(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    overrides->load = LOAD_NONE;
}

void conditions_reset_cores(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    overrides->cores = CORES_ALL;
}

void conditions_reset_heap(G_GNUC_UNUSED const Setting *setting, Overrides *overrides)
{
    overrides->heap = HEAP_NORMAL;
}
