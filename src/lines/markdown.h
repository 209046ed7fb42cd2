/* This module takes off the Markdown that people put around a tool's lines, and undoes what
 * rendering it does to them. It leaves alone what a tool may have printed itself. */
#pragma once

#include "lines/lines.h"

typedef struct {
    LineHandler *handler;
    void *data;
    bool in_output; /* A test's output is open. */
    bool after_blank;
    bool in_span; /* A backtick has opened code that runs over several lines. */
} MarkdownReader;

/* Hands the line to the reader's handler. A fence that shares the line gets one of its own. */
void markdown_feed(MarkdownReader *reader, const Line *line);
