/* The one module that prints. It makes text harmless first, so that a log can drive neither the
 * terminal nor, with a workflow command, GitHub's runner. */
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
void output_json_error(const char *code, const GError *error);

/* Returns JSON, or what yaml_dump made, with the same meaning but no workflow command. */
char *output_escape_quoted(const char *text);

/* Writes what yaml_dump made to standard output. */
void output_yaml(const char *text);

/* Writes a patch to standard output, byte for byte unless that is a terminal. */
void output_patch(const char *patch);

/* Returns the columns of standard output's terminal, or else $COLUMNS, or else no real limit. */
long output_width(void);

/* Whether standard error goes where standard output does, so that one reader sees both. */
bool output_streams_meet(void);

/* Rewrites the last line of a terminal on standard error; "" clears it. */
void output_status_line(const char *text);

/* Returns false when standard output could not be written. */
bool output_flush(void);
