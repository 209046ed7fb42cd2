/* This file looks for all the symptoms' hints at once. Each hint enters a table by the four bytes
 * at its offsets 0, 1 and 2, so looking at every third position of a line finds them all. */
#include "failure/symptoms.h"

#include <string.h>

#define STRIDE 3
#define TABLE_BITS 15
#define MOST_ENTRIES 512

typedef struct {
    const char *hint;
    size_t length, offset;
    guint16 next; /* This is the next entry in the same slot, or 0. */
} HintEntry;

static guint16 slots[1 << TABLE_BITS];
static HintEntry entries[MOST_ENTRIES];
static guint16 entry_count;

static guint32 slot_of(const char *text)
{
    guint32 bytes = 0;
    memcpy(&bytes, text, sizeof bytes);
    return (bytes * 2654435761U) >> (32 - TABLE_BITS);
}

static void add_hint(const char *hint)
{
    for (guint16 i = 1; i <= entry_count; i++)
        if (strcmp(entries[i].hint, hint) == 0)
            return;
    g_assert(strlen(hint) >= STRIDE - 1 + sizeof(guint32) && entry_count + STRIDE < MOST_ENTRIES);
    for (size_t offset = 0; offset < STRIDE; offset++) {
        guint16 *slot = &slots[slot_of(hint + offset)];
        entries[++entry_count] = (HintEntry){hint, strlen(hint), offset, *slot};
        *slot = entry_count;
    }
}

static bool is_at(const HintEntry *entry, const char *text, size_t length, size_t at)
{
    if (at < entry->offset || at - entry->offset + entry->length > length)
        return false;
    /* Common words lead here often, and the last byte spares most of them the call. */
    const char *start = text + at - entry->offset;
    size_t last = entry->length - 1;
    return start[last] == entry->hint[last] && memcmp(start, entry->hint, last) == 0;
}

bool symptoms_hinted(const char *text, size_t length)
{
    if (!entry_count)
        for (const Symptom *symptom = symptoms; symptom->pattern; symptom++)
            if (!(symptom->flags & SYMPTOM_WEAK))
                add_hint(symptom->hint);

    for (size_t at = 0; at + sizeof(guint32) <= length; at += STRIDE) {
        for (guint16 i = slots[slot_of(text + at)]; i; i = entries[i].next)
            if (is_at(&entries[i], text, length, at))
                return true;
    }
    return false;
}
