/* The commands, and what the user typed for them. */
#pragma once

#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "recipe/factor.h"
#include "replay/replay.h"
#include "report/report.h"

/* The sets of options that are not factors; factor.h has the rest. */
enum {
    TAKES_LOG = 1 << 12,
    TAKES_JOB = 1 << 13,
    TAKES_PROFILE = 1 << 14,
    TAKES_RECIPE = 1 << 15, /* It works on a recipe, which may be made from a log. */
    TAKES_TEST = 1 << 16,
    TAKES_VERDICT = 1 << 17,
    TAKES_PLAN = 1 << 18,
    TAKES_MARKDOWN = 1 << 19, /* a comment or a bug report for GitHub */
    TAKES_REPORTS = 1 << 20,
    TAKES_HOST = 1 << 21,
    TAKES_MATRIX = 1 << 22,
    TAKES_SHELL = 1 << 23,
    TAKES_CACHE = 1 << 24,
    TAKES_TRIAGE = 1 << 25,
    TAKES_QUARANTINE = 1 << 26,
    TAKES_BUNDLE = 1 << 27,
    SAVES_RESULT = 1 << 28, /* Each of the SAVES sets is -o, for one kind of file. */
    SAVES_MATRIX = 1 << 29,
    SAVES_RECIPE = 1 << 30,
};

typedef struct {
    GStrv arguments;
    Recipe *recipe; /* the argument of a command that takes one, narrowed by --test */
    Overrides overrides;
    Overrides *chosen; /* the same, as the next command is to go on with them */
    bool json, dry_run;
    char *job, *build_log, *profile;
    GStrv tests;
    char *expect;
    char *baseline; /* "" for the parent */
    char *output, *markdown, *issue, *html, *junit;
    GStrv vary, hosts;
    char *matrix_file, *remote_cirepro, *partition, *constraint, *gres;
    bool slurm;
    gint64 max_jobs;
    char *good, *bad, *toolchains;
    bool nightlies;
    double confidence;
    char *branch, *recipes;
    gint64 history;
    char *tracker;
    char *bundle_directory, *good_toolchain, *good_device;
    bool reduce;
    bool gdb, all;
    double older_than;
    bool help;
} Options;

/* A command returns its exit status, or FAILED with the error set. */
enum { FAILED = -1, STATUS_UNANSWERED = 4 };

typedef struct {
    const char *name;
    int (*run)(const Options *options, GError **error);
    const char *arguments;
    guint fewest, most;
    unsigned takes;
    const char *summary; /* NULL: for cirepro's own use */
    const char *examples;
    const char *question; /* The first command of a group in --help has the group's heading. */
    const char *usual;    /* names of the options that its help lists first; NULL if it has few */
} CliCommand;

extern const CliCommand cli_commands[]; /* ends with a nameless one */

/* What an option writes, or what a file that it would replace holds. */
typedef enum {
    FILE_NONE,
    FILE_RESULT,
    FILE_MATRIX,
    FILE_TRIAGE,
    FILE_BISECTION,
    FILE_JOB,
    FILE_HTML,
    FILE_JUNIT,
    FILE_PATCH,
    FILE_ISSUE,
    FILE_COMMENT,
    FILE_RECIPE,
    FILE_OTHER, /* a profile, a matrix file, or anything else with a `version` */
    FILE_DIRECTORY,
    FILE_KIND_COUNT
} FileKind;

/* Every option: one for each factor, and the commands' own. It ends with a nameless one. */
const OptionSpec *option_specs(void);
#define SPECS_EACH(spec) for (const OptionSpec *spec = option_specs(); spec->name; spec++)

bool option_applies(const OptionSpec *spec, const CliCommand *command);

/* argv starts with the command's name. */
bool options_parse(const CliCommand *command, char **argv, Options *options, GError **error);

/* Loads or makes the recipe that a command works on, and takes over the options that it holds. */
bool options_read_recipe(const CliCommand *command, Options *options, GError **error);

/* Holds each option that writes to the rule, so that a mistake is found before an hour's build. It
 * also expands a leading ~/, and turns the file that standard output goes to into "-". */
bool destinations_check(const CliCommand *command, Options *options, GError **error);

void options_clear(Options *options);

void help_print_overview(void);
void help_print_command(const CliCommand *command);

void console_install(void);

int command_triage(const Options *options, GError **error);
int command_quarantine(const Options *options, GError **error);

int command_inspect(const Options *options, GError **error);
int command_recipe(const Options *options, GError **error);
int command_replay(const Options *options, GError **error);
int command_bundle(const Options *options, GError **error);
int command_devices(const Options *options, GError **error);
int command_matrix(const Options *options, GError **error);
int command_compare(const Options *options, GError **error);
int command_explain(const Options *options, GError **error);
int command_provoke(const Options *options, GError **error);
int command_bisect(const Options *options, GError **error);
int command_shell(const Options *options, GError **error);
int command_doctor(const Options *options, GError **error);
int command_cache(const Options *options, GError **error);
int command_cell(const Options *options, GError **error);
int command_probe(const Options *options, GError **error);

/* The first argument as a job, and the recipe of that job. */
Job *cli_load_job(const Options *options, GError **error);
Recipe *cli_distil(const Options *options, Job *job, GError **error);

#define NOTHING_TO_REPRODUCE                                                                       \
    "this log names nothing to reproduce; --test names a test to run anyway"
