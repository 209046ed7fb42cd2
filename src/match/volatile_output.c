#include "match/volatile_output.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "failure/signature.h"
#include "output/lit_transcript.h"

#define MOST_CHATTER_LINES 20000
#define MOST_TEMPLATES 64
#define SHORTEST_NAME 3
#define WILDCARD "\x01" /* Signatures hold no control characters. */

void volatile_output_clear(VolatileOutput *volatiles)
{
    g_clear_pointer(&volatiles->chatter, g_hash_table_unref);
    g_clear_pointer(&volatiles->templates, g_strfreev);
    g_clear_pointer(&volatiles->names, g_strfreev);
    g_clear_pointer(&volatiles->missing_file, g_free);
}

/* The name is kept as a signature would have left it. */
void volatile_output_learn_name(VolatileOutput *volatiles, const char *name)
{
    g_autofree char *in_output = signature_words_of_line(text_or(name, ""));
    g_autofree char *in_label = signature_words_of_label(text_or(name, ""));
    STRV_EACH (form, WORDS(in_output, in_label))
        if (strlen(*form) >= SHORTEST_NAME && !text_equal(*form, "DEVICE"))
            strv_add_once(&volatiles->names, *form);
}

void volatile_output_learn_device(VolatileOutput *volatiles, const Device *device)
{
    volatile_output_learn_name(volatiles, device->name);
    volatile_output_learn_name(volatiles, device->platform);
    if (device->architecture)
        volatile_output_learn_name(volatiles, device_architecture_short(device->architecture));
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static char *without_names(const VolatileOutput *volatiles, const char *words)
{
    GString *text = g_string_new(words);
    STRV_EACH (name, volatiles->names) {
        for (const char *at = strstr(text->str, *name); at;) {
            gssize start = at - text->str;
            size_t length = strlen(*name);
            if ((!start || !is_in_word(at[-1])) && !is_in_word(at[length])) {
                g_string_insert(g_string_erase(text, start, (gssize)length), start, "DEVICE");
                length = strlen("DEVICE");
            }
            at = strstr(text->str + start + length, *name);
        }
    }
    return g_string_free(text, FALSE);
}

static void add_chatter(VolatileOutput *volatiles, const char *words)
{
    if (words && g_hash_table_size(volatiles->chatter) < MOST_CHATTER_LINES)
        g_hash_table_add(volatiles->chatter, without_names(volatiles, words));
}

static void add_chatter_line(const Line *line, void *volatiles)
{
    g_autofree char *words = signature_words_of_line(line->text);
    add_chatter(volatiles, words);
}

void volatile_output_learn_from_pass(VolatileOutput *volatiles, const char *output)
{
    if (!volatiles->chatter)
        volatiles->chatter = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Excerpt) printed = lit_transcript_printed(output);
    excerpt_each(printed, add_chatter_line, volatiles);

    /* A signature may be made of parts of lines, so it is learnt as such too. */
    g_auto(Fault) harmless = {0};
    fault_set_ending(&harmless, (TestEnding){ENDING_EXIT});
    diagnose(printed, 0, OUTPUT_OF_FAILURE, &harmless);
    g_autofree char *words = signature_words(harmless.signature);
    add_chatter(volatiles, words);
    text_set_if_unknown(&volatiles->missing_file, harmless.missing_file);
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
    guint numbers = 0;
    for (guint i = 0; tokens[i]; i++) {
        if (text_equal(tokens[i], others[i])) {
            steady += g_ascii_isalnum(*tokens[i]);
            continue;
        }
        if (!may_vary(tokens[i], others[i]))
            return NULL;
        numbers += g_ascii_isdigit(*tokens[i]) && g_ascii_isdigit(*others[i]);
        text_set(&tokens[i], WILDCARD);
        varying++;
    }
    if (!varying || (varying > numbers && varying >= steady))
        return NULL;
    return strv_join("", tokens);
}

