#include "failure/details.h"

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

void details_read(const char *output, const SymptomMatch *found, Fault *fault)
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
        "(?im)^(.*(?:no such file|not found|(?:not|n't) exist|\\bmissing\\b|is_open\\(|\\bexists\\(|"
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
