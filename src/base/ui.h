/* How the lower layers talk to the user. cli installs the callbacks; without them all is silent. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    void (*note)(const char *text);
    void (*progress)(const char *label, double done, double total); /* NULL label: finished */
    char *(*ask)(const char *question);                             /* not set without a terminal */
} Ui;

void ui_install(const Ui *callbacks);
void ui_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, unless this command has said it already: a study replays many times. */
void ui_note_once(const char *format, ...) G_GNUC_PRINTF(1, 2);

void ui_progress(const char *label, double done, double total); /* total 0: unknown */
void ui_progress_end(void);

bool ui_can_ask(void);

/* The line that the user typed, or NULL when nobody can be asked. */
char *ui_ask(const char *question);
bool ui_confirm(const char *question);
