#include "recipe/option_value.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"

static bool refuse(const OptionSyntax *option, const char *text, const char *wanted, GError **error)
{
    return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", option->name, wanted, text);
}

static bool read_count(const OptionSyntax *option, const char *text, gint64 *count, GError **error)
{
    if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT, count, NULL))
        return refuse(option, text, "a whole number from 1 up", error);
    return true;
}

static bool read_seconds(const OptionSyntax *option, const char *text, double *seconds,
                         GError **error)
{
    char *unit = NULL;
    *seconds = g_ascii_strtod(text, &unit);
    if (*unit == 'h')
        *seconds *= 3600;
    if (*unit == 'm')
        *seconds *= 60;
    if (!pattern_match("^\\d{1,7}(\\.\\d+)?[smh]?$", text, NULL) || *seconds <= 0)
        return refuse(option, text, "a time such as 90s, 10m or 2h", error);
    return true;
}

static bool read_path(const OptionSyntax *option, const char *text, char **path, GError **error)
{
    /* The shell leaves the tilde of --source=~/llvm as it is. */
    const char *in_home = text_after(text, "~/");
    if (in_home)
        text_take(path, path_join(g_get_home_dir(), in_home));
    else
        text_take(path, g_canonicalize_filename(text, NULL));

    bool is_directory = g_file_test(*path, G_FILE_TEST_IS_DIR);
    if (option->type == VALUE_DIRECTORY && !is_directory)
        return refuse(option, text, "a directory that exists", error);
    if (option->type == VALUE_FILE && (is_directory || !file_exists(*path)))
        return refuse(option, text, "a file that exists", error);
    return true;
}

static bool read_choice(const OptionSyntax *option, const char *text, unsigned *choice,
                        GError **error)
{
    g_auto(GStrv) names = g_strsplit(option->value, "|", -1);
    for (unsigned i = 0; names[i]; i++) {
        if (text_equal(names[i], text)) {
            *choice = i + 1;
            return true;
        }
    }
    return refuse(option, text, option->value, error);
}

bool option_value_read(const OptionSyntax *option, const char *text, void *member, GError **error)
{
    if (option->pattern && !pattern_match(option->pattern, text, NULL))
        return refuse(option, text, text_or(option->expected, option->value), error);

    switch (option->type) {
    case VALUE_FLAG:
        *(bool *)member = true;
        return true;
    case VALUE_TEXT:
        text_set(member, text);
        return true;
    case VALUE_FILE:
    case VALUE_DIRECTORY:
        return read_path(option, text, member, error);
    case VALUE_LIST:
        strv_add(member, text);
        return true;
    case VALUE_COUNT:
        return read_count(option, text, member, error);
    case VALUE_NUMBER:
        *(double *)member = g_ascii_strtod(text, NULL);
        return true;
    case VALUE_SECONDS:
        return read_seconds(option, text, member, error);
    case VALUE_CHOICE:
        return read_choice(option, text, member, error);
    }
    g_assert_not_reached();
}

GStrv option_value_texts(const OptionSyntax *option, const void *member)
{
    GStrv values = NULL;
    switch (option->type) {
    case VALUE_FLAG:
        if (*(const bool *)member)
            strv_add(&values, "");
        break;
    case VALUE_TEXT:
    case VALUE_FILE:
    case VALUE_DIRECTORY:
        strv_extend(&values, WORDS(*(char *const *)member));
        break;
    case VALUE_LIST:
        strv_extend(&values, *(const GStrv *)member);
        break;
    case VALUE_COUNT:
        if (*(const gint64 *)member)
            strv_addf(&values, "%" G_GINT64_FORMAT, *(const gint64 *)member);
        break;
    case VALUE_NUMBER:
    case VALUE_SECONDS:
        if (*(const double *)member > 0)
            strv_addf(&values, "%.10g", *(const double *)member);
        break;
    case VALUE_CHOICE:
        if (*(const unsigned *)member) {
            g_auto(GStrv) names = g_strsplit(option->value, "|", -1);
            strv_add(&values, names[*(const unsigned *)member - 1]);
        }
        break;
    }
    return values;
}

void option_value_spell(const OptionSyntax *option, const void *member, GStrv *words)
{
    g_auto(GStrv) values = option_value_texts(option, member);
    STRV_EACH (value, values) {
        if (option->type == VALUE_FLAG) {
            strv_addf(words, "--%s", option->name);
            continue;
        }
        /* Apart from its option, such a value would read as an option or as an argument. */
        if (**value == '-' || option->implied) {
            strv_addf(words, "--%s=%s", option->name, *value);
        } else {
            strv_addf(words, "--%s", option->name);
            strv_add(words, *value);
        }
    }
}

void option_value_clear(const OptionSyntax *option, void *member)
{
    if (option->type == VALUE_LIST)
        strv_replace(member, NULL);
    if (option->type == VALUE_TEXT || option->type == VALUE_FILE || option->type == VALUE_DIRECTORY)
        text_set(member, NULL);
}
