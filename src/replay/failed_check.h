/* What an edit of a test did to the check that failed in it. It goes by the texts alone. */
#pragma once

#include "failure/failure.h"

/* One file in two versions. A version that lacks the file has "". */
typedef struct {
    char *path;
    char *before, *after;
} EditedFile;
void edited_file_free(void *data);

/* Returns the words by which the edit keeps a failure from counting, such as `|| true`, or NULL. */
char *edit_new_silencer(const EditedFile *file);

/* Whether the edit takes code or checks away, or returns early, rather than mending anything. */
bool edit_only_deletes(const EditedFile *file);
bool edit_checks_less(const EditedFile *file);

typedef enum {
    CHECK_NOT_FOUND, /* the old text has no check on that line */
    CHECK_REMOVED,
    CHECK_EMPTIED, /* it names nothing that it named before */
    CHECK_KEPT,
} CheckFate;

/* Follows the check on a line of the old text. If it is kept, *planted gets the new text with that
 * check made to fail, unless no sound run would reach it. */
CheckFate failed_check_follow(const EditedFile *file, gint64 line, char **planted);
