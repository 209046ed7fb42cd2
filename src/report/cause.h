/* Says what went wrong as a person would, where a signature says it for comparing. Each function
 * returns one new line of text. */
#pragma once

#include "failure/failure.h"

/* As in "urDevicePartition returned ERROR_UNKNOWN". It has the numbers that the test printed. */
char *cause_words(const Failure *failure);

/* Adds the place: its line alone if the words or the test's name already tell the file. */
char *cause_with_place(const Failure *failure, const char *test);
