/* From CI's failures, and the steps that they happened in, to what a replay runs and expects. */
#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "recipe/device_settings.h"
#include "recipe/distil.h"
#include "recipe/policy.h"
#include "recipe/sycl_settings.h"

/* One failure of the job, with all that is known of how it ran. */
typedef struct {
    const Job *job;
    const Profile *profile;
    const Failure *failure;
    const TestStep *step; /* NULL when the log does not show the command */
    const Suite *suite;   /* NULL when no suite of the profile fits */
} Occurrence;

static bool ran_under_lit(const Occurrence *seen)
{
    return seen->suite->runner == RUNNER_LIT || test_id(seen->failure->what.name).under_lit;
}

static bool variable_is_for_tests(const Occurrence *seen, const char *name)
{
    bool set_by_script = map_get(seen->step->assigned, name);
    if (pattern_match("^(?:LANG$|LC_)", name, NULL))
        return set_by_script || !text_equal(map_get(seen->step->environment, name), "C.UTF-8");
    if (policy_is_bookkeeping(name))
        return false;
    if (set_by_script || strv_matches(seen->profile->variables, name))
        return true;
    if (strv_has(WORDS("LD_PRELOAD", "LD_AUDIT", "BASH_ENV", "ENV"), name))
        return true;

    /* lit hides the job's other variables from its tests, but no other runner does. A name in lower
     * case is the script's own. */
    return !ran_under_lit(seen) && g_ascii_isupper(*name);
}

/* Of CI's directories in a search path, only those of its own build mean anything here. A checkout
 * has no programs or libraries, but it may have Python modules. */
static void add_search_path(GStrv *variables, const char *name, const char *value)
{
    g_auto(GStrv) directories = g_strsplit(value, ":", -1);
    g_auto(GStrv) kept = NULL;
    STRV_EACH (directory, directories)
        if (text_after(*directory, BUILD_PLACEHOLDER) ||
            (text_equal(name, "PYTHONPATH") && text_after(*directory, SOURCE_PLACEHOLDER)))
            strv_add_once(&kept, *directory);
    g_autofree char *joined = strv_join(":", kept);
    if (kept)
        map_set(variables, name, joined);
}

static GStrv variables_of(const Occurrence *seen)
{
    GStrv variables = NULL;
    STRV_EACH (entry, seen->step->environment) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *placed =
            placeholders_insert(log_trees(seen->job->log), entry_value(*entry));
        const char *value = text_or(map_get(seen->step->assigned, name), placed);
        if (!placeholders_make_search_path(name) && variable_is_for_tests(seen, name))
            map_set(&variables, name, value);
        else if (placeholders_make_search_path(name) && !seen->suite->standalone)
            add_search_path(&variables, name, value);
    }
    return variables;
}

/* Only a checkout shows whether its lit passes one of these on, so their names are kept. */
static void add_withheld(Recipe *recipe, const Occurrence *seen)
{
    STRV_EACH (entry, seen->step->environment) {
        g_autofree char *name = entry_name(*entry);
        if (!pattern_match("^[A-Z]\\w*$", name, NULL) || policy_is_bookkeeping(name))
            continue;
        if (!variable_is_for_tests(seen, name) && policy_loss_could_matter(name))
            strv_add_once(&recipe->withheld, name);
    }
}

static GStrv params_of(const Occurrence *seen)
{
    GStrv params = NULL;
    STRV_EACH (param, seen->step->lit) {
        g_autofree char *placed = placeholders_insert(log_trees(seen->job->log), *param);
        if (sycl_param_is_replayed(seen->suite, seen->step->lit, *param))
            map_merge(&params, WORDS(placed));
    }
    return params;
}

