#include "run/lit_suite.h"

#include "base/limits.h"
#include "base/shell.h"
#include "log/command.h"
#include "run/rules.h"
#include "run/workspace.h"

/* Before upstream's lit could tell GPU families apart, CI passed them as parameters. */
static const struct {
    const char *param, *architectures;
} gpu_families[] = {
    {"gpu-intel-gen12", "^intel_gpu_(?:tgllp|rkl|adl_.|dg1)$"},
    {"gpu-intel-dg1", "^intel_gpu_dg1$"},
    {"gpu-intel-dg2", "^intel_gpu_acm_"},
    {"gpu-intel-pvc", "^intel_gpu_pvc"},
    {"matrix", "^intel_gpu_(?:acm_|pvc)"},
    {"matrix-xmx8", "^intel_gpu_acm_"},
};

void lit_suite_free(LitSuite *suite)
{
    g_free(suite->lit);
    g_free(suite->directory);
    g_strfreev(suite->params);
    g_clear_pointer(&suite->lock, lock_free);
    g_free(suite);
}

/* Debian keeps LLVM's test tools off PATH, in a directory for each version. The newest is taken. */
static char *find_llvm_tool(const char *path)
{
    g_auto(GStrv) versions = directory_glob("/usr/lib", "llvm-??");
    for (guint i = strv_count(versions); i-- > 0;)
        if (file_exists_in(versions[i], path))
            return path_join(versions[i], path);
    return NULL;
}

static char *find_lit(Run *run)
{
    const char *own = run->profile->lit;
    if (own && (run->plan || file_exists_in(run->tests_directory, own)))
        return path_join(run->tests_directory, own);
    /* It must be the Python script itself, and not a shell wrapper such as pyenv's. */
    g_autofree char *installed = step_find_program(run, "lit");
    return installed && file_contains(installed, "import ")
               ? g_steal_pointer(&installed)
               : find_llvm_tool("build/utils/lit/lit.py");
}

static void offer_filecheck(Run *run)
{
    g_autofree char *on_path = step_find_program(run, "FileCheck");
    g_autofree char *elsewhere = on_path ? NULL : find_llvm_tool("bin/FileCheck");
    g_autofree char *directory = elsewhere ? g_path_get_dirname(elsewhere) : NULL;
    g_autofree char *path =
        directory ? g_strconcat(text_or(map_get(run->environment, "PATH"), "/usr/bin"), ":",
                                directory, NULL)
                  : NULL;
    if (path)
        map_set(&run->environment, "PATH", path);
}

/* One build directory for each toolchain and device, so that devices can run side by side. */
static bool configure_standalone(Run *run, const Batch *batch, LitSuite *suite, GError **error)
{
    g_autofree char *sources = path_join(run->tests_directory, batch->suite->standalone);
    g_autofree char *device = device_describe(&batch->device);
    g_autofree char *identity =
        g_strjoin("\n", sources, run->toolchain_compiler, text_or(device, ""),
                  text_or(map_get(batch->variables, "ZE_AFFINITY_MASK"), ""),
                  text_or(run->image, ""), g_get_host_name(), NULL);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *name = g_strconcat("e2e-", digest, NULL);
    g_autofree char *workspace = g_path_get_dirname(run->tests_directory);
    suite->directory = path_join(workspace, run->plan ? "e2e" : name);
    g_autofree char *state = g_strjoin(
        "\n", run->tests.id,
        run->source_directory ? run->source.id : text_or(run->toolchain_banner, ""), NULL);
    if (!run->plan) {
        if (!file_exists(sources))
            return fail(error, ERROR_UNANSWERED, "not found: this commit has no %s",
                        batch->suite->standalone);
        if (!(suite->lock = lock_take(suite->directory, LOCK_EXCLUSIVE, error)))
            return false;
        if (mark_is(suite->directory, "cirepro-configured", state))
            return true;
        if (!tree_remove(suite->directory, error))
            return false;
    }
    g_autofree char *compiler = g_strconcat("-DCMAKE_CXX_COMPILER=", run->toolchain_compiler, NULL);
    g_autofree char *lit = g_strconcat("-DLLVM_LIT=", suite->lit, NULL);
    g_autoptr(StepOutput) output =
        step_run(run,
                 &(Step){.label = "configure-tests",
                         .argv = WORDS("cmake", "-GNinja", "-S", sources, "-B", suite->directory,
                                       compiler, lit)},
                 error);
    if (output && output->status)
        return fail(error, ERROR_UNANSWERED,
                    "the build broke here first: the tests cannot be configured; see %s",
                    output->log_path);
    return output &&
           (run->plan || mark_write(suite->directory, "cirepro-configured", state, error));
}

