/* Handles strings and lists of strings. Throughout, a NULL GStrv is an empty one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Makes a borrowed, NULL-terminated list of the arguments. */
#define WORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

/* These take NULL as a value: equal to itself, and containing nothing. */
static inline bool text_equal(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    return *a == *b && strcmp(a, b) == 0;
}
bool text_has(const char *text, const char *part);
bool text_has_nocase(const char *text, const char *part);

const char *text_or(const char *text, const char *fallback);
const char *text_plural(gint64 count);

/* Points into text, just past prefix, or is NULL when text does not start with it.
 * It is inline because every line of a log meets it dozens of times. */
__attribute__((nonnull)) static inline const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* Points into path, past its last slash or backslash. */
const char *text_basename(const char *path);

/* These point into text: past its first newline or at its end, and at the start of the line that
 * holds a position in it. */
const char *text_next_line(const char *text);
const char *text_line_start(const char *text, const char *position);

/* How many bytes two texts share at their start, and at their end. */
size_t text_common_start(const char *a, const char *b);
size_t text_common_ending(const char *a, const char *b);

/* text_set copies the value and text_take owns it; both free the old one. */
void text_set(char **slot, const char *value);
void text_take(char **slot, char *value);
void text_set_if_unknown(char **slot, const char *value);

/* These return new strings. */
char *
text_printable(const char *text); /* It is valid UTF-8, with no controls but newline and tab. */
char *text_shorten(const char *text, long most_chars);
char *text_replace(const char *text, const char *from, const char *to);
char *text_first_line(const char *text);
char *text_last_lines(const char *text, int count);
char *text_duration(double seconds);
char *text_digest(const char *text); /* Its 16 hex digits name an entry of the cache. */

/* Returns the candidate that a mistyped word probably meant, or NULL. */
const char *text_closest(const char *word, char *const *candidates);

/* For sorting or searching an array of strings. */
int text_compare_items(const void *a, const void *b);

guint strv_count(char *const *list);
bool strv_has(char *const *list, const char *text);
bool strv_equal(char *const *a, char *const *b);
bool strv_matches(char *const *globs, const char *text);
void strv_take(GStrv *list, char *text);
void strv_add(GStrv *list, const char *text);
void strv_add_once(GStrv *list, const char *text);
void strv_addf(GStrv *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strv_extend(GStrv *list, char *const *more);
void strv_extend_once(GStrv *list, char *const *more);
void strv_remove(GStrv list, const char *text);
void strv_replace(GStrv *list, GStrv value); /* The list takes the value over. */
char *strv_join(const char *separator, char *const *list);
char *strv_in_words(char *const *list, const char *conjunction); /* "a, b and c" */

/* A map is ordered, and kept as a list of NAME=VALUE so that it is an environment too. */
const char *map_get(char *const *map, const char *name);
void map_set(GStrv *map, const char *name, const char *value);
void map_unset(GStrv *map, const char *name);
void map_merge(GStrv *map, char *const *entries);
char *entry_name(const char *entry);
const char *entry_value(const char *entry);

#define STRV_EACH(item, list) for (char *const *item = (list); (item) && *(item); (item)++)
#define ARRAY_EACH(type, item, array)                                                              \
    for (__typeof__(type) **item##_at = (type **)(array)->pdata, *item = NULL;                     \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at);   \
         item##_at++)