static void add_settings(Recipe *recipe, const Occurrence *seen)
{
    g_auto(GStrv) variables = variables_of(seen);
    g_auto(GStrv) params = params_of(seen);
    if (ran_under_lit(seen))
        map_merge(&recipe->job_environment, variables);
    else
        map_merge(&recipe->environment, variables);
    map_merge(&recipe->lit, params);
    add_withheld(recipe, seen);
    STRV_EACH (name, seen->step->unknown)
        if (!policy_is_bookkeeping(*name))
            strv_add_once(&recipe->dropped, *name);
    if (seen->suite->devices == DEVICES_NATIVE) {
        device_settings_read(seen->step->arguments, &recipe->device);
        device_settings_read(variables, &recipe->device);
        device_settings_read(params, &recipe->device);
    }
}

/* A job that runs CMake itself builds another project than the one that the profile describes. */
static bool profile_knows_targets(const Occurrence *seen)
{
    const Suite *suite = seen->suite;
    if (suite->self_contained && seen->job->configure.tool != TOOL_CMAKE)
        return true;
    return suite->targets || suite->standalone;
}

/* A test may load any library that CI had built by then, whether or not it depends on it. */
static void add_targets(Recipe *recipe, const Occurrence *seen)
{
    if (profile_knows_targets(seen))
        return;
    const Log *configured = job_configure_log(seen->job);
    char *const *built = configured->built;
    if (seen->step && configured == seen->job->log)
        built = seen->step->built;
    strv_extend_once(&recipe->targets, built);
    if (!seen->step || !seen->step->target)
        return;
    strv_add_once(&recipe->targets, seen->step->target);
    if (seen->step->failed_target && seen->suite->runner == RUNNER_LIT)
        strv_add_once(&recipe->targets, seen->step->failed_target);
}

static bool ran_alike(const Occurrence *seen, const TestStep *other_step)
{
    Occurrence other = *seen;
    other.step = other_step;
    g_auto(GStrv) variables = variables_of(seen);
    g_auto(GStrv) other_variables = variables_of(&other);
    g_auto(GStrv) params = params_of(seen);
    g_auto(GStrv) other_params = params_of(&other);

    /* A check target holds lit's parameters, unless the profile gives them. */
    bool target_counts = seen->suite->runner == RUNNER_LIT && !profile_knows_targets(seen);
    if (target_counts && !text_equal(seen->step->target, other_step->target))
        return false;
    return strv_equal(variables, other_variables) && strv_equal(params, other_params);
}

static void forget_unless(char **text, const char *pattern)
{
    if (!pattern_match(pattern, *text, NULL))
        text_set(text, NULL);
}

/* ninja names a generated file by its whole path, and takes it from the build tree's top. */
static void shorten_target(Test *test, const Log *log)
{
    if (test_phase(test) != PHASE_BUILD || !test->name || *test->name != '/')
        return;
    g_autofree char *placed = placeholders_insert(log_trees(log), test->name);
    text_set(&test->name, text_after(placed, BUILD_PLACEHOLDER "/"));
}

/* A recipe holds no path of CI's machine, and no name that could become an option. */
static void make_portable(Failure *failure, const Log *log)
{
    shorten_target(&failure->what, log);
    forget_unless(&failure->what.name, SAFE_NAME);
    forget_unless(&failure->what.program, "^\\w[\\w.+-]*$");
    forget_unless(&failure->what.test_case, "^[\\w./?*]+$");
    if (failure->fault.place)
        text_take(&failure->fault.place, g_strdup(text_basename(failure->fault.place)));
    if (failure->fault.message)
        text_take(&failure->fault.message, message_without_directories(failure->fault.message, ""));
    text_set(&failure->what.path, NULL);
    strv_replace(&failure->fault.also, NULL);
    if (failure->fault.missing_file)
        text_take(&failure->fault.missing_file,
                  g_strdup(text_basename(failure->fault.missing_file)));
}

#define MOST_OF_A_KIND 4

static void add_doubts_of_paths(GStrv *doubts, const char *verb, char *const *paths)
{
    for (guint i = 0; paths && paths[i] && i < MOST_OF_A_KIND; i++) {
        g_autofree char *doubt =
            g_strdup_printf("CI %s %s beforehand, which is not replayed", verb, paths[i]);
        strv_add_once(doubts, doubt);
    }
}

