/* How CMake is told to run intel/llvm's end-to-end tests, in sycl/test-e2e or in llvm-test-suite.
 */
#include "failure/command_key.h"
#include "log/cmake_option.h"
#include "log/script.h"

/* The suites' lit configurations take each of these settings as a parameter too. */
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
