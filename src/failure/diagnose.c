#include "failure/diagnose.h"

#include "base/limits.h"
#include "base/text.h"
#include "failure/complaints.h"
#include "failure/details.h"
#include "failure/signature.h"
#include "failure/symptoms.h"

#define MOST_ALSO 32
#define SILENCE_LINES 3
#define LINE_START_CHARS 200
#define LINE_END_CHARS 300

/* What is searched, and which rows of the table may be found in it. */
typedef struct {
    const char *text;
    OutputOrigin origin;
    bool died;
    unsigned excluded; /* A row with any of these flags is passed over. */
} SymptomSearch;

static bool applies(const Symptom *symptom, const SymptomSearch *search)
{
    if (symptom->flags & search->excluded)
        return false;
    if (search->origin == OUTPUT_OF_PASS)
        return symptom->flags & SYMPTOM_SILENT;
    if (search->origin == OUTPUT_OF_FILECHECK)
        return (symptom->flags & SYMPTOM_FILECHECK) || symptom->kind == KIND_INFRASTRUCTURE;
    if (search->origin == OUTPUT_OF_ANYTHING)
        return !(symptom->flags & SYMPTOM_WEAK);
    /* Of a program that died, what it or FileCheck complained of first is not the cause. */
    bool harmless = symptom->kind == KIND_CHECK || symptom->kind == KIND_UNEXPECTED_PASS ||
                    (symptom->flags & SYMPTOM_WEAK);
    return !(harmless && search->died);
}

static bool reader_accepts(const SymptomMatch *found, const char *text)
{
    g_auto(Fault) scratch = {0};
    g_autofree char *detail = found->symptom->reader(text, found->line, &scratch);
    return detail;
}

static bool find_best(const SymptomSearch *search, SymptomMatch *found)
{
    for (const Symptom *symptom = symptoms; symptom->pattern; symptom++) {
        if (!applies(symptom, search) || !symptom_match_find(symptom, search->text, found))
            continue;
        if (!symptom->reader || reader_accepts(found, search->text))
            return true;
    }
    return false;
}

/* A line may name its file at the start and its fault at the end, after a long template. */
static char *without_middle_of_first_line(const char *text)
{
    g_autofree char *printable = text_printable(text);
    long length = g_utf8_strlen(printable, strchrnul(printable, '\n') - printable);
    if (length <= LIMIT_MESSAGE_CHARS)
        return g_steal_pointer(&printable);
    g_autofree char *start = g_utf8_substring(printable, 0, LINE_START_CHARS);
    return g_strconcat(start, ELISION, g_utf8_offset_to_pointer(printable, length - LINE_END_CHARS),
                       NULL);
}

static void set_message(Fault *fault, const char *text)
{
    g_autofree char *brief = g_strdup(text);
    /* Directories go first when space is short, because the end of a line says more. */
    if (strlen(text) > LIMIT_MESSAGE_CHARS)
        text_take(&brief, message_without_directories(text, ".../"));
    text_take(&brief, without_middle_of_first_line(brief));
    text_take(&fault->message, text_shorten(g_strstrip(brief), LIMIT_MESSAGE_CHARS));
}

/* googletest's catch-all row matches again the failures that its better rows have read. */
static bool is_already_read(const SymptomMatch *found)
{
    const Symptom *symptom = found->symptom;
    if (symptom->kind != KIND_CHECK || (symptom->flags & SYMPTOM_VERBATIM))
        return false;
    g_autofree char *matched = match_group(&found->match, 0);
    return text_has(matched, "Expected");
}

static void add_repeats(const SymptomSearch *search, Fault *fault)
{
    g_auto(SymptomMatch) found = {0};
    for (const Symptom *symptom = symptoms; symptom->pattern; symptom++) {
        if (symptom->kind != fault->kind || !(symptom->flags & SYMPTOM_REPEATS))
            continue;
        const char *rest = search->text;
        for (int count = 0; count < MOST_ALSO && symptom_match_find(symptom, rest, &found);
             count++) {
            rest = text_next_line(found.line);
            g_autofree char *signature = symptom_match_signature(&found, NULL);
            if (signature && !is_already_read(&found) && !text_equal(signature, fault->signature))
                strv_add_once(&fault->also, signature);
        }
    }
}

static void describe_match(const SymptomSearch *search, const SymptomMatch *found, Fault *fault)
{
    const Symptom *symptom = found->symptom;
    if (symptom->flags & SYMPTOM_FRAMES)
        strv_replace(&fault->frames, signature_frames(found->line));
    text_take(&fault->signature, symptom_match_signature(found, fault->frames));
    g_autofree char *message = symptom_match_message(found, fault->frames);
    set_message(fault, message);
    if (basis_is_firm(symptom_basis(symptom))) {
        g_autofree char *first = text_first_line(found->window);
        text_take(&fault->place, pattern_capture("(?:^| )([^\\s:]+\\.\\w+:\\d+):", first));
    }
    if (symptom->flags & SYMPTOM_REPEATS)
        add_repeats(search, fault);
}

