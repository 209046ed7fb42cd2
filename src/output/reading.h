/* Reads a text in one pass and bounded memory, with a Reader for each tool that may have printed
 * in it. CI's log and local runs both come through here. */
#pragma once

#include "failure/excerpt.h"
#include "output/passes.h"

#define MOST_READERS 32
#define LAST_LINES 10

typedef enum {
    READER_WAITS,   /* for something of its own to begin */
    READER_IS_OPEN, /* Any line may continue what it is reading. */
    READER_IN_TEST, /* The same, and that is a test's output, which may say anything. */
} ReaderMode;

/* A line goes to the readers in their order, turn by turn, until one takes it. */
typedef enum {
    FEED_BLOCK, /* only while the reader is open: what is inside its block is only text */
    FEED_LINE,
    FEED_FAULT, /* only a line that holds the hint of a symptom */
    FEED_COUNT,
} FeedTurn;

typedef enum { END_OF_OUTPUT, END_OF_STEP, END_OF_TEXT, END_COUNT } Boundary;

/* Any member may be left out. Without `start`, a reader's state is its context. */
typedef struct {
    /* A job's log may have millions of lines. While all readers wait, FEED_LINE therefore brings
     * only those that start or end with one of these bytes. */
    const char *first_bytes, *last_bytes;
    void *(*start)(void *context); /* A tool's context is the Reading. */
    void (*free)(void *state);
    bool (*feed[FEED_COUNT])(void *state, const Line *line); /* true takes the line */
    ReaderMode (*mode)(const void *state);
    void (*end[END_COUNT])(void *state);

    /* For a tool whose binaries also run inside the tests of lit or ctest. */
    void (*read_cases)(const Excerpt *output, Fault *fault);
    Failure *(*read_message)(const char *message); /* a saved one; NULL unless it is the tool's */
    const char *seed_mark;                         /* what it prints before its random seed */
    const char *seed_variable;                     /* that gives it the seed again */
} Reader;

typedef guint32 ReaderSet; /* a bit for each row of a Reading */

/* What the readers have found, and all that they know of each other. */
typedef struct {
    GPtrArray *failures;
    bool too_many_failures;
    Passes *passes;
    GStrv passed;       /* once it has finished */
    Excerpt *unclaimed; /* this step's lines that no reader took, where they may name a fault */
    gint64 lines_with_text;

    bool pasted;         /* No CI runner's markup has shown, so a person may have edited it. */
    bool is_routine;     /* Even so, the line at hand is a machine's. */
    bool testing;        /* Tests have begun to print. */
    bool summarised;     /* lit has printed its closing lines. */
    bool step_explained; /* by a failure, new or not */
    bool under_ninja, configure_failed;
    bool ran_cases;    /* googletest has printed in this step, */
    char *program;     /* and this is its binary, if a command has named one. */
    gint64 time_limit; /* the seconds that the step's script gives each binary, or 0 */

    /* The latest command that ran tests, counted from 1, and what its tools have said of it. */
    gint64 step, seconds;
    char *failed_target;
    GStrv seed_variables;

    /* Private to reading.c. */
    struct {
        const Reader *reader;
        void *state;
    } rows[MOST_READERS];
    ReaderSet feeds[FEED_COUNT], by_first_byte[256], by_last_byte[256], open, in_test;
    guint row_count;
    int context_left;
    char last_lines[LAST_LINES][240]; /* a ring */
    guint64 last_count;
    GHashTable *seen_blocks, *seen_failures, *by_name;
} Reading;

/* Reads all that some tools printed. */
Reading *reading_of_output(const char *text);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* The same piece by piece, for a caller with readers of its own. Adding one lends its state. */
Reading *reading_new(void);
void *reading_add_reader(Reading *reading, const Reader *reader, void *context);
void reading_add_tools(Reading *reading);
void reading_feed(const Line *line, void *data); /* a LineHandler; data is the Reading */
void reading_end(Reading *reading, Boundary boundary);
void reading_finish(Reading *reading, bool may_have_failed);

/* Returns the latest lines of this step that no reader took. */
GStrv reading_last_lines(const Reading *reading);

/* Adds the failure that the unclaimed lines show. Returns false when they show none. */
bool reading_blame_unclaimed(Reading *reading);

/* Takes the failure over, and drops it if it is there already. */
void reading_add(Reading *reading, Failure *failure);
void reading_retract(Reading *reading, const char *test, gint64 since_line);
Failure *reading_find(const Reading *reading, const char *test);
void reading_add_name(Reading *reading, const char *name); /* another for the latest failure */

/* The same for a failure out of a list, whose order is not that in which the tests ran. */
void reading_add_listed(Reading *reading, Failure *failure);

/* Whether the test has printed just this before, so that it need not be diagnosed again. */
bool reading_repeats(Reading *reading, const char *test, const Excerpt *output);

/* Whether a failure is only a name, such as a summary gives. */
bool failure_is_bare(const Failure *failure);

/* These ask every tool; see Reader. */
void tools_read_cases(const Excerpt *output, Fault *fault);
void tools_read_seeds(Reading *reading, const char *output, Test *test);
Failure *tools_read_message(const char *message);

/* Returns the number after the last such mark in the text, or 0. */
gint64 seed_after(const char *mark, const char *text);
