#include "steps/steps.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/container.h"
#include "steps/workflow.h"

#define MOST_SKIPPED 16
#define MOST_INSTALLS 32

/* A package manager's command. One that names a file would not find it, so it is left out. */
#define INSTALLS                                                                                   \
    "(?m)^(?:sudo (?:-\\S+ )*)?((?:\\w+=\\S* )*(?:apt(?:-get)?|add-apt-repository|dnf|yum|zypper|pip3?) (?!.*(?: -[re] | \\.| /)).*)$"

void steps_free(Steps *steps)
{
    g_clear_pointer(&steps->workspace, workspace_free);
    layout_clear(&steps->layout);
    g_strfreev(steps->rest);
    g_strfreev(steps->installed);
    g_strfreev(steps->refused);
    g_clear_pointer(&steps->broken, observation_free);
    g_free(steps->trouble);
    compiler_free(steps->compiler);
    g_strfreev(steps->found);
    g_free(steps);
}

GStrv steps_command(const Steps *steps, char *const *numbers)
{
    GStrv argv = g_strdupv(WORDS("bash"));
    strv_take(&argv, path_join(steps->layout.own, "driver.sh"));
    strv_extend(&argv, numbers);
    return argv;
}

GStrv steps_variables(const Context *context, const Steps *steps, char *const *ours)
{
    g_auto(GStrv) names = g_strdupv(context->task->overrides->unset);
    STRV_EACH (entry, ours)
        strv_take(&names, entry_name(*entry));
    g_autofree char *kept = strv_join(" ", names);
    GStrv variables = g_strdupv(steps->layout.variables);
    map_merge(&variables, ours);
    map_set(&variables, "CIREPRO_KEPT", kept);
    return variables;
}

void step_outcome_clear(StepOutcome *outcome)
{
    g_free(outcome->text);
    log_free(outcome->log);
}

/* With the runner's lines around it, the readers make of it just what they made of CI's. */
static Log *read_as_in_ci(const JobStep *step, const StepOutcome *outcome)
{
    g_autofree char *printed =
        pattern_replace("(?m)^ *::(error|warning|notice)(?: .*?)?::", outcome->text, "##[$1]");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "##[group]Run step\n%s\nshell: " USUAL_SHELL "\n##[endgroup]\n%s\n",
                    text_or(step->run, ""), printed);
    if (outcome->ended && outcome->status)
        g_string_append_printf(text, "##[error]Process completed with exit code %d.\n",
                               outcome->status);
    if (outcome->ended)
        g_string_append(text, "Post job cleanup.\n");
    g_autofree char *stamped = pattern_replace("(?m)^", text->str, "2000-01-01T00:00:00.0000000Z ");
    return log_parse(stamped, strlen(stamped));
}

Log *steps_read_as_failed(const Context *context, gint64 number, const StepOutcome *outcome)
{
    return read_as_in_ci(context->task->recipe->steps.list->pdata[number - 1],
                         &(StepOutcome){outcome->text, .ended = true, .status = 1});
}

StepOutcome steps_read_outcome(const Context *context, gint64 number, const char *output)
{
    StepOutcome outcome = {0};
    Match end;
    while (!outcome.ended &&
           pattern_match("(?m)^cirepro: step (\\d+) ended with (\\d+)\\n", output, &end)) {
        outcome.ended = match_number(&end, 1) == number;
        outcome.status = (int)match_number(&end, 2);
        if (!outcome.ended)
            output = match_rest(&end);
    }
    outcome.text = g_strndup(output, outcome.ended ? end.spans[0][0] : strlen(output));
    outcome.log = read_as_in_ci(context->task->recipe->steps.list->pdata[number - 1], &outcome);
    return outcome;
}

/* The driver lists them in a file of that name. */
static GStrv commands_that_were(const Steps *steps, const char *fate)
{
    g_autofree char *path = path_join(steps->layout.own, fate);
    g_autofree char *text = file_read(path, MIB, NULL, NULL);
    g_autofree char *printable = text_printable(text_or(text, ""));
    GStrv commands = pattern_all(".+", printable, 0);
    STRV_EACH (command, steps->installed)
        strv_remove(commands, *command);
    return commands;
}

