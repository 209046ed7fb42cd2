#include "base/process.h"

#include "base/files.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WEIGHING_SECONDS 0.5

enum { PIPE_OUT, PIPE_ERRORS, PIPE_REPORT, PIPE_COUNT };

typedef struct Plumbing {
    pid_t guardian; /* 0 once it has been reaped */
    int pipes[PIPE_COUNT];
    int log;
    char *log_path;
    gint64 logged;
    double started, timeout;
    bool lacked_sandbox;
    GStrv hoarders;
    double weighed; /* Their memory was last looked at so many seconds after the start. */
    void (*on_output)(const char *latest, void *data);
} Plumbing;

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int decode(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return -WTERMSIG(wait_status);
    return WEXITSTATUS(wait_status);
}

static int reap(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

char *process_find_program(const char *name, char *const *environment)
{
    const char *search = g_getenv("PATH");
    if (environment)
        search = map_get(environment, "PATH");
    g_auto(GStrv) directories = g_strsplit(text_or(search, "/usr/bin:/bin"), ":", -1);
    STRV_EACH (directory, directories) {
        g_autofree char *path = g_strdup(name);
        if (!strchr(name, '/'))
            text_take(&path, path_join(*directory, name));
        if (access(path, X_OK) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

/* A file in memory cannot block as a pipe would. */
static int open_input(const Command *command)
{
    if (!command->input)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0)
        return fd;
    gsize length = command->input_length;
    if (length == 0)
        length = strlen(command->input);
    if (!file_write_all(fd, command->input, length) || lseek(fd, 0, SEEK_SET) != 0)
        close_fd(&fd);
    return fd;
}

/* Our ends of the pipes go into the plumbing, and the guardian's into ends. */
static bool open_pipes(Plumbing *plumbing, int ends[PIPE_COUNT])
{
    for (int i = 0; i < PIPE_COUNT; i++) {
        int pair[2] = {-1, -1};
        if (pipe2(pair, O_CLOEXEC) != 0)
            return false;
        plumbing->pipes[i] = pair[0];
        ends[i] = pair[1];
        if (fcntl(pair[0], F_SETFL, O_NONBLOCK) != 0)
            return false;
    }
    return true;
}

static pid_t start_guardian(const Command *command, Plumbing *plumbing, int input,
                            int ends[PIPE_COUNT])
{
    if (input < 0 || !open_pipes(plumbing, ends))
        return -1;
    output_flush();
    pid_t parent = getpid();
    pid_t guardian = fork();
    if (guardian != 0)
        return guardian;

    dup2(input, STDIN_FILENO);
    dup2(ends[PIPE_OUT], STDOUT_FILENO);
    if (command->merge_errors)
        dup2(ends[PIPE_OUT], STDERR_FILENO);
    else
        dup2(ends[PIPE_ERRORS], STDERR_FILENO);
    for (int i = 0; i < PIPE_COUNT; i++)
        close(plumbing->pipes[i]);
    guardian_main(command, parent, ends[PIPE_REPORT]);
}

static bool fork_guardian(const Command *command, Plumbing *plumbing, GError **error)
{
    int input = open_input(command);
    int ends[PIPE_COUNT] = {-1, -1, -1};
    pid_t guardian = start_guardian(command, plumbing, input, ends);
    if (guardian < 0)
        fail_errno(error, "cannot start a process");
    plumbing->guardian = MAX(guardian, 0);
    close_fd(&input);
    for (int i = 0; i < PIPE_COUNT; i++)
        close_fd(&ends[i]);
    return guardian > 0;
}

Process *process_start(const Command *command, GError **error)
{
    g_autoptr(Process) process = g_new(Process, 1);
    Plumbing *plumbing = g_new(Plumbing, 1);
    *process = (Process){.out = g_string_new(NULL),
                         .errors = g_string_new(NULL),
                         .data = command->data,
                         .plumbing = plumbing};
    *plumbing = (Plumbing){.pipes = {-1, -1, -1},
                           .log = -1,
                           .log_path = g_strdup(command->log_path),
                           .started = clock_seconds(),
                           .timeout = command->timeout,
                           .hoarders = g_strdupv((char **)command->hoarders),
                           .on_output = command->on_output};
    if (command->log_path) {
        plumbing->log = open(command->log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (plumbing->log < 0) {
            fail_errno(error, "cannot write '%s'", command->log_path);
            return NULL;
        }
    }
    if (!interrupt_check(error) || !fork_guardian(command, plumbing, error))
        return NULL;
    return g_steal_pointer(&process);
}

static bool keep(Process *process, GString *capture, const char *bytes, ssize_t length,
                 GError **error)
{
    Plumbing *plumbing = process->plumbing;
    if (capture->len >= LIMIT_CAPTURE_BYTES) {
        g_string_erase(capture, 0, LIMIT_CAPTURE_BYTES / 2);
        process->overflowed = true;
    }
    g_string_append_len(capture, bytes, length);
    if (plumbing->log < 0)
        return true;
    plumbing->logged += length;
    if (plumbing->logged > LIMIT_STEP_LOG_BYTES)
        return fail(error, ERROR_UNANSWERED, "the output in '%s' passed the limit of %lld GiB",
                    plumbing->log_path, LIMIT_STEP_LOG_BYTES / GIB);
    if (!file_write_all(plumbing->log, bytes, (size_t)length))
        return fail_errno(error, "cannot write '%s'", plumbing->log_path);
    return true;
}

/* Reads what waits in the output pipes. One read can empty a pipe, so a flood cannot hold us. */
static bool collect(Process *process, GError **error)
{
    Plumbing *plumbing = process->plumbing;
    GString *captures[] = {[PIPE_OUT] = process->out, [PIPE_ERRORS] = process->errors};
    char chunk[64 * KIB + 1];
    for (int i = PIPE_OUT; i <= PIPE_ERRORS; i++) {
        ssize_t count = -1;
        if (plumbing->pipes[i] >= 0)
            count = read(plumbing->pipes[i], chunk, sizeof chunk - 1);
        if (count == 0)
            close_fd(&plumbing->pipes[i]);
        chunk[MAX(count, 0)] = '\0';
        if (count > 0 && !keep(process, captures[i], chunk, count, error))
            return false;
        if (plumbing->on_output)
            plumbing->on_output(chunk, process->data);
    }
    return true;
}

/* Enforces the deadline, and takes the guardian's report when there is one. */
static bool has_ended(Process *process)
{
    Plumbing *plumbing = process->plumbing;
    process->seconds = clock_seconds() - plumbing->started;
    int status = SIGKILL;
    if (read(plumbing->pipes[PIPE_REPORT], &status, sizeof status) >= 0) {
        plumbing->lacked_sandbox = status == GUARDIAN_NO_SANDBOX && !process->timed_out;
        process->status = decode(status == GUARDIAN_NO_SANDBOX ? SIGKILL : status);
        reap(plumbing->guardian);
        plumbing->guardian = 0;
        return true;
    }
    if (plumbing->timeout > 0 && process->seconds > plumbing->timeout && !process->timed_out) {
        process->timed_out = true;
        kill(plumbing->guardian, SIGTERM);
    }
    return false;
}

static void await_activity(const GPtrArray *running)
{
    g_autoptr(GArray) watched = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    ARRAY_EACH (Process, process, running) {
        for (int i = 0; i < PIPE_COUNT; i++) {
            struct pollfd one = {.fd = process->plumbing->pipes[i], .events = POLLIN};
            g_array_append_val(watched, one);
        }
    }
    poll((struct pollfd *)(void *)watched->data, watched->len, 100);
}

/* Such a command never ran, so its end must not pass for a test's. */
static bool check_sandbox(const Process *process, GError **error)
{
    if (!process->plumbing->lacked_sandbox)
        return true;
    const GString *said = process->errors->len ? process->errors : process->out;
    g_autofree char *complaint = text_last_lines(said->str, 1);
    return fail(error, ERROR_UNANSWERED, "the sandbox did not start: %s", complaint);
}

static bool check_hoarders(const Process *process, GError **error)
{
    Plumbing *plumbing = process->plumbing;
    if (!plumbing->hoarders || process->seconds < plumbing->weighed + WEIGHING_SECONDS)
        return true;
    plumbing->weighed = process->seconds;
    if (guardian_most_memory(plumbing->guardian, plumbing->hoarders) <= LIMIT_HOARDED_BYTES)
        return true;
    return fail(error, ERROR_UNANSWERED, "the test's output passed the limit of %lld GiB in memory",
                LIMIT_HOARDED_BYTES / GIB);
}

static Process *take_first_to_end(GPtrArray *running, GError **error)
{
    while (interrupt_check(error)) {
        await_activity(running);
        for (guint i = 0; i < running->len; i++) {
            /* Its output is collected after it is seen to have ended, so that none is lost. */
            bool ended = has_ended(running->pdata[i]);
            if (!collect(running->pdata[i], error) || !check_sandbox(running->pdata[i], error))
                return NULL;
            if (ended)
                return g_ptr_array_steal_index(running, i);
            if (!check_hoarders(running->pdata[i], error))
                return NULL;
        }
    }
    return NULL;
}

Process *process_wait_any(GPtrArray *running, GError **error)
{
    Process *ended = take_first_to_end(running, error);
    if (ended)
        return ended;
    ARRAY_EACH (Process, process, running)
        if (process->plumbing->guardian)
            kill(process->plumbing->guardian, SIGTERM);
    while (running->len)
        process_free(g_ptr_array_steal_index(running, 0));
    return NULL;
}

Process *process_run(const Command *command, GError **error)
{
    Process *process = process_start(command, error);
    if (!process)
        return NULL;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_ptr_array_add(running, process);
    return process_wait_any(running, error);
}

char *process_output(const Command *command, GError **error)
{
    g_autoptr(Process) process = process_run(command, error);
    if (!process)
        return NULL;
    if (process->status == 0 && !process->timed_out)
        return g_strstrip(g_strdup(process->out->str));

    const GString *said = process->errors;
    if (said->len == 0)
        said = process->out;
    g_autofree char *complaint = text_last_lines(said->str, 6);
    if (process->timed_out)
        fail(error, ERROR_SYSTEM, "%s gave no answer in %.0f s", command->argv[0],
             command->timeout);
    else if (*complaint)
        fail(error, ERROR_SYSTEM, "%s ended with status %d: %s", command->argv[0], process->status,
             complaint);
    else
        fail(error, ERROR_SYSTEM, "%s ended with status %d", command->argv[0], process->status);
    return NULL;
}

void process_free(Process *process)
{
    Plumbing *plumbing = process->plumbing;
    if (plumbing->guardian) {
        kill(plumbing->guardian, SIGTERM);
        reap(plumbing->guardian);
    }
    for (int i = 0; i < PIPE_COUNT; i++)
        close_fd(&plumbing->pipes[i]);
    close_fd(&plumbing->log);
    g_free(plumbing->log_path);
    g_strfreev(plumbing->hoarders);
    g_free(plumbing);
    g_string_free(process->out, TRUE);
    g_string_free(process->errors, TRUE);
    g_free(process);
}

bool process_interact(const Command *command, int *status, GError **error)
{
    output_flush();
    bool had_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp();
    int status_fd = memfd_create("status", MFD_CLOEXEC);
    pid_t child = fork();
    if (child == 0) {
        /* Our locks die with us, and nobody may go on working under them. */
        prctl(PR_SET_PDEATHSIG, SIGHUP);
        guardian_exec(command, status_fd);
    }
    int ending = child < 0 ? 0 : guardian_true_status(status_fd, reap(child));
    close_fd(&status_fd);
    if (child < 0)
        return fail_errno(error, "cannot start '%s'", command->argv[0]);
    /* A shell in a sandbox cannot name our process group, to hand the terminal back. */
    if (had_terminal)
        guardian_take_terminal();
    if (ending == GUARDIAN_NO_SANDBOX)
        return fail(error, ERROR_UNANSWERED, "the sandbox did not start");
    *status = decode(ending);
    return true;
}
