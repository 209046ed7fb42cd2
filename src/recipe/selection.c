#include "recipe/selection.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_NAMES_SHOWN 5

/* The end starts where a directory, a suite or a part of a ctest name ends. */
static bool is_end_of(const char *end, const char *test)
{
    /* A googletest case may be named without its parameter, which is often a device. */
    if (test && strchr(end, '.') && text_after(text_or(text_after(test, end), ""), "/"))
        return true;
    if (!test || !g_str_has_suffix(test, end))
        return false;
    size_t start = strlen(test) - strlen(end);
    return start == 0 || strchr("/ .:-", test[start - 1]);
}

static bool names_a_failure(const char *name, const GPtrArray *failures)
{
    ARRAY_EACH (Failure, failure, failures)
        if (failure_answers_to(failure, name))
            return true;
    return false;
}

static GStrv tests_ending_in(const char *end, const GPtrArray *failures, char *const *passed)
{
    GStrv tests = NULL;
    ARRAY_EACH (Failure, failure, failures)
        if (is_end_of(end, failure->test))
            strv_add_once(&tests, failure->test);
    STRV_EACH (test, passed)
        if (is_end_of(end, *test) && strv_count(tests) <= MOST_NAMES_SHOWN)
            strv_add_once(&tests, *test);
    return tests;
}

static char *spell_out(const char *name, const GPtrArray *failures, char *const *passed,
                       GError **error)
{
    if (!pattern_match(SAFE_NAME, name, NULL)) {
        fail(error, ERROR_USAGE, "--test takes %s", SAFE_NAME_IN_WORDS);
        return NULL;
    }
    if (names_a_failure(name, failures) || strv_has(passed, name))
        return g_strdup(name);
    g_auto(GStrv) tests = tests_ending_in(name, failures, passed);
    if (!tests)
        return g_strdup(name);
    if (!tests[1])
        return g_strdup(tests[0]);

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
        g_autofree char *test = spell_out(*name, failures, passed, error);
        if (!test)
            return NULL;
        strv_add_once(&whole, test);
    }
    return g_steal_pointer(&whole);
}

/* A name without a lit suite is taken to be of the same suite as the failure, and run like it. */
static Failure *test_beside(const Failure *failure, const char *name)
{
    Failure *test = failure_new();
    g_autofree char *lit_suite = pattern_capture("^(.+ :: )", failure->test);
    if (text_has(name, " :: "))
        test->test = g_strdup(name);
    else
        test->test = g_strconcat(text_or(lit_suite, ""), name, NULL);

    g_autofree char *its_suite = pattern_capture("^(.+ :: )", test->test);
    if (!failure->test || !text_equal(its_suite, lit_suite))
        return test;
    test->runner = failure->runner;
    test->suite = g_strdup(failure->suite);
    test->arguments = g_strdupv(failure->arguments);
    test->directory = g_strdup(failure->directory);
    return test;
}

static Failure *other_test(const GPtrArray *failures, const char *name, char *const *passed)
{
    const Failure *first = &(Failure){0};
    if (failures->len)
        first = failures->pdata[0];

    /* The name may be that of a failure whose name the log has lost. */
    bool passed_in_ci = strv_has(passed, name);
    if (failures->len && !first->test && first->kind != KIND_INFRASTRUCTURE && !passed_in_ci) {
        Failure *named = failure_copy(first);
        named->test = g_strdup(name);
        return named;
    }
    Failure *test = test_beside(first, name);
    test->in_ci = passed_in_ci ? IN_CI_PASSED : IN_CI_UNSEEN;
    return test;
}

bool selection_apply(Recipe *recipe, char *const *names, char *const *passed, GError **error)
{
    g_auto(GStrv) known_to_pass = g_strdupv((char **)passed);
    ARRAY_EACH (Failure, failure, recipe->failures)
        STRV_EACH (control, failure->controls)
            strv_add_once(&known_to_pass, *control);
    g_auto(GStrv) whole = selection_spell_out(names, recipe->failures, known_to_pass, error);
    if (!whole)
        return false;

    g_autoptr(GPtrArray) all = recipe->failures;
    recipe->failures = g_ptr_array_new_with_free_func(failure_free);
    STRV_EACH (name, whole) {
        if (!names_a_failure(*name, all))
            g_ptr_array_add(recipe->failures, other_test(all, *name, known_to_pass));
        ARRAY_EACH (Failure, failure, all)
            if (failure_answers_to(failure, *name))
                g_ptr_array_add(recipe->failures, failure_copy(failure));
    }
    return true;
}
