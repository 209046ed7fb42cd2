/* `cirepro shell` runs a test once, and then hands the user its directory and environment. */
#include "base/shell.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "cli/cli.h"
#include "exec/environment.h"
#include "runner/lit_extras.h"
#include "toolchain/loaded.h"

#define AGAIN "again"

typedef struct {
    const Options *options;
    bool entered;
    bool replay_again;
} Visit;

/* The user's own clone or patch is then what they edit, and only a new replay reads that. */
static bool takes_outside_edits(const Overrides *overrides)
{
    return overrides->working_tree || overrides->patch;
}

/* The script leaves word for us, and ends the shell that started it. */
static char *script_to_replay(const char *request)
{
    g_autofree char *quoted = shell_quote(request);
    return g_strdup_printf("#!/bin/sh\ntouch %s\nkill -HUP \"$PPID\"\n", quoted);
}

/* lit's own shell is close to bash with pipefail. */
static char *script_to_rerun(const Scene *scene, const RunLines *lines)
{
    if (!scene->command)
        return g_strdup("#!/bin/sh\necho 'The test ran no command to repeat.' >&2\nexit 4\n");
    g_auto(GStrv) script = g_strdupv(WORDS("#!/usr/bin/env bash", "set -e -o pipefail"));
    if (lines->guard)
        strv_addf(
            &script,
            "%s || { echo 'Its RUN lines have changed, and only lit can expand them. Type exit, and give the saved patch to --patch.' >&2; exit 4; }",
            lines->guard);
    const SourceBuild *build = scene->bench->build->from_source;
    if (build && build->command)
        strv_take(&script, shell_join(build->command));
    strv_take(&script, shell_join(WORDS("cd", scene->directory)));
    strv_extend(&script, scene->building);
    if (lines->all)
        strv_extend(&script, lines->all);
    else
        strv_add(&script, scene->command);
    strv_add(&script, "echo 'It passed.' >&2\n");
    return strv_join("\n", script);
}

static void print_commands(const Result *result, const Scene *scene, const RunLines *lines)
{
    const char *which = "failing";
    if (result->verdict == VERDICT_NOT_REPRODUCED)
        which = "last";
    char *const *building = scene->building ? scene->building : lines->compiling;
    const char *compiling = "";
    if (building)
        compiling = "compile commands and ";
    ui_note("%s. You are in %s. The test's %s%s command:", verdict_names[result->verdict],
            scene->directory, compiling, which);
    STRV_EACH (line, building)
        output(stdout, "%s\n", *line);
    if (!strv_has(building, scene->command))
        output(stdout, "%s\n", text_or(scene->command, "(none ran)"));
}

static bool interact(const Scene *scene, char *const *program, const char *own_programs,
                     GError **error)
{
    g_auto(GStrv) environment = g_strdupv((char **)scene->environment);
    environment_prepend(&environment, "PATH", own_programs);
    /* Only our own confirmation of an overlay sends the loader's report to a file. */
    if (scene->bench->build->toolchain && scene->bench->build->toolchain->overlay) {
        map_unset(&environment, LOADED_SWITCH);
        map_unset(&environment, LOADED_DESTINATION);
    }
    Executor *exec = scene->bench->context->exec;
    g_auto(GStrv) argv = exec_terminal_wrapper(exec, scene->directory, environment);
    Command command = {.directory = scene->directory, .sandbox = exec_sandbox(exec)};
    /* A wrapper takes the environment into the image itself, and needs ours for the engine. */
    if (!argv)
        command.environment = environment;
    strv_extend(&argv, program);
    command.argv = argv;
    int status = 0;
    if (!build_begin_edits(scene->bench->build, error))
        return false;
    g_autoptr(GError) trouble = NULL;
    process_interact(&command, &status, &trouble);

    /* A terminal that closes interrupts us too. */
    interrupt_hold(true);
    bool saved = build_save_edits(scene->bench->build, error);
    interrupt_hold(false);
    return saved && (!trouble || fail_with(error, &trouble));
}

/* An installed toolchain has its scripts beside its libraries, and a build tree in its sources. */
static char *find_gdb_script(const Bench *bench)
{
    const Build *build = bench->build;
    g_auto(GStrv) roots = NULL;
    if (build->tree)
        strv_add(&roots, build->tree->sources);
    if (build->toolchain)
        strv_add(&roots, build->toolchain->root);
    STRV_EACH (root, roots) {
        STRV_EACH (glob, bench->context->task->profile->gdb_scripts) {
            g_autofree char *inside = g_path_get_dirname(*glob);
            g_autofree char *directory = path_join(*root, inside);
            g_auto(GStrv) found = directory_glob(directory, text_basename(*glob));
            if (found)
                return g_strdup(found[0]);
        }
    }
    return NULL;
}

