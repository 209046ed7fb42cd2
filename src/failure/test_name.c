#include "failure/test_name.h"

#include "base/pattern.h"
#include "base/text.h"
#include "device/selector.h"

#define SUITE_MARK " :: "
#define MOST_PARAMETER_CHARS 200

TestId test_id(const char *name)
{
    name = text_or(name, "");
    TestId id = {.name = name, .path = name};
    /* The name of a suite may hold the mark too, as that of libomptarget does. */
    const char *mark = g_strrstr(name, SUITE_MARK);
    if (mark) {
        id.under_lit = true;
        id.suite_length = (size_t)(mark - name);
        id.path = mark + strlen(SUITE_MARK);
    }
    Match match;
    if (pattern_match("(?:" SUITE_MARK "|/)\\.?/([\\w-]+)(?:\\.exe)?/([\\w./]+)$", name, &match)) {
        id.program = name + match.spans[1][0];
        id.program_length = match.spans[1][1] - match.spans[1][0];
        id.in_program = name + match.spans[2][0];
    }
    if (mark && pattern_match("/(\\d{1,5})/(\\d{1,5})$", id.path, &match)) {
        id.shard = match_number(&match, 1);
        id.shards = match_number(&match, 2);
    }
    return id;
}

bool test_ids_share_suite(TestId a, TestId b)
{
    return a.under_lit == b.under_lit && a.suite_length == b.suite_length &&
           strncmp(a.name, b.name, a.suite_length) == 0;
}

char *test_id_suite(TestId id)
{
    return id.under_lit ? g_strndup(id.name, id.suite_length) : NULL;
}

char *test_id_program(TestId id)
{
    return g_strndup(id.program, id.program_length);
}

/* lit writes Suite/Case for Suite.Case, and `?` in a filter matches both. */
char *test_id_case(TestId id)
{
    if (!id.program || pattern_match("^\\d+/\\d+$", id.in_program, NULL))
        return NULL;
    if (strchr(id.in_program, '.'))
        return g_strdup(id.in_program);
    return text_replace(id.in_program, "/", "?");
}

char *test_id_sibling(TestId id, const char *path)
{
    return g_strdup_printf("%.*s%s", (int)(id.path - id.name), id.name, path);
}

char *test_id_case_of_shard(TestId shard, const char *test_case)
{
    g_autofree char *binary = pattern_replace("\\d+/\\d+$", shard.name, "");
    g_autofree char *spelling = text_replace(test_case, ".", "/");
    return g_strconcat(binary, spelling, NULL);
}

/* Two underscores end the name of a platform, but for those of (R) and (TM). */
static char *opencl_platform_in(const char *test)
{
    g_autofree char *spelled = pattern_capture(
        "/(?:UR_BACKEND_OPENCL__)?((?:_(?:R|TM)_|[A-Za-z0-9]|_(?!_|ID\\d))+)(?:__|_ID\\d|$)", test);
    if (!spelled || text_after(spelled, "UR_BACKEND_") || pattern_match("^ID\\d", spelled, NULL))
        return NULL;
    return g_strdelimit(pattern_replace("_(R|TM)_", spelled, "($1)"), "_", ' ');
}

void test_name_read_device(const char *name, Device *device)
{
    static const char *const marks[][2] = {
        {"Level_Zero_V2|adapter_level_zero_v2", "level_zero_v2"},
        {"over_Level_Zero_", "level_zero_v1"},
        {"UR_BACKEND_LEVEL_ZERO|adapter_level_zero", "level_zero"},
        {"UR_BACKEND_OPENCL\\w*Graphics|/Intel_R__OpenCL_Graphics", "opencl:gpu"},
        {"UR_BACKEND_OPENCL|/Intel_R__OpenCL|/Portable_Computing_|adapter_opencl", "opencl"},
        {"UR_BACKEND_CUDA|/NVIDIA_CUDA|adapter_cuda", "cuda"},
        {"UR_BACKEND_HIP|/AMD_HIP|adapter_hip", "hip"},
        {"UR_BACKEND_NATIVE_CPU|/SYCL_NATIVE_CPU|adapter_native_cpu", "native_cpu:cpu"},
    };
    for (size_t i = 0; !device->backend && i < G_N_ELEMENTS(marks); i++)
        if (pattern_match(marks[i][0], name, NULL))
            selector_read(marks[i][1], device, NULL);
    if (device->backend == BACKEND_OPENCL && !device->platform &&
        pattern_match("/(?:UR_BACKEND_OPENCL__|Intel_R__OpenCL|Portable_Computing_)", name, NULL))
        device->platform = opencl_platform_in(name);
}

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
