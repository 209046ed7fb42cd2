#include "failure/ending.h"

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
