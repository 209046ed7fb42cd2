#include "base/guardian.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/landlock.h"
#include "base/output.h"
#include "base/refusals.h"
#include "base/sandbox.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 3.0
#define STOP_COMMAND_SECONDS 10.0
#define SWEEP_SECONDS 5.0 /* A process that is stuck in a driver can outlast SIGKILL. */

/* bubblewrap starts outside the sandbox, so it must not obey a command's LD_LIBRARY_PATH. The
 * command's variables pass through it, and through the relay, under this prefix. */
#define RELAYED "CIREPRO_RELAYED_"
enum { RELAY_STATUS_FD, RELAY_NETWORK, RELAY_DIRECTORY, RELAY_COMMAND };

/* of this guardian's command, if they are watched */
static Refusals *refusals;

static void record_status(int status_fd, int status)
{
    if (pwrite(status_fd, &status, sizeof status, 0) != sizeof status)
        _exit(EXIT_FAILURE);
}

_Noreturn static void give_up_sandbox(const char *name, int status_fd)
{
    output(stderr, "cannot start %s: %s\n", name, g_strerror(errno));
    record_status(status_fd, GUARDIAN_NO_SANDBOX);
    _exit(EXIT_FAILURE);
}

_Noreturn static void become_bubblewrap(const Command *command, char *const *environment,
                                        int status_fd)
{
    GStrv argv = bubblewrap_wrapper(command->sandbox);
    strv_take(&argv, program_path());
    strv_add(&argv, GUARDIAN_RELAY);
    strv_addf(&argv, "%d", status_fd);
    strv_add(&argv, command->sandbox->offline ? "offline" : "online");
    strv_add(&argv, text_or(command->directory, "/"));
    strv_extend(&argv, command->argv);

    GStrv variables = NULL;
    map_set(&variables, "LD_LIBRARY_PATH", text_or(g_getenv("LD_LIBRARY_PATH"), ""));
    STRV_EACH (entry, environment)
        strv_addf(&variables, RELAYED "%s", *entry);

    /* bubblewrap must outlive the signal, or the command would get no time to obey it. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    record_status(status_fd, GUARDIAN_NO_SANDBOX);
    fcntl(status_fd, F_SETFD, 0);
    execvpe(argv[0], argv, variables);
    give_up_sandbox(argv[0], status_fd);
}

/* Under bubblewrap, this does not return. */
static void enter_sandbox(const Command *command, char *const *environment, int status_fd)
{
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (command->sandbox->kind == SANDBOX_BUBBLEWRAP)
        become_bubblewrap(command, environment, status_fd);
    if (chdir("/") != 0 || !landlock_enter(command->sandbox, refusals != NULL))
        give_up_sandbox("Landlock", status_fd);
}

void guardian_exec(const Command *command, int status_fd)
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
    if (command->sandbox)
        enter_sandbox(command, environment, status_fd);
    environ = environment;
    if (!command->directory || chdir(command->directory) == 0)
        execvp(command->argv[0], command->argv);
    output(stderr, "cannot run '%s': %s\n", command->argv[0], g_strerror(errno));
    _exit(127);
}

void guardian_relay(char *const *arguments)
{
    if (strv_count(arguments) <= RELAY_COMMAND)
        _exit(EXIT_FAILURE);
    int status_fd = (int)strtol(arguments[RELAY_STATUS_FD], NULL, 10);
    fcntl(status_fd, F_SETFD, FD_CLOEXEC);
    if (!landlock_seal_namespaces(text_equal(arguments[RELAY_NETWORK], "offline")))
        give_up_sandbox("seccomp", status_fd);
    GStrv environment = g_new0(char *, 1);
    STRV_EACH (entry, environ)
        if (text_after(*entry, RELAYED))
            strv_add(&environment, text_after(*entry, RELAYED));

    /* A shell's job control needs a process group that has a number in the sandbox. */
    if (tcgetpgrp(STDIN_FILENO) >= 0) {
        setpgid(0, 0);
        guardian_take_terminal();
    }
    pid_t child = fork();
    if (child < 0)
        give_up_sandbox("the command", status_fd);
    if (child == 0)
        guardian_exec(&(Command){.argv = arguments + RELAY_COMMAND,
                                 .environment = environment,
                                 .directory = arguments[RELAY_DIRECTORY]},
                      -1);
    int status = SIGKILL;
    record_status(status_fd, status);
    /* As process 1, the relay adopts the orphans, and they die with it. */
    for (pid_t ended = 0; ended != child && ended >= 0;)
        ended = wait(&status);
    record_status(status_fd, status);
    _exit(EXIT_SUCCESS);
}

