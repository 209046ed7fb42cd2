/* Steps of intel/llvm's workflows that a plain reading of their scripts would get wrong. */
#include "log/scanner.h"

#include "base/shell.h"
#include "log/cmake_option.h"

#define MOST_TEST_STEPS 256
#define UNIFIED_RUNTIME_SCRIPT "(?:/ur-test|/ur_ci_utils\\.py|/ur_test_summary\\.py)\"? "

/* These actions show that a job is not one of builds and tests. */
static const struct {
    const char *action;
    Family family;
} telling_actions[] = {
    {"./devops/actions/run-tests/benchmark", FAMILY_BENCHMARK},
    {"./devops/actions/benchmarking/", FAMILY_BENCHMARK},
    {"./devops/actions/blender/", FAMILY_APPLICATION},
    {"./devops/actions/pytorch/", FAMILY_APPLICATION},
    {"./devops/actions/build_container", FAMILY_PUBLICATION},
    {"./devops/actions/sign_artifacts", FAMILY_PUBLICATION},
    {"softprops/action-gh-release", FAMILY_PUBLICATION},
};

static bool holds_test_binaries(const char *artifact)
{
    return pattern_match("e2e_?bin|cts_bin", artifact, NULL);
}

bool intel_llvm_read_action(Scanner *scanner)
{
    Log *log = scanner->log;
    const char *action = scanner->step.title;
    for (size_t i = 0; i < G_N_ELEMENTS(telling_actions); i++)
        if (text_after(action, telling_actions[i].action) && !log->failures->len)
            log->family = telling_actions[i].family;

    const char *artifact = map_get(scanner->step.with, "name");
    TestStep *step = log_last_step(log);
    if (artifact && step && text_after(action, "actions/upload-artifact"))
        text_set_if_unknown(&step->upload, artifact);
    if (!text_after(action, "actions/download-artifact") || !holds_test_binaries(artifact))
        return false;
    if (!scanner->testing)
        text_set_if_unknown(&log->binaries_used, artifact);
    return true;
}

/* The log keeps owning the step. Past the limit, the last one stands for those that follow. */
static TestStep *add_step(Scanner *scanner)
{
    Log *log = scanner->log;
    if (log->steps->len >= MOST_TEST_STEPS)
        return log_last_step(log);
    TestStep *step = test_step_new();
    step->environment = g_strdupv(scanner->step.environment);
    schema_assign(&preparation_schema, &step->before, &log->prepared);
    g_ptr_array_add(log->steps, step);
    return step;
}

/* The script builds a check target into a file. Later steps call it again to print that file. */
static void read_unified_runtime_script(Scanner *scanner, const char *script)
{
    g_autofree char *word =
        pattern_capture(UNIFIED_RUNTIME_SCRIPT "+run(?:-tests)? +\"?(\\$?\\{?[\\w-]+)", script);
    if (!word)
        return;
    const char *type = word;
    if (*word == '$')
        type = map_get(scanner->step.environment, word + strspn(word, "${"));
    TestStep *step = add_step(scanner);
    if (text_equal(type, "adapter-specific"))
        text_set(&step->target, "check-unified-runtime-adapter");
    else if (text_equal(type, "conformance"))
        text_set(&step->target, "check-unified-runtime-conformance");
    else
        strv_add(&step->doubts, "the log does not show which tests Unified Runtime's script ran");
}

/* cirepro names the compiler and its directory itself, and builds only the categories that failed.
 */
static void read_cts_options(ShellCommand *command, void *data)
{
    TestStep *step = data;
    if (!text_equal(command->words[0], "cmake"))
        return;
    char **our_own = WORDS("CMAKE_CXX_COMPILER", "DPCPP_INSTALL_DIR", "SYCL_CTS_EXCLUDE_*");
    STRV_EACH (word, command->words) {
        g_auto(CmakeOption) option = cmake_option_parse(*word);
        if (option.name && !strv_matches(our_own, option.name))
            strv_add(&step->options, *word);
    }
}

static void read_cts_build(Scanner *scanner, const char *script)
{
    g_auto(GStrv) variables = g_strdupv(scanner->step.environment);
    shell_each(script, &variables, read_cts_options, add_step(scanner));
    scanner->compiler_is_next = false;
}

/* In the suite's own CI, it is the project. Here it is only a test of another job's toolchain. */
static bool builds_cts(const Log *log, const char *script)
{
    return log->toolchain_used && pattern_match("-DSYCL_IMPLEMENTATION[:=]", script, NULL);
}

static bool runs_cts(const char *script)
{
    return pattern_match("(?:find|for \\w+ in) (?:\\./)?build-cts/bin", script, NULL);
}

bool intel_llvm_read_script(Scanner *scanner)
{
    const char *script = scanner->step.script->str;
    /* A Unified Runtime job may name its GPU only in its last step. */
    scanner->step.lists_devices = scanner->from_runner && !scanner->sycl_ls->devices->len &&
                                  text_has(script, "/get_system_info.sh");
    if (pattern_match(UNIFIED_RUNTIME_SCRIPT, script, NULL))
        read_unified_runtime_script(scanner, script);
    else if (builds_cts(scanner->log, script))
        read_cts_build(scanner, script);
    else if (runs_cts(script))
        add_step(scanner);
    else
        return false;
    return true;
}

/* Its scripts install drivers, call the build, or describe the machine. */
bool intel_llvm_script_is_harmless(const char *path)
{
    return pattern_match("/(?:devops|buildbot)/|/(?:sycl-ls|urinfo|get_system_info\\.sh)$", path,
                         NULL);
}

GStrv intel_llvm_adapters_tested(const Log *log, const TestStep *step)
{
    static const char *const adapters[][2] = {
        {"UR_BUILD_ADAPTER_L0", "level_zero_v1"}, {"UR_BUILD_ADAPTER_L0_V2", "level_zero_v2"},
        {"UR_BUILD_ADAPTER_OPENCL", "opencl"},    {"UR_BUILD_ADAPTER_CUDA", "cuda"},
        {"UR_BUILD_ADAPTER_HIP", "hip"},          {"UR_BUILD_ADAPTER_NATIVE_CPU", "native_cpu:cpu"},
    };
    if (!pattern_match("^check-unified-runtime-(?:adapter|conformance)", step->target, NULL))
        return NULL;
    GStrv selectors = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++)
        if (cmake_options_enable(log->configure.args, adapters[i][0]))
            strv_add(&selectors, adapters[i][1]);
    return selectors;
}
