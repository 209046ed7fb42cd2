#include "doctor/doctor.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "device/simulatable.h"
#include "exec/access.h"
#include "fetch/github.h"
#include "placement/visible_devices.h"
#include "source/git.h"
#include "toolchain/intel_llvm_needs.h"
#include "toolchain/machine.h"
#include "toolchain/toolchain.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const struct {
    const char *program, *package;
    bool on_host; /* It is needed here even when the steps run in CI's image. */
} tools[] = {
    {"git", "git", true},
    {"cmake", "cmake", false},
    {"ninja", "ninja-build", false},
    {"python3", "python3", false},
};

const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_WARNING] = "warning", [HEALTH_PROBLEM] = "problem"};

static const Field checkup_fields[] = {
    {FIELD(Checkup, name, FIELD_TEXT)},
    {FIELD(Checkup, status, FIELD_ENUM), FIELD_NAMES(health_names)},
    {FIELD(Checkup, detail, FIELD_TEXT)},
    {FIELD(Checkup, remedy, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Checkup, checkup, checkup_fields, 0);

/* Appends a Checkup, which is healthy if `well` holds, and otherwise has that status and remedy. */
static void checkups_add(GPtrArray *checkups, const char *name, const char *detail, bool well,
                         Health otherwise, const char *remedy)
{
    Checkup *checkup = checkup_new();
    checkup->name = g_strdup(name);
    checkup->detail = g_strdup(detail);
    if (!well) {
        checkup->status = otherwise;
        checkup->remedy = g_strdup(remedy);
    }
    g_ptr_array_add(checkups, checkup);
}

static void check_program(GPtrArray *checkups, const char *program, const char *package,
                          Health without)
{
    g_autofree char *path = process_find_program(program, NULL);
    g_autofree char *remedy = g_strconcat("apt install ", package, NULL);
    checkups_add(checkups, program, text_or(path, "not on PATH"), path != NULL, without, remedy);
}

static void check_tools(GPtrArray *checkups, const Overrides *overrides)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (tools[i].on_host || !overrides->container)
            check_program(checkups, tools[i].program, tools[i].package, HEALTH_PROBLEM);
}

/* Before 2.32 git cannot be told to leave the user's settings out of our cache. */
static void check_git_version(GPtrArray *checkups)
{
    g_autofree char *version = git_version();
    if (!version)
        return;
    checkups_add(checkups, "git version", version, strverscmp(version, "2.32") >= 0, HEALTH_PROBLEM,
                 "install git 2.32 or later");
}

/* lit, and many a project's scripts, paste their paths into commands unquoted. */
static void check_cache_name(GPtrArray *checkups)
{
    g_autofree char *cache = cache_path("");
    g_autofree char *real = realpath(g_get_user_cache_dir(), NULL);
    STRV_EACH (path, WORDS(cache, real)) {
        g_autofree char *odd = pattern_capture("([^\\w/.+@~\\x80-\\xff-])", *path);
        if (!odd)
            continue;
        g_autofree char *detail =
            g_strdup_printf("'%s', whose '%s' would break the tests' commands", *path, odd);
        checkups_add(checkups, "the cache's path", detail, false, HEALTH_PROBLEM,
                     "set XDG_CACHE_HOME to a directory with a plain name");
        return;
    }
}

bool doctor_require_tools(const Context *context, GError **error)
{
    if (exec_is_dry(context->exec))
        return true;
    g_autoptr(GPtrArray) checkups = g_ptr_array_new_with_free_func(checkup_free);
    check_tools(checkups, context->task->overrides);
    check_cache_name(checkups);
    ARRAY_EACH (Checkup, checkup, checkups)
        if (checkup->status != HEALTH_OK)
            return fail(error, ERROR_UNANSWERED, "%s is %s: %s", checkup->name, checkup->detail,
                        checkup->remedy);
    return true;
}

/* A directory of ours may not have been made yet. */
static char *nearest_existing(const char *path)
{
    char *place = g_canonicalize_filename(path, NULL);
    while (!file_exists(place) && strlen(place) > 1)
        text_take(&place, g_path_get_dirname(place));
    return place;
}

/* Only making something tells, since root passes every test of permissions. */
static void check_writable(GPtrArray *checkups, const char *name, const char *directory,
                           const char *variable)
{
    g_autofree char *place = nearest_existing(directory);
    g_autofree char *trial = path_join(place, ".cirepro-XXXXXX");
    bool writable = g_mkdtemp(trial) != NULL;
    g_autofree char *detail = g_strdup_printf("cannot write in %s: %s", place, g_strerror(errno));
    if (writable) {
        rmdir(trial);
        text_set(&detail, directory);
    }
    g_autofree char *remedy = g_strdup_printf("make it writable, or set %s", variable);
    checkups_add(checkups, name, detail, writable, HEALTH_PROBLEM, remedy);
}

static void check_directories(GPtrArray *checkups)
{
    g_autofree char *cache = cache_path("");
    g_autofree char *results = state_path("results");
    check_writable(checkups, "cache", cache, "XDG_CACHE_HOME");
    check_writable(checkups, "results", results, "XDG_STATE_HOME");
    check_cache_name(checkups);
}

static void check_disk(GPtrArray *checkups, const Profile *profile)
{
    g_autofree char *cache = cache_path("");
    g_autofree char *place = nearest_existing(cache);
    struct statvfs disk = {0};
    statvfs(place, &disk);
    gint64 free_gb = (gint64)(disk.f_bavail * disk.f_frsize / GIB);
    g_autofree char *detail =
        g_strdup_printf("%" G_GINT64_FORMAT " GB free; a source build may take %" G_GINT64_FORMAT,
                        free_gb, profile->disk_gb);
    checkups_add(checkups, "disk", detail, free_gb >= profile->disk_gb, HEALTH_WARNING,
                 "cirepro cache prune, or set XDG_CACHE_HOME to a larger disk");
}

static void check_memory(GPtrArray *checkups, const Profile *profile)
{
    g_autofree char *detail =
        g_strdup_printf("%" G_GINT64_FORMAT " MB; builds use %" G_GINT64_FORMAT " jobs",
                        machine_memory_mb(), machine_build_jobs(profile));
    checkups_add(checkups, "memory", detail, machine_memory_mb() >= 2 * profile->job_memory_mb,
                 HEALTH_WARNING, "add swap, or use a prebuilt toolchain");
}

static void check_module(GPtrArray *checkups, const char *module)
{
    Command command = {.argv =
                           WORDS("python3", "-c", "import sys; __import__(sys.argv[1])", module)};
    g_autofree char *imported = process_output(&command, NULL);
    const char *detail = "python3 cannot import it";
    if (imported)
        detail = "Python module";
    g_autofree char *remedy =
        g_strdup_printf("apt install python3-%s, or python3 -m pip install %s", module, module);
    checkups_add(checkups, module, detail, imported != NULL, HEALTH_WARNING, remedy);
}

static void check_profile(GPtrArray *checkups, const Profile *profile)
{
    STRV_EACH (module, profile->python_modules)
        check_module(checkups, *module);
    check_disk(checkups, profile);
    check_memory(checkups, profile);
}

static const char *why_no_device(const Inventory *inventory, Backend backend)
{
    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (trouble->no_loader && trouble->backend == backend)
            return trouble->text;
    return "no device";
}

/* Checks that a backend which has a loader has a device, and no broken driver. */
static void check_backend(GPtrArray *checkups, const Inventory *inventory, Backend backend)
{
    const char *remedy = backends[backend].loader_remedy;
    if (!remedy)
        return;
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (LocalDevice, local, inventory->devices)
        if (local->device.backend == backend)
            strv_add(&names, text_or(local->device.name, "?"));
    g_autofree char *detail = strv_join(", ", names);
    if (!names)
        text_set(&detail, why_no_device(inventory, backend));
    checkups_add(checkups, backend_names[backend], detail, names != NULL, HEALTH_WARNING, remedy);

    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (!trouble->no_loader && trouble->backend == backend)
            checkups_add(checkups, "driver", trouble->text, false, HEALTH_WARNING,
                         "reinstall or remove that driver");
}

/* Checks that the user may open each GPU. */
static void check_gpu_nodes(GPtrArray *checkups)
{
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    if (!nodes)
        checkups_add(checkups, "/dev/dri", "no GPU node", false, HEALTH_WARNING,
                     "load the i915 or xe kernel driver; in a container, pass --device /dev/dri");
    STRV_EACH (node, nodes) {
        bool usable = access(*node, R_OK | W_OK) == 0;
        const char *detail = "permission denied";
        if (usable)
            detail = "readable and writable";
        checkups_add(checkups, *node, detail, usable, HEALTH_WARNING,
                     "sudo usermod -aG render $USER, then log in again");
    }
}

static void check_simulation(GPtrArray *checkups, char *const *architectures)
{
    g_autofree char *names = strv_join(", ", architectures);
    g_autofree char *detail = g_strconcat("--simulate takes ", names, NULL);
    if (!architectures)
        text_set(&detail, "no driver here can simulate a GPU");
    checkups_add(checkups, "simulation", detail, architectures != NULL, HEALTH_WARNING,
                 HOW_TO_GET_A_SIMULATOR);
}

static void check_first_wanted_device(GPtrArray *checkups, const Task *task)
{
    /* An unpacked or simulating driver is examined when the tests are placed. */
    if (!task->batches->len || task->overrides->driver || task->overrides->simulate)
        return;
    const Batch *first = task->batches->pdata[0];
    if (first->suite->devices == DEVICES_NONE || !first->wanted->backend)
        return;
    /* A toolchain may bring a driver of its own, which needs its libraries. */
    g_auto(GStrv) environment = g_get_environ();
    if (task->overrides->toolchain)
        toolchain_add_to_paths(&(Toolchain){.root = task->overrides->toolchain}, &environment);
    g_autoptr(Inventory) inventory = probe_devices(first->wanted->backend, environment, NULL, NULL);
    if (inventory)
        check_backend(checkups, inventory, first->wanted->backend);
    if (first->wanted->type == DEVICE_GPU)
        check_gpu_nodes(checkups);
}

void doctor_warn_before_build(const Task *task)
{
    if (task->overrides->container)
        return;
    g_autoptr(GPtrArray) checkups = g_ptr_array_new_with_free_func(checkup_free);
    check_profile(checkups, task->profile);
    check_first_wanted_device(checkups, task);
    ARRAY_EACH (Checkup, checkup, checkups)
        if (checkup->status != HEALTH_OK)
            ui_note_once("warning: %s: %s (%s)", checkup->name, checkup->detail, checkup->remedy);
}

static void check_sdk(GPtrArray *checkups, const Recipe *recipe, const char *option,
                      Backend backend)
{
    g_autoptr(Executor) host = exec_new(NULL);
    const char *remedy = backends[backend].sdk.remedy;
    if (machine_has_sdk(host, backend))
        checkups_add(checkups, option, "its SDK is installed", true, HEALTH_OK, NULL);
    else if (recipe->device.backend == backend)
        checkups_add(checkups, option, "no SDK for the failing device", false, HEALTH_PROBLEM,
                     remedy);
    else
        checkups_add(checkups, option, "no SDK; a source build drops the option", false,
                     HEALTH_WARNING, remedy);
}

/* A project that is itself the toolchain can always build its own. */
static bool needs_sycl_compiler(const Task *task)
{
    if (task_builds_toolchain(task))
        return false;
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->devices == DEVICES_SYCL)
            return true;
    const Recipe *recipe = task->recipe;
    g_autofree char *options = strv_join(" ", recipe->configure.args);
    return recipe->nightly || text_has(options, TOOLCHAIN_PLACEHOLDER) ||
           text_has(options, "-fsycl") ||
           pattern_match("(?:icpx|dpcpp|dpclang\\+\\+)$", recipe->compiler.cxx, NULL);
}