/* Asks lit which of the configurations in a tree makes the suite of this name. */
static char *search_suite(Run *run, const LitSuite *suite, const char *root, const char *glob,
                          const char *name)
{
    g_auto(GStrv) configurations = directory_find(root, glob);
    g_autofree char *heading = g_strconcat(" ", name, " - ", NULL);
    STRV_EACH (configuration, configurations) {
        g_autofree char *directory = g_path_get_dirname(*configuration);
        g_auto(GStrv) argv = g_strdupv(WORDS("python3", suite->lit, "--show-suites", directory));
        STRV_EACH (param, suite->params)
            strv_extend(&argv, WORDS("--param", *param));
        g_autofree char *listed = step_query(run, argv);
        g_autofree char *entry = pattern_replace("(?m)^ +", text_or(listed, ""), "  ");
        for (const char *at = entry; (at = strstr(at, heading)); at++)
            if (at > entry && at[-1] == ' ')
                return pattern_capture(
                    text_has(glob, "site") ? "Exec Root *: (.+)" : "Source Root *: (.+)", at);
    }
    return NULL;
}

static bool locate_in_build(Run *run, const Batch *batch, LitSuite *suite, const char *name,
                            GError **error)
{
    if (batch->suite->directory || run->plan)
        suite->directory = path_join(run->build_directory, batch->suite->directory);
    if (run->plan && !batch->suite->directory)
        plan_comment(run, "OPEN: where in the build tree the suite '%s' is", name);
    if (!suite->directory)
        suite->directory = search_suite(run, suite, run->build_directory, "lit.site.cfg*", name);
    if (!suite->directory)
        suite->directory = search_suite(run, suite, run->source_directory, "lit.cfg*", name);
    if (!suite->directory)
        return fail(error, ERROR_UNANSWERED, "not found: this build has no lit suite named '%s'",
                    name);
    return run->plan || (suite->lock = lock_take(suite->directory, LOCK_EXCLUSIVE, error));
}

/* Upstream's eras are told apart by what its lit configuration mentions. */
static void add_device_params(Run *run, const Batch *batch, LitSuite *suite)
{
    const Device *device = &batch->device;
    g_autofree char *path = path_join(run->tests_directory, batch->suite->standalone, "lit.cfg.py");
    g_autofree char *config = run->plan ? g_strdup("level_zero_v1 level_zero_v2")
                                        : file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    g_autofree char *with_adapter = g_strconcat("level_zero_", device->adapter, NULL);
    const char *backend =
        device->adapter && text_has(config, with_adapter) ? with_adapter : device->backend;
    g_autofree char *old_name = g_strconcat("ext_oneapi_", backend, NULL);
    if (pattern_match("ext_oneapi_level_zero['\"]\\s*:", config, NULL) &&
        strv_has(WORDS("level_zero", "cuda", "hip"), backend))
        backend = old_name;
    const char *type = text_equal(device->type, "fpga") &&
                               pattern_match("['\"]acc['\"]", config, NULL) &&
                               !text_has(config, "\"fpga\"")
                           ? "acc"
                           : device->type;

    if (text_has(config, "sycl_be") && !text_has(config, "sycl_devices")) {
        strv_addf(&suite->params, "sycl_be=%s", backend);
        strv_addf(&suite->params, "target_devices=%s", type);
    } else {
        strv_addf(&suite->params, "sycl_devices=%s:%s", backend, type);
    }
    for (size_t i = 0;
         !text_has(config, "device_family_arch_map") && i < G_N_ELEMENTS(gpu_families); i++)
        if (text_has(config, gpu_families[i].param) &&
            pattern_match(gpu_families[i].architectures, device->architecture, NULL))
            strv_addf(&suite->params, "%s=True", gpu_families[i].param);
}