static void describe(const SymptomSearch *search, const SymptomMatch *found, Fault *fault)
{
    const Symptom *symptom = found->symptom;
    fault->kind = symptom->kind;
    fault->basis = symptom_basis(symptom);
    if (symptom->reader) {
        g_autofree char *detail = symptom->reader(search->text, found->line, fault);
        text_take(&fault->signature, signature_make(symptom->kind, detail, false, NULL));
    } else {
        describe_match(search, found, fault);
    }
    if (!fault->signature)
        fault->basis = BASIS_STATUS;
    if (symptom->flags & SYMPTOM_OF_SETUP)
        text_set(&fault->lack, fault->signature);
    details_read(search->text, found, fault);
}

/* Whether the program itself reported this, and so was still at work. */
static bool shows_program_went_on(const Symptom *symptom)
{
    Basis basis = symptom_basis(symptom);
    if (basis != BASIS_SOURCE && basis != BASIS_REPORT)
        return false;
    return symptom->kind == KIND_ASSERTION || symptom->kind == KIND_CHECK ||
           symptom->kind == KIND_EXCEPTION || symptom->kind == KIND_SANITIZER;
}

/* A test may say that its machine lacks something, and then go on to fail of its own fault. Finds
 * that fault, if nothing more is said of the machine from there on. */
static bool find_later_fault(const SymptomSearch *search, SymptomMatch *later)
{
    SymptomSearch without_lacks = *search;
    without_lacks.excluded |= SYMPTOM_SURVIVABLE;
    if (!find_best(&without_lacks, later) || !shows_program_went_on(later->symptom))
        return false;
    SymptomSearch from_there = *search;
    from_there.text = later->line;
    g_auto(SymptomMatch) again = {0};
    return find_best(&from_there, &again) && again.symptom->kind != KIND_INFRASTRUCTURE;
}

/* A closing assertion is the same whichever part of the test had failed before it. */
static void read_complaints_before(const char *text, const char *line, Fault *fault)
{
    g_autofree char *before = g_strndup(text, (gsize)(line - text));
    const char *this_case = text_or(g_strrstr(before, "[ RUN      ]"), before);
    complaints_read(this_case, fault);
}

static void read_own_words(const SymptomSearch *search, const SymptomMatch *found, Fault *fault)
{
    complaints_read_skips(search->text, fault);
    details_read_missing_file(search->text, found, fault);
    if (fault_breaks_build(fault) || fault->kind == KIND_INFRASTRUCTURE ||
        fault->basis == BASIS_FILECHECK || fault->basis == BASIS_CASES)
        return;
    if (found && fault->basis != BASIS_COMPLAINT) {
        read_complaints_before(search->text, found->line, fault);
        return;
    }
    complaints_read(search->text, fault);
    /* A program that dies loses what it had buffered, so its last words say little. */
    if (!search->died)
        complaints_read_last_words(search->text, fault);
}

static void describe_silence(const SymptomSearch *search, Fault *fault)
{
    if (!fault->status)
        return;
    fault->kind = KIND_CHECK;
    if (search->died)
        fault->kind = KIND_CRASH;
    fault->basis = BASIS_STATUS;
    g_autofree char *last = text_last_lines(search->text, SILENCE_LINES);
    g_autofree char *message =
        g_strdup_printf("%s\n%s", text_or(fault->message, fault->status), last);
    set_message(fault, message);
    read_own_words(search, NULL, fault);
}

bool diagnose(const Excerpt *output, size_t offset, OutputOrigin origin, Fault *fault)
{
    SymptomSearch search = {output->text->str + offset, origin, fault_died(fault)};
    bool test_failed = origin == OUTPUT_OF_FAILURE || origin == OUTPUT_OF_FILECHECK;
    g_auto(SymptomMatch) best = {0};
    if (!find_best(&search, &best)) {
        if (test_failed)
            describe_silence(&search, fault);
        return false;
    }

    const SymptomMatch *found = &best;
    g_auto(SymptomMatch) later = {0};
    if ((best.symptom->flags & SYMPTOM_SURVIVABLE) && find_later_fault(&search, &later)) {
        text_take(&fault->lack, symptom_match_signature(&best, NULL));
        found = &later;
    }
    describe(&search, found, fault);
    fault->line = excerpt_line_at(output, found->line);
    if (test_failed)
        read_own_words(&search, found, fault);
    return true;
}

GPtrArray *diagnose_each(const char *message)
{
    GPtrArray *readings = g_ptr_array_new_with_free_func(failure_free);
    SymptomSearch search = {message, OUTPUT_OF_FAILURE};
    g_auto(SymptomMatch) found = {0};
    for (const Symptom *symptom = symptoms; symptom->pattern; symptom++) {
        if (!symptom_match_find(symptom, message, &found) ||
            (symptom->reader && !reader_accepts(&found, message)))
            continue;
        Failure *reading = failure_new();
        describe(&search, &found, &reading->fault);
        g_ptr_array_add(readings, reading);
    }
    return readings;
}
