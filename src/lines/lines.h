/* Turns bytes into clean lines, whatever service, terminal or web page they passed
 * through. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A handler borrows the line for the length of its call. */
typedef struct {
    const char *text; /* without time stamp, colours or space around it */
    size_t length;
    size_t indent;
    gint64 number;
    const char *job;   /* as `gh run view --log` named it, or NULL */
    const char *stamp; /* starts with YYYY-MM-DD, or is NULL */
} Line;

typedef void LineHandler(const Line *line, void *data);

typedef struct {
    LineHandler *handler;
    void *data;
    GString *partial; /* a line that spans chunks */
    gint64 count;
    bool after_stamp;
    char job[256]; /* the latest that a line named */
} Lines;

void lines_init(Lines *lines, LineHandler *handler, void *data);

/* The bytes are overwritten. */
void lines_feed(Lines *lines, char *bytes, size_t length);

/* Hands over the last line, and frees what lines_init allocated. */
void lines_finish(Lines *lines);

/* Does all three for a text that is in memory. */
void lines_each(const char *text, size_t length, LineHandler *handler, void *data);
