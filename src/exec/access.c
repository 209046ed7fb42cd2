#include "exec/access.h"

#include "base/landlock.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/refusals.h"
#include "base/text.h"
#include "exec/environment.h"
#include "exec/executor.h"

#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#define TRIAL_SECONDS 30

static const char *const system_paths[] = {
    "/bin", "/sbin",      "/lib",       "/lib32", "/lib64",           "/usr", "/etc", "/opt",
    "/sys", "/nix/store", "/gnu/store", "/snap",  "/etc/resolv.conf", /* It is often a link into
                                                                         /run. */
    NULL,
};

static const char *const device_globs[] = {
    "null", "zero",  "full", "random", "urandom", "tty",
    "dri",  "accel", "dxg",  "kfd",    "nvidia*", NULL,
};

/* These lie beside an installation's bin. Those of the second list are too likely to be the user's
 * own where the installation is their home, or ~/.local. */
static const char *const plain_parts[] = {
    "bin", "lib", "lib32", "lib64", "libexec", "include", "share/cmake*", "share/pkgconfig", NULL,
};
static const char *const other_parts[] = {
    "share",   "etc",      "opt",        "ssl",       "nvvm",    "targets", "shims",
    "version", "versions", "pyvenv.cfg", "*-linux-*", "plugins", "pyenv.d", NULL,
};

/* Tells whether showing a directory would show one of those that hold the user's own files. */
static bool holds_private(const char *directory)
{
    g_autofree char *runtime = g_strdup_printf("/run/user/%u", getuid());
    g_autofree char *real_directory = realpath(directory, NULL);
    STRV_EACH (own, WORDS(g_get_home_dir(), g_get_user_config_dir(), g_get_user_data_dir(),
                          g_get_user_state_dir(), g_get_user_cache_dir(), g_get_tmp_dir(), "/tmp",
                          runtime)) {
        g_autofree char *real = realpath(*own, NULL);
        if (path_is_within(text_or(real, *own), text_or(real_directory, directory)))
            return true;
    }
    return false;
}

