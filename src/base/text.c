#include "base/text.h"

bool text_has(const char *text, const char *part)
{
    return text && strstr(text, part);
}

bool text_has_nocase(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

const char *text_or(const char *text, const char *fallback)
{
    if (!text)
        return fallback;
    return text;
}

const char *text_plural(gint64 count)
{
    if (count == 1)
        return "";
    return "s";
}

const char *text_basename(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

void text_take(char **slot, char *value)
{
    g_free(*slot);
    *slot = value;
}

void text_set(char **slot, const char *value)
{
    text_take(slot, g_strdup(value));
}

const char *text_next_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    if (*end)
        return end + 1;
    return end;
}

const char *text_line_start(const char *text, const char *position)
{
    const char *newline = memrchr(text, '\n', (size_t)(position - text));
    if (newline)
        return newline + 1;
    return text;
}

size_t text_common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

size_t text_common_ending(const char *a, const char *b)
{
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    size_t length = 0;
    while (length < MIN(a_length, b_length) && a[a_length - length - 1] == b[b_length - length - 1])
        length++;
    return length;
}

void text_set_if_unknown(char **slot, const char *value)
{
    if (!*slot)
        *slot = g_strdup(value);
}

static bool is_harmful(gunichar c)
{
    bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    bool not_in_xml = c == 0xFFFE || c == 0xFFFF;
    return (g_unichar_iscntrl(c) && c != '\n' && c != '\t') || reorders_text || not_in_xml;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (is_harmful(c))
            c = 0xFFFD;
        g_string_append_unichar(clean, c);
    }
    return g_string_free(clean, FALSE);
}

char *text_shorten(const char *text, long most_chars)
{
    g_autofree char *clean = text_printable(text);
    if (g_utf8_strlen(clean, -1) <= most_chars)
        return g_steal_pointer(&clean);
    *g_utf8_offset_to_pointer(clean, most_chars - 3) = '\0';
    return g_strconcat(clean, "...", NULL);
}

char *text_replace(const char *text, const char *from, const char *to)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, from, to, 0);
    return g_string_free(copy, FALSE);
}

char *text_first_line(const char *text)
{
    return g_strstrip(g_strndup(text, strcspn(text, "\n")));
}

char *text_last_lines(const char *text, int count)
{
    const char *start = text + strlen(text);
    while (start > text && g_ascii_isspace(start[-1]))
        start--;
    while (start > text && (start[-1] != '\n' || --count > 0))
        start--;
    return g_strchomp(g_strdup(start));
}

char *text_duration(double seconds)
{
    long whole = (long)(seconds + 0.5);
    if (seconds < 10)
        return g_strdup_printf("%.1f s", seconds);
    if (whole < 120)
        return g_strdup_printf("%ld s", whole);
    if (whole < 7200)
        return g_strdup_printf("%ld min", (whole + 30) / 60);
    return g_strdup_printf("%.1f h", seconds / 3600);
}

char *text_digest(const char *text)
{
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[16] = '\0';
    return digest;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t width = strlen(b);
    g_autofree size_t *row = g_new0(size_t, width + 1);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

const char *text_closest(const char *word, char *const *candidates)
{
    const char *closest = NULL;
    /* A short word is close to too many others, so it may differ by only one letter. */
    size_t least = 3;
    if (strlen(word) < 4)
        least = 2;
    STRV_EACH (candidate, candidates) {
        size_t distance = edit_distance(word, *candidate);
        if (distance < least) {
            least = distance;
            closest = *candidate;
        }
    }
    return closest;
}

guint strv_count(char *const *list)
{
    if (!list)
        return 0;
    return g_strv_length((char **)list);
}

bool strv_has(char *const *list, const char *text)
{
    return list && text && g_strv_contains((const char *const *)list, text);
}

bool strv_equal(char *const *a, char *const *b)
{
    return strv_count(a) == strv_count(b) &&
           (!a || !b || g_strv_equal((const char *const *)a, (const char *const *)b));
}

bool strv_matches(char *const *globs, const char *text)
{
    STRV_EACH (glob, globs)
        if (text && g_pattern_match_simple(*glob, text))
            return true;
    return false;
}

void strv_take(GStrv *list, char *text)
{
    guint count = strv_count(*list);
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
}

void strv_add(GStrv *list, const char *text)
{
    strv_take(list, g_strdup(text));
}

void strv_add_once(GStrv *list, const char *text)
{
    if (!strv_has(*list, text))
        strv_add(list, text);
}

void strv_addf(GStrv *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strv_take(list, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void strv_extend(GStrv *list, char *const *more)
{
    STRV_EACH (text, more)
        strv_add(list, *text);
}

void strv_extend_once(GStrv *list, char *const *more)
{
    STRV_EACH (text, more)
        strv_add_once(list, *text);
}

int text_compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_remove(GStrv list, const char *text)
{
    if (!list)
        return;
    char **kept = list;
    for (; *list; list++) {
        if (text_equal(*list, text))
            g_free(*list);
        else
            *kept++ = *list;
    }
    *kept = NULL;
}

void strv_replace(GStrv *list, GStrv value)
{
    g_strfreev(*list);
    *list = value;
}

char *strv_join(const char *separator, char *const *list)
{
    if (!list)
        return g_strdup("");
    return g_strjoinv(separator, (char **)list);
}

char *strv_in_words(char *const *list, const char *conjunction)
{
    GString *text = g_string_new(NULL);
    STRV_EACH (word, list) {
        if (word != list)
            g_string_append(text, word[1] ? ", " : conjunction);
        g_string_append(text, *word);
    }
    return g_string_free(text, FALSE);
}

const char *map_get(char *const *map, const char *name)
{
    return g_environ_getenv((char **)map, name);
}

void map_set(GStrv *map, const char *name, const char *value)
{
    *map = g_environ_setenv(*map, name, value, TRUE);
}

void map_unset(GStrv *map, const char *name)
{
    *map = g_environ_unsetenv(*map, name);
}

void map_merge(GStrv *map, char *const *entries)
{
    STRV_EACH (entry, entries) {
        g_autofree char *name = entry_name(*entry);
        map_set(map, name, entry_value(*entry));
    }
}

char *entry_name(const char *entry)
{
    return g_strndup(entry, strcspn(entry, "="));
}

const char *entry_value(const char *entry)
{
    const char *equals = strchr(entry, '=');
    if (!equals)
        return "";
    return equals + 1;
}
