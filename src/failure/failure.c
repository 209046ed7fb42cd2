#include "failure/failure.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"

#include <signal.h>

#define CLASSIC_SIGNALS 32
#define SHELL_SIGNAL_BASE 128
#define LAST_SHELL_SIGNAL SIGTERM
#define WINDOWS_EXCEPTION_BASE 0xC0000000
#define WINDOWS_ACCESS_VIOLATION 0xC0000005
#define WINDOWS_STACK_OVERFLOW 0xC00000FD
#define WINDOWS_FAIL_FAST 0xC0000409 /* abort() uses it. */

/* The statuses of endings that have no number. */
static const char *const plain_statuses[] = {
    [ENDING_EXIT] = "failed",
    [ENDING_SIGNAL] = "SIG",
    [ENDING_TIMEOUT] = "timeout",
    [ENDING_NOT_RUN] = "not run",
};

TestEnding ending_from_code(const char *code)
{
    gint64 number = g_ascii_strtoll(code, NULL, 0);
    guint32 windows_code = (guint32)number;
    if (windows_code == WINDOWS_ACCESS_VIOLATION || windows_code == WINDOWS_STACK_OVERFLOW)
        return (TestEnding){ENDING_SIGNAL, SIGSEGV};
    if (windows_code == WINDOWS_FAIL_FAST)
        return (TestEnding){ENDING_SIGNAL, SIGABRT};
    if (windows_code >> 28 == WINDOWS_EXCEPTION_BASE >> 28)
        return (TestEnding){ENDING_SIGNAL, windows_code};
    /* Python negates a signal, and a shell adds 128. */
    if (number < 0 && number > -CLASSIC_SIGNALS)
        return (TestEnding){ENDING_SIGNAL, -number};
    if (number > SHELL_SIGNAL_BASE && number <= SHELL_SIGNAL_BASE + LAST_SHELL_SIGNAL)
        return (TestEnding){ENDING_SIGNAL, number - SHELL_SIGNAL_BASE};
    return (TestEnding){ENDING_EXIT, number};
}

TestEnding ending_of_process(int status)
{
    if (status < 0 && status > -CLASSIC_SIGNALS)
        return (TestEnding){ENDING_SIGNAL, -status};
    return (TestEnding){ENDING_EXIT, status};
}

char *ending_status(TestEnding ending)
{
    if (!ending.number)
        return g_strdup(plain_statuses[ending.type]);
    if (ending.type == ENDING_EXIT)
        return g_strdup_printf("exit %" G_GINT64_FORMAT, ending.number);
    if (ending.number >= WINDOWS_EXCEPTION_BASE)
        return g_strdup_printf("exit 0x%" G_GINT64_MODIFIER "x", ending.number);
    return g_strconcat("SIG", sigabbrev_np((int)ending.number), NULL);
}

bool endings_conflict(TestEnding a, TestEnding b)
{
    if (a.type == ENDING_UNKNOWN || b.type == ENDING_UNKNOWN)
        return false;
    if (a.type != b.type)
        return true;
    return a.number && b.number && a.number != b.number;
}

bool ending_is_imposed(TestEnding ending)
{
    if (ending.type != ENDING_SIGNAL)
        return false;
    return ending.number == SIGKILL || ending.number == SIGTERM || ending.number == SIGINT ||
           ending.number == SIGHUP || ending.number == SIGXCPU || ending.number == SIGXFSZ;
}

#define MOST_NAME_CHARS 1000
#define MOST_SUMMARY_CHARS 200
#define MOST_QUOTE_CHARS 300
#define MOST_OTHER_COMPLAINTS 8
#define COMMAND_NOT_FOUND 127

const char *const kind_names[KIND_COUNT] = {
    [KIND_ASSERTION] = "assertion", [KIND_CHECK] = "check",
    [KIND_CRASH] = "crash",         [KIND_EXCEPTION] = "exception",
    [KIND_TIMEOUT] = "timeout",     [KIND_LEAK] = "leak",
    [KIND_SANITIZER] = "sanitizer", [KIND_UNEXPECTED_PASS] = "unexpected-pass",
    [KIND_COMPILE] = "compile",     [KIND_LINK] = "link",
    [KIND_CONFIGURE] = "configure", [KIND_INFRASTRUCTURE] = "infrastructure",
};

