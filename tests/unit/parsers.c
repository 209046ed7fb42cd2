/* The small parsers: shell words, addresses, selectors and commands. */
#include "base/shell.h"
#include "check.h"
#include "device/selector.h"
#include "device/sycl_ls.h"
#include "failure/command_key.h"
#include "fetch/link.h"

static char *last_command(const char *script)
{
    g_autofree char *whole = g_strconcat("ARGS='--hip --cuda'\n", script, NULL);
    g_autoptr(GPtrArray) commands = shell_parse(whole);
    return strv_join("|", ((ShellCommand *)commands->pdata[commands->len - 1])->words);
}

TEST(scripts_are_split_as_a_shell_would)
{
    const char *const cases[][2] = {
        {"configure $ARGS \\\n  -t Release # why", "configure|--hip|--cuda|-t|Release"},
        {"configure \"$ARGS\" '$ARGS' a\\ b", "configure|--hip --cuda|$ARGS|a b"},
        {"export X=1\nCC=clang configure -D${X}=\"a;b\" > out 2>&1", "configure|-D1=a;b"},
    };
    EACH_CASE (row, cases) {
        g_autofree char *words = last_command((*row)[0]);
        assert_text(words, (*row)[1]);
    }
}

TEST(quoted_words_read_back)
{
    char **words = WORDS("run", "", "a b", "it's", "$(x) `y` \\ \"", "*", "#", "~", "a\nb");
    g_autofree char *line = shell_join(words);
    g_auto(GStrv) read = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &read, NULL));
    assert_true(g_strv_equal((const char *const *)read, (const char *const *)words));
}

TEST(only_our_server_is_github)
{
    const struct {
        const char *url;
        LinkKind kind;
        const char *id;
    } cases[] = {
        {"https://hub.invalid/intel/llvm/actions/runs/1/job/75609410605#step:1:2", LINK_JOB,
         "75609410605"},
        {"https://hub.invalid/intel/llvm/actions/runs/5/jobs/2", LINK_RUN, "5"},
        {"https://hub.invalid.other.invalid/intel/llvm/actions/runs/5", LINK_PLAIN, NULL},
    };
    EACH_CASE (row, cases) {
        g_autoptr(Link) link =
            link_parse(row->url, "https://hub.invalid", "https://api.hub.invalid");
        assert_int_equal(link->kind, row->kind);
        assert_text(link->id, row->id);
    }
    assert_null(link_parse("job.log", "https://hub.invalid", "https://api.hub.invalid"));
}

TEST(selectors_of_every_era_are_read)
{
    const char *const cases[][2] = {
        {"level_zero:gpu", "level_zero:gpu"},
        {"ext_oneapi_level_zero:gpu,host", "level_zero:gpu"},
        {"opencl:acc", "opencl:fpga"},
        {"level_zero_v2:arch-intel_gpu_bmg_g21", "level_zero:gpu (bmg_g21)"},
        {"OpenCL:CPU;level_zero:*", "opencl:cpu"},
    };
    EACH_CASE (row, cases) {
        g_autoptr(Device) device = device_new();
        selector_read((*row)[0], device, NULL);
        g_autofree char *described = device_describe(device);
        assert_text(described, (*row)[1]);
    }
}

TEST(the_closest_device_goes_by_backend_then_type)
{
    g_autoptr(GPtrArray) devices = sycl_ls_parse(
        "[opencl:cpu][opencl:0] P, Core 3.0 [1]\n[opencl:gpu][opencl:1] P, Iris 3.0 [2]\n[level_zero:gpu][level_zero:0] L, Arc 1.3 [3]\n");
    assert_text(selector_choose(
                    devices,
                    &(Device){.backend = BACKEND_LEVEL_ZERO, .type = DEVICE_GPU, .name = "Iris"},
                    NULL)
                    ->device.name,
                "Arc");
    assert_text(
        selector_choose(devices, &(Device){.backend = BACKEND_CUDA, .type = DEVICE_GPU}, NULL)
            ->device.name,
        "Iris");
    assert_null(selector_choose(devices, &(Device){0}, "hip:*"));
}

TEST(a_command_has_one_key_on_every_machine)
{
    g_autofree char *in_ci = command_key(
        "env UR_LOADER_USE_LEVEL_ZERO_V2=1 ONEAPI_DEVICE_SELECTOR=level_zero:gpu /__w/Output/t.tmp.out 1 | /tc/bin/FileCheck /__w/t.cpp");
    g_autofree char *here = command_key(
        "env ONEAPI_DEVICE_SELECTOR=opencl:cpu valgrind /b/Output/t.tmp.out 1 | FileCheck /s/t.cpp");
    assert_text(in_ci, "t.tmp.out 1 | FileCheck t.cpp");
    assert_text(here, in_ci);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_are_split_as_a_shell_would),
        cmocka_unit_test(quoted_words_read_back),
        cmocka_unit_test(only_our_server_is_github),
        cmocka_unit_test(selectors_of_every_era_are_read),
        cmocka_unit_test(the_closest_device_goes_by_backend_then_type),
        cmocka_unit_test(a_command_has_one_key_on_every_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
