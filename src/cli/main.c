/* Finds the command, runs it, and reports any error. */
#include "base/guardian.h"
#include "base/interrupt.h"
#include "cli/last_recipe.h"

enum { STATUS_USAGE = 2, STATUS_TROUBLE = 5 };

static const CliCommand *find_command(const char *name, GError **error)
{
    g_auto(GStrv) names = NULL;
    for (const CliCommand *command = cli_commands; command->name; command++) {
        if (text_equal(command->name, name))
            return command;
        if (command->summary)
            strv_add(&names, command->name);
    }
    const char *meant = text_closest(name, names);
    if (strstr(name, "://"))
        meant = "run";
    if (meant)
        fail(error, ERROR_USAGE, "unknown command '%s'; did you mean `cirepro %s`?", name, meant);
    else
        fail(error, ERROR_USAGE, "unknown command '%s'; see `cirepro --help`", name);
    return NULL;
}

/* An interrupted command is one to go on with too, but one that was mistyped is not. */
static bool leaves_last_recipe(const CliCommand *command, const Options *options,
                               const GError *trouble)
{
    return options->chosen && options->recipe && options->recipe->failures->len &&
           (command->takes & TAKES_SETUP) && !options->dry_run &&
           (!trouble || error_exit_status(trouble) != STATUS_USAGE);
}

/* words starts with the command's name. */
static int run_command(char **words, bool help, GError **error)
{
    const CliCommand *command = find_command(words[0], error);
    if (!command)
        return FAILED;
    Options options = {.confidence = 0.95, .older_than = 14, .help = help};
    int status = 0;
    if (!options_parse(command, words, &options, error))
        status = FAILED;
    else if (options.help && command->summary)
        help_print_command(command);
    else
        status = command->run(&options, error);
    if (leaves_last_recipe(command, &options, *error))
        last_recipe_keep(&options);
    options_clear(&options);
    return status;
}

static int dispatch(char **words, GError **error)
{
    if (!words[0]) {
        help_print_overview();
        return STATUS_USAGE;
    }
    if (text_equal(words[0], "--version")) {
        output(stdout, "cirepro " VERSION "\n");
        return 0;
    }
    if (!strv_has(WORDS("--help", "-h", "help"), words[0]))
        return run_command(words, false, error);
    if (words[1])
        return run_command(words + 1, true, error);
    help_print_overview();
    return 0;
}

static int report_error(GError **error, bool as_json)
{
    /* An interrupted child can look like any other trouble, so the interruption takes its place. */
    if (interrupt_pending()) {
        g_clear_error(error);
        interrupt_check(error);
    }
    g_assert(*error);
    output(stderr, "cirepro: %s\n", (*error)->message);
    if (as_json)
        output_json_error(error_name(*error), *error);
    return error_exit_status(*error);
}

/* Steps run in other directories, where a relative path would name something else. */
static void anchor_directories(void)
{
    STRV_EACH (name, WORDS("XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMPDIR")) {
        if (!*text_or(g_getenv(*name), ""))
            continue;
        g_autofree char *path = g_canonicalize_filename(g_getenv(*name), NULL);
        g_setenv(*name, path, TRUE);
    }
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    if (text_equal(argv[1], GUARDIAN_RELAY))
        guardian_relay(argv + 2);
    anchor_directories();
    interrupt_install();
    console_install();
    char **words = argv + 1;
    /* People also type --json before the command. */
    if (text_equal(words[0], "--json") && words[1]) {
        words[0] = words[1];
        words[1] = "--json";
    }
    g_autoptr(GError) error = NULL;
    int status = dispatch(words, &error);
    if (status == FAILED)
        status = report_error(&error, strv_has(words, "--json"));
    if (output_flush())
        return status;
    output(stderr, "cirepro: cannot write to standard output\n");
    return STATUS_TROUBLE;
}
