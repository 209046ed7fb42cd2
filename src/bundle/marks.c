#include "bundle/marks.h"

#include "base/pattern.h"
#include "base/text.h"

/* A signature leaves out the quotes and brackets around what it keeps. */
static char *without_punctuation(const char *word)
{
    return pattern_replace("^[`'\"(<]+(?=.*\\w)|(?<=[\\w\\]])[`'\"()>,:;.]+$", word, "");
}

static GStrv words_of(const char *text)
{
    GStrv words = g_strsplit_set(text, " \t", -1);
    strv_remove(words, "");
    return words;
}

static bool is_in_signature(const char *word, char *const *signature)
{
    g_autofree char *bare = without_punctuation(word);
    return strv_has(signature, bare);
}

static bool is_plain_word(const char *word, G_GNUC_UNUSED char *const *signature)
{
    return pattern_match("^[A-Za-z_]+$", word, NULL);
}

typedef bool WordTest(const char *word, char *const *signature);

/* Anything may stand where words were left out. */
static char *mark_line(const char *line, WordTest *keeps, char *const *signature)
{
    g_auto(GStrv) words = words_of(line);
    GString *mark = g_string_new(NULL);
    const char *gap = "";
    STRV_EACH (word, words) {
        if (!keeps(*word, signature)) {
            if (mark->len)
                gap = ".*";
            continue;
        }
        g_autofree char *literal = g_regex_escape_string(*word, -1);
        g_string_append_printf(mark, "%s%s", gap, literal);
        gap = "\\s+";
    }
    return g_string_free(mark, FALSE);
}

static GStrv mark_lines(const char *message, WordTest *keeps, char *const *signature)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    GStrv marks = NULL;
    STRV_EACH (line, lines) {
        /* Another machine may lack the symbols for a stack trace. */
        if (pattern_match("^\\s*#\\d+ ", *line, NULL))
            continue;
        g_autofree char *mark = mark_line(*line, keeps, signature);
        /* A line may share a small word with the signature by chance. */
        if (!pattern_match("^[a-z]{0,3}$", mark, NULL))
            strv_add_once(&marks, mark);
    }
    return marks;
}

GStrv marks_of(const Failure *failure)
{
    if (!failure->signature || !failure->message)
        return NULL;
    g_auto(GStrv) words = words_of(failure->signature);
    g_auto(GStrv) signature = NULL;
    STRV_EACH (word, words)
        strv_take(&signature, without_punctuation(*word));

    /* A leak's signature names types, and its message names the functions that free them. */
    if (failure->kind == KIND_LEAK)
        return mark_lines(failure->message, is_plain_word, signature);
    return mark_lines(failure->message, is_in_signature, signature);
}
