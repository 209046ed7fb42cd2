#include "failure/failure.h"

#include "base/pattern.h"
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

TestEnding ending_from_status(const char *status)
{
    if (!status)
        return (TestEnding){ENDING_UNKNOWN};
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
    return (TestEnding){ENDING_UNKNOWN};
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

const char *const runner_names[RUNNER_COUNT] = {
    [RUNNER_LIT] = "lit",     [RUNNER_GTEST] = "gtest",         [RUNNER_CTEST] = "ctest",
    [RUNNER_BUILD] = "build", [RUNNER_CONFIGURE] = "configure", [RUNNER_CATCH2] = "catch2",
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
    {FIELD(CiRun, ctest, FIELD_WORDS), .pattern = CTEST_OPTION,
     .expected = "an option that chooses or schedules ctest's tests"},
    {FIELD(CiRun, filter, FIELD_TEXT), .pattern = GTEST_FILTER, .expected = "a googletest filter"},
    {FIELD(CiRun, seed, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(CiRun, seconds, FIELD_COUNT), .zero_is_unknown = true},
    {0},
};
static const Schema ci_run_schema = {"ci_run", sizeof(CiRun), NULL, ci_run_fields, 0};

static const Field failure_fields[] = {
    {FIELD(Failure, test, FIELD_TEXT), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Failure, runner, FIELD_ENUM), FIELD_NAMES(runner_names)},
    {FIELD(Failure, suite, FIELD_TEXT)},
    {FIELD(Failure, kind, FIELD_ENUM), FIELD_NAMES(kind_names)},
    {FIELD(Failure, signature, FIELD_TEXT)},
    {FIELD(Failure, basis, FIELD_ENUM), FIELD_NAMES(basis_names)},
    {FIELD(Failure, complaint, FIELD_TEXT)},
    {FIELD(Failure, other_complaints, FIELD_WORDS)},
    {FIELD(Failure, last_words, FIELD_WORDS)},
    {FIELD(Failure, status, FIELD_TEXT)},
    {FIELD(Failure, ignored_status, FIELD_TEXT)},
    {FIELD(Failure, criterion, FIELD_ENUM), FIELD_NAMES(criterion_names)},
    {FIELD(Failure, progress, FIELD_WORDS)},
    {FIELD(Failure, command, FIELD_TEXT)},
    {FIELD(Failure, occurrence, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, run_line, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, passed_commands, FIELD_WORDS)},
    {FIELD(Failure, program, FIELD_TEXT), .pattern = "^\\w[\\w.+-]*$",
     .expected = "a file name without a directory"},
    {FIELD(Failure, test_case, FIELD_TEXT), .pattern = "^[\\w./?*]+$",
     .expected = "a googletest name, such as Suite.Case"},
    {FIELD(Failure, parameter, FIELD_TEXT)},
    {FIELD(Failure, shards, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, arguments, FIELD_WORDS)},
    {FIELD(Failure, directory, FIELD_TEXT), .pattern = PLACED_DIRECTORY,
     .expected = "{source} or {build}, or a directory below one"},
    {FIELD(Failure, timeout, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, doubt, FIELD_TEXT)},
    {FIELD(Failure, place, FIELD_TEXT)},
    {FIELD(Failure, message, FIELD_TEXT)},
    {FIELD(Failure, traits, FIELD_WORDS)},
    {FIELD(Failure, function, FIELD_TEXT)},
    {FIELD(Failure, template_arguments, FIELD_MAP)},
    {FIELD(Failure, exception_type, FIELD_TEXT)},
    {FIELD(Failure, mismatch, FIELD_TEXT)},
    {FIELD(Failure, traces, FIELD_WORDS)},
    {FIELD(Failure, remarks, FIELD_WORDS)},
    {FIELD(Failure, missing_file, FIELD_TEXT)},
    {FIELD(Failure, build_error, FIELD_TEXT)},
    {FIELD(Failure, input, FIELD_TEXT)},
    {FIELD(Failure, line, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Failure, ci_run, FIELD_OBJECT), .schema = &ci_run_schema},
    {FIELD(Failure, lack, FIELD_TEXT)},
    {FIELD(Failure, skips, FIELD_WORDS)},
    {FIELD(Failure, leaked, FIELD_WORDS)},
    {FIELD(Failure, balanced, FIELD_WORDS)},
    {FIELD(Failure, cases, FIELD_WORDS)},
    {FIELD(Failure, passed_cases, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, case_causes, FIELD_MAP)},
    {FIELD(Failure, case_parameters, FIELD_MAP)},
    {FIELD(Failure, in_ci, FIELD_ENUM), FIELD_NAMES(in_ci_names)},
    {FIELD(Failure, controls, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Failure, also, FIELD_WORDS)},
    {FIELD(Failure, former_signatures, FIELD_WORDS)},
    {FIELD(Failure, frames, FIELD_WORDS)},
    {FIELD(Failure, path, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Failure, failure, failure_fields, 0);

Failure *failure_create(Runner runner, const char *test, gint64 line)
{
    Failure *failure = failure_new();
    failure->runner = runner;
    if (test)
        failure->test = text_shorten(test, MOST_NAME_CHARS);
    failure->line = line;
    return failure;
}

bool failure_has(const Failure *failure, Trait trait)
{
    return strv_has(failure->traits, trait_names[trait]);
}

void failure_mark(Failure *failure, Trait trait)
{
    if (trait != TRAIT_NONE)
        strv_add_once(&failure->traits, trait_names[trait]);
}

TestEnding failure_ending(const Failure *failure)
{
    return ending_from_status(failure->status);
}

void failure_set_ending(Failure *failure, TestEnding ending)
{
    text_take(&failure->status, ending_status(ending));
}

bool failure_died(const Failure *failure)
{
    return failure_ending(failure).type == ENDING_SIGNAL;
}

bool failure_shows_progress(const Failure *failure)
{
    return failure->progress || failure_has(failure, TRAIT_QUIET);
}

void failure_set_timeout(Failure *failure, gint64 seconds)
{
    failure->kind = KIND_TIMEOUT;
    failure->timeout = seconds;
    failure_set_ending(failure, (TestEnding){ENDING_TIMEOUT});
}

void failure_add_complaint(Failure *failure, const char *signature)
{
    if (failure->complaint && strv_count(failure->other_complaints) < MOST_OTHER_COMPLAINTS)
        strv_add_once(&failure->other_complaints, failure->complaint);
    strv_remove(failure->other_complaints, signature);
    text_set(&failure->complaint, signature);
}

char *failure_path_of_place(const Failure *failure)
{
    return pattern_capture("^(.+):\\d+$", failure->place);
}

gint64 failure_line_of_place(const Failure *failure)
{
    Match match;
    if (!pattern_match(":(\\d{1,9})$", failure->place, &match))
        return 0;
    return match_number(&match, 1);
}

void failure_adopt_evidence(Failure *failure, const Failure *other)
{
    /* This shallow copy borrows from both, and schema_assign copies before it frees. */
    Failure merged = *other;
    merged.test = failure->test;
    merged.runner = failure->runner;
    merged.suite = failure->suite;
    merged.program = failure->program;
    merged.test_case = failure->test_case;
    merged.parameter = failure->parameter;
    merged.arguments = failure->arguments;
    merged.directory = failure->directory;
    merged.device = failure->device;
    merged.ci_run = failure->ci_run;
    merged.path = failure->path;
    merged.doubt = failure->doubt;
    merged.controls = failure->controls;
    merged.line = failure->line;
    merged.step = failure->step;
    merged.timeout = failure->timeout;
    merged.place = NULL;
    merged.run_line = 0;
    merged.also = NULL;
    schema_assign(&failure_schema, failure, &merged);
}

char *failure_status(const char *exit_code)
{
    return ending_status(ending_from_code(exit_code));
}

bool failure_is_signal(const char *status)
{
    return ending_from_status(status).type == ENDING_SIGNAL;
}

bool failure_breaks_build(const Failure *failure)
{
    return failure->kind == KIND_COMPILE || failure->kind == KIND_LINK ||
           failure->kind == KIND_CONFIGURE;
}

/* A missing tool ends with the same status, but is a fault of the machine. */
bool failure_lacks_binary(const Failure *failure)
{
    TestEnding ending = failure_ending(failure);
    return failure->kind == KIND_CHECK && ending.type == ENDING_EXIT &&
           ending.number == COMMAND_NOT_FOUND;
}

bool failure_names_file(const Failure *failure, const char *path)
{
    const char *name = text_basename(path);
    if (text_equal(text_basename(text_or(failure->missing_file, "")), name) ||
        text_has(failure->message, name) || text_has(failure->complaint, name))
        return true;
    STRV_EACH (line, failure->last_words)
        if (text_has(*line, name))
            return true;
    return false;
}

bool failure_answers_to(const Failure *failure, const char *name)
{
    if (!failure->test || !g_str_has_suffix(failure->test, name))
        return text_equal(name, failure->test_case);
    size_t start = strlen(failure->test) - strlen(name);
    return start == 0 || strchr("/ ", failure->test[start - 1]);
}

char *failure_summary(const Failure *failure)
{
    const char *kind = kind_names[failure->kind];
    if (failure->in_ci == IN_CI_PASSED && !kind)
        return g_strdup("passed");
    if (failure->in_ci == IN_CI_UNSEEN && !kind)
        return g_strdup("not in the log");
    if (failure->signature)
        return text_shorten(failure->signature, MOST_SUMMARY_CHARS);
    if (failure->kind == KIND_TIMEOUT && failure->timeout)
        return g_strdup_printf("timeout after %" G_GINT64_FORMAT " s", failure->timeout);
    if (!kind)
        return g_strdup("failed, cause not shown");
    if (failure->status && failure->kind != KIND_TIMEOUT)
        return g_strdup_printf("%s: %s", kind, failure->status);
    return g_strdup(kind);
}

char *failure_quote(const Failure *failure)
{
    if (!failure->signature || !failure->message)
        return failure_summary(failure);
    g_autofree char *brief = message_without_directories(failure->message, "");
    g_autofree char *line = pattern_replace("\\s+", brief, " ");
    g_autofree char *quote =
        g_strjoin(": ", text_or(kind_names[failure->kind], "failure"), line, NULL);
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
        char *cause = g_strdup(failure->signature);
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
