/* Turns bytes into clean lines, whatever service, terminal or web page they passed through. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Borrowed for the length of the callback. */
typedef struct {
    const char *text; /* without prefixes, colours and the space around it */
    size_t length;
    size_t indent;
    gint64 number;
    const char *job;   /* the prefix of `gh run view --log`, or NULL */
    const char *stamp; /* starts with YYYY-MM-DD, or NULL */
} Line;

typedef void LineHandler(const Line *line, void *data);

typedef struct {
    LineHandler *handler;
    void *data;
    GString *partial; /* a line that spans chunks */
    gint64 count;
    bool after_stamp;
    bool plain;    /* the line at hand has nothing to clean out */
    char job[256]; /* the latest one named */
} Lines;

void lines_init(Lines *lines, LineHandler *handler, void *data);
void lines_feed(Lines *lines, char *bytes, size_t length); /* overwrites bytes */
void lines_finish(Lines *lines);
void lines_each(const char *text, size_t length, LineHandler *handler, void *data);