/* A home may lie under /usr or /opt, and is then left out. */
static void allow_system(Sandbox *sandbox, const char *path)
{
    if (!holds_private(path)) {
        sandbox_allow(sandbox, path, SHARE_READ_ONLY);
        return;
    }
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    if (text_equal(path, home) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return;
    g_auto(GStrv) children = directory_glob(path, "*");
    STRV_EACH (child, children)
        if (!text_equal(*child, g_get_user_cache_dir()))
            allow_system(sandbox, *child);
}

static void allow_path(Sandbox *sandbox, const char *path);

static void allow_parts(Sandbox *sandbox, const char *prefix, const char *const *globs)
{
    for (; *globs; globs++) {
        g_autofree char *pattern = path_join(prefix, *globs);
        g_autofree char *directory = g_path_get_dirname(pattern);
        g_auto(GStrv) parts = directory_glob(directory, text_basename(pattern));
        STRV_EACH (part, parts)
            if (!holds_private(*part))
                allow_path(sandbox, *part);
    }
}

/* Installers such as pipx leave only links on PATH. */
static void allow_linked_programs(Sandbox *sandbox, const char *directory)
{
    g_auto(GStrv) programs = directory_glob(directory, "*");
    STRV_EACH (program, programs)
        if (g_file_test(*program, G_FILE_TEST_IS_SYMLINK) &&
            g_file_test(*program, G_FILE_TEST_IS_REGULAR))
            allow_path(sandbox, *program);
}

static void allow_installation(Sandbox *sandbox, const char *path)
{
    g_autofree char *prefix =
        pattern_capture("^(/.+)/(?:bin|shims|lib(?:32|64)?|share/pkgconfig)(?:/[^/]+){0,2}$", path);
    if (!prefix)
        return;
    allow_parts(sandbox, prefix, plain_parts);
    if (!holds_private(prefix))
        allow_parts(sandbox, prefix, other_parts);
}

static void allow_path(Sandbox *sandbox, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || (sandbox_can_read(sandbox, path) && sandbox_can_read(sandbox, real)))
        return;
    bool is_directory = g_file_test(real, G_FILE_TEST_IS_DIR);
    if (is_directory && holds_private(real)) {
        allow_parts(sandbox, path, plain_parts);
        return;
    }
    if (!is_directory && !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return;
    sandbox_allow(sandbox, path, SHARE_READ_ONLY);
    sandbox_allow(sandbox, real, SHARE_READ_ONLY);
    allow_installation(sandbox, path);
    allow_installation(sandbox, real);

    g_autofree char *parent = g_path_get_dirname(real);
    if (is_directory && text_equal(text_basename(path), "bin"))
        allow_linked_programs(sandbox, path);
    else if (!is_directory && pattern_match("\\.so[.\\d]*$", real, NULL))
        allow_path(sandbox, parent);
}

static void allow_if_absolute(Sandbox *sandbox, const char *word)
{
    g_autofree char *path = pattern_capture("^(?:-[BIL]|-isystem)?(/.*)", word);
    if (!path)
        return;
    text_take(&path, g_canonicalize_filename(path, NULL));
    allow_path(sandbox, path);
}

/* A space may be part of a path, or lie between two. */
static void allow_named(Sandbox *sandbox, const char *text)
{
    STRV_EACH (separators, WORDS("=:;,\n", "=:;,\n \"'")) {
        g_auto(GStrv) words = g_strsplit_set(text, *separators, -1);
        STRV_EACH (word, words)
            allow_if_absolute(sandbox, *word);
    }
}

void access_allow_named(Executor *exec, const char *text)
{
    if (exec_sandbox(exec))
        allow_named(exec->sandbox, text);
}

/* The loaders find libraries and drivers through these files. */
static void allow_listed_in(Sandbox *sandbox, const char *place, const char *glob)
{
    g_auto(GStrv) files = directory_glob(place, glob);
    if (g_pattern_match_simple(glob, place))
        strv_add(&files, place);
    STRV_EACH (file, files) {
        g_autofree char *text = file_read(*file, MIB, NULL, NULL);
        allow_named(sandbox, text_or(text, ""));
    }
}

/* cirepro runs in the sandbox too, and its own libraries need not be the system's. */
static int allow_loaded_library(struct dl_phdr_info *library, G_GNUC_UNUSED size_t size,
                                void *sandbox)
{
    if (g_path_is_absolute(library->dlpi_name))
        allow_path(sandbox, library->dlpi_name);
    return 0;
}

/* This much is needed to start any command. */
static void allow_machine(Sandbox *sandbox)
{
    for (const char *const *path = system_paths; *path; path++)
        allow_system(sandbox, *path);
    for (const char *const *glob = device_globs; *glob; glob++) {
        g_auto(GStrv) nodes = directory_glob("/dev", *glob);
        strv_extend(&sandbox->devices, nodes);
    }
    g_autofree char *self = program_path();
    sandbox_allow(sandbox, self, SHARE_READ_ONLY);
    dl_iterate_phdr(allow_loaded_library, sandbox);
    allow_named(sandbox, text_or(g_getenv("LD_LIBRARY_PATH"), ""));
}

static void allow_users_tools(Sandbox *sandbox, char *const *environment)
{
    STRV_EACH (entry, environment)
        if (!text_after(*entry, "HOME=") && !text_after(*entry, "TMPDIR="))
            allow_named(sandbox, *entry);
    allow_linked_programs(sandbox, "/usr/local/bin");
    allow_listed_in(sandbox, "/etc/ld.so.conf.d", "*.conf");
    allow_listed_in(sandbox, "/etc/OpenCL/vendors", "*.icd");
    allow_listed_in(sandbox, text_or(map_get(environment, "OCL_ICD_VENDORS"), ""), "*.icd");
}

/* An installed bwrap proves nothing: Ubuntu 24.04 and most containers refuse it its namespaces. */
static bool bubblewrap_starts(void)
{
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox->kind = SANDBOX_BUBBLEWRAP;
    sandbox->offline = true;
    allow_machine(sandbox);
    Command trial = {.argv = WORDS("/bin/sh", "-c", ":"),
                     .environment = WORDS("LANG=C"),
                     .sandbox = sandbox,
                     .timeout = TRIAL_SECONDS};
    g_autofree char *printed = process_output(&trial, NULL);
    return printed != NULL;
}

static bool works(SandboxKind kind)
{
    static int bubblewrap = -1;
    if (kind == SANDBOX_LANDLOCK)
        return landlock_version() > 0;
    if (bubblewrap < 0)
        bubblewrap = bubblewrap_starts();
    return bubblewrap;
}

bool access_is_switched_off(void)
{
    return text_equal(g_getenv(SANDBOX_SWITCH), "off");
}

bool access_choose_sandbox(SandboxKind *kind, GError **error)
{
    const char *asked = text_or(g_getenv(SANDBOX_SWITCH), "");
    for (*kind = SANDBOX_NONE + 1; *kind < SANDBOX_KINDS; ++*kind)
        if ((!*asked || text_equal(asked, sandbox_names[*kind])) && works(*kind))
            return true;
    *kind = SANDBOX_NONE;
    if (!*asked || access_is_switched_off())
        return true;
    return fail(error, ERROR_USAGE,
                SANDBOX_SWITCH "=%s names no sandbox that works here; it may be bubblewrap, "
                               "landlock or off",
                asked);
}

Sandbox *access_plain_sandbox(char *const *environment)
{
    Sandbox *sandbox = sandbox_new();
    access_choose_sandbox(&sandbox->kind, NULL);
    allow_machine(sandbox);
    allow_users_tools(sandbox, environment);
    if (sandbox->kind == SANDBOX_LANDLOCK)
        sandbox_allow(sandbox, "/dev/shm", SHARE_WRITABLE);
    return sandbox;
}

/* Returns a new writable directory, which goes with the executor. */
static const char *make_scratch(Executor *exec, const char *parent, GError **error)
{
    g_autofree char *path = path_join(parent, "cirepro-XXXXXX");
    if (!g_mkdtemp(path)) {
        fail_errno(error, "cannot make '%s'", path);
        return NULL;
    }
    strv_add(&exec->scratch, path);
    exec_share(exec, path, SHARE_WRITABLE);
    return exec->scratch[strv_count(exec->scratch) - 1];
}

/* The steps of one replay share these, since one test may fail by what another left there. */
static bool give_scratch(Executor *exec, GError **error)
{
    Sandbox *sandbox = exec->sandbox;
    const char *home = make_scratch(exec, g_get_tmp_dir(), error);
    const char *temporary = home ? make_scratch(exec, g_get_tmp_dir(), error) : NULL;
    if (!temporary)
        return false;
    map_set(&exec->environment, "HOME", home);
    map_set(&exec->environment, "TMPDIR", temporary);
    if (sandbox->kind == SANDBOX_LANDLOCK) {
        exec_share(exec, "/dev/shm", SHARE_WRITABLE);
        return true;
    }
    map_set(&sandbox->mounts, "/tmp", temporary);
    map_set(&sandbox->mounts, "/var/tmp", temporary);
    const char *memory = make_scratch(exec, "/dev/shm", NULL);
    if (memory)
        map_set(&sandbox->mounts, "/dev/shm", memory);
    return true;
}

/* ccache would hand a planted object to any later build, so this code has a cache of its own. */
static bool give_own_ccache(Executor *exec, GError **error)
{
    g_autofree char *directory = cache_path("ccache" UNTRUSTED_SUFFIX);
    map_set(&exec->environment, "CCACHE_DIR", directory);
    map_set(&exec->environment, "CCACHE_REMOTE_STORAGE", "");
    map_set(&exec->environment, "CCACHE_SECONDARY_STORAGE", "");
    exec_share(exec, directory, SHARE_WRITABLE);
    return directory_make(directory, error);
}

bool access_distrust(Executor *exec, SandboxKind kind, GError **error)
{
    exec->untrusted = true;
    text_take(&exec->identity, g_strconcat(exec->identity, UNTRUSTED_SUFFIX, NULL));
    /* The result, the recipe and the logs stay out of the steps' reach. */
    text_take(&exec->work, path_join(exec->directory, "work" UNTRUSTED_SUFFIX));
    if (!directory_make(exec->work, error))
        return false;
    if (kind == SANDBOX_NONE)
        return give_own_ccache(exec, error);

    environment_keep_from_stranger(&exec->environment);
    exec->sandbox->kind = kind;
    allow_machine(exec->sandbox);
    allow_users_tools(exec->sandbox, exec->environment);
    g_autofree char *pinned_drivers = cache_path("icd");
    exec_share(exec, pinned_drivers, SHARE_READ_ONLY);
    exec_share(exec, exec->work, SHARE_WRITABLE);
    return give_scratch(exec, error) && give_own_ccache(exec, error);
}

static bool leads_to_any(const char *directory, char *const *paths)
{
    STRV_EACH (path, paths)
        if (path_is_within(*path, directory))
            return true;
    return false;
}

/* The user could have read the path, and the sandbox could not. */
static bool is_hidden(const Sandbox *sandbox, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || access(path, R_OK) != 0 || path_is_within(path, "/proc"))
        return false;
    if (leads_to_any(path, sandbox->readable) || leads_to_any(path, sandbox->writable))
        return false;
    return !sandbox_can_read(sandbox, real);
}

