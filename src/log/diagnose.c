#include "log/diagnose.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "log/signature.h"
#include "log/symptoms.h"

#define WINDOW_LINES 8
#define LONG_WINDOW_LINES 48
#define COMPLAINT_LINES 32
#define MOST_ALSO 32
#define MOST_TRIES 4096 /* of one row in one excerpt */

/* A symptom found in an excerpt. */
typedef struct {
    const char *line; /* where it starts, in the excerpt */
    char *window;     /* its first few lines, which match points into */
    Match match;
} Sighting;

static const char *next_line(const char *text)
{
    text = strchrnul(text, '\n');
    return *text ? text + 1 : text;
}

/* `^` and `$` must work on each line of a window. */
static const char *multiline(const Symptom *symptom)
{
    static const char *patterns[256];
    const char **pattern = &patterns[symptom - symptoms];
    if (!*pattern)
        *pattern = g_strconcat("(?m)", symptom->pattern, NULL);
    return *pattern;
}

static bool find(const Symptom *symptom, const char *text, Sighting *sighting)
{
    const char *hint = NULL;
    int window_lines = WINDOW_LINES;
    if (symptom->flags & SYMPTOM_LONG)
        window_lines = LONG_WINDOW_LINES;
    for (int tries = 0; *text && tries < MOST_TRIES && (hint = strstr(text, symptom->hint));
         tries++) {
        const char *newline = memrchr(text, '\n', (size_t)(hint - text));
        const char *line = newline ? newline + 1 : text;
        const char *end = text = next_line(hint);
        for (int i = 1; i < window_lines && *symptom->hint; i++)
            end = next_line(end);
        sighting->line = line;
        text_take(&sighting->window, g_strndup(line, (gsize)(end - line)));
        if (pattern_match(multiline(symptom), sighting->window, &sighting->match) &&
            sighting->match.spans[0][0] < (size_t)(text - line))
            return true;
    }
    return false;
}

static char *sign(const Symptom *symptom, const Sighting *sighting, char *const *frames)
{
    g_auto(GStrv) groups = NULL;
    for (int group = 1; group < MATCH_GROUPS; group++)
        if (match_has(&sighting->match, group))
            strv_take(&groups, match_group(&sighting->match, group));
    g_autofree char *detail = strv_join(" ", groups);
    return signature_make(symptom->kind, detail, symptom->flags & SYMPTOM_VERBATIM, frames);
}

static void set_message(Failure *failure, const char *text)
{
    /* Directories go first when space is short: the end of a line says more. */
    g_autofree char *brief = strlen(text) > LIMIT_MESSAGE_CHARS
                                 ? pattern_replace("(?:/[\\w.+-]+){2,}/", text, ".../")
                                 : g_strdup(text);
    text_take(&failure->message, text_shorten(g_strstrip(brief), LIMIT_MESSAGE_CHARS));
}

static void describe(const Symptom *symptom, const Sighting *sighting, Failure *failure)
{
    g_autoptr(GString) message = g_string_new_len(
        sighting->window, strchrnul(match_rest(&sighting->match), '\n') - sighting->window);
    if (!match_has(&sighting->match, 1) && failure->frames)
        g_string_assign(message, "Stack dump:");
    const char *stack = sighting->line;
    for (int i = 0; i < 3 && failure->frames && failure->frames[i]; i++) {
        const char *name =
            strstr(next_line(stack), text_or(strrchr(failure->frames[i], ':'), failure->frames[i]));
        if (!name)
            break;
        stack = (const char *)memrchr(stack, '\n', (size_t)(name - stack)) + 1;
        g_autofree char *line = text_first_line(stack);
        if (!strstr(message->str, line))
            g_string_append_printf(message, "\n%s", line);
    }
    set_message(failure, message->str);
    g_autofree char *first = text_first_line(sighting->window);
    if (!(symptom->flags & SYMPTOM_WEAK))
        text_take(&failure->place, pattern_capture("(?:^| )([^\\s:]+\\.\\w+:\\d+):", first));
    failure->kind = symptom->kind;
}

