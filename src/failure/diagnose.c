#include "failure/diagnose.h"

#include "base/limits.h"
#include "base/text.h"
#include "failure/complaints.h"
#include "failure/signature.h"
#include "failure/symptoms.h"

#define MOST_ENTRIES 32
#define MOST_ENTRY_CHARS 200
#define MOST_REPORTS 256
#define MOST_LINES_AFTER_REPORT 64
#define LAST_LINES 12

#define TEMPLATE_BRACKETS "(<(?:[^<>]++|(?-1))*+>)"

static void add_entry(GStrv *list, const char *words)
{
    g_autofree char *entry = text_shorten(words, MOST_ENTRY_CHARS);
    if (*entry && strv_count(*list) < MOST_ENTRIES)
        strv_add_once(list, entry);
}

void details_add_trace(Fault *fault, const char *trace)
{
    g_autofree char *words = signature_words_of_label(trace);
    add_entry(&fault->traces, words);
}

void details_add_remark(Fault *fault, const char *remark)
{
    g_autofree char *words = signature_words_of_line(remark);
    add_entry(&fault->remarks, words);
}

/* gcc says "long unsigned int" and "3" where clang says "unsigned long" and "3UL". */
static char *type_in_common_spelling(const char *type)
{
    static const char *const spellings[][2] = {
        {"\\b(?:_V\\d+|__\\w+|cl)::|\\{anonymous\\}::|\\(anonymous namespace\\)::", ""},
        {"\\b(long long|long|short|__int128) unsigned\\b", "unsigned $1"},
        {"\\b(long|short) int\\b", "$1"},
        {"\\b(\\d+)[uUlL]+\\b", "$1"},
        {"\\b(?:class|struct|enum) | (?=\\W)|(?<=\\W) ", ""},
    };
    char *common = g_strdup(type);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        text_take(&common, pattern_replace(spellings[i][0], common, spellings[i][1]));
    return common;
}

/* The list is gcc's "T = int; int N = 3" or clang's "T = int, N = 3". */
static void read_template_arguments(const char *list, Fault *fault)
{
    static const char argument[] = "\\b([A-Za-z_]\\w*) = (.+?)(?=; |, \\w+ = |$)";
    /* The compilers have no common name for a lambda, a pack or an enumerator. */
    static const char unnameable[] = "lambda|anonymous class|unnamed|^[{<(&']";
    Match match;
    for (; pattern_match(argument, list, &match); list = match_rest(&match)) {
        g_autofree char *name = match_group(&match, 1);
        g_autofree char *printed = match_group(&match, 2);
        g_autofree char *value = type_in_common_spelling(printed);
        if (!pattern_match(unnameable, printed, NULL) && strlen(value) <= MOST_ENTRY_CHARS &&
            strv_count(fault->template_arguments) < MOST_ENTRIES)
            map_set(&fault->template_arguments, name, value);
    }
}

static void read_function(const char *whole, Fault *fault)
{
    g_autofree char *list = pattern_capture(" \\[(?:with )?([\\w: ]+ = .*)\\]$", whole);
    /* Of a lambda, gcc gives only "f<int>()::<lambda()>". */
    g_autofree char *of_lambda =
        pattern_capture("\\w" TEMPLATE_BRACKETS "\\(.*\\)::<lambda", whole);
    if (of_lambda && !list)
        list = g_strdup_printf("arguments = %.*s", (int)strlen(of_lambda) - 2, of_lambda + 1);
    read_template_arguments(text_or(list, ""), fault);

    /* A lambda counts as the function that it is in. */
    g_autofree char *plain = pattern_replace(TEMPLATE_BRACKETS "|decltype ?\\(.*?\\)", whole, "");
    text_take(&fault->function, pattern_capture("^(?|(\\w+)$|[^[]*?\\b(\\w+)\\()", plain));
}

static void read_assertion(const SymptomMatch *found, Fault *fault)
{
    g_autofree char *function = pattern_capture(
        "^.*?\\.\\w+:\\d+: (.+?): (?:global id: .*|block: .*)?Assertion [`']", found->window);
    if (function)
        read_function(function, fault);
    if (!fault->frames)
        fault->frames = signature_frames(found->line);
}

