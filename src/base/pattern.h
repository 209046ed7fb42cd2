/* PCRE2 over bytes. A pattern must be a string constant: it is compiled once, by its address. */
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

/* For a pattern that refuses a text: true also when the search hit a limit before its answer. */
bool pattern_may_match(const char *pattern, const char *text);

/* These return new strings; NULL for a group that took no part. */
char *match_group(const Match *match, int group);
char *pattern_capture(const char *pattern, const char *text); /* group 1 */
char *pattern_replace(const char *pattern, const char *text, const char *replacement);

bool match_has(const Match *match, int group);
gint64 match_number(const Match *match, int group);
const char *match_rest(const Match *match); /* the subject after the match */
