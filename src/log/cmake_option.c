#include "log/cmake_option.h"

#include "base/pattern.h"
#include "base/text.h"

#define TRUE_VALUE "(?i)^(?:ON|YES|TRUE|Y|[1-9]\\d*)$"

void cmake_option_clear(CmakeOption *option)
{
    g_free(option->name);
}

CmakeOption cmake_option_parse(const char *word)
{
    Match match;
    if (!pattern_match("^(?:--cmake-opt=)?-D *([^:=]+)(?::[^=]*)?=", word, &match))
        return (CmakeOption){0};
    return (CmakeOption){match_group(&match, 1), match_rest(&match)};
}

const char *cmake_options_value(char *const *words, const char *name)
{
    const char *value = NULL;
    STRV_EACH (word, words) {
        g_auto(CmakeOption) option = cmake_option_parse(*word);
        if (text_equal(option.name, name))
            value = option.value;
    }
    return value;
}

bool cmake_options_enable(char *const *words, const char *name)
{
    return pattern_match(TRUE_VALUE, cmake_options_value(words, name), NULL);
}

/* A number may be meant as one, so only the words for true stand for each other. */
static bool same_value(const char *a, const char *b)
{
    static const char switched_on[] = "(?i)^(?:ON|YES|TRUE|1)$";
    return text_equal(a, b) ||
           (pattern_match(switched_on, a, NULL) && pattern_match(switched_on, b, NULL));
}

bool cmake_options_include(char *const *words, const char *word)
{
    g_auto(CmakeOption) wanted = cmake_option_parse(word);
    if (!wanted.name)
        return strv_has(words, word);
    STRV_EACH (other, words) {
        g_auto(CmakeOption) option = cmake_option_parse(*other);
        if (text_equal(option.name, wanted.name) && same_value(option.value, wanted.value))
            return true;
    }
    return false;
}
