#include "base/refusals.h"

#include "base/files.h"
#include "base/landlock.h"
#include "base/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define REPORT BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)
#define PAGE_BYTES 4096

struct Refusals {
    const Sandbox *sandbox;
    int listener, record;
    /* One end of a socketpair(), which the sandbox allows anyway. It can never be connected anew.
     */
    int decoy;
};

static const struct sock_filter attempts[] = {
    LOAD(nr),
#ifdef SYS_mkdir
    UNLESS_EQUAL_SKIP(SYS_mkdir, 1),
    REPORT,
#endif
    UNLESS_EQUAL_SKIP(SYS_mkdirat, 1),
    REPORT,
    UNLESS_EQUAL_SKIP(SYS_openat, 4),
    LOAD(args[2]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT | (O_TMPFILE & ~O_DIRECTORY), 0, 1),
    REPORT,
    ALLOW,
    UNLESS_EQUAL_SKIP(SYS_bind, 1),
    REPORT,
    UNLESS_EQUAL_SKIP(SYS_connect, 1),
    REPORT,
    UNLESS_EQUAL_SKIP(SYS_socket, 6),
    LOAD(args[0]),
    UNLESS_EQUAL_SKIP(AF_UNIX, 4),
    LOAD(args[1]),
    BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_BITS),
    UNLESS_EQUAL_SKIP(SOCK_STREAM, 1),
    REPORT,
    ALLOW,
};

Refusals *refusals_prepare(const Sandbox *sandbox, const char *path)
{
    int record = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (record < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return NULL;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    close(ends[1]);
    struct sock_fprog program = {G_N_ELEMENTS(attempts), (struct sock_filter *)attempts};
    int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    if (listener < 0)
        return NULL;
    Refusals refusals = {sandbox, listener, record, ends[0]};
    return g_memdup2(&refusals, sizeof refusals);
}

static bool is_in_closed_tmp(const Sandbox *sandbox, pid_t process, guint64 address,
                             bool is_nameless)
{
    char path[PAGE_BYTES + 1] = "";
    /* The path may end before a page that is not there. */
    size_t in_page = PAGE_BYTES - address % PAGE_BYTES;
    char *start = (char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    struct iovec pieces[] = {{start, in_page}, {start + in_page, PAGE_BYTES - in_page}};
    if (process_vm_readv(process, &(struct iovec){path, PAGE_BYTES}, 1, pieces, 2, 0) <= 0)
        return false;
    if (!path_is_within(path, "/tmp") && !path_is_within(path, "/var/tmp"))
        return false;
    /* `mkdir -p` tries each directory on its way. */
    return !sandbox_can_write(sandbox, path) && (is_nameless || access(path, F_OK) != 0);
}

static const char *review_file(const Sandbox *sandbox, const struct seccomp_notif *call)
{
    const __u64 *arguments = call->data.args;
    bool has_directory = call->data.nr == SYS_openat || call->data.nr == SYS_mkdirat;
    bool is_nameless = call->data.nr == SYS_openat && (arguments[2] & O_TMPFILE) == O_TMPFILE;
    if (is_in_closed_tmp(sandbox, (pid_t)call->pid, arguments[has_directory], is_nameless))
        return REFUSED_FILE "\n";
    return NULL;
}

/* The C library and the display's look for daemons that need not be there, always with
 * SOCK_CLOEXEC. So such a socket is a decoy, and is taken for the test's own only once bound. */
static const char *answer_socket(const Refusals *refusals, const struct seccomp_notif *call,
                                 struct seccomp_notif_resp *answer)
{
    if (!landlock_refuses_sockets())
        return NULL;
    struct seccomp_notif_addfd gift = {call->id, .srcfd = (__u32)refusals->decoy,
                                       .newfd_flags = O_CLOEXEC};
    int given = -1;
    if (call->data.args[1] & SOCK_CLOEXEC)
        given = ioctl(refusals->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
    if (given >= 0) {
        *answer = (struct seccomp_notif_resp){call->id, .val = given};
        return NULL;
    }
    *answer = (struct seccomp_notif_resp){call->id, .error = -EACCES};
    return REFUSED_SOCKET "\n";
}

static bool is_on_decoy(const Refusals *refusals, const struct seccomp_notif *call)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
    struct stat used, decoy;
    return stat(path, &used) == 0 && fstat(refusals->decoy, &decoy) == 0 &&
           used.st_dev == decoy.st_dev && used.st_ino == decoy.st_ino;
}

/* Returns the line to record, if any. The call goes on unless the answer is replaced. */
static const char *review(const Refusals *refusals, const struct seccomp_notif *call,
                          struct seccomp_notif_resp *answer)
{
    if (call->data.nr == SYS_socket)
        return answer_socket(refusals, call, answer);
    if (call->data.nr != SYS_bind && call->data.nr != SYS_connect)
        return review_file(refusals->sandbox, call);
    if (!is_on_decoy(refusals, call))
        return NULL;
    *answer = (struct seccomp_notif_resp){call->id, .error = -EACCES};
    return call->data.nr == SYS_bind ? REFUSED_SOCKET "\n" : NULL;
}

static void *watch(void *data)
{
    const Refusals *refusals = data;
    for (const char *latest = NULL;;) {
        struct seccomp_notif call = {0};
        if (ioctl(refusals->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
            if (errno == EINTR || errno == ENOENT)
                continue;
            return NULL;
        }
        struct seccomp_notif_resp answer = {call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        const char *refused = review(refusals, &call, &answer);
        if (refused && refused != latest &&
            file_write_all(refusals->record, refused, strlen(refused)))
            latest = refused;
        ioctl(refusals->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

void refusals_watch(Refusals *refusals)
{
    g_thread_unref(g_thread_new("refusals", watch, refusals));
}
