#include "log/failure.h"

#include "base/text.h"

#include <signal.h>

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

static const Field failure_fields[] = {
    {FIELD(Failure, test, FIELD_TEXT), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Failure, runner, FIELD_ENUM), FIELD_NAMES(runner_names)},
    {FIELD(Failure, suite, FIELD_TEXT)},
    {FIELD(Failure, kind, FIELD_ENUM), FIELD_NAMES(kind_names)},
    {FIELD(Failure, signature, FIELD_TEXT)},
    {FIELD(Failure, complaint, FIELD_TEXT)},
    {FIELD(Failure, status, FIELD_TEXT)},
    {FIELD(Failure, command, FIELD_TEXT)},
    {FIELD(Failure, occurrence, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, program, FIELD_TEXT), .pattern = "^\\w[\\w.+-]*$",
     .expected = "a file name without a directory"},
    {FIELD(Failure, test_case, FIELD_TEXT), .pattern = "^[\\w./?*]+$",
     .expected = "a googletest name, such as Suite.Case"},
    {FIELD(Failure, arguments, FIELD_WORDS)},
    {FIELD(Failure, directory, FIELD_TEXT), .pattern = PLACED_DIRECTORY,
     .expected = "{source} or {build}, or a directory below one"},
    {FIELD(Failure, timeout, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, doubt, FIELD_TEXT)},
    {FIELD(Failure, place, FIELD_TEXT)},
    {FIELD(Failure, message, FIELD_TEXT)},
    {FIELD(Failure, line, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Failure, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Failure, also, FIELD_WORDS)},
    {FIELD(Failure, frames, FIELD_WORDS)},
    {FIELD(Failure, path, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Failure, failure, failure_fields, 0);

Failure *failure_create(Runner runner, const char *test, gint64 line)
{
    Failure *failure = failure_new();
    failure->runner = runner;
    failure->test = test ? text_shorten(test, 1000) : NULL;
    failure->line = line;
    return failure;
}

static int signal_of(guint64 code)
{
    switch (code & 0xFFFFFFFF) {
    case 0xC0000005: /* Windows: access violation */
    case 0xC00000FD: /* stack overflow */
        return SIGSEGV;
    case 0xC0000409: /* fail fast, which abort() uses */
        return SIGABRT;
    default:
        /* Python negates a signal, and a shell adds 128. */
        return -code < 32 ? (int)-code : code > 128 && code < 144 ? (int)code - 128 : 0;
    }
}

char *failure_status(const char *exit_code)
{
    int number = signal_of((guint64)g_ascii_strtoll(exit_code, NULL, 0));
    return number ? g_strconcat("SIG", sigabbrev_np(number), NULL)
                  : g_strconcat("exit ", exit_code, NULL);
}

bool failure_is_signal(const char *status)
{
    return status && (text_after(status, "SIG") || text_after(status, "exit 0xc"));
}

bool failure_breaks_build(const Failure *failure)
{
    return failure->kind == KIND_COMPILE || failure->kind == KIND_LINK ||
           failure->kind == KIND_CONFIGURE;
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
    if (failure->signature)
        return text_shorten(failure->signature, 200);
    if (failure->kind == KIND_TIMEOUT && failure->timeout)
        return g_strdup_printf("timeout after %" G_GINT64_FORMAT " s", failure->timeout);
    if (!kind)
        return g_strdup("failed, cause not shown");
    return failure->status && failure->kind != KIND_TIMEOUT
               ? g_strdup_printf("%s: %s", kind, failure->status)
               : g_strdup(kind);
}

GPtrArray *failures_group(const GPtrArray *failures)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (Failure, failure, failures) {
        char *cause = failure->signature ? g_strdup(failure->signature) : failure_summary(failure);
        GPtrArray *group = g_hash_table_lookup(by_cause, cause);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_cause, cause, group);
        g_ptr_array_add(group, failure);
    }
    return groups;
}
