/* Prints the help of the program, and that of each command. */
#include "cli/cli.h"
#include "report/table.h"

typedef struct {
    const char *heading;
    unsigned sets;     /* the options of these sets, */
    const char *names; /* and these, whatever their set. */
} Section;

/* After a command's usual options, the rest follow in these. The last takes what no other does. */
static const Section sections[] = {
    {"Reading the log", TAKES_LOG | TAKES_JOB | TAKES_PROFILE},
    {"Earlier runs", TAKES_TRIAGE},
    {"Searching", TAKES_BISECT},
    {"Reducing", TAKES_BUNDLE},
    {"Cells and hosts", TAKES_MATRIX | TAKES_HOST},
    {"Source and toolchain", TAKES_SOURCE | TAKES_REV | TAKES_CHANGE,
     "toolchain from compiler option without jobs container"},
    {"Device and test", TAKES_TEST | TAKES_SETUP | TAKES_RUNTIME},
    {"Repeats, noise and time", TAKES_REPEATS | TAKES_BUDGET | TAKES_CONDITIONS, "baseline"},
    {"Output", TAKES_MARKDOWN | TAKES_REPORTS | TAKES_PLAN | TAKES_VERDICT, "output json recipes"},
    {"Other options", 0, "yes no-sandbox"},
};

static bool is_among(const char *names, const OptionSpec *spec)
{
    g_auto(GStrv) list = g_strsplit(text_or(names, ""), " ", -1);
    return strv_has(list, spec->name);
}

static const Section *section_of(const OptionSpec *spec)
{
    const Section *last = &sections[G_N_ELEMENTS(sections) - 1];
    const Section *by_set = last;
    for (const Section *section = sections; section <= last; section++) {
        if (is_among(section->names, spec))
            return section;
        if (section->sets & spec->set)
            by_set = section;
    }
    return by_set;
}

/* *heading goes before the option, and only before the first. */
static void add_option(Table *table, const char **heading, const OptionSpec *spec)
{
    if (*heading) {
        g_autofree char *line = g_strconcat(g_steal_pointer(heading), ":", NULL);
        table_row(table, STYLE_PLAIN, WORDS(""));
        table_row(table, STYLE_BOLD, WORDS(line));
    }
    g_autoptr(GString) usage = g_string_new("     ");
    if (spec->letter)
        g_string_printf(usage, "  -%c,", spec->letter);
    g_string_append_printf(usage, " --%s", spec->name);
    g_autofree char *value = option_spec_value(spec);
    if (value)
        g_string_append_printf(usage, spec->implied ? " [%s]" : " %s", value);
    table_row(table, STYLE_PLAIN, WORDS(usage->str, spec->help));
}

static void add_in_sections(Table *table, const CliCommand *command)
{
    const char *heading = "Usual options";
    g_auto(GStrv) usual = g_strsplit(command->usual, " ", -1);
    STRV_EACH (name, usual)
        SPECS_EACH (spec)
            if (option_applies(spec, command) && text_equal(spec->name, *name))
                add_option(table, &heading, spec);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        heading = sections[i].heading;
        SPECS_EACH (spec)
            if (option_applies(spec, command) && !is_among(command->usual, spec) &&
                section_of(spec) == &sections[i])
                add_option(table, &heading, spec);
    }
}

static char *usage_of(const CliCommand *command)
{
    return g_strchomp(g_strconcat(command->name, " ", command->arguments, NULL));
}

void help_print_command(const CliCommand *command)
{
    g_autofree char *usage = usage_of(command);
    output(stdout, "Usage: cirepro %s [OPTION...]\n\n%s.\n", usage, command->summary);
    g_autoptr(Table) table = table_new();
    const char *heading = "Options";
    if (command->usual)
        add_in_sections(table, command);
    else
        SPECS_EACH (spec)
            if (option_applies(spec, command))
                add_option(table, &heading, spec);
    table_print(table, "");
    output(stdout, "\nExamples:\n%s", command->examples);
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

void help_print_overview(void)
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
