/* This file reads the names of lit's tests wherever they stand without their output: in lit's
 * closing lists, and in the lists and sentences that people make of those. */
#include "log/scanner.h"

#include "output/lit_block.h"

#define MOST_NAMES_IN_LINE 256
#define LONGEST_LINE_OF_NAMES 8192

/* These are a bullet, a number, a check box, a table's cell, emphasis and a code span. */
#define ITEM_MARKS "(?:(?:[-*+]|\\xE2\\x80\\xA2|\\d+[.)]|\\[[ xX]\\]) +|[`*|[\"'] *|<\\w+>)"

/* In a sentence, a suite's name is one word, or several that all start with a capital. */
#define SUITE_IN_SENTENCE                                                                          \
    "(?<![\\w.+-])(?!(?:The|Tests?|Fail\\w*|Also|And|Only) )(?:(?:[A-Z][a-z]+ ){0,4}[A-Z][a-z]+|[A-Z][\\w.+-]*)"

/* A path ends at a space, unless only a file's name goes on from there to the end of the line. */
#define PATH_WORD "[^\\s`|\\]<]*"
#define PATH_AFTER_SUITE                                                                           \
    "(?: :: [\\w.+-]+(?= :: )){0,3} :: "                                                           \
    "(?:[\\w/-]+(?: [\\w/-]+)+\\.[a-z]+$|(?=" PATH_WORD "[./]\\w)" PATH_WORD                       \
    "[^\\s`|\\]<.,;:!?*)'\"])"

static const struct {
    const char *heading;
    const char *code;
} failure_lists[] = {
    {"Failed", "FAIL"},
    {"Failing", "FAIL"},
    {"Timed Out", "TIMEOUT"},
    {"Unresolved", "UNRESOLVED"},
    {"Unexpectedly Passed", "XPASS"},
    {"Unexpected Passing", "XPASS"},
};

/* Returns every name in a line, without the markup and remarks around it. */
static GStrv names_in(const char *text)
{
    GStrv names = NULL;
    Match match;
    while (strv_count(names) < MOST_NAMES_IN_LINE &&
           pattern_match("(" SUITE_IN_SENTENCE PATH_AFTER_SUITE ")", text, &match)) {
        strv_take(&names, match_group(&match, 1));
        text = match_rest(&match);
    }
    return names;
}

/* Where a name is expected, its suite may be any words that are not clearly a remark. */
static GStrv names_in_item(const char *text)
{
    Match match;
    if (!pattern_match("^" ITEM_MARKS
                       "*+(?![^:]{0,80} [A-Z]{2}\\S* :: )([^:`*]{1,80}?" PATH_AFTER_SUITE ")",
                       text, &match))
        return names_in(text);
    GStrv names = NULL;
    strv_take(&names, match_group(&match, 1));
    g_auto(GStrv) more = names_in(match_rest(&match));
    strv_extend(&names, more);
    return names;
}

char *lit_name_without_remark(const char *text)
{
    g_auto(GStrv) names = names_in_item(text);
    if (!names)
        return g_strdup(text);
    return g_strdup(names[0]);
}

static void add_failure(Scanner *scanner, const char *code, const char *name, gint64 line)
{
    if (!g_hash_table_contains(scanner->by_name, name))
        scanner_add(scanner, lit_failure_from_name(code, name, line));
    scanner->step_explained = true;
}

static void read_listed_failures(Scanner *scanner, const char *text, gint64 line)
{
    g_auto(GStrv) names = NULL;
    if (!scanner->from_runner && !g_hash_table_contains(scanner->by_name, text))
        names = names_in_item(text);
    if (!names)
        strv_add(&names, text);
    STRV_EACH (name, names)
        add_failure(scanner, scanner->names.listed_code, *name, line);
}