/* Returns where a replay would get its SYCL compiler, or NULL. */
static char *sycl_compiler_source(const Task *task)
{
    const Recipe *recipe = task->recipe;
    if (task->overrides->toolchain)
        return g_strdup(task->overrides->toolchain);
    if (recipe->nightly)
        return g_strdup_printf("%s will be downloaded", recipe->nightly);
    g_autofree char *options = strv_join(" ", recipe->configure.args);
    g_autofree char *name = pattern_capture("(icpx|dpcpp|dpclang\\+\\+)$", recipe->compiler.cxx);
    if (name && !text_has(options, TOOLCHAIN_PLACEHOLDER))
        return process_find_program(name, NULL);
    return NULL;
}

static void check_sycl_compiler(GPtrArray *checkups, const Task *task)
{
    if (!needs_sycl_compiler(task))
        return;
    g_autofree char *source = sycl_compiler_source(task);
    checkups_add(checkups, "SYCL compiler", text_or(source, "CI built with one, and none is given"),
                 source != NULL, HEALTH_PROBLEM,
                 "give --toolchain DIR, here and to the replay, or replay with --from nightly");
}

/* Only a commit can tell whether it needs these, so a replay checks them once it has one. */
static void check_hwloc_tools(GPtrArray *checkups, const Profile *profile)
{
    if (!profile->configure_script)
        return;
    g_auto(GStrv) missing = NULL;
    STRV_EACH (tool, hwloc_tools) {
        g_autofree char *path = process_find_program(*tool, NULL);
        if (!path)
            strv_add(&missing, *tool);
    }
    g_autofree char *names = strv_in_words(missing ? missing : hwloc_tools, missing ? "or" : "and");
    g_autofree char *detail =
        g_strdup_printf("%s%s, for a static hwloc", missing ? "no " : "", names);
    checkups_add(checkups, "autotools", detail, !missing, HEALTH_WARNING, HWLOC_REMEDY);
}