static void doubt_commands(const Context *context, const Steps *steps, const char *fate)
{
    g_auto(GStrv) commands = commands_that_were(steps, fate);
    for (guint i = 0; commands[i] && i < MOST_SKIPPED; i++) {
        g_autofree char *shown = text_shorten(commands[i], 120);
        notes_doubt(context->notes, NULL, "CI's `%s` is %s", shown, fate);
        notes_add(context->notes, "%s: %s", fate, shown);
    }
}

/* Returns whether the image now has packages that the steps so far have asked for in vain. */
static bool install_packages(const Context *context, Steps *steps)
{
    g_auto(GStrv) skipped = commands_that_were(steps, "skipped");
    g_auto(GStrv) asked = NULL;
    g_auto(GStrv) as_root = NULL;
    STRV_EACH (command, skipped) {
        if (!pattern_match(INSTALLS, *command, NULL) || strv_has(steps->refused, *command))
            continue;
        strv_add(&asked, *command);
        strv_take(&as_root, pattern_capture(INSTALLS, *command));
    }
    g_autofree char *script = strv_join("\n", as_root);
    bool is_installed = asked && strv_count(steps->installed) < MOST_INSTALLS &&
                        container_extend_image(context->exec, script);
    strv_extend(is_installed ? &steps->installed : &steps->refused, asked);
    return is_installed;
}

void steps_doubt_skipped(const Context *context, const Steps *steps)
{
    doubt_commands(context, steps, "skipped");
    doubt_commands(context, steps, "replaced");
}

char *steps_stale_value(const Context *context, const Steps *steps, gint64 number)
{
    const GPtrArray *definitions = steps->layout.definitions;
    if (!definitions)
        return NULL;
    g_autofree char *text =
        file_read(map_get(steps->layout.variables, "GITHUB_OUTPUT"), MIB, NULL, NULL);
    g_auto(GStrv) lines = pattern_all("(?m)^[\\w-]+=[ -~]{0,400}$", text, 0);
    g_auto(GStrv) here = NULL;
    map_merge(&here, lines);
    char *stale = NULL;
    for (gint64 i = 0; i < number; i++) {
        STRV_EACH (entry, ((const StepDefinition *)definitions->pdata[i])->outputs) {
            g_autofree char *name = entry_name(*entry);
            g_autofree char *in_ci = layout_our_paths(&steps->layout, entry_value(*entry));
            if (!map_get(here, name) || text_equal(map_get(here, name), in_ci))
                continue;
            text_take(&stale,
                      g_strdup_printf("the output %s is %s here, and the steps have CI's %s", name,
                                      map_get(here, name), in_ci));
            notes_doubt(context->notes, NULL, "%s", stale);
        }
    }
    const char *gate = ((const StepDefinition *)definitions->pdata[number - 1])->gate;
    if (gate && !stale)
        return g_strdup_printf("CI ran the step only `if: %.100s`, and here it always runs", gate);
    return stale;
}

const Failure *steps_failure_of_build(const Log *log)
{
    ARRAY_EACH (Failure, failure, log->failures)
        if (test_phase(&failure->what) != PHASE_TEST)
            return failure;
    return NULL;
}

/* A step that fails only here may not matter, and the failure itself will show that. Sets
 * *lacked_packages if all must start again, in an image that has them. */
