/* Notes are the one thing that every stage of a replay may write to. They take remarks for the
 * user and the rows of the table of CI against here, and every doubt, and put them into the result.
 */
#pragma once

#include "result/result.h"

typedef struct Notes Notes;

/* Passes a remark to the user at once. */
typedef void Announcer(const char *text, void *data);

/* The result must outlive the notes. With `exact`, every substitute is refused. */
Notes *notes_new(Result *result, bool exact, Announcer *announce, void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, g_free)

/* Tells the user now, and again in the result. A repeated remark is dropped. */
void notes_add(Notes *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `all` are the Tests for which the result has its tests, in order, and `current` those of them
 * that the stages are working on. Both are borrowed. */
void notes_focus(Notes *notes, const GPtrArray *all, const GPtrArray *current);

/* Records a way in which the run of a test, or for NULL of all current ones, may not be CI's. The
 * text follows "it passed, but". A pass counts only once a reproduction has had the same doubt, so
 * the text must not change between replays. A control's doubts are dropped. */
void notes_doubt(Notes *notes, const Test *test, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Records that the test would run more as in CI on that rung. */
void notes_offer_rung(Notes *notes, const Test *test, Rung rung);

/* Records the tests besides the task's own that a run's output shows failing. */
void notes_other_failures(Notes *notes, const char *output);

/* Sets a row of the table. A second call for the same row joins the values. */
void notes_compare(Notes *notes, Row row, const char *ci, const char *local, bool differs);

/* Adds a row that differs, for a setting with a name of its own such as `env.UR_L0_DEBUG`. */
void notes_setting_differs(Notes *notes, const char *name, const char *ci, const char *local);

bool notes_have_row(const Notes *notes, const char *name);

/* Takes over the remarks and rows of earlier work whose outcome is used again. */
void notes_repeat(Notes *notes, const Result *earlier);

/* Records a row that departs from CI by our choice. It is announced, or under --exact refused
 * with ERROR_UNANSWERED. */
bool notes_substitute(Notes *notes, Row row, const char *ci, const char *local, GError **error);