static void check_task(GPtrArray *checkups, const Task *task)
{
    const Recipe *recipe = task->recipe;
    if (text_has_nocase(text_or(recipe->compiler.id, recipe->compiler.cxx), "clang"))
        check_program(checkups, "clang++", "clang", HEALTH_WARNING);
    check_sycl_compiler(checkups, task);
    if (strv_has(recipe->checks, "valgrind"))
        check_program(checkups, "valgrind", "valgrind", HEALTH_PROBLEM);
    STRV_EACH (word, recipe->configure.args) {
        const Option *option = profile_option(task->profile, *word);
        if (option && option->sdk)
            check_sdk(checkups, recipe, *word, option->sdk);
    }

    check_hwloc_tools(checkups, task->profile);
    check_profile(checkups, task->profile);
}

static bool check_project(GPtrArray *checkups, const Recipe *recipe, const Overrides *overrides,
                          GError **error)
{
    if (recipe) {
        g_autoptr(Task) task = task_new(recipe, overrides, error);
        if (task)
            check_task(checkups, task);
        return task != NULL;
    }
    g_autoptr(Profile) profile = profile_choose(NULL, TOOL_CONFIGURE_PY, error);
    if (!profile)
        return false;
    check_program(checkups, "clang++", "clang", HEALTH_WARNING);
    check_hwloc_tools(checkups, profile);
    check_profile(checkups, profile);
    return true;
}

