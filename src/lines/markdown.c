#include "lines/markdown.h"

#include "base/pattern.h"
#include "base/text.h"
#include "lines/prefix.h"

#define FENCE "```"
#define LONGEST_MARKED_LINE 2048

static void emit(MarkdownReader *reader, const Line *original, const char *text)
{
    Line line = *original;
    line.text = text;
    line.length = strlen(text);
    landmark_follow(text, &reader->in_output);
    reader->after_blank = line.length == 0;
    reader->handler(&line, reader->data);
}

/* A rendered page shows one space for several, and googletest pads its tags with them. */
static void restore_gtest_tag(char **text)
{
    static const char *const tags[][2] = {
        {"[ RUN ]", "[ RUN      ]"},     {"[ OK ]", "[       OK ]"},
        {"[ FAILED ]", "[  FAILED  ]"},  {"[ PASSED ]", "[  PASSED  ]"},
        {"[ SKIPPED ]", "[  SKIPPED ]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        const char *rest = text_after(*text, tags[i][0]);
        if (pattern_match("^(?:\\[[^]]+\\])* (?:[\\w/]+\\.\\w|\\d+ test)", rest, NULL))
            text_take(text, g_strconcat(tags[i][1], rest, NULL));
    }
}

/* Takes off a bullet, a heading's mark, emphasis or a code span that stands around a landmark. */
static void strip_marks(MarkdownReader *reader, char **text)
{
    const char *landmark = landmark_find(*text);
    if (!landmark || landmark == *text)
        return;
    g_autofree char *marks = g_strndup(*text, (gsize)(landmark - *text));
    if (!pattern_match("^(?:(?:[-*]|\\d+[.)]|\\[[ xX]\\]|#{2,6}) +|[`*_] ?|<\\w+>)+$", marks, NULL))
        return;
    reader->in_span =
        strchr(marks, '`') && !g_str_has_suffix(landmark, "`") && !strstr(landmark, "` ");
    text_take(text, pattern_replace("(?:`|(?<!\\*)\\*\\*|</?\\w+>)+$", landmark, ""));
}

/* Returns whether the text ended in a mark that closes code, which is then taken off. */
static bool strip_closing_mark(MarkdownReader *reader, char **text)
{
    Match match;
    bool closes = pattern_match("(?:```+|(?:</code>|</pre>)+)$", *text, &match);
    if (!closes && reader->in_span)
        closes = pattern_match("`$", *text, &match);
    if (!closes)
        return false;
    (*text)[match.spans[0][0]] = '\0';
    g_strchomp(*text);
    reader->in_span = false;
    return true;
}

void markdown_feed(MarkdownReader *reader, const Line *line)
{
    if (line->length > LONGEST_MARKED_LINE) {
        emit(reader, line, line->text);
        return;
    }
    if (pattern_match("^(?:```+[\\w+-]*|~~~(?:[a-z]+)?|(?:</?(?:pre|code)>)+)$", line->text,
                      NULL)) {
        emit(reader, line, FENCE);
        return;
    }
    /* Output that was pasted without a fence ends at the next heading of the form. */
    if (reader->after_blank && pattern_match("^### [A-Z][a-z]+(?: [a-z]+)*$", line->text, NULL))
        emit(reader, line, FENCE);
    Match opening;
    g_autofree char *text = g_strdup(line->text);
    if (pattern_match("^(?:```+|<pre>(?:<code>)?) *", line->text, &opening)) {
        emit(reader, line, FENCE);
        text_set(&text, match_rest(&opening));
    }
    bool closes = strip_closing_mark(reader, &text);
    if (!reader->in_output)
        strip_marks(reader, &text);
    restore_gtest_tag(&text);
    emit(reader, line, text);
    if (closes)
        emit(reader, line, FENCE);
}