static GStrv lines_of(const VolatileOutput *volatiles, const Fault *fault)
{
    GStrv lines = NULL;
    /* Source text does not vary: two assertions in two runs are two faults. */
    g_autofree char *words = signature_words(fault->signature);
    if (words && !basis_quotes_source(fault->basis))
        strv_add(&lines, words);
    STRV_EACH (complaint, fault->other_complaints)
        strv_take(&lines, signature_words(*complaint));
    if (fault->complaint)
        strv_take(&lines, signature_words(fault->complaint));
    strv_extend(&lines, fault->last_words);
    strv_extend(&lines, fault->traces);
    strv_extend(&lines, fault->remarks);
    for (char **line = lines; line && *line; line++)
        text_take(line, without_names(volatiles, *line));
    return lines;
}

void volatile_output_learn_from_rerun(VolatileOutput *volatiles, const Fault *first,
                                      const Fault *second)
{
    volatiles->progress_varies |= fault_shows_progress(first) && fault_shows_progress(second) &&
                                  !strv_equal(first->progress, second->progress);
    g_auto(GStrv) before = lines_of(volatiles, first);
    g_auto(GStrv) after = lines_of(volatiles, second);
    STRV_EACH (old, before) {
        if (strv_has(after, *old))
            continue;
        STRV_EACH (new, after) {
            if (strv_has(before, *new) || strv_count(volatiles->templates) >= MOST_TEMPLATES)
                continue;
            g_autofree char *template = template_of(*old, *new);
            if (template)
                strv_add_once(&volatiles->templates, template);
        }
    }
}

static bool fits(const char *template, const char *words)
{
    g_auto(GStrv) wanted = tokens_of(template);
    g_auto(GStrv) tokens = tokens_of(words);
    if (strv_count(wanted) != strv_count(tokens))
        return false;
    for (guint i = 0; wanted[i]; i++) {
        bool is_id = i && text_equal(tokens[i - 1], "_") && g_ascii_isdigit(*wanted[i]) &&
                     signature_may_be_process_id(tokens[i]);
        if (!text_equal(wanted[i], WILDCARD) && !text_equal(wanted[i], tokens[i]) && !is_id)
            return false;
    }
    return true;
}

static gboolean chatter_fits(gpointer chatter, G_GNUC_UNUSED gpointer value, gpointer template)
{
    return fits(template, chatter);
}

static char *template_that_fits(const VolatileOutput *volatiles, const char *words)
{
    STRV_EACH (template, volatiles->templates)
        if (fits(*template, words))
            return *template;
    return NULL;
}

char *volatile_output_steady(const VolatileOutput *volatiles, const char *words)
{
    g_autofree char *nameless = without_names(volatiles, words);
    return text_replace(text_or(template_that_fits(volatiles, nameless), nameless), WILDCARD, "*");
}

char *volatile_output_filter(const VolatileOutput *volatiles, const char *words)
{
    if (!volatiles->chatter)
        return volatile_output_steady(volatiles, words);
    g_autofree char *nameless = without_names(volatiles, words);
    char *template = template_that_fits(volatiles, nameless);
    if (g_hash_table_contains(volatiles->chatter, nameless) ||
        (template && g_hash_table_find(volatiles->chatter, chatter_fits, template)))
        return NULL;
    return volatile_output_steady(volatiles, words);
}

static bool is_chatter(const VolatileOutput *volatiles, const char *signature)
{
    g_autofree char *words = signature_words(signature);
    g_autofree char *filtered = volatile_output_filter(volatiles, text_or(words, ""));
    return !filtered;
}

void volatile_output_drop_chatter(const VolatileOutput *volatiles, Fault *fault)
{
    if (fault->basis != BASIS_COMPLAINT || !fault->signature ||
        !is_chatter(volatiles, fault->signature))
        return;
    g_auto(GStrv) complaints = g_steal_pointer(&fault->other_complaints);
    if (fault->complaint)
        strv_take(&complaints, g_steal_pointer(&fault->complaint));
    text_set(&fault->signature, NULL);
    STRV_EACH (complaint, complaints) {
        if (is_chatter(volatiles, *complaint))
            continue;
        if (fault->signature)
            fault_add_complaint(fault, *complaint);
        else
            text_set(&fault->signature, *complaint);
    }
    if (!fault->signature)
        fault->basis = BASIS_STATUS;
    text_take(&fault->message, signature_words(fault->signature));
}
