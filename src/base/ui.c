#include "base/ui.h"

#include "base/pattern.h"

static Ui ui;
static GHashTable *said;

void ui_install(const Ui *callbacks)
{
    ui = *callbacks;
}

void ui_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (ui.note)
        ui.note(text);
}

void ui_note_once(const char *format, ...)
{

    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_hash_table_contains(said, text))
        ui_note("%s", text);
    g_hash_table_add(said, text);
}

bool ui_has_said(const char *text)
{
    return said && g_hash_table_contains(said, text);
}

void ui_progress(const char *label, double done, double total)
{
    if (ui.progress)
        ui.progress(label, done, total);
}

void ui_progress_end(void)
{
    ui_progress(NULL, 0, 0);
}

bool ui_can_ask(void)
{
    return ui.ask;
}

char *ui_ask(const char *question)
{
    if (!ui.ask)
        return NULL;
    return ui.ask(question);
}

bool ui_confirm(const char *question)
{
    g_autofree char *prompt = g_strconcat(question, " [y/N] ", NULL);
    g_autofree char *answer = ui_ask(prompt);
    return pattern_match("(?i)^y(es)?$", answer, NULL);
}
