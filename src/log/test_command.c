/* Commands that run tests: what they set, and what of them a replay cannot repeat. */
#include "log/script.h"

#include "failure/command_key.h"

/* cirepro chooses the report itself, and the filter and the seed are kept apart. */
#define OWN_GTEST_OPTION                                                                           \
    "^--gtest_(?:filter|output|color|brief|print_time|also_run|shuffle|random_seed|fail_fast)"

/* A script's own variables are in lower case, and ctest's change only what it prints. */
static bool is_for_programs(const char *entry)
{
    return g_ascii_isupper(*entry) && !text_after(entry, "CTEST_");
}

static char *with_placeholders(const ScriptContext *context, const char *text)
{
    return placeholders_insert(log_trees(context->scanner->log), text);
}

/* Puts placeholders in a word whose value, which is its end, may be a relative one. CI's build
 * directory is often inside its checkout, and ours never is. */
static char *portable_value(const ScriptContext *context, const char *word, const char *value)
{
    g_autofree char *path = script_portable_path(context, value);
    bool is_one_path = strchr(value, '/') && !strpbrk(value, ":;,=");
    if (!is_one_path || !text_after(path, BUILD_PLACEHOLDER))
        return with_placeholders(context, word);
    return g_strdup_printf("%.*s%s", (int)(value - word), word, path);
}

static char *portable_argument(const ScriptContext *context, const char *word)
{
    return portable_value(context, word, *word == '-' ? entry_value(word) : word);
}

static void assign(const ScriptContext *context, TestStep *step, const char *entry)
{
    g_autofree char *portable = portable_value(context, entry, entry_value(entry));
    map_merge(&step->assigned, WORDS(portable));
}

/* Whether a script set the variable: this one, or an earlier one that exported it. */
static bool was_set_by_script(const ScriptContext *context, const char *entry)
{
    g_autofree char *name = entry_name(entry);
    return !strv_has(context->inherited, entry) || strv_has(context->scanner->log->exported, name);
}

static TestStep *step_start(const ScriptContext *context, const ShellCommand *command)
{
    TestStep *step = test_step_new();
    step->environment = g_strdupv(context->variables);
    step->lit = g_strdupv(context->scanner->suite_params);
    step->doubts = g_strdupv((GStrv)context->doubts);
    step->built = g_strdupv(context->scanner->log->built);
    schema_assign(&preparation_schema, &step->before, &context->scanner->log->prepared);
    step->time_limit = context->time_limit;
    if (context->confiner)
        strv_addf(&step->doubts, "CI ran it under %s, which is not replayed", context->confiner);
    if (command->reads_input)
        strv_add(&step->doubts, "CI redirected its input, which is not replayed");
    STRV_EACH (entry, context->variables)
        if (is_for_programs(*entry) && was_set_by_script(context, *entry))
            assign(context, step, *entry);
    STRV_EACH (entry, command->assignments) {
        assign(context, step, *entry);
        if (command->unresolved_assignment && !*entry_value(*entry))
            strv_addf(&step->doubts, "the log does not show the value in %s", *entry);
    }
    STRV_EACH (name, command->unknown_exports)
        if (is_for_programs(*name) && !map_get(context->variables, *name))
            strv_add(&step->unknown, *name);
    return step;
}

static void doubt_valgrind_under_lit(char *const *options, TestStep *step)
{
    if (strv_has(options, "--vg"))
        strv_add_once(&step->doubts, "CI's lit ran it under valgrind, which is not replayed");
}

/* lit splits them at spaces alone: `;` is part of a device list. */
void test_command_read_lit_options(const char *text, TestStep *step)
{
    g_auto(GStrv) options = NULL;
    if (g_shell_parse_argv(text_or(text, ""), NULL, &options, NULL))
        command_read_lit_params(options, &step->lit);
    doubt_valgrind_under_lit(options, step);
}

/* Owns the step. */
static void step_record(const ScriptContext *context, TestStep *step)
{
    test_command_read_lit_options(map_get(context->variables, "LIT_OPTS"), step);
    GPtrArray *steps = context->scanner->log->steps;
    if (steps->len < MOST_TEST_STEPS)
        g_ptr_array_add(steps, step);
    else
        test_step_free(step);
}

