#include "quarantine/lit_condition.h"

#include "base/pattern.h"
#include "base/text.h"

static const Field lit_setting_fields[] = {
    {FIELD(LitSetting, features, FIELD_WORDS)}, {FIELD(LitSetting, implied, FIELD_WORDS)},
    {FIELD(LitSetting, lacking, FIELD_WORDS)},  {FIELD(LitSetting, possible, FIELD_WORDS)},
    {FIELD(LitSetting, name, FIELD_TEXT)},      {0},
};
SCHEMA_DEFINE(LitSetting, lit_setting, lit_setting_fields, 0);

static bool surely_has(const LitSetting *setting, const char *feature)
{
    return strv_has(setting->features, feature) || strv_has(setting->implied, feature);
}

static bool may_hold(char *const *term, const LitSetting *setting)
{
    STRV_EACH (word, term) {
        const char *negated = text_after(*word, "!");
        if (negated && surely_has(setting, negated))
            return false;
        if (!negated && !surely_has(setting, *word) && !strv_has(setting->possible, *word))
            return false;
    }
    return true;
}

/* Upstream rarely negates a feature, so that is done only where nothing else will do. */
static bool exclude(GStrv *term, const LitSetting *failing, const LitSetting *passing)
{
    if (!may_hold(*term, passing))
        return true;
    STRV_EACH (feature, failing->lacking) {
        if (surely_has(passing, *feature)) {
            strv_addf(term, "!%s", *feature);
            return true;
        }
    }
    return false;
}

static GStrv words_of(const char *conjunction)
{
    g_autofree char *packed = pattern_replace("\\s+", conjunction, "");
    return g_strsplit(packed, "&&", -1);
}

static bool surely_holds(const char *term, const LitSetting *setting)
{
    g_auto(GStrv) words = words_of(term);
    STRV_EACH (word, words) {
        const char *negated = text_after(*word, "!");
        if (negated && !strv_has(setting->lacking, negated))
            return false;
        if (!negated && !surely_has(setting, *word) && !text_equal(*word, "true"))
            return false;
    }
    return true;
}

static bool is_needed(const char *term, char *const *terms, const GPtrArray *failing)
{
    ARRAY_EACH (LitSetting, setting, failing) {
        bool covered_without = false;
        STRV_EACH (other, terms)
            covered_without |= !text_equal(*other, term) && surely_holds(*other, setting);
        if (!covered_without)
            return true;
    }
    return false;
}

/* A setting of which little is known has a wide term, which may make narrower ones needless. */
static void drop_needless(GStrv terms, const GPtrArray *failing)
{
    g_auto(GStrv) candidates = g_strdupv(terms);
    STRV_EACH (term, candidates)
        if (!is_needed(*term, terms, failing))
            strv_remove(terms, *term);
}

LitCondition lit_condition_find(const GPtrArray *failing, const GPtrArray *passing)
{
    g_auto(GStrv) terms = NULL;
    ARRAY_EACH (LitSetting, setting, failing) {
        g_auto(GStrv) words = g_strdupv(setting->features);
        ARRAY_EACH (LitSetting, spared, passing)
            if (!exclude(&words, setting, spared))
                return (LitCondition){.failing = setting, .passing = spared};
        g_autofree char *term = strv_join(" && ", words);
        strv_add_once(&terms, *term ? term : "true");
    }
    drop_needless(terms, failing);
    return (LitCondition){.terms = g_steal_pointer(&terms)};
}

static bool conjunction_covers(const char *conjunction, char *const *term)
{
    g_auto(GStrv) words = words_of(conjunction);
    STRV_EACH (word, words)
        if (!strv_has(term, *word) && !strv_has(WORDS("*", "true"), *word))
            return false;
    return strv_count(words) > 0;
}

/* Parentheses are not followed. The worst that comes of that is a term that was not needed. */
bool lit_condition_covers(const char *expression, const char *term)
{
    g_auto(GStrv) words = words_of(term);
    g_auto(GStrv) items = g_strsplit(expression, ",", -1);
    STRV_EACH (item, items) {
        if (strchr(*item, '('))
            continue;
        g_auto(GStrv) alternatives = g_strsplit(*item, "||", -1);
        STRV_EACH (alternative, alternatives)
            if (conjunction_covers(*alternative, words))
                return true;
    }
    return false;
}
