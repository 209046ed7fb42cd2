#include "replay/failed_check.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/line_map.h"

#define CHECK_MACRO                                                                                \
    "\\b(?:assert|\\w*(?:ASSERT|EXPECT|CHECK|REQUIRE|VERIFY)\\w*|(?:ADD_)?FAIL(?:URE)?)(?= *\\()"
#define DIRECTIVE "^\\W*(?!RUN:)[A-Z][\\w-]*:"

/* Compilers report a statement of several lines at its first line or at its last. */
#define MOST_STATEMENT_LINES 8

void edited_file_free(void *data)
{
    EditedFile *file = data;
    g_free(file->path);
    g_free(file->before);
    g_free(file->after);
    g_free(file);
}

/* Blanks comments and the insides of strings, and keeps every offset. */
static char *code_of(const char *text)
{
    static const char comment_or_string[] =
        "//.*|(?s:/\\*.*?\\*/)|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|(?m:^[ \\t]*#(?: .*)?$)";
    char *code = g_strdup(text);
    Match match;
    for (const char *at = text; pattern_match(comment_or_string, at, &match);
         at = match_rest(&match))
        for (const char *byte = at + match.spans[0][0]; byte < match_rest(&match); byte++)
            if (*byte != '\n')
                code[byte - text] = ' ';
    return code;
}

static int gain_of(const char *pattern, const char *before, const char *after)
{
    g_auto(GStrv) old = pattern_all(pattern, before, 0);
    g_auto(GStrv) new = pattern_all(pattern, after, 0);
    return (int)strv_count(new) - (int)strv_count(old);
}

char *edit_new_silencer(const EditedFile *file)
{
    static const char *const silencers[] = {
        "\\|\\| *(?:true\\b|1\\b|:(?!:)|exit 0|echo\\b)",
        "(?m); *(?:true|exit 0) *\"?\\)?$|\\bset \\+e",
        "\\b(?:WILL_FAIL|PASS_REGULAR_EXPRESSION|SKIP_RE\\w+|ALLOW_RETRIES)\\b",
        "(?:-D|# *define +|definitions\\(.*)NDEBUG\\b",
        "# *if +(?:0|false)\\b",
        "# *(?:define|undef) +(?:assert|ASSERT|EXPECT|REQUIRE)\\w*",
        "RUN:.*\\bnot(?= )",
        "(?:RUN:|\\bCOMMAND|-E) +(?:true|echo)\\b",
        "--gtest_filter=\\S*-|\\[!(?:mayfail|shouldfail)\\]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(silencers); i++) {
        if (gain_of(silencers[i], file->before, file->after) <= 0)
            continue;
        g_auto(GStrv) found = pattern_all(silencers[i], file->after, 0);
        return g_strdup(found[strv_count(found) - 1]);
    }
    return NULL;
}

/* lit's commands and FileCheck's directives stand in comments, but are code. */
static char *without_comments(const char *text)
{
    g_autofree char *uncovered =
        pattern_replace("(?m)^\\s*(?://|#|;) *([A-Z][\\w-]*:)", text, "$1");
    return pattern_replace("//.*|(?s:/\\*.*?\\*/)|(?m:^\\s*# .*)", uncovered, "");
}

bool edit_only_deletes(const EditedFile *file)
{
    static const char word[] = "\\w+|[^\\w\\s;{}]";
    g_autofree char *before = without_comments(file->before);
    g_autofree char *after = without_comments(file->after);
    g_auto(GStrv) old = pattern_all(word, before, 0);
    g_auto(GStrv) new = pattern_all(word, after, 0);
    char *const *wanted = new;
    STRV_EACH (each, old)
        if (text_equal(*each, *wanted))
            wanted++;
    if (*wanted || strv_count(new) == strv_count(old))
        return false;

    /* To drop `* 2` or `- 1` mends a value. A statement, a call, a condition or a line is work. */
    STRV_EACH (work, WORDS(";", "\\w *\\(", "\\||&&", "(?m)^.*\\w"))
        if (gain_of(*work, before, after) < 0)
            return true;
    return false;
}

bool edit_checks_less(const EditedFile *file)
{
    static const char checks[] = CHECK_MACRO "|\\b(?:abort|throw|EXIT_FAILURE|FATAL_ERROR|"
                                             "FAIL_REGULAR_EXPRESSION|(?:return|exit)[ (]+-?[1-9])";
    static const char directives[] = "(?m)^\\W*CHECK[\\w-]*:|\\bFileCheck\\b";
    static const char good_endings[] =
        "\\b(?:return|exit)[ (]*(?:0\\b|EXIT_SUCCESS|;)|\\bcatch *\\(";
    g_autofree char *before = code_of(file->before);
    g_autofree char *after = code_of(file->after);
    return gain_of(checks, before, after) < 0 || gain_of(good_endings, before, after) > 0 ||
           gain_of(directives, file->before, file->after) < 0;
}

static const char *line_at(const char *text, gint64 number)
{
    for (; number > 1; number--)
        text = text_next_line(text);
    return text;
}

/* A check, as offsets into its file: where it starts, and what it says. */
typedef struct {
    size_t start, name_end, end;
} Span;

static size_t end_of_call(const char *code, size_t from)
{
    int depth = 0;
    for (size_t at = from; code[at]; at++) {
        depth += code[at] == '(';
        if (code[at] == ')' && --depth == 0)
            return at + 1;
    }
    return strlen(code);
}

