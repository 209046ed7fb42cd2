#include "toolchain/cost.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

/* What a step is taken to cost until one has been measured: of a compiler, and of other C++. */
#define COMPILER_STEP_SECONDS 10
#define OTHER_STEP_SECONDS 3

/* An estimate is rough, so only a cost this far above what was agreed is asked about again. */
#define LEEWAY 2

static struct {
    guint builds;
    double agreed; /* seconds */
    bool has_parent;
} command;

void cost_expect_builds(guint count)
{
    command.builds = count;
}

void cost_leave_to_parent(void)
{
    command.has_parent = true;
}

void cost_agree_to_all(void)
{
    command.agreed = G_MAXDOUBLE;
}

/* Each line of ninja's log starts with when a step began and ended, in milliseconds. */
BuildPace cost_pace_in(const char *directory)
{
    g_autofree char *path = path_join(directory, ".ninja_log");
    g_autofree char *log = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    gint64 milliseconds = 0;
    gint64 count = 0;
    Match match;
    for (const char *at = log; pattern_match("\\n(\\d+)\\t(\\d+)\\t", at, &match);
         at = match_rest(&match)) {
        milliseconds += match_number(&match, 2) - match_number(&match, 1);
        count++;
    }
    return (BuildPace){count, (double)milliseconds / 1000 / (double)MAX(count, 1)};
}

/* Where CMake checks its globs, a dry run of build.ninja ends at making that file anew. One of
 * another file goes on. A later -f among the step's own arguments takes the place of ours. */
gint64 cost_count_steps(Executor *exec, const Step *ninja)
{
    if (exec_is_dry(exec))
        return -1;
    g_autofree char *manifest = exec_path(exec, "dry-run.ninja");
    if (!exec_write_own_file(exec, manifest, "include build.ninja\n", NULL))
        return -1;
    g_auto(GStrv) argv = g_strdupv(WORDS(ninja->argv[0], "-n", "-f", manifest));
    strv_extend(&argv, ninja->argv + 1);
    Step dry = {.argv = argv,
                .environment = ninja->environment,
                .is_users = ninja->is_users,
                .variables = WORDS("NINJA_STATUS=[%t] ")};
    g_autofree char *plan = exec_query(exec, &dry);
    if (!plan)
        return -1;
    Match match;
    return pattern_match("(?m)^\\[(\\d+)\\] ", plan, &match) ? match_number(&match, 1) : 0;
}

/* A build's first steps are not like the rest, so a few say nothing of many. */
static bool speaks_for(BuildPace pace, gint64 steps)
{
    return 2 * pace.steps >= steps;
}

/* A new tree goes by the project's previous one. The steps are 0 if nothing has been measured. */
static BuildPace measured_pace(const Task *task, const char *directory, gint64 steps)
{
    BuildPace pace = cost_pace_in(directory);
    if (speaks_for(pace, steps))
        return pace;
    g_autofree char *repository = recipe_repository(task->recipe);
    g_autofree char *name = text_digest(text_or(repository, ""));
    g_autofree char *record = state_path("last-builds", name);
    g_autofree char *previous = file_read(record, LIMIT_LINE_BYTES, NULL, NULL);
    if (previous)
        pace = cost_pace_in(previous);
    if (speaks_for(pace, steps))
        return pace;
    file_write(record, directory, NULL);
    return (BuildPace){0};
}

static bool ask(const Overrides *overrides, const char *estimate, GError **error)
{
    if (command.has_parent)
        return fail(error, ERROR_COSTLY, "%s", estimate);
    ui_note("%s", estimate);
    return overrides->mode.yes_typed || !ui_can_ask() || ui_confirm("Start it?") ||
           fail(error, ERROR_CONSENT, "the build was not started; --yes starts it without asking");
}

bool cost_ask_for_all(const Overrides *overrides, const char *estimate, GError **error)
{
    if (command.agreed < G_MAXDOUBLE && !ask(overrides, estimate, error))
        return false;
    cost_agree_to_all();
    return true;
}

bool cost_review(const Context *context, gint64 steps, const char *directory, gint64 jobs,
                 GError **error)
{
    if (steps <= 0)
        return true;
    const Task *task = context->task;
    BuildPace pace = measured_pace(task, directory, steps);
    if (!pace.steps)
        pace.seconds_each =
            task_builds_toolchain(task) ? COMPILER_STEP_SECONDS : OTHER_STEP_SECONDS;
    double seconds = pace.seconds_each * (double)steps / (double)MIN(jobs, steps);
    bool is_long = seconds > COST_LONG_SECONDS;
    /* A guess is not multiplied where one short build will give a measure. */
    guint builds = is_long || pace.steps ? MAX(command.builds, 1) : 1;
    double whole = seconds * builds;
    if (whole <= COST_LONG_SECONDS)
        return true;

    g_autofree char *time = text_duration(seconds);
    g_autoptr(GString) estimate = g_string_new(NULL);
    g_string_printf(estimate,
                    "the build has %" G_GINT64_FORMAT " steps: about %s with -j%" G_GINT64_FORMAT
                    ", %s",
                    steps, time, jobs, pace.steps ? "at the pace measured here" : "by a guess");
    if (whole / LEEWAY <= command.agreed) {
        if (is_long)
            ui_note("%s", estimate->str);
        return true;
    }
    g_autofree char *whole_time = text_duration(whole);
    if (builds > 1)
        g_string_append_printf(estimate, ". The study needs about %u builds, so up to %s", builds,
                               whole_time);
    if (!ask(task->overrides, estimate->str, error))
        return false;
    command.agreed = whole;
    return true;
}
