#include "output/filecheck.h"

#include "base/pattern.h"
#include "base/text.h"

#define SHORT_INPUT_LINES 2
#define SHORT_INPUT_CHARS 300

typedef struct {
    Excerpt *kept;
    enum { OUTSIDE, IN_REPORT, IN_DUMP } place;
} Unquoting;

static void read_dump_line(Unquoting *state, const Line *line)
{
    Match match;
    if (text_equal(line->text, ">>>>>>"))
        state->place = OUTSIDE;
    else if (pattern_match("^\\d+: *", line->text, &match))
        excerpt_add(state->kept, match_rest(&match), line->number);
}

static void read_outside_line(Unquoting *state, const Line *line)
{
    if (pattern_match("error: [\\w-]+: " FILECHECK_COMPLAINT, line->text, NULL))
        state->place = IN_REPORT;
    else if (!text_after(line->text, "FileCheck "))
        excerpt_add(state->kept, line->text, line->number);
}

static void read_line(const Line *line, void *data)
{
    Unquoting *state = data;
    if (text_equal(line->text, "<<<<<<"))
        state->place = IN_DUMP;
    else if (state->place == IN_DUMP)
        read_dump_line(state, line);
    else if (state->place == OUTSIDE)
        read_outside_line(state, line);
}

Excerpt *filecheck_unquote(const Excerpt *output)
{
    Unquoting state = {excerpt_new(), OUTSIDE};
    excerpt_each(output, read_line, &state);
    return state.kept;
}

char *filecheck_short_input(const Excerpt *output)
{
    g_autofree char *dump = pattern_capture("(?ms)^<<<<<<\\n(.*?)^>>>>>>$", output->text->str);
    /* FileCheck puts dots for the lines that it leaves out. */
    if (!dump || pattern_match("(?m)^\\.$", dump, NULL))
        return NULL;
    g_auto(GStrv) lines = NULL;
    Match match;
    for (const char *rest = dump; pattern_match("(?m)^\\d+: *(\\S.*?) *$", rest, &match);) {
        if (strv_count(lines) == SHORT_INPUT_LINES)
            return NULL;
        strv_take(&lines, match_group(&match, 1));
        rest = match_rest(&match);
    }
    if (!lines)
        return NULL;
    g_autofree char *input = strv_join("\n", lines);
    return text_shorten(input, SHORT_INPUT_CHARS);
}
