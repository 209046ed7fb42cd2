#include "output/lit_names.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_NAMES_IN_LINE 256

/* In a sentence, a suite's name is one word, or several that all start with a capital. */
#define SUITE_IN_SENTENCE                                                                          \
    "(?<![\\w.+-])(?!(?:The|Tests?|Fail\\w*|Also|And|Only) )(?:(?:[A-Z][a-z]+ ){0,4}[A-Z][a-z]+|[A-Z][\\w.+-]*)"

/* A path ends at a space, unless only a file's name goes on from there to the end of the line. */
#define PATH_WORD "[^\\s`|\\]<]*"
#define PATH_AFTER_SUITE                                                                           \
    "(?: :: [\\w.+-]+(?= :: )){0,3} :: "                                                           \
    "(?:[\\w/-]+(?: [\\w/-]+)+\\.[a-z]+$|(?=" PATH_WORD "[./]\\w)" PATH_WORD                       \
    "[^\\s`|\\]<.,;:!?*)'\"])"

GStrv lit_names_in(const char *text)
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

GStrv lit_names_in_item(const char *text)
{
    Match match;
    if (!pattern_match("^" ITEM_MARKS
                       "*+(?![^:]{0,80} [A-Z]{2}\\S* :: )([^:`*]{1,80}?" PATH_AFTER_SUITE ")",
                       text, &match))
        return lit_names_in(text);
    GStrv names = NULL;
    strv_take(&names, match_group(&match, 1));
    g_auto(GStrv) more = lit_names_in(match_rest(&match));
    strv_extend(&names, more);
    return names;
}

bool lit_name_starts_item(const char *text)
{
    return pattern_match("^" ITEM_MARKS "*+" SUITE_IN_SENTENCE " :: ", text, NULL);
}
