/* Every option, in one table. GOption parses them; values are checked here. */
#include "base/limits.h"
#include "base/pattern.h"
#include "cli/cli.h"
#include "device/selector.h"
#include "report/table.h"

#include <stdlib.h>

#define UNTIL_FAIL_SECONDS 600

typedef enum { VALUE_FLAG, VALUE_TEXT, VALUE_OPTIONAL, VALUE_FILE, VALUE_DIRECTORY, VALUE_LIST, VALUE_COUNT, VALUE_NUMBER, VALUE_SECONDS, VALUE_CHOICE } ValueType;

typedef struct {
    const char *name;
    OptionSet set;
    ValueType type;
    size_t offset;
    const char *value; /* for a choice, its names in the order of their enum, from 1 */
    const char *help;
    const char *pattern;
    char letter;
} OptionSpec;

#define AT(member) .offset = offsetof(Options, member)
#define ALWAYS ((OptionSet)0)

static const OptionSpec specs[] = {
    {"job", TAKES_LOG, VALUE_TEXT, AT(job), "NAME", "The job to take, where several failed"},
    {"build-log", TAKES_LOG, VALUE_TEXT, AT(build_log), "LOG", "The log of the job that built the toolchain"},
    {"profile", TAKES_PROFILE, VALUE_TEXT, AT(profile), "NAME", "How the project is built (default: by repository)", "^\\w[\\w.-]*$"},
    {"test", TAKES_TEST, VALUE_LIST, AT(tests), "NAME", "Only this test; may be repeated"},
    {"source", TAKES_SETUP, VALUE_DIRECTORY, AT(overrides.source), "DIR", "A clone to read instead of downloading"},
    {"rev", TAKES_REV, VALUE_TEXT, AT(overrides.rev), "REV", "Use this commit instead of CI's"},
    {"patch", TAKES_CHANGE, VALUE_FILE, AT(overrides.patch), "FILE", "Apply this patch first"},
    {"working-tree", TAKES_CHANGE, VALUE_FLAG, AT(overrides.working_tree), NULL, "Test --source as it is, uncommitted changes included"},
    {"toolchain", TAKES_SETUP, VALUE_DIRECTORY, AT(overrides.toolchain), "DIR", "A prebuilt DPC++ to use"},
    {"from", TAKES_SETUP, VALUE_CHOICE, AT(overrides.from), "artifact|nightly|source", "Where the toolchain comes from"},
    {"compiler", TAKES_SETUP, VALUE_TEXT, AT(overrides.compiler), "NAME", "Build with this host compiler"},
    {"option", TAKES_SETUP, VALUE_LIST, AT(overrides.options), "OPTION", "Add a configure option; may be repeated", "^-"},
    {"without", TAKES_SETUP, VALUE_LIST, AT(overrides.without), "OPTION", "Leave out a configure option; may be repeated", "^-"},
    {"env", TAKES_SETUP, VALUE_LIST, AT(overrides.environment), "NAME=VALUE", "Set a variable for the tests; may be repeated", "^[A-Za-z_]\\w*="},
    {"device", TAKES_SETUP, VALUE_TEXT, AT(overrides.device), "SELECTOR", "Run on this device (see `cirepro devices`)"},
    {"driver", TAKES_SETUP, VALUE_DIRECTORY, AT(overrides.driver), "DIR", "Use this unpacked driver"},
    {"container", TAKES_SETUP, VALUE_FLAG, AT(overrides.container), NULL, "Run in CI's image, with podman or docker"},
    {"exact", TAKES_SETUP, VALUE_FLAG, AT(overrides.exact), NULL, "Refuse a substitute device, compiler or toolchain"},
    {"check", TAKES_SETUP, VALUE_LIST, AT(overrides.checks), "leaks|valgrind", "Run under a checker; may be repeated", "^(leaks|valgrind)$"},
    {"emulate-devices", TAKES_SETUP, VALUE_COUNT, AT(overrides.emulate_devices), "N", "Make the device appear N times"},
    {"kernel-cache", TAKES_SETUP, VALUE_CHOICE, AT(overrides.kernel_cache), "cold|warm", "Turn kernel caches off, or fill them first"},
    {"timeout", TAKES_SETUP, VALUE_SECONDS, AT(overrides.timeout), "TIME", "Stop a test after this long, such as 90s or 5m"},
    {"jobs", TAKES_SETUP, VALUE_COUNT, AT(overrides.jobs), "N", "Build jobs (default: by cores and memory)", .letter = 'j'},
    {"yes", TAKES_SETUP, VALUE_FLAG, AT(overrides.yes), NULL, "Run unverified code without asking", .letter = 'y'},
    {"repeat", TAKES_REPEATS, VALUE_COUNT, AT(overrides.repeat), "N", "Run each test N times"},
    {"until-fail", TAKES_REPEATS, VALUE_FLAG, AT(until_fail), NULL, "Repeat until it fails, or the budget (10m) is spent"},
    {"stress", TAKES_REPEATS, VALUE_OPTIONAL, AT(overrides.stress), "N", "Run N copies at once (default: one per core)"},
    {"budget", TAKES_REPEATS, VALUE_SECONDS, AT(overrides.budget), "TIME", "Start no more runs after this long"},
    {"baseline", TAKES_VERDICT, VALUE_OPTIONAL, AT(baseline), "REV", "Also run the parent commit, or REV"},
    {"expect", TAKES_VERDICT, VALUE_TEXT, AT(expect), "VERDICT", "Exit 0 on this verdict, and 1 on another", "^((not-)?reproduced|different-failure|inconclusive)$"},
    {"dry-run", TAKES_PLAN, VALUE_FLAG, AT(dry_run), NULL, "Print the plan; run nothing", .letter = 'n'},
    {"vary", TAKES_MATRIX, VALUE_LIST, AT(vary), "FACTOR=A,B", "Try these values; may be repeated"},
    {"matrix", TAKES_MATRIX, VALUE_FILE, AT(matrix_file), "FILE", "Read the matrix from a YAML file"},
    {"host", TAKES_HOST, VALUE_LIST, AT(hosts), "HOST", "Run there, through ssh; may be repeated"},
    {"remote-cirepro", TAKES_HOST, VALUE_TEXT, AT(remote_cirepro), "PATH", "Where cirepro is on other machines"},
    {"slurm", TAKES_MATRIX, VALUE_FLAG, AT(slurm), NULL, "Submit the cells with sbatch"},
    {"partition", TAKES_MATRIX, VALUE_TEXT, AT(partition), "NAME", "Slurm's partition"},
    {"constraint", TAKES_MATRIX, VALUE_TEXT, AT(constraint), "FEATURES", "Slurm's node features"},
    {"gres", TAKES_MATRIX, VALUE_TEXT, AT(gres), "LIST", "Slurm's generic resources"},
    {"max-jobs", TAKES_MATRIX, VALUE_COUNT, AT(max_jobs), "N", "The most cells running or queued at once"},
    {"good", TAKES_BISECT, VALUE_TEXT, AT(good), "REV", "A commit that passes"},
    {"bad", TAKES_BISECT, VALUE_TEXT, AT(bad), "REV", "A commit that fails (default: the recipe's)"},
    {"nightlies", TAKES_BISECT, VALUE_FLAG, AT(nightlies), NULL, "Narrow the range with nightly builds first"},
    {"toolchains", TAKES_BISECT, VALUE_TEXT, AT(toolchains), "DIR,DIR", "Search these toolchains, oldest first", "^[^,]+(,[^,]+)+$"},
    {"keep-tests", TAKES_BISECT, VALUE_FLAG, AT(overrides.keep_tests), NULL, "Use the recipe's E2E tests at every commit"},
    {"confidence", TAKES_BISECT, VALUE_NUMBER, AT(confidence), "0.95", "How sure to be, when the failure is flaky", "^0?\\.[5-9]\\d{0,5}$"},
    {"gdb", TAKES_SHELL, VALUE_FLAG, AT(gdb), NULL, "Start the failing command under gdb"},
    {"older-than", TAKES_CACHE, VALUE_NUMBER, AT(older_than), "DAYS", "Prune what has been idle this long (default: 14)", "^\\d{1,6}(\\.\\d+)?$"},
    {"all", TAKES_CACHE, VALUE_FLAG, AT(all), NULL, "Prune all that is not in use"},
    {"output", TAKES_OUTPUT, VALUE_TEXT, AT(output), "FILE", "Save the recipe or result here", .letter = 'o'},
    {"markdown", TAKES_REPORTS, VALUE_TEXT, AT(markdown), "FILE", "Write a comment for a GitHub issue"},
    {"html", TAKES_REPORTS, VALUE_TEXT, AT(html), "FILE", "Write a page with a heat map"},
    {"junit", TAKES_REPORTS, VALUE_TEXT, AT(junit), "FILE", "Write JUnit XML"},
    {"json", ALWAYS, VALUE_FLAG, AT(json), NULL, "Print one JSON value"},
    {"help", ALWAYS, VALUE_FLAG, AT(help), NULL, "Show this help", .letter = 'h'},
};

