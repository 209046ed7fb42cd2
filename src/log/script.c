/* Follows a step's script, or a pasted command, and hands each command to its reader. */
#include "log/script.h"

#define UNKNOWN_WORKSPACE "/workspace"
#define MOST_EXPORTS 512

/* A script that is being followed. */
typedef struct {
    Scanner *scanner;
    GStrv *variables;
    char *const *inherited;
    GStrv assumed; /* names of the variables that every shell has, but that the log did not show */
    GStrv doubts;
    char *directory, *previous_directory;
    gint64 line;
} Shell;

const char *script_workspace(const Scanner *scanner)
{
    return text_or(scanner->workspace, UNKNOWN_WORKSPACE);
}

char *script_portable_path(const ScriptContext *context, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, context->directory);
    return placeholders_insert(log_trees(context->scanner->log), path);
}

char *script_path_in_checkout(const ScriptContext *context, const char *word)
{
    g_autofree char *portable = script_portable_path(context, word);
    return g_strdup(text_after(portable, SOURCE_PLACEHOLDER));
}

/* A step gives a variable to the later steps by writing NAME=VALUE into the file $GITHUB_ENV. */
static void read_export(Log *log, const ShellCommand *command)
{
    if (!strv_has(command->unresolved, "$GITHUB_ENV") &&
        !strv_has(command->unresolved, "${GITHUB_ENV}"))
        return;
    STRV_EACH (word, command->words + 1) {
        g_autofree char *name = pattern_capture("^([A-Za-z_]\\w*)=", *word);
        if (name && strv_count(log->exported) < MOST_EXPORTS)
            strv_add_once(&log->exported, name);
    }
}

static void read_download(Log *log, char *const *words)
{
    STRV_EACH (word, words)
        if (!log->nightly)
            log->nightly = pattern_capture("/releases/download/(" NIGHTLY_TAG ")/", *word);
}

static void read_clone(const ScriptContext *context, char *const *words)
{
    STRV_EACH (word, words) {
        g_autofree char *name =
            pattern_capture("^(?:\\w+://|\\w+@).*[/:]([^/]+?)(?:\\.git)?/?$", *word);
        if (!name)
            continue;
        if (word[1] && *word[1] != '-')
            text_set(&name, word[1]);
        g_autofree char *directory = g_canonicalize_filename(name, context->directory);
        configure_command_ignore(context->scanner, directory);
    }
}

/* The words from the script that an interpreter runs, or else all of them. */
static char *const *past_interpreter(char *const *words)
{
    if (!pattern_match("^(?:python[\\d.]*|(?:ba)?sh)(?:\\.exe)?$", text_basename(*words), NULL))
        return words;
    while (words[1]) {
        words++;
        if (**words != '-')
            break;
    }
    return words;
}

static bool read_build(const ScriptContext *context, const ShellCommand *command)
{
    g_auto(BuildCommand) build = {0};
    if (!build_command_parse(context, command->words, &build))
        return false;
    test_command_read_build(context, command, &build);
    build_command_record(context, command, &build);
    unreplayed_read_build(context, &build);
    return true;
}

static void read_command(const ScriptContext *context, const ShellCommand *command)
{
    Scanner *scanner = context->scanner;
    char *const *words = past_interpreter(command->words);
    const char *program = text_basename(*words);
    if (read_build(context, command) || test_command_read(context, command, program))
        return;

    unreplayed_read_changes(context, command, words);
    if (text_equal(program, "configure.py"))
        configure_py_read(context, command, words + 1);
    else if (pattern_match("^cmake(?:\\.exe)?$", program, NULL))
        configure_command_read_cmake(context, command);
    else if (strv_has(WORDS("echo", "printf"), program))
        read_export(scanner->log, command);
    else if (scanner->reading->testing)
        return;
    else if (text_equal(program, "git") && strv_has(words, "merge") &&
             strv_has(words, "--no-commit"))
        scanner->log->merged_tip = true;
    else if (text_equal(program, "git") && strv_has(words, "clone"))
        read_clone(context, words);
    else if (strv_has(WORDS("wget", "curl"), program))
        read_download(scanner->log, words);
}

/* How many of the first words only start another program, or set a variable for it. */
static guint wrapper_length(char *const *words)
{
    if (text_equal(words[0], "cmake") && text_equal(words[1], "-E") && text_equal(words[2], "env"))
        return 3;
    if (pattern_match("^\\w+=", words[0], NULL))
        return 1;
    if (!pattern_match("^(?:env|timeout|(?:io)?nice|nohup|stdbuf|sudo|taskset|numactl|xvfb-run)$",
                       text_basename(words[0]), NULL))
        return 0;
    guint length = 1;
    while (pattern_match("^(?:-|\\d|(?:SIG)?(?:KILL|TERM|INT|ABRT)$)", words[length], NULL))
        length++;
    return length;
}

