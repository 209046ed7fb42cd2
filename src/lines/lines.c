#include "lines/lines.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define BOM "\xEF\xBB\xBF"
#define LINK_MARK "](http"
#define KEPT_END_BYTES 4096 /* of a line that is too long, where a report has its fault */
#define TIME_BYTES 20       /* of the shortest stamp */
#define GITHUB_STAMP_BYTES (sizeof "2025-04-07T12:57:33.2904078Z " - 1)

static char *skip_boms(char *text)
{
    while (text_after(text, BOM))
        text += strlen(BOM);
    return text;
}

static char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* The text must be at least as long as a date and a time. */
static bool starts_with_time(const char *text)
{
    return g_ascii_isdigit(*text) && text[4] == '-' && text[10] == 'T' && text[13] == ':';
}

/* Skips GitHub's "2025-04-07T12:57:33.2904078Z " or Jenkins' "[2023-03-07T16:22:47.263Z] ".
 * Returns NULL when the text starts with neither. */
static char *skip_stamp(char *text, const char *end, Line *line)
{
    char *date = text + (*text == '[');
    if (end - date < TIME_BYTES || !starts_with_time(date))
        return NULL;
    char *at = date + 19 + strspn(date + 19, ".0123456789");
    if (*at++ != 'Z')
        return NULL;
    line->stamp = date;
    at += *at == ']';
    return at + (*at == ' ');
}

/* gh puts "JOB<tab>STEP<tab>" before every line. Returns NULL when the text lacks that. */
static char *skip_job(char *text, const char *end, Line *line)
{
    char *first_tab = memchr(text, '\t', (size_t)(end - text));
    if (!first_tab || first_tab == text)
        return NULL;
    char *second_tab = strchr(first_tab + 1, '\t');
    if (!second_tab)
        return NULL;

    char *rest = skip_stamp(skip_boms(second_tab + 1), end, line);
    /* Only the first line of a message has a stamp. */
    if (!rest && line->job && strncmp(text, line->job, (size_t)(first_tab - text)) == 0)
        rest = second_tab + 1;
    if (!rest)
        return NULL;
    *first_tab = '\0';
    line->job = text;
    return rest;
}

/* An issue may quote the log, with a ">" for each level. */
static char *skip_quoting(char *text)
{
    char *mark = text + strspn(text, " ");
    while (mark[0] == '>' && (mark[1] == ' ' || !mark[1])) {
        mark += 1 + (mark[1] == ' ');
        text = mark;
    }
    return text;
}

static char *skip_prefixes(char *text, const char *end, Line *line)
{
    text = skip_boms(text);
    char *rest = skip_stamp(text, end, line);
    if (!rest)
        rest = skip_job(text, end, line);
    if (rest)
        return rest;

    line->job = NULL;
    text = skip_quoting(text);
    rest = skip_stamp(skip_boms(skip_blanks(text)), end, line);
    if (rest)
        return rest;
    return text;
}

static char *skip_escape(char *escape)
{
    switch (escape[1]) {
    case '[':
        return escape + 2 + strspn(escape + 2, "0123456789;:?") + 1;
    case ']':
        escape += 2 + strcspn(escape + 2, "\a\033");
        return escape + 1 + (*escape == '\033');
    case '(':
        return escape + 3;
    default:
        return escape + 1;
    }
}

/* Removes escape sequences in place, and returns the new end. */
static char *strip_escapes(char *from, const char *end)
{
    char *to = from;
    while (from < end) {
        if (*from == '\033')
            from = skip_escape(from);
        else
            *to++ = *from++;
    }
    return to;
}

static inline void deliver(const Lines *lines, Line *line, char *text, char *end)
{
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    line->text = skip_blanks(text);
    line->indent = (size_t)(line->text - text);
    line->length = (size_t)(end - line->text);
    lines->handler(line, lines->data);
}

/* Removes colours, and the links and no-break spaces that a copy from a web page brings. */
static void clean_and_deliver(const Lines *lines, Line *line, char *text, char *end)
{
    char *escape = memchr(text, '\033', (size_t)(end - text));
    if (escape)
        end = strip_escapes(escape, end);
    *end = '\0';
    bool has_link = !line->stamp && strstr(text, LINK_MARK);
    if (!has_link && !strchr(text, '\xC2')) {
        deliver(lines, line, text, end);
        return;
    }
    g_autofree char *unlinked = pattern_replace("\\[(\\d+)\\]\\(https?://[^\\s)]*\\)", text, "$1");
    g_autofree char *mended = text_replace(unlinked, "\xC2\xA0", " ");
    deliver(lines, line, mended, mended + strlen(mended));
}

/* Makes the line a string of bounded length, and returns its new end. */
static char *terminate(char *text, char *end)
{
    if (text < end && *text == '\033') {
        /* A pager or grep has coloured the prefix too. */
        *end = '\0';
        end = strip_escapes(text, end);
    }
    if (end - text > LIMIT_LINE_BYTES) {
        memmove(text + LIMIT_LINE_BYTES - KEPT_END_BYTES, end - KEPT_END_BYTES, KEPT_END_BYTES);
        end = text + LIMIT_LINE_BYTES;
    }
    while (end > text && end[-1] == '\r')
        end--;
    *end = '\0';
    for (char *nul = text + strlen(text); nul < end; nul += strlen(nul))
        *nul = ' ';
    return end;
}