#define SPECS_EACH(spec) for (const OptionSpec *spec = specs; spec < specs + G_N_ELEMENTS(specs); spec++)

static bool applies(const OptionSpec *spec, const CliCommand *command) { return (command->takes & spec->set) == spec->set; }

static bool refuse(const OptionSpec *spec, const char *value, const char *wanted, GError **error)
{
    return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", spec->name, wanted, value);
}

static bool store_count(const OptionSpec *spec, const char *value, gint64 *slot, GError **error)
{
    return g_ascii_string_to_signed(value, 10, 1, G_MAXINT, slot, NULL) || refuse(spec, value, "a whole number from 1 up", error);
}

static bool store_seconds(const OptionSpec *spec, const char *value, double *slot, GError **error)
{
    char *unit = NULL;
    *slot = g_ascii_strtod(value, &unit);
    *slot *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    return (pattern_match("^\\d{1,7}(\\.\\d+)?[smh]?$", value, NULL) && *slot > 0) || refuse(spec, value, "a time such as 90s, 10m or 2h", error);
}

static bool store_path(const OptionSpec *spec, const char *value, char **slot, GError **error)
{
    bool directory = spec->type == VALUE_DIRECTORY;
    /* The shell leaves the tilde of --source=~/llvm. */
    text_take(slot, text_after(value, "~/") ? path_join(g_get_home_dir(), value + 2) : g_canonicalize_filename(value, NULL));
    return (file_exists(*slot) && g_file_test(*slot, G_FILE_TEST_IS_DIR) == directory) || refuse(spec, value, directory ? "a directory that exists" : "a file that exists", error);
}