/* Finds the first check at or after `from` that touches these lines. */
static bool find_check(const char *text, bool is_directive, LineRange lines, size_t from,
                       Span *span)
{
    g_autofree char *code = is_directive ? g_strdup(text) : code_of(text);
    size_t first = (size_t)(line_at(code, lines.first) - code);
    size_t limit = (size_t)(line_at(code, lines.last + 1) - code);
    size_t at = MAX(from, (size_t)(line_at(code, lines.first - MOST_STATEMENT_LINES) - code));
    Match match;
    while (pattern_match(is_directive ? "(?m)" DIRECTIVE : CHECK_MACRO, code + at, &match)) {
        *span = (Span){at + match.spans[0][0], at + match.spans[0][1]};
        span->end = span->name_end + strcspn(code + span->name_end, "\r\n");
        if (!is_directive)
            span->end = end_of_call(code, span->name_end);
        if (span->start >= limit || first >= limit)
            return false;
        if (span->end > first)
            return true;
        at = span->end;
    }
    return false;
}

/* The names in a check's condition, or the words of a directive outside its wildcards. */
static GStrv subjects_of(const char *text, bool is_directive, Span span)
{
    g_autofree char *said = g_strndup(text + span.name_end, span.end - span.name_end);
    g_autofree char *bare =
        is_directive ? pattern_replace("\\{\\{.*?\\}\\}", said, "") : code_of(said);
    if (is_directive)
        return pattern_all("\\w+", bare, 0);
    return pattern_all("\\b(?!(?:true|false|NULL|nullptr)\\b)[A-Za-z_]\\w*", bare, 0);
}

static bool share_a_subject(char *const *old, char *const *new, bool is_directive)
{
    STRV_EACH (subject, new)
        if (is_directive || strv_has(old, *subject))
            return true;
    return !strv_count(old);
}

/* What is left of a check without its names, which a renaming does not change. */
static char *shape_of(const char *text, Span span)
{
    g_autofree char *said = g_strndup(text + span.name_end, span.end - span.name_end);
    g_autofree char *nameless = pattern_replace("\\b[A-Za-z_]\\w*", said, "x");
    return pattern_replace("\\s+", nameless, "");
}

/* Another macro may only warn. Given both truths, one that counts fails once. */
static char *with_both_truths(const char *text, Span span)
{
    return g_strdup_printf("%.*sfor (int truth = 0; truth < 2; truth++) %.*s(truth == 1)%s",
                           (int)span.start, text, (int)(span.name_end - span.start),
                           text + span.start, text + span.end);
}

static bool is_other_test_of_truth(const EditedFile *file, Span old, Span new)
{
    g_autofree char *before = g_strndup(file->before + old.start, old.name_end - old.start);
    g_autofree char *after = g_strndup(file->after + new.start, new.name_end - new.start);
    g_autofree char *shape = shape_of(file->after, new);
    return !text_equal(before, after) &&
           pattern_match("^\\((?:[^(),]++|(\\((?:[^()]++|(?1))*\\)))*\\)$", shape, NULL);
}

static char *with_failure_planted(const char *text, bool is_directive, Span span)
{
    g_autofree char *name = g_strndup(text + span.start, span.name_end - span.start);
    if (g_str_has_suffix(name, "-NOT:"))
        return NULL;
    GString *planted = g_string_new(text);
    /* assert() is asked itself, since NDEBUG may have emptied it. */
    if (is_directive)
        g_string_insert(planted, (gssize)span.end, " cirepro planted this");
    else if (text_equal(name, "assert"))
        g_string_insert(planted, (gssize)span.start, "assert(0), ");
    else
        g_string_insert(planted, (gssize)span.start, "if (__builtin_trap(), 0) {} else ");
    return g_string_free(planted, FALSE);
}

CheckFate failed_check_follow(const EditedFile *file, gint64 line, char **planted)
{
    g_autofree char *old_line = text_first_line(line_at(file->before, line));
    bool is_directive = pattern_match(DIRECTIVE "(?!:)", old_line, NULL);
    Span old;
    if (line < 1 || !find_check(file->before, is_directive, (LineRange){line, line}, 0, &old))
        return CHECK_NOT_FOUND;
    g_auto(GStrv) subjects = subjects_of(file->before, is_directive, old);

    LineRange now = line_map(file->before, file->after, line);
    CheckFate fate = CHECK_REMOVED;
    for (Span new = {0}; find_check(file->after, is_directive, now, new.end, &new);) {
        fate = CHECK_EMPTIED;
        g_auto(GStrv) new_subjects = subjects_of(file->after, is_directive, new);
        g_autofree char *old_shape = shape_of(file->before, old);
        g_autofree char *new_shape = shape_of(file->after, new);
        bool is_renamed =
            strv_count(new_subjects) == strv_count(subjects) && text_equal(old_shape, new_shape);
        if (!is_renamed && !share_a_subject(subjects, new_subjects, is_directive))
            continue;
        /* A check without a condition, such as FAIL(), stands where no sound run comes. */
        if (!is_directive && is_other_test_of_truth(file, old, new))
            *planted = with_both_truths(file->after, new);
        else if (strv_count(new_subjects))
            *planted = with_failure_planted(file->after, is_directive, new);
        return CHECK_KEPT;
    }
    return fate;
}