/* gcc names an instantiation above its error. If there are several, any may come first. */
static void read_instantiation(const char *output, const SymptomMatch *found, Fault *fault)
{
    static const char heading[] = "In instantiation of ";
    const char *only = strstr(output, heading);
    if (!only || only > found->line || strstr(only + 1, heading))
        return;
    g_autofree char *list = pattern_capture("^.*? \\[with (.*)\\]\\W*:\\n", only);
    read_template_arguments(text_or(list, ""), fault);
}

static void read_exception(const char *output, const SymptomMatch *found, Fault *fault)
{
    /* A signature has only the first line of a message, which may be no more than a heading. */
    g_autofree char *second_line = pattern_capture("(?m)^what\\(\\):.+:\\n+(.+)", found->window);
    if (second_line && !fault_has(fault, TRAIT_FROM_RUNTIME))
        details_add_remark(fault, second_line);

    g_autofree char *printed = pattern_capture(
        "(?m)(?|throwing an instance of '(.*)'|uncaught exception of type (.+?)(?:: |$))", output);
    if (printed)
        text_take(&fault->exception_type, type_in_common_spelling(printed));
}

static void read_filecheck_report(const SymptomMatch *found, Fault *fault)
{
    text_take(&fault->mismatch, pattern_capture("^.*?: (" FILECHECK_COMPLAINT ")", found->window));
    /* A long line is a trace of some call, whose arguments follow the device. */
    g_autofree char *quoted =
        pattern_capture("^(?:.*\\n){3}.*: note: found here\\n(.{1,100})\\n", found->window);
    if (quoted)
        details_add_remark(fault, quoted);
}

/* googletest prints a check's values, then what the test streamed into it, and then its traces. */
static void read_after_check(const char *text, Fault *fault)
{
    static const char end[] = "^\\[[ =A-Z-]{10}\\]|: Failure$|\\): error: |: Skipped$";
    static const char values[] =
        "^(?:Which is|Actual|Expected|With diff|Ignoring case)\\b| evaluates to |^(?:@@ |[-+])";
    g_auto(GStrv) traces = NULL;
    bool in_traces = false;
    bool remark_is_next = true;
    for (int count = 0; *text && count < MOST_LINES_AFTER_REPORT; count++) {
        g_autofree char *line = text_first_line(text);
        text = text_next_line(text);
        g_autofree char *trace = pattern_capture("^\\S+(?::\\d+|\\(\\d+\\)): (.*)", line);
        if (pattern_match(end, line, NULL) || (in_traces && !trace))
            break;
        if (in_traces)
            strv_add(&traces, trace);
        in_traces |= text_equal(line, "Google Test trace:");
        if (in_traces || pattern_match(values, line, NULL))
            continue;
        if (remark_is_next && !complaint_is_chatter(line))
            details_add_remark(fault, line);
        remark_is_next = false;
    }
    g_autofree char *stack = strv_join(" < ", traces);
    details_add_trace(fault, stack);
}

/* A check in a loop or a helper may fail many times. */
static void read_after_each_check(const SymptomMatch *first, Fault *fault)
{
    g_auto(SymptomMatch) next = {0};
    const char *rest = first->line;
    for (int count = 0; count < MOST_REPORTS && symptom_match_find(first->symptom, rest, &next);
         count++) {
        rest = text_next_line(next.line + (match_rest(&next.match) - next.window));
        g_autofree char *signature = symptom_match_signature(&next, NULL);
        if (text_equal(signature, fault->signature))
            read_after_check(rest, fault);
    }
}

/* A sanitizer's report has its place only in the stack. */
static void read_place_of_top_frame(const char *report, Fault *fault)
{
    if (fault->place || !fault->frames)
        return;
    const char *name = text_or(strrchr(fault->frames[0], ':'), fault->frames[0]);
    const char *mention = strstr(text_next_line(report), name);
    g_autofree char *frame = text_first_line(text_or(mention, ""));
    fault->place = pattern_capture("[ (]([^\\s:(]+\\.\\w+:\\d+)(?::\\d+|\\))?(?: |$)", frame);
}

/* Details stand in or beside a report, and tell apart two faults that end in the same words. This
 * adds them to a fault that has the kind, signature and message of the match. */
