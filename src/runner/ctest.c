/* This runner starts each of ctest's tests with those that it depends on, or on the rung `target`
 * all that CI ran. It takes a pass only from ctest's report. */
#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "runner/ctest_file.h"
#include "runner/ctest_listing.h"
#include "runner/ctest_report.h"
#include "runner/lineup.h"

/* Our limit for ctest as a whole comes this much after its own for the test. */
#define GRACE_SECONDS 2

#define CHOOSING_OPTION "^--(?:tests-|exclude-|label-)"

static const char *configuration_of(const Bench *bench, const Test *test)
{
    char *const *options = bench->context->task->recipe->configure.args;
    const char *built = text_or(cmake_options_value(options, "CMAKE_BUILD_TYPE"), "");
    return text_or(map_get(test->ci_run.ctest, "--build-config"), built);
}

/* An older ctest takes an option's value only as the next word. */
static void add_options_of_ci(const Test *test, const char *pattern, GStrv *argv)
{
    g_autofree char *processors = g_strdup_printf("%u", MAX(g_get_num_processors(), 2));
    STRV_EACH (option, test->ci_run.ctest) {
        if (!pattern_match(pattern, *option, NULL))
            continue;
        strv_take(argv, entry_name(*option));
        if (strchr(*option, '='))
            strv_add(argv, text_equal(*option, "--parallel=0") ? processors : entry_value(*option));
    }
}

/* A test that --test added may be one that CI left out. */
static GPtrArray *list_tests_of_ci(const Bench *bench, const char *start, const Test *test)
{
    g_auto(GStrv) options = g_strdupv(WORDS("-C", configuration_of(bench, test)));
    if (test->in_ci != IN_CI_UNSEEN)
        add_options_of_ci(test, CHOOSING_OPTION, &options);
    return ctest_listing_ask(bench, start, options);
}

static GStrv command_of(const Bench *bench, const Test *test, char *const *choice)
{
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, bench_run_limit(bench, test));
    GStrv argv = g_strdupv(WORDS("ctest", "-C", configuration_of(bench, test)));
    strv_extend(&argv, choice);
    strv_extend(&argv, WORDS("--output-on-failure", "--timeout", seconds,
                             "--test-output-size-passed", "16000000", "--output-junit"));
    return argv;
}

static char *selection_of(char *const *names)
{
    g_auto(GStrv) alternatives = NULL;
    STRV_EACH (name, names) {
        g_autofree char *escaped = pattern_replace("(?=[][^$.*+?()|\\\\])", *name, "\\");
        strv_addf(&alternatives, "^%s$", escaped);
    }
    return strv_join("|", alternatives);
}

static GStrv neighbour_command(const Bench *bench, G_GNUC_UNUSED const Test *test,
                               G_GNUC_UNUSED const char *program, const char *name)
{
    g_autofree char *selection = selection_of(WORDS(name));
    g_autofree char *start = ctest_file_directory(bench->build->tree->directory, name);
    const char *configuration = configuration_of(bench, &(Test){0});
    return g_strdupv(WORDS("ctest", "--test-dir", start, "-C", configuration, "-R", selection));
}

/* ctest keeps to the tests' locks by itself. */
static GStrv joined_command(const Bench *bench, const GPtrArray *tests, guint width)
{
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (Test, test, tests)
        strv_add(&names, test->name);
    g_autofree char *selection = selection_of(names);
    g_autofree char *jobs = g_strdup_printf("-j%u", width);
    return command_of(bench, tests->pdata[0], WORDS("-R", selection, jobs));
}

/* Catch2 takes its seed only as an argument, and ctest passes none on. So ctest starts from a file
 * of ours, which adds one to that test as the project declares it. */
static const char seeding_script[] =
    "function(add_test name)\n"
    "  cmake_parse_arguments(PARSE_ARGV 1 test \"\" \"\" \"\")\n"
    "  if(name STREQUAL \"$ENV{CIREPRO_SEEDED_TEST}\")\n"
    "    list(APPEND test_UNPARSED_ARGUMENTS --rng-seed $ENV{CIREPRO_SEED})\n"
    "  endif()\n"
    "  _add_test(\"${name}\" ${test_UNPARSED_ARGUMENTS})\n"
    "endfunction()\n"
    "subdirs(\"$ENV{CIREPRO_TESTS}\")\n";

/* Changes *start, if CI's seed can be given. */
static bool give_seed(const Bench *bench, const Test *test, const CtestTest *listed, char **start,
                      GStrv *variables, GError **error)
{
    if (!test->ci_run.seed || !listed)
        return true;
    const char *built = bench->build->tree->directory;
    bool is_given = strv_has(listed->command, "--rng-seed");
    if (!listed->program || !text_after(listed->program, built) || is_given) {
        if (!is_given || strv_has(listed->command, "time") ||
            strv_has(listed->command, "random-device"))
            notes_doubt(bench->context->notes, test, "Catch2 had another random seed than in CI");
        return true;
    }
    map_set(variables, "CIREPRO_SEEDED_TEST", test->name);
    map_set(variables, "CIREPRO_TESTS", *start);
    strv_addf(variables, "CIREPRO_SEED=%" G_GINT64_FORMAT, test->ci_run.seed);
    text_take(start, exec_path(bench->context->exec, "seeded"));
    g_autofree char *file = path_join(*start, "CTestTestfile.cmake");
    return exec_write_file(bench->context->exec, file, seeding_script, error);
}