const char *const runner_names[PHASE_CONFIGURE + 1] = {
    [RUNNER_LIT] = "lit",       [RUNNER_GTEST] = "gtest", [RUNNER_CTEST] = "ctest",
    [RUNNER_CATCH2] = "catch2", [PHASE_BUILD] = "build",  [PHASE_CONFIGURE] = "configure",
};

const RunnerFacts runner_facts[RUNNER_COUNT] = {
    [RUNNER_GTEST] = {"googletest", .is_binary = true,
                      .skip_lines = "^\\[ +SKIPPED +\\]|:\\d+: Skipped$"},
    [RUNNER_CATCH2] = {"Catch2", .is_binary = true, .doubts_arguments = true, .named_by_case = true,
                       .hides_dying_case = true},
};

const char *const basis_names[BASIS_COUNT] = {
    [BASIS_STATUS] = "status",       [BASIS_COMPLAINT] = "complaint", [BASIS_OUTPUT] = "output",
    [BASIS_CASES] = "cases",         [BASIS_REPORT] = "report",       [BASIS_SOURCE] = "source",
    [BASIS_FILECHECK] = "filecheck",
};

bool basis_quotes_source(Basis basis)
{
    return basis == BASIS_SOURCE || basis == BASIS_FILECHECK;
}

bool basis_is_firm(Basis basis)
{
    return basis == BASIS_REPORT || basis_quotes_source(basis);
}

static const char *const trait_names[TRAIT_COUNT] = {
    [TRAIT_BAD_FREE] = "bad-free",
    [TRAIT_LEAK_LAYER] = "leak-layer",
    [TRAIT_TYPE_ONLY] = "type-only",
    [TRAIT_FROM_RUNTIME] = "from-runtime",
    [TRAIT_AFTER_KERNEL] = "after-kernel",
    [TRAIT_KERNEL_COMPILER] = "kernel-compiler",
    [TRAIT_DEVICE_QUERY] = "device-query",
    [TRAIT_PROGRAM_FAILED] = "program-failed",
    [TRAIT_QUIET] = "quiet",
    [TRAIT_BRIEF] = "brief",
};

static const char *const criterion_names[CRITERION_COUNT] = {
    [CRITERION_EXIT_CODE] = "exit-code",
    [CRITERION_FORBIDDEN_OUTPUT] = "forbidden-output",
    [CRITERION_MISSING_OUTPUT] = "missing-output",
    [CRITERION_WILL_FAIL] = "will-fail",
};

static const char *const in_ci_names[] = {[IN_CI_PASSED] = "passed", [IN_CI_UNSEEN] = "unseen"};

