#include "replay/replay.h"

#include "base/interrupt.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/saved.h"
#include "replay/climb.h"
#include "replay/proof.h"
#include "replay/reproductions.h"
#include "replay/stages.h"
#include "replay/verify_partial_build.h"

#define PLAN_DIRECTORY "cirepro-work"

static bool run_stages(const Task *task, Executor *exec, const Visitor *visitor, Result *result,
                       GError **error)
{
    g_autoptr(Notes) notes = notes_new(result, task->overrides->exact, exec_announce, exec);
    return stages_run(&(Context){task, exec, notes}, replay_plan, visitor, result, error);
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

static Result *attempt(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    return replay_and_visit(recipe, overrides, NULL, error);
}

static Result *replay_on_rung(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    Result *first = attempt(recipe, overrides, error);
    if (!first)
        return NULL;
    return verify_partial_build(recipe, overrides, first, attempt, error);
}

static Result *replay_tree(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    return climb(recipe, overrides, replay_on_rung, error);
}

Result *replay(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    return proof_replay(recipe, overrides, replay_tree, error);
}

Result *replay_trial(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    Overrides trial = *overrides;
    trial.mode.purpose = MAX(trial.mode.purpose, PURPOSE_TRIAL);
    return replay_tree(recipe, &trial, error);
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

bool replay_consent(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return false;
    if (overrides->yes || !task_has_work(task))
        return true;

    /* Finding the sources runs no step, so the executor needs no directory for logs. */
    g_autoptr(Result) unused = result_new();
    g_autoptr(Executor) host = exec_new(NULL);
    g_autoptr(Notes) notes = notes_new(unused, false, exec_announce, host);
    Context context = {task, host, notes};
    g_autoptr(Sources) sources = sources_resolve(&context, error);
    if (!sources)
        return false;
    return approval_obtain(&context, sources, replay_plan, error);
}