/* A search for conditions tries only what ctest would have let happen in CI. */
static bool keep_to_schedule(const GPtrArray *listing, const CtestTest *listed, Repeats *repeats,
                             GStrv *beside, GError **error)
{
    if (repeats->copies > 1 && !ctest_may_overlap(listed, listed))
        return fail(error, ERROR_UNANSWERED,
                    "its RESOURCE_LOCK or RUN_SERIAL keeps copies from running at once");
    STRV_EACH (name, repeats->beside)
        if (ctest_may_overlap(listed, ctest_listing_find(listing, *name)))
            strv_add(beside, *name);
    repeats->beside = *beside;
    return true;
}

static bool run_test(const Bench *bench, const Test *test, const GPtrArray *listing,
                     const Repeats *asked, const Observer *observer, Lineup *lineup, GError **error)
{
    const CtestTest *listed = ctest_listing_find(listing, test->name);
    const Overrides *overrides = bench->context->task->overrides;
    Repeats repeats = *asked;
    g_auto(GStrv) beside = NULL;
    if (overrides->mode.purpose == PURPOSE_SEARCH &&
        !keep_to_schedule(listing, listed, &repeats, &beside, error))
        return false;

    g_auto(GStrv) names = ctest_listing_with_dependencies(listing, test->name);
    if (strv_count(names) < listing->len || map_get(test->ci_run.ctest, "--repeat"))
        bench_offer_rung(bench, test, RUNG_TARGET);
    g_autofree char *start = ctest_file_directory(bench->build->tree->directory, test->name);
    g_autofree char *directory = g_strdup(text_or(listed ? listed->directory : NULL, start));
    g_auto(GStrv) variables = NULL;
    if (!give_seed(bench, test, listed, &start, &variables, error))
        return false;

    g_autofree char *selection = selection_of(names);
    g_auto(GStrv) argv = command_of(bench, test, WORDS("-R", selection));
    TestCommand command = {.argv = argv,
                           .report_prefix = "",
                           .directory = start,
                           .writes_in = directory,
                           .variables = variables,
                           .observe = ctest_report_observe,
                           .observe_data = listing,
                           .join = joined_command,
                           .neighbour = neighbour_command,
                           .sign_of_running = "Test +#\\d+: .*(?:Passed|Failed|Exception|Timeout)"};
    /* A test's own TIMEOUT outranks ctest's option, but it must not outrank the user's. */
    if (overrides->timeout > 0)
        command.timeout = overrides->timeout * strv_count(names) + GRACE_SECONDS;
    bool stands_alone = listed && !listed->depends && !variables;
    if (stands_alone && lineup_take(lineup, test, &command))
        return true;
    if (!repeat_command(bench, test, &command, &repeats, observer, error))
        return false;
    return bench_visit_command(bench, observer, directory, listed ? listed->command : NULL, error);
}

static bool run_all_of_ci(const Bench *bench, const GPtrArray *tests, const GPtrArray *listing,
                          const Repeats *repeats, const Observer *observer, GError **error)
{
    const Test *first = tests->pdata[0];
    const char *directory = bench->build->tree->directory;
    g_autofree char *start = ctest_file_directory(directory, first->name);
    g_auto(GStrv) variables = NULL;
    if (!give_seed(bench, first, ctest_listing_find(listing, first->name), &start, &variables,
                   error))
        return false;
    g_auto(GStrv) options = NULL;
    add_options_of_ci(first, CHOOSING_OPTION "|^--(?:parallel|repeat|schedule-random)", &options);
    g_auto(GStrv) argv = command_of(bench, first, options);
    TestCommand command = {.argv = argv,
                           .report_prefix = "",
                           .directory = start,
                           .writes_in = directory,
                           .variables = variables,
                           .timeout = (double)bench_whole_run_limit(bench, first),
                           .runs_others = true,
                           .observe = ctest_report_observe,
                           .observe_data = listing};
    if (!repeat_command_for_all(bench, tests, &command, repeats, observer, error))
        return false;
    strv_replace(&argv, g_strdupv(WORDS("ctest", "-C", configuration_of(bench, first))));
    strv_extend(&argv, options);
    return bench_visit_command(bench, observer, directory, argv, error);
}

static bool ran_together(const Test *a, const Test *b)
{
    return strv_equal(a->ci_run.ctest, b->ci_run.ctest) && a->ci_run.seed == b->ci_run.seed &&
           (a->in_ci == IN_CI_UNSEEN) == (b->in_ci == IN_CI_UNSEEN);
}

static bool run_group(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                      const Observer *observer, GError **error)
{
    const Test *first = tests->pdata[0];
    g_autofree char *start = ctest_file_directory(bench->build->tree->directory, first->name);
    g_autoptr(GPtrArray) listing = list_tests_of_ci(bench, start, first);
    if (bench_rung(bench) == RUNG_TARGET)
        return run_all_of_ci(bench, tests, listing, repeats, observer, error);
    g_autoptr(Lineup) lineup = lineup_new(bench, tests, repeats, observer);
    ARRAY_EACH (Test, test, tests)
        if (!run_test(bench, test, listing, repeats, observer, lineup, error))
            return false;
    return lineup_run(lineup, error);
}

static bool run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    g_autoptr(GPtrArray) groups = tests_group(tests, ran_together);
    ARRAY_EACH (GPtrArray, group, groups)
        if (!run_group(bench, group, repeats, observer, error))
            return false;
    return true;
}

const RunnerMethods ctest_runner = {RUNNER_CTEST, ctest_file_add_targets, run,
                                    .may_have = ctest_file_may_declare};