static const Field ci_run_fields[] = {
    {FIELD(CiRun, target, FIELD_TEXT), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(CiRun, built, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(CiRun, ctest, FIELD_WORDS), .pattern = CTEST_OPTION,
     .expected = "an option that chooses or schedules ctest's tests"},
    {FIELD(CiRun, filter, FIELD_TEXT), .pattern = GTEST_FILTER, .expected = "a googletest filter"},
    {FIELD(CiRun, seed, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(CiRun, seconds, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(CiRun, step, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(CiRun, passes, FIELD_COUNT), .zero_is_unknown = true},
    {0},
};
static const Schema ci_run_schema = {"ci_run", sizeof(CiRun), NULL, ci_run_fields, 0};

#define SAVED_AS(key, member, field_type)                                                          \
    .name = (key), .type = (field_type),                                                           \
    .offset =                                                                                      \
        offsetof(Failure, member) + ZERO_IF(FIELD_FITS(((Failure *)NULL)->member, field_type))
#define OF_TEST(member, field_type) SAVED_AS(#member, what.member, field_type)
#define OF_FAULT(member, field_type) SAVED_AS(#member, fault.member, field_type)

static const Field failure_fields[] = {
    {SAVED_AS("test", what.name, FIELD_TEXT), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {SAVED_AS("runner", what.runner_or_phase, FIELD_ENUM), FIELD_NAMES(runner_names)},
    {OF_TEST(suite, FIELD_TEXT)},
    {OF_FAULT(kind, FIELD_ENUM), FIELD_NAMES(kind_names)},
    {OF_FAULT(signature, FIELD_TEXT)},
    {OF_FAULT(basis, FIELD_ENUM), FIELD_NAMES(basis_names)},
    {OF_FAULT(complaint, FIELD_TEXT)},
    {OF_FAULT(other_complaints, FIELD_WORDS)},
    {OF_FAULT(last_words, FIELD_WORDS)},
    {OF_FAULT(status, FIELD_TEXT)},
    {OF_FAULT(ignored_status, FIELD_TEXT)},
    {OF_FAULT(criterion, FIELD_ENUM), FIELD_NAMES(criterion_names)},
    {OF_FAULT(progress, FIELD_WORDS)},
    {OF_FAULT(command, FIELD_TEXT)},
    {OF_FAULT(occurrence, FIELD_COUNT), .zero_is_unknown = true},
    {OF_FAULT(run_line, FIELD_COUNT), .zero_is_unknown = true},
    {OF_FAULT(passed_commands, FIELD_WORDS)},
    {OF_TEST(program, FIELD_TEXT), .pattern = "^\\w[\\w.+-]*$",
     .expected = "a file name without a directory"},
    {OF_TEST(test_case, FIELD_TEXT), .pattern = "^[\\w./?*]+$",
     .expected = "a googletest name, such as Suite.Case"},
    {OF_TEST(parameter, FIELD_TEXT)},
    {OF_TEST(shards, FIELD_COUNT), .zero_is_unknown = true},
    {OF_TEST(arguments, FIELD_WORDS)},
    {OF_TEST(directory, FIELD_TEXT), .pattern = PLACED_DIRECTORY,
     .expected = "{source} or {build}, or a directory below one"},
    {OF_TEST(timeout, FIELD_COUNT), .zero_is_unknown = true},
    {OF_TEST(doubt, FIELD_TEXT)},
    {OF_FAULT(place, FIELD_TEXT)},
    {OF_FAULT(message, FIELD_TEXT)},
    {OF_FAULT(traits, FIELD_WORDS)},
    {OF_FAULT(function, FIELD_TEXT)},
    {OF_FAULT(template_arguments, FIELD_MAP)},
    {OF_FAULT(exception_type, FIELD_TEXT)},
    {OF_FAULT(mismatch, FIELD_TEXT)},
    {OF_FAULT(traces, FIELD_WORDS)},
    {OF_FAULT(remarks, FIELD_WORDS)},
    {OF_FAULT(missing_file, FIELD_TEXT)},
    {OF_FAULT(build_error, FIELD_TEXT)},
    {OF_FAULT(input, FIELD_TEXT)},
    {OF_FAULT(line, FIELD_COUNT), .zero_is_unknown = true},
    {OF_TEST(device, FIELD_OBJECT), .schema = &device_schema},
    {OF_TEST(ci_run, FIELD_OBJECT), .schema = &ci_run_schema},
    {OF_FAULT(lack, FIELD_TEXT)},
    {OF_FAULT(skips, FIELD_WORDS)},
    {OF_FAULT(leaked, FIELD_WORDS)},
    {OF_FAULT(balanced, FIELD_WORDS)},
    {OF_FAULT(cases, FIELD_WORDS)},
    {OF_FAULT(passed_cases, FIELD_COUNT), .zero_is_unknown = true},
    {OF_FAULT(case_causes, FIELD_MAP)},
    {OF_FAULT(case_parameters, FIELD_MAP)},
    {OF_TEST(in_ci, FIELD_ENUM), FIELD_NAMES(in_ci_names)},
    {OF_TEST(controls, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {OF_FAULT(also, FIELD_WORDS)},
    {OF_FAULT(former_signatures, FIELD_WORDS)},
    {OF_FAULT(frames, FIELD_WORDS)},
    {OF_TEST(path, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Failure, failure, failure_fields, 0);
SCHEMA_DEFINE(Test, test, failure_fields, 0); /* A Failure starts with its Test. */

Test *test_beside(const Test *test, const char *name)
{
    Test *beside = test_copy(test);
    text_set(&beside->name, name);
    strv_replace(&beside->controls, NULL);
    beside->shards = 0;
    beside->in_ci = IN_CI_FAILED;
    /* Beside a test that is one case is another case, and beside one that wraps a case is not. */
    if (test_id(name).under_lit)
        text_take(&beside->test_case, test_id_case(test_id(name)));
    else if (test->test_case)
        text_set(&beside->test_case, name);
    return beside;
}

Phase test_phase(const Test *test)
{
    return test->runner_or_phase < RUNNER_COUNT ? PHASE_TEST : test->runner_or_phase;
}

Runner test_runner(const Test *test)
{
    if (test_phase(test) != PHASE_TEST)
        return RUNNER_UNKNOWN;
    return test->suite_runner ? test->suite_runner : test->runner_or_phase;
}

void test_set_runner(Test *test, Runner runner)
{
    test->runner_or_phase = runner;
}

void test_set_phase(Test *test, Phase phase)
{
    test->runner_or_phase = phase;
}

bool test_answers_to(const Test *test, const char *name)
{
    if (!test->name || !g_str_has_suffix(test->name, name))
        return text_equal(name, test->test_case);
    size_t start = strlen(test->name) - strlen(name);
    return start == 0 || strchr("/ ", test->name[start - 1]);
}

void fault_clear(Fault *fault)
{
    failure_free(g_memdup2(&(Failure){.fault = *fault}, sizeof(Failure)));
}

bool fault_has(const Fault *fault, Trait trait)
{
    return strv_has(fault->traits, trait_names[trait]);
}

void fault_mark(Fault *fault, Trait trait)
{
    if (trait != TRAIT_NONE)
        strv_add_once(&fault->traits, trait_names[trait]);
}

TestEnding fault_ending(const Fault *fault)
{
    const char *status = fault->status;
    if (!status)
        return NO_ENDING;
    for (EndingType type = ENDING_EXIT; type <= ENDING_NOT_RUN; type++)
        if (text_equal(status, plain_statuses[type]))
            return (TestEnding){type};
    const char *code = text_after(status, "exit ");
    if (code)
        return ending_from_code(code);
    const char *name = text_after(status, "SIG");
    for (int number = 1; name && number < CLASSIC_SIGNALS; number++)
        if (text_equal(name, sigabbrev_np(number)))
            return (TestEnding){ENDING_SIGNAL, number};
    return NO_ENDING;
}

void fault_set_ending(Fault *fault, TestEnding ending)
{
    text_take(&fault->status, ending_status(ending));
}

bool fault_died(const Fault *fault)
{
    return fault_ending(fault).type == ENDING_SIGNAL;
}

bool fault_shows_progress(const Fault *fault)
{
    return fault->progress || fault_has(fault, TRAIT_QUIET);
}

void fault_set_message(Fault *fault, const char *text)
{
    text_take(&fault->message, text_shorten(text, LIMIT_MESSAGE_CHARS));
}

bool fault_has_whole_message(const Fault *fault)
{
    return fault->message && !g_str_has_suffix(fault->message, "...") &&
           !text_has(fault->message, ELISION);
}

void fault_add_complaint(Fault *fault, const char *signature)
{
    if (fault->complaint && strv_count(fault->other_complaints) < MOST_OTHER_COMPLAINTS)
        strv_add_once(&fault->other_complaints, fault->complaint);
    strv_remove(fault->other_complaints, signature);
    text_set(&fault->complaint, signature);
}

char *fault_file(const Fault *fault)
{
    return pattern_capture("^(.+):\\d+$", fault->place);
}

gint64 fault_line_in_file(const Fault *fault)
{
    Match match;
    if (!pattern_match(":(\\d{1,9})$", fault->place, &match))
        return 0;
    return match_number(&match, 1);
}

bool fault_breaks_build(const Fault *fault)
{
    return fault->kind == KIND_COMPILE || fault->kind == KIND_LINK || fault->kind == KIND_CONFIGURE;
}

/* A missing tool ends with the same status, but is a fault of the machine. */
bool fault_lacks_binary(const Fault *fault)
{
    TestEnding ending = fault_ending(fault);
    return fault->kind == KIND_CHECK && ending.type == ENDING_EXIT &&
           ending.number == COMMAND_NOT_FOUND;
}

bool fault_names_file(const Fault *fault, const char *path)
{
    const char *name = text_basename(path);
    if (text_equal(text_basename(text_or(fault->missing_file, "")), name) ||
        text_has(fault->message, name) || text_has(fault->complaint, name))
        return true;
    STRV_EACH (line, fault->last_words)
        if (text_has(*line, name))
            return true;
    return false;
}

Failure *failure_create(Runner runner, const char *name, gint64 line)
{
    Failure *failure = failure_new();
    test_set_runner(&failure->what, runner);
    if (name)
        failure->what.name = text_shorten(name, MOST_NAME_CHARS);
    failure->fault.line = line;
    return failure;
}

Failure *failure_beside(const Test *test, const char *name)
{
    g_autofree Test *beside = test_beside(test, name);
    return g_memdup2(&(Failure){.what = *beside}, sizeof(Failure));
}

void failure_set_timeout(Failure *failure, gint64 seconds)
{
    failure->fault.kind = KIND_TIMEOUT;
    failure->what.timeout = seconds;
    fault_set_ending(&failure->fault, (TestEnding){ENDING_TIMEOUT});
}

void failure_adopt_evidence(Failure *failure, const Failure *other)
{
    /* The shallow copy borrows from both, and schema_assign copies before it frees. */
    Failure merged = {.what = failure->what, .fault = other->fault};
    merged.what.in_ci = other->what.in_ci;
    merged.what.shards = other->what.shards;
    merged.fault.line = failure->fault.line;
    merged.fault.place = NULL;
    merged.fault.run_line = 0;
    merged.fault.also = NULL;
    schema_assign(&failure_schema, failure, &merged);
}

char *failure_summary(const Failure *failure)
{
    const char *kind = kind_names[failure->fault.kind];
    if (failure->what.in_ci == IN_CI_PASSED && !kind)
        return g_strdup("passed");
    if (failure->what.in_ci == IN_CI_UNSEEN && !kind)
        return g_strdup("not in the log");
    if (failure->fault.signature)
        return text_shorten(failure->fault.signature, MOST_SUMMARY_CHARS);
    if (failure->fault.kind == KIND_TIMEOUT && failure->what.timeout)
        return g_strdup_printf("timeout after %" G_GINT64_FORMAT " s", failure->what.timeout);
    if (!kind)
        return g_strdup("failed, cause not shown");
    if (failure->fault.status && failure->fault.kind != KIND_TIMEOUT)
        return g_strdup_printf("%s: %s", kind, failure->fault.status);
    return g_strdup(kind);
}

char *failure_quote(const Failure *failure)
{
    if (!failure->fault.signature || !failure->fault.message)
        return failure_summary(failure);
    g_autofree char *brief = message_without_directories(failure->fault.message, "");
    g_autofree char *line = pattern_replace("\\s+", brief, " ");
    g_autofree char *quote =
        g_strjoin(": ", text_or(kind_names[failure->fault.kind], "failure"), line, NULL);
    return text_shorten(quote, MOST_QUOTE_CHARS);
}

char *message_without_directories(const char *message, const char *replacement)
{
    /* A slash that follows a word, as in a test's name, starts no path, and nor does a URL's. */
    return pattern_replace(
        "(?:(?<![\\w/\\\\.)\\]])|(?<=-[IL]))(?!(?<=:)//)(?:[A-Za-z]:|\\.{1,2})?(?:[/\\\\]+[\\w.+-]+){2,}[/\\\\]",
        message, replacement);
}

GPtrArray *failures_group(const GPtrArray *failures)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (Failure, failure, failures) {
        char *cause = g_strdup(failure->fault.signature);
        if (!cause)
            cause = failure_summary(failure);
        GPtrArray *group = g_hash_table_lookup(by_cause, cause);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
        }
        g_hash_table_insert(by_cause, cause, group);
        g_ptr_array_add(group, failure);
    }
    return groups;
}
