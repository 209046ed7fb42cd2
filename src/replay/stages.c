/*     task ─▶ sources ─▶ build ─▶ placement ─▶ observations ─judge─▶ result     */
#include "replay/stages.h"

#include "base/interrupt.h"
#include "base/pattern.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "exec/container.h"
#include "exec/context.h"
#include "placement/simulate.h"
#include "recipe/saved.h"
#include "replay/approval.h"
#include "replay/overlay_check.h"
#include "replay/reach.h"
#include "replay/reproductions.h"
#include "runner/test_exists.h"

#define PLAN_DIRECTORY "cirepro-work"

/* Compares the operating system and the image. --exact may refuse the former. */
static bool settings_compare_system(const Context *context, GError **error)
{
    const Recipe *ci = context->task->ci;
    if (ci->image && !context->task->overrides->container)
        notes_compare(context->notes, ROW_IMAGE, ci->image, "none", true);
    if (ci->os && !text_equal(ci->os, "linux"))
        return notes_substitute(context->notes, ROW_OS, ci->os, "linux", error);
    return true;
}

/* Returns a recipe's settings that belong in the table, as NAME=VALUE. */
static GStrv compared_settings(const Recipe *recipe)
{
    g_autoptr(GPtrArray) settings = factors_list(recipe);
    GStrv map = NULL;
    ARRAY_EACH (Setting, setting, settings)
        if (factor_named(setting->factor)->compared)
            map_set(&map, setting->factor, setting->value);
    return map;
}

/* Compares the variables, lit's parameters and the other factors that a recipe holds. */
static void settings_compare(const Context *context)
{
    const Task *task = context->task;
    g_auto(GStrv) in_ci = compared_settings(task->ci);
    g_auto(GStrv) here = compared_settings(task->recipe);
    g_auto(GStrv) either = g_strdupv(in_ci);
    map_merge(&either, here);
    STRV_EACH (entry, either) {
        g_autofree char *name = entry_name(*entry);
        const char *theirs = text_or(map_get(in_ci, name), "unset");
        const char *ours = text_or(map_get(here, name), "unset");
        if (!text_equal(theirs, ours) && !notes_have_row(context->notes, name))
            notes_setting_differs(context->notes, name, theirs, ours);
    }

    /* A variable may be kept from the build, and still reach the tests. */
    g_auto(GStrv) lost = NULL;
    STRV_EACH (name, task->ci->dropped)
        if (!map_get(task->ci->environment, *name))
            strv_add(&lost, *name);
    if (!lost)
        return;
    g_autofree char *dropped = strv_join(" ", lost);
    notes_compare(context->notes, ROW_DROPPED, dropped, "not replayed", true);
    exec_comment(context->exec, "dropped from what CI had: %s", dropped);
}

static const BuildNeeds build_needs = {test_exists_in_tree, runner_targets,
                                       doctor_warn_before_build};

/* A question that cannot be answered settles the tests that it concerns. Any other trouble becomes
 * the caller's error. */
static bool settle_trouble(const Context *context, const Judge *judge, const GPtrArray *tests,
                           GError **trouble, GError **error)
{
    if (!error_is(*trouble, ERROR_UNANSWERED))
        return fail_with(error, trouble);
    exec_comment(context->exec, "cannot go on: %s", (*trouble)->message);
    judge_unanswered(judge, tests, (*trouble)->message);
    return true;
}

static bool test_batch(const Context *context, const Judge *judge, const Build *build,
                       const Driver *driver, const Batch *batch, GError **error)
{
    notes_focus(context->notes, context->task->tests, batch->tests);
    g_autoptr(Placement) placement = placement_choose(context, build, driver, batch, error);
    if (!placement)
        return false;
    g_autoptr(Lock) turn = NULL;
    if (!build_begin_tests(context, build, &turn, error))
        return false;
    Bench bench = {context, build, batch->suite, placement};

    g_auto(OverlayCheck) check = {0};
    if (!overlay_check_start(&check, judge->sources, &bench, batch->tests, error))
        return false;
    map_merge(&placement->variables, check.variables);
    if (!judge_batch(judge, &bench, batch->tests, error))
        return false;
    overlay_check_conclude(&check, judge->result);
    return true;
}

static void record_shortcuts(const Build *build, Result *result)
{
    if (build->toolchain && build->toolchain->overlay)
        schema_assign(&overlay_schema, &result->overlay, build->toolchain->overlay);
    if (build->from_source)
        result->unbuilt = g_strdupv(build->from_source->unbuilt);
}

static bool build_and_test(const Context *context, const Judge *judge, GError **error)
{
    if (!simulate_refuse_sockets(context, error))
        return false;
    g_autoptr(Driver) driver = driver_find(context->exec, context->task->overrides->driver, error);
    if (!driver)
        return false;

    g_autoptr(Build) build = build_provide(context, judge->sources, &build_needs, error);
    if (!build)
        return false;
    record_shortcuts(build, judge->result);
    judge_build(judge, context, build);
    if (build_break(build))
        return true;

    ARRAY_EACH (Batch, batch, context->task->batches) {
        g_autoptr(GError) trouble = NULL;
        if (test_batch(context, judge, build, driver, batch, &trouble))
            continue;
        if (!settle_trouble(context, judge, batch->tests, &trouble, error))
            return false;
    }
    reach_review(context->task, judge->sources, build, judge->result);
    return true;
}

