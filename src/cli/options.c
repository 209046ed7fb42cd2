/* GOption splits the command line; values are checked and stored here. */
#include "base/limits.h"
#include "base/pattern.h"
#include "cli/option_table.h"
#include "device/selector.h"
#include "report/table.h"

#include <stdlib.h>

#define UNTIL_FAIL_SECONDS 600

static bool applies(const OptionSpec *spec, const CliCommand *command)
{
    return (command->takes & spec->set) == spec->set;
}

static bool refuse(const OptionSpec *spec, const char *value, const char *wanted, GError **error)
{
    return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", spec->name, wanted, value);
}

static bool store_count(const OptionSpec *spec, const char *value, gint64 *slot, GError **error)
{
    return g_ascii_string_to_signed(value, 10, 1, G_MAXINT, slot, NULL) ||
           refuse(spec, value, "a whole number from 1 up", error);
}

static bool store_seconds(const OptionSpec *spec, const char *value, double *slot, GError **error)
{
    char *unit = NULL;
    *slot = g_ascii_strtod(value, &unit);
    *slot *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    return (pattern_match("^\\d{1,7}(\\.\\d+)?[smh]?$", value, NULL) && *slot > 0) ||
           refuse(spec, value, "a time such as 90s, 10m or 2h", error);
}

static bool store_path(const OptionSpec *spec, const char *value, char **slot, GError **error)
{
    bool directory = spec->type == VALUE_DIRECTORY;
    /* The shell leaves the tilde of --source=~/llvm. */
    text_take(slot, text_after(value, "~/") ? path_join(g_get_home_dir(), value + 2)
                                            : g_canonicalize_filename(value, NULL));
    return (file_exists(*slot) && g_file_test(*slot, G_FILE_TEST_IS_DIR) == directory) ||
           refuse(spec, value, directory ? "a directory that exists" : "a file that exists", error);
}

static bool store_choice(const OptionSpec *spec, const char *value, int *slot, GError **error)
{
    g_auto(GStrv) names = g_strsplit(spec->value, "|", -1);
    for (int i = 0; names[i]; i++)
        if (text_equal(names[i], value))
            return (*slot = i + 1);
    return refuse(spec, value, spec->value, error);
}

static gboolean store(const char *name, const char *value, void *data, GError **error)
{
    Options *options = data;
    const OptionSpec *spec = option_specs;
    while (!text_equal(spec->name, name + 2) && !(name[1] == spec->letter))
        spec++;
    void *slot = (char *)options + spec->offset;
    if (spec->pattern && !pattern_match(spec->pattern, value, NULL))
        return refuse(spec, value,
                      text_equal(spec->value, "VERDICT")
                          ? "reproduced, not-reproduced, different-failure or inconclusive"
                          : spec->value,
                      error);
    switch (spec->type) {
    case VALUE_FLAG:
        return *(bool *)slot = true;
    case VALUE_FILE:
    case VALUE_DIRECTORY:
        return store_path(spec, value, slot, error);
    case VALUE_LIST:
        strv_add(slot, value);
        return true;
    case VALUE_COUNT:
        return store_count(spec, value, slot, error);
    case VALUE_NUMBER:
        *(double *)slot = g_ascii_strtod(value, NULL);
        return true;
    case VALUE_SECONDS:
        return store_seconds(spec, value, slot, error);
    case VALUE_CHOICE:
        return store_choice(spec, value, slot, error);
    case VALUE_OPTIONAL:
        /* What follows may be the command's argument rather than the option's. */
        if (value && (strstr(value, "://") || g_file_test(value, G_FILE_TEST_IS_REGULAR)))
            strv_add(&options->arguments, g_steal_pointer(&value));
        if (slot == &options->overrides.stress)
            return value ? store_count(spec, value, slot, error)
                         : (*(gint64 *)slot = CLAMP(g_get_num_processors(), 2, LIMIT_COPIES)) > 0;
        G_GNUC_FALLTHROUGH;
    default:
        text_set(slot, text_or(value, ""));
        return true;
    }
}

static GOptionContext *context_for(const CliCommand *command, Options *options)
{
    GOptionContext *context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    SPECS_EACH (spec) {
        int flags =
            G_OPTION_FLAG_FILENAME | (spec->type == VALUE_FLAG       ? G_OPTION_FLAG_NO_ARG
                                      : spec->type == VALUE_OPTIONAL ? G_OPTION_FLAG_OPTIONAL_ARG
                                                                     : 0);
        GOptionEntry entries[] = {{spec->name, spec->letter, flags, G_OPTION_ARG_CALLBACK,
                                   G_GNUC_EXTENSION(void *) store, NULL, NULL},
                                  {0}};
        if (applies(spec, command))
            g_option_group_add_entries(group, entries);
    }
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, FALSE);
    return context;
}

