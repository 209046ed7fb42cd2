/* Reads the text that a googletest binary prints, alone or inside another runner's output. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

typedef struct {
    GPtrArray *failures; /* Each is named Suite.Case. */
    GPtrArray *passed;   /* These are the names of the cases that passed. */
    GString *running;    /* This case has started. It is empty between cases. */
    gint64 started_line;
    Excerpt *output;
    Excerpt *stray;     /* This is the latest failure outside any case. */
    bool died_silently; /* The last failed case never ended, and nothing said why. */
    bool pasted;        /* A person may have left out lines, such as the one that ends a case. */
} GtestReader;

GtestReader *gtest_reader_new(void);
void gtest_reader_free(GtestReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GtestReader, gtest_reader_free)

/* True when the line was googletest's, or the output of a running case. */
bool gtest_feed(GtestReader *reader, const Line *line);

/* A case that is still running has crashed, with a status that may be unknown (NULL). */
void gtest_finish(GtestReader *reader, const char *status);

GtestReader *gtest_read(const Excerpt *output, const char *status);