static bool only_wraps(const char *word)
{
    return strv_has(WORDS("not", "--crash", "env", "valgrind"), text_basename(word));
}

/* It debugs the first program of the command line, without the `not` that expects it to fail. */
static GStrv debugger_command(const Scene *scene)
{
    g_autoptr(GPtrArray) parts = shell_parse(text_or(scene->command, ""));
    if (!parts->len)
        return NULL;
    const ShellCommand *first = parts->pdata[0];
    if (!strv_count(first->words))
        return NULL;

    GStrv argv = g_strdupv(WORDS("env"));
    strv_extend(&argv, first->assignments);
    char **program = first->words;
    for (; program[1]; program++) {
        if (strchr(*program, '='))
            strv_add(&argv, *program);
        else if (!only_wraps(*program))
            break;
    }
    strv_extend(&argv, WORDS("gdb", "-q"));
    g_autofree char *script = find_gdb_script(scene->bench);
    if (script)
        strv_extend(&argv, WORDS("-x", script));
    strv_add(&argv, "--args");
    strv_extend(&argv, program);
    return argv;
}

static bool debug(const Result *result, const Scene *scene, const char *own_programs,
                  GError **error)
{
    g_auto(GStrv) program = debugger_command(scene);
    if (!program)
        return fail(error, ERROR_USAGE, "the test ran no command to debug: %s",
                    text_or(result->reason, "its runner shows none"));
    g_autofree char *gdb = exec_find_program(scene->bench->context->exec, "gdb");
    if (!gdb)
        return fail(error, ERROR_SYSTEM, "gdb is not installed: apt install gdb");
    if (scene->bench->suite->runner != RUNNER_LIT)
        ui_note("the program has debug information only if the build's options ask for it");
    return interact(scene, program, own_programs, error);
}

static bool enter(const Result *result, const Scene *scene, G_GNUC_UNUSED char *const *wrapper,
                  void *data, GError **error)
{
    Visit *visit = data;
    const Overrides *overrides = &visit->options->overrides;
    visit->entered = true;
    g_autoptr(RunLines) lines = run_lines_read(scene->bench->context->exec);
    print_commands(result, scene, lines);
    g_autofree char *own_programs = exec_path(scene->bench->context->exec, "bin");
    if (visit->options->gdb)
        return debug(result, scene, own_programs, error);

    g_autofree char *request = exec_path(scene->bench->context->exec, "replay-again");
    g_autofree char *script = NULL;
    if (takes_outside_edits(overrides))
        script = script_to_replay(request);
    else
        script = script_to_rerun(scene, lines);
    g_autofree char *again = path_join(own_programs, AGAIN);
    if (!file_write_script(again, script, error))
        return false;
    ui_note("type `" AGAIN
            "` to rebuild and rerun it, and `exit` to save your edits as a patch and leave");

    const char *shell = text_or(g_getenv("SHELL"), "sh");
    if (overrides->container)
        shell = "sh";
    bool ended = interact(scene, WORDS(shell), own_programs, error);
    visit->replay_again = file_exists(request);
    return ended;
}

/* An edit that does not build must not end the loop, so the user is asked to mend it. */
static bool wants_to_retry(const Result *result)
{
    ui_note("%s", text_or(result->reason, "the test did not run"));
    return ui_can_ask() && ui_confirm("Try again, once that is mended?");
}

int command_shell(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_copy(options->recipe);
    g_ptr_array_set_size(recipe->failures, 1);
    g_autoptr(Overrides) overrides = overrides_copy(&options->overrides);
    overrides->mode.purpose = options->gdb ? PURPOSE_DEBUGGER : PURPOSE_SHELL;

    for (bool first = true;; first = false) {
        Visit visit = {.options = options};
        g_autoptr(Result) result =
            replay_and_visit(recipe, overrides, &(Visitor){enter, &visit}, error);
        if (!result)
            return FAILED;
        if (visit.entered && !visit.replay_again)
            return 0;
        if (!visit.entered && (first || !wants_to_retry(result))) {
            fail(error, ERROR_UNANSWERED, "there is no test to open a shell for: %s",
                 text_or(result->reason, "the failure is in the build"));
            return FAILED;
        }
        /* The user has consented to this code by now. */
        overrides->yes = true;
    }
}
