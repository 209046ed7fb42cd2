#include "study/minimise.h"

#include "base/text.h"

typedef enum { KEEP_SLICE, DROP_SLICE } SliceChoice;

typedef struct {
    GStrv *items;
    PartTester *test;
    void *data;
    guint slices;
    GHashTable *hiding; /* the parts that are known to hide it, each joined into one text */
} Minimisation;

static GStrv part_for(const Minimisation *state, guint slice, SliceChoice choice)
{
    guint count = strv_count(*state->items);
    GStrv part = NULL;
    for (guint i = 0; i < count; i++) {
        bool in_slice = i * state->slices / count == slice;
        if (in_slice == (choice == KEEP_SLICE))
            strv_add(&part, (*state->items)[i]);
    }
    return part;
}

/* Tries the choice at each slice, and makes the first part that shows the failure the new list. */
static PartOutcome try_slices(const Minimisation *state, SliceChoice choice)
{
    for (guint slice = state->slices; slice-- > 0;) {
        g_auto(GStrv) part = part_for(state, slice, choice);
        if (!g_hash_table_add(state->hiding, strv_join("\n", part)))
            continue;
        PartOutcome outcome = state->test(part, state->data);
        if (outcome == PART_SHOWS)
            strv_replace(state->items, g_steal_pointer(&part));
        if (outcome != PART_HIDES)
            return outcome;
    }
    return PART_HIDES;
}

PartOutcome minimise(GStrv *items, PartTester *test, void *data)
{
    g_autoptr(GHashTable) hiding = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Minimisation state = {items, test, data, 2, hiding};
    while (strv_count(*items) > 1) {
        /* With more slices, several items are needed, and one slice seldom holds them all. */
        PartOutcome outcome = try_slices(&state, state.slices == 2 ? KEEP_SLICE : DROP_SLICE);

        guint count = strv_count(*items);
        if (outcome == PART_SHOWS)
            state.slices = MAX(state.slices - 1, 2);
        else if (outcome == PART_HIDES && state.slices < count)
            state.slices = MIN(2 * state.slices, count);
        else
            return outcome;
    }
    return PART_HIDES;
}
