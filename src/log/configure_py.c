/* intel/llvm's buildbot/configure.py: its command line, and the options that it prints. */
#include "log/script.h"

#define MOST_OPTIONS 1024

/* argparse prints every dash of a name as an underscore. These names have real ones. */
static char *const *const names_with_underscores =
    WORDS("native_cpu", "add_security_flags", "level_zero_adapter_version");

static char *const *const defaults =
    WORDS("--cmake-gen=Ninja", "--hip-platform=AMD", "--host-target=X86", "--host-target=host",
          "--level_zero_adapter_version=ALL");

/* One NAME=VALUE of a Python repr. The value is a word, a string or a list of strings. */
static const char printed_field[] =
    "(\\w+)=(\\w+|'[^']*'|\"[^\"]*\"|\\[(?:'[^']*'|\"[^\"]*\"|[, ])*\\])";

static char *option_of(const char *field)
{
    char *option = g_strconcat("--", field, NULL);
    if (!strv_has(names_with_underscores, field))
        g_strdelimit(option, "_", '-');
    return option;
}

static void add_field(GStrv *options, const char *name, const char *value)
{
    g_autofree char *option = option_of(name);
    if (text_equal(value, "True"))
        strv_add(options, option);
    Match item;
    for (; pattern_match("(?|'([^']*)'|\"([^\"]*)\")", value, &item); value = match_rest(&item)) {
        g_autofree char *text = match_group(&item, 1);
        g_autofree char *word = g_strconcat(option, "=", text, NULL);
        if (*text && !strv_has(defaults, word))
            strv_add(options, word);
    }
}

static GStrv namespace_options(const char *printed)
{
    GStrv options = NULL;
    Match field;
    while (pattern_match(printed_field, printed, &field) && strv_count(options) < MOST_OPTIONS) {
        g_autofree char *name = match_group(&field, 1);
        g_autofree char *value = match_group(&field, 2);
        add_field(&options, name, value);
        printed = match_rest(&field);
    }
    return options;
}

/* The script prints its options expanded, though without those that it passes through. */
bool configure_py_feed(Scanner *scanner, const Line *line)
{
    if (!text_after(line->text, "args:Namespace("))
        return false;
    Log *log = scanner->log;
    bool command_was_seen = log->configure.tool == TOOL_CONFIGURE_PY;
    if (command_was_seen && !log->unresolved)
        return true;
    if (!scanner_trusts(scanner, log->configure.tool != TOOL_UNKNOWN))
        return true;

    GStrv args = namespace_options(line->text);
    STRV_EACH (arg, log->configure.args)
        if (command_was_seen && text_after(*arg, "-D"))
            strv_add(&args, *arg);
    log->configure.tool = TOOL_CONFIGURE_PY;
    strv_replace(&log->configure.args, args);
    strv_replace(&log->unresolved, NULL);
    scanner_note_line(scanner, "configure", line->number);
    return true;
}

static char *build_directory(const ScriptContext *context, char *const *args)
{
    STRV_EACH (arg, args) {
        const char *directory = text_after(*arg, "--obj-dir=");
        if (strv_has(WORDS("-o", "--obj-dir"), *arg))
            directory = arg[1];
        if (directory)
            return g_canonicalize_filename(directory, context->directory);
    }
    return NULL;
}

void configure_py_read(const ScriptContext *context, const ShellCommand *command, char *const *args)
{
    Scanner *scanner = context->scanner;
    if (strv_has(args, "--help") ||
        !scanner_trusts(scanner, scanner->log->configure.tool != TOOL_UNKNOWN))
        return;
    g_autofree char *build = build_directory(context, args);
    configure_command_record(context, TOOL_CONFIGURE_PY, command, args, build);
}
