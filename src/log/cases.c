#include "log/cases.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/signature.h"

#define MOST_CASES 1000
#define MOST_PARAMETER_CHARS 200
#define CASE_NAME "[\\w/]+\\.[\\w/]+"

/* Adds the first group of each match, once. */
static void add_matches(GStrv *list, const char *pattern, const char *text)
{
    Match match;
    for (int count = 0; count < 2 * MOST_CASES && pattern_match(pattern, text, &match); count++) {
        g_autofree char *found = match_group(&match, 1);
        strv_add_once(list, found);
        text = match_rest(&match);
    }
}

/* Unified Runtime's match.py ends with a dump of its input and of the match file. */
static char *dump_of(const char *output, const char *heading)
{
    const char *start = strstr(output, heading);
    if (!start)
        return g_strdup("");
    start = text_next_line(start);
    const char *end = strstr(start - 1, "\n---");
    if (!end)
        return g_strdup(start);
    return g_strndup(start, (gsize)(end + 1 - start));
}

static GStrv expected_failure_globs(const char *output)
{
    GStrv globs = NULL;
    g_autofree char *match_file = dump_of(output, "--- Match Lines -");
    g_autofree char *plain =
        pattern_replace("\\{\\{(?:OPT|NONDETERMINISTIC|IGNORE)\\}\\}", match_file, "");
    g_autofree char *wild = pattern_replace("\\{\\{.*?\\}\\}", plain, "*");
    add_matches(&globs, "(?m)^(\\S+)\\n", wild);
    /* Its later cts_exe.py lists googletest filters instead. */
    add_matches(&globs, "> \\{'pattern': '([^']+)'", output);
    return globs;
}

bool cases_never_started_in(const char *output)
{
    if (text_has(output, "[ RUN ") || text_has(output, "[  SKIPPED ]"))
        return false;
    return pattern_match("(?m)Global test environment set-up|:\\d+: Skipped$", output, NULL);
}

gint64 cases_passed_in(const char *output, const GtestReader *reader)
{
    if (cases_never_started_in(output))
        return 0;
    gint64 total = 0;
    Match match;
    while (pattern_match("\\[  PASSED  \\] (\\d{1,9}) test", output, &match)) {
        total += match_number(&match, 1);
        output = match_rest(&match);
    }
    /* A binary that died prints no total. */
    return MAX(total, (gint64)reader->passed->len);
}

GStrv cases_skipped_in(const char *output)
{
    GStrv names = NULL;
    add_matches(&names, "\\[  SKIPPED \\] (" CASE_NAME ")", output);
    return names;
}

GStrv cases_listed_in(const char *listing)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *suite = NULL;
    Match match;
    while (pattern_match("(?m)^(?:([\\w/]+\\.)|  ([\\w/]+))(?:  #.*)?$", listing, &match)) {
        listing = match_rest(&match);
        if (match_has(&match, 1)) {
            text_take(&suite, match_group(&match, 1));
            continue;
        }
        g_autofree char *own_part = match_group(&match, 2);
        g_autofree char *name = g_strconcat(text_or(suite, ""), own_part, NULL);
        if (suite && !text_has(name, "DISABLED_"))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

void cases_read(const char *output, const GtestReader *reader, Failure *failure)
{
    g_auto(GStrv) failed = NULL;
    ARRAY_EACH (Failure, failed_case, reader->failures)
        if (strv_count(failed) < MOST_CASES)
            strv_add_once(&failed, failed_case->test_case);
    g_autofree char *input = dump_of(output, "--- Input Lines -");
    add_matches(&failed, "(?m)^(" CASE_NAME ")\\n", input);

    g_auto(GStrv) expected = expected_failure_globs(output);
    STRV_EACH (name, failed)
        if (!strv_matches(expected, *name))
            strv_add(&failure->cases, *name);
    failure->passed_cases = cases_passed_in(output, reader);
}

char *case_parameter_words(const char *printed)
{
    g_autofree char *bare = pattern_replace("0x[0-9a-f]+|object <[^>]*>", printed, "?");
    return text_shorten(bare, MOST_PARAMETER_CHARS);
}

char *case_without_device(const char *text)
{
    g_autofree char *known_vendors = signature_without_device(text);
    return pattern_replace("(?<=[/?])\\w*___\\w*(?![\\w./?])", known_vendors, "*");
}

bool case_names_device(const char *name)
{
    g_autofree char *filter = case_without_device(name);
    return !text_equal(filter, name);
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
    CaseOverlap overlap = {NULL, g_strdupv((char **)first), g_strdupv((char **)second)};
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

void case_overlap_clear(CaseOverlap *overlap)
{
    g_strfreev(overlap->shared);
    g_strfreev(overlap->only_first);
    g_strfreev(overlap->only_second);
}
