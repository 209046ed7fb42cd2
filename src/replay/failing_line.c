#include "replay/failing_line.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "replay/same_line.h"

#define MOST_CMAKE_FILES 64

static char *read_from_tree(const Tree *tree, const char *id, const char *path)
{
    return repository_read_file(tree->repository, id, path, NULL);
}

const char *failing_line_path_in_tree(const Tree *tree, const char *path)
{
    for (const char *end = path; end; end = strchr(end, '/')) {
        end += strspn(end, "/");
        bool found = false;
        if (!text_after(end, "../"))
            repository_has_path(tree->repository, tree->id, end, &found, NULL);
        if (found)
            return end;
    }
    return NULL;
}

/* A compiler names a file as it was given, which for a build may be from the build tree. */
static char *read_local_file(const Build *build, const char *path)
{
    if (g_path_is_absolute(path))
        return file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    if (!build->tree)
        return NULL;
    g_autofree char *whole = path_join(build->tree->directory, path);
    return file_read(whole, LIMIT_YAML_BYTES, NULL, NULL);
}

/* A path in a prebuilt library is one of the machine that built it. The tree has that file's text
 * only if the library is CI's own. */
static char *read_our_version(const Provenance *provenance, const char *path)
{
    const Sources *sources = provenance->sources;
    char *text = read_local_file(provenance->build, path);
    if (text || provenance->foreign_libraries)
        return text;
    const char *relative = failing_line_path_in_tree(&sources->source, path);
    if (!relative)
        return NULL;
    return read_from_tree(&sources->source, sources->source.id, relative);
}

static char *read_cis_version(const Sources *sources, const char *path, const char *ours)
{
    const char *relative = failing_line_path_in_tree(&sources->source, path);
    if (!relative || !sources->ci_tree)
        return NULL;
    /* A generated file or a copy from elsewhere may only share the name of a file in the tree. */
    g_autofree char *tracked = read_from_tree(&sources->source, sources->source.id, relative);
    if (!text_equal(tracked, ours))
        return NULL;
    return read_from_tree(&sources->source, sources->ci_tree, relative);
}

static bool only_lines_can_differ(const Failure *ci, const Failure *here)
{
    g_autofree char *in_ci = failure_path_of_place(ci);
    g_autofree char *local = failure_path_of_place(here);
    if (!in_ci || !local || !text_equal(text_basename(in_ci), text_basename(local)))
        return false;
    /* Two compilers word one error differently. */
    return text_equal(ci->signature, here->signature) || here->kind == KIND_COMPILE;
}

LineMatch failing_line_compare(const Provenance *provenance, const Failure *ci,
                               const Observation *seen)
{
    const Sources *sources = provenance->sources;
    const Failure *here = seen->failure;
    if (!only_lines_can_differ(ci, here) || !sources->source.repository)
        return LINES_UNKNOWN;
    if (seen->same_tree && failure_line_of_place(ci) == failure_line_of_place(here))
        return LINES_SAME;

    g_autofree char *path = failure_path_of_place(here);
    g_autofree char *ours = read_our_version(provenance, path);
    if (!ours)
        return LINES_UNKNOWN;
    g_autofree char *theirs = NULL;
    if (seen->same_tree)
        theirs = g_strdup(ours);
    else
        theirs = read_cis_version(sources, path, ours);
    if (!theirs)
        return LINES_UNKNOWN;
    return same_line((FailureInFile){ci, theirs}, (FailureInFile){here, ours}, seen->output);
}

static bool is_below(const char *path, const char *directory)
{
    return directory && text_after(text_or(text_after(path, directory), ""), "/");
}

bool failing_line_lacks_foreign_file(const Provenance *provenance, const char *path)
{
    const Build *build = provenance->build;
    g_autofree char *cache = cache_path("");
    g_autofree char *own = g_canonicalize_filename(cache, NULL);
    if (build->tree &&
        (is_below(path, build->tree->sources) || is_below(path, build->tree->directory)))
        return false;
    if (build->toolchain && is_below(path, build->toolchain->root))
        return false;
    return !is_below(path, own) && !file_exists(path);
}

/* With `by_variable`, a declaration for a test that a variable names counts too. */
static bool declares_will_fail(const char *text, const char *test, bool by_variable)
{
    static const char declaration[] =
        "(?im)^[ \\t]*set_(?:tests_properties|property)\\s*\\(([^)]*?)\\bWILL_FAIL\\s+\"?(?:TRUE|ON|YES|1)\\b";
    Match match;
    for (; pattern_match(declaration, text, &match); text = match_rest(&match)) {
        g_autofree char *arguments = match_group(&match, 1);
        g_auto(GStrv) words = g_strsplit_set(arguments, " \t\n\"", -1);
        if (strv_has(words, test) || (by_variable && text_has(arguments, "${")))
            return true;
    }
    return false;
}

bool failing_line_toggles_will_fail(const Provenance *provenance, const Failure *here)
{
    const Sources *sources = provenance->sources;
    bool has_it = here->criterion == CRITERION_WILL_FAIL;
    if (!has_it && here->criterion != CRITERION_EXIT_CODE)
        return false;
    bool before = false;
    bool after = false;
    guint files = 0;
    STRV_EACH (path, sources->changed_paths) {
        if (!pattern_match("CMakeLists\\.txt$|\\.cmake$", *path, NULL) ||
            ++files > MOST_CMAKE_FILES)
            continue;
        g_autofree char *theirs = read_from_tree(&sources->source, sources->ci_tree, *path);
        g_autofree char *ours = read_from_tree(&sources->source, sources->source.id, *path);
        before |= declares_will_fail(theirs, here->test, has_it);
        after |= declares_will_fail(ours, here->test, has_it);
    }
    return before != after && after == has_it;
}
