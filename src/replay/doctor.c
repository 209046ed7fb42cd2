#include "replay/doctor.h"

#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "build/machine.h"
#include "device/probe.h"
#include "exec/host.h"
#include "fetch/github.h"

#include <sys/statvfs.h>
#include <unistd.h>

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

static const struct {
    const char *program, *package;
    bool on_host;
} tools[] = {
    {"git", "git", true},
    {"cmake", "cmake", false},
    {"ninja", "ninja-build", false},
    {"python3", "python3", false},
};

static void add(GPtrArray *checks, const char *name, Health status, const char *detail,
                const char *remedy)
{
    Checkup found = {(char *)name, status, (char *)detail,
                     status == HEALTH_OK ? NULL : (char *)remedy};
    g_ptr_array_add(checks, checkup_copy(&found));
}

static void check_program(GPtrArray *checks, const char *program, const char *package,
                          Health without)
{
    g_autofree char *path = process_find_program(program, NULL);
    g_autofree char *remedy = g_strconcat("apt install ", package, NULL);
    add(checks, program, path ? HEALTH_OK : without, text_or(path, "not on PATH"), remedy);
}

static bool require_tools(void *data, GError **error)
{
    const Overrides *overrides = data;
    g_autoptr(GPtrArray) checks = g_ptr_array_new_with_free_func(checkup_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (tools[i].on_host || !overrides->container)
            check_program(checks, tools[i].program, tools[i].package, HEALTH_PROBLEM);
    ARRAY_EACH (Checkup, check, checks)
        if (check->remedy)
            return fail(error, ERROR_UNANSWERED, "%s is %s: %s", check->name, check->detail,
                        check->remedy);
    return true;
}

bool doctor_require_tools(const Context *context, GError **error)
{
    Chore chore = {require_tools, (void *)context->task->overrides};
    return exec_chore(context->exec, &chore, error);
}

static void check_size(GPtrArray *checks, const Profile *profile)
{
    struct statvfs disk = {0};
    g_autofree char *place = cache_path(".");
    while (statvfs(place, &disk) != 0 && strlen(place) > 1)
        text_take(&place, g_path_get_dirname(place));
    gint64 free_gb = (gint64)(disk.f_bavail * disk.f_frsize / GIB);
    g_autofree char *space =
        g_strdup_printf("%" G_GINT64_FORMAT " GB free; a source build may take %" G_GINT64_FORMAT,
                        free_gb, profile->disk_gb);
    add(checks, "disk", free_gb >= profile->disk_gb ? HEALTH_OK : HEALTH_WARNING, space,
        "cirepro cache prune, or set XDG_CACHE_HOME to a larger disk");
    g_autofree char *memory =
        g_strdup_printf("%" G_GINT64_FORMAT " MB; builds use %" G_GINT64_FORMAT " jobs",
                        machine_memory_mb(), machine_build_jobs(profile));
    add(checks, "memory",
        machine_memory_mb() >= 2 * profile->job_memory_mb ? HEALTH_OK : HEALTH_WARNING, memory,
        "add swap, or use a prebuilt toolchain");
}

static void check_modules(GPtrArray *checks, const Profile *profile)
{
    STRV_EACH (module, profile->python_modules) {
        g_autofree char *found = process_output(
            &(Command){.argv =
                           WORDS("python3", "-c", "import sys; __import__(sys.argv[1])", *module)},
            NULL);
        g_autofree char *remedy = g_strdup_printf(
            "apt install python3-%s, or python3 -m pip install %s", *module, *module);
        add(checks, *module, found ? HEALTH_OK : HEALTH_WARNING,
            found ? "Python module" : "python3 cannot import it", remedy);
    }
}

static void check_backend(GPtrArray *checks, const Inventory *inventory, const char *backend,
                          const char *remedy)
{
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (LocalDevice, local, inventory->devices)
        if (text_equal(local->device.backend, backend))
            strv_add(&names, text_or(local->device.name, "?"));
    g_autofree char *detail = names ? strv_join(", ", names) : g_strdup("no device");
    STRV_EACH (problem, inventory->problems)
        if (!names && text_has(*problem, backend))
            text_set(&detail, *problem);
    add(checks, backend, names ? HEALTH_OK : HEALTH_WARNING, detail, remedy);
}

/* backend NULL: both. */
static void check_devices(GPtrArray *checks, const char *backend)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(Inventory) inventory = probe_devices(environment, NULL);
    if (!inventory)
        return;
    if (!backend || text_equal(backend, "level_zero"))
        check_backend(checks, inventory, "level_zero", "apt install libze1 libze-intel-gpu1");
    if (!backend || text_equal(backend, "opencl"))
        check_backend(checks, inventory, "opencl",
                      "apt install ocl-icd-libopencl1, and intel-opencl-icd or pocl-opencl-icd");
    STRV_EACH (problem, inventory->problems)
        if (text_after(*problem, "the "))
            add(checks, "driver", HEALTH_WARNING, *problem, "reinstall or remove that driver");
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    STRV_EACH (node, nodes) {
        bool usable = access(*node, R_OK | W_OK) == 0;
        add(checks, *node, usable ? HEALTH_OK : HEALTH_WARNING,
            usable ? "readable and writable" : "permission denied",
            "sudo usermod -aG render $USER, then log in again");
    }
    if (!nodes)
        add(checks, "/dev/dri", HEALTH_WARNING, "no GPU node",
            "load the i915 or xe kernel driver; in a container, pass --device /dev/dri");
}

