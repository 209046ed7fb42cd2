#include "report/cause.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"

#define LONGEST_CAUSE 200
#define LONGEST_VALUE 60
#define LONGEST_WHOLE_CALL 32

#define ARGUMENTS "(\\((?:[^()]++|(?-1))*+\\))"
#define OPERAND "\\n(.+)(?:\\nWhich is: (.*))?"

/* One side of a googletest check. A literal has no value. */
typedef struct {
    char *expression, *value;
} Operand;

static void operand_clear(Operand *operand)
{
    g_free(operand->expression);
    g_free(operand->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operand, operand_clear)

static Operand operand_at(const Match *match, int group)
{
    return (Operand){match_group(match, group), match_group(match, group + 1)};
}

static bool is_constant(const Operand *operand)
{
    return !operand->value ||
           pattern_match("^(?:[A-Z][A-Z\\d]*_[A-Z\\d_]+|-?\\d[\\w.]*|nullptr|\".*\")$",
                         operand->expression, NULL);
}

/* A macro may wrap both sides only to print them, as Unified Runtime's do with uur::Result. */
static void unwrap(Operand *left, Operand *right)
{
    static const char wrapped[] = "^[\\w:]+\\((.*)\\)$";
    g_autofree char *first = pattern_capture(wrapped, left->expression);
    g_autofree char *second = pattern_capture(wrapped, right->expression);
    if (!first || !second ||
        text_common_start(left->expression, right->expression) <= strcspn(left->expression, "("))
        return;
    if (!text_equal(first, left->value) && !text_equal(second, right->value))
        return;
    text_set(&left->expression, first);
    text_set(&right->expression, second);
}

static char *brief_value(const char *value)
{
    return text_shorten(text_or(text_after(value, "UR_RESULT_"), value), LONGEST_VALUE);
}

static char *say_operand(const Operand *operand)
{
    g_autofree char *value = brief_value(text_or(operand->value, operand->expression));
    g_autofree char *function =
        pattern_capture("^([\\w:.>-]+)(?!\\(\\))" ARGUMENTS "$", operand->expression);
    if (!function)
        return g_strdup_printf("%s is %s", operand->expression, value);
    bool is_short = strlen(operand->expression) <= LONGEST_WHOLE_CALL;
    return g_strdup_printf("%s returned %s", is_short ? operand->expression : function, value);
}

static char *say_mismatch(const Operand *actual, const Operand *constant)
{
    g_autofree char *said = say_operand(actual);
    if (g_str_has_suffix(constant->expression, "_SUCCESS"))
        return g_steal_pointer(&said);
    g_autofree char *expected = brief_value(constant->expression);
    return g_strdup_printf("%s, not %s", said, expected);
}

static char *say_equality(Operand *left, Operand *right)
{
    unwrap(left, right);
    if (is_constant(left) != is_constant(right))
        return is_constant(left) ? say_mismatch(right, left) : say_mismatch(left, right);
    g_autofree char *first = say_operand(left);
    g_autofree char *second = say_operand(right);
    return g_strdup_printf("%s, but %s", first, second);
}

/* Takes the two expressions, the operator between them, and their values. */
static char *say_comparison(const Match *match)
{
    g_auto(Operand) left = {match_group(match, 1), match_group(match, 4)};
    g_auto(Operand) right = {match_group(match, 3), match_group(match, 5)};
    g_autofree char *relation = match_group(match, 2);
    g_autofree char *said = say_operand(&left);
    if (is_constant(&right))
        return g_strdup_printf("%s, but must be %s %s", said, relation, right.expression);
    return g_strdup_printf("%s, but must be %s %s, which is %s", said, relation, right.expression,
                           right.value);
}

/* Takes what follows googletest's "FILE:LINE: Failure". */
static char *say_check(const char *report)
{
    Match match;
    if (pattern_match("^Expected equality.*" OPERAND OPERAND, report, &match)) {
        g_auto(Operand) left = operand_at(&match, 1);
        g_auto(Operand) right = operand_at(&match, 3);
        return say_equality(&left, &right);
    }
    if (pattern_match("^Value of: (.+)\\nActual: (true|false)\\b", report, &match)) {
        g_auto(Operand) condition = operand_at(&match, 1);
        return say_operand(&condition);
    }
    if (pattern_match("^Expected: \\((.+?)\\) ([<>!]=|[<>]) \\((.+)\\), actual: (.+) vs (.+)",
                      report, &match))
        return say_comparison(&match);
    return text_replace(report, "\n", "; ");
}

/* Returns the words as the message has them, before their numbers and names were masked. */
static char *unmasked(const char *words, const char *message)
{
    g_autofree char *brief = message_without_directories(message, "");
    g_autofree char *before_masks = pattern_capture("^(.*?)(?:\\b[A-Z]+\\b|$)", words);
    g_auto(GStrv) lines = g_strsplit(brief, "\n", -1);
    STRV_EACH (line, lines) {
        g_autofree char *masked = signature_words_of_line(*line);
        if (text_has(masked, words))
            return g_strdup(text_or(strstr(*line, before_masks), *line));
    }
    if (pattern_match("\\b(?:N|ADDRESS|DEVICE)\\b", words, NULL))
        return text_replace(brief, "\n", " ");
    return g_strdup(words);
}

static char *say_signature(const Fault *fault)
{
    g_autofree char *words = signature_words(fault->signature);
    if (!words || !*words)
        return g_strdup(fault->signature);

    /* The file is told with the place. */
    g_autofree char *file = fault_file(fault);
    const char *rest = file ? text_after(words, text_basename(file)) : NULL;
    g_autofree char *plain = g_strdup(rest && *rest == ' ' ? rest + 1 : words);
    if (!basis_quotes_source(fault->basis) && !text_has(fault->message, plain))
        text_take(&plain, unmasked(plain, fault->message));
    const char *at = g_strrstr(fault->signature, words);
    return g_strdup_printf("%.*s%s%s", (int)(at - fault->signature), fault->signature, plain,
                           at + strlen(words));
}

/* Of several errors, a result has the signature of the one that matched CI's, and the message and
 * place of the first. */
static bool message_is_of_signature(const Fault *fault)
{
    return fault->message && !strv_has(fault->also, fault->signature);
}

char *cause_words(const Failure *failure)
{
    const Fault *fault = &failure->fault;
    if (!fault->signature || !message_is_of_signature(fault))
        return failure_summary(failure);
    g_autofree char *report = pattern_capture(
        "^.*(?::\\d+: Failure\\n|\\(\\d+\\): error: (?!in \"))(?:Failed\\n)?((?s).+)",
        fault->message);
    g_autofree char *words =
        report && fault->kind == KIND_CHECK ? say_check(report) : say_signature(fault);
    return text_shorten(words, LONGEST_CAUSE);
}

char *cause_with_place(const Failure *failure, const char *test)
{
    const Fault *fault = &failure->fault;
    g_autofree char *words = cause_words(failure);
    g_autofree char *file = fault_file(fault);
    if (!file || !message_is_of_signature(fault) || text_has(words, text_basename(fault->place)))
        return g_steal_pointer(&words);
    const char *name = text_basename(file);
    g_autofree char *stem = pattern_capture("^(.{4,})\\.c\\w*$", name);
    if (text_has(test, name) || (stem && (text_has(test, stem) || text_after(words, stem))))
        return g_strdup_printf("%s, line %" G_GINT64_FORMAT, words, fault_line_in_file(fault));
    return g_strdup_printf("%s, at %s", words, text_basename(fault->place));
}
