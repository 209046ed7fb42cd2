#include "toolchain/cmake_cache.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

CmakeCache *cmake_cache_read(const char *directory, GError **error)
{
    g_autofree char *path = path_join(directory, "CMakeCache.txt");
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, error);
    if (!text)
        return NULL;
    CmakeCache *cache = g_new0(CmakeCache, 1);
    Match match;
    /* CMake puts single quotes around a value that ends in a space. */
    for (const char *at = text;
         pattern_match("\\n(\\w[^:=\\n]*):([A-Z]+)=(?|'(.* )'(?=\\n)|(.*))", at, &match);
         at = match_rest(&match)) {
        g_autofree char *name = match_group(&match, 1);
        g_autofree char *type = match_group(&match, 2);
        g_autofree char *value = match_group(&match, 3);
        g_autofree char *entry = g_strconcat(name, "=", value, NULL);
        strv_add(&cache->all, entry);
        if (!strv_has(WORDS("INTERNAL", "STATIC"), type))
            strv_add(&cache->settings, entry);
        if (text_equal(type, "UNINITIALIZED"))
            strv_add(&cache->undeclared, entry);
    }
    return cache;
}

void cmake_cache_free(CmakeCache *cache)
{
    g_strfreev(cache->all);
    g_strfreev(cache->settings);
    g_strfreev(cache->undeclared);
    g_free(cache);
}
