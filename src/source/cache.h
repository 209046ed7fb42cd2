/* Lists what cirepro keeps in its cache, and removes what is no longer used. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *kind, *path;
    gint64 bytes;
    double idle_days;
    bool in_use;
} CacheEntry;
SCHEMA_DECLARE(CacheEntry, cache_entry)

/* Returns the CacheEntries. Of the results, it lists only those old enough to be pruned by default.
 */
GPtrArray *cache_list(void);

/* Removes what has been idle for so long, and is not in use. Returns those CacheEntries. */
GPtrArray *cache_prune(double idle_days, GError **error);
