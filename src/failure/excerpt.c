#include "failure/excerpt.h"

#include "base/limits.h"
#include "base/text.h"
#include "failure/symptoms.h"

#define LINE_END_BYTES 4096L /* A long line keeps this much of each end. */
#define MOST_MIDDLE_LINES 64
#define CONTEXT_LINES 8

Excerpt *excerpt_new(void)
{
    Excerpt *excerpt = g_new(Excerpt, 1);
    *excerpt = (Excerpt){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(gint64))};
    return excerpt;
}

void excerpt_free(void *excerpt)
{
    g_string_free(((Excerpt *)excerpt)->text, TRUE);
    g_array_unref(((Excerpt *)excerpt)->numbers);
    g_free(excerpt);
}

void excerpt_clear(Excerpt *excerpt)
{
    g_string_truncate(excerpt->text, 0);
    excerpt->numbers->len = 0;
}

static void drop_middle(Excerpt *excerpt)
{
    char *start = excerpt->text->str;
    char *to = start;
    gint64 *numbers = (gint64 *)(void *)excerpt->numbers->data;
    guint kept = 0;
    int spare = MOST_MIDDLE_LINES;
    int context = 0;
    char *line = start;
    for (guint i = 0; i < excerpt->numbers->len; i++) {
        size_t length = (size_t)(strchr(line, '\n') - line) + 1;
        bool middle =
            line - start > LIMIT_BLOCK_BYTES / 4 && line - start < LIMIT_BLOCK_BYTES * 3 / 4;
        if (middle && spare > 0 &&
            (symptoms_hinted(line, length) || memmem(line, length, "RUN: at", 7)))
            context = CONTEXT_LINES;
        bool in_context = middle && context > 0 && spare > 0;
        if (in_context) {
            context--;
            spare--;
        }
        if (!middle || in_context) {
            to = (char *)memmove(to, line, length) + length;
            numbers[kept++] = numbers[i];
        }
        line += length;
    }
    g_string_truncate(excerpt->text, (gsize)(to - start));
    excerpt->numbers->len = kept;
}

void excerpt_add(Excerpt *excerpt, const char *text, gint64 number)
{
    if (excerpt->text->len > LIMIT_BLOCK_BYTES)
        drop_middle(excerpt);
    size_t length = strlen(text);
    if (length > 2 * LINE_END_BYTES) {
        g_string_append_len(excerpt->text, text, LINE_END_BYTES);
        g_string_append(excerpt->text, ELISION);
        text += length - LINE_END_BYTES;
    }
    g_string_append(excerpt->text, text);
    g_string_append_c(excerpt->text, '\n');
    g_array_append_val(excerpt->numbers, number);
}

static void add_line(const Line *line, void *excerpt)
{
    excerpt_add(excerpt, line->text, line->number);
}

Excerpt *excerpt_from_text(const char *text, size_t length)
{
    Excerpt *excerpt = excerpt_new();
    lines_each(text, length, add_line, excerpt);
    return excerpt;
}

void excerpt_each(const Excerpt *excerpt, LineHandler *handler, void *data)
{
    g_autofree char *copy = g_strdup(excerpt->text->str);
    char *text = copy;
    for (guint i = 0; i < excerpt->numbers->len; i++) {
        char *end = strchr(text, '\n');
        *end = '\0';
        handler(&(Line){.text = text,
                        .length = (size_t)(end - text),
                        .number = g_array_index(excerpt->numbers, gint64, i)},
                data);
        text = end + 1;
    }
}

gint64 excerpt_line_at(const Excerpt *excerpt, const char *position)
{
    guint index = 0;
    for (const char *at = excerpt->text->str; (at = memchr(at, '\n', (size_t)(position - at)));
         at++)
        index++;
    if (index >= excerpt->numbers->len)
        return 0;
    return g_array_index(excerpt->numbers, gint64, index);
}

/* Takes eight bytes at a step, because it runs over every block of a log. g_str_hash is too
 * slow and too narrow for that. */
guint64 excerpt_hash(const Excerpt *excerpt)
{
    guint64 hash = excerpt->text->len;
    for (gsize at = 0; at < excerpt->text->len; at += sizeof hash) {
        guint64 word = 0;
        memcpy(&word, excerpt->text->str + at, MIN(sizeof word, excerpt->text->len - at));
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return hash;
}
