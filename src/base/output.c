#include "base/output.h"

#include "base/pattern.h"
#include "base/schema.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",     [STYLE_DIM] = "2",       [STYLE_RED] = "1;31",
    [STYLE_GREEN] = "1;32", [STYLE_YELLOW] = "1;33", [STYLE_MAGENTA] = "1;35",
};

static bool takes_colour(FILE *stream)
{
    return isatty(fileno(stream)) && !*text_or(g_getenv("NO_COLOR"), "") &&
           !text_equal(g_getenv("TERM"), "dumb");
}

/* GitHub's runner obeys a line that starts with `::` after any blanks, and `##[` anywhere. */
#define BLANKS                                                                                     \
    "(?:[ \\t]|\\xC2\\xA0|\\xE1\\x9A\\x80|\\xE2\\x80[\\x80-\\x8F\\xA8\\xA9\\xAF]|\\xE2\\x81[\\x9F\\xA0]|\\xE3\\x80\\x80|\\xEF\\xBB\\xBF)*+"
#define WORKFLOW_COMMAND "(?m)^" BLANKS "\\K:(?=:)|##(?=\\[)"

/* Puts a space into each command. A line is often printed in pieces, so its start is remembered. */
static char *without_commands(FILE *stream, const char *text)
{
    static bool line_has_begun[2];
    bool *has_begun = &line_has_begun[stream == stderr];
    g_autofree char *in_line = g_strconcat(*has_begun ? "." : " ", text, NULL);
    *has_begun =
        !pattern_match("^" BLANKS "$", text_line_start(in_line, strchr(in_line, '\0')), NULL);
    g_autofree char *harmless = pattern_replace(WORKFLOW_COMMAND, in_line, "$0 ");
    return g_strdup(harmless + 1);
}

void output_styled(FILE *stream, Style style, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *clean = without_commands(stream, printable);
    if (stream == stderr)
        fflush(stdout);
    if (style != STYLE_PLAIN && takes_colour(stream))
        fprintf(stream, "\033[%sm%s\033[0m", style_codes[style], clean);
    else
        fputs(clean, stream);
}

void output(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_styled(stream, STYLE_PLAIN, text);
}

void output_patch(const char *patch)
{
    if (isatty(STDOUT_FILENO)) {
        output_styled(stdout, STYLE_PLAIN, patch);
    } else if (pattern_match(WORKFLOW_COMMAND "|\\r" BLANKS "::", patch, NULL)) {
        /* git and patch skip the lines around a patch. */
        g_autofree char *token = g_uuid_string_random();
        printf("::stop-commands::%s\n%s::%s::\n", token, patch, token);
    } else {
        fputs(patch, stdout);
    }
}

char *output_escape_quoted(const char *text)
{
    return pattern_replace("##\\[", text, "##\\u005B");
}

void output_yaml(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *harmless = output_escape_quoted(printable);
    fputs(harmless, stdout);
}

/* jansson hands over each run of a string's plain characters as one piece. */
static int write_json_piece(const char *bytes, size_t length, G_GNUC_UNUSED void *data)
{
    g_autofree char *piece = g_strndup(bytes, length);
    if (strchr(piece, '#'))
        text_take(&piece, output_escape_quoted(piece));
    return fputs(piece, stdout) == EOF ? -1 : 0;
}

void output_json_error(const char *code, const GError *error)
{
    output_json(
        json_pack("{s:{s:s, s:o}}", "error", "code", code, "message", json_text(error->message)));
}

void output_json(json_t *value)
{
    json_dump_callback(value, write_json_piece, NULL,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(value);
}

long output_width(void)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    guint64 columns = G_MAXINT;
    g_ascii_string_to_unsigned(text_or(g_getenv("COLUMNS"), ""), 10, 1, G_MAXINT, &columns, NULL);
    return (long)columns;
}

bool output_streams_meet(void)
{
    struct stat out;
    struct stat err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

void output_status_line(const char *text)
{
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col <= 10)
        size.ws_col = 80;
    g_autofree char *fitted = text_shorten(text, size.ws_col - 1);
    fprintf(stderr, "\r\033[K%s", fitted);
}

bool output_flush(void)
{
    if (fflush(stdout) != 0)
        return false;
    return !ferror(stdout);
}
