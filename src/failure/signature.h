/* A signature is what stays of a failure's words when all that varies between runs and machines is
 * gone. It reads "KIND: WORDS @ FRAME < FRAME". */
#pragma once

#include "failure/failure.h"

/* Returns NULL when there are neither words nor frames. Source text keeps its numbers. */
char *signature_make(Kind kind, const char *detail, bool is_source, char *const *frames);

/* The parts of a signature; NULL for NULL, and for a part that it lacks. */
char *signature_words(const char *signature);
GStrv signature_top_frames(const char *signature);

/* Returns the words that a signature would keep of one line of output. */
char *signature_words_of_line(const char *line);

/* The same for a label that a test gave to a part of its work, whose numbers stay. */
char *signature_words_of_label(const char *label);

/* Whether such words have something like "stage 2" or "test 14". */
bool signature_words_number_a_stage(const char *words);

/* Whether the digits that a text starts with could be a process id, and not a size. In a sandbox,
 * every run has the same ids, so a second run does not show that they vary. */
bool signature_may_be_process_id(const char *digits);

/* Whether two such texts are the same, where one may name a device in a form that is not known. */
bool signature_words_agree(const char *a, const char *b);
bool signature_words_among(char *const *list, const char *words);

/* Returns the named frames, plumbing aside, of the first stack trace in text. */
GStrv signature_frames(const char *text);
