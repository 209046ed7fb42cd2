#include "recipe/selection.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_NAMES_SHOWN 5
#define CASE_NAME "^[\\w/]+\\.[\\w/]+$"
#define TEST_FILE "\\.(?:c|cc|cpp|cl|ll|mir|s|t|td|test|py)$"
#define CASE_GLOB "^(?=.*[.*])[\\w/?*]+(?:\\.[\\w/?*]+)?$"

/* The end starts where a directory, a suite or a part of a ctest name ends. */
static bool is_end_of(const char *end, const char *test)
{
    if (!test || !g_str_has_suffix(test, end))
        return false;
    size_t start = strlen(test) - strlen(end);
    return start == 0 || strchr("/ .:-", test[start - 1]);
}

static bool names_a_failure(const char *name, const GPtrArray *failures)
{
    ARRAY_EACH (Failure, failure, failures)
        if (test_answers_to(&failure->what, name))
            return true;
    return false;
}

static GStrv tests_ending_in(const char *end, const GPtrArray *failures, char *const *passed)
{
    GStrv tests = NULL;
    ARRAY_EACH (Failure, failure, failures)
        if (is_end_of(end, failure->what.name))
            strv_add_once(&tests, failure->what.name);
    STRV_EACH (test, passed)
        if (is_end_of(end, *test) && strv_count(tests) <= MOST_NAMES_SHOWN)
            strv_add_once(&tests, *test);
    return tests;
}

/* A case answers to Suite.Case too when it is Prefix/Suite/TYPE.Case/PARAMETER. */
static bool spelling_matches(char *const *globs, const char *test_case)
{
    g_autofree char *plain = pattern_replace(
        "^(?:\\w+/)?(\\w*[A-Za-z]\\w*)(?:/\\w+)?(\\.\\w+)(?:/.*)?$", test_case, "$1$2");
    g_autofree char *without_parameter = pattern_replace("(\\.\\w+)/.*$", test_case, "$1");
    return strv_matches(globs, test_case) || strv_matches(globs, plain) ||
           strv_matches(globs, without_parameter);
}

/* lit's name for a case does not show which of its slashes was the dot, so each is a `?`. */
static bool case_matches(char *const *globs, const char *test_case)
{
    bool matches = spelling_matches(globs, test_case);
    for (const char *mark = strchr(test_case, '?'); mark; mark = strchr(mark + 1, '?')) {
        g_autofree char *spelling = g_strdelimit(g_strdup(test_case), "?", '/');
        spelling[mark - test_case] = '.';
        matches |= spelling_matches(globs, spelling);
    }
    return matches;
}

/* The filter is googletest's: globs between colons, and after a dash those to leave out. */
static bool filter_takes(const char *filter, const char *test_case)
{
    if (!test_case || !pattern_match(GTEST_FILTER, filter, NULL))
        return false;
    g_auto(GStrv) halves = g_strsplit(filter, "-", 2);
    g_auto(GStrv) wanted = g_strsplit(halves[0], ":", -1);
    g_auto(GStrv) unwanted = g_strsplit(text_or(halves[1], ""), ":", -1);
    return case_matches(wanted, test_case) && !case_matches(unwanted, test_case);
}

static bool is_glob(const char *name)
{
    return strpbrk(name, "*?") != NULL;
}

static bool name_takes(const char *name, const char *test)
{
    if (!test)
        return false;
    if (is_glob(name) &&
        (g_pattern_match_simple(name, test) || g_pattern_match_simple(name, test_id(test).path)))
        return true;
    return pattern_match(CASE_NAME, test, NULL) && filter_takes(name, test);
}

/* A test that holds several cases is taken whole for any of them. */
static GStrv failures_taken_by(const char *name, const GPtrArray *failures)
{
    GStrv tests = NULL;
    ARRAY_EACH (Failure, failure, failures) {
        bool taken =
            name_takes(name, failure->what.name) || filter_takes(name, failure->what.test_case);
        STRV_EACH (inner, failure->fault.cases)
            taken |= filter_takes(name, *inner);
        if (taken && failure->what.name)
            strv_add_once(&tests, failure->what.name);
    }
    return tests;
}

static GStrv passes_taken_by(const char *name, char *const *passed)
{
    GStrv tests = NULL;
    STRV_EACH (test, passed)
        if (name_takes(name, *test) && strv_count(tests) < LIMIT_NEIGHBOURS)
            strv_add_once(&tests, *test);
    return tests;
}

/* Reports print a case as Suite/Case/PARAMETER, without its binary or its device. */
static GStrv cases_shortened_to(const char *name, const GPtrArray *failures)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *parts = pattern_replace("\\\\\\.|\\\\?/", escaped, "[/.](?:.*[/._])?");
    g_autofree char *source = g_strconcat("(?:^|[/.])", parts, "(?:[/.]|$)", NULL);
    g_autoptr(GRegex) pattern = g_regex_new(source, G_REGEX_RAW, 0, NULL);
    GStrv tests = NULL;
    ARRAY_EACH (Failure, failure, failures)
        if (pattern && failure->what.test_case && failure->what.name &&
            g_regex_match(pattern, failure->what.name, 0, NULL))
            strv_add_once(&tests, failure->what.name);
    return tests;
}

/* Each glob of a filter that takes none of CI's tests is looked for in the build. */
static GStrv spell_unknown(const char *name)
{
    if (pattern_match("^[\\w./?*]+(?::[\\w./?*]+)+$", name, NULL) && strchr(name, '.'))
        return g_strsplit(name, ":", -1);
    return g_strdupv(WORDS(name));
}

