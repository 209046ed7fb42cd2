#include "study/minimise.h"

#include "base/text.h"

typedef enum { KEEP_SLICE, DROP_SLICE } Cut;

typedef struct {
    GStrv *items;
    PartTester *test;
    void *data;
    guint slices;
    GHashTable *hiding; /* These parts, each joined into one text, are known to hide it. */
} Minimisation;

static GStrv cut_part(const Minimisation *reduction, guint slice, Cut cut)
{
    guint count = strv_count(*reduction->items);
    GStrv part = NULL;
    for (guint i = 0; i < count; i++) {
        bool in_slice = i * reduction->slices / count == slice;
        if (in_slice == (cut == KEEP_SLICE))
            strv_add(&part, (*reduction->items)[i]);
    }
    return part;
}

/* Tries the cut at each slice, and makes the first part that shows the failure the new list. */
static PartOutcome try_cuts(const Minimisation *reduction, Cut cut)
{
    for (guint slice = reduction->slices; slice-- > 0;) {
        g_auto(GStrv) part = cut_part(reduction, slice, cut);
        if (!g_hash_table_add(reduction->hiding, strv_join("\n", part)))
            continue;
        PartOutcome outcome = reduction->test(part, reduction->data);
        if (outcome == PART_SHOWS)
            strv_replace(reduction->items, g_steal_pointer(&part));
        if (outcome != PART_HIDES)
            return outcome;
    }
    return PART_HIDES;
}

PartOutcome minimise(GStrv *items, PartTester *test, void *data)
{
    g_autoptr(GHashTable) hiding = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Minimisation reduction = {items, test, data, 2, hiding};
    while (strv_count(*items) > 1) {
        PartOutcome outcome = PART_HIDES;
        /* With more slices, several items are needed, and one slice seldom holds them all. */
        if (reduction.slices == 2)
            outcome = try_cuts(&reduction, KEEP_SLICE);
        else
            outcome = try_cuts(&reduction, DROP_SLICE);

        guint count = strv_count(*items);
        if (outcome == PART_SHOWS)
            reduction.slices = MAX(reduction.slices - 1, 2);
        else if (outcome == PART_HIDES && reduction.slices < count)
            reduction.slices = MIN(2 * reduction.slices, count);
        else
            return outcome;
    }
    return PART_HIDES;
}
