#include "log/noise.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/case_name.h"
#include "log/diagnose.h"
#include "log/lit_transcript.h"
#include "log/signature.h"

#define MOST_CHATTER_LINES 20000
#define MOST_TEMPLATES 64
#define WILDCARD "\x01" /* Signatures hold no control characters. */

#define WEEKDAY "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
#define MONTH                                                                                      \
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"             \
    "Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
#define CLOCK "N:N(?::N)?(?: [AP]M)?(?: [A-Z]{3,4}\\b| \\+?N)?"

/* Two runs in one minute cannot show that the name of a day or a month varies. */
static const char date_in_words[] =
    "\\b(?:" WEEKDAY ",? )?(?:" MONTH "[ -]N|N[ -]" MONTH ")(?:,?[ -](?:" CLOCK "|N\\b))*";

/* Saved signatures fix the rules of signature.c, so later rules apply only when comparing. */
static char *steady_form(const char *words)
{
    g_autofree char *undated = pattern_replace(date_in_words, words, "DATE");
    return case_without_device(undated);
}

void noise_clear(Noise *noise)
{
    g_clear_pointer(&noise->chatter, g_hash_table_unref);
    g_clear_pointer(&noise->templates, g_strfreev);
}

static void add_chatter(Noise *noise, const char *words)
{
    if (words && g_hash_table_size(noise->chatter) < MOST_CHATTER_LINES)
        g_hash_table_add(noise->chatter, steady_form(words));
}

static void add_chatter_line(const Line *line, void *noise)
{
    g_autofree char *words = signature_words_of_line(line->text);
    add_chatter(noise, words);
}

void noise_learn_from_pass(Noise *noise, const char *output)
{
    if (!noise->chatter)
        noise->chatter = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Excerpt) printed = lit_transcript_printed(output);
    excerpt_each(printed, add_chatter_line, noise);

    /* A signature may be made of parts of lines, so it is learnt as such too. */
    g_autoptr(Failure) harmless = failure_new();
    diagnose(printed, 0, EVIDENCE_TEST, harmless);
    g_autofree char *words = signature_words(harmless->signature);
    add_chatter(noise, words);
}

/* Splits text into runs of letters and digits, and the runs between those. */
static GStrv tokens_of(const char *text)
{
    g_autoptr(GStrvBuilder) tokens = g_strv_builder_new();
    Match match;
    while (pattern_match("^(?:[A-Za-z0-9" WILDCARD "]+|[^A-Za-z0-9" WILDCARD "]+)", text, &match)) {
        g_autofree char *token = match_group(&match, 0);
        g_strv_builder_add(tokens, token);
        text = match_rest(&match);
    }
    return g_strv_builder_end(tokens);
}

/* Words in capitals are constants, and two of those name two faults. */
static bool may_vary(const char *a, const char *b)
{
    static const char constant[] = "^[A-Z]{2,}$";
    if (!g_ascii_isalnum(*a) || !g_ascii_isalnum(*b))
        return false;
    return !pattern_match(constant, a, NULL) || !pattern_match(constant, b, NULL);
}

/* Returns NULL unless the two lines are one message in which a minority of words changed. */
static char *template_of(const char *first, const char *second)
{
    g_auto(GStrv) tokens = tokens_of(first);
    g_auto(GStrv) others = tokens_of(second);
    if (strv_count(tokens) != strv_count(others))
        return NULL;
    guint steady = 0;
    guint varying = 0;
    for (guint i = 0; tokens[i]; i++) {
        if (text_equal(tokens[i], others[i])) {
            steady += g_ascii_isalnum(*tokens[i]);
            continue;
        }
        if (!may_vary(tokens[i], others[i]))
            return NULL;
        text_set(&tokens[i], WILDCARD);
        varying++;
    }
    if (!varying || varying >= steady)
        return NULL;
    return strv_join("", tokens);
}

static GStrv lines_of(const Failure *failure)
{
    GStrv lines = NULL;
    /* Source text does not vary: two assertions in two runs are two faults. */
    g_autofree char *words = signature_words(failure->signature);
    if (words && !basis_quotes_source(failure->basis))
        strv_add(&lines, words);
    STRV_EACH (complaint, failure->other_complaints)
        strv_take(&lines, signature_words(*complaint));
    if (failure->complaint)
        strv_take(&lines, signature_words(failure->complaint));
    strv_extend(&lines, failure->last_words);
    for (char **line = lines; line && *line; line++)
        text_take(line, steady_form(*line));
    return lines;
}

void noise_learn_from_rerun(Noise *noise, const Failure *first, const Failure *second)
{
    g_auto(GStrv) before = lines_of(first);
    g_auto(GStrv) after = lines_of(second);
    STRV_EACH (old, before) {
        if (strv_has(after, *old))
            continue;
        STRV_EACH (new, after) {
            if (strv_has(before, *new) || strv_count(noise->templates) >= MOST_TEMPLATES)
                continue;
            g_autofree char *template = template_of(*old, *new);
            if (template)
                strv_add_once(&noise->templates, template);
        }
    }
}

static bool fits(const char *template, const char *words)
{
    g_auto(GStrv) wanted = tokens_of(template);
    g_auto(GStrv) tokens = tokens_of(words);
    if (strv_count(wanted) != strv_count(tokens))
        return false;
    for (guint i = 0; wanted[i]; i++)
        if (!text_equal(wanted[i], WILDCARD) && !text_equal(wanted[i], tokens[i]))
            return false;
    return true;
}

static gboolean chatter_fits(gpointer chatter, G_GNUC_UNUSED gpointer value, gpointer template)
{
    return fits(template, chatter);
}

char *noise_filter(const Noise *noise, const char *words)
{
    g_autofree char *steady = steady_form(words);
    if (noise->chatter && g_hash_table_contains(noise->chatter, steady))
        return NULL;
    STRV_EACH (template, noise->templates) {
        if (!fits(*template, steady))
            continue;
        if (noise->chatter && g_hash_table_find(noise->chatter, chatter_fits, *template))
            return NULL;
        return text_replace(*template, WILDCARD, "*");
    }
    return g_steal_pointer(&steady);
}
