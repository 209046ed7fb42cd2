/* FileCheck's report, which hides a program's output and quotes the test's source. */
#pragma once

#include "failure/excerpt.h"
#include "failure/filecheck_words.h"

/* Returns the output with each report replaced by as much of its input as it dumped. */
Excerpt *filecheck_unquote(const Excerpt *output);

/* Returns FileCheck's whole input if that was only a line or two, and otherwise NULL. So little
 * input often says why the program stopped early. */
char *filecheck_short_input(const Excerpt *output);
