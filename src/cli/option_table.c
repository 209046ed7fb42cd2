#include "cli/option_table.h"

#define AT(member) offsetof(Options, member)
#define ALWAYS ((OptionSet)0)
#define OUTPUT(help)                                                                               \
    AT(output),                                                                                    \
    {                                                                                              \
        "output", VALUE_TEXT, "FILE", help "; - is standard output", .letter = 'o'                 \
    }

static char *the_parent(void)
{
    return g_strdup("");
}

/* The options that are not factors: they say what a command reads, or what it does with a result.
 */
static const OptionSpec own_specs[] = {
    {TAKES_JOB, AT(job), {"job", VALUE_TEXT, "NAME", "The job to take, where several failed"}},
    {TAKES_LOG,
     AT(build_log),
     {"build-log", VALUE_TEXT, "LOG", "The log of the job that built the toolchain"}},
    {TAKES_PROFILE,
     AT(profile),
     {"profile", VALUE_TEXT, "NAME", "How the project is built (default: by repository)",
      "^\\w[\\w.-]*$"}},
    {TAKES_TEST, AT(tests), {"test", VALUE_LIST, "NAME", "Only this test; may be repeated"}},
    {TAKES_VERDICT,
     AT(baseline),
     {"baseline", VALUE_TEXT, "REV", "Also run the parent commit, or REV", .implied = the_parent}},
    {TAKES_VERDICT,
     AT(expect),
     {"expect", VALUE_TEXT, "VERDICT", "Exit 0 on this verdict, and 1 on another",
      "^((not-)?reproduced|different-failure|inconclusive)$",
      "reproduced, not-reproduced, different-failure or inconclusive"}},
    {TAKES_PLAN,
     AT(dry_run),
     {"dry-run", VALUE_FLAG, NULL, "Print the plan; run nothing", .letter = 'n'}},
    {TAKES_MATRIX,
     AT(vary),
     {"vary", VALUE_LIST, "FACTOR=A,B", "Try these values; may be repeated"}},
    {TAKES_MATRIX,
     AT(matrix_file),
     {"matrix", VALUE_FILE, "FILE", "Read the matrix from a YAML file"}},
    {TAKES_HOST,
     AT(hosts),
     {"host", VALUE_LIST, "HOST", "Run there, through ssh; may be repeated"}},
    {TAKES_HOST,
     AT(remote_cirepro),
     {"remote-cirepro", VALUE_TEXT, "PATH", "Where cirepro is on other machines"}},
    {TAKES_MATRIX, AT(slurm), {"slurm", VALUE_FLAG, NULL, "Submit the cells with sbatch"}},
    {TAKES_MATRIX, AT(partition), {"partition", VALUE_TEXT, "NAME", "Slurm's partition"}},
    {TAKES_MATRIX, AT(constraint), {"constraint", VALUE_TEXT, "FEATURES", "Slurm's node features"}},
    {TAKES_MATRIX, AT(gres), {"gres", VALUE_TEXT, "LIST", "Slurm's generic resources"}},
    {TAKES_MATRIX,
     AT(max_jobs),
     {"max-jobs", VALUE_COUNT, "N", "The most cells running or queued at once"}},
    {TAKES_BISECT, AT(good), {"good", VALUE_TEXT, "REV", "A commit that passes"}},
    {TAKES_BISECT,
     AT(bad),
     {"bad", VALUE_TEXT, "REV", "A commit that fails (default: the recipe's)"}},
    {TAKES_BISECT,
     AT(nightlies),
     {"nightlies", VALUE_FLAG, NULL, "Narrow the range with nightly builds first"}},
    {TAKES_BISECT,
     AT(toolchains),
     {"toolchains", VALUE_TEXT, "DIR,DIR", "Search these toolchains, oldest first",
      "^[^,]+(,[^,]+)+$"}},
    {TAKES_BISECT,
     AT(confidence),
     {"confidence", VALUE_NUMBER, "0.95", "How sure to be, when the failure is flaky",
      "^0?\\.[5-9]\\d{0,5}$"}},
    {TAKES_TRIAGE,
     AT(branch),
     {"branch", VALUE_TEXT, "NAME", "The branch whose runs are read (default: the base branch)",
      REVISION_NAME}},
    {TAKES_TRIAGE,
     AT(history),
     {"history", VALUE_COUNT, "N", "Read at most N earlier runs (default: 100)"}},
    {TAKES_TRIAGE,
     AT(recipes),
     {"recipes", VALUE_TEXT, "DIR", "Also write a recipe there for each failed job"},
     FILE_DIRECTORY},
    {TAKES_QUARANTINE,
     AT(tracker),
     {"tracker", VALUE_TEXT, "ID", "The issue that tracks the failure: its URL, or its number"}},
    {TAKES_BUNDLE,
     AT(bundle_directory),
     {"output", VALUE_TEXT, "DIR", "Write the bundle into this new directory", .letter = 'o'},
     FILE_DIRECTORY},
    {TAKES_BUNDLE,
     AT(reduce),
     {"reduce", VALUE_FLAG, NULL, "Shrink the test with C-Vise, within the budget (30m)"}},
    {TAKES_BUNDLE,
     AT(good_toolchain),
     {"good-toolchain", VALUE_DIRECTORY, "DIR", "The reduced test must pass with this DPC++"}},
    {TAKES_BUNDLE,
     AT(good_device),
     {"good-device", VALUE_TEXT, "BACKEND:TYPE", "The reduced test must pass on this device",
      "^\\w+:[\\w*.]+\\z", "a selector such as opencl:cpu or level_zero:1"}},
    {TAKES_SHELL, AT(gdb), {"gdb", VALUE_FLAG, NULL, "Start the failing command under gdb"}},
    {TAKES_CACHE,
     AT(older_than),
     {"older-than", VALUE_NUMBER, "DAYS", "Prune what has been idle this long (default: 14)",
      "^\\d{1,6}(\\.\\d+)?$"}},
    {TAKES_CACHE, AT(all), {"all", VALUE_FLAG, NULL, "Prune all that is not in use"}},
    {SAVES_RESULT, OUTPUT("Save the result here, as JSON"), FILE_RESULT},
    {SAVES_MATRIX, OUTPUT("Save the results here, as JSON"), FILE_MATRIX},
    {SAVES_RECIPE, OUTPUT("Save the recipe here"), FILE_RECIPE},
    {TAKES_TRIAGE, OUTPUT("Save the findings here, as JSON"), FILE_TRIAGE},
    {TAKES_BISECT, OUTPUT("Save the steps and the finding here, as JSON"), FILE_BISECTION},
    {TAKES_QUARANTINE, OUTPUT("Save the patch here"), FILE_PATCH},
    {TAKES_MARKDOWN,
     AT(markdown),
     {"markdown", VALUE_TEXT, "FILE", "Write a comment for GitHub"},
     FILE_COMMENT},
    {TAKES_MARKDOWN,
     AT(issue),
     {"issue", VALUE_TEXT, "FILE", "Write a bug report, ready to file"},
     FILE_ISSUE},
    {TAKES_REPORTS,
     AT(html),
     {"html", VALUE_TEXT, "FILE", "Write a page with a heat map"},
     FILE_HTML},
    {TAKES_REPORTS, AT(junit), {"junit", VALUE_TEXT, "FILE", "Write JUnit XML"}, FILE_JUNIT},
    {ALWAYS, AT(json), {"json", VALUE_FLAG, NULL, "Print one JSON value"}},
    {ALWAYS, AT(help), {"help", VALUE_FLAG, NULL, "Show this help", .letter = 'h'}},
};

