/* This is the one module that prints. It makes text printable first, so that a log cannot drive the
 * terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_MAGENTA
} Style;

void output(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);
void output_styled(FILE *stream, Style style, const char *text);

/* Writes the value to standard output, and consumes it. */
void output_json(json_t *value);

/* Writes to standard output a text whose every byte matters, such as a patch. Only a terminal gets
 * it made printable. */
void output_exactly(const char *text);

/* Rewrites the last line of a terminal on standard error; "" clears it. */
void output_status_line(const char *text);

/* Returns false when standard output could not be written. */
bool output_flush(void);
