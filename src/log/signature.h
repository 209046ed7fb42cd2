/* A signature is what stays of a failure's words when all that varies between runs and machines is
 * gone. It reads "KIND: WORDS @ FRAME < FRAME". Saved recipes hold signatures, so the rules here
 * must keep giving the same text. */
#pragma once

#include "log/failure.h"

/* Returns NULL when there are neither words nor frames. Source text keeps its numbers. */
char *signature_make(Kind kind, const char *detail, bool is_source, char *const *frames);

/* These take a signature apart. They return NULL for NULL, and for a part that it lacks. */
char *signature_words(const char *signature);
GStrv signature_top_frames(const char *signature);

/* Returns the words that a signature would keep of one line of output. */
char *signature_words_of_line(const char *line);

/* Returns the named frames, plumbing aside, of the first stack trace in text. */
GStrv signature_frames(const char *text);

/* Returns a Unified Runtime case name with `*` for its platform and device, which differ elsewhere.
 */
char *signature_without_device(const char *text);