/* The byte at end must be writable. */
static void take_line(Lines *lines, char *text, char *end)
{
    end = terminate(text, end);
    /* A copy from Jenkins doubles each newline. */
    bool is_spacer = text == end && lines->after_stamp;
    Line line = {.number = ++lines->count};
    if (*lines->job)
        line.job = lines->job;
    text = skip_prefixes(text, end, &line);
    lines->after_stamp = line.stamp;
    if (line.job && line.job != lines->job)
        g_strlcpy(lines->job, line.job, sizeof lines->job);
    if (is_spacer)
        return;

    /* A progress display overwrites its line, and each state counts as a line. */
    for (char *overwrite = strchr(text, '\r'); overwrite; overwrite = strchr(text, '\r')) {
        clean_and_deliver(lines, &line, text, overwrite);
        text = overwrite + 1;
    }
    clean_and_deliver(lines, &line, text, end);
}

/* Does what take_line does, for the lines that make up nearly all of a large log: they have
 * GitHub's stamp, and nothing to clean out. */
static inline void take_plain_line(Lines *lines, char *text, char *end)
{
    size_t length = (size_t)(end - text);
    if (length < GITHUB_STAMP_BYTES || length > LIMIT_LINE_BYTES || !starts_with_time(text) ||
        memcmp(text + GITHUB_STAMP_BYTES - 2, "Z ", 2) != 0 || *lines->job) {
        take_line(lines, text, end);
        return;
    }
    Line line = {.number = ++lines->count, .stamp = text};
    lines->after_stamp = true;
    deliver(lines, &line, text + GITHUB_STAMP_BYTES, end);
}

/* The same for a log without stamps. */
static inline void take_bare_line(Lines *lines, char *text, char *end)
{
    const char *first = skip_blanks(text);
    const char *date = first + (*first == '[');
    if (end - text > LIMIT_LINE_BYTES || *first == '>' || *first == *BOM || lines->after_stamp ||
        memchr(text, '\t', (size_t)(end - text)) ||
        (end - date >= TIME_BYTES && starts_with_time(date))) {
        take_line(lines, text, end);
        return;
    }
    deliver(lines, &(Line){.number = ++lines->count}, text, end);
}

void lines_init(Lines *lines, LineHandler *handler, void *data)
{
    *lines = (Lines){.handler = handler, .data = data, .partial = g_string_new(NULL)};
}

static void keep_partial(Lines *lines, const char *bytes, const char *end)
{
    g_string_append_len(lines->partial, bytes, end - bytes);
    gssize excess = (gssize)lines->partial->len - LIMIT_LINE_BYTES;
    if (excess > 0)
        g_string_erase(lines->partial, LIMIT_LINE_BYTES - KEPT_END_BYTES, excess);
}

static void take_partial(Lines *lines)
{
    take_line(lines, lines->partial->str, lines->partial->str + lines->partial->len);
    g_string_truncate(lines->partial, 0);
}

/* Nearly every chunk lacks these bytes altogether, and its lines need no search for them. */
static bool is_plain(const char *bytes, size_t length)
{
    static const char rare_bytes[] = {'\033', '\xC2', '\r', '\0'};
    for (size_t i = 0; i < sizeof rare_bytes; i++)
        if (memchr(bytes, rare_bytes[i], length))
            return false;
    return true;
}

/* The chunk must be plain. Its last byte is a newline, or part of a line that is not yet whole. */
static bool has_links(char *bytes, size_t length)
{
    /* strstr is several times faster than memmem. */
    char last = bytes[length - 1];
    bytes[length - 1] = '\0';
    bool found = strstr(bytes, LINK_MARK);
    bytes[length - 1] = last;
    return found;
}

/* A chunk with no newline at all may come from a file whose lines end in CR alone. */
static char terminator_of(const char *bytes, size_t length)
{
    if (length > 1 && !memchr(bytes, '\n', length) && memchr(bytes, '\r', length - 1))
        return '\r';
    return '\n';
}

void lines_feed(Lines *lines, char *bytes, size_t length)
{
    char *end = bytes + length;
    char terminator = terminator_of(bytes, length);
    bool plain = is_plain(bytes, length);
    bool bare = plain && length && lines->count && !lines->after_stamp && !has_links(bytes, length);
    for (;;) {
        char *line_end = memchr(bytes, terminator, (size_t)(end - bytes));
        if (!line_end)
            break;
        if (lines->partial->len) {
            keep_partial(lines, bytes, line_end);
            take_partial(lines);
        } else if (bare) {
            take_bare_line(lines, bytes, line_end);
        } else if (plain) {
            take_plain_line(lines, bytes, line_end);
        } else {
            take_line(lines, bytes, line_end);
        }
        bytes = line_end + 1;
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