static bool explain_refusal(const CliCommand *command, const GError *refusal, GError **error)
{
    g_auto(GStrv) names = NULL;
    SPECS_EACH (spec)
        if (applies(spec, command))
            strv_add(&names, spec->name);
    g_autofree char *typed = g_error_matches(refusal, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION)
                                 ? pattern_capture("--([\\w-]+)", refusal->message)
                                 : NULL;
    const char *meant = typed ? text_closest(typed, names) : NULL;
    if (meant)
        return fail(error, ERROR_USAGE, "%s has no option --%s; did you mean --%s?", command->name,
                    typed, meant);
    return fail(error, ERROR_USAGE, "%s; see `cirepro %s --help`", refusal->message, command->name);
}

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *first = realpath(a, NULL);
    g_autofree char *second = realpath(b, NULL);
    return first && text_equal(first, second);
}

/* A mistake here is better found now than after an hour's build. */
static bool check_destinations(const Options *options, GError **error)
{
    const char *const files[] = {options->output, options->markdown, options->issue, options->html,
                                 options->junit};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (!files[i] || text_equal(files[i], "-"))
            continue;
        if (g_file_test(files[i], G_FILE_TEST_IS_DIR))
            return fail(error, ERROR_USAGE, "'%s' is a directory; name a file to write", files[i]);
        STRV_EACH (input, options->arguments)
            if (is_same_file(files[i], *input))
                return fail(error, ERROR_USAGE, "'%s' is the input; write to another file",
                            files[i]);
    }
    return true;
}

static bool reconcile(const CliCommand *command, Options *options, GError **error)
{
    Overrides *overrides = &options->overrides;
    guint count = strv_count(options->arguments);
    if (count < command->fewest || count > command->most)
        return fail(error, ERROR_USAGE, "usage: cirepro %s %s [OPTION...]; see `cirepro %s --help`",
                    command->name, command->arguments, command->name);
    if (overrides->working_tree && !overrides->source)
        return fail(error, ERROR_USAGE, "--working-tree needs your clone; give it with --source");
    if (overrides->working_tree && overrides->rev)
        return fail(error, ERROR_USAGE,
                    "--working-tree already decides the commit; leave out --rev");
    if (overrides->toolchain && overrides->from)
        return fail(error, ERROR_USAGE,
                    "--toolchain and --from both choose the toolchain; give one");
    if (options->until_fail) {
        overrides->enough = 1;
        if (!overrides->repeat && overrides->budget <= 0)
            overrides->budget = UNTIL_FAIL_SECONDS;
        if (!overrides->repeat)
            overrides->repeat = LIMIT_REPEATS;
    }
    if (!check_destinations(options, error))
        return false;
    return !overrides->device || selector_check(overrides->device, error);
}

bool options_parse(const CliCommand *command, char **argv, Options *options, GError **error)
{
    g_autoptr(GOptionContext) context = context_for(command, options);
    g_auto(GStrv) words = NULL;
    STRV_EACH (word, argv) /* GLib takes no value joined to a short option */
        strv_take(&words, pattern_replace("^-j(\\d+)$", *word, "--jobs=$1"));
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, &words, &refusal))
        return refusal->domain == G_OPTION_ERROR ? explain_refusal(command, refusal, error)
                                                 : fail_with(error, &refusal);
    strv_extend(&options->arguments, words + 1);
    strv_remove(options->arguments, "--");
    return options->help || reconcile(command, options, error);
}

void options_print_help(const CliCommand *command)
{
    output(stdout, "Usage: cirepro %s %s%s[OPTION...]\n\n%s.\n\nOptions:\n", command->name,
           command->arguments, *command->arguments ? " " : "", command->summary);
    g_autoptr(Table) table = table_new();
    SPECS_EACH (spec) {
        const char *format = spec->type == VALUE_OPTIONAL ? "%s --%s [%s]" : "%s --%s %s";
        g_autofree char *letter =
            spec->letter ? g_strdup_printf("-%c,", spec->letter) : g_strdup("   ");
        g_autofree char *usage =
            g_strdup_printf(format, letter, spec->name, text_or(spec->value, ""));
        if (applies(spec, command))
            table_row(table, STYLE_PLAIN, WORDS(usage, spec->help));
    }
    table_print(table, "  ");
    output(stdout, "\nExamples:\n%s", command->examples);
}

void options_clear(Options *options)
{
    schema_assign(&overrides_schema, &options->overrides, &(Overrides){0});
    g_strfreev(options->arguments);
    SPECS_EACH (spec) {
        void *slot = (char *)options + spec->offset;
        if (spec->type == VALUE_LIST)
            strv_replace(slot, NULL);
        else if (spec->type == VALUE_TEXT || spec->type == VALUE_FILE || slot == &options->baseline)
            text_set(slot, NULL);
    }
}
