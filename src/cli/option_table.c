/* The table of options. */
#include "cli/cli.h"

#define ALWAYS 0
#define OUTPUT(set, help, kind)                                                                    \
    {FIELD(Options, output, FIELD_TEXT)}, set, "output", "FILE", help "; - is standard output",    \
        .letter = 'o', .writes = kind

static char *the_parent(void)
{
    return g_strdup("");
}

/* The options that are not factors say what a command reads, or what it does with a result. */
/* clang-format off */
static const OptionSpec own_specs[] = {
    {{FIELD(Options, job, FIELD_TEXT)}, TAKES_JOB, "job", "NAME",
     "The job to take, where several failed"},
    {{FIELD(Options, build_log, FIELD_TEXT)}, TAKES_LOG, "build-log", "LOG",
     "The log of the job that built the toolchain"},
    {{FIELD(Options, profile, FIELD_TEXT)}, TAKES_PROFILE, "profile", "NAME",
     "How the project is built (default: by repository)", .pattern = "^\\w[\\w.-]*$"},
    {{FIELD(Options, tests, FIELD_WORDS)}, TAKES_TEST, "test", "NAME",
     "Only this test; may be repeated"},
    {{FIELD(Options, baseline, FIELD_TEXT)}, TAKES_VERDICT, "baseline", "REV",
     "Also run the parent commit, or REV", .implied = the_parent},
    {{FIELD(Options, expect, FIELD_TEXT)}, TAKES_VERDICT, "expect", "VERDICT",
     "Exit 0 on this verdict, and 1 on another",
     .pattern = "^((not-)?reproduced|different-failure|inconclusive)$",
     "reproduced, not-reproduced, different-failure or inconclusive"},
    {{FIELD(Options, dry_run, FIELD_BOOL)}, TAKES_PLAN, "dry-run", NULL,
     "Print the plan; run nothing", .letter = 'n'},
    {{FIELD(Options, vary, FIELD_WORDS)}, TAKES_MATRIX, "vary", "FACTOR=A,B",
     "Try these values; may be repeated"},
    {{FIELD(Options, matrix_file, FIELD_TEXT)}, TAKES_MATRIX, "matrix", "FILE",
     "Read the matrix from a YAML file", FORM_FILE},
    {{FIELD(Options, hosts, FIELD_WORDS)}, TAKES_HOST, "host", "HOST",
     "Run there, through ssh; may be repeated"},
    {{FIELD(Options, remote_cirepro, FIELD_TEXT)}, TAKES_HOST, "remote-cirepro", "PATH",
     "Where cirepro is on other machines"},
    {{FIELD(Options, slurm, FIELD_BOOL)}, TAKES_MATRIX, "slurm", NULL,
     "Submit the cells with sbatch"},
    {{FIELD(Options, partition, FIELD_TEXT)}, TAKES_MATRIX, "partition", "NAME",
     "Slurm's partition"},
    {{FIELD(Options, constraint, FIELD_TEXT)}, TAKES_MATRIX, "constraint", "FEATURES",
     "Slurm's node features"},
    {{FIELD(Options, gres, FIELD_TEXT)}, TAKES_MATRIX, "gres", "LIST", "Slurm's generic resources"},
    {{FIELD(Options, max_jobs, FIELD_COUNT)}, TAKES_MATRIX, "max-jobs", "N",
     "The most cells running or queued at once"},
    {{FIELD(Options, good, FIELD_TEXT)}, TAKES_BISECT, "good", "REV",
     "A commit that passes (default: one is sought)"},
    {{FIELD(Options, bad, FIELD_TEXT)}, TAKES_BISECT, "bad", "REV",
     "A commit that fails (default: the recipe's)"},
    {{FIELD(Options, overrides.patch, FIELD_TEXT)}, TAKES_BISECT, "patch", "FILE",
     "Apply this patch at every commit", FORM_FILE},
    {{FIELD(Options, nightlies, FIELD_BOOL)}, TAKES_BISECT, "nightlies", NULL,
     "Narrow the range with nightly builds first"},
    {{FIELD(Options, toolchains, FIELD_TEXT)}, TAKES_BISECT, "toolchains", "DIR,DIR",
     "Search these toolchains, oldest first", .pattern = "^[^,]+(,[^,]+)+$"},
    {{FIELD(Options, confidence, FIELD_REAL)}, TAKES_BISECT, "confidence", "0.95",
     "How sure to be, when the failure is flaky", .pattern = "^0?\\.[5-9]\\d{0,5}$"},
    {{FIELD(Options, branch, FIELD_TEXT)}, TAKES_TRIAGE, "branch", "NAME",
     "The branch whose runs are read (default: the base branch)", .pattern = REVISION_NAME},
    {{FIELD(Options, history, FIELD_COUNT)}, TAKES_TRIAGE, "history", "N",
     "Read at most N earlier runs (default: 100)"},
    {{FIELD(Options, recipes, FIELD_TEXT)}, TAKES_TRIAGE, "recipes", "DIR",
     "Also write a recipe there for each failed job", .writes = FILE_DIRECTORY},
    {{FIELD(Options, tracker, FIELD_TEXT)}, TAKES_QUARANTINE, "tracker", "ID",
     "The issue that tracks the failure: its URL, or its number"},
    {{FIELD(Options, bundle_directory, FIELD_TEXT)}, TAKES_BUNDLE, "output", "DIR",
     "Write the bundle into this new directory", .letter = 'o', .writes = FILE_DIRECTORY},
    {{FIELD(Options, reduce, FIELD_BOOL)}, TAKES_BUNDLE, "reduce", NULL,
     "Shrink the test with C-Vise, within the budget (30m)"},
    {{FIELD(Options, good_toolchain, FIELD_TEXT)}, TAKES_BUNDLE, "good-toolchain", "DIR",
     "The reduced test must pass with this DPC++", FORM_DIRECTORY},
    {{FIELD(Options, good_device, FIELD_TEXT)}, TAKES_BUNDLE, "good-device", "BACKEND:TYPE",
     "The reduced test must pass on this device",
     .pattern = "^\\w+:[\\w*.]+\\z", "a selector such as opencl:cpu or level_zero:1"},
    {{FIELD(Options, gdb, FIELD_BOOL)}, TAKES_SHELL, "gdb", NULL,
     "Start the failing command under gdb"},
    {{FIELD(Options, older_than, FIELD_REAL)}, TAKES_CACHE, "older-than", "DAYS",
     "Prune what has been idle this long (default: 14)", .pattern = "^\\d{1,6}(\\.\\d+)?$"},
    {{FIELD(Options, all, FIELD_BOOL)}, TAKES_CACHE, "all", NULL, "Prune all that is not in use"},
    {OUTPUT(SAVES_RESULT, "Save the result here, as JSON", FILE_RESULT)},
    {OUTPUT(SAVES_MATRIX, "Save the results here, as JSON", FILE_MATRIX)},
    {OUTPUT(SAVES_RECIPE, "Save the recipe here", FILE_RECIPE)},
    {OUTPUT(TAKES_TRIAGE, "Save the findings here, as JSON", FILE_TRIAGE)},
    {OUTPUT(TAKES_BISECT, "Save the steps and the finding here, as JSON", FILE_BISECTION)},
    {OUTPUT(TAKES_QUARANTINE, "Save the patch here", FILE_PATCH)},
    {{FIELD(Options, markdown, FIELD_TEXT)}, TAKES_MARKDOWN, "markdown", "FILE",
     "Write a comment for GitHub", .writes = FILE_COMMENT},
    {{FIELD(Options, issue, FIELD_TEXT)}, TAKES_MARKDOWN, "issue", "FILE",
     "Write a bug report, ready to file", .writes = FILE_ISSUE},
    {{FIELD(Options, html, FIELD_TEXT)}, TAKES_REPORTS, "html", "FILE",
     "Write a page with a heat map", .writes = FILE_HTML},
    {{FIELD(Options, junit, FIELD_TEXT)}, TAKES_REPORTS, "junit", "FILE",
     "Write JUnit XML", .writes = FILE_JUNIT},
    {{FIELD(Options, json, FIELD_BOOL)}, ALWAYS, "json", NULL, "Print one JSON value"},
    {{FIELD(Options, help, FIELD_BOOL)}, ALWAYS, "help", NULL, "Show this help", .letter = 'h'},
};
/* clang-format on */

const OptionSpec *option_specs(void)
{
    static GArray *all;
    if (all)
        return (OptionSpec *)(void *)all->data;

    all = g_array_new(TRUE, TRUE, sizeof(OptionSpec));
    FACTORS_EACH (factor) {
        OptionSpec spec = factor->option;
        spec.field.offset += offsetof(Options, overrides);
        g_array_append_val(all, spec);
    }
    g_array_append_vals(all, own_specs, G_N_ELEMENTS(own_specs));
    return (OptionSpec *)(void *)all->data;
}

bool option_applies(const OptionSpec *spec, const CliCommand *command)
{
    return (command->takes & spec->set) == spec->set;
}