/* lit scrubs the environment, so what the tests need goes in a parameter. */
static bool add_environment_param(const Run *run, const Batch *batch, LitSuite *suite,
                                  GError **error)
{
    g_auto(GStrv) variables = NULL;
    STRV_EACH (entry, run->environment)
        if (pattern_match("^(?:ZE_|ZES_|OCL_ICD_|POCL_|RUSTICL_|(?:CUDA|HIP)_VISIBLE)[^,]*$",
                          *entry, NULL))
            strv_add(&variables, *entry);
    map_merge(&variables, batch->variables);
    if (text_has(map_get(suite->params, "sycl_devices"), "level_zero_v"))
        map_unset(&variables, "UR_LOADER_USE_LEVEL_ZERO_V2");
    STRV_EACH (entry, variables)
        if (strchr(*entry, ','))
            return fail(error, ERROR_UNANSWERED,
                        "lit's extra_environment cannot carry the comma in %s", *entry);
    g_autofree char *joined = strv_join(",", variables);
    if (variables)
        map_set(&suite->params, "extra_environment", joined);
    return true;
}

/* Where a build has several check targets for a suite, the one that covers most has the longest
 * value. */
static void add_build_params(const Run *run, const Batch *batch, LitSuite *suite)
{
    g_autofree char *path = batch->suite->build_params && !run->plan
                                ? path_join(run->build_directory, "build.ninja")
                                : NULL;
    g_autofree char *rules = path ? file_read(path, LIMIT_JSON_BYTES, NULL, NULL) : NULL;
    STRV_EACH (name, batch->suite->build_params) {
        for (const char *at = rules; at && (at = strstr(at, *name)); at++) {
            g_autofree char *value = pattern_capture("^=[\\\\\"]*([\\w,.-]+)", at + strlen(*name));
            if (value && strlen(value) > strlen(text_or(map_get(suite->params, *name), "")))
                map_set(&suite->params, *name, value);
        }
    }
}

/* Where the profile does not know the suite, the target that CI built says how lit is run. */
static void add_target_params(const Run *run, const Batch *batch, LitSuite *suite)
{
    if (run->plan || batch->suite->targets || batch->suite->standalone || !run->recipe->targets)
        return;
    g_autoptr(GPtrArray) rules = rules_read(run->build_directory);
    ARRAY_EACH (Rule, rule, rules) {
        if (!rule->outputs || !strv_has(run->recipe->targets, text_basename(*rule->outputs)))
            continue;
        g_autoptr(GPtrArray) commands = shell_parse(rule->command);
        ARRAY_EACH (ShellCommand, command, commands)
            command_read_lit_params(command->words, &suite->params);
    }
}

/* A build-only job compiles each test for every vendor. */
static void drop_targets_without_sdk(Run *run, Batch *batch, LitSuite *suite)
{
    static const char *const sdks[][2] = {{"nvidia", "cuda"}, {"amd", "hip"}};
    const char *given = map_get(suite->params, "sycl_build_targets");
    g_auto(GStrv) targets = g_strsplit(text_or(given, ""), ";", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(sdks); i++)
        if (strv_has(targets, sdks[i][0]) && targets[1] && !step_has_sdk(run, sdks[i][1]))
            strv_remove(targets, sdks[i][0]);
    g_autofree char *kept = strv_join(";", targets);
    if (!given || text_equal(given, kept))
        return;
    result_compare(run->result, "lit.sycl_build_targets", given, kept, true);
    text_set_if_unknown(&batch->doubt, "it was not built for the targets whose SDK is missing");
    map_set(&suite->params, "sycl_build_targets", kept);
}

LitSuite *lit_suite_open(Run *run, Batch *batch, const char *name, GError **error)
{
    g_autoptr(LitSuite) suite = g_new0(LitSuite, 1);
    suite->lit = find_lit(run);
    if (!suite->lit) {
        fail(error, ERROR_UNANSWERED, "lit is not installed: python3 -m pip install lit");
        return NULL;
    }
    offer_filecheck(run);
    map_merge(&suite->params, batch->suite->params);
    add_build_params(run, batch, suite);
    add_target_params(run, batch, suite);
    map_merge(&suite->params, run->recipe->lit);
    drop_targets_without_sdk(run, batch, suite);
    if (batch->suite->devices == DEVICES_SYCL && batch->device.backend)
        add_device_params(run, batch, suite);
    if (strv_has(run->recipe->checks, "valgrind"))
        map_set(&suite->params, "run_launcher", "valgrind");
    bool found = (!batch->suite->standalone || add_environment_param(run, batch, suite, error)) &&
                 (batch->suite->standalone ? configure_standalone(run, batch, suite, error)
                                           : locate_in_build(run, batch, suite, name, error));
    return found ? g_steal_pointer(&suite) : NULL;
}