/* A recipe holds no path of CI's machine. */
static char *portable_name(TreeRoots trees, const char *path)
{
    g_autofree char *placed = placeholders_insert(trees, path);
    if (*placed == '{')
        return g_steal_pointer(&placed);
    return g_strdup(text_basename(path));
}

/* Outside the trees, a test is likely to read only its own directory, and the user's. */
static bool test_may_read(TreeRoots trees, const char *path, const char *started_in)
{
    g_autofree char *placed = placeholders_insert(trees, path);
    g_autofree char *directory = g_path_get_dirname(path);
    return *placed == '{' || text_equal(directory, started_in) || text_equal(path, started_in) ||
           pattern_match("^/tmp/|/~/|^/\\.\\w", path, NULL);
}

/* Where the checkout is the whole workspace, its top also takes CI's tools and their archives. */
static bool lands_among_tests(TreeRoots trees, const char *path)
{
    g_autofree char *placed = placeholders_insert(trees, path);
    return pattern_match("^\\{build\\}|^\\{source\\}/[^/.][^/]*/.", placed, NULL);
}

/* What CI's scripts did to its trees before a failure becomes doubts, since no replay does it. */
static void doubt_preparation(Recipe *recipe, const Log *log, const TestStep *step)
{
    const Preparation *before = step ? &step->before : &log->prepared;
    TreeRoots trees = log_trees(log);
    g_auto(GStrv) changed = NULL;
    g_auto(GStrv) started = NULL;
    STRV_EACH (path, before->written)
        if (test_may_read(trees, *path, step ? step->started_in : NULL))
            strv_take(&changed, portable_name(trees, *path));
    STRV_EACH (path, before->fetched)
        if (lands_among_tests(trees, *path))
            strv_take(&changed, portable_name(trees, *path));
    STRV_EACH (path, before->started)
        strv_take(&started, portable_name(trees, *path));
    add_doubts_of_paths(&recipe->doubts, "changed", changed);
    add_doubts_of_paths(&recipe->doubts, "ran", started);
}

static void add_command(Test *test, const TestStep *step)
{
    CiRun *run = &test->ci_run;
    text_set(&run->target, text_or(step->failed_target, step->target));
    run->seconds = step->seconds;
    if (test_runner(test) == RUNNER_CTEST)
        strv_replace(&run->ctest, g_strdupv(step->ctest));
    if (!step->program || !runner_facts[test_runner(test)].is_binary)
        return;
    text_set(&run->filter, step->filter);
    test->arguments = g_strdupv(step->arguments);
    test->directory = g_strdup(step->directory);
}

/* The rungs repeat a test as ctest and googletest were asked to, but not as a script did. */
static bool had_run_before(const Occurrence *seen)
{
    const TestStep *step = seen->step;
    if (map_get(step->ctest, "--repeat") || map_get(step->arguments, "--gtest_repeat"))
        return false;
    return !ran_under_lit(seen) && strv_has(seen->job->log->passed, seen->failure->what.name);
}

static void add_doubts_of_test(Failure *failure, const Occurrence *seen)
{
    if (had_run_before(seen))
        text_set(&failure->what.doubt, "CI ran it more than once, and it passed there too");
    if (failure->fault.kind == KIND_UNEXPECTED_PASS &&
        pattern_match_any("^LIT_XFAIL=.|^(?:EXTRA_)?LIT_OPTS=.*--xfail", seen->step->environment))
        text_set(&failure->what.doubt,
                 "CI told lit which tests should fail, which is not replayed");
}

