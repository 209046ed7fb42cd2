#include "remote/slurm.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "recipe/profile.h"
#include "remote/cell.h"

#include <math.h>

/* What a cell asks for. A cluster's defaults are often one core and an hour, in which no build of a
 * compiler ends. */
typedef struct {
    gint64 cores;
    gint64 memory_mb; /* 0 where the cluster does not account for memory */
    gint64 minutes;
} SlurmResources;

#define FEWEST_CORES 2
#define MOST_CORES 16            /* A larger job waits longer in the queue than it saves. */
#define MINUTES_FOR_EACH_CORE 30 /* A build gets a core for this much of its work. */
#define USUAL_BUILD_CORE_MINUTES 120
#define LEAST_MB_FOR_EACH_CORE 1024
#define DOWNLOAD_MINUTES 30
#define TEST_SECONDS 600.0
#define SINFO_SECONDS 60
#define NO_LIMIT G_MAXINT32

/* An artifact can turn out to be gone, so only the user's word rules a source build out. */
static bool may_build(const Overrides *overrides, const Profile *profile)
{
    if (!profile->toolchain_targets)
        return true;
    return overrides->from != FROM_ARTIFACT && overrides->from != FROM_NIGHTLY;
}

/* The longest that the tests can take, which is when each run meets its time limit. */
static gint64 test_minutes(const Recipe *recipe, const Overrides *overrides)
{
    double one_round = 0;
    ARRAY_EACH (Failure, failure, recipe->failures) {
        if (overrides->timeout > 0)
            one_round += overrides->timeout;
        else
            one_round += MAX((double)failure->what.timeout, TEST_SECONDS);
    }
    double seconds = one_round * (double)MAX(overrides->repeat, 1);
    if (overrides->budget > 0)
        seconds = overrides->budget + one_round;
    return (gint64)MIN(ceil(seconds / 60), NO_LIMIT);
}

/* sinfo prints a limit as [[DAYS-]HOURS:]MINUTES:SECONDS, or as a word when there is none. */
static gint64 parse_minutes(const char *limit)
{
    Match match;
    if (!pattern_match("^(?:(\\d+)-)?(?:(\\d+):)?(\\d+):\\d+$", limit, &match))
        return NO_LIMIT;
    gint64 hours = match_number(&match, 1) * 24 + match_number(&match, 2);
    return MAX(hours * 60 + match_number(&match, 3), 1);
}

/* The smallest node of the partition, so that the job fits whichever a constraint picks.
 * If sinfo fails nothing is limited, and sbatch will say what is wrong. */
static SlurmResources partition_limits(const CellHost *machine)
{
    const char *partition = text_or(machine->partition, g_getenv("SBATCH_PARTITION"));
    g_auto(GStrv) argv = g_strdupv(WORDS("sinfo", "--noheader", "--exact", "--format=%c %m %l %P"));
    if (partition)
        strv_addf(&argv, "--partition=%s", partition);
    g_autofree char *rows =
        process_output(&(Command){.argv = argv, .timeout = SINFO_SECONDS}, NULL);

    SlurmResources limits = {NO_LIMIT, NO_LIMIT, NO_LIMIT};
    const char *rest = rows;
    Match row;
    while (pattern_match("(?m)^([1-9]\\d*) (\\d+) (\\S+) \\S+?(\\*)?$", rest, &row)) {
        rest = match_rest(&row);
        bool is_default = match_has(&row, 4);
        if (!partition && !is_default)
            continue;
        g_autofree char *time = match_group(&row, 3);
        limits.cores = MIN(limits.cores, match_number(&row, 1));
        limits.memory_mb = MIN(limits.memory_mb, match_number(&row, 2));
        limits.minutes = MIN(limits.minutes, parse_minutes(time));
    }
    return limits;
}

/* Gives what the cell's build and tests need, within what its partition can grant. */
static bool slurm_resources_for(const Cell *cell, SlurmResources *resources, GError **error)
{
    g_autoptr(Recipe) recipe = cell_recipe(cell, error);
    if (!recipe)
        return false;
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    if (!profile)
        return false;

    gint64 work = profile->build_core_minutes;
    if (!work)
        work = USUAL_BUILD_CORE_MINUTES;
    if (!may_build(&cell->overrides, profile))
        work = 0;

    /* A node whose memory was never configured has 1 MB. Others keep some for the system. */
    SlurmResources limits = partition_limits(&cell->machine);
    bool counts_memory = limits.memory_mb > 1;
    gint64 most_mb = limits.memory_mb * 9 / 10;
    gint64 mb_for_each_core = MAX(profile->job_memory_mb, LEAST_MB_FOR_EACH_CORE);
    if (counts_memory)
        limits.cores = CLAMP(most_mb / mb_for_each_core, 1, limits.cores);

    gint64 cores = cell->overrides.jobs;
    if (!cores) {
        cores = CLAMP(work / MINUTES_FOR_EACH_CORE, FEWEST_CORES, MOST_CORES);
        cores = MIN(cores, limits.cores);
    }
    /* The build gets twice its usual time, since one that is cut short answers nothing. */
    gint64 minutes = DOWNLOAD_MINUTES + 2 * work / cores + test_minutes(recipe, &cell->overrides);
    *resources = (SlurmResources){.cores = cores, .minutes = MIN(minutes, limits.minutes)};
    if (counts_memory)
        resources->memory_mb = MIN(cores * mb_for_each_core, most_mb);
    return true;
}