static bool build_and_test_in_image(const Context *context, const Judge *judge, GError **error)
{
    g_autoptr(Executor) container = container_executor_new(context, error);
    if (!container)
        return false;
    return build_and_test(&(Context){context->task, container, context->notes}, judge, error);
}

static bool run_in_order(const Context *context, const Visitor *visitor, Result *result,
                         GError **error)
{
    if (!doctor_require_tools(context, error))
        return false;

    g_autoptr(Sources) sources = sources_resolve(context, error);
    if (!sources)
        return false;
    result->commit = g_strdup(sources->commit);
    result->tree = g_strdup(sources->source.id);
    result->changed = sources->changed;
    result->earlier = sources->earlier;

    if (!test_exists_in_sources(context, sources, error))
        return false;
    if (!settings_compare_system(context, error))
        return false;
    if (!approval_confine(context, sources, replay_plan, result, error))
        return false;

    Judge judge = {context->task, sources, visitor, result};
    if (context->task->overrides->container)
        return build_and_test_in_image(context, &judge, error);
    return build_and_test(context, &judge, error);
}

/* Leaves each test of the result with an outcome. */
static bool run_stages(const Task *task, Executor *exec, const Visitor *visitor, Result *result,
                       GError **error)
{
    g_autoptr(Notes) notes = notes_new(result, task->overrides->exact, exec_announce, exec);
    const Context *context = &(Context){task, exec, notes};
    const Judge judge = {.task = task, .result = result};
    ARRAY_EACH (Obstacle, obstacle, task->obstacles) {
        exec_comment(exec, "nothing to run for %s: %s",
                     text_or(obstacle->test->what.name, "the job"), obstacle->reason);
        judge_obstacle(&judge, obstacle);
    }
    if (!task_has_work(task))
        return true;

    notes_focus(notes, task->tests, task->tests);
    g_autoptr(GError) trouble = NULL;
    if (!run_in_order(context, visitor, result, &trouble) &&
        !settle_trouble(context, &judge, task->tests, &trouble, error))
        return false;
    approval_review(context, result);
    settings_compare(context);
    judge_unanswered(&judge, task->tests, "it did not run");
    return true;
}

/* Makes the directory that keeps the result, its recipe and each step's output. */
static bool make_directory(Result *result, GError **error)
{
    g_autofree char *results = state_path("results");
    if (!directory_make(results, error))
        return false;
    g_autofree char *stamp = pattern_replace("[^\\dT]", result->date, "");
    result->directory = g_strdup_printf("%s/%s-XXXXXX", results, stamp);
    if (!g_mkdtemp_full(result->directory, 0777))
        return fail_errno(error, "cannot make '%s'", result->directory);
    return true;
}

/* Saves the recipe with its overrides. Once the commit is known, it replaces a name that may move.
 */
static bool save_recipe(const Recipe *recipe, const Overrides *overrides, Result *result,
                        GError **error)
{
    g_autoptr(Overrides) kept = overrides_copy(overrides);
    if (kept->rev && result->commit)
        text_set(&kept->rev, result->commit);
    text_take(&result->recipe_as_run, saved_dump(recipe, kept, error));
    if (!result->recipe_as_run)
        return false;
    g_autofree char *path = path_join(result->directory, "recipe.yaml");
    return file_write(path, result->recipe_as_run, error);
}

static void settle_doubts(const Recipe *recipe, const Overrides *overrides, Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        test_result_weigh_doubts(test, NULL);
    /* What was seen of a tree that cirepro made up, or in a shell, is no fact about CI's. */
    bool is_made_up = overrides->mode.purpose == PURPOSE_TRIAL && overrides->mode.tree;
    if (!is_made_up && !overrides_are_for_visit(overrides))
        reproductions_remember(recipe, overrides, result);
    g_autoptr(Reproductions) known = reproductions_load(recipe, overrides);
    reproductions_lift_doubts(known, result);
}

Result *replay_and_visit(const Recipe *recipe, const Overrides *overrides, const Visitor *visitor,
                         GError **error)
{
    double started = clock_seconds();
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return NULL;
    g_autoptr(Result) result = result_start(recipe, task->ci->failures);
    result->typed = factors_spell(overrides);
    result->rung = MAX(overrides->rung, RUNG_TEST);
    if (!make_directory(result, error))
        return NULL;
    if (!save_recipe(recipe, overrides, result, error))
        return NULL;

    g_autoptr(Executor) host = exec_new(result->directory);
    if (!run_stages(task, host, visitor, result, error))
        return NULL;
    settle_doubts(recipe, overrides, result);
    result->seconds = clock_seconds() - started;
    if (overrides->rev && !save_recipe(recipe, overrides, result, error))
        return NULL;
    if (!result_save(result, error))
        return NULL;
    return g_steal_pointer(&result);
}

char *replay_plan(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return NULL;
    g_autoptr(Result) unused = result_start(recipe, task->ci->failures);
    g_autofree char *directory = g_canonicalize_filename(PLAN_DIRECTORY, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Executor) script = exec_new_dry(directory, text);
    if (!run_stages(task, script, NULL, unused, error))
        return NULL;
    return g_strdup(text->str);
}