static void read_runner(const ScriptContext *context, const ShellCommand *command,
                        const char *program)
{
    if (pattern_match_any("^(?:-N$|--show-(?:only|suites|tests|used)|--version$|--help$)",
                          command->words))
        return;
    TestStep *step = step_start(context, command);
    if (text_after(program, "ctest"))
        ctest_command_read(command->words + 1, step);
    else
        command_read_lit_params(command->words, &step->lit);
    doubt_valgrind_under_lit(command->words, step);
    step_record(context, step);
}

static bool looks_like_test(char *const *words)
{
    bool has_gtest_option = false;
    STRV_EACH (word, words + 1)
        has_gtest_option |= text_after(*word, "--gtest_") != NULL;
    if (has_gtest_option)
        return pattern_match("/[^/.]+$", *words, NULL);
    return pattern_match("/[\\w-]*[Tt]est[\\w-]*$", *words, NULL);
}

/* A log hides a step's `working-directory`, but one that starts ../build/PROGRAM is beside the
 * build tree, as only the checkout is. */
static const char *likely_directory(const ScriptContext *context, const char *program)
{
    const char *checkout = context->scanner->log->checkout_directory;
    if (!checkout || !text_after(program, "../") ||
        !text_equal(context->directory, script_workspace(context->scanner)))
        return context->directory;
    return checkout;
}

static bool read_binary(const ScriptContext *as_logged, const ShellCommand *command)
{
    ScriptContext located = *as_logged;
    located.directory = likely_directory(as_logged, *command->words);
    const ScriptContext *context = &located;
    g_autofree char *binary = script_portable_path(context, *command->words);
    bool built = text_after(binary, BUILD_PLACEHOLDER);
    bool guessed = !looks_like_test(command->words);
    if (guessed && !(built && pattern_match("/[^/.]+$", *command->words, NULL)))
        return false;
    TestStep *step = step_start(context, command);
    step->sureness = guessed ? PERHAPS_TESTS : SURELY_TESTS;
    step->started_in = g_strdup(context->directory);
    step->program = g_strdup(text_basename(*command->words));
    STRV_EACH (word, command->words + 1) {
        const char *filter = text_after(*word, "--gtest_filter=");
        if (pattern_match(GTEST_FILTER, filter, NULL))
            text_set(&step->filter, filter);
        if (!pattern_match(OWN_GTEST_OPTION, *word, NULL))
            strv_take(&step->arguments, portable_argument(context, *word));
    }

    if (command->unresolved && step->arguments)
        strv_addf(&step->doubts, "the log does not show the value of %s", *command->unresolved);

    /* A log hides a step's `working-directory`. Ours holds if it puts the binary in the build. */
    g_autofree char *directory = with_placeholders(context, context->directory);
    if (built && pattern_match(PLACED_DIRECTORY, directory, NULL))
        step->directory = g_steal_pointer(&directory);
    step_record(context, step);
    return true;
}

/* Any target may run tests, whatever its name, and the step's output will show if it did. */
static const char *target_that_may_test(const BuildCommand *build)
{
    const char *last = NULL;
    STRV_EACH (target, build->targets)
        last = *target;
    if (pattern_match("^(?:all|install.*|deploy.*|clean|package.*)$", last, NULL))
        return NULL;
    return last;
}

void test_command_read_build(const ScriptContext *context, const ShellCommand *command,
                             const BuildCommand *build)
{
    const char *target = text_or(build->test_target, target_that_may_test(build));
    if (!build->test_target &&
        (context->scanner->reading->pasted || !(target || build->own_makefile)))
        return;
    TestStep *step = step_start(context, command);
    if (!build->test_target)
        step->sureness = HARDLY_TESTS;
    if (build->own_makefile)
        strv_add(&step->doubts, "CI ran it through a Makefile that CMake did not write");
    /* make exports the variables of its command line. */
    STRV_EACH (entry, build->variables) {
        map_merge(&step->environment, WORDS(*entry));
        assign(context, step, *entry);
    }

    /* CMake's own target only starts ctest, with the options in ARGS. */
    g_auto(GStrv) options = NULL;
    if (!strv_has(WORDS("test", "RUN_TESTS"), target))
        step->target = pattern_capture("(" SAFE_NAME ")", target);
    else if (g_shell_parse_argv(text_or(map_get(step->environment, "ARGS"), ""), NULL, &options,
                                NULL))
        ctest_command_read(options, step);
    step_record(context, step);
}

static void read_unknown_program(const ScriptContext *context, const ShellCommand *command,
                                 const char *program, Sureness sureness)
{
    TestStep *step = step_start(context, command);
    step->sureness = sureness;
    strv_addf(&step->doubts, "CI ran it through %s, which may set more than the log shows",
              program);
    step_record(context, step);
}

