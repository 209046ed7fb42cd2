/* Commands in step scripts and in pastes, and how they configured the project. */
#include "log/script.h"

#define UNKNOWN_WORKSPACE "/workspace"

static const char *workspace_of(const Scanner *scanner)
{
    return text_or(scanner->workspace, UNKNOWN_WORKSPACE);
}

/* The value of -DNAME=, -DNAME:TYPE= or --cmake-opt=-DNAME=. The last one wins. */
static const char *defined(char *const *words, const char *name)
{
    const char *value = NULL;
    STRV_EACH (word, words) {
        const char *definition =
            text_after(text_or(text_after(*word, "--cmake-opt="), *word), "-D");
        const char *rest = definition ? text_after(definition, name) : NULL;
        if (rest && (*rest == '=' || *rest == ':'))
            value = entry_value(rest);
    }
    return value;
}

/* CMake takes these variables as the defaults of its own. */
static void add_flags_from_variables(const ScriptContext *context, GStrv *args)
{
    static const char *const flags[][2] = {{"CFLAGS", "CMAKE_C_FLAGS"},
                                           {"CXXFLAGS", "CMAKE_CXX_FLAGS"},
                                           {"LDFLAGS", "CMAKE_EXE_LINKER_FLAGS"},
                                           {"LDFLAGS", "CMAKE_SHARED_LINKER_FLAGS"},
                                           {"CMAKE_BUILD_TYPE", "CMAKE_BUILD_TYPE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const char *value = map_get(context->variables, flags[i][0]);
        if (value && *value && !defined(*args, flags[i][1]))
            strv_addf(args, "-D%s=%s", flags[i][1], value);
    }
}

static const char *compiler_in(const ScriptContext *context, const char *variable)
{
    const char *value = map_get(context->variables, variable);
    Match launcher;
    return pattern_match("^\\S*ccache +", value, &launcher) ? match_rest(&launcher) : value;
}

static void record_configure(const ScriptContext *context, Tool tool, const ShellCommand *command,
                             char *const *args)
{
    Log *log = context->scanner->log;
    log->configure.tool = tool;
    text_set(&log->configure.directory, NULL);
    strv_replace(&log->configure.args, g_strdupv((char **)args));
    strv_replace(&log->configure.environment,
                 tool == TOOL_CMAKE ? g_strdupv(context->variables) : NULL);
    strv_replace(&log->unresolved, g_strdupv(command->unresolved));
    text_set(&log->compiler.cc,
             text_or(defined(args, "CMAKE_C_COMPILER"), compiler_in(context, "CC")));
    text_set(&log->compiler.cxx,
             text_or(defined(args, "CMAKE_CXX_COMPILER"), compiler_in(context, "CXX")));
    add_flags_from_variables(context, &log->configure.args);
    context->scanner->compiler_is_next = true;
    scanner_note_line(context->scanner, "configure", context->line);
}

static void read_suite_configure(Scanner *scanner, char *const *args)
{
    static const char *const params[][2] = {
        {"SYCL_TEST_E2E_TARGETS", "sycl_devices"},      {"CHECK_SYCL_ALL", "sycl_devices"},
        {"LIT_EXTRA_ENVIRONMENT", "extra_environment"}, {"SYCL_E2E_RUN_LAUNCHER", "run_launcher"},
        {"SYCL_E2E_CLANG_CXX_FLAGS", "cxx_flags"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(params); i++)
        if (defined(args, params[i][0]))
            map_set(&scanner->suite_params, params[i][1], defined(args, params[i][0]));
}

/* Separates CMake's source and build directories from its other arguments. */
static char *split_cmake_args(const ScriptContext *context, char *const *words, GStrv *args,
                              char **build)
{
    const char *source = ".";
    *build = g_strdup(context->directory);
    for (; *words; words++) {
        bool takes_next =
            words[1] &&
            pattern_match("^(?:-[SBDGUCAT]|--(?:preset|log-level|toolchain|install-prefix))$",
                          *words, NULL);
        g_autofree char *joined =
            takes_next ? g_strconcat(words[0], words[0][1] == '-' ? "=" : "", words[1], NULL)
                       : NULL;
        words += joined != NULL;
        const char *word = text_or(joined, *words);
        if (*word != '-')
            source = *words;
        else if (text_after(word, "-S") || text_after(word, "-H"))
            source = joined ? *words : *words + 2;
        else if (text_after(word, "-B"))
            text_take(build, g_canonicalize_filename(word + 2, context->directory));
        else
            strv_add(args, word);
    }
    return g_canonicalize_filename(source, context->directory);
}

/* A generator with several configurations is told which one only when it builds. */
static void read_build_type(Log *log, char *const *words)
{
    bool of_several = false;
    STRV_EACH (arg, log->configure.args)
        of_several |= pattern_match("^-G(?:.*Multi-Config|Xcode|Visual Studio)", *arg, NULL);
    STRV_EACH (word, words) {
        const char *type = text_equal(*word, "--config") ? word[1] : text_after(*word, "--config=");
        if (of_several && type)
            map_set(&log->configure.args, "-DCMAKE_BUILD_TYPE", type);
    }
}

static void read_cmake(const ScriptContext *context, const ShellCommand *command)
{
    Scanner *scanner = context->scanner;
    Log *log = scanner->log;
    if (text_equal(command->words[1], "--build"))
        read_build_type(log, command->words);
    if (!command->words[1] ||
        pattern_match("^(?:--build|--install|--version|--help|-E|-P)$", command->words[1], NULL))
        return;
    g_auto(GStrv) args = NULL;
    g_autofree char *build = NULL;
    g_autofree char *source = split_cmake_args(context, command->words + 1, &args, &build);
    read_suite_configure(scanner, args);
    if (g_str_has_suffix(source, "/test-e2e")) {
        if (defined(args, "CMAKE_CXX_FLAGS"))
            map_set(&scanner->suite_params, "cxx_flags", defined(args, "CMAKE_CXX_FLAGS"));
        scanner->compiler_is_next = false;
        return;
    }
    /* Given its build directory, CMake adds to what it was told before. */
    if (log->configure.tool == TOOL_CMAKE && text_equal(source, scanner->configured_build) &&
        !scanner->testing) {
        strv_extend(&log->configure.args, args);
        return;
    }
    if (log->configure.tool == TOOL_CMAKE && text_equal(source, scanner->configured_source))
        log->several_trees |= !strv_equal(log->configure.args, args) && !log->failures->len;
    if (log->configure.tool == TOOL_CONFIGURE_PY ||
        !scanner_trusts(scanner, log->configure.tool != TOOL_UNKNOWN))
        return;
    text_set(&scanner->configured_source, source);
    text_set(&scanner->configured_build, build);
    record_configure(context, TOOL_CMAKE, command, args);
    const char *inside =
        text_after(source, text_or(log->checkout_directory, workspace_of(scanner)));
    if (inside && *inside == '/')
        log->configure.directory = g_strdup(inside + 1);
}

static void read_command(const ScriptContext *context, const ShellCommand *command)
{
    Scanner *scanner = context->scanner;
    char *const *words = command->words;

    if (pattern_match("^(?:python[\\d.]*|(?:ba)?sh)(?:\\.exe)?$", text_basename(*words), NULL))
        while (words[1] && **++words == '-')
            continue;
    const char *program = text_basename(*words);
    if (test_command_read(context, command, program))
        return;

    if (text_equal(program, "configure.py")) {
        if (!strv_has(words, "--help") &&
            scanner_trusts(scanner, scanner->log->configure.tool != TOOL_UNKNOWN))
            record_configure(context, TOOL_CONFIGURE_PY, command, words + 1);
    } else if (pattern_match("^cmake(?:\\.exe)?$", program, NULL)) {
        read_cmake(context, command);
    } else if (text_equal(program, "git") && strv_has(words, "merge") &&
               strv_has(words, "--no-commit") && !scanner->testing) {
        scanner->log->merged_tip = true;
    } else if (strv_has(WORDS("wget", "curl"), program) && !scanner->testing) {
        STRV_EACH (word, words)
            if (!scanner->log->nightly)
                scanner->log->nightly =
                    pattern_capture("/releases/download/(" NIGHTLY_TAG ")/", *word);
    }
}

static guint wrapper_length(char *const *words)
{
    if (text_equal(words[0], "cmake") && text_equal(words[1], "-E") && text_equal(words[2], "env"))
        return 3;
    if (!pattern_match("^(?:env|timeout|(?:io)?nice|nohup|stdbuf|sudo|taskset|numactl|xvfb-run)$",
                       text_basename(words[0]), NULL))
        return pattern_match("^\\w+=", words[0], NULL);
    guint length = 1;
    while (pattern_match("^(?:-|\\d|(?:SIG)?(?:KILL|TERM|INT|ABRT)$)", words[length], NULL))
        length++;
    return length;
}

/* Takes off the programs that only start another, and keeps the variables that they set. */
static void unwrap(ShellCommand *command)
{
    char **words = command->words;
    for (guint length = 0; (length = wrapper_length(words)) && length < strv_count(words);
         words += length)
        if (pattern_match("^\\w+=", *words, NULL))
            strv_add(&command->assignments, *words);
    strv_replace(&command->words, g_strdupv(words));
}

typedef struct {
    Scanner *scanner;
    GStrv *variables;
    GStrv inherited;
    char *directory;
    gint64 line;
} Shell;

static void follow_command(ShellCommand *command, void *data)
{
    Shell *shell = data;
    if (text_equal(command->words[0], "cd") && command->words[1])
        text_take(&shell->directory, g_canonicalize_filename(command->words[1], shell->directory));
    unwrap(command);
    g_auto(GStrv) variables = g_strdupv(*shell->variables);
    map_merge(&variables, command->assignments);
    read_command(&(ScriptContext){shell->scanner, variables, shell->inherited, shell->directory,
                                  shell->line},
                 command);
}

void script_read(Scanner *scanner, const char *script, GStrv *variables, gint64 line)
{
    STRV_EACH (name, WORDS("GITHUB_WORKSPACE", "PWD"))
        if (!map_get(*variables, *name))
            map_set(variables, *name, workspace_of(scanner));
    /* What a person exported earlier in a paste was meant for the tests too. */
    g_auto(GStrv) inherited =
        variables == &scanner->pasted_variables ? NULL : g_strdupv(*variables);
    Shell shell = {scanner, variables, inherited,
                   g_canonicalize_filename(workspace_of(scanner), "/"), line};
    guint first_step = scanner->log->steps->len;
    shell_each(script, variables, follow_command, &shell);
    test_commands_end(scanner, first_step);
    g_free(shell.directory);
}

void script_read_step(Scanner *scanner)
{
    Step *step = &scanner->step;
    const char *script = step->script->len ? step->script->str : step->title;

    g_autofree char *translated = pattern_match("(?i)\\bcmd(?:\\.exe)?\\b", step->shell, NULL)
                                      ? shell_from_cmd(script, step->environment)
                                      : NULL;
    script_read(scanner, text_or(translated, script), &step->environment, step->line);
}

static bool read_compiler_id(Scanner *scanner, const Line *line)
{
    Compiler *compiler = &scanner->log->compiler;
    Match match;
    if (!pattern_match("^-- The C(XX)? compiler identification is (\\w+) ?([\\d.]+)?", line->text,
                       &match))
        return false;
    if (!scanner->compiler_is_next || !scanner_trusts(scanner, compiler->id))
        return true;
    text_take(&compiler->id, match_group(&match, 2));
    text_take(&compiler->version, match_group(&match, 3));
    scanner->compiler_is_next = !match_has(&match, 1);
    scanner_note_line(scanner, "compiler", line->number);
    return true;
}

/* configure.py prints its options expanded, though without those that it passes through. */
static void read_namespace(Scanner *scanner, const Line *line)
{
    Log *log = scanner->log;
    if ((log->configure.tool == TOOL_CONFIGURE_PY && !log->unresolved) ||
        !scanner_trusts(scanner, log->configure.tool != TOOL_UNKNOWN))
        return;
    GStrv args = namespace_options(line->text);
    STRV_EACH (arg, log->configure.args)
        if (log->configure.tool == TOOL_CONFIGURE_PY && text_after(*arg, "-D"))
            strv_add(&args, *arg);
    log->configure.tool = TOOL_CONFIGURE_PY;
    strv_replace(&log->configure.args, args);
    strv_replace(&log->unresolved, NULL);
    scanner_note_line(scanner, "configure", line->number);
}

bool script_feed(Scanner *scanner, const Line *line)
{
    if (text_after(line->text, "-- The C"))
        return read_compiler_id(scanner, line);
    if (text_after(line->text, "args:Namespace(")) {
        read_namespace(scanner, line);
        return true;
    }
    return false;
}
