/* What only intel/llvm's jobs do: steps that a plain reading of their scripts would get wrong,
 * buildbot/configure.py, and the settings of the end-to-end suite. */
#include "failure/command_key.h"
#include "log/cmake_option.h"
#include "log/script.h"

#define MOST_OPTIONS 1024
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
    if (holds_test_binaries(artifact) && step && text_after(action, "actions/upload-artifact"))
        text_set_if_unknown(&step->upload, artifact);
    if (!text_after(action, "actions/download-artifact") || !holds_test_binaries(artifact))
        return false;
    if (!scanner->reading->testing)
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
    strv_replace(&step->lit, g_strdupv(scanner->suite_params));
    test_command_read_lit_options(map_get(step->environment, "EXTRA_LIT_OPTS"), step);
    if (text_equal(type, "e2e"))
        text_set(&step->target, "check-sycl-e2e");
    else if (text_equal(type, "adapter-specific"))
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
    scanner->step.lists_devices = !scanner->reading->pasted &&
                                  !devices_were_listed(scanner->devices) &&
                                  text_has(script, "/get_system_info.sh");
    Match limit;
    if (pattern_match("\\btimeout (\\d{1,4})m ", script, &limit))
        scanner->reading->time_limit = match_number(&limit, 1) * 60;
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

/* argparse prints every dash of a name as an underscore. These names have real ones. */
static char *const *const names_with_underscores =
    WORDS("native_cpu", "add_security_flags", "level_zero_adapter_version");

static char *const *const defaults =
    WORDS("--cmake-gen=Ninja", "--hip-platform=AMD", "--host-target=X86", "--host-target=host",
          "--level_zero_adapter_version=ALL");

/* One NAME=VALUE of a Python repr. The value is a word, a string or a list of strings. */
static const char printed_field[] =
    "(\\w+)=(\\w+|'[^']*'|\"[^\"]*\"|\\[(?:'[^']*'|\"[^\"]*\"|[, ])*\\])";

static char *option_of(const char *field)
{
    char *option = g_strconcat("--", field, NULL);
    if (!strv_has(names_with_underscores, field))
        g_strdelimit(option, "_", '-');
    return option;
}

static void add_field(GStrv *options, const char *name, const char *value)
{
    g_autofree char *option = option_of(name);
    if (text_equal(value, "True"))
        strv_add(options, option);
    Match item;
    for (; pattern_match("(?|'([^']*)'|\"([^\"]*)\")", value, &item); value = match_rest(&item)) {
        g_autofree char *text = match_group(&item, 1);
        g_autofree char *word = g_strconcat(option, "=", text, NULL);
        if (*text && !strv_has(defaults, word))
            strv_add(options, word);
    }
}

static GStrv namespace_options(const char *printed)
{
    GStrv options = NULL;
    Match field;
    while (pattern_match(printed_field, printed, &field) && strv_count(options) < MOST_OPTIONS) {
        g_autofree char *name = match_group(&field, 1);
        g_autofree char *value = match_group(&field, 2);
        add_field(&options, name, value);
        printed = match_rest(&field);
    }
    return options;
}

/* configure.py prints its options expanded, though without those that it passes through. */
bool configure_py_feed(Scanner *scanner, const Line *line)
{
    if (!text_after(line->text, "args:Namespace("))
        return false;
    Log *log = scanner->log;
    bool command_was_seen = log->configure.tool == TOOL_CONFIGURE_PY;
    if (command_was_seen && !log->unresolved)
        return true;
    if (!scanner_trusts(scanner, log->configure.tool != TOOL_UNKNOWN))
        return true;

    GStrv args = namespace_options(line->text);
    STRV_EACH (arg, log->configure.args)
        if (command_was_seen && text_after(*arg, "-D"))
            strv_add(&args, *arg);
    log->configure.tool = TOOL_CONFIGURE_PY;
    strv_replace(&log->configure.args, args);
    strv_replace(&log->unresolved, NULL);
    scanner_note_line(scanner, "configure", line->number);
    return true;
}

static char *build_directory(const ScriptContext *context, char *const *args)
{
    STRV_EACH (arg, args) {
        const char *directory = text_after(*arg, "--obj-dir=");
        if (strv_has(WORDS("-o", "--obj-dir"), *arg))
            directory = arg[1];
        if (directory)
            return g_canonicalize_filename(directory, context->directory);
    }
    return NULL;
}

void configure_py_read(const ScriptContext *context, const ShellCommand *command, char *const *args)
{
    Scanner *scanner = context->scanner;
    if (strv_has(args, "--help") ||
        !scanner_trusts(scanner, scanner->log->configure.tool != TOOL_UNKNOWN))
        return;
    g_autofree char *build = build_directory(context, args);
    configure_command_record(context, TOOL_CONFIGURE_PY, command, args, build);
}

/* How CMake is told to run the end-to-end tests. Their lit configurations take each of these
 * settings as a parameter too. */
static const struct {
    const char *definition, *param;
} settings[] = {
    {"SYCL_TEST_E2E_TARGETS", "sycl_devices"},      {"CHECK_SYCL_ALL", "sycl_devices"},
    {"LIT_EXTRA_ENVIRONMENT", "extra_environment"}, {"SYCL_E2E_RUN_LAUNCHER", "run_launcher"},
    {"SYCL_E2E_CLANG_CXX_FLAGS", "cxx_flags"},
};

static void read_setting(Scanner *scanner, char *const *args, const char *definition,
                         const char *param)
{
    const char *value = cmake_options_value(args, definition);
    if (value)
        map_set(&scanner->suite_params, param, value);
}

/* These hold arguments for lit itself, which the check targets pass on. */
static void read_lit_arguments(Scanner *scanner, char *const *args)
{
    STRV_EACH (definition, WORDS("LLVM_LIT_ARGS", "TEST_SUITE_LIT_FLAGS")) {
        const char *value = cmake_options_value(args, *definition);
        g_auto(GStrv) words = g_strsplit_set(text_or(value, ""), " ;", -1);
        command_read_lit_params(words, &scanner->suite_params);
    }
}

bool sycl_suite_read_configure(Scanner *scanner, const char *source, char *const *args)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        read_setting(scanner, args, settings[i].definition, settings[i].param);
    read_lit_arguments(scanner, args);
    if (!g_str_has_suffix(source, "/test-e2e"))
        return false;
    read_setting(scanner, args, "CMAKE_CXX_FLAGS", "cxx_flags");
    return true;
}
