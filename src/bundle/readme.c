#include "bundle/readme.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "device/probe.h"

#include <sys/utsname.h>

#define OUTPUT_LINES 40
#define QUERY_SECONDS 20

/* Text from a test or a driver goes into an indented block, where Markdown takes all as it is. */
static void add_block(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    g_string_append_c(out, '\n');
    STRV_EACH (line, lines)
        g_string_append_printf(out, "    %s\n", *line);
}

static void add_section(GString *out, const char *heading, const char *fact, const char *otherwise)
{
    g_string_append_printf(out, "\n## %s\n", heading);
    if (fact && *fact)
        add_block(out, fact);
    else
        g_string_append_printf(out, "\n%s\n", otherwise);
}

/* Returns what a program prints, even if it fails, or NULL if it is not installed. */
static char *query_with(char *const *environment, const Sandbox *sandbox, char *const *argv)
{
    Command command = {
        .argv = argv, .environment = environment, .sandbox = sandbox, .timeout = QUERY_SECONDS};
    g_autoptr(Process) process = process_run(&command, NULL);
    if (!process)
        return NULL;
    return g_strdup(process->out->str);
}

/* The system's own programs run outside the sandbox, so the toolchain must not be on their paths.
 */
static char *query(const FailedTest *failed, char *const *argv)
{
    return query_with(failed->machine, NULL, argv);
}

static char *driver_packages(const FailedTest *failed)
{
    g_autofree char *debian = query(
        failed, WORDS("dpkg-query", "--show", "intel-*", "libig[cd]*", "libze*", "level-zero*"));
    /* dpkg also lists packages that it has only heard of, with no version. */
    if (debian && *debian)
        return pattern_replace("(?m)^\\S+\\t\\n", debian, "");
    return query(failed, WORDS("rpm", "--query", "--all", "intel-*", "libze*", "*level-zero*"));
}

/* The other boot parameters would tell about the user's disks. */
static char *kernel_facts(void)
{
    struct utsname system = {0};
    uname(&system);
    GString *facts = g_string_new(system.release);
    g_autofree char *boot = file_read("/proc/cmdline", MIB, NULL, NULL);
    g_auto(GStrv) parameters = g_strsplit_set(text_or(boot, ""), " \n", -1);
    STRV_EACH (parameter, parameters)
        if (pattern_match("^(?:i915|xe|intel_iommu|iommu)[.=]", *parameter, NULL))
            g_string_append_printf(facts, " %s", *parameter);
    STRV_EACH (module, WORDS("i915", "xe"))
        if (file_exists_in("/sys/module", *module))
            g_string_append_printf(facts, "\nmodule %s is loaded", *module);
    return g_string_free(facts, FALSE);
}

static void add_system(GString *out, const FailedTest *failed)
{
    const Device *device = &failed->result->device;
    g_autofree char *described = device_describe(device);
    add_section(out, "GPU Hardware", described, "The test uses no device.");
    if (device->simulated)
        g_string_append(out, "\nThe driver simulated this GPU, with the variables in run.sh. "
                             "No kernel ran, and no GPU is needed.\n");

    g_auto(GStrv) nodes = directory_glob("/dev/dri", "*");
    g_auto(GStrv) addresses = directory_glob("/dev/dri/by-path", "*");
    strv_extend(&nodes, addresses);
    g_autofree char *dri = strv_join("\n", nodes);
    add_section(out, "DRI Devices Information", dri, "The machine has no /dev/dri.");
    g_autofree char *vga = query(failed, WORDS("lspci", "-nnvk", "-d", "8086::0300"));
    g_autofree char *headless = query(failed, WORDS("lspci", "-nnvk", "-d", "8086::0380"));
    g_autofree char *pci = g_strconcat(text_or(vga, ""), headless, NULL);
    add_section(out, "GPU Detailed Information (lspci output)", pci,
                "lspci lists no GPU of Intel's, or is not installed.");

    add_section(out, "Driver Version", device->driver, "It is not known.");
    g_autofree char *packages = driver_packages(failed);
    add_section(out, "Installed GPU Driver Packages", packages, "The package manager lists none.");
    add_section(out, "Driver Installation Details", NULL,
                "*To be filled in: how the driver was installed.*");
    if (map_get(failed->environment, LEVEL_ZERO_DRIVERS))
        g_string_append(out, "\nIt was loaded through " LEVEL_ZERO_DRIVERS
                             ", so it may not be among those packages.\n");
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    add_section(out, "Linux Distribution", distribution, "It is not known.");
    g_autofree char *kernel = kernel_facts();
    add_section(out, "Kernel Version & Boot Parameters", kernel, "It is not known.");
    if (failed->pinned) {
        g_autofree char *host =
            text_first_line(text_or(failed->pinned->tree->compiler->banner, ""));
        add_section(out, "Compiler", host, "It is not known.");
    }
    if (!failed->compiler)
        return;
    g_autofree char *banner =
        query_with(failed->environment, failed->sandbox, WORDS(failed->compiler, "--version"));
    g_autofree char *version = text_first_line(text_or(banner, ""));
    add_section(out, "oneAPI Version", version, "It is not known.");
}

