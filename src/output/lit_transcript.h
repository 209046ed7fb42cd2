/* The transcript that lit prints of one test: its RUN lines, their output and how they ended. There
 * are three formats, from old and current versions of lit's own shell and from an external shell.
 */
#pragma once

#include "failure/excerpt.h"

typedef struct {
    char *text;    /* empty when the log has cut it off */
    gint64 number; /* its line in the test's file, or 0 */
} RunLine;

typedef struct {
    GPtrArray *ran;     /* the RunLines that started */
    GString *executed;  /* the programs that the last one started, */
    guint programs;     /* their number */
    Excerpt *output;    /* and what they printed */
    char *exit_code;    /* of the test */
    char *program_code; /* of a program other than FileCheck that failed in the last RUN line */
    char *ignored_code; /* of one that failed before that line checked what it printed */
    size_t judged_from; /* the offset of that check's output */
    gint64 timeout;     /* the seconds after which lit stopped the test */
} LitTranscript;

LitTranscript lit_transcript_read(const Excerpt *block);
void lit_transcript_clear(LitTranscript *transcript);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LitTranscript, lit_transcript_clear)

/* Returns NULL when no RUN line is known to have started. */
const RunLine *lit_transcript_last_line(const LitTranscript *transcript);

/* Whether the last RUN line ends in a check that runs however the programs before it ended, as in
 * `%t.out &> %t.txt ; FileCheck`. Only that check can fail the test. */
bool lit_transcript_ends_in_check(const LitTranscript *transcript);

/* Returns what the programs of all RUN lines printed, without lit's own lines. The output of any
 * other runner comes back whole. */
Excerpt *lit_transcript_printed(const char *text);
