#include "remote/slurm_resources.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "recipe/profile.h"

#include <math.h>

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

/* This is the longest that the tests can take, which is when each run meets its time limit. */
static gint64 test_minutes(const Recipe *recipe, const Overrides *overrides)
{
    double one_round = 0;
    ARRAY_EACH (Failure, failure, recipe->failures) {
        if (overrides->timeout > 0)
            one_round += overrides->timeout;
        else
            one_round += MAX((double)failure->timeout, TEST_SECONDS);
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

/* This takes the smallest node of the partition, so that the job fits whichever a constraint picks.
 * If sinfo fails nothing is limited, and sbatch will say what is wrong. */
static SlurmResources partition_limits(const CellHost *place)
{
    const char *partition = text_or(place->partition, g_getenv("SBATCH_PARTITION"));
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

bool slurm_resources_for(const Cell *cell, SlurmResources *resources, GError **error)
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
    SlurmResources limits = partition_limits(&cell->place);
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
