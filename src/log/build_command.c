/* Commands that build: which targets `cmake --build`, ninja and make were asked for. */
#include "log/script.h"

#define MOST_TARGETS 256

/* What a build tool was asked to do. The strings are the command's own. */
typedef struct {
    const char *directory;
    const char *configuration;
    GPtrArray *targets;
    bool builds_nothing;
} Request;

/* Reads the option at word, and returns how many of the next words are its value. */
static int read_option(char *const *word, Request *request)
{
    if (pattern_match("^(?:-[nq]|--(?:dry-run|version|help))$", *word, NULL))
        request->builds_nothing = true;
    if (text_after(*word, "--target="))
        g_ptr_array_add(request->targets, (char *)entry_value(*word));
    if (text_after(*word, "--config="))
        request->configuration = entry_value(*word);
    if (text_after(*word, "-C") && (*word)[2])
        request->directory = *word + 2;
    if (!word[1])
        return 0;

    if (strv_has(WORDS("--build", "-C"), *word) && *word[1] != '-')
        request->directory = word[1];
    else if (text_equal(*word, "--config"))
        request->configuration = word[1];
    else if (pattern_match("^(?:-[jkl]|--parallel|--jobs)$", *word, NULL))
        return g_ascii_isdigit(*word[1]); /* The number is missing when it was $(nproc). */
    else if (!pattern_match("^(?:-[fdw]|--preset)$", *word, NULL))
        return 0;
    return 1;
}

static void read_request(char *const *words, Request *request)
{
    STRV_EACH (word, words + 1) {
        if (**word == '-')
            word += read_option(word, request);
        else if (!strchr(*word, '='))
            g_ptr_array_add(request->targets, *word);
    }
}

/* A log hides a step's `working-directory`, so a directory may be known by its name alone. */
static bool is_the_configured_tree(const ScriptContext *context, const Request *request)
{
    const char *configured = context->scanner->log->build_directory;
    g_autofree char *directory =
        g_canonicalize_filename(text_or(request->directory, "."), context->directory);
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

static void record_targets(Log *log, const ShellCommand *command, const Request *request)
{
    bool preset = strv_has(command->words, "--preset");
    if (!request->targets->len || preset || hides_a_target(command))
        strv_add_once(&log->built, "all");
    ARRAY_EACH (char, target, request->targets) {
        g_autofree char *built = part_that_builds(target);
        if (!built)
            continue;
        if (!pattern_match(SAFE_NAME, built, NULL) || strv_count(log->built) >= MOST_TARGETS)
            text_set(&built, "all");
        strv_add_once(&log->built, built);
    }
}

/* A generator with several configurations is told which one only when it builds. */
static void record_configuration(Log *log, const char *configuration)
{
    bool has_several =
        pattern_match_any("^-G(?:.*Multi-Config|Xcode|Visual Studio)", log->configure.args);
    if (has_several && configuration)
        map_set(&log->configure.args, "-DCMAKE_BUILD_TYPE", configuration);
}

void build_command_read(const ScriptContext *context, const ShellCommand *command)
{
    bool is_cmake = text_after(text_basename(*command->words), "cmake");
    if (is_cmake && !text_equal(command->words[1], "--build"))
        return;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    Request request = {.targets = targets};
    read_request(command->words, &request);

    /* To ninja, -t names a tool of its own; to CMake, a target. */
    if (request.builds_nothing || (!is_cmake && strv_has(command->words, "-t")))
        return;
    record_configuration(context->scanner->log, request.configuration);
    if (is_the_configured_tree(context, &request))
        record_targets(context->scanner->log, command, &request);
}
