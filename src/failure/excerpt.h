/* An excerpt is a bounded run of a log's lines, such as one test's output. It remembers the number
 * that each line had in the log. */
#pragma once

#include "lines/lines.h"

typedef struct {
    GString *text; /* Every line ends with a newline. */
    GArray *numbers;
} Excerpt;

Excerpt *excerpt_new(void);
Excerpt *excerpt_from_text(const char *text, size_t length); /* The lines are cleaned first. */
void excerpt_free(void *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpt, excerpt_free)

/* Past LIMIT_BLOCK_BYTES the middle goes, except lines that may name a fault. */
void excerpt_add(Excerpt *excerpt, const char *text, gint64 number);
void excerpt_clear(Excerpt *excerpt);
void excerpt_each(const Excerpt *excerpt, LineHandler *handler, void *data);

/* Returns the log's number for the line that holds this byte of the text. */
gint64 excerpt_line_at(const Excerpt *excerpt, const char *position);
guint64 excerpt_hash(const Excerpt *excerpt);