static GStrv spell_out(const char *name, const GPtrArray *failures, char *const *passed,
                       GError **error)
{
    if (!pattern_match(SAFE_NAME, name, NULL)) {
        fail(error, ERROR_USAGE, "--test takes %s", SAFE_NAME_IN_WORDS);
        return NULL;
    }
    if (names_a_failure(name, failures) || strv_has(passed, name))
        return g_strdupv(WORDS(name));
    g_auto(GStrv) tests = failures_taken_by(name, failures);
    if (!tests)
        tests = passes_taken_by(name, passed);
    if (tests)
        return g_steal_pointer(&tests);
    tests = tests_ending_in(name, failures, passed);
    if (!tests) {
        tests = cases_shortened_to(name, failures);
        return tests ? g_steal_pointer(&tests) : spell_unknown(name);
    }
    if (!tests[1])
        return g_steal_pointer(&tests);

    g_autofree char *joined = strv_join("', '", tests);
    g_autofree char *shown = text_shorten(joined, 400);
    fail(error, ERROR_USAGE,
         "--test '%s' fits several of CI's tests, such as '%s'; give more of it", name, shown);
    return NULL;
}

GStrv selection_spell_out(char *const *names, const GPtrArray *failures, char *const *passed,
                          GError **error)
{
    g_auto(GStrv) whole = NULL;
    STRV_EACH (name, names) {
        g_auto(GStrv) tests = spell_out(*name, failures, passed, error);
        if (!tests)
            return NULL;
        strv_extend_once(&whole, tests);
    }
    return g_steal_pointer(&whole);
}

static bool is_of_googletest(const Test *test)
{
    return test->test_case || test_runner(test) == RUNNER_GTEST || test_id(test->name).shards;
}

/* The failure that a case is likeliest to share a binary with. */
static const Failure *closest_failure(const GPtrArray *failures, const char *name)
{
    const Failure *closest = NULL;
    size_t most = 0;
    ARRAY_EACH (Failure, failure, failures) {
        size_t shared = 1 + text_common_start(text_or(failure->what.test_case, ""), name);
        if (is_of_googletest(&failure->what) && shared > most) {
            closest = failure;
            most = shared;
        }
    }
    return closest;
}

/* Only a case of the same googletest suite is sure to be in the same binary. */
static Failure *case_beside(const Test *relative, const char *name)
{
    Failure *failure = failure_beside(relative, name);
    Test *test = &failure->what;
    text_set(&test->test_case, name);
    text_set(&test->parameter, NULL);
    test->timeout = 0;
    g_autofree char *its_suite = pattern_replace("\\..*", name, ".*");
    if (is_glob(name) || !filter_takes(its_suite, relative->test_case))
        text_set(&test->program, NULL);
    return failure;
}

/* A name without a lit suite is taken to be of the same suite as the failure, and run like it. */
static Failure *test_of_same_suite(const Test *failure, const char *name)
{
    Failure *test = failure_new();
    TestId beside = test_id(failure->name);
    test->what.name = test_id(name).under_lit ? g_strdup(name) : test_id_sibling(beside, name);
    if (!failure->name || !test_ids_share_suite(beside, test_id(test->what.name)))
        return test;
    test->what.runner_or_phase = failure->runner_or_phase;
    test->what.suite = g_strdup(failure->suite);
    test->what.arguments = g_strdupv(failure->arguments);
    test->what.directory = g_strdup(failure->directory);
    test->what.ci_run.target = g_strdup(failure->ci_run.target);
    test->what.ci_run.seconds = failure->ci_run.seconds;
    test->what.ci_run.step = failure->ci_run.step;
    return test;
}

static Failure *other_test(const GPtrArray *failures, const char *name, char *const *passed)
{
    const Failure *first = &(Failure){0};
    if (failures->len)
        first = failures->pdata[0];

    /* The name may be that of a failure whose name the log has lost. */
    bool passed_in_ci = strv_has(passed, name);
    if (failures->len && !first->what.name && first->fault.kind != KIND_INFRASTRUCTURE &&
        !passed_in_ci) {
        Failure *named = failure_copy(first);
        named->what.name = g_strdup(name);
        return named;
    }
    const Failure *relative = NULL;
    if (pattern_match(CASE_GLOB, name, NULL) && !pattern_match(TEST_FILE, name, NULL))
        relative = closest_failure(failures, name);

    /* The log may name the shard that failed, and not its case. */
    if (relative && !relative->what.test_case && !passed_in_ci &&
        test_id(relative->what.name).under_lit) {
        Failure *named = failure_copy(relative);
        named->what.test_case = g_strdup(name);
        return named;
    }
    Failure *test =
        relative ? case_beside(&relative->what, name) : test_of_same_suite(&first->what, name);
    test->what.in_ci = passed_in_ci ? IN_CI_PASSED : IN_CI_UNSEEN;
    return test;
}

bool selection_apply(Recipe *recipe, char *const *names, char *const *passed, GError **error)
{
    g_auto(GStrv) known_to_pass = g_strdupv((char **)passed);
    ARRAY_EACH (Failure, failure, recipe->failures)
        strv_extend_once(&known_to_pass, failure->what.controls);
    g_auto(GStrv) whole = selection_spell_out(names, recipe->failures, known_to_pass, error);
    if (!whole)
        return false;

    g_autoptr(GPtrArray) all = recipe->failures;
    recipe->failures = g_ptr_array_new_with_free_func(failure_free);
    STRV_EACH (name, whole) {
        if (!names_a_failure(*name, all))
            g_ptr_array_add(recipe->failures, other_test(all, *name, known_to_pass));
        ARRAY_EACH (Failure, failure, all)
            if (test_answers_to(&failure->what, *name))
                g_ptr_array_add(recipe->failures, failure_copy(failure));
    }
    return true;
}
