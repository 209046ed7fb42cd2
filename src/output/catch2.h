/* Reads the text that the console reporter of Catch2, version 2 or 3, prints. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

/* Where the reader is in the heading that Catch2 prints above a case's failed assertions. */
typedef enum {
    CATCH2_OUTSIDE,
    CATCH2_NAME,
    CATCH2_SECTIONS,
    CATCH2_LOCATION,
} Catch2Heading;

typedef struct {
    GPtrArray *failures; /* The reader owns these. Each is a case whose binary has ended. */
    GPtrArray *pending;  /* These cases have ended, and the summary may yet excuse them. */
    char *program;       /* This is the binary that is running, if the text has named it. */
    bool running;
    bool case_failed; /* A case of the running binary has failed. */
    Excerpt *output;  /* This is what the binary has printed since its latest assertion. */

    Catch2Heading heading;
    size_t heading_indent, heading_lines;
    GString *name, *sections;
    size_t name_line_width;

    char *test;       /* This is the case that the latest heading named. */
    Failure *failure; /* It gathers the failed assertions of that case. */
    Excerpt *assertion;
} Catch2Reader;

Catch2Reader *catch2_reader_new(void);
void catch2_reader_free(Catch2Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catch2Reader, catch2_reader_free)

/* Says that a binary starts, for a caller that knows it. The program may be NULL. */
void catch2_start(Catch2Reader *reader, const char *program);

/* Returns true when the line was part of a failed assertion, ended a heading, or was a summary. */
bool catch2_feed(Catch2Reader *reader, const Line *line);

/* Ends the case that is being read, and the binary. */
void catch2_finish(Catch2Reader *reader);

/* Ends the binary with a status in the form of Failure.status, which is NULL for success. Catch2
 * may be built to leave signals alone, and then names no case that crashes or hangs. A status that
 * no case explains therefore becomes a failure of the whole binary. */
void catch2_exited(Catch2Reader *reader, const char *status, gint64 line);

/* Reads all that some binaries printed inside another runner's test. */
Catch2Reader *catch2_read(const Excerpt *output);

/* Returns the failure that one failed assertion shows, or NULL if the message is not one. */
Failure *catch2_read_message(const char *message);

/* Whether a text has a summary in which cases failed, but only those that are allowed to. */
bool catch2_summary_excuses(const char *text);

/* Whether a failure is of a whole binary, and not of one case in it. */
bool catch2_is_whole_binary(const Test *test);

/* Whether two names are the same but for the spaces and hyphens that wrapping a line changes. */
bool catch2_same_name(const char *a, const char *b);
