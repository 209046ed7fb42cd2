#include "base/landlock.h"

#include "base/seccomp.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The headers of a distribution are often older than its kernel. */
enum { SINCE_REFER = 2, SINCE_TRUNCATE = 3, SINCE_SCOPES = 6, SINCE_CONNECT = 9 };
#define ACCESS_FIRST_VERSION ((1ULL << 13) - 1)
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_CONNECT (1ULL << 16) /* to a socket that has a path */
#define SCOPE_ABSTRACT_SOCKETS (1ULL << 0)
#define SCOPE_SIGNALS (1ULL << 1)

#define ACCESS_READ                                                                                \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_OF_FILES                                                                            \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE |   \
     ACCESS_TRUNCATE)

typedef struct {
    guint64 files, network, scopes;
} Ruleset;

#if defined __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined __powerpc64__
#define OWN_ARCHITECTURE AUDIT_ARCH_PPC64LE
#elif defined __riscv
#define OWN_ARCHITECTURE AUDIT_ARCH_RISCV64
#endif
#define FIRST_X32_CALL 0x40000000

/* A program could type into the terminal of `cirepro shell`, or read the user's keys. io_uring and
 * the calls of another architecture would get round these filters, and a listener of its own would
 * answer in the guardian's place. */
static const struct sock_filter no_ways_round[] = {
    LOAD(arch),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
    REFUSE(ENOSYS),
    LOAD(nr),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_X32_CALL, 0, 1),
    REFUSE(ENOSYS),
    UNLESS_EQUAL_SKIP(SYS_io_uring_setup, 1),
    REFUSE(ENOSYS),
    UNLESS_EQUAL_SKIP(SYS_keyctl, 1),
    REFUSE(ENOSYS),
    UNLESS_EQUAL_SKIP(SYS_add_key, 1),
    REFUSE(ENOSYS),
    UNLESS_EQUAL_SKIP(SYS_seccomp, 4),
    LOAD(args[1]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, SECCOMP_FILTER_FLAG_NEW_LISTENER, 0, 1),
    REFUSE(EPERM),
    ALLOW,
    UNLESS_EQUAL_SKIP(SYS_ioctl, 5),
    LOAD(args[1]),
    UNLESS_EQUAL_SKIP(TIOCSTI, 1),
    REFUSE(EPERM),
    UNLESS_EQUAL_SKIP(TIOCLINUX, 1),
    REFUSE(EPERM),
    ALLOW,
};

/* The ssh agent, D-Bus, the display and container engines all listen on local stream sockets.
 * socketpair() is still allowed, and so are the packet sockets that CUDA makes. */
static const struct sock_filter no_local_streams[] = {
    LOAD(nr),
    UNLESS_EQUAL_SKIP(SYS_socket, 6),
    LOAD(args[0]),
    UNLESS_EQUAL_SKIP(AF_UNIX, 4),
    LOAD(args[1]),
    BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_BITS),
    UNLESS_EQUAL_SKIP(SOCK_STREAM, 1),
    REFUSE(EACCES),
    ALLOW,
};

static const struct sock_filter no_truncate[] = {
    LOAD(nr),
    UNLESS_EQUAL_SKIP(SYS_truncate, 1),
    REFUSE(EACCES),
    ALLOW,
};

#define ADD_FILTER(code)                                                                           \
    (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,                                                    \
           &(struct sock_fprog){G_N_ELEMENTS(code), (struct sock_filter *)(code)}) == 0)

int landlock_version(void)
{
    static long version = -1;
    if (version < 0)
        version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    version = MAX(version, 0);
    return (int)version;
}

bool landlock_refuses_sockets(void)
{
    return landlock_version() < SINCE_CONNECT;
}

static Ruleset strictest_ruleset(int version)
{
    Ruleset ruleset = {.files = ACCESS_FIRST_VERSION};
    if (version >= SINCE_REFER)
        ruleset.files |= ACCESS_REFER;
    if (version >= SINCE_TRUNCATE)
        ruleset.files |= ACCESS_TRUNCATE;
    if (version >= SINCE_SCOPES)
        ruleset.scopes = SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS;
    if (version >= SINCE_CONNECT)
        ruleset.files |= ACCESS_CONNECT;
    return ruleset;
}

/* A path that gets no rule stays refused. */
static void allow(int rules, char *const *paths, guint64 access)
{
    STRV_EACH (path, paths) {
        g_autofree char *real = sandbox_resolve(*path);
        if (!real)
            continue;
        struct landlock_path_beneath_attr rule = {access, open(real, O_PATH | O_CLOEXEC)};
        if (!g_file_test(real, G_FILE_TEST_IS_DIR))
            rule.allowed_access &= ACCESS_OF_FILES;
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
        close(rule.parent_fd);
    }
}

static bool drop_privileges(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0 &&
           ADD_FILTER(no_ways_round);
}

bool landlock_enter(const Sandbox *sandbox, bool is_watched)
{
    int version = landlock_version();
    Ruleset ruleset = strictest_ruleset(version);
    int rules = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);
    if (rules < 0)
        return false;
    allow(rules, sandbox->readable, ACCESS_READ);
    allow(rules, sandbox->writable, ruleset.files);
    allow(rules, sandbox->devices, ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE);
    /* Landlock itself keeps other processes' memory and variables closed. Programs write in /proc
     * to name their threads, but root could change the kernel's settings there. */
    allow(rules, WORDS("/proc"), geteuid() ? ruleset.files : ACCESS_READ);

    if (!drop_privileges() || syscall(SYS_landlock_restrict_self, rules, 0) != 0)
        return false;
    if (version < SINCE_TRUNCATE && !ADD_FILTER(no_truncate))
        return false;
    return !landlock_refuses_sockets() || is_watched || ADD_FILTER(no_local_streams);
}

bool landlock_seal_namespaces(bool offline)
{
    if (!drop_privileges())
        return false;
    if (offline)
        return true;
    if (landlock_version() < SINCE_SCOPES)
        return ADD_FILTER(no_local_streams);
    Ruleset ruleset = {.scopes = SCOPE_ABSTRACT_SOCKETS};
    long rules = syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);
    return rules >= 0 && syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
