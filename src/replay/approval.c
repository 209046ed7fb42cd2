#include "replay/approval.h"

#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "base/ui.h"
#include "base/yaml.h"
#include "exec/access.h"
#include "recipe/own_steps.h"
#include "source/consent.h"
#include "source/git.h"
#include "toolchain/cost.h"
#include "toolchain/origin.h"

/* Returns the end of a sentence that says where the code runs. */
static const char *describe_sandbox(const Overrides *overrides, SandboxKind kind)
{
    if (overrides->container)
        return "in a container";
    if (kind == SANDBOX_BUBBLEWRAP)
        return "in a sandbox (bubblewrap)";
    if (kind == SANDBOX_LANDLOCK)
        return "in a sandbox (Landlock)";
    if (overrides->no_sandbox)
        return "with all your rights, as the sandbox is turned off";
    return "with all your rights, as there is no sandbox here: bubblewrap does not start, and the "
           "kernel has no Landlock";
}

/* All that a stranger wrote is in them, and their plan would bury that in ours. */
static char *show_steps(const Task *task)
{
    g_autofree char *file = yaml_dump(&job_steps_schema, &task->ci->steps);
    return pattern_replace("(?m)^(?:version|release|agree_with): .*\\n", file, "");
}

/* The consent that they always need is the question about their cost too. */
static void estimate_steps(const Recipe *recipe)
{
    gint64 seconds = own_steps_seconds(recipe);
    g_autofree char *time = text_duration((double)seconds);
    if (seconds > COST_LONG_SECONDS)
        ui_note_once("CI's own steps took %s there", time);
}

static bool ask(const Task *task, const Sources *sources, Planner *planner, char *const *concerns,
                const char *where, GError **error)
{
    g_autofree char *plan =
        task_runs_steps(task) ? show_steps(task) : planner(task->ci, task->overrides, error);
    if (!plan)
        return false;
    g_autofree char *listed = strv_join("; ", concerns);
    const char *repository = text_or(sources->source.name, task->overrides->source);
    ui_note("this would run code from %s, but %s.\n\n%s", text_or(task->recipe->origin, repository),
            listed, plan);
    g_autofree char *question = g_strdup_printf("Run this plan %s?", where);
    if (!ui_confirm(question))
        return fail(error, ERROR_CONSENT,
                    "nothing was run: %s. If you trust it, add --yes, and it runs %s", listed,
                    where);
    return true;
}

/* Toolchains and drivers are shared by the stages that open them. A word with a placeholder may be
 * a recipe's, so it opens nothing. */
static void allow_what_user_named(Executor *exec, const Overrides *overrides)
{
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) for_git = git_sandbox_variables(&words);
    exec_set_variables(exec, for_git);
    strv_extend(&words, overrides->options);
    strv_extend(&words, overrides->environment);
    if (text_has(overrides->compiler, "/"))
        strv_take(&words, g_canonicalize_filename(overrides->compiler, NULL));
    STRV_EACH (word, words)
        if (!placeholders_in(*word))
            access_allow_named(exec, *word);
}

static bool confine(const Context *context, Result *result, SandboxKind kind, const char *where,
                    GError **error)
{
    const Overrides *overrides = context->task->overrides;
    text_set(&result->sandbox, overrides->container ? "container" : sandbox_names[kind]);
    notes_add(context->notes, "the code is not verified, and runs %s", where);
    if (!access_distrust(context->exec, kind, error))
        return false;
    if (kind != SANDBOX_NONE)
        allow_what_user_named(context->exec, overrides);
    return true;
}

bool approval_confine(const Context *context, const Sources *sources, Planner *plan, Result *result,
                      GError **error)
{
    if (exec_is_dry(context->exec))
        return true;
    const Task *task = context->task;
    const Overrides *overrides = task->overrides;
    bool takes_artifact = origin_may_be_artifact(task, sources);
    g_auto(GStrv) concerns = NULL;
    if (!consent_list_concerns(task, sources, takes_artifact, &concerns, error))
        return false;
    STRV_EACH (word, overrides->mode.unverified)
        strv_addf(&concerns, "the profile does not know %s", *word);
    bool runs_steps = task_runs_steps(task);
    if (runs_steps)
        strv_add(&concerns, "CI's steps are scripts from a log");
    if (!concerns && !overrides->mode.confined)
        return true;

    SandboxKind kind = SANDBOX_NONE;
    if (!overrides->container && !overrides->no_sandbox && !access_choose_sandbox(&kind, error))
        return false;
    if (runs_steps && !kind && !overrides->container && !overrides->mode.steps_typed)
        return fail(
            error, ERROR_CONSENT,
            "nothing was run: with no sandbox, CI's own steps run only if you type --from steps");
    /* A word that was given to the code alone does not cover its steps. */
    static bool steps_were_shown;
    bool is_agreed = overrides->yes && (!runs_steps || steps_were_shown ||
                                        overrides->mode.yes_typed || overrides->mode.steps_typed);
    const char *where = describe_sandbox(overrides, kind);
    if (runs_steps)
        estimate_steps(task->ci);
    if (concerns && !is_agreed && !ask(task, sources, plan, concerns, where, error))
        return false;
    steps_were_shown |= runs_steps;
    return !result || confine(context, result, kind, where, error);
}

bool approval_obtain(const Context *context, const Sources *sources, Planner *plan, GError **error)
{
    return approval_confine(context, sources, plan, NULL, error);
}

void approval_review(const Context *context, Result *result)
{
    g_autofree char *seen = access_seen_refusal(context->exec);
    ARRAY_EACH (TestResult, test, result->tests) {
        if (seen)
            strv_addf(&test->doubts, "%s (if you trust the code, add --no-sandbox)", seen);
        if (test->verdict == VERDICT_NOT_REPRODUCED || test->match == LIKENESS_SIGNATURE)
            continue;
        g_autofree char *said = g_strconcat(text_or(test->output, ""), "\n", test->reason, NULL);
        g_autofree char *refusal = access_find_refusal(context->exec, said);
        if (test->verdict != VERDICT_INCONCLUSIVE)
            text_set_if_unknown(&refusal, seen);
        if (!refusal)
            continue;
        test_result_withdraw(
            test, "it failed here, but %s; if you trust the code, add --no-sandbox", refusal);
    }
}
