#include "log/filecheck.h"

#include "base/pattern.h"
#include "base/text.h"

typedef struct {
    Excerpt *kept;
    enum { OUTSIDE, IN_REPORT, IN_DUMP } place;
} Unquoting;

static void read_line(const Line *line, void *data)
{
    Unquoting *state = data;
    const char *text = line->text;
    Match match;
    if (text_equal(text, "<<<<<<"))
        state->place = IN_DUMP;
    else if (state->place == IN_DUMP && text_equal(text, ">>>>>>"))
        state->place = OUTSIDE;
    else if (state->place == IN_DUMP && pattern_match("^\\d+: *", text, &match))
        excerpt_add(state->kept, match_rest(&match), line->number);
    else if (state->place == OUTSIDE &&
             pattern_match("error: [\\w-]+: " FILECHECK_COMPLAINT, text, NULL))
        state->place = IN_REPORT;
    else if (state->place == OUTSIDE && !text_after(text, "FileCheck "))
        excerpt_add(state->kept, text, line->number);
}

Excerpt *filecheck_unquote(const Excerpt *output)
{
    Unquoting state = {excerpt_new(), OUTSIDE};
    excerpt_each(output, read_line, &state);
    return state.kept;
}
