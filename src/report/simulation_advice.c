#include "report/simulation_advice.h"

#include "base/text.h"
#include "result/simulated.h"

static bool had_fitting_gpu(const Result *result, const Device *ci)
{
    const Device *here = &result->device;
    return text_equal(here->type, "gpu") && text_equal(here->backend, ci->backend) &&
           text_equal(here->architecture, ci->architecture);
}

static const Device *device_in_ci(const Result *result, const TestResult *test)
{
    if (test->expected.device.architecture)
        return &test->expected.device;
    return &result->ci_device;
}

static char *offer(const Result *result, const char *as_before)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        const Device *ci = device_in_ci(result, test);
        const char *architecture = text_after(text_or(ci->architecture, ""), "intel_gpu_");
        if (!architecture || had_fitting_gpu(result, ci) || !simulated_can_show(&test->expected))
            continue;
        return g_strdup_printf("no GPU here is like CI's, but Intel's driver can show this kind of "
                               "failure without one: `cirepro replay %s --simulate %s`.",
                               as_before, architecture);
    }
    return NULL;
}

char *simulation_advice(const Result *result, const char *as_before)
{
    if (result->verdict == VERDICT_REPRODUCED)
        return NULL;
    if (result->device.simulated)
        return g_strdup("a simulated GPU can tell no more; replay on a real one for a verdict.");
    /* The offer is of no use if the user chose the device, or if the replay stopped before that. */
    bool user_chose = strv_has(result->typed, "--device") ||
                      strv_has(result->typed, "--simulate") || strv_has(result->typed, "--exact");
    if (user_chose || !result_differs(result, ROW_DEVICE))
        return NULL;
    return offer(result, as_before);
}