static bool store_choice(const OptionSpec *spec, const char *value, int *slot, GError **error)
{
    g_auto(GStrv) names = g_strsplit(spec->value, "|", -1);
    for (int i = 0; names[i]; i++)
        if (text_equal(names[i], value)) return (*slot = i + 1);
    return refuse(spec, value, spec->value, error);
}

static gboolean store(const char *name, const char *value, void *data, GError **error)
{
    Options *options = data;
    const OptionSpec *spec = specs;
    while (!text_equal(spec->name, name + 2) && !(name[1] == spec->letter)) spec++;
    void *slot = (char *)options + spec->offset;
    if (spec->pattern && !pattern_match(spec->pattern, value, NULL))
        return refuse(spec, value, text_equal(spec->value, "VERDICT") ? "reproduced, not-reproduced, different-failure or inconclusive" : spec->value, error);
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
        if (value && (strstr(value, "://") || g_file_test(value, G_FILE_TEST_IS_REGULAR))) strv_add(&options->arguments, g_steal_pointer(&value));
        if (slot == &options->overrides.stress) return value ? store_count(spec, value, slot, error) : (*(gint64 *)slot = CLAMP(g_get_num_processors(), 2, LIMIT_COPIES)) > 0;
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
        int flags = G_OPTION_FLAG_FILENAME | (spec->type == VALUE_FLAG ? G_OPTION_FLAG_NO_ARG : spec->type == VALUE_OPTIONAL ? G_OPTION_FLAG_OPTIONAL_ARG : 0);
        GOptionEntry entries[] = {{spec->name, spec->letter, flags, G_OPTION_ARG_CALLBACK, G_GNUC_EXTENSION(void *) store, NULL, NULL}, {0}};
        if (applies(spec, command)) g_option_group_add_entries(group, entries);
    }
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, FALSE);
    return context;
}

