/* Prints text on standard output, broken into lines that fit the terminal. */
#pragma once

#include "base/output.h"

/* Returns how many columns a text takes. */
long paragraph_width(const char *text);

/* Returns at least one line. Only a path, which must stay whole to be pasted, may be wider than
 * the room. */
GStrv paragraph_lines(const char *text, long room);

/* The lead goes before the first line, and the others are indented as far. */
void paragraph_print(const char *lead, Style style, const char *text);

/* These lead with a word that stands out, and with the name of a fact. */
void paragraph_headline(Style style, const char *word, const char *text);
void paragraph_fact(const char *name, const char *text);

/* Prints what a test printed, if anything. */
void paragraph_quote(const char *indent, const char *text);