static Failure *add_failure(Recipe *recipe, const Occurrence *seen)
{
    Failure *failure = failure_copy(seen->failure);
    const TestStep *step = seen->step;
    /* A standalone suite is started without its check target, and is never run whole unasked. */
    if (step && !(seen->suite && seen->suite->standalone && seen->suite->runner == RUNNER_LIT))
        add_command(&failure->what, step);
    strv_extend_once(&recipe->doubts, step ? step->doubts : NULL);
    if (step && seen->suite)
        add_doubts_of_test(failure, seen);
    if (test_phase(&failure->what) == PHASE_BUILD && !strv_has(seen->job->log->built, "all"))
        STRV_EACH (target, seen->job->log->built)
            if (pattern_match(SAFE_NAME, *target, NULL))
                strv_add(&failure->what.ci_run.built, *target);
    failure->what.ci_run.step =
        job_steps_find_line(&seen->job->log->job_steps, failure->fault.line);
    doubt_preparation(recipe, seen->job->log, step);
    make_portable(failure, seen->job->log);
    if (seen->suite) {
        text_set(&failure->what.suite, seen->suite->name);
        test_set_runner(&failure->what, RUNNER_UNKNOWN);
    }
    if (!device_differs(&failure->what.device, &recipe->device) &&
        failure->what.device.adapter == recipe->device.adapter)
        schema_assign(&device_schema, &failure->what.device, &(Device){0});
    g_ptr_array_add(recipe->failures, failure);
    return failure;
}

/* A recipe has one set of settings: for each suite, those of the first step that failed. */
static void add_occurrence(Recipe *recipe, const Occurrence *seen, GHashTable *first_steps)
{
    if (!seen->suite || !seen->step) {
        if (seen->suite)
            add_targets(recipe, seen);
        add_failure(recipe, seen);
        return;
    }
    const TestStep *first = g_hash_table_lookup(first_steps, seen->suite);
    if (!first) {
        g_hash_table_insert(first_steps, (gpointer)seen->suite, (gpointer)seen->step);
        add_settings(recipe, seen);
    }
    Failure *added = add_failure(recipe, seen);
    if (!first || first == seen->step || ran_alike(seen, first))
        add_targets(recipe, seen);
    else
        added->what.doubt = g_strdup("it failed in a later step, with other settings; give the log "
                                     "again with --test to take those");
}

static bool is_named(const Test *test, char *const *names)
{
    STRV_EACH (name, names)
        if (test_answers_to(test, *name))
            return true;
    return false;
}

/* A check target with a name of its own fails when its tests do, and is no failure besides. */
static bool only_ran_failed_tests(const Job *job, const Test *test)
{
    if (test_phase(test) != PHASE_BUILD || !test->name)
        return false;
    g_autofree char *name = pattern_replace("^.*CMakeFiles/|\\.util$", test->name, "");
    ARRAY_EACH (Failure, other, job->failures) {
        const TestStep *step = job_step_of(job, &other->what);
        if (step && text_equal(step->target, name))
            return true;
    }
    return false;
}

/* The borrowed failures that have one of the names, or else those that are worth a replay. */
static GPtrArray *choose_failures(const Job *job, char *const *names)
{
    GPtrArray *chosen = g_ptr_array_new();
    bool any_test_failed = false;
    ARRAY_EACH (Failure, failure, job->failures) {
        any_test_failed |= failure->what.name && failure->fault.kind != KIND_INFRASTRUCTURE;
        if (is_named(&failure->what, names))
            g_ptr_array_add(chosen, failure);
    }
    if (chosen->len)
        return chosen;

    /* ctest does not run a test whose fixture failed. */
    ARRAY_EACH (Failure, failure, job->failures) {
        bool ran = failure->what.name && fault_ending(&failure->fault).type != ENDING_NOT_RUN;
        if (!any_test_failed || (ran && !only_ran_failed_tests(job, &failure->what)))
            g_ptr_array_add(chosen, failure);
    }
    return chosen;
}

void distil_failures(Recipe *recipe, const Job *job, const Profile *profile, char *const *names)
{
    g_autoptr(GPtrArray) chosen = choose_failures(job, names);
    g_autoptr(GHashTable) first_steps = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (Failure, failure, chosen) {
        Occurrence seen = {job, profile, failure, job_step_of(job, &failure->what), NULL};
        if (test_runner(&failure->what) != RUNNER_UNKNOWN)
            seen.suite =
                profile_suite(profile, &failure->what, seen.step ? seen.step->target : NULL);
        add_occurrence(recipe, &seen, first_steps);
    }
}