/* A script may run tests, and so may a function or a program that is handed a runner. */
static bool may_run_tests(char *const *words, const char *program)
{
    if (strchr(*words, '/') || pattern_match("\\.(?:sh|py)$", program, NULL))
        return true;
    STRV_EACH (word, words + 1)
        if (strv_has(WORDS("ctest", "llvm-lit"), *word))
            return true;
    return false;
}

/* These start no other program. A step made of them may still print an earlier step's output. */
static bool is_utility(const char *program)
{
    static const char utilities[] =
        "^(?:configure\\.py|cmake(?:\\.exe)?|git|echo|printf|which|type|command|cd|pushd|popd|set|"
        "unset|exit|true|false|test|source|ulimit|umask|shopt|trap|read|sleep|cat|head|tail|tee|"
        "g?awk|e?grep|sed|sort|uniq|cut|tr|wc|jq|ls|pwd|mkdir|rm|cp|mv|ln|touch|chmod|tar|unzip|"
        "wget|curl)$";
    return pattern_match(utilities, program, NULL) || !g_ascii_isalnum(*program);
}

bool test_command_read(const ScriptContext *context, const ShellCommand *command,
                       const char *program)
{
    if (pattern_match("^(?:ctest|(?:llvm-)?lit)(?:\\.exe|\\.py)?$", program, NULL)) {
        read_runner(context, command, program);
        return true;
    }
    if (read_binary(context, command))
        return looks_like_test(command->words);
    if (context->scanner->reading->pasted || is_utility(program))
        return false;
    if (may_run_tests(command->words, program))
        read_unknown_program(context, command, program, PERHAPS_TESTS);
    else if (strv_has(WORDS("for", "while", "until"), program))
        read_unknown_program(context, command, "a loop", HARDLY_TESTS);
    else if (g_ascii_islower(*program))
        read_unknown_program(context, command, program, HARDLY_TESTS);
    return false;
}

static bool run_alike(const TestStep *a, const TestStep *b)
{
    return strv_equal(a->assigned, b->assigned) && strv_equal(a->lit, b->lit) &&
           strv_equal(a->arguments, b->arguments) && strv_equal(a->doubts, b->doubts);
}

static Sureness sureness_of(const GPtrArray *steps, guint index)
{
    return ((const TestStep *)steps->pdata[index])->sureness;
}

/* Of commands that hardly run tests, only the last is kept. Not even that one is while an earlier
 * step's tests have yet to be heard of, since their output may have gone to a file. */
static void keep_surest(const Scanner *scanner, guint first)
{
    GPtrArray *steps = scanner->log->steps;
    Sureness best = first && !scanner->reading->testing ? PERHAPS_TESTS : HARDLY_TESTS;
    for (guint i = first; i < steps->len; i++)
        best = MIN(best, sureness_of(steps, i));
    for (guint i = steps->len; i-- > first;)
        if (sureness_of(steps, i) > best || (best == HARDLY_TESTS && i + 1 < steps->len))
            g_ptr_array_remove_index(steps, i);
}

void test_commands_end(Scanner *scanner, guint first)
{
    GPtrArray *steps = scanner->log->steps;
    keep_surest(scanner, first);
    strv_replace(&scanner->configurations, NULL);
    if (first >= steps->len)
        return;
    TestStep *last = steps->pdata[steps->len - 1];
    bool alike = true;
    bool one_program = true;
    text_set(&scanner->reading->program, last->program);
    for (guint i = first; i < steps->len; i++) {
        const TestStep *step = steps->pdata[i];
        alike &= run_alike(step, last);
        one_program &= text_equal(step->program, last->program);
        if (step->program && !text_equal(step->program, scanner->reading->program))
            text_set(&scanner->reading->program, NULL);
    }
    if (!alike)
        strv_add(&last->doubts,
                 "CI's step ran tests in several ways, and only the last is replayed");
    else if (!one_program)
        strv_add(&last->doubts, "CI's step ran other test programs too, which are not replayed");
    ctest_commands_end(scanner, first);
}

void test_commands_forget_guesses(Log *log)
{
    gint64 in_use = 0;
    ARRAY_EACH (Failure, failure, log->failures)
        in_use = MAX(in_use, failure->what.step);
    GPtrArray *steps = log->steps;
    while (steps->len > in_use && sureness_of(steps, steps->len - 1) != SURELY_TESTS)
        g_ptr_array_remove_index(steps, steps->len - 1);
}
