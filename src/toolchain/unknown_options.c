#include "toolchain/unknown_options.h"

#include "base/pattern.h"
#include "base/text.h"

/* The first two are argparse's words, and the last is CMake's. */
static const char complaint[] =
    "(?m)(?:: error: unrecognized arguments:|: error: ambiguous option:(?= \\S+ could match)|"
    "^CMake Error: Unknown argument) (.*?)(?: could match .*)?$";

/* argparse took an unknown flag for the abbreviation of an option that needs a value. */
static const char lacks_value[] = ": error: argument (?:-\\w/)?(--\\S+): expected one argument";

GStrv unknown_options_in(const char *output, char *const *command)
{
    g_autofree char *listed = pattern_capture(complaint, output);
    g_auto(GStrv) unknown = g_strsplit(text_or(listed, ""), " ", -1);
    g_autofree char *mistaken_for = pattern_capture(lacks_value, output);
    GStrv names = NULL;
    STRV_EACH (word, command) {
        if (!text_after(*word, "--"))
            continue;
        g_autofree char *name = entry_name(*word);
        bool is_refused = mistaken_for && text_after(mistaken_for, *word);
        STRV_EACH (said, unknown) {
            g_autofree char *said_name = entry_name(*said);
            is_refused |= text_equal(said_name, name);
        }
        if (is_refused)
            strv_add_once(&names, name);
    }
    return names;
}
