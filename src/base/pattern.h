/* Matches PCRE2 patterns against bytes. A pattern must be a string constant, because it
 * is compiled once and then found again by its address. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MATCH_GROUPS 10

typedef struct {
    const char *subject; /* borrowed */
    size_t spans[MATCH_GROUPS][2];
} Match;

/* A NULL text matches nothing. match may be NULL. */
bool pattern_match(const char *pattern, const char *text, Match *match);
bool pattern_match_any(const char *pattern, char *const *texts);

/* For a pattern that refuses a text. It is true also when the search hit a limit before it
 * had an answer. */
bool pattern_may_match(const char *pattern, const char *text);

/* These return new strings, or NULL for a group that took no part. pattern_capture gives group 1.
 */
char *match_group(const Match *match, int group);
char *pattern_capture(const char *pattern, const char *text);
char *pattern_replace(const char *pattern, const char *text, const char *replacement);

/* Returns that group of each match, in a list that is never NULL. No match may be empty. */
GStrv pattern_all(const char *pattern, const char *text, int group);

bool match_has(const Match *match, int group);
gint64 match_number(const Match *match, int group);

/* Points into the subject, just past the match. */
const char *match_rest(const Match *match);
