#include "replay/submissions.h"

#include "base/text.h"
#include "device/simulation.h"
#include "replay/control.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_MILLISECONDS 20
/* Each process writes a header of 24 bytes, and the smallest copy makes two megabytes. */
#define MOST_IDLE_BYTES 65536

/* The file is a pipe, since a capture may run to gigabytes, and each process would empty a file. */
typedef struct {
    int pipe;
    gint stopping;
    bool opened;
    gint64 bytes;
} Capture;

/* A pipe reports a hang-up only once a writer has come and gone, and then until the next comes. */
static gpointer drain(gpointer data)
{
    Capture *capture = data;
    char bytes[1 << 16];
    for (bool is_last = false; !is_last;) {
        is_last = g_atomic_int_get(&capture->stopping);
        struct pollfd watched = {capture->pipe, POLLIN};
        capture->opened |= poll(&watched, 1, POLL_MILLISECONDS) > 0;
        ssize_t count = read(capture->pipe, bytes, sizeof bytes);
        if (count > 0)
            capture->bytes += count;
        else if (watched.revents)
            poll(NULL, 0, POLL_MILLISECONDS);
    }
    return NULL;
}

/* In its other modes, the driver captures nothing whatever it is given. */
static GStrv without_simulation(char *const *variables)
{
    GStrv kept = g_strdupv((char **)variables);
    g_auto(GStrv) settings = simulation_settings(variables);
    STRV_EACH (setting, settings)
        strv_remove(kept, *setting);
    return kept;
}

static Observation *observe_into(const Bench *bench, const Test *test, const char *path,
                                 GError **error)
{
    Placement placement = *bench->placement;
    g_auto(GStrv) capturing_mode =
        simulation_variables(placement.device.architecture, SIMULATION_FILE);
    placement.environment = without_simulation(placement.environment);
    placement.variables = without_simulation(placement.variables);
    map_merge(&placement.variables, capturing_mode);
    map_set(&placement.variables, "AUBDumpCaptureFileName", path);
    Bench capturing = *bench;
    capturing.placement = &placement;
    Observation *seen = control_observe(&capturing, test, error);
    g_strfreev(placement.environment);
    g_strfreev(placement.variables);
    return seen;
}

bool submissions_watch(const Bench *bench, const Test *test, const Failure *here,
                       Submissions *submissions, GError **error)
{
    Executor *exec = bench->context->exec;
    *submissions = SUBMISSIONS_UNKNOWN;
    if (!bench->placement->device.architecture)
        return true;
    g_autofree char *path = exec_path(exec, "submissions.aub");
    if (mkfifo(path, S_IRUSR | S_IWUSR) != 0)
        return fail_errno(error, "cannot make '%s'", path);
    Capture capture = {open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (capture.pipe < 0)
        return fail_errno(error, "cannot open '%s'", path);

    exec_announce("once more, to see whether it gives the simulated GPU any work", exec);
    GThread *reader = g_thread_new("drain", drain, &capture);
    g_autoptr(Observation) seen = observe_into(bench, test, path, error);
    g_atomic_int_set(&capture.stopping, true);
    g_thread_join(reader);
    close(capture.pipe);
    unlink(path);
    if (!seen)
        return false;
    if (capture.bytes > MOST_IDLE_BYTES)
        *submissions = SUBMISSIONS_SOME;
    else if (capture.opened && seen->failure && failures_are_alike(here, seen->failure))
        *submissions = SUBMISSIONS_NONE;
    return true;
}
