/* Commands that configure the project: their options, their compiler and their two trees. */
#include "log/script.h"

#include "base/files.h"
#include "log/cmake_option.h"
#include "log/found.h"

#define MOST_FOREIGN 64

/* CMake takes these variables as the defaults of its own. */
static void add_flags_from_variables(const ScriptContext *context, GStrv *args)
{
    static const struct {
        const char *variable, *definition;
    } flags[] = {{"CFLAGS", "CMAKE_C_FLAGS"},
                 {"CXXFLAGS", "CMAKE_CXX_FLAGS"},
                 {"LDFLAGS", "CMAKE_EXE_LINKER_FLAGS"},
                 {"LDFLAGS", "CMAKE_SHARED_LINKER_FLAGS"},
                 {"CMAKE_BUILD_TYPE", "CMAKE_BUILD_TYPE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const char *value = map_get(context->variables, flags[i].variable);
        if (value && *value && !cmake_options_value(*args, flags[i].definition))
            strv_addf(args, "-D%s=%s", flags[i].definition, value);
    }
}

static const char *compiler_of(const ScriptContext *context, char *const *args,
                               const char *definition, const char *variable)
{
    const char *defined = cmake_options_value(args, definition);
    if (defined)
        return defined;
    const char *value = map_get(context->variables, variable);
    Match launcher;
    if (pattern_match("^\\S*ccache +", value, &launcher))
        return match_rest(&launcher);
    return value;
}

/* CMake hands the words after the program, in CC or CXX, to every compilation. */
static void add_doubts(const ScriptContext *context, Log *log)
{
    strv_extend_once(&log->doubts, context->doubts);
    if (text_has(log->compiler.cc, " -") || text_has(log->compiler.cxx, " -"))
        strv_add_once(&log->doubts, "CI named its compiler with options, which are not replayed");
}

void configure_command_record(const ScriptContext *context, Tool tool, const ShellCommand *command,
                              char *const *args, const char *build_directory)
{
    Log *log = context->scanner->log;
    schema_assign(&configure_schema, &log->configure,
                  &(Configure){.tool = tool, .args = (GStrv)args});
    log->configure.environment = g_strdupv(context->variables);
    add_flags_from_variables(context, &log->configure.args);
    strv_replace(&log->unresolved, g_strdupv(command->unresolved));
    text_set(&log->build_directory, build_directory);
    strv_replace(&log->built, NULL);
    text_set(&log->compiler.cc, compiler_of(context, args, "CMAKE_C_COMPILER", "CC"));
    text_set(&log->compiler.cxx, compiler_of(context, args, "CMAKE_CXX_COMPILER", "CXX"));
    add_doubts(context, log);
    context->scanner->compiler_is_next = true;
    scanner_note_line(context->scanner, "configure", context->line);
}

/* A command line of CMake's, taken apart. */
typedef struct {
    char *source, *build;
    GStrv args; /* all the others, each as one word */
} CmakeLine;

static void cmake_line_clear(CmakeLine *line)
{
    g_free(line->source);
    g_free(line->build);
    g_strfreev(line->args);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CmakeLine, cmake_line_clear)

/* CMake takes a path such as ../tools/lit.py from the directory where it runs. */
static char *with_absolute_value(const ScriptContext *context, const char *word)
{
    g_auto(CmakeOption) option = cmake_option_parse(word);
    if (!pattern_match("^\\.\\.?/[^\\s;]*$", option.value, NULL))
        return g_strdup(word);
    g_autofree char *path = g_canonicalize_filename(option.value, context->directory);
    return g_strdup_printf("%.*s%s", (int)(option.value - word), word, path);
}

static void cmake_line_add(CmakeLine *line, const ScriptContext *context, const char *word)
{
    if (*word != '-')
        text_take(&line->source, g_canonicalize_filename(word, context->directory));
    else if (text_after(word, "-S") || text_after(word, "-H"))
        text_take(&line->source, g_canonicalize_filename(word + 2, context->directory));
    else if (text_after(word, "-B"))
        text_take(&line->build, g_canonicalize_filename(word + 2, context->directory));
    else
        strv_take(&line->args, with_absolute_value(context, word));
}

static CmakeLine cmake_line_read(const ScriptContext *context, char *const *words)
{
    CmakeLine line = {.source = g_strdup(context->directory),
                      .build = g_strdup(context->directory)};
    STRV_EACH (word, words) {
        g_autofree char *joined = NULL;
        if (word[1] && pattern_match("^-[SBDGUCAT]$", *word, NULL))
            joined = g_strconcat(word[0], word[1], NULL);
        else if (word[1] &&
                 pattern_match("^--(?:preset|log-level|toolchain|install-prefix)$", *word, NULL))
            joined = g_strconcat(word[0], "=", word[1], NULL);
        cmake_line_add(&line, context, text_or(joined, *word));
        if (joined)
            word++;
    }
    return line;
}

/* Returns true when the line only adds to the tree that CMake has configured already. */
static bool read_second_run(Scanner *scanner, const CmakeLine *line)
{
    Log *log = scanner->log;
    if (log->configure.tool != TOOL_CMAKE)
        return false;
    if (text_equal(line->source, log->build_directory) && !scanner->reading->testing) {
        strv_extend(&log->configure.args, line->args);
        return true;
    }
    if (text_equal(line->source, scanner->configured_source) && !log->failures->len &&
        !strv_equal(log->configure.args, line->args))
        log->several_trees = true;
    return false;
}

void configure_command_ignore(Scanner *scanner, const char *directory)
{
    if (directory && strv_count(scanner->foreign) < MOST_FOREIGN)
        strv_add_once(&scanner->foreign, directory);
}

/* The project's checkout may itself lie inside another. */
bool configure_command_ignores(const Scanner *scanner, const char *path)
{
    const char *checkout = text_or(scanner->log->checkout_directory, path);
    STRV_EACH (directory, scanner->foreign)
        if (path_is_within(path, *directory) && !path_is_within(checkout, *directory))
            return true;
    return false;
}

/* The checkout's top is likelier to be the project than a directory below it, and that than one
 * elsewhere. A log hides a step's `working-directory`, so the top may seem to be above the
 * checkout, as with `cmake ..`, or beside the workspace, as with `cmake ../src`. */
static int likelihood_of_project(const Scanner *scanner, const char *source)
{
    const char *checkout = text_or(scanner->log->checkout_directory, source);
    g_autofree char *parent = g_path_get_dirname(source);
    g_autofree char *above = g_path_get_dirname(script_workspace(scanner));
    if (path_is_within(checkout, source) || text_equal(parent, above))
        return 2;
    return path_is_within(source, checkout);
}

static void doubt_other_project(Log *log, const char *source)
{
    g_autofree char *doubt =
        g_strdup_printf("CI configured %.60s too, which is not replayed", text_basename(source));
    if (strv_count(log->doubts) < MOST_FOREIGN)
        strv_add_once(&log->doubts, doubt);
}

/* Returns true when the line configures a dependency. Of two that are as likely the project, the
 * later is taken. */
static bool read_other_project(Scanner *scanner, const CmakeLine *line)
{
    Log *log = scanner->log;
    const char *earlier = scanner->configured_source;
    if (configure_command_ignores(scanner, line->source) ||
        (earlier &&
         likelihood_of_project(scanner, earlier) > likelihood_of_project(scanner, line->source))) {
        doubt_other_project(log, line->source);
        if (!text_equal(line->build, log->build_directory))
            configure_command_ignore(scanner, line->build);
        return true;
    }
    if (earlier && !text_equal(earlier, line->source))
        doubt_other_project(log, earlier);
    strv_remove(scanner->foreign, line->build);
    return false;
}

void configure_command_read_cmake(const ScriptContext *context, const ShellCommand *command)
{
    Scanner *scanner = context->scanner;
    Log *log = scanner->log;
    const char *mode = command->words[1];
    if (!mode || pattern_match("^(?:--build|--install|--version|--help|-E|-P)$", mode, NULL))
        return;
    g_auto(CmakeLine) line = cmake_line_read(context, command->words + 1);
    if (sycl_suite_read_configure(scanner, line.source, line.args)) {
        scanner->compiler_is_next = false;
        return;
    }
    if (read_second_run(scanner, &line))
        return;
    if (log->configure.tool == TOOL_CONFIGURE_PY ||
        !scanner_trusts(scanner, log->configure.tool != TOOL_UNKNOWN) ||
        read_other_project(scanner, &line))
        return;

    text_set(&scanner->configured_source, line.source);
    configure_command_record(context, TOOL_CMAKE, command, line.args, line.build);
    const char *checkout = text_or(log->checkout_directory, script_workspace(scanner));
    const char *inside = text_after(line.source, checkout);
    if (inside && *inside == '/')
        log->configure.directory = g_strdup(inside + 1);
}

/* CMake's lines about the compiler and packages, and configure.py's about its options. */
static bool feed(void *state, const Line *line)
{
    Scanner *scanner = state;
    Compiler *compiler = &scanner->log->compiler;
    Match match;
    if (text_after(line->text, "-- ") && !text_after(line->text, "-- Installing: ") &&
        scanner_trusts(scanner, false))
        found_read_line(&scanner->log->found, line->text);
    if (!text_after(line->text, "-- The C") ||
        !pattern_match("^-- The C(XX)? compiler identification is (\\w+) ?([\\d.]+)?", line->text,
                       &match))
        return configure_py_feed(scanner, line);
    if (!scanner->compiler_is_next || !scanner_trusts(scanner, compiler->id))
        return true;
    text_take(&compiler->id, match_group(&match, 2));
    text_take(&compiler->version, match_group(&match, 3));
    scanner->compiler_is_next = !match_has(&match, 1);
    scanner_note_line(scanner, "compiler", line->number);
    return true;
}

const Reader configure_reader = {.first_bytes = "-a", .feed = {[FEED_LINE] = feed}};
