/* Prints the help of the program, and that of each command. */
#include "cli/cli.h"

#define PAGE_WIDTH 80
#define OPTION_HELP_COLUMN 30
#define SUMMARY_COLUMN 24
#define EXAMPLE_COLUMN 4 /* of an example's later lines */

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

/* Ends a line with a text that starts at or before `column`. If it is too long, it is broken where
 * `gap` stands, which starts with a space. Each broken line gets the `ending`. */
static void print_wrapped(const char *text, int column, const char *gap, const char *ending)
{
    size_t room = (size_t)(PAGE_WIDTH - column);
    while (strlen(text) > room) {
        const char *cut = g_strrstr_len(text, (gssize)(room - strlen(ending) + strlen(gap)), gap);
        if (!cut)
            break;
        output(stdout, "%.*s%s\n%*s", (int)(cut - text), text, ending, column, "");
        text = cut + 1;
    }
    output(stdout, "%s\n", text);
}

/* A term that leaves no room before the column has a line to itself. */
static void print_entry(const char *term, int column, const char *help)
{
    if ((int)strlen(term) + 4 > column)
        output(stdout, "  %s\n%*s", term, column, "");
    else
        output(stdout, "  %-*s", column - 2, term);
    print_wrapped(help, column, " ", "");
}

static void print_heading(const char *heading)
{
    output(stdout, "\n");
    output_styled(stdout, STYLE_BOLD, heading);
    output(stdout, "\n");
}

static void print_examples(const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", -1);
    output(stdout, "\nExamples:\n");
    STRV_EACH (line, lines)
        if (**line)
            print_wrapped(*line, EXAMPLE_COLUMN, " -", " \\");
}

/* *heading goes before the option, and only before the first. */
static void print_option(const char **heading, const OptionSpec *spec)
{
    if (*heading) {
        g_autofree char *line = g_strconcat(g_steal_pointer(heading), ":", NULL);
        print_heading(line);
    }
    g_autoptr(GString) usage = g_string_new("   ");
    if (spec->letter)
        g_string_printf(usage, "-%c,", spec->letter);
    g_string_append_printf(usage, " --%s", spec->name);
    g_autofree char *value = option_spec_value(spec);
    if (value)
        g_string_append_printf(usage, spec->implied ? " [%s]" : " %s", value);
    print_entry(usage->str, OPTION_HELP_COLUMN, spec->help);
}

static void print_in_sections(const CliCommand *command)
{
    const char *heading = "Usual options";
    g_auto(GStrv) usual = g_strsplit(command->usual, " ", -1);
    STRV_EACH (name, usual)
        SPECS_EACH (spec)
            if (option_applies(spec, command) && text_equal(spec->name, *name))
                print_option(&heading, spec);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        heading = sections[i].heading;
        SPECS_EACH (spec)
            if (option_applies(spec, command) && !is_among(command->usual, spec) &&
                section_of(spec) == &sections[i])
                print_option(&heading, spec);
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
    const char *heading = "Options";
    if (command->usual)
        print_in_sections(command);
    else
        SPECS_EACH (spec)
            if (option_applies(spec, command))
                print_option(&heading, spec);
    print_examples(command->examples);
}

void help_print_overview(void)
{
    output(stdout, "Usage: cirepro COMMAND [ARGUMENT...] [OPTION...]\n\n"
                   "Reproduces a CI failure of intel/llvm or Unified Runtime on this machine.\n\n"
                   "Commands:\n");
    for (const CliCommand *command = cli_commands; command->summary; command++) {
        if (command->question)
            print_heading(command->question);
        g_autofree char *usage = usage_of(command);
        print_entry(usage, SUMMARY_COLUMN, command->summary);
    }
    output(stdout,
           "\nLOG is a URL, a file, or - for standard input. Given neither a RECIPE nor a LOG,\n"
           "a command goes on with the last recipe and its options.\n");
    print_examples(
        "  cirepro triage https://github.com/intel/llvm/pull/NUMBER\n"
        "  cirepro run https://github.com/intel/llvm/actions/runs/RUN/job/JOB --source ~/llvm\n");
    output(stdout, "\nSee `cirepro COMMAND --help`, `cirepro --version` and cirepro(1).\n");
}
