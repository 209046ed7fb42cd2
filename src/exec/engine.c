#include "exec/engine.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel does not let process 1 die of a signal that it raises, so abort() would not end a test
 * as it does outside. A shell is process 1 instead, since --init needs a program that may be
 * absent. Its status is 128 more than the signal, as the program's own may be. But it remarks on a
 * signal, so its remarks go to the file $0, and then the line that shows that it outlived it. */
#define OUTLIVED "outlived"
static const char first_process[] = "exec 3>&2 2>\"$0\"; (exec \"$@\" 2>&3 3>&-); "
                                    "status=$?; echo " OUTLIVED " >&2; exit $status";
#define SHELL_SIGNAL_BASE 128

/* An engine refuses to start with NVIDIA's GPUs unless NVIDIA's container toolkit is set up for it.
 */
static bool has_nvidia_gpus(bool is_podman)
{
    g_autofree char *driver = process_find_program("nvidia-smi", NULL);
    g_autofree char *toolkit = process_find_program("nvidia-ctk", NULL);
    if (!driver || !toolkit)
        return false;
    if (!is_podman)
        return true;
    return file_exists("/etc/cdi/nvidia.yaml") || file_exists("/var/run/cdi/nvidia.yaml");
}

Engine engine_describe(const char *path)
{
    g_autofree char *crun = process_find_program("crun", NULL);
    bool is_podman = text_has(text_basename(path), "podman");
    return (Engine){.is_podman = is_podman,
                    .has_nvidia_gpus = has_nvidia_gpus(is_podman),
                    .has_crun = crun != NULL,
                    .user = getuid(),
                    .group = getgid()};
}

static bool is_rootless(const Engine *engine)
{
    return engine->is_podman && engine->user != 0;
}

bool engine_loses_groups(const Engine *engine)
{
    return is_rootless(engine) && !engine->has_crun;
}

/* In a rootless container a group's number means another group, so the user's own are kept. */
static void add_devices(const Engine *engine, char *const *nodes, GStrv *options)
{
    STRV_EACH (node, nodes) {
        strv_addf(options, "--device=%s", *node);
        struct stat status;
        if (!is_rootless(engine) && stat(*node, &status) == 0)
            strv_addf(options, "--group-add=%u", status.st_gid);
    }
    if (nodes && is_rootless(engine) && engine->has_crun)
        strv_extend(options, WORDS("--runtime=crun", "--group-add=keep-groups"));

    if (engine->has_nvidia_gpus && engine->is_podman)
        strv_add(options, "--device=nvidia.com/gpu=all");
    else if (engine->has_nvidia_gpus)
        strv_add(options, "--gpus=all");
}

GStrv engine_options(const Engine *engine, char *const *nodes)
{
    GStrv options = g_strdupv(WORDS("--cap-drop=ALL", "--security-opt=no-new-privileges"));
    /* podman would pass in the proxy variables, which often hold a password. */
    if (engine->is_podman)
        strv_add(&options, "--http-proxy=false");
    if (is_rootless(engine))
        strv_add(&options, "--userns=keep-id");
    strv_addf(&options, "--user=%u:%u", engine->user, engine->group);
    add_devices(engine, nodes, &options);
    return options;
}

/* SELinux lets a container use only files that are labelled for it, which `z` does. That label
 * lasts, so for a directory of the user's the separation is turned off instead, as podman-run(1)
 * advises. Without SELinux neither does anything. */
void engine_add_volume(GStrv *options, const char *directory, Sharing sharing, bool is_ours)
{
    g_autoptr(GString) volume = g_string_new(NULL);
    g_string_printf(volume, "--volume=%s:%s:", directory, directory);
    if (sharing == SHARE_READ_ONLY)
        g_string_append(volume, "ro");
    else
        g_string_append(volume, "rw");
    if (is_ours)
        g_string_append(volume, ",z");
    else
        strv_add_once(options, "--security-opt=label=disable");
    strv_add_once(options, volume->str);
}

GStrv engine_entry(const char *image, const char *remarks, char *const *environment)
{
    GStrv words = g_strdupv(WORDS("--entrypoint=sh", image, "-c", first_process, remarks, "env"));
    strv_extend(&words, environment);
    return words;
}

int engine_true_status(int status, const char *remarks)
{
    int signal = status - SHELL_SIGNAL_BASE;
    if (signal <= 0 || signal >= NSIG)
        return status;
    /* No shell remarks on these two, and programs seldom exit with their numbers. */
    bool is_quiet = signal == SIGINT || signal == SIGPIPE;
    return text_equal(remarks, OUTLIVED "\n") && !is_quiet ? status : -signal;
}