static void add_behaviour(GString *out, const FailedTest *failed, const char *output)
{
    const TestResult *test = failed->test;
    g_autofree char *summary = failure_summary(failed->failure);
    g_autofree char *ending = text_last_lines(output, OUTPUT_LINES);
    g_autofree char *actual = g_strconcat(summary, "\n\n", ending, NULL);
    add_section(out, "Actual Behavior", actual, "");
    add_section(out, "Expected Behavior", NULL, "Every step of run.sh exits with 0.");
    g_string_append_printf(out,
                           "\n## Reproduction Rate\n\nIt failed so in %" G_GINT64_FORMAT
                           " of %" G_GINT64_FORMAT
                           " runs, and again when this bundle was checked.\n",
                           test->reproductions, test->runs);
}

static void add_origin(GString *out, const FailedTest *failed)
{
    const Result *result = failed->result;
    g_autoptr(GString) origin = g_string_new(failed->test->test);
    if (result->repository && result->commit)
        g_string_append_printf(origin, "\nof %s at %s", result->repository, result->commit);
    g_autofree char *device = device_describe(&result->ci_device);
    if (device)
        g_string_append_printf(origin, "\nfailed in CI on %s", device);
    if (device && result->ci_device.driver)
        g_string_append_printf(origin, ", driver %s", result->ci_device.driver);
    add_section(out, "Additional Notes", origin->str, "");
}

static void add_steps(GString *out, const FailedTest *failed)
{
    add_section(out, "Steps to Reproduce", failed->toolchain ? "./run.sh TOOLCHAIN" : "./run.sh",
                "");
    g_string_append_c(out, '\n');
    if (failed->toolchain)
        g_string_append(out, "TOOLCHAIN is a DPC++: a directory with bin/clang++ or bin/icpx.\n");
    if (failed->pinned)
        g_string_append_printf(
            out,
            "The script fetches commit %s%s into the current directory,\n"
            "and builds it with CMake and ninja, so it needs all that the project's build does.\n",
            failed->pinned->commit, failed->pinned->patch ? " with " PATCH_FILE : "");
    g_string_append(
        out,
        "The script holds the commands and variables. It exits with 1 if the failure shows, 0 if the\n"
        "test passes, 3 if it fails in another way, and 4 if it cannot tell. Its first lines say how\n"
        "to choose another device.\n");
}

char *readme_write(const FailedTest *failed, char *const *files, const char *output)
{
    GString *out =
        g_string_new(failed->pinned ? "# A failing googletest case\n" : "# A failing SYCL test\n");
    add_steps(out, failed);
    add_behaviour(out, failed, output);
    g_autofree char *listing = strv_join("\n", files);
    add_section(out, "Source Code / Reproducer", listing, "");
    add_system(out, failed);
    add_origin(out, failed);
    return g_string_free(out, FALSE);
}
