#include "replay/failing_line.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"
#include "source/line_map.h"

#define MOST_STATEMENT_LINES 12

/* The lines of one statement. Compilers differ in which of them they report. */
typedef struct {
    gint64 first, last;
    char *text;
} Statement;

static void statement_clear(Statement *statement)
{
    g_free(statement->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

static bool ends_statement(const char *line)
{
    return pattern_match("^\\s*(?:$|//|/?\\*|#|;)|[;{}:]\\s*(?://.*|/\\*.*)?$", line, NULL);
}

static Statement statement_at(const FailureInFile *file)
{
    gint64 line = fault_line_in_file(&file->failure->fault);
    g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
    gint64 count = strv_count(lines);
    Statement statement = {line, line};
    if (line < 1 || line > count)
        return statement;

    bool is_code = file->failure->fault.basis != BASIS_FILECHECK;
    while (is_code && statement.first > MAX(line - MOST_STATEMENT_LINES, 1) &&
           !ends_statement(lines[statement.first - 2]))
        statement.first--;
    while (is_code && statement.last < MIN(line + MOST_STATEMENT_LINES, count) &&
           !ends_statement(lines[statement.last - 1]))
        statement.last++;
    g_auto(GStrv) own = NULL;
    for (gint64 number = statement.first; number <= statement.last; number++)
        strv_add(&own, lines[number - 1]);
    statement.text = strv_join("\n", own);
    return statement;
}

static bool use_like_macros(const char *first, const char *second)
{
    static const char any_call[] = "(\\w+) *\\(";
    static const char macro_call[] = "\\b[A-Z][A-Z\\d_]+ *\\(";
    g_autofree char *callee = pattern_capture(any_call, first);
    g_autofree char *other_callee = pattern_capture(any_call, second);
    if (callee && text_equal(callee, other_callee))
        return true;
    return pattern_match(macro_call, first, NULL) && pattern_match(macro_call, second, NULL);
}

/* CI may not have had the very commit that the recipe names, as when it merged a moving branch.
 * So its line counts only if the statement there could have printed the same. */
static bool could_fail_alike(const Statement *in_ci, const Statement *here, const Fault *fault)
{
    g_autofree char *signature = signature_words(fault->signature);
    g_auto(GStrv) quoted = pattern_all("\\w+", signature, 0);
    g_auto(GStrv) words_in_ci = pattern_all("\\w+", in_ci->text, 0);
    g_auto(GStrv) words_here = pattern_all("\\w+", here->text, 0);
    guint found_here = 0;
    guint found_in_both = 0;
    STRV_EACH (word, quoted) {
        found_here += strv_has(words_here, *word);
        found_in_both += strv_has(words_here, *word) && strv_has(words_in_ci, *word);
    }
    /* A sanitizer quotes nothing of the source. */
    if (fault->kind == KIND_SANITIZER)
        return true;
    bool inside_macro = fault->kind == KIND_ASSERTION && found_here < strv_count(quoted);
    if (inside_macro)
        return use_like_macros(in_ci->text, here->text);
    return found_here > 0 && found_in_both == found_here;
}

static bool output_reports_line(const char *output, const Fault *here, gint64 line)
{
    g_autofree char *path = fault_file(here);
    g_autofree char *report = g_strdup_printf("%s:%" G_GINT64_FORMAT ":", path, line);
    /* These end the program, so any other mention of a line is a frame of a stack. */
    return here->kind != KIND_ASSERTION && here->kind != KIND_SANITIZER && text_has(output, report);
}

LineMatch same_line(FailureInFile ci, FailureInFile here, const char *output)
{
    g_auto(Statement) in_ci = statement_at(&ci);
    g_auto(Statement) failed = statement_at(&here);
    if (!in_ci.text || !failed.text)
        return LINES_UNKNOWN;
    LineRange now = line_map(ci.text, here.text, fault_line_in_file(&ci.failure->fault));
    if (MAX(now.first, failed.first) <= MIN(now.last, failed.last))
        return LINES_SAME;
    if (!now.edited && output_reports_line(output, &here.failure->fault, now.first))
        return LINES_SAME;

    /* A line that is gone and a line that is new may be one line that moved. */
    LineRange then = line_map(here.text, ci.text, fault_line_in_file(&here.failure->fault));
    if (now.edited && then.edited)
        return LINES_UNKNOWN;
    if (!could_fail_alike(&in_ci, &failed, &here.failure->fault))
        return LINES_UNKNOWN;
    return LINES_OTHER;
}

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

/* Returns the file that a fault names, if one of the two trees has it and the other does not. */
static char *read_if_only_in(const Sources *sources, const char *id, const char *other,
                             const Fault *fault)
{
    g_autofree char *printed = fault_file(fault);
    Tree tree = {.repository = sources->source.repository, .id = (char *)id};
    const char *path = printed ? failing_line_path_in_tree(&tree, printed) : NULL;
    g_autofree char *in_other = path ? read_from_tree(&tree, other, path) : NULL;
    return path && !in_other ? read_from_tree(&tree, id, path) : NULL;
}

/* A file that is gone and a file that is new are taken for one, and the lines then decide. */
static LineMatch compare_renamed(const Sources *sources, const Failure *ci, const Observation *seen)
{
    const Failure *here = seen->failure;
    if (seen->same_tree || !sources->ci_tree)
        return LINES_UNKNOWN;
    g_autofree char *theirs =
        read_if_only_in(sources, sources->ci_tree, sources->source.id, &ci->fault);
    g_autofree char *ours =
        read_if_only_in(sources, sources->source.id, sources->ci_tree, &here->fault);
    if (!theirs || !ours)
        return LINES_UNKNOWN;
    LineMatch lines =
        same_line((FailureInFile){ci, theirs}, (FailureInFile){here, ours}, seen->output);
    return lines == LINES_OTHER ? LINES_UNKNOWN : LINES_RENAMED;
}

static bool only_lines_can_differ(const Fault *ci, const Fault *here)
{
    g_autofree char *in_ci = fault_file(ci);
    g_autofree char *local = fault_file(here);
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
    if (!sources->source.repository)
        return LINES_UNKNOWN;
    if (!only_lines_can_differ(&ci->fault, &here->fault))
        return compare_renamed(sources, ci, seen);
    if (seen->same_tree && fault_line_in_file(&ci->fault) == fault_line_in_file(&here->fault))
        return LINES_SAME;

    g_autofree char *path = fault_file(&here->fault);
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

bool failing_line_lacks_foreign_file(const Provenance *provenance, const char *path)
{
    const Build *build = provenance->build;
    g_autofree char *cache = cache_path("");
    g_autofree char *own = g_canonicalize_filename(cache, NULL);
    if (build->tree && (path_is_within(path, build->tree->sources) ||
                        path_is_within(path, build->tree->directory)))
        return false;
    if (build->toolchain && path_is_within(path, build->toolchain->root))
        return false;
    return !path_is_within(path, own) && !file_exists(path);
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
    bool has_it = here->fault.criterion == CRITERION_WILL_FAIL;
    if (!has_it && here->fault.criterion != CRITERION_EXIT_CODE)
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
        before |= declares_will_fail(theirs, here->what.name, has_it);
        after |= declares_will_fail(ours, here->what.name, has_it);
    }
    return before != after && after == has_it;
}
