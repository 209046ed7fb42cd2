#include "log/cases.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_CASES 1000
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
