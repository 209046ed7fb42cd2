/* Commands that build: which targets `cmake --build`, ninja and make were asked for. */
#include "log/cmake_option.h"
#include "log/script.h"
#include "output/build.h"

#define MOST_TARGETS 256

void build_command_clear(BuildCommand *build)
{
    g_free(build->directory);
    g_free(build->configuration);
    g_strfreev(build->targets);
    g_strfreev(build->variables);
    g_free(build->test_target);
}

/* Returns the value of an option that is written -Cx, -C x, --name=x or --name x, or NULL if the
 * word is another option. *word moves on to the value's word. */
static const char *take_value(char *const **word, const char *letter, const char *name)
{
    const char *attached = text_after(**word, name);
    if (attached && *attached == '=')
        return attached + 1;
    if (letter && !text_equal(**word, name))
        attached = text_after(**word, letter);
    else if (attached && *attached)
        return NULL;
    if (!attached || *attached)
        return attached;
    if (!(*word)[1] || *(*word)[1] == '-')
        return NULL;
    return *++*word;
}

/* Returns the last word that it has read. */
static char *const *read_option(char *const *word, BuildCommand *build, const char **makefile)
{
    const char *value = NULL;
    if ((value = take_value(&word, "-C", "--directory")) ||
        (value = take_value(&word, NULL, "--build")))
        text_take(&build->directory, g_canonicalize_filename(value, build->directory));
    else if ((value = take_value(&word, "-f", "--file")) ||
             (value = take_value(&word, NULL, "--makefile")))
        *makefile = value;
    else if ((value = take_value(&word, NULL, "--config")))
        text_set(&build->configuration, value);
    else if (text_after(*word, "--target="))
        strv_add(&build->targets, entry_value(*word));
    else if (pattern_match("^(?:-[jkl]|--parallel|--jobs)$", *word, NULL))
        /* The number is missing when it was $(nproc). */
        return word + (word[1] && g_ascii_isdigit(*word[1]));
    else if (word[1] && pattern_match("^(?:-[dw]|--preset)$", *word, NULL))
        return word + 1;
    return word;
}

static bool builds_something(char *const *words)
{
    const char *program = text_basename(*words);
    if (pattern_match_any("^(?:-[nq]|--(?:dry-run|version|help))$", words))
        return false;
    if (pattern_match("^cmake(?:\\.exe)?$", program, NULL))
        return text_equal(words[1], "--build");
    /* To ninja, -t names a tool of its own; to CMake, a target. */
    return pattern_match("^(?:ninja|g?make)(?:\\.exe)?$", program, NULL) && !strv_has(words, "-t");
}

/* A log hides a step's `working-directory`, so where a script begins says nothing of its files. */
static bool is_in_checkout(const ScriptContext *context, const char *path)
{
    g_autofree char *inside = script_path_in_checkout(context, path);
    return inside && !text_equal(path, script_workspace(context->scanner));
}

bool build_command_parse(const ScriptContext *context, char *const *words, BuildCommand *build)
{
    if (!builds_something(words))
        return false;
    build->directory = g_strdup(context->directory);
    const char *makefile = NULL;
    STRV_EACH (word, words + 1) {
        if (**word == '-')
            word = read_option(word, build, &makefile);
        else if (pattern_match("^\\w+=", *word, NULL))
            strv_add(&build->variables, *word);
        else
            strv_add(&build->targets, *word);
    }
    STRV_EACH (target, build->targets)
        if (target_runs_tests(*target))
            text_set(&build->test_target, *target);
    g_autofree char *rules = g_canonicalize_filename(text_or(makefile, "."), build->directory);
    build->own_makefile =
        pattern_match("^g?make$", text_basename(*words), NULL) && is_in_checkout(context, rules);
    return true;
}

/* A log hides a step's `working-directory`, so a directory may be known by its name alone. */
static bool is_the_configured_tree(const ScriptContext *context, const char *directory)
{
    const char *configured = context->scanner->log->build_directory;
    const char *workspace = script_workspace(context->scanner);
    return !configured || text_equal(directory, workspace) || text_equal(configured, workspace) ||
           text_equal(text_basename(directory), text_basename(configured));
}

/* What must be built for the target, without installing or packing anything. NULL: nothing. */
static char *part_that_builds(const char *target)
{
    if (target_runs_tests(target) || strv_has(WORDS("clean", "help", "uninstall"), target))
        return NULL;
    if (pattern_match("^(?:install(?:/\\w+)?|package(?:_source)?|ALL_BUILD|INSTALL)$", target,
                      NULL))
        return g_strdup("all");
    return pattern_replace("^(?:install|deploy)-|-stripped$|/fast$", target, "");
}

static bool hides_a_target(const ShellCommand *command)
{
    STRV_EACH (expansion, command->unresolved)
        if (!pattern_match("(?i)proc|cpu|cores|jobs|threads|parallel", *expansion, NULL))
            return true;
    return false;
}

static void record_targets(Log *log, const ShellCommand *command, const BuildCommand *build)
{
    bool preset = strv_has(command->words, "--preset");
    if (!build->targets || preset || hides_a_target(command))
        strv_add_once(&log->built, "all");
    STRV_EACH (target, build->targets) {
        g_autofree char *built = part_that_builds(*target);
        if (!built)
            continue;
        if (!pattern_match(SAFE_NAME, built, NULL) || strv_count(log->built) >= MOST_TARGETS)
            text_set(&built, "all");
        strv_add_once(&log->built, built);
    }
}

bool build_has_configurations(const Log *log)
{
    return pattern_match_any("^-G(?:.*Multi-Config|Xcode|Visual Studio)", log->configure.args);
}

void build_record_configuration(Log *log, const char *configuration)
{
    const char *type = cmake_options_value(log->configure.args, "CMAKE_BUILD_TYPE");
    if (build_has_configurations(log) && configuration && !text_equal(type, configuration) &&
        !log->failures->len)
        map_set(&log->configure.args, "-DCMAKE_BUILD_TYPE", configuration);
}

/* A generator or a compiler's wrapper may read these. One set serves to configure and to build. */
static void record_variables(const ScriptContext *context, Log *log)
{
    STRV_EACH (entry, context->variables) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(log->configure.environment, name))
            strv_add(&log->configure.environment, *entry);
    }
}

void build_command_record(const ScriptContext *context, const ShellCommand *command,
                          const BuildCommand *build)
{
    Log *log = context->scanner->log;
    if (configure_command_ignores(context->scanner, build->directory))
        return;
    build_record_configuration(log, build->configuration);
    if (!is_the_configured_tree(context, build->directory))
        return;
    record_targets(log, command, build);
    if (!build->test_target && !context->scanner->reading->testing &&
        log->configure.tool != TOOL_UNKNOWN)
        record_variables(context, log);
}