static bool explain_refusal(const CliCommand *command, const GError *refusal, GError **error)
{
    g_auto(GStrv) names = NULL;
    SPECS_EACH (spec)
        if (applies(spec, command)) strv_add(&names, spec->name);
    g_autofree char *typed = g_error_matches(refusal, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) ? pattern_capture("--([\\w-]+)", refusal->message) : NULL;
    const char *meant = typed ? text_closest(typed, names) : NULL;
    if (meant) return fail(error, ERROR_USAGE, "%s has no option --%s; did you mean --%s?", command->name, typed, meant);
    return fail(error, ERROR_USAGE, "%s; see `cirepro %s --help`", refusal->message, command->name);
}

static bool reconcile(const CliCommand *command, Options *options, GError **error)
{
    Overrides *overrides = &options->overrides;
    guint count = strv_count(options->arguments);
    if (count < command->fewest || count > command->most) return fail(error, ERROR_USAGE, "usage: cirepro %s %s [OPTION...]; see `cirepro %s --help`", command->name, command->arguments, command->name);
    if (overrides->working_tree && !overrides->source) return fail(error, ERROR_USAGE, "--working-tree needs your clone; give it with --source");
    if (overrides->working_tree && overrides->rev) return fail(error, ERROR_USAGE, "--working-tree already decides the commit; leave out --rev");
    if (overrides->toolchain && overrides->from) return fail(error, ERROR_USAGE, "--toolchain and --from both choose the toolchain; give one");
    if (options->until_fail) {
        overrides->enough = 1;
        if (!overrides->repeat && overrides->budget <= 0) overrides->budget = UNTIL_FAIL_SECONDS;
        if (!overrides->repeat) overrides->repeat = LIMIT_REPEATS;
    }
    /* Found out now, not after an hour's build. */
    const char *const files[] = {options->output, options->markdown, options->html, options->junit};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i] && g_file_test(files[i], G_FILE_TEST_IS_DIR)) return fail(error, ERROR_USAGE, "'%s' is a directory; name a file to write", files[i]);
        g_autofree char *written = files[i] ? realpath(files[i], NULL) : NULL;
        g_autofree char *read = written && count ? realpath(options->arguments[0], NULL) : NULL;
        if (read && text_equal(read, written)) return fail(error, ERROR_USAGE, "'%s' is the input; write to another file", files[i]);
    }
    return !overrides->device || selector_check(overrides->device, error);
}

bool options_parse(const CliCommand *command, char **argv, Options *options, GError **error)
{
    g_autoptr(GOptionContext) context = context_for(command, options);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, &words, &refusal)) return refusal->domain == G_OPTION_ERROR ? explain_refusal(command, refusal, error) : fail_with(error, &refusal);
    strv_extend(&options->arguments, words + 1);
    strv_remove(options->arguments, "--");
    return options->help || reconcile(command, options, error);
}

void options_print_help(const CliCommand *command)
{
    output(stdout, "Usage: cirepro %s %s%s[OPTION...]\n\n%s.\n\nOptions:\n", command->name, command->arguments, *command->arguments ? " " : "", command->summary);
    g_autoptr(Table) table = table_new();
    SPECS_EACH (spec) {
        const char *format = spec->type == VALUE_OPTIONAL ? "%s --%s [%s]" : "%s --%s %s";
        g_autofree char *letter = spec->letter ? g_strdup_printf("-%c,", spec->letter) : g_strdup("   ");
        g_autofree char *usage = g_strdup_printf(format, letter, spec->name, text_or(spec->value, ""));
        if (applies(spec, command)) table_row(table, STYLE_PLAIN, WORDS(usage, spec->help));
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
        if (spec->type == VALUE_LIST) strv_replace(slot, NULL);
        else if (spec->type == VALUE_TEXT || spec->type == VALUE_FILE || slot == &options->baseline) text_set(slot, NULL);
    }
}
