#include "base/guardian.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 3.0
#define STOP_COMMAND_SECONDS 10.0
#define SWEEP_SECONDS 5.0 /* A process that is stuck in a driver can outlast SIGKILL. */

void guardian_exec(const Command *command)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (command->function) {
        int status = command->function(command->data);
        if (!output_flush())
            _exit(EXIT_FAILURE);
        _exit(status);
    }

    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    GStrv environment = g_strdupv((char **)command->environment);
    if (!environment)
        environment = g_get_environ();
    STRV_EACH (name,
               WORDS("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"))
        map_unset(&environment, *name);
    environ = environment;
    if (!command->directory || chdir(command->directory) == 0)
        execvp(command->argv[0], command->argv);
    output(stderr, "cannot run '%s': %s\n", command->argv[0], g_strerror(errno));
    _exit(127);
}

static pid_t launch(const Command *command)
{
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        guardian_exec(command);
    }
    if (child > 0)
        setpgid(child, child);
    return child;
}

/* Reaps whatever has ended, and returns true once that includes the child. */
static bool reap(pid_t child, int *status)
{
    int reported = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &reported, WNOHANG)) > 0;) {
        if (ended == child) {
            *status = reported;
            return true;
        }
    }
    return false;
}

static bool has_children(void)
{
    pid_t ended = 0;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

static void kill_children(void)
{
    g_auto(GStrv) entries = directory_list("/proc");
    STRV_EACH (entry, entries) {
        g_autofree char *path = path_join("/proc", *entry, "stat");
        g_autofree char *stat = NULL;
        if (!g_ascii_isdigit(**entry) || !g_file_get_contents(path, &stat, NULL, NULL))
            continue;
        const char *name_end = strrchr(stat, ')'); /* The state and the parent follow it. */
        if (name_end && strtol(name_end + 3, NULL, 10) == getpid())
            kill((pid_t)strtol(*entry, NULL, 10), SIGKILL);
    }
}

/* Each round's grandchildren become our children, until none is left. */
static void sweep(void)
{
    double end = clock_seconds() + SWEEP_SECONDS;
    while (has_children() && clock_seconds() < end) {
        kill_children();
        g_usleep(2000);
    }
}

static void stop(const Command *command, pid_t child, int *status)
{
    kill(-child, SIGTERM);
    double end = clock_seconds() + GRACE_SECONDS;
    while (!reap(child, status) && clock_seconds() < end)
        g_usleep(5000);
    if (!command->on_stop)
        return;

    int ignored = 0;
    pid_t helper =
        launch(&(Command){.argv = command->on_stop, .environment = command->environment});
    end = clock_seconds() + STOP_COMMAND_SECONDS;
    while (helper > 0 && !reap(helper, &ignored) && clock_seconds() < end)
        g_usleep(5000);
}

void guardian_main(const Command *command, pid_t parent, int report_fd)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);

    /* If cirepro died before the line above, no signal will come. */
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    pid_t child = launch(command);
    if (child < 0)
        _exit(EXIT_FAILURE);
    int status = SIGKILL;
    bool stopped = false;
    while (!stopped && !reap(child, &status))
        stopped = sigwaitinfo(&awaited, NULL) == SIGTERM;
    if (stopped)
        stop(command, child, &status);
    if (stopped || !command->spare_daemons)
        sweep();
    if (!file_write_all(report_fd, &status, sizeof status))
        _exit(EXIT_FAILURE);
    _exit(EXIT_SUCCESS);
}
