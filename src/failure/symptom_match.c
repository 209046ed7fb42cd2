#include "failure/symptom_match.h"

#include "base/text.h"
#include "failure/signature.h"

#define WINDOW_LINES 8
#define LONG_WINDOW_LINES 48
#define MOST_TRIES 4096 /* This bounds the search for one row in one output. */
#define MOST_ROWS 512
#define FRAMES_SHOWN 3

void symptom_match_clear(SymptomMatch *sighting)
{
    g_clear_pointer(&sighting->window, g_free);
}

/* `^` and `$` must work on each line of a window. */
static const char *multiline(const Symptom *symptom)
{
    static const char *patterns[MOST_ROWS];
    const char **pattern = &patterns[symptom - symptoms];
    if (!*pattern)
        *pattern = g_strconcat("(?m)", symptom->pattern, NULL);
    return *pattern;
}

static int window_lines(const Symptom *symptom)
{
    /* A row without a hint is tried on every line. */
    if (!*symptom->hint)
        return 1;
    if (symptom->flags & SYMPTOM_LONG)
        return LONG_WINDOW_LINES;
    return WINDOW_LINES;
}

static bool matches_at(const char *line, SymptomMatch *sighting)
{
    const char *end = line;
    for (int i = 0; i < window_lines(sighting->symptom); i++)
        end = text_next_line(end);
    sighting->line = line;
    text_take(&sighting->window, g_strndup(line, (gsize)(end - line)));
    if (!pattern_match(multiline(sighting->symptom), sighting->window, &sighting->match))
        return false;
    size_t first_line_length = (size_t)(text_next_line(line) - line);
    return sighting->match.spans[0][0] < first_line_length;
}

bool symptom_match_find(const Symptom *symptom, const char *text, SymptomMatch *sighting)
{
    sighting->symptom = symptom;
    for (int tries = 0; *text && tries < MOST_TRIES; tries++) {
        const char *hint = strstr(text, symptom->hint);
        if (!hint)
            return false;
        if (matches_at(text_line_start(text, hint), sighting))
            return true;
        text = text_next_line(hint);
    }
    return false;
}

char *symptom_match_signature(const SymptomMatch *sighting, char *const *frames)
{
    const Symptom *symptom = sighting->symptom;
    g_auto(GStrv) groups = NULL;
    for (int group = 1; group < MATCH_GROUPS; group++)
        if (match_has(&sighting->match, group))
            strv_take(&groups, match_group(&sighting->match, group));
    g_autofree char *detail = strv_join(" ", groups);
    return signature_make(symptom->kind, detail, symptom->flags & SYMPTOM_VERBATIM, frames);
}

char *symptom_match_message(const SymptomMatch *sighting, char *const *frames)
{
    const char *end = strchrnul(match_rest(&sighting->match), '\n');
    GString *message = g_string_new_len(sighting->window, end - sighting->window);
    if (frames && !match_has(&sighting->match, 1))
        g_string_assign(message, "Stack dump:");

    const char *line = sighting->line;
    for (guint i = 0; frames && frames[i] && i < FRAMES_SHOWN; i++) {
        const char *unqualified = text_or(strrchr(frames[i], ':'), frames[i]);
        const char *mention = strstr(text_next_line(line), unqualified);
        if (!mention)
            break;
        line = text_line_start(line, mention);
        g_autofree char *frame = text_first_line(line);
        if (!strstr(message->str, frame))
            g_string_append_printf(message, "\n%s", frame);
    }
    return g_string_free(message, FALSE);
}
