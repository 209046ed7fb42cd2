#include "failure/case_name.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_PARAMETER_CHARS 200

char *case_parameter_words(const char *printed)
{
    g_autofree char *bare = pattern_replace("0x[0-9a-f]+|object <[^>]*>", printed, "?");
    return text_shorten(bare, MOST_PARAMETER_CHARS);
}

char *case_without_device(const char *text)
{
    g_autofree char *known_vendors = pattern_replace(
        "(?<=[/?])(?:UR_BACKEND_|Intel_R_|NVIDIA_CUDA|AMD_HIP|SYCL_NATIVE_CPU)\\S*", text, "*");
    return pattern_replace("(?<=[/?])\\w*___\\w*(?![\\w./?])", known_vendors, "*");
}

bool case_names_device(const char *name)
{
    g_autofree char *filter = case_without_device(name);
    return !text_equal(filter, name);
}

gint64 case_place_of_device(const char *name)
{
    Match match;
    if (!name || !case_names_device(name) || !pattern_match("_ID(\\d{1,2})(?!\\d)", name, &match))
        return 0;
    return match_number(&match, 1);
}

/* A parameter follows the device with no sure mark between them, so the name that ends most like
 * this one has its parameter. */
static const char *closest_on_any_device(const char *name, char *const *candidates)
{
    g_autofree char *filter = case_without_device(name);
    const char *closest = NULL;
    STRV_EACH (candidate, candidates) {
        if (!g_pattern_match_simple(filter, *candidate))
            continue;
        if (!closest || text_common_ending(name, *candidate) > text_common_ending(name, closest))
            closest = *candidate;
    }
    return closest;
}

/* Two names that end in parameters are one case only if those are the same. */
const char *case_counterpart(const char *name, char *const *candidates)
{
    static const char last_parameter[] = "___.*___(\\w*[^_])$";
    const char *closest = closest_on_any_device(name, candidates);
    g_autofree char *its = pattern_capture(last_parameter, closest);
    g_autofree char *ours = pattern_capture(last_parameter, name);
    if (its && ours && !text_equal(its, ours))
        return NULL;
    return closest;
}

static void pair(CaseOverlap *overlap, const char *first, const char *second)
{
    /* The names may be the lists' own, which go with their removal. */
    g_autofree char *first_name = g_strdup(first);
    g_autofree char *second_name = g_strdup(second);
    strv_add(&overlap->shared, first_name);
    strv_add(&overlap->partners, second_name);
    strv_remove(overlap->only_first, first_name);
    strv_remove(overlap->only_second, second_name);
}

/* The shorter list chooses, so that each of its cases gets its best partner. */
static void pair_across_devices(CaseOverlap *overlap, char *const *first, char *const *second)
{
    if (strv_count(first) <= strv_count(second)) {
        STRV_EACH (name, first) {
            if (!strv_has(overlap->only_first, *name))
                continue;
            const char *partner = case_counterpart(*name, overlap->only_second);
            if (partner)
                pair(overlap, *name, partner);
        }
        return;
    }
    STRV_EACH (name, second) {
        if (!strv_has(overlap->only_second, *name))
            continue;
        const char *partner = case_counterpart(*name, overlap->only_first);
        if (partner)
            pair(overlap, partner, *name);
    }
}

CaseOverlap cases_overlap(char *const *first, char *const *second)
{
    CaseOverlap overlap = {.only_first = g_strdupv((char **)first),
                           .only_second = g_strdupv((char **)second)};
    bool same_device = false;
    STRV_EACH (name, first) {
        if (!strv_has(second, *name))
            continue;
        pair(&overlap, *name, *name);
        same_device |= case_names_device(*name);
    }
    if (!same_device)
        pair_across_devices(&overlap, first, second);
    return overlap;
}

char *case_without_number(const char *name)
{
    return pattern_replace("/\\d+(?=\\.|$)", name, "/*");
}

void case_overlap_clear(CaseOverlap *overlap)
{
    g_strfreev(overlap->partners);
    g_strfreev(overlap->shared);
    g_strfreev(overlap->only_first);
    g_strfreev(overlap->only_second);
}
