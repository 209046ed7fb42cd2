/* Lets the lower layers talk to the user. cli installs the callbacks, and without them
 * nothing is said. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    void (*note)(const char *text);
    void (*progress)(const char *label, double done, double total); /* A NULL label ends it. */
    char *(*ask)(const char *question);                             /* This needs a terminal. */
} Ui;

void ui_install(const Ui *callbacks);
void ui_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Does the same unless this command has said it already, because a study replays many times. */
void ui_note_once(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Whether ui_note_once has said this. */
bool ui_has_said(const char *text);

/* The total is 0 when it is unknown. */
void ui_progress(const char *label, double done, double total);
void ui_progress_end(void);

bool ui_can_ask(void);

/* Returns the line that the user typed, or NULL when nobody can be asked. */
char *ui_ask(const char *question);
bool ui_confirm(const char *question);
