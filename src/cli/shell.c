/* The command `shell` runs a test once, and then opens a shell or a debugger where it ran. */
#include "base/shell.h"

#include "base/process.h"
#include "base/ui.h"
#include "cli/cli.h"

typedef struct {
    const Options *options;
    bool entered;
} Visit;

static bool only_starts_another(const char *word)
{
    return strv_has(WORDS("not", "--crash", "env", "valgrind"), text_basename(word));
}

/* gdb gets the first program of the command line, without the `not` that expects it to fail. */
static GStrv under_gdb(const char *command)
{
    g_autoptr(GPtrArray) parts = shell_parse(text_or(command, ""));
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
        else if (!only_starts_another(*program))
            break;
    }
    strv_extend(&argv, WORDS("gdb", "-q", "--args"));
    strv_extend(&argv, program);
    return argv;
}

static GStrv program_to_open(const Options *options, const Scene *scene, bool in_image)
{
    if (options->gdb)
        return under_gdb(scene->command);
    /* The image may not have the user's own shell. */
    if (in_image)
        return g_strdupv(WORDS("sh"));
    return g_strdupv(WORDS(text_or(g_getenv("SHELL"), "sh")));
}

static bool enter(const Result *result, const Scene *scene, char *const *wrapper, void *data,
                  GError **error)
{
    Visit *visit = data;
    visit->entered = true;
    g_auto(GStrv) program = program_to_open(visit->options, scene, wrapper != NULL);
    g_autofree char *gdb = process_find_program("gdb", NULL);
    if (!program)
        return fail(error, ERROR_USAGE, "the test ran no command to debug: %s",
                    text_or(result->reason, "its runner shows none"));
    if (visit->options->gdb && !gdb && !wrapper)
        return fail(error, ERROR_SYSTEM, "gdb is not installed: apt install gdb");
    ui_note("%s; leave with `exit`. You are in %s, and the test's %s command is:",
            verdict_names[result->verdict], scene->directory,
            result->verdict == VERDICT_NOT_REPRODUCED ? "last" : "failing");
    output(stdout, "%s\n", text_or(scene->command, "(none ran)"));
    g_auto(GStrv) argv = g_strdupv((char **)wrapper);
    strv_extend(&argv, program);
    int status = 0;
    Command command = {.argv = argv, .directory = scene->directory};
    /* A wrapper takes the environment into the image itself, and needs ours for the engine. */
    if (!wrapper)
        command.environment = scene->environment;
    return process_interact(&command, &status, error);
}

int command_shell(const Options *options, GError **error)
{
    g_autoptr(Recipe) recipe = cli_load_recipe(options, error);
    if (!recipe)
        return FAILED;
    g_ptr_array_set_size(recipe->failures, 1);
    Visit visit = {.options = options};
    g_autoptr(Result) result =
        replay_and_visit(recipe, &options->overrides, &(Visitor){enter, &visit}, error);
    if (!result)
        return FAILED;
    if (!visit.entered) {
        fail(error, ERROR_UNANSWERED, "there is no test to open a shell for: %s",
             text_or(result->reason, "the failure is in the build"));
        return FAILED;
    }
    return 0;
}
