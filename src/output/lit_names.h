/* Finds the names of lit's tests among the markup and remarks that people put around them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LONGEST_LINE_OF_NAMES 8192

/* A bullet, a number, a check box, a table's cell, emphasis and a code span. */
#define ITEM_MARKS "(?:(?:[-*+]|\\xE2\\x80\\xA2|\\d+[.)]|\\[[ xX]\\]) +|[`*|[\"'] *|<\\w+>)"

GStrv lit_names_in(const char *text);

/* Where a name is expected, its suite may be any words that are not clearly a remark. */
GStrv lit_names_in_item(const char *text);

/* Whether nothing but markup stands before a name. */
bool lit_name_starts_item(const char *text);