static bool is_kept_unchanged(const Sandbox *sandbox, const char *path)
{
    g_autofree char *existing = g_strdup(path);
    while (!file_exists(existing))
        text_take(&existing, g_path_get_dirname(existing));
    return !sandbox_can_write(sandbox, path) && access(existing, W_OK) == 0;
}

static char *refusal_of_path(const Executor *exec, const char *path, const char *line)
{
    /* cirepro's own messages name the logs. */
    if (path_is_within(path, exec->directory))
        return NULL;
    const char *own_home = map_get(exec->environment, "HOME");
    g_autofree char *outside = g_canonicalize_filename(path, NULL);
    if (path_is_within(outside, own_home) && !file_exists(outside))
        text_take(&outside, path_join(g_get_home_dir(), outside + strlen(own_home)));
    if (is_hidden(exec->sandbox, outside))
        return g_strdup_printf("the sandbox hides %s", outside);
    bool was_refused = pattern_match(
        "(?i)read-only file system|permission denied|\\b(?:create|make|touch|write)\\b", line,
        NULL);
    if (was_refused && is_kept_unchanged(exec->sandbox, path))
        return g_strdup_printf("the sandbox lets nothing write %s", path);
    return NULL;
}

static char *refusal_in_line(const Executor *exec, const char *line)
{
    Match match;
    for (const char *rest = line;
         pattern_match("(?:^|[\\s'\"`=(\\x80-\\xff])(/[\\w.+@%~/-]*[\\w+~])", rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *path = match_group(&match, 1);
        char *refusal = refusal_of_path(exec, path, line);
        if (refusal)
            return refusal;
    }
    return NULL;
}

char *access_find_refusal(const Executor *exec, const char *output)
{
    static const char complaint[] =
        "(?mi)^(.*(?:no such file|nonexistent|permission denied|read-only file system|not found|"
        "not exist|can(?:not|'t)|could(?: not|n't)|(?:unable|failed) to).*)$";
    const Sandbox *sandbox = exec_sandbox(exec);
    if (!sandbox)
        return NULL;
    Match match;
    for (const char *rest = output; pattern_match(complaint, rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *line = match_group(&match, 1);
        char *refusal = refusal_in_line(exec, line);
        if (refusal)
            return refusal;
    }
    bool lacked_network = pattern_match("(?i)network is unreachable|connection refused|"
                                        "could not resolve host|failure in name resolution",
                                        output, NULL);
    if (lacked_network && exec->was_offline)
        return g_strdup("the sandbox gives a test no network");
    if (sandbox->kind == SANDBOX_LANDLOCK && landlock_refuses_sockets() &&
        pattern_match("(?i)socket.*(?:\\n.*){0,2}permission denied", output, NULL))
        return g_strdup("the sandbox refused a test " REFUSED_SOCKET);
    if (sandbox->kind == SANDBOX_LANDLOCK && text_has(output, "Invalid cross-device link"))
        return g_strdup("the sandbox refused to move or link a file");
    return NULL;
}

char *access_seen_refusal(const Executor *exec)
{
    if (!exec_sandbox(exec))
        return NULL;
    g_autofree char *path = path_join(exec->directory, REFUSALS_FILE);
    STRV_EACH (thing, WORDS(REFUSED_FILE, REFUSED_SOCKET))
        if (file_contains(path, *thing))
            return g_strconcat("the sandbox refused a test ", *thing, NULL);
    return NULL;
}