const OptionSet option_set_of_group[GROUP_COUNT] = {
    [GROUP_SOURCE] = TAKES_SOURCE, [GROUP_SETUP] = TAKES_SETUP,     [GROUP_REV] = TAKES_REV,
    [GROUP_CHANGE] = TAKES_CHANGE, [GROUP_REPEATS] = TAKES_REPEATS, [GROUP_BUDGET] = TAKES_BUDGET,
    [GROUP_BISECT] = TAKES_BISECT, [GROUP_RUNTIME] = TAKES_RUNTIME,
};

const OptionSpec *option_specs(void)
{
    static GArray *all;
    if (all)
        return (OptionSpec *)(void *)all->data;

    all = g_array_new(TRUE, TRUE, sizeof(OptionSpec));
    FACTORS_EACH (factor) {
        OptionSpec spec = {option_set_of_group[factor->group], AT(overrides) + factor->field.offset,
                           factor->option};
        if (factor->option.name)
            g_array_append_val(all, spec);
    }
    g_array_append_vals(all, own_specs, G_N_ELEMENTS(own_specs));
    return (OptionSpec *)(void *)all->data;
}

bool option_applies(const OptionSpec *spec, const CliCommand *command)
{
    return (command->takes & spec->set) == spec->set;
}

void *option_member(const OptionSpec *spec, const Options *options)
{
    return (char *)options + spec->offset;
}
