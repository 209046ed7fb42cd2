#include "match/reread.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "failure/signature.h"
#include "output/reading.h"

/* The best is first. */
static GPtrArray *readings_of(const char *message)
{
    g_autofree char *lines = g_strconcat(message, "\n", NULL);
    GPtrArray *readings = diagnose_each(lines);
    Failure *by_tool = tools_read_message(message);
    if (by_tool)
        g_ptr_array_insert(readings, 0, by_tool);
    return readings;
}

Failure *failure_from_message(const char *message)
{
    g_autoptr(GPtrArray) readings = readings_of(message);
    if (readings->len)
        return g_ptr_array_steal_index(readings, 0);
    return failure_new();
}

static GStrv tokens_of(const char *text)
{
    return pattern_all("\\w+|[-+*!<>=&|]+", text, 0);
}

/* A person may have edited the signature, and a message may have been cut to its limit. */
static bool is_made_of_message(const Fault *saved)
{
    if (!fault_has_whole_message(saved))
        return false;
    g_autofree char *words = signature_words(saved->signature);
    g_auto(GStrv) kept = tokens_of(words);
    g_auto(GStrv) printed = tokens_of(saved->message);
    strv_extend(&printed, WORDS("N", "ADDRESS", "TIME", "DATE", "DEVICE", "BACKEND", "*"));
    STRV_EACH (token, kept)
        if (!strv_has(printed, *token))
            return false;
    return kept != NULL;
}

static bool has_same_words(const Fault *a, const Fault *b)
{
    g_autofree char *first = signature_words(a->signature);
    g_autofree char *second = signature_words(b->signature);
    /* The reader of a tool's output may have corrected the kind, but left the signature. */
    return (a->kind == b->kind && text_equal(first, second)) ||
           (first && text_equal(a->signature, b->signature));
}

static const Failure *choose_reading(const GPtrArray *readings, const Fault *saved)
{
    /* The rest of the output may have ruled out a better row, but not in favour of a weak one. */
    ARRAY_EACH (Failure, reading, readings)
        if (has_same_words(&reading->fault, saved) && basis_is_firm(reading->fault.basis))
            return reading;
    if (!readings->len)
        return NULL;
    const Failure *best = readings->pdata[0];
    if (has_same_words(&best->fault, saved))
        return best;
    bool is_weaker = basis_is_firm(saved->basis) && !basis_is_firm(best->fault.basis);
    if (is_weaker || !best->fault.signature || best->fault.kind == KIND_INFRASTRUCTURE ||
        !is_made_of_message(saved))
        return NULL;
    return best;
}

static void take_signature(Failure *saved, const Fault *reading)
{
    if (!has_same_words(reading, &saved->fault)) {
        /* A target that failed to build has the kind of its command, whatever that printed. */
        if (!fault_breaks_build(&saved->fault) || !saved->what.name || saved->what.suite)
            saved->fault.kind = reading->kind;
        saved->fault.basis = reading->basis;
        text_set(&saved->fault.signature, reading->signature);
    }
    if (saved->fault.basis == BASIS_UNKNOWN)
        saved->fault.basis = reading->basis;
}

static void take_facts(Fault *saved, const Fault *reading)
{
    strv_extend_once(&saved->traits, reading->traits);
    text_set_if_unknown(&saved->function, reading->function);
    text_set_if_unknown(&saved->exception_type, reading->exception_type);
    text_set_if_unknown(&saved->mismatch, reading->mismatch);
    if (!saved->template_arguments)
        saved->template_arguments = g_strdupv(reading->template_arguments);
    if (!saved->leaked)
        saved->leaked = g_strdupv(reading->leaked);
}

static void renew_complaint(char **complaint)
{
    g_autofree char *words = signature_words(*complaint);
    if (words)
        text_take(complaint, signature_make(KIND_CHECK, words, false, NULL));
}

/* These were saved without the lines that they came from, so the rules are run over them again. */
static void renew_own_words(Fault *saved)
{
    renew_complaint(&saved->complaint);
    for (char **complaint = saved->other_complaints; complaint && *complaint; complaint++)
        renew_complaint(complaint);
    GStrv lists[] = {saved->last_words, saved->skips, saved->progress, saved->remarks};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **line = lists[i]; line && *line; line++)
            text_take(line, signature_words_of_line(*line));
    if (pattern_match("^[\\w/]+\\.[\\w/]+$", saved->command, NULL))
        text_take(&saved->command, case_without_device(saved->command));
}

void failure_reread(Failure *failure)
{
    renew_own_words(&failure->fault);
    if (!failure->fault.signature)
        return;
    if (failure->fault.basis == BASIS_UNKNOWN)
        fault_mark(&failure->fault, TRAIT_BRIEF);
    if (!failure->fault.message || failure->fault.kind == KIND_INFRASTRUCTURE)
        return;
    g_autoptr(GPtrArray) readings = readings_of(failure->fault.message);
    const Failure *reading = choose_reading(readings, &failure->fault);
    if (!reading)
        return;
    take_signature(failure, &reading->fault);
    take_facts(&failure->fault, &reading->fault);
}

static GStrv lines_of(const char *message)
{
    g_autofree char *brief = message_without_directories(text_or(message, ""), "");
    GStrv lines = g_strsplit(brief, "\n", -1);
    for (char **line = lines; *line; line++)
        text_take(line, signature_words_of_label(*line));
    strv_remove(lines, "");
    return lines;
}

bool fault_message_is_within(const Fault *part, const Fault *whole)
{
    if (!is_made_of_message(part))
        return false;
    g_autoptr(GPtrArray) readings = readings_of(part->message);
    const Failure *reading = choose_reading(readings, part);
    g_auto(GStrv) wanted = lines_of(reading ? reading->fault.message : part->message);
    g_auto(GStrv) printed = lines_of(whole->message);
    STRV_EACH (line, wanted)
        if (!strv_has(printed, *line))
            return false;
    return strv_count(wanted) > 0;
}
