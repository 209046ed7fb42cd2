/* What a test says in its own words: complaints, progress, last words, and notices that it
 * skipped its work. No tool's format marks these, so any of them may turn out to be harmless. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

#define MOST_SKIP_NOTICES 8

/* Adds to the failure the complaints in the last lines of some output, but for its signature. */
void complaints_read(const char *output, Fault *fault);

/* Sets the failure's last words from all that the test printed. */
void complaints_read_last_words(const char *output, Fault *fault);

#define PROGRESS_LINES 8

/* Sets the failure's progress from all that one test or case printed. It is called after
 * `diagnose`, with what that returned. */
void complaints_read_progress(const Excerpt *output, bool has_report, Fault *fault);

/* Sets the failure's skips: the notices that a pass may print too without casting doubt. */
void complaints_read_skips(const char *output, Fault *fault);

/* Returns the lines in which a test that passed says that it skipped something, as words of a
 * signature. To end with the words that something is not supported is to say so too. */
GStrv complaints_skip_notices(const char *output);

/* Whether a line reads as the logging of a library or a driver. */
bool complaint_is_chatter(const char *line);

/* Whether the words say only that something failed. */
bool complaint_is_vague(const char *words);

/* Whether they read as a test's own finding. A library's chatter says "error", but not this. */
bool complaint_is_finding(const char *words);
