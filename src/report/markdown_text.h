/* Writes GitHub's Markdown in such a way that any text, even a stranger's, stays text: it
 * cannot become markup, a link or a mention. */
#pragma once

#include <glib.h>

/* These add a part of a line. */
void markdown_code(GString *out, const char *text);
void markdown_words(GString *out, const char *text);

/* Adds a link if the URL is on the configured GitHub server, and otherwise the URL as code. */
void markdown_link(GString *out, const char *label, const char *url);

/* Adds the next cell of a table's row, with the bar that ends it. */
void markdown_cell(GString *out, const char *text);

/* Adds an item of a list, unless the value is NULL. */
void markdown_item(GString *out, const char *label, const char *value);

/* These add a whole paragraph. */
void markdown_sentence(GString *out, const char *text);
void markdown_block(GString *out, const char *language, const char *text);

/* Leaves out the middle of a text that has more than `room` bytes, and says so. It cuts between
 * lines, and closes the block or <details> that it cut. */
void markdown_shorten(GString *text, gsize room);