static void add_others(const char *text, Failure *failure)
{
    Sighting sighting = {0};
    for (const Symptom *symptom = symptoms; symptom->pattern; symptom++) {
        if (symptom->kind != failure->kind || !(symptom->flags & SYMPTOM_REPEATS))
            continue;
        const char *from = text;
        for (int count = 0; count < MOST_ALSO && find(symptom, from, &sighting);
             count++, from = next_line(sighting.line)) {
            g_autofree char *signature = sign(symptom, &sighting, NULL);
            bool catch_all = failure->kind == KIND_CHECK && !(symptom->flags & SYMPTOM_VERBATIM) &&
                             text_has(signature, "Expected");
            if (signature && !catch_all && !text_equal(signature, failure->signature))
                strv_add_once(&failure->also, signature);
        }
    }
    g_free(sighting.window);
}

static bool applies(const Symptom *symptom, Evidence evidence, const Failure *failure)
{
    if (evidence == EVIDENCE_PASSED)
        return symptom->flags & SYMPTOM_SILENT;
    if (evidence == EVIDENCE_FILECHECK)
        return (symptom->flags & SYMPTOM_FILECHECK) || symptom->kind == KIND_INFRASTRUCTURE;
    if (evidence == EVIDENCE_LOOSE)
        return !(symptom->flags & SYMPTOM_WEAK);
    /* Of a program that died, what it or FileCheck complained of first is not the cause. */
    bool survivable = symptom->kind == KIND_CHECK || symptom->kind == KIND_UNEXPECTED_PASS ||
                      (symptom->flags & SYMPTOM_WEAK);
    return !(survivable && failure_is_signal(failure->status));
}

static void describe_silence(const Excerpt *output, Failure *failure)
{
    if (!failure->status)
        return;
    failure->kind = failure_is_signal(failure->status) ? KIND_CRASH : KIND_CHECK;
    g_autofree char *last = text_last_lines(output->text->str, 3);
    g_autofree char *message =
        g_strdup_printf("%s\n%s", text_or(failure->message, failure->status), last);
    set_message(failure, message);
}

void diagnose_complaint(const char *output, Failure *failure)
{
    const Symptom *symptom = symptoms;
    while (!(symptom->flags & SYMPTOM_COMPLAINT))
        symptom++;
    g_autofree char *end = text_last_lines(output, COMPLAINT_LINES);
    Sighting sighting = {0};
    for (const char *from = end; find(symptom, from, &sighting); from = next_line(sighting.line)) {
        g_autofree char *signature = sign(symptom, &sighting, NULL);
        if (!signature_is_vague(signature))
            text_set(&failure->complaint,
                     text_equal(signature, failure->signature) ? NULL : signature);
    }
    g_free(sighting.window);
}

bool diagnose(const Excerpt *output, size_t offset, Evidence evidence, Failure *failure)
{
    const char *text = output->text->str + offset;
    Sighting sighting = {0};
    const Symptom *symptom = symptoms;
    while (symptom->pattern &&
           !(applies(symptom, evidence, failure) && find(symptom, text, &sighting)))
        symptom++;

    if (symptom->pattern) {
        if (symptom->flags & SYMPTOM_FRAMES)
            strv_replace(&failure->frames, signature_frames(sighting.line));
        text_take(&failure->signature, sign(symptom, &sighting, failure->frames));
        describe(symptom, &sighting, failure);
        failure->line = excerpt_line_at(output, sighting.line);
        if (symptom->flags & SYMPTOM_REPEATS)
            add_others(text, failure);
        if (symptom->flags & SYMPTOM_COMPLAINT)
            diagnose_complaint(text, failure);
    } else if (evidence == EVIDENCE_TEST || evidence == EVIDENCE_FILECHECK) {
        describe_silence(output, failure);
    }
    g_free(sighting.window);
    return symptom->pattern;
}
