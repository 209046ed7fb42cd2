#include "quarantine/lit_directive.h"

#include "base/pattern.h"
#include "base/text.h"
#include "quarantine/lit_condition.h"

/* Group 1 is what makes the line a comment. */
#define FIRST_COMMAND "^(\\W*?)[ \\t]*(?:RUN|DEFINE):"
#define ANY_DIRECTIVE "^\\W*(?:REQUIRES|UNSUPPORTED|XFAIL)[\\w-]*:"
#define CHECK_OF_LINE_NUMBER "CHECK.*\\.\\w+\\W{0,2}:\\d"
#define EDGE_OF_PARAGRAPH "^\\W*$|===|SPDX-License"

const char *const directive_keywords[DIRECTIVE_COUNT] = {
    [DIRECTIVE_XFAIL] = "XFAIL",
    [DIRECTIVE_UNSUPPORTED] = "UNSUPPORTED",
};

/* Returns what follows "KEYWORDSUFFIX:" on a line, without the space around it; or NULL. */
static char *value_of(const char *line, DirectiveKind kind, const char *suffix)
{
    g_autofree char *keyword = g_strconcat(directive_keywords[kind], suffix, ":", NULL);
    const char *found = line ? strstr(line, keyword) : NULL;
    if (!found)
        return NULL;
    return g_strstrip(g_strdup(found + strlen(keyword)));
}

static bool is_continued(const char *line)
{
    return pattern_match("\\\\\\s*$", line, NULL);
}

/* Where a test is unsupported it need not be expected to fail, but the reverse is not so. */
static bool is_covered(char *const *lines, DirectiveKind wanted, const char *term)
{
    for (guint i = 0; lines[i]; i++) {
        if (is_continued(lines[i]) || (i > 0 && is_continued(lines[i - 1])))
            continue;
        for (DirectiveKind kind = wanted; kind < DIRECTIVE_COUNT; kind++) {
            g_autofree char *expression = value_of(lines[i], kind, "");
            if (expression && lit_condition_covers(expression, term))
                return true;
        }
    }
    return false;
}

static bool extend_directive(GStrv lines, const Directive *directive, const char *condition)
{
    for (guint i = 0; lines[i]; i++) {
        g_autofree char *expression = value_of(lines[i], directive->kind, "");
        g_autofree char *tracker = value_of(lines[i + 1], directive->kind, "-TRACKER");
        if (!expression || !text_equal(tracker, directive->tracker))
            continue;
        const char *ending = g_str_has_suffix(lines[i], "\r") ? "\r" : "";
        text_take(&lines[i], g_strconcat(g_strchomp(lines[i]), ", ", condition, ending, NULL));
        return true;
    }
    return false;
}

/* The new lines go above the first command. A comment that leads up to it stays with it. */
static guint place_above(char *const *lines, guint command)
{
    guint place = command;
    while (place > 0 && !pattern_match(EDGE_OF_PARAGRAPH, lines[place - 1], NULL)) {
        /* The comment may be the rest of an UNSUPPORTED-INTENDED, which must not be parted. */
        if (pattern_match(ANY_DIRECTIVE, lines[place - 1], NULL))
            return command;
        place--;
    }
    return place;
}

/* New lines at the top would break a test that expects one of its own line numbers. lit reads
 * directives up to the end of the file, unless it is told to stop. */
static bool counts_its_lines(char *const *lines)
{
    bool counts = false;
    STRV_EACH (line, lines) {
        if (pattern_match("\\bEND\\.", *line, NULL))
            return false;
        counts |= pattern_match(CHECK_OF_LINE_NUMBER, *line, NULL);
    }
    return counts;
}

static void add_at_end(GStrv lines, const char *pair, const char *newline)
{
    char **last = &lines[strv_count(lines) - 1];
    const char *ending = **last ? newline : "";
    text_take(last, g_strconcat(*last, ending, newline, pair, NULL));
}

static void add_above(GStrv lines, guint place, const char *pair, const char *newline)
{
    bool follows_directive = place > 0 && pattern_match(ANY_DIRECTIVE, lines[place - 1], NULL);
    const char *gap = follows_directive ? "" : newline;
    text_take(&lines[place], g_strconcat(pair, gap, lines[place], NULL));
}

static bool insert_directive(GStrv lines, const Directive *directive, const char *condition,
                             GError **error)
{
    guint command = 0;
    Match match;
    while (lines[command] && !pattern_match(FIRST_COMMAND, lines[command], &match))
        command++;
    if (!lines[command])
        return fail(error, ERROR_UNANSWERED, "it has no RUN line, so it is no lit test");
    g_autofree char *leader = match_group(&match, 1);
    const char *keyword = directive_keywords[directive->kind];
    const char *newline = g_str_has_suffix(lines[command], "\r") ? "\r\n" : "\n";
    g_autofree char *pair =
        g_strdup_printf("%s %s: %s%s%s %s-TRACKER: %s%s", leader, keyword, condition, newline,
                        leader, keyword, directive->tracker, newline);
    if (counts_its_lines(lines))
        add_at_end(lines, pair, newline);
    else
        add_above(lines, place_above(lines, command), pair, newline);
    return true;
}

char *lit_directive_add(const char *text, const Directive *directive, GError **error)
{
    /* A byte order mark must stay at the very start. */
    const char *body = text_or(text_after(text, "\xEF\xBB\xBF"), text);
    g_auto(GStrv) lines = g_strsplit(body, "\n", -1);
    g_auto(GStrv) needed = NULL;
    STRV_EACH (term, directive->terms)
        if (!is_covered(lines, directive->kind, *term))
            strv_add(&needed, *term);
    if (!needed)
        return g_strdup(text);
    g_autofree char *condition = strv_join(", ", needed);
    bool extended = extend_directive(lines, directive, condition);
    if (!extended && !insert_directive(lines, directive, condition, error))
        return NULL;
    g_autofree char *joined = g_strjoinv("\n", lines);
    return g_strdup_printf("%.*s%s", (int)(body - text), text, joined);
}