void guardian_take_terminal(void)
{
    void (*before)(int) = signal(SIGTTOU, SIG_IGN);
    tcsetpgrp(STDIN_FILENO, getpgrp());
    signal(SIGTTOU, before);
}

int guardian_true_status(int status_fd, int status)
{
    int recorded = 0;
    return pread(status_fd, &recorded, sizeof recorded, 0) == sizeof recorded ? recorded : status;
}

static pid_t launch(const Command *command, int status_fd)
{
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        guardian_exec(command, status_fd);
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

/* Returns the fields of a process's stat that follow its id, or NULL. */
enum { STAT_NAME, STAT_PARENT = 2, STAT_SESSION = 4, STAT_RESIDENT_PAGES = 22 };
static GStrv read_stat(const char *id)
{
    g_autofree char *path = path_join("/proc", id, "stat");
    g_autofree char *stat = NULL;
    if (!g_ascii_isdigit(*id) || !g_file_get_contents(path, &stat, NULL, NULL))
        return NULL;
    const char *name = strchr(stat, '(');
    const char *name_end = strrchr(stat, ')');
    if (!name || !name_end)
        return NULL;
    GStrv fields = g_strsplit(name_end, " ", -1);
    text_take(&fields[STAT_NAME], g_strndup(name + 1, (gsize)(name_end - name - 1)));
    return fields;
}

static void kill_children(void)
{
    g_auto(GStrv) entries = directory_list("/proc");
    STRV_EACH (entry, entries) {
        g_auto(GStrv) stat = read_stat(*entry);
        if (stat && strtol(stat[STAT_PARENT], NULL, 10) == getpid())
            kill((pid_t)strtol(*entry, NULL, 10), SIGKILL);
    }
}

gint64 guardian_most_memory(pid_t guardian, char *const *programs)
{
    long pages = 0;
    g_auto(GStrv) entries = directory_list("/proc");
    STRV_EACH (entry, entries) {
        g_auto(GStrv) stat = read_stat(*entry);
        if (stat && strv_has(programs, stat[STAT_NAME]) &&
            strtol(stat[STAT_SESSION], NULL, 10) == guardian)
            pages = MAX(pages, strtol(stat[STAT_RESIDENT_PAGES], NULL, 10));
    }
    return pages * sysconf(_SC_PAGESIZE);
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
        launch(&(Command){.argv = command->on_stop, .environment = command->environment}, -1);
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
    int status_fd = memfd_create("status", MFD_CLOEXEC);
    if (command->refusals_path)
        refusals = refusals_prepare(command->sandbox, command->refusals_path);
    pid_t child = launch(command, status_fd);
    if (child < 0)
        _exit(EXIT_FAILURE);
    if (refusals)
        refusals_watch(refusals);
    int status = SIGKILL;
    bool stopped = false;
    while (!stopped && !reap(child, &status))
        stopped = sigwaitinfo(&awaited, NULL) == SIGTERM;
    if (stopped)
        stop(command, child, &status);
    if (stopped || !command->spare_daemons)
        sweep();
    status = guardian_true_status(status_fd, status);
    if (!file_write_all(report_fd, &status, sizeof status))
        _exit(EXIT_FAILURE);
    _exit(EXIT_SUCCESS);
}
