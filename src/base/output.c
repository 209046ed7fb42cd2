#include "base/output.h"

#include "base/text.h"

#include <stdlib.h>
#include <sys/ioctl.h>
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

void output_styled(FILE *stream, Style style, const char *text)
{
    g_autofree char *clean = text_printable(text);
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

void output_exactly(const char *text)
{
    if (isatty(STDOUT_FILENO))
        output_styled(stdout, STYLE_PLAIN, text);
    else
        fputs(text, stdout);
}

void output_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fputc('\n', stdout);
    json_decref(value);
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
