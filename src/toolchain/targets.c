#include "toolchain/targets.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"
#include "output/build.h"

static bool runs_tests(const char *name, char *const *checks)
{
    g_autofree char *plain = pattern_replace("^.*/|\\.util$", name, "");
    return target_runs_tests(name) || strv_has(checks, plain);
}

/* CMake gives the command of a custom target an output in CMakeFiles. A program that merely has
 * such a name is linked elsewhere. */
static bool is_test_step(const char *output, char *const *checks)
{
    return runs_tests(output, checks) && text_has(output, "CMakeFiles/");
}

/* A check target, taken apart. */
typedef struct {
    GStrv visited;
    GStrv test_steps;
    GStrv prerequisites;
} Check;

static void check_clear(Check *check)
{
    g_strfreev(check->visited);
    g_strfreev(check->test_steps);
    g_strfreev(check->prerequisites);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static Check take_apart(const Graph *graph, const char *target, char *const *checks)
{
    Check check = {.visited = g_strdupv(WORDS(target))};
    for (guint next = 0; check.visited[next]; next++) {
        const char *name = check.visited[next];
        bool names_tests = runs_tests(name, checks) && graph_is_phony(graph, name);
        if (!names_tests && !is_test_step(name, checks)) {
            strv_add(&check.prerequisites, name);
            continue;
        }
        if (!names_tests)
            strv_add(&check.test_steps, name);
        g_auto(GStrv) needs = graph_needs(graph, name);
        strv_extend_once(&check.visited, needs);
    }
    return check;
}

GStrv targets_resolve(const Graph *graph, char *const *wanted, char *const *required,
                      char *const *checks)
{
    GStrv targets = NULL;
    STRV_EACH (target, wanted) {
        if (!graph_has(graph, *target)) {
            if (strv_has(required, *target))
                strv_add_once(&targets, "all");
            continue;
        }
        g_auto(Check) check = take_apart(graph, *target, checks);
        strv_extend_once(&targets, check.prerequisites);
    }
    return targets;
}

GStrv targets_test_steps(const Graph *graph, const char *target, char *const *checks)
{
    g_auto(Check) check = take_apart(graph, target, checks);
    return g_steal_pointer(&check.test_steps);
}

GStrv targets_commands(const Graph *graph, const char *target, GStrv *files)
{
    GStrv commands = NULL;
    g_auto(GStrv) visited = g_strdupv(WORDS(target));
    for (guint next = 0; visited[next]; next++) {
        const char *name = visited[next];
        if (graph_is_command(graph, name) && !graph_builds(graph, WORDS("all"), name)) {
            strv_add(&commands, name);
        } else if (!graph_is_phony(graph, name) || text_equal(name, "all")) {
            if (files)
                strv_add(files, name);
            continue;
        }
        g_auto(GStrv) needs = graph_needs(graph, name);
        strv_extend_once(&visited, needs);
    }
    return commands;
}

static bool is_shared_library(const char *output)
{
    return pattern_match("\\.so(?:\\.[\\w-]+)*$", output, NULL) && !text_has(output, "CMakeFiles/");
}

GStrv targets_libraries(const Graph *graph)
{
    g_auto(GStrv) outputs = graph_outputs(graph, WORDS("all"));
    GStrv libraries = NULL;
    STRV_EACH (output, outputs)
        if (is_shared_library(*output))
            strv_add(&libraries, *output);
    return libraries;
}

char *targets_local_name(const Graph *graph, const char *target)
{
    g_autofree char *objects = pattern_capture("^(.*?CMakeFiles/[^/]+\\.dir/)", target);
    if (!objects || graph_has(graph, target))
        return g_strdup(target);

    /* The same file's object is the one whose path ends most like CI's. */
    const char *best = target;
    size_t best_length = strlen(text_basename(target));
    g_auto(GStrv) outputs = graph_other_outputs(graph, NULL);
    STRV_EACH (output, outputs) {
        size_t length = text_common_ending(*output, target);
        if (text_after(*output, objects) && length > best_length) {
            best = *output;
            best_length = length;
        }
    }
    return g_strdup(best);
}

GStrv targets_existing(const char *build_directory, char *const *outputs, bool with_programs)
{
    GStrv existing = NULL;
    STRV_EACH (output, outputs) {
        bool is_library = is_shared_library(*output);
        if ((!is_library && !with_programs) || !pattern_match(SAFE_NAME, *output, NULL))
            continue;
        g_autofree char *path = path_join(build_directory, *output);
        if (is_library ? g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)
                       : g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                             g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            strv_add(&existing, *output);
    }
    return existing;
}

bool targets_remove_others(const Graph *graph, const char *build_directory, char *const *targets,
                           GError **error)
{
    g_auto(GStrv) others = graph_other_outputs(graph, targets);
    g_auto(GStrv) existing = targets_existing(build_directory, others, true);
    STRV_EACH (output, existing) {
        g_autofree char *path = path_join(build_directory, *output);
        if (!tree_remove(path, error))
            return false;
    }
    return true;
}
