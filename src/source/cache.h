/* What cirepro keeps on disk, and its removal. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *kind, *path;
    gint64 bytes;
    double idle_days;
    bool in_use;
} CacheEntry;
SCHEMA_DECLARE(CacheEntry, cache_entry)

/* Of the results, only those that are old enough to be pruned by default are listed. */
GPtrArray *cache_list(void);

/* Removes what has been idle for so long, and is not in use. Returns those CacheEntries. */
GPtrArray *cache_prune(double idle_days, GError **error);
