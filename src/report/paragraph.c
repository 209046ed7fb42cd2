#include "report/paragraph.h"

#include "base/text.h"

#define LEAST_ROOM 20
#define LONGEST_ASIDE 40

static long width_at(const char *text)
{
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
}

long paragraph_width(const char *text)
{
    long width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += width_at(text);
    return width;
}

/* A short aside or command that starts after this space is kept on one line. Returns its end. */
static const char *end_of_aside(const char *space)
{
    const char *end = NULL;
    if (space[1] == '(' || space[1] == '`')
        end = strchr(space + 2, space[1] == '(' ? ')' : '`');
    return end && end - space <= LONGEST_ASIDE ? end : space;
}

/* A line ends at a space if it can, or else after a part of a long name. */
static const char *end_of_line(const char *text, long room)
{
    const char *space = NULL;
    const char *slash = NULL;
    const char *joint = NULL;
    const char *aside = text;
    const char *at = text;
    for (; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > aside && at[1] != ':') {
            space = at;
            aside = end_of_aside(at);
        }
        room -= width_at(at);
        if (room < 0 && at > text)
            break;
        if (*at == '/')
            slash = at + 1;
        if (strchr("_.,-", *at))
            joint = at + 1;
    }
    if (!*at || *at == '\n')
        return at;
    if (!space && strchr("/~", *text))
        return text + strcspn(text, " \n");
    return text_or(space, text_or(slash, text_or(joint, at)));
}

GStrv paragraph_lines(const char *text, long room)
{
    g_autofree char *printable = text_printable(text);
    GStrv lines = NULL;
    const char *rest = printable;
    do {
        const char *end = end_of_line(rest, room);
        strv_take(&lines, g_strchomp(g_strndup(rest, (gsize)(end - rest))));
        rest = *end == '\n' ? end + 1 : end + strspn(end, " ");
    } while (*rest);
    return lines;
}

/* Goes on from the column at which the lead has ended. */
static void print_lines(const char *margin, Style style, const char *text)
{
    long room = MAX(output_width() - paragraph_width(margin), LEAST_ROOM);
    g_auto(GStrv) lines = paragraph_lines(text, room);
    STRV_EACH (line, lines) {
        output(stdout, "%s", line == lines ? "" : margin);
        output_styled(stdout, style, *line);
        output(stdout, "\n");
    }
}

void paragraph_print(const char *lead, Style style, const char *text)
{
    g_autofree char *margin = g_strnfill(strlen(lead), ' ');
    output(stdout, "%s", lead);
    print_lines(margin, style, text);
}

void paragraph_headline(Style style, const char *word, const char *text)
{
    g_autofree char *margin = g_strnfill(strlen(word) + 2, ' ');
    output_styled(stdout, style, word);
    output(stdout, "  ");
    print_lines(margin, STYLE_PLAIN, text);
}

void paragraph_fact(const char *name, const char *text)
{
    g_autofree char *lead = g_strdup_printf("  %-7s ", name);
    if (text)
        paragraph_print(lead, STYLE_PLAIN, text);
}

void paragraph_quote(const char *indent, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *margin = g_strconcat(indent, "| ", NULL);
    output(stdout, "%s", margin);
    print_lines(margin, STYLE_DIM, text);
}
