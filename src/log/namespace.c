#include "log/scanner.h"

#define MOST_OPTIONS 1024

static char *option_of(const char *field)
{
    bool keeps_underscores =
        strv_has(WORDS("native_cpu", "add_security_flags", "level_zero_adapter_version"), field);
    char *option = g_strconcat("--", field, NULL);
    return keeps_underscores ? option : g_strdelimit(option, "_", '-');
}

GStrv namespace_options(const char *printed)
{
    char *const *defaults = WORDS("--cmake-gen=Ninja", "--hip-platform=AMD", "--host-target=X86",
                                  "--host-target=host", "--level_zero_adapter_version=ALL");
    GStrv options = NULL;
    Match field;
    while (pattern_match("(\\w+)=(\\w+|'[^']*'|\"[^\"]*\"|\\[(?:'[^']*'|\"[^\"]*\"|[, ])*\\])",
                         printed, &field) &&
           strv_count(options) < MOST_OPTIONS) {
        g_autofree char *name = match_group(&field, 1);
        g_autofree char *value = match_group(&field, 2);
        g_autofree char *option = option_of(name);
        if (text_equal(value, "True"))
            strv_add(&options, option);
        Match item;
        for (const char *at = value; pattern_match("(?|'([^']*)'|\"([^\"]*)\")", at, &item);
             at = match_rest(&item)) {
            g_autofree char *text = match_group(&item, 1);
            g_autofree char *word = g_strconcat(option, "=", text, NULL);
            if (*text && !strv_has(defaults, word))
                strv_add(&options, word);
        }
        printed = match_rest(&field);
    }
    return options;
}
