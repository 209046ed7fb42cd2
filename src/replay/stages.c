/*     task ─▶ sources ─▶ build ─▶ placement ─▶ observations ─judge─▶ result     */
#include "replay/stages.h"

#include "base/text.h"
#include "doctor/doctor.h"
#include "exec/container.h"
#include "exec/context.h"
#include "placement/simulate.h"
#include "recipe/factor.h"
#include "replay/overlay_check.h"
#include "replay/reach.h"
#include "runner/test_exists.h"

/* Adds the rows of the table of CI against here that follow from the task alone. */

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
    notes_focus(context->notes, context->task->ci->failures, batch->tests);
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

static bool run_in_order(const Context *context, Planner *plan, const Visitor *visitor,
                         Result *result, GError **error)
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
    if (!approval_confine(context, sources, plan, result, error))
        return false;

    Judge judge = {context->task, sources, visitor, result};
    if (context->task->overrides->container)
        return build_and_test_in_image(context, &judge, error);
    return build_and_test(context, &judge, error);
}

bool stages_run(const Context *context, Planner *plan, const Visitor *visitor, Result *result,
                GError **error)
{
    const Task *task = context->task;
    const Judge judge = {.task = task, .result = result};
    ARRAY_EACH (Obstacle, obstacle, task->obstacles) {
        exec_comment(context->exec, "nothing to run for %s: %s",
                     text_or(obstacle->test->what.name, "the job"), obstacle->reason);
        judge_obstacle(&judge, obstacle);
    }
    if (!task_has_work(task))
        return true;

    notes_focus(context->notes, task->ci->failures, task->ci->failures);
    g_autoptr(GError) trouble = NULL;
    if (!run_in_order(context, plan, visitor, result, &trouble) &&
        !settle_trouble(context, &judge, task->ci->failures, &trouble, error))
        return false;
    approval_review(context, result);
    settings_compare(context);
    judge_unanswered(&judge, task->ci->failures, "it did not run");
    return true;
}