static gint64 seconds_in(const char *duration)
{
    Match match;
    if (!pattern_match("^(\\d{1,6})(?:s|(m)|(h))?$", duration, &match))
        return 0;
    gint64 unit = match_has(&match, 2) ? 60 : 1;
    return match_number(&match, 1) * (match_has(&match, 3) ? 3600 : unit);
}

/* Takes off the programs that only start another, and keeps the variables that they set. Returns
 * the name of one that also confines it, or NULL. */
static char *unwrap(ShellCommand *command, gint64 *time_limit)
{
    char *confiner = NULL;
    char **words = command->words;
    for (guint length = wrapper_length(words); length && length < strv_count(words);
         length = wrapper_length(words)) {
        if (pattern_match("^\\w+=", *words, NULL))
            strv_add(&command->assignments, *words);
        if (strv_has(WORDS("taskset", "numactl"), text_basename(*words)))
            text_set(&confiner, text_basename(*words));
        if (text_equal(text_basename(*words), "timeout"))
            *time_limit = seconds_in(words[length - 1]);
        words += length;
    }
    strv_replace(&command->words, g_strdupv(words));
    return confiner;
}

static void forget_assumed(const Shell *shell, GStrv *variables)
{
    STRV_EACH (name, shell->assumed)
        map_unset(variables, *name);
}

/* Such a script is left to CI's own steps. */
static bool runs_its_argument(char *const *words)
{
    return text_equal(*words, "eval") ||
           (pattern_match("^(?:ba|da|z)?sh$", text_basename(*words), NULL) &&
            pattern_match("^-[a-z]*c[a-z]*$", words[1], NULL));
}

/* Only one directory is remembered, which is as deep as scripts go. */
static void follow_directory(Shell *shell, char *const *words)
{
    const char *destination = NULL;
    if (strv_has(WORDS("cd", "pushd"), *words))
        destination = words[1];
    if (text_equal(*words, "popd") || text_equal(destination, "-"))
        destination = shell->previous_directory;
    if (!destination)
        return;
    char *directory = g_canonicalize_filename(destination, shell->directory);
    text_take(&shell->previous_directory, shell->directory);
    shell->directory = directory;
    map_set(shell->variables, "PWD", directory);
}

static void follow_command(ShellCommand *command, void *data)
{
    Shell *shell = data;
    follow_directory(shell, command->words);
    bool prepares_machine = text_equal(*command->words, "sudo");
    gint64 time_limit = 0;
    g_autofree char *confiner = unwrap(command, &time_limit);
    g_auto(GStrv) variables = g_strdupv(*shell->variables);
    forget_assumed(shell, &variables);
    map_merge(&variables, command->assignments);
    ScriptContext context = {.scanner = shell->scanner,
                             .variables = variables,
                             .inherited = shell->inherited,
                             .directory = shell->directory,
                             .confiner = confiner,
                             .time_limit = time_limit,
                             .line = shell->line};
    unreplayed_read_settings(&context, command, &shell->doubts);
    context.doubts = shell->doubts;
    if (!runs_its_argument(command->words))
        read_command(&context, command);
    else if (!prepares_machine || pattern_match_any("test|cmake", command->words))
        unreplayed_read_inner_script(&context, text_basename(*command->words));
}

void script_read(Scanner *scanner, const char *script, GStrv *variables, char *const *inherited,
                 gint64 line)
{
    Shell shell = {.scanner = scanner,
                   .variables = variables,
                   .inherited = inherited,
                   .directory = g_canonicalize_filename(script_workspace(scanner), "/"),
                   .line = line};

    STRV_EACH (name, WORDS("GITHUB_WORKSPACE", "PWD")) {
        if (map_get(*variables, *name))
            continue;
        map_set(variables, *name, script_workspace(scanner));
        strv_add(&shell.assumed, *name);
    }

    guint first_step = scanner->log->steps->len;
    shell_each(script, variables, follow_command, &shell);
    test_commands_end(scanner, first_step);

    forget_assumed(&shell, variables);

    g_strfreev(shell.assumed);
    g_strfreev(shell.doubts);
    g_free(shell.directory);
    g_free(shell.previous_directory);
}

void script_read_step(Scanner *scanner)
{
    StepHeader *step = &scanner->step;
    const char *script = step->script->len ? step->script->str : step->title;
    g_autofree char *translated = NULL;
    if (pattern_match("(?i)\\bcmd(?:\\.exe)?\\b", step->shell, NULL))
        translated = shell_from_cmd(script, step->environment);
    g_auto(GStrv) inherited = g_strdupv(step->environment);
    script_read(scanner, text_or(translated, script), &step->environment, inherited, step->line);
}
