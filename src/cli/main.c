#include "base/interrupt.h"
#include "cli/cli.h"

enum { STATUS_USAGE = 2, STATUS_TROUBLE = 5 };

static char *usage_of(const CliCommand *command)
{
    return g_strconcat(command->name, " ", command->arguments, NULL);
}

static void print_commands(void)
{
    int width = 0;
    for (const CliCommand *command = cli_commands; command->summary; command++) {
        g_autofree char *usage = usage_of(command);
        width = MAX(width, (int)strlen(usage));
    }
    for (const CliCommand *command = cli_commands; command->summary; command++) {
        if (command->question) {
            output(stdout, "\n");
            output_styled(stdout, STYLE_BOLD, command->question);
            output(stdout, "\n");
        }
        g_autofree char *usage = usage_of(command);
        output(stdout, "  %-*s  %s\n", width, usage, command->summary);
    }
}

static void print_overview(void)
{
    output(stdout, "Usage: cirepro COMMAND [ARGUMENT...] [OPTION...]\n\n"
                   "Reproduces a CI failure of intel/llvm or Unified Runtime on this machine.\n\n"
                   "Commands:\n");
    print_commands();
    output(
        stdout,
        "\nLOG is a URL, a file, or - for standard input.\n\n"
        "Examples:\n"
        "  cirepro triage https://github.com/intel/llvm/pull/NUMBER\n"
        "  cirepro run https://github.com/intel/llvm/actions/runs/RUN/job/JOB --source ~/llvm\n\n"
        "See `cirepro COMMAND --help`, `cirepro --version` and cirepro(1).\n");
}

static const CliCommand *find_command(const char *name, GError **error)
{
    g_auto(GStrv) names = NULL;
    for (const CliCommand *command = cli_commands; command->name; command++) {
        if (text_equal(command->name, name))
            return command;
        if (command->summary)
            strv_add(&names, command->name);
    }
    const char *meant = strstr(name, "://") ? "run" : text_closest(name, names);
    if (meant)
        fail(error, ERROR_USAGE, "unknown command '%s'; did you mean `cirepro %s`?", name, meant);
    else
        fail(error, ERROR_USAGE, "unknown command '%s'; see `cirepro --help`", name);
    return NULL;
}

static int dispatch(char **words, GError **error)
{
    bool help = strv_has(WORDS("--help", "-h", "help"), words[0]);
    if (!words[0] || (help && !words[1])) {
        print_overview();
        return help ? 0 : STATUS_USAGE;
    }
    if (text_equal(words[0], "--version")) {
        output(stdout, "cirepro " VERSION "\n");
        return 0;
    }
    const CliCommand *command = find_command(words[help], error);
    Options options = {.confidence = 0.95, .older_than = 14, .help = help};
    int status = command && options_parse(command, words + help, &options, error) ? 0 : FAILED;
    if (status == 0 && options.help && command->summary)
        options_print_help(command);
    else if (status == 0)
        status = command->run(&options, error);
    options_clear(&options);
    return status;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    interrupt_install();
    console_install();
    char **words = argv + 1;
    if (text_equal(words[0], "--json") && words[1]) { /* typed before the command */
        words[0] = words[1];
        words[1] = "--json";
    }
    g_autoptr(GError) error = NULL;
    int status = dispatch(words, &error);
    if (status == FAILED) {
        /* An interrupted child can look like any other trouble. */
        if (interrupt_pending())
            g_clear_error(&error);
        interrupt_check(error ? NULL : &error);
        output(stderr, "cirepro: %s\n", error->message);
        if (strv_has(words, "--json"))
            output_json(json_pack("{s:{s:s, s:o}}", "error", "code", error_name(error), "message",
                                  json_text(error->message)));
        status = error_exit_status(error);
    }
    if (output_flush())
        return status;
    output(stderr, "cirepro: cannot write to standard output\n");
    return STATUS_TROUBLE;
}
