/* Devices as people and tools spell them: drivers, architectures, selectors and simulation. */
#include "check.h"

#include "device/selector.h"
#include "device/simulation.h"
#include "device/sycl_ls.h"

TEST(one_driver_has_several_numbers)
{
    static const struct {
        const char *a, *b;
        bool same;
    } pairs[] = {
        {"22.43.24595", "1.3.24595", true},
        {"25.05.32567.17", "1.6.32567+17", true},
        {"24.52.32224.5", "1.6.32224.500000", true},
        {"24.52.032224", "1.6.32224+14", true},
        {"1.6.32224+14", "1.6.32224.140000", true},
        {"3.1+debian", "3.1+debian", true},
        {"22.43.24595", "1.3.28717", false},
        {"25.05.32567.17", "1.6.32567+18", false},
        {"1.6.32224+1", "1.6.32224+10", false},
        {"1.6.32224+14", "1.6.32224.500000", false},
        {"2025.20.10.0.23", "2025.20.10.0.24", false},
        {"1.3.24595", NULL, false},
    };
    EACH_CASE (pair, pairs) {
        assert_int_equal(device_same_driver(pair->a, pair->b), pair->same);
        assert_int_equal(device_same_driver(pair->b, pair->a), pair->same);
    }
}

TEST(architectures_are_read_as_people_spell_them)
{
    static const struct {
        const char *typed, *meant;
    } names[] = {
        {"tgllp", "intel_gpu_tgllp"},     {"DG2", "intel_gpu_acm_g10"},
        {"dg2-g11", "intel_gpu_acm_g11"}, {"intel_gpu_pvc", "intel_gpu_pvc"},
        {"ptl-u", "intel_gpu_ptl_u"},
    };
    EACH_CASE (name, names) {
        g_autofree char *read = simulation_architecture(name->typed);
        assert_text(read, name->meant);
    }
}

/* These are only strings: no driver is loaded here. */
TEST(every_spelling_of_a_socket_mode_is_refused)
{
    STRV_EACH (prefix, WORDS("", "NEO_", "NEO_L0_", "NEO_OCL_")) {
        STRV_EACH (value, WORDS("2", "4", "02", " 4", "+2", "2x", "4294967298", "6")) {
            g_autofree char *entry =
                g_strconcat(*prefix, "SetCommandStreamReceiver=", *value, NULL);
            assert_false(simulation_refuse_sockets(WORDS("PATH=/bin", entry), NULL));
        }
    }
    for (SimulationMode mode = 0; mode < SIMULATION_MODES; mode++) {
        g_auto(GStrv) ours = simulation_variables("intel_gpu_pvc", mode);
        assert_true(simulation_refuse_sockets(ours, NULL));
        assert_non_null(simulation_switch(ours));
    }
}

TEST(a_simulation_is_known_however_it_was_switched_on)
{
    STRV_EACH (entry, WORDS("SetCommandStreamReceiver=1", "NEO_L0_SetCommandStreamReceiver=5",
                            "EnableNullHardware=1"))
        assert_text(simulation_switch(WORDS("NEOReadDebugKeys=1", *entry)), *entry);
    /* Mode 3 writes a file and uses the GPU too. */
    assert_null(simulation_switch(WORDS("SetCommandStreamReceiver=3", "EnableNullHardware=0")));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_of_every_era_are_read),
        cmocka_unit_test(the_closest_device_goes_by_backend_then_type),
        cmocka_unit_test(one_driver_has_several_numbers),
        cmocka_unit_test(architectures_are_read_as_people_spell_them),
        cmocka_unit_test(every_spelling_of_a_socket_mode_is_refused),
        cmocka_unit_test(a_simulation_is_known_however_it_was_switched_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
