#include "replay/same_line.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"
#include "source/line_map.h"

#define MOST_STATEMENT_LINES 12

/* These are the lines of one statement. Compilers differ in which of them they report. */
typedef struct {
    gint64 first, last;
    char *text;
} Statement;

static void statement_clear(Statement *statement)
{
    g_free(statement->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

static bool ends_statement(const char *line)
{
    return pattern_match("^\\s*(?:$|//|/?\\*|#|;)|[;{}:]\\s*(?://.*|/\\*.*)?$", line, NULL);
}

static Statement statement_at(const FailureInFile *file)
{
    gint64 line = failure_line_of_place(file->failure);
    g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
    gint64 count = strv_count(lines);
    Statement statement = {line, line};
    if (line < 1 || line > count)
        return statement;

    bool is_code = file->failure->basis != BASIS_FILECHECK;
    while (is_code && statement.first > MAX(line - MOST_STATEMENT_LINES, 1) &&
           !ends_statement(lines[statement.first - 2]))
        statement.first--;
    while (is_code && statement.last < MIN(line + MOST_STATEMENT_LINES, count) &&
           !ends_statement(lines[statement.last - 1]))
        statement.last++;
    g_auto(GStrv) own = NULL;
    for (gint64 number = statement.first; number <= statement.last; number++)
        strv_add(&own, lines[number - 1]);
    statement.text = strv_join("\n", own);
    return statement;
}

static GStrv words_in(const char *text)
{
    GStrv words = NULL;
    Match match;
    while (pattern_match("\\w+", text, &match)) {
        strv_take(&words, match_group(&match, 0));
        text = match_rest(&match);
    }
    return words;
}

static bool use_like_macros(const char *first, const char *second)
{
    static const char any_call[] = "(\\w+) *\\(";
    static const char macro_call[] = "\\b[A-Z][A-Z\\d_]+ *\\(";
    g_autofree char *callee = pattern_capture(any_call, first);
    g_autofree char *other_callee = pattern_capture(any_call, second);
    if (callee && text_equal(callee, other_callee))
        return true;
    return pattern_match(macro_call, first, NULL) && pattern_match(macro_call, second, NULL);
}

/* CI may not have had the very commit that the recipe names, as when it merged a moving branch.
 * So its line counts only if the statement there could have printed the same. */
static bool could_fail_alike(const Statement *in_ci, const Statement *here, const Failure *failure)
{
    g_autofree char *signature = signature_words(failure->signature);
    g_auto(GStrv) quoted = words_in(signature);
    g_auto(GStrv) words_in_ci = words_in(in_ci->text);
    g_auto(GStrv) words_here = words_in(here->text);
    guint found_here = 0;
    guint found_in_both = 0;
    STRV_EACH (word, quoted) {
        found_here += strv_has(words_here, *word);
        found_in_both += strv_has(words_here, *word) && strv_has(words_in_ci, *word);
    }
    /* A sanitizer quotes nothing of the source. */
    if (failure->kind == KIND_SANITIZER)
        return true;
    bool inside_macro = failure->kind == KIND_ASSERTION && found_here < strv_count(quoted);
    if (inside_macro)
        return use_like_macros(in_ci->text, here->text);
    return found_here > 0 && found_in_both == found_here;
}

static bool output_reports_line(const char *output, const Failure *here, gint64 line)
{
    g_autofree char *path = failure_path_of_place(here);
    g_autofree char *report = g_strdup_printf("%s:%" G_GINT64_FORMAT ":", path, line);
    /* These end the program, so any other mention of a line is a frame of a stack. */
    return here->kind != KIND_ASSERTION && here->kind != KIND_SANITIZER && text_has(output, report);
}

LineMatch same_line(FailureInFile ci, FailureInFile here, const char *output)
{
    g_auto(Statement) in_ci = statement_at(&ci);
    g_auto(Statement) failed = statement_at(&here);
    if (!in_ci.text || !failed.text)
        return LINES_UNKNOWN;
    LineRange now = line_map(ci.text, here.text, failure_line_of_place(ci.failure));
    if (MAX(now.first, failed.first) <= MIN(now.last, failed.last))
        return LINES_SAME;
    if (!now.edited && output_reports_line(output, here.failure, now.first))
        return LINES_SAME;

    /* A line that is gone and a line that is new may be one line that moved. */
    LineRange then = line_map(here.text, ci.text, failure_line_of_place(here.failure));
    if (now.edited && then.edited)
        return LINES_UNKNOWN;
    if (!could_fail_alike(&in_ci, &failed, here.failure))
        return LINES_UNKNOWN;
    return LINES_OTHER;
}