enum { STATUS_NO_COMMAND = 127 };

#define REQUEST ".request"
#define ANSWER ".answer"
#define LOG ".log"

/* sbatch reads a file's name as a pattern, in which % starts a field. A backslash anywhere turns
 * the fields off, and must then be doubled to stand for itself. */
static char *as_file_pattern(const char *path)
{
    if (strchr(path, '\\'))
        return text_replace(path, "\\", "\\\\");
    return text_replace(path, "%", "%%");
}

static void add_file(GStrv *argv, const char *option, const char *stem, const char *suffix)
{
    g_autofree char *pattern = as_file_pattern(stem);
    strv_addf(argv, "%s=%s%s", option, pattern, suffix);
}

static void add_node_options(GStrv *argv, const CellHost *machine)
{
    if (machine->partition)
        strv_addf(argv, "--partition=%s", machine->partition);
    if (machine->constraint)
        strv_addf(argv, "--constraint=%s", machine->constraint);
    if (machine->gres)
        strv_addf(argv, "--gres=%s", machine->gres);
}

/* An option would override sbatch's own variables, which are how the user asks for something else.
 */
static void add_resources(GStrv *argv, const SlurmResources *resources)
{
    if (!g_getenv("SBATCH_CPUS_PER_GPU"))
        strv_addf(argv, "--cpus-per-task=%" G_GINT64_FORMAT, resources->cores);
    if (!g_getenv("SBATCH_TIMELIMIT"))
        strv_addf(argv, "--time=%" G_GINT64_FORMAT, resources->minutes);
    STRV_EACH (name, WORDS("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"))
        if (g_getenv(*name))
            return;
    if (resources->memory_mb)
        strv_addf(argv, "--mem=%" G_GINT64_FORMAT "M", resources->memory_mb);
}

static bool write_request(const Cell *cell, gint64 cores, const char *stem, GError **error)
{
    STRV_EACH (suffix, WORDS(ANSWER, LOG)) {
        g_autofree char *stale = g_strconcat(stem, *suffix, NULL);
        if (!tree_remove(stale, error))
            return false;
    }
    /* Left to itself, the build would size itself by the whole node. */
    g_autoptr(Cell) request = cell_copy(cell);
    request->overrides.jobs = cores;
    g_autofree char *path = g_strconcat(stem, REQUEST, NULL);
    return schema_save_json(&cell_schema, request, path, error);
}

Process *slurm_submit(const Cell *cell, const char *stem, GError **error)
{
    SlurmResources resources;
    if (!slurm_resources_for(cell, &resources, error))
        return NULL;
    if (!write_request(cell, resources.cores, stem, error))
        return NULL;

    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_auto(GStrv) argv =
        g_strdupv(WORDS("sbatch", "--wait", "--parsable", "--no-requeue", "--job-name", name));
    add_file(&argv, "--input", stem, REQUEST);
    add_file(&argv, "--output", stem, ANSWER);
    add_file(&argv, "--error", stem, LOG);
    add_node_options(&argv, &cell->machine);
    add_resources(&argv, &resources);

    g_autofree char *self = program_path();
    g_autofree char *program = cell_program_text(&cell->machine, self);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s cell\n", program);
    Command sbatch = {.argv = argv,
                      .input = script,
                      .on_stop = WORDS("scancel", "--name", name),
                      .data = (void *)cell};
    return process_start(&sbatch, error);
}

char *slurm_read_answer(const char *stem)
{
    g_autofree char *path = g_strconcat(stem, ANSWER, NULL);
    return file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
}

void slurm_explain(const char *stem, const Process *ended, GError **error)
{
    g_autofree char *job = pattern_capture("(?m)^(\\d+)(?:;.*)?$", ended->out->str);
    if (!job) {
        g_autofree char *complaint = g_strstrip(g_strdup(ended->errors->str));
        fail(error, ERROR_SYSTEM, "Slurm refused the job: %s", complaint);
        return;
    }
    if (ended->status == STATUS_NO_COMMAND) {
        fail(error, ERROR_SYSTEM,
             "cirepro is not installed on the node of Slurm job %s; --remote-cirepro names it",
             job);
        return;
    }

    g_autofree char *path = g_strconcat(stem, LOG, NULL);
    g_autofree char *log = file_read(path, LIMIT_CAPTURE_BYTES, NULL, NULL);
    g_autofree char *last = text_last_lines(text_or(log, ended->errors->str), 2);
    if (!*last)
        text_set(&last, "it was killed");
    fail(error, ERROR_SYSTEM, "Slurm job %s ended without a result: %s", job, last);
}
