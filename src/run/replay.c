#include "run/replay.h"

#include "base/interrupt.h"

#include "run/doctor.h"
#include "run/run.h"
#include "run/step.h"

#define PLAN_DIRECTORY "cirepro-work"

char *replay_repository(const Recipe *recipe)
{
    if (recipe->source.repository)
        return g_strdup(recipe->source.repository);
    g_autoptr(Profile) profile = profile_load(recipe->profile, NULL);
    return profile && profile->repositories ? g_strdup(profile->repositories[0]) : NULL;
}

static Result *result_start(const Recipe *recipe)
{
    Result *result = result_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    result->date = g_date_time_format(now, "%FT%TZ");
    result->host = g_strdup(g_get_host_name());
    result->repository = g_strdup(recipe->source.repository);
    result->origin = g_strdup(recipe->origin);
    result->recipe = recipe_dump(recipe);
    result->recipe_id = recipe_identity(recipe);
    device_complete(&result->ci_device, &recipe->device);
    ARRAY_EACH (Failure, failure, recipe->failures) {
        TestResult *test = test_result_new();
        test->test = g_strdup(failure->test);
        schema_assign(&failure_schema, &test->expected, failure);
        g_ptr_array_add(result->tests, test);
    }
    return result;
}

/* Gives the tests that have no outcome yet this one. */
static void settle(const GPtrArray *tests, const Observation *seen)
{
    ARRAY_EACH (TestResult, test, tests)
        if (!test->output)
            test_result_add(test, seen);
}

static void settle_unanswered(const GPtrArray *tests, const char *reason)
{
    g_autoptr(Observation) seen = observation_not_run(NULL, "%s", reason);
    settle(tests, seen);
}

Result *replay_unanswered(const Recipe *recipe, const char *reason)
{
    Result *result = result_start(recipe);
    settle_unanswered(result->tests, reason);
    result_conclude(result);
    if (!result->tests->len)
        result->reason = g_strdup(reason);
    return result;
}

static void compare_map(Result *result, const char *prefix, char *const *ci, char *const *local)
{
    g_auto(GStrv) all = g_strdupv((char **)ci);
    map_merge(&all, local);
    STRV_EACH (entry, all) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *factor = g_strconcat(prefix, name, NULL);
        const char *theirs = text_or(map_get(ci, name), "unset");
        const char *ours = text_or(map_get(local, name), "unset");
        if (!text_equal(theirs, ours))
            result_compare(result, factor, theirs, ours, true);
    }
}

static void compare_settings(Run *run)
{
    const Recipe *ci = run->ci;
    compare_map(run->result, "env.", ci->environment, run->recipe->environment);
    compare_map(run->result, "env.", ci->job_environment, run->recipe->job_environment);
    compare_map(run->result, "lit.", ci->lit, run->recipe->lit);
    if (run->recipe->kernel_cache != ci->kernel_cache)
        result_compare(run->result, "kernel-cache", kernel_cache_names[ci->kernel_cache],
                       kernel_cache_names[run->recipe->kernel_cache], true);
    g_autofree char *dropped = strv_join(" ", ci->dropped);
    if (ci->dropped)
        result_compare(run->result, "dropped", dropped, "not replayed", true);
    if (ci->dropped && run->plan)
        plan_comment(run, "dropped from what CI had: %s", dropped);
}

static bool has_work(const Run *run)
{
    return run->batches->len || run->build_failures->len;
}

/* An unanswered question settles the tests; any other trouble becomes the caller's error. */
static bool absorb(Run *run, const GPtrArray *tests, GError **trouble, GError **error)
{
    if (!error_is(*trouble, ERROR_UNANSWERED))
        return fail_with(error, trouble);
    if (run->plan)
        plan_comment(run, "cannot go on: %s", (*trouble)->message);
    settle_unanswered(tests, (*trouble)->message);
    g_clear_error(trouble);
    return true;
}

static bool execute(Run *run, GError **error)
{
    GError *trouble = NULL;
    const char *os = run->ci->os;
    bool ready =
        (run->plan || doctor_require_tools(run->overrides->container, &trouble)) &&
        source_resolve(run, &trouble) &&
        (!os || text_equal(os, "linux") || run_substitute(run, "os", os, "linux", &trouble)) &&
        (run->plan || consent_obtain(run, &trouble)) && container_prepare(run, &trouble) &&
        driver_select(run, &trouble) && toolchain_provide(run, &trouble);
    if (!ready && !absorb(run, run->result->tests, &trouble, error))
        return false;
    if (run->broken)
        settle(run->result->tests, run->broken);
    for (guint i = 0; ready && !run->broken && i < run->batches->len; i++) {
        Batch *batch = run->batches->pdata[i];
        bool ran = placement_choose(run, batch, &trouble) &&
                   (run->overrides->survey || batch_run(run, batch, &trouble));
        g_clear_pointer(&batch->device_lock, lock_free);
        if (!ran && !absorb(run, batch->tests, &trouble, error))
            return false;
    }
    compare_settings(run);
    settle_unanswered(run->result->tests, "it did not run");
    return true;
}

static bool make_directory(Run *run, GError **error)
{
    g_autofree char *stamp = pattern_replace("[^\\dT]", run->result->date, "");
    g_autofree char *name = g_strconcat(stamp, "-XXXXXX", NULL);
    g_autofree char *results = state_path("results");
    run->directory = path_join(results, name);
    if (!directory_make(results, error) || !(g_mkdtemp_full(run->directory, 0777) ||
                                             fail_errno(error, "cannot make '%s'", run->directory)))
        return false;
    g_autofree char *path = path_join(run->directory, "recipe.yaml");
    run->result->directory = g_strdup(run->directory);
    return file_write(path, run->result->recipe, error);
}

Result *replay_and_visit(const Recipe *recipe, const Overrides *overrides, const Visitor *visitor,
                         GError **error)
{
    double started = clock_seconds();
    g_autoptr(Run) run = run_start(recipe, overrides, result_start(recipe), error);
    if (!run || !make_directory(run, error))
        return NULL;
    run->visitor = visitor;
    run->result->typed = overrides_typed(overrides);
    if (has_work(run) && !execute(run, error))
        return NULL;
    result_conclude(run->result);
    run->result->seconds = clock_seconds() - started;
    g_autofree char *path = path_join(run->directory, "result.json");
    return schema_save_json(&result_schema, run->result, path, error)
               ? g_steal_pointer(&run->result)
               : NULL;
}

Result *replay(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    return replay_and_visit(recipe, overrides, NULL, error);
}

char *replay_plan(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Run) run = run_start(recipe, overrides, result_start(recipe), error);
    if (!run)
        return NULL;
    run->plan = g_string_new(
        "#!/bin/sh\n# cirepro's plan. A real run works in its cache, and settles what is marked OPEN.\nset -eu\n");
    run->directory = g_canonicalize_filename(PLAN_DIRECTORY, NULL);
    ARRAY_EACH (TestResult, test, run->result->tests)
        if (test->reason)
            plan_comment(run, "nothing to run for %s: %s", text_or(test->test, "the job"),
                         test->reason);
    return !has_work(run) || execute(run, error) ? g_strdup(run->plan->str) : NULL;
}

bool replay_consent(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Run) run = run_start(recipe, overrides, result_start(recipe), error);
    return run && (overrides->yes || !has_work(run) ||
                   (source_resolve(run, error) && consent_obtain(run, error)));
}