/* Returns the device that the first tests want, or NULL if they need none. */
static const Device *first_wanted_device(const Task *task)
{
    if (!task->batches->len)
        return NULL;
    const Batch *first = task->batches->pdata[0];
    if (first->suite->devices == DEVICES_NONE)
        return NULL;
    return first->wanted;
}

void doctor_warn_before_build(const Task *task)
{
    if (task->overrides->container)
        return;
    const Profile *profile = task->profile;
    const Device *device = first_wanted_device(task);
    g_autoptr(GPtrArray) checks = g_ptr_array_new_with_free_func(checkup_free);
    check_size(checks, profile);
    check_modules(checks, profile);
    if (device && device->backend)
        check_devices(checks, device->backend);
    ARRAY_EACH (Checkup, check, checks)
        if (check->remedy &&
            (!text_after(check->name, "/dev/dri") || (device && text_equal(device->type, "gpu"))))
            ui_note_once("warning: %s: %s (%s)", check->name, check->detail, check->remedy);
}

static void check_sdk(GPtrArray *checks, const Recipe *recipe, const char *option,
                      const char *backend)
{
    g_autoptr(Executor) host = host_executor_new(NULL);
    const char *remedy = machine_sdk_remedy(backend);
    if (machine_has_sdk(host, backend))
        add(checks, option, HEALTH_OK, "its SDK is installed", remedy);
    else if (text_equal(recipe->device.backend, backend))
        add(checks, option, HEALTH_PROBLEM, "no SDK for the failing device", remedy);
    else
        add(checks, option, HEALTH_WARNING, "no SDK; a source build drops the option", remedy);
}

static void check_recipe(GPtrArray *checks, const Recipe *recipe, const Profile *profile)
{
    if (text_has_nocase(text_or(recipe->compiler.id, recipe->compiler.cxx), "clang"))
        check_program(checks, "clang++", "clang", HEALTH_WARNING);
    if (strv_has(recipe->checks, "valgrind"))
        check_program(checks, "valgrind", "valgrind", HEALTH_PROBLEM);
    STRV_EACH (word, recipe->configure.args) {
        const Option *option = profile_option(profile, *word);
        if (option && option->sdk)
            check_sdk(checks, recipe, *word, option->sdk);
    }
}

GPtrArray *doctor_examine(const Recipe *recipe, GError **error)
{
    g_autoptr(Profile) profile = recipe ? profile_load(recipe->profile, error)
                                        : profile_choose(NULL, TOOL_CONFIGURE_PY, error);
    if (!profile)
        return NULL;
    GPtrArray *checks = g_ptr_array_new_with_free_func(checkup_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        check_program(checks, tools[i].program, tools[i].package, HEALTH_PROBLEM);
    g_autofree char *clang = process_find_program("clang++", NULL);
    check_program(checks, "g++", "g++", clang ? HEALTH_WARNING : HEALTH_PROBLEM);
    if (recipe)
        check_recipe(checks, recipe, profile);
    else
        check_program(checks, "clang++", "clang", HEALTH_WARNING);
    check_program(checks, "ccache", "ccache", HEALTH_WARNING);
    check_modules(checks, profile);
    check_size(checks, profile);
    check_devices(checks, NULL);
    bool token = github_has_token();
    add(checks, "token", token ? HEALTH_OK : HEALTH_WARNING,
        token ? "found" : "GitHub gives logs and artifacts only with one",
        "gh auth login, or set GITHUB_TOKEN");
    return checks;
}