/* Returns the result code of the tests that a heading lists, or NULL when they did not fail. */
static const char *code_of_heading(const char *words)
{
    if (g_str_has_suffix(words, "Expectedly Failed"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(failure_lists); i++)
        if (g_str_has_suffix(words, failure_lists[i].heading))
            return failure_lists[i].code;
    return NULL;
}

static bool read_heading(Scanner *scanner, const Line *line)
{
    LitNames *names = &scanner->names;
    Match match;
    if (!pattern_match("^(.*?) Tests \\(\\d+\\):?", line->text, &match))
        return false;
    g_autofree char *words = match_group(&match, 1);
    names->saw_summary = true;
    names->listed_code = code_of_heading(words);
    names->lists_others = !names->listed_code;
    names->lists_passes = text_equal(words, "Passed");
    if (!names->listed_code)
        return false;
    lit_end_block(scanner);
    /* A rendered page may have run the whole list into one line. */
    const char *rest = match_rest(&match);
    if (strstr(rest, " :: "))
        read_listed_failures(scanner, rest + strspn(rest, " "), line->number);
    return true;
}

static bool speaks_of_failure(const char *words)
{
    return pattern_match("(?i)\\b(?:fail|flak|crash|hang|hung|time[sd]? ?out|broke|red\\b|regress|"
                         "segfault|abort|error|assert|unexpected|not pass|n't pass|no longer pass)",
                         words, NULL);
}

static bool speaks_only_of_success(const char *words)
{
    return pattern_match(
               "(?i)\\b(?:pass(?:es|ed|ing)?|works?|fine|green|fixed|unsupported|skipped)\\b",
               words, NULL) &&
           !speaks_of_failure(words);
}

/* Returns the list that a line's names belong in, or NULL when nothing says that they failed. */
static Excerpt *list_for(LitNames *names, const char *text)
{
    g_autofree char *words = pattern_replace(" :: \\S+", text, "");
    bool is_item = pattern_match("^" ITEM_MARKS "*+" SUITE_IN_SENTENCE " :: ", text, NULL);
    if (speaks_only_of_success(words) || (is_item && names->lists_others))
        return NULL;
    if (is_item && pattern_match("^" ITEM_MARKS, text, NULL))
        return names->marked;
    if (is_item)
        return names->bare;
    if (speaks_of_failure(words))
        return names->mentioned;
    return NULL;
}

static void note_names_without_heading(LitNames *names, const Line *line)
{
    Excerpt *list = list_for(names, line->text);
    if (!list)
        return;
    g_auto(GStrv) found = names_in(line->text);
    STRV_EACH (name, found)
        excerpt_add(list, *name, line->number);
}

bool lit_names_feed(Scanner *scanner, const Line *line)
{
    LitNames *names = &scanner->names;
    const char *text = line->text;
    if (line->length == 0 || line->length > LONGEST_LINE_OF_NAMES)
        return false;
    if (text_after(text, "Testing Time: "))
        names->saw_summary = true;
    /* In a machine's log, the last byte rules out nearly every line. */
    bool ends_in_colon = text[line->length - 1] == ':';
    if (scanner->from_runner && !names->listed_code && !names->lists_passes && !ends_in_colon)
        return false;
    if (strstr(text, " Tests (") && read_heading(scanner, line))
        return true;

    if (!strstr(text, " :: ")) {
        /* A list goes on after a remark in brackets, or the dots that stand for rows left out. */
        if (!scanner->from_runner &&
            pattern_match("^(?:\\.{3}|\\xE2\\x80\\xA6|[(<[].*[])>])$", text, NULL))
            return false;
        names->listed_code = NULL;
        if (!strstr(text, " Tests (")) {
            names->lists_others = ends_in_colon && speaks_only_of_success(text);
            names->lists_passes = false;
        }
        return false;
    }
    if (names->listed_code) {
        read_listed_failures(scanner, text, line->number);
        return true;
    }
    if (names->lists_passes) {
        order_note_listed_pass(scanner->order, scanner->passes->names->len);
        passes_add(scanner->passes, text, line->length);
        return true;
    }
    if (!scanner->from_runner)
        note_names_without_heading(names, line);
    return false;
}

static bool is_only_a_name(const Failure *failure)
{
    return failure->fault.kind == KIND_UNKNOWN && test_id(failure->what.name).under_lit;
}

static bool is_fault_without_name(const Failure *failure)
{
    return !failure->what.name && failure->fault.kind != KIND_INFRASTRUCTURE &&
           failure->fault.kind != KIND_CONFIGURE;
}

/* In a paste that has nothing else, one name and one fault are taken to belong together. */
static void join_name_and_fault(GPtrArray *failures)
{
    if (failures->len != 2)
        return;
    guint named_index = is_only_a_name(failures->pdata[1]);
    const Failure *named = failures->pdata[named_index];
    Failure *fault = failures->pdata[1 - named_index];
    if (!is_only_a_name(named) || !is_fault_without_name(fault))
        return;
    test_set_runner(&fault->what, test_runner(&named->what));
    text_set(&fault->what.name, named->what.name);
    text_set(&fault->what.program, named->what.program);
    text_set(&fault->what.test_case, named->what.test_case);
    device_complete(&fault->what.device, &named->what.device);
    g_ptr_array_remove_index(failures, named_index);
}

static bool has_named_failure(const Log *log)
{
    ARRAY_EACH (Failure, failure, log->failures)
        if (failure->what.name)
            return true;
    return false;
}

static void copy_name(const Line *line, void *names)
{
    excerpt_add(names, line->text, line->number);
}

static void add_name(const Line *line, void *scanner)
{
    add_failure(scanner, NULL, line->text, line->number);
}

void lit_names_end(Scanner *scanner)
{
    LitNames *names = &scanner->names;
    g_autoptr(Excerpt) failed = excerpt_new();
    excerpt_each(names->marked, copy_name, failed);
    /* Beside lit's own summary, bare names are the end of a list whose heading was cut off. */
    if (!names->saw_summary)
        excerpt_each(names->bare, copy_name, failed);
    if (!names->saw_summary && !failed->text->len && !has_named_failure(scanner->log))
        excerpt_each(names->mentioned, copy_name, failed);
    excerpt_each(failed, add_name, scanner);
    if (!scanner->from_runner)
        join_name_and_fault(scanner->log->failures);
}
