#include "recipe/option_spec.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"

static bool refuse(const OptionSpec *spec, const char *text, const char *wanted, GError **error)
{
    return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", spec->name, wanted, text);
}

static bool read_count(const OptionSpec *spec, const char *text, gint64 *count, GError **error)
{
    if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT, count, NULL))
        return refuse(spec, text, "a whole number from 1 up", error);
    return true;
}

static bool read_seconds(const OptionSpec *spec, const char *text, double *seconds, GError **error)
{
    char *unit = NULL;
    *seconds = g_ascii_strtod(text, &unit);
    if (*unit == 'h')
        *seconds *= 3600;
    if (*unit == 'm')
        *seconds *= 60;
    if (!pattern_match("^\\d{1,7}(\\.\\d+)?[smh]?$", text, NULL) || *seconds <= 0)
        return refuse(spec, text, "a time such as 90s, 10m or 2h", error);
    return true;
}

static bool read_path(const OptionSpec *spec, const char *text, char **path, GError **error)
{
    /* The shell leaves the tilde of --source=~/llvm as it is. */
    const char *in_home = text_after(text, "~/");
    if (in_home)
        text_take(path, path_join(g_get_home_dir(), in_home));
    else
        text_take(path, g_canonicalize_filename(text, NULL));

    bool is_directory = g_file_test(*path, G_FILE_TEST_IS_DIR);
    if (spec->form == FORM_DIRECTORY && !is_directory)
        return refuse(spec, text, "a directory that exists", error);
    if (spec->form == FORM_FILE && (is_directory || !file_exists(*path)))
        return refuse(spec, text, "a file that exists", error);
    return true;
}

char *option_spec_value(const OptionSpec *spec)
{
    g_auto(GStrv) choices = NULL;
    for (size_t i = 0; i < spec->field.name_count; i++)
        strv_extend(&choices, WORDS(spec->field.names[i]));
    return choices ? strv_join("|", choices) : g_strdup(spec->value);
}

static bool read_choice(const OptionSpec *spec, const char *text, unsigned *choice, GError **error)
{
    for (unsigned i = 0; i < spec->field.name_count; i++) {
        if (text_equal(spec->field.names[i], text)) {
            *choice = i;
            return true;
        }
    }
    g_autofree char *choices = option_spec_value(spec);
    return refuse(spec, text, choices, error);
}

bool option_spec_read(const OptionSpec *spec, const char *text, void *object, GError **error)
{
    if (spec->pattern && !pattern_match(spec->pattern, text, NULL))
        return refuse(spec, text, text_or(spec->expected, spec->value), error);

    void *member = G_STRUCT_MEMBER_P(object, spec->field.offset);
    FieldType type = spec->field.type;
    if (spec->form == FORM_TIME)
        return read_seconds(spec, text, member, error);
    if (spec->form != FORM_PLAIN)
        return read_path(spec, text, member, error);
    if (type == FIELD_COUNT)
        return read_count(spec, text, member, error);
    if (type == FIELD_ENUM)
        return read_choice(spec, text, member, error);

    if (type == FIELD_BOOL)
        *(bool *)member = true;
    else if (type == FIELD_REAL)
        *(double *)member = g_ascii_strtod(text, NULL);
    else if (type == FIELD_TEXT)
        text_set(member, text);
    else
        strv_add(member, text);
    return true;
}

GStrv option_spec_texts(const OptionSpec *spec, const void *object)
{
    const void *member = (const char *)object + spec->field.offset;
    FieldType type = spec->field.type;
    GStrv values = NULL;
    if (type == FIELD_BOOL && *(const bool *)member)
        strv_add(&values, "");
    else if (type == FIELD_COUNT && *(const gint64 *)member)
        strv_addf(&values, "%" G_GINT64_FORMAT, *(const gint64 *)member);
    else if (type == FIELD_REAL && *(const double *)member > 0)
        strv_addf(&values, "%.10g", *(const double *)member);
    else if (type == FIELD_ENUM)
        strv_extend(&values, WORDS(spec->field.names[*(const unsigned *)member]));
    else if (type == FIELD_TEXT)
        strv_extend(&values, WORDS(*(char *const *)member));
    else if (type == FIELD_WORDS || type == FIELD_MAP)
        strv_extend(&values, *(const GStrv *)member);
    return values;
}

bool option_spec_is_set(const OptionSpec *spec, const void *object)
{
    g_auto(GStrv) values = option_spec_texts(spec, object);
    return values != NULL;
}

void option_spec_spell(const OptionSpec *spec, const void *object, GStrv *words)
{
    g_auto(GStrv) values = option_spec_texts(spec, object);
    STRV_EACH (value, values) {
        /* Apart from its option, such a value would read as an option or as an argument. */
        if (**value == '-' || spec->implied) {
            strv_addf(words, "--%s=%s", spec->name, *value);
            continue;
        }
        strv_addf(words, "--%s", spec->name);
        if (spec->field.type != FIELD_BOOL)
            strv_add(words, *value);
    }
}

void option_spec_clear(const OptionSpec *spec, void *object)
{
    field_assign(&spec->field, G_STRUCT_MEMBER_P(object, spec->field.offset), NULL);
}
