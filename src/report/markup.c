#include "report/markup.h"

#include "base/pattern.h"

void markup_add(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    /* XML forbids these characters even as references. */
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    g_autofree char *allowed =
        pattern_replace("&#x[0-9a-f]{1,2};|\\xEF\\xBF[\\xBE\\xBF]", valid, "\xEF\xBF\xBD");
    g_string_append(out, allowed);
}
