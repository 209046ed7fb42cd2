#include "log/lines.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

static char *skip_bom(char *text)
{
    while (text_after(text, "\xEF\xBB\xBF"))
        text += 3;
    return text;
}

/* Skips GitHub's "2025-04-07T12:57:33.2904078Z " or Jenkins' "[2023-03-07T16:22:47.263Z] ". */
static char *skip_stamp(char *text, const char *end, Line *line)
{
    char *date = text + (*text == '[');
    if (end - date < 20 || date[4] != '-' || date[10] != 'T' || date[13] != ':' ||
        !g_ascii_isdigit(*date))
        return NULL;
    char *at = date + 27;
    if (at >= end || *at != 'Z')
        at = date + 19 + strspn(date + 19, ".0123456789");
    if (*at++ != 'Z')
        return NULL;
    line->stamp = date;
    at += *at == ']';
    return at + (*at == ' ');
}

/* gh puts "JOB<tab>STEP<tab>" before every line. */
static char *skip_job(char *text, const char *end, Line *line)
{
    char *first = memchr(text, '\t', (size_t)(end - text));
    char *second = first ? strchr(first + 1, '\t') : NULL;
    if (!second || first == text)
        return NULL;
    char *rest = skip_stamp(skip_bom(second + 1), end, line);
    if (!rest && !(line->job && strncmp(text, line->job, (size_t)(first - text)) == 0))
        return NULL;
    *first = '\0';
    line->job = text;
    return rest ? rest : second + 1;
}

static char *skip_prefixes(char *text, const char *end, Line *line)
{
    text = skip_bom(text);
    char *rest = skip_stamp(text, end, line);
    if (!rest)
        rest = skip_job(text, end, line);
    if (rest)
        return rest;
    line->job = NULL;
    /* An issue may quote the log, or indent it. */
    char *quoted = text;
    while (*quoted == ' ')
        quoted++;
    while (quoted[0] == '>' && (quoted[1] == ' ' || !quoted[1]))
        text = quoted += quoted[1] ? 2 : 1;
    while (*quoted == ' ' || *quoted == '\t')
        quoted++;
    rest = skip_stamp(skip_bom(quoted), end, line);
    return rest ? rest : text;
}

/* Removes escape sequences in place, and returns the new end. */
static char *strip_escapes(char *from, const char *end)
{
    char *to = from;
    while (from < end) {
        if (*from != '\033') {
            *to++ = *from++;
        } else if (from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;:?") + 1;
        } else if (from[1] == ']') {
            from += 2 + strcspn(from + 2, "\a\033");
            from += *from == '\033' ? 2 : 1;
        } else {
            from += from[1] == '(' ? 3 : 1;
        }
    }
    return to;
}

/* Nearly every chunk lacks these bytes altogether, and its lines need no search for them. */
static const char rare_bytes[] = {'\033', '\xC2', '\r', '\0'};

static char *find_rare(const Lines *lines, char *text, const char *end, char byte)
{
    return lines->plain ? NULL : memchr(text, byte, (size_t)(end - text));
}

static void deliver(Lines *lines, Line *line, char *text, char *end)
{
    char *escape = find_rare(lines, text, end, '\033');
    if (escape)
        end = strip_escapes(escape, end);
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';

    g_autofree char *mended = NULL;
    if ((!line->stamp && strstr(text, "](http")) || find_rare(lines, text, end, '\xC2')) {
        g_autofree char *unlinked =
            pattern_replace("\\[(\\d+)\\]\\(https?://[^\\s)]*\\)", text, "$1");
        mended = text_replace(unlinked, "\xC2\xA0", " ");
        text = mended;
        end = text + strlen(text);
    }
    line->text = text;
    while (*line->text == ' ' || *line->text == '\t')
        line->text++;
    line->indent = (size_t)(line->text - text);
    line->length = (size_t)(end - line->text);
    lines->handler(line, lines->data);
}

/* *end must be writable. */
static void take_line(Lines *lines, char *text, char *end)
{
    if (text < end && *text == '\033') { /* a pager or grep coloured the prefix too */
        *end = '\0';
        end = strip_escapes(text, end);
    }
    end = MIN(end, text + LIMIT_LINE_BYTES);
    while (end > text && end[-1] == '\r')
        end--;
    *end = '\0';
    for (char *nul = text; (nul = find_rare(lines, nul, end, '\0'));)
        *nul = ' ';

    Line line = {.number = ++lines->count, .job = *lines->job ? lines->job : NULL};
    bool spacer = text == end && lines->after_stamp; /* a copy from Jenkins doubles each newline */
    text = skip_prefixes(text, end, &line);
    lines->after_stamp = line.stamp;
    if (line.job)
        g_strlcpy(lines->job, line.job, sizeof lines->job);
    if (spacer)
        return;
    for (char *overwrite = NULL; (overwrite = find_rare(lines, text, end, '\r'));
         text = overwrite + 1)
        deliver(lines, &line, text, overwrite);
    deliver(lines, &line, text, end);
}

void lines_init(Lines *lines, LineHandler *handler, void *data)
{
    *lines = (Lines){.handler = handler, .data = data, .partial = g_string_new(NULL)};
}

static void keep_partial(Lines *lines, const char *bytes, const char *end)
{
    g_string_append_len(lines->partial, bytes,
                        MIN(end - bytes, LIMIT_LINE_BYTES - (gssize)lines->partial->len));
}

static void take_partial(Lines *lines)
{
    lines->plain = false;
    take_line(lines, lines->partial->str, lines->partial->str + lines->partial->len);
    g_string_truncate(lines->partial, 0);
}

void lines_feed(Lines *lines, char *bytes, size_t length)
{
    char *end = bytes + length;
    /* A chunk with no newline at all may come from a file whose lines end in CR alone. */
    char terminator =
        length > 1 && !memchr(bytes, '\n', length) && memchr(bytes, '\r', length - 1) ? '\r' : '\n';
    bool plain = true;
    for (size_t i = 0; plain && i < sizeof rare_bytes; i++)
        plain = !memchr(bytes, rare_bytes[i], length);
    for (char *newline = NULL; (newline = memchr(bytes, terminator, (size_t)(end - bytes)));
         bytes = newline + 1) {
        if (lines->partial->len) {
            keep_partial(lines, bytes, newline);
            take_partial(lines);
        } else {
            lines->plain = plain;
            take_line(lines, bytes, newline);
        }
    }
    keep_partial(lines, bytes, end);
}

void lines_finish(Lines *lines)
{
    if (lines->partial->len)
        take_partial(lines);
    g_string_free(lines->partial, TRUE);
}

void lines_each(const char *text, size_t length, LineHandler *handler, void *data)
{
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    Lines lines;
    lines_init(&lines, handler, data);
    lines_feed(&lines, copy->str, copy->len);
    lines_finish(&lines);
}
