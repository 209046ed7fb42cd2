#include "match/facts.h"

#include "base/text.h"
#include "failure/complaints.h"
#include "failure/signature.h"

/* A recipe that was typed may give a signature alone. */
static Basis basis_of(const Fault *fault)
{
    if (fault->basis != BASIS_UNKNOWN)
        return fault->basis;
    return fault->signature ? BASIS_REPORT : BASIS_STATUS;
}

static void add_unless_noise(GStrv *list, const char *words, const VolatileOutput *noise)
{
    g_autofree char *filtered = volatile_output_filter(noise, words);
    if (filtered)
        strv_add_once(list, filtered);
}

static void add_complaint(Facts *facts, const char *signature, const VolatileOutput *noise)
{
    g_autofree char *words = signature_words(signature);
    if (!words)
        return;
    if (complaint_is_vague(words))
        facts->says_it_failed = true;
    else
        add_unless_noise(&facts->complaints, words, noise);
}

static void read_signature(Facts *facts, const VolatileOutput *noise)
{
    const Fault *fault = &facts->failure->fault;
    if (facts->basis == BASIS_COMPLAINT) {
        add_complaint(facts, fault->signature, noise);
        return;
    }
    g_autofree char *words = signature_words(fault->signature);
    if (words && *words)
        facts->words = volatile_output_filter(noise, words);
    facts->frames = g_strdupv(fault->frames);
    if (!facts->frames)
        facts->frames = signature_top_frames(fault->signature);
}

Facts facts_of(const Failure *failure, const VolatileOutput *noise)
{
    Facts facts = {failure, fault_ending(&failure->fault), basis_of(&failure->fault)};
    facts.is_brief =
        failure->fault.basis == BASIS_UNKNOWN || fault_has(&failure->fault, TRAIT_BRIEF);
    read_signature(&facts, noise);
    STRV_EACH (complaint, failure->fault.other_complaints)
        add_complaint(&facts, *complaint, noise);
    add_complaint(&facts, failure->fault.complaint, noise);
    STRV_EACH (line, failure->fault.last_words)
        add_unless_noise(&facts.last_words, *line, noise);
    STRV_EACH (remark, failure->fault.remarks)
        add_unless_noise(&facts.remarks, *remark, noise);
    STRV_EACH (trace, failure->fault.traces)
        strv_take(&facts.traces, volatile_output_steady(noise, *trace));
    STRV_EACH (line, failure->fault.progress)
        strv_take(&facts.progress, volatile_output_steady(noise, *line));
    g_autofree char *path = fault_file(&failure->fault);
    if (path)
        facts.file = g_strdup(text_basename(path));
    return facts;
}

void facts_clear(Facts *facts)
{
    g_free(facts->words);
    g_strfreev(facts->frames);
    g_strfreev(facts->complaints);
    g_strfreev(facts->last_words);
    g_strfreev(facts->traces);
    g_strfreev(facts->remarks);
    g_strfreev(facts->progress);
    g_free(facts->file);
}

static bool is_chatter(const char *signature, const VolatileOutput *noise)
{
    g_autofree char *words = signature_words(signature);
    g_autofree char *filtered = volatile_output_filter(noise, text_or(words, ""));
    return !filtered;
}

Failure *failure_without_noise(const Failure *failure, const VolatileOutput *noise)
{
    Failure *clean = failure_copy(failure);
    if (failure->fault.basis != BASIS_COMPLAINT || !failure->fault.signature ||
        !is_chatter(failure->fault.signature, noise))
        return clean;

    g_auto(GStrv) complaints = g_steal_pointer(&clean->fault.other_complaints);
    if (clean->fault.complaint)
        strv_take(&complaints, g_steal_pointer(&clean->fault.complaint));
    text_set(&clean->fault.signature, NULL);
    STRV_EACH (complaint, complaints) {
        if (is_chatter(*complaint, noise))
            continue;
        if (clean->fault.signature)
            fault_add_complaint(&clean->fault, *complaint);
        else
            text_set(&clean->fault.signature, *complaint);
    }
    if (!clean->fault.signature)
        clean->fault.basis = BASIS_STATUS;
    text_take(&clean->fault.message, signature_words(clean->fault.signature));
    return clean;
}