static void check_host_compiler(GPtrArray *checkups)
{
    g_autofree char *clang = process_find_program("clang++", NULL);
    Health without_gcc = HEALTH_PROBLEM;
    if (clang)
        without_gcc = HEALTH_WARNING;
    check_program(checkups, "g++", "g++", without_gcc);
    check_program(checkups, "ccache", "ccache", HEALTH_WARNING);
}

static bool check_devices(GPtrArray *checkups, const Overrides *overrides, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(VisibleDevices) visible = visible_devices_list(overrides, &trouble);
    if (error_is(trouble, ERROR_INTERRUPTED))
        return fail_with(error, &trouble);
    if (!visible) {
        checkups_add(checkups, "devices", trouble->message, false, HEALTH_PROBLEM,
                     "mend that, so that the devices can be listed");
        return true;
    }
    BACKENDS_EACH (backend)
        check_backend(checkups, visible->inventory, backend);
    check_gpu_nodes(checkups);
    check_simulation(checkups, visible->simulates);
    return true;
}

static void check_token(GPtrArray *checkups)
{
    const char *detail = "GitHub gives logs and artifacts only with one";
    if (github_has_token())
        detail = "found";
    checkups_add(checkups, "token", detail, github_has_token(), HEALTH_WARNING,
                 "gh auth login, or set GITHUB_TOKEN");
}

static void check_sandbox(GPtrArray *checkups)
{
    SandboxKind kind = SANDBOX_NONE;
    access_choose_sandbox(&kind, NULL);
    bool found = kind != SANDBOX_NONE;
    checkups_add(checkups, "sandbox",
                 found ? sandbox_names[kind] : "none; unverified code would have all your rights",
                 found, HEALTH_WARNING,
                 "apt install bubblewrap, and leave " SANDBOX_SWITCH " unset");
}

GPtrArray *doctor_examine(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(GPtrArray) checkups = g_ptr_array_new_with_free_func(checkup_free);
    check_tools(checkups, overrides);
    check_git_version(checkups);
    check_host_compiler(checkups);
    if (!check_project(checkups, recipe, overrides, error))
        return NULL;
    check_directories(checkups);
    if (!check_devices(checkups, overrides, error))
        return NULL;
    check_sandbox(checkups);
    check_token(checkups);
    return g_steal_pointer(&checkups);
}
