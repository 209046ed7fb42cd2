#include "recipe/sycl_settings.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"

static const char hardware_param[] =
    "^(?:sycl_devices|sycl_be|target_devices|selector|print_features|gpu-\\S+|igc-dev|amd_arch|"
    "hip_platform|matrix\\S*|gpu_aot_target_opts|dpcpp_compiler|fallback-to-build\\S+)$";

bool sycl_variable_picks_device(const char *name)
{
    return pattern_match(
        "^(?:ONEAPI_DEVICE_SELECTOR|SYCL_DEVICE_FILTER|ZE_AFFINITY_MASK|\\w+_VISIBLE_DEVICES)$",
        name, NULL);
}

bool sycl_param_is_replayed(const Suite *suite, char *const *params, const char *param)
{
    g_autofree char *name = entry_name(param);

    /* A job that only builds tests needs no device, so its mode is kept. */
    if (strv_has(WORDS("test-mode", "sycl_build_targets"), name))
        return text_equal(map_get(params, "test-mode"), "build-only");
    if (!pattern_match(hardware_param, name, NULL))
        return true;

    /* A SYCL suite is told of the local hardware instead, and one that the profile builds needs
     * none of these. Any other may not load without them. */
    return suite->runner == RUNNER_LIT && suite->devices != DEVICES_SYCL && !suite->targets;
}

void sycl_unpack_params(Recipe *recipe)
{
    const char *packed = map_get(recipe->lit, "extra_environment");
    g_auto(GStrv) variables = g_strsplit(text_or(packed, ""), ",", -1);
    map_merge(&recipe->environment, variables);
    map_unset(&recipe->lit, "extra_environment");

    if (pattern_match("^(?:\\S*/)?valgrind\\b", map_get(recipe->lit, "run_launcher"), NULL)) {
        strv_add_once(&recipe->checks, "valgrind");
        map_unset(&recipe->lit, "run_launcher");
    }
}

void sycl_complete_recipe(Recipe *recipe)
{
    const char *adapters = map_get(recipe->environment, "UR_ADAPTERS_FORCE_LOAD");
    if (adapters && !strchr(adapters, ','))
        test_name_read_device(text_basename(adapters), &recipe->device);

    /* The first run fills that cache, and only the second reads it. */
    if (text_equal(map_get(recipe->environment, "SYCL_CACHE_PERSISTENT"), "1"))
        recipe->repeat = 2;
}