static bool run_earlier_step(const Context *context, Steps *steps, gint64 number,
                             bool *lacked_packages, GError **error)
{
    const JobStep *step = context->task->recipe->steps.list->pdata[number - 1];
    g_autofree char *title = job_step_title(step);
    g_autofree char *word = g_strdup_printf("%" G_GINT64_FORMAT, number);
    g_autofree char *doing = g_strdup_printf("step %s: %s", word, title);
    g_auto(GStrv) argv = steps_command(steps, WORDS(word));
    g_auto(GStrv) variables = steps_variables(context, steps, context->task->recipe->environment);
    Step command = {.label = "step", .doing = doing, .argv = argv, .variables = variables};
    g_autoptr(StepOutput) output = exec_run(context->exec, &command, error);
    if (!output)
        return false;
    *lacked_packages = install_packages(context, steps);
    if (*lacked_packages)
        return true;
    g_auto(StepOutcome) outcome = steps_read_outcome(context, number, output->text);
    if (outcome.log->compiler.id)
        schema_assign(&compiler_schema, steps->compiler, &outcome.log->compiler);
    map_merge(&steps->found, outcome.log->found);
    if (output->status == 0 || step->failed)
        return true;

    text_set(&output->text, outcome.text);
    g_autofree char *complaint = step_complaint(output);
    g_autofree char *trouble = g_strdup_printf("CI's step `%s` fails here: %s", title, complaint);
    if (!step->run || text_has(outcome.text, "No space left on device"))
        return fail(error, ERROR_UNANSWERED, "%s", trouble);
    const Failure *of_build = steps_failure_of_build(outcome.log);
    if (of_build)
        steps->broken = observation_failed(failure_copy(of_build), outcome.text);
    notes_doubt(context->notes, NULL, "CI's step `%s` fails here", title);
    notes_add(context->notes, "%s", trouble);
    text_set_if_unknown(&steps->trouble, trouble);
    return true;
}

/* Returns the number of the first step of the tests' command, and sets *last. */
static gint64 steps_of_tests(const Task *task, gint64 *last)
{
    gint64 first = G_MAXINT64;
    ARRAY_EACH (Batch, batch, task->batches) {
        ARRAY_EACH (Test, test, batch->tests) {
            first = MIN(first, test->ci_run.step);
            *last = MAX(*last, test->ci_run.step);
        }
    }
    /* What a step leaves running ends with its command, so that is the tests' command too. */
    for (gint64 number = MIN(first, *last) - 1; number > 0; number--) {
        const JobStep *step = task->recipe->steps.list->pdata[number - 1];
        if (pattern_match("(?m)(?<![&|>])&[ \\t]*(?:$|#)", step->run, NULL))
            first = number;
    }
    return first;
}

static bool run_in_empty_workspace(const Context *context, const Sources *sources, Steps *steps,
                                   bool *lacked_packages, GError **error)
{
    layout_clear(&steps->layout);
    strv_replace(&steps->rest, NULL);
    if (!layout_begin(context, sources, steps->workspace->sources, &steps->layout, error))
        return false;
    if (!exec_is_dry(context->exec))
        ui_note_once("the steps work in %s", steps->layout.root);

    /* All is written before any of it runs, and so before it can leave a link in our way. */
    gint64 last = 0, first = steps_of_tests(context->task, &last);
    g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 number = 1; number <= last; number++) {
        bool runs = false;
        if (!layout_write_step(context, sources, &steps->layout, number, &runs, error))
            return false;
        if (runs && number < first)
            g_array_append_val(earlier, number);
        else if (runs)
            strv_addf(&steps->rest, "%" G_GINT64_FORMAT, number);
    }
    *lacked_packages = false;
    for (guint i = 0; i < earlier->len && !steps->broken && !*lacked_packages; i++)
        if (!run_earlier_step(context, steps, g_array_index(earlier, gint64, i), lacked_packages,
                              error))
            return false;
    return true;
}

Steps *steps_run_earlier(const Context *context, const Sources *sources, GError **error)
{
    g_autoptr(Steps) steps = g_new0(Steps, 1);
    steps->compiler = compiler_new();
    steps->changed = sources->changed;
    /* ccache knows a file by its path, so all the jobs of a project work in one place. */
    g_autofree char *identity = g_strconcat("steps", exec_identity(context->exec), NULL);
    steps->workspace = workspace_open(context, "builds", &sources->source, identity, NULL, error);
    if (!steps->workspace)
        return NULL;
    for (bool lacked_packages = true; lacked_packages;)
        if (!run_in_empty_workspace(context, sources, steps, &lacked_packages, error))
            return NULL;
    steps_doubt_skipped(context, steps);
    return g_steal_pointer(&steps);
}
