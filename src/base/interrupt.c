#include "base/interrupt.h"

#include <poll.h>
#include <signal.h>

static volatile sig_atomic_t pending;
static bool held;
static int watched_fd = -1;

static void remember(G_GNUC_UNUSED int signal_number)
{
    pending = 1;
}

void interrupt_install(void)
{
    struct sigaction action = {.sa_handler = remember};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, SIGHUP is ignored already and stays so. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void interrupt_when_unread(int fd)
{
    watched_fd = fd;
}

bool interrupt_pending(void)
{
    struct pollfd reader = {.fd = watched_fd};
    if (watched_fd >= 0 && poll(&reader, 1, 0) > 0)
        pending = 1;
    return pending && !held;
}

void interrupt_hold(bool hold)
{
    held = hold;
}

bool interrupt_check(GError **error)
{
    if (interrupt_pending())
        return fail(error, ERROR_INTERRUPTED, "interrupted");
    return true;
}

bool interrupt_sleep(double seconds, GError **error)
{
    double end = clock_seconds() + seconds;
    while (!interrupt_pending() && clock_seconds() < end)
        poll(NULL, 0, 20);
    return interrupt_check(error);
}

double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