static void read_details(const char *output, const SymptomMatch *found, Fault *fault)
{
    fault_mark(fault, found->symptom->trait);
    symptoms_mark(fault->kind == KIND_CRASH ? found->line : fault->message, fault);
    if (fault->kind == KIND_ASSERTION)
        read_assertion(found, fault);
    if (fault->kind == KIND_COMPILE)
        read_instantiation(output, found, fault);
    if (fault->kind == KIND_EXCEPTION)
        read_exception(output, found, fault);
    if (fault->kind == KIND_SANITIZER)
        read_place_of_top_frame(found->line, fault);
    if (fault->basis == BASIS_FILECHECK)
        read_filecheck_report(found, fault);
    if (found->symptom->flags & SYMPTOM_TRACED)
        read_after_each_check(found, fault);
}

/* Returns the last path in the text that is not a place in the source or a frame's library. */
static char *last_path_in(const char *text)
{
    return pattern_capture(
        "(?s)^.*(?<![\\w.:/+-])((?:/[\\w.+@-]*[\\w+@-]){2,})(?![\\w/+@-]|\\.\\w|:\\d|: line \\d)",
        text);
}

static char *missing_file_in(const char *text)
{
    g_autofree char *line = pattern_capture(
        "(?im)^(?!shard JSON output)(.*(?:no such file|not found|(?:not|n't) exist|\\bmissing\\b|is_open\\(|\\bexists\\(|"
        "\\bfopen\\(|ifstream|(?:cannot|n't|not|unable to|failed to) (?:open|read|load|find|access))"
        ".*(?:\\n.*){0,4})",
        text);
    if (!line || complaint_is_chatter(line))
        return NULL;
    g_autofree char *first = text_first_line(line);
    char *path = last_path_in(first);
    if (path)
        return path;
    return last_path_in(line);
}

/* A check of a file may say nothing but its path. */
static char *path_after_check(const SymptomMatch *found)
{
    g_autofree char *remark = text_first_line(text_next_line(match_rest(&found->match)));
    if (!(found->symptom->flags & SYMPTOM_TRACED) || !pattern_match("^\"?/\\S+$", remark, NULL))
        return NULL;
    return last_path_in(remark);
}

void details_read_missing_file(const char *output, const SymptomMatch *found, Fault *fault)
{
    if (fault_breaks_build(fault))
        return;
    if (found && fault->basis != BASIS_FILECHECK)
        text_take(&fault->missing_file, missing_file_in(found->window));
    if (found && !fault->missing_file)
        fault->missing_file = path_after_check(found);
    g_autofree char *end = text_last_lines(output, LAST_LINES);
    if (!fault->missing_file)
        fault->missing_file = missing_file_in(end);
    /* A temporary file is the test's own. */
    if (pattern_match("^(?:/var)?/tmp/[^/]+$", fault->missing_file, NULL))
        text_set(&fault->missing_file, NULL);
}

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

/* A row with a reader is found only if that accepts the report. */
static bool find_symptom(const Symptom *symptom, const char *text, SymptomMatch *found)
{
    if (!symptom_match_find(symptom, text, found))
        return false;
    if (!symptom->reader)
        return true;
    g_auto(Fault) scratch = {0};
    g_autofree char *detail = symptom->reader(text, found->line, &scratch);
    return detail;
}

static bool find_best(const SymptomSearch *search, SymptomMatch *found)
{
    for (const Symptom *symptom = symptoms; symptom->pattern; symptom++)
        if (applies(symptom, search) && find_symptom(symptom, search->text, found))
            return true;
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

static void set_brief_message(Fault *fault, const char *text)
{
    g_autofree char *brief = g_strdup(text);
    /* Directories go first when space is short, because the end of a line says more. */
    if (strlen(text) > LIMIT_MESSAGE_CHARS)
        text_take(&brief, message_without_directories(text, ".../"));
    text_take(&brief, without_middle_of_first_line(brief));
    fault_set_message(fault, g_strstrip(brief));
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
    set_brief_message(fault, message);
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
    read_details(search->text, found, fault);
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
    set_brief_message(fault, message);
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
        if (!find_symptom(symptom, message, &found))
            continue;
        Failure *reading = failure_new();
        describe(&search, &found, &reading->fault);
        g_ptr_array_add(readings, reading);
    }
    return readings;
}
