#include "output/inner_cases.h"

#include "base/pattern.h"
#include "base/text.h"
#include "output/reading.h"

#define MOST_CASES 1000
#define MOST_DESCRIBED_CASES 64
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

/* When a global environment skips, googletest starts no case, and yet counts them all as passed. */
static bool none_started_in(const char *output)
{
    if (text_has(output, "[ RUN ") || text_has(output, "[  SKIPPED ]"))
        return false;
    return pattern_match("(?m)Global test environment set-up|:\\d+: Skipped$", output, NULL);
}

gint64 cases_passed_in(const char *output, const GtestCases *cases)
{
    if (none_started_in(output))
        return 0;
    gint64 total = 0;
    Match match;
    while (pattern_match("\\[  PASSED  \\] (\\d{1,9}) test", output, &match)) {
        total += match_number(&match, 1);
        output = match_rest(&match);
    }
    /* A binary that died prints no total. */
    return MAX(total, (gint64)cases->passed->len);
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

/* A map's key ends at its first "=", which the name of a case may hold. */
static char *key_of(const char *name)
{
    return text_replace(name, "=", " ");
}

const char *cases_cause(const Fault *fault, const char *name)
{
    g_autofree char *key = key_of(name);
    return map_get(fault->case_causes, key);
}

void cases_add(Fault *fault, const char *name, const Failure *failed)
{
    if (strv_has(fault->cases, name) || strv_count(fault->cases) >= MOST_CASES)
        return;
    strv_add(&fault->cases, name);
    if (!failed || strv_count(fault->cases) > MOST_DESCRIBED_CASES)
        return;
    g_autofree char *key = key_of(name);
    if (failed->fault.kind != KIND_UNKNOWN)
        map_set(&fault->case_causes, key,
                text_or(failed->fault.signature, kind_names[failed->fault.kind]));
    if (failed->what.parameter)
        map_set(&fault->case_parameters, key, failed->what.parameter);
}

void cases_read(const Excerpt *text, const GtestCases *cases, Fault *fault)
{
    const char *output = text->text->str;
    g_auto(GStrv) expected = expected_failure_globs(output);
    ARRAY_EACH (Failure, failed, cases->failures)
        if (!strv_matches(expected, failed->what.test_case))
            cases_add(fault, failed->what.test_case, failed);

    g_autofree char *input = dump_of(output, "--- Input Lines -");
    g_auto(GStrv) listed = NULL;
    add_matches(&listed, "(?m)^(" CASE_NAME ")\\n", input);
    STRV_EACH (name, listed)
        if (!strv_matches(expected, *name))
            cases_add(fault, *name, NULL);
    fault->passed_cases = cases_passed_in(output, cases);
    tools_read_cases(text, fault);
}

/* A case that dies never prints its parameter, and then only its report can show which it is. */
static bool has_parameter_of(const Fault *ci, const char *in_ci, const Fault *here,
                             const char *name)
{
    g_autofree char *first = case_without_number(in_ci);
    g_autofree char *second = case_without_number(name);
    if (!text_equal(first, second))
        return false;
    const char *parameter = map_get(ci->case_parameters, in_ci);
    const char *local = map_get(here->case_parameters, name);
    if (parameter || local)
        return text_equal(parameter, local);
    return ci->signature && text_equal(cases_cause(ci, in_ci), ci->signature) &&
           text_equal(cases_cause(here, name), ci->signature);
}

/* Returns the name that a local case had in CI, or one that no case of CI's has. */
static char *name_in_ci(const Fault *ci, const Fault *here, const char *name)
{
    const char *parameter = map_get(here->case_parameters, name);
    if (strv_has(ci->cases, name) && (!parameter || has_parameter_of(ci, name, here, name)))
        return g_strdup(name);
    STRV_EACH (in_ci, ci->cases)
        if (has_parameter_of(ci, *in_ci, here, name))
            return g_strdup(*in_ci);
    if (!parameter || !map_get(ci->case_parameters, name))
        return g_strdup(name);
    return g_strdup_printf("%s (%s)", name, parameter);
}

CaseOverlap cases_in_common(const Fault *ci, const Fault *here, bool same_tree)
{
    if (same_tree)
        return cases_overlap(ci->cases, here->cases);
    g_auto(GStrv) renamed = NULL;
    STRV_EACH (name, here->cases)
        strv_take(&renamed, name_in_ci(ci, here, *name));
    CaseOverlap overlap = cases_overlap(ci->cases, renamed);
    for (char **partner = overlap.partners; partner && *partner; partner++) {
        const char *own_name = *partner;
        STRV_EACH (name, renamed)
            if (text_equal(*name, *partner))
                own_name = here->cases[name - renamed];
        text_take(partner, g_strdup(own_name));
    }
    return overlap;
}
