#include "device/device.h"

#include "base/pattern.h"
#include "base/text.h"

const char *const backend_names[BACKEND_COUNT] = {[BACKEND_LEVEL_ZERO] = "level_zero",
                                                  [BACKEND_OPENCL] = "opencl",
                                                  [BACKEND_CUDA] = "cuda",
                                                  [BACKEND_HIP] = "hip",
                                                  [BACKEND_NATIVE_CPU] = "native_cpu"};
const char *const device_type_names[DEVICE_TYPE_COUNT] = {NULL, "cpu", "gpu", "fpga"};
const char *const adapter_names[ADAPTER_COUNT] = {NULL, "v1", "v2"};

const BackendTraits backends[BACKEND_COUNT] = {
    [BACKEND_LEVEL_ZERO] =
        {.only_gpus = true,
         .old_name = "ext_oneapi_level_zero",
         .platform_mark = "Level-Zero",
         .errors = "\\blevel_zero backend failed|\\bZE_RESULT_ERROR_|Level-Zero API failed",
         .mask = MASK_VARIABLE,
         .loader_remedy = "apt install libze1 libze-intel-gpu1",
         .adapter_option = "-DUR_BUILD_ADAPTER_L0=ON",
         .target = "spir"},
    [BACKEND_OPENCL] =
        {.errors = "\\bopencl backend failed|OpenCL API failed",
         .mask = MASK_VARIABLE,
         .loader_remedy = "apt install ocl-icd-libopencl1, and intel-opencl-icd or pocl-opencl-icd",
         .adapter_option = "-DUR_BUILD_ADAPTER_OPENCL=ON",
         .target = "spir"},
    [BACKEND_CUDA] = {.only_gpus = true,
                      .old_name = "ext_oneapi_cuda",
                      .platform_mark = "CUDA BACKEND",
                      .errors = "\\bcuda backend failed|\\b(?:UR|PI) CUDA ERROR|\\bCUDA_ERROR_",
                      .mask = "CUDA_VISIBLE_DEVICES",
                      .adapter_option = "-DUR_BUILD_ADAPTER_CUDA=ON",
                      .target = "nvidia",
                      .sdk = {"nvptx64", "nvcc", "/usr/local/cuda/include/cuda.h",
                              "apt install nvidia-cuda-toolkit"}},
    [BACKEND_HIP] =
        {.only_gpus = true,
         .old_name = "ext_oneapi_hip",
         .platform_mark = "HIP BACKEND",
         .errors =
             "\\bhip backend failed|\\b(?:UR|PI) HIP ERROR|\\bhipError[A-Z]|\\bHSA_STATUS_ERROR",
         .mask = "HIP_VISIBLE_DEVICES",
         .adapter_option = "-DUR_BUILD_ADAPTER_HIP=ON",
         .target = "amd",
         .sdk = {"amdgcn", "hipcc", "/opt/rocm/include/hip", "install ROCm"}},
    [BACKEND_NATIVE_CPU] = {.platform_mark = "NATIVE_CPU",
                            .errors = "\\bnative_cpu backend failed",
                            .mask = MASK_VARIABLE,
                            .adapter_option = "-DUR_BUILD_ADAPTER_NATIVE_CPU=ON",
                            .target = "native_cpu"},
};

static const Field device_fields[] = {
    {FIELD(Device, backend, FIELD_ENUM), FIELD_NAMES(backend_names),
     .pattern = "^(level_zero|opencl|cuda|hip|native_cpu)$", .expected = BACKENDS_IN_WORDS},
    {FIELD(Device, type, FIELD_ENUM), FIELD_NAMES(device_type_names), .pattern = "^(cpu|gpu|fpga)$",
     .expected = "cpu, gpu or fpga"},
    {FIELD(Device, name, FIELD_TEXT)},
    {FIELD(Device, platform, FIELD_TEXT)},
    {FIELD(Device, driver, FIELD_TEXT)},
    {FIELD(Device, architecture, FIELD_TEXT)},
    {FIELD(Device, adapter, FIELD_ENUM), FIELD_NAMES(adapter_names), .pattern = "^v[12]$",
     .expected = "v1 or v2"},
    {FIELD(Device, simulated, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(Device, device, device_fields, 0);

static const Field local_device_fields[] = {
    {FIELD(LocalDevice, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(LocalDevice, index, FIELD_COUNT)},
    {FIELD(LocalDevice, selector, FIELD_TEXT)},
    {FIELD(LocalDevice, pin, FIELD_MAP)},
    {FIELD(LocalDevice, cannot_launch, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(LocalDevice, local_device, local_device_fields, 0);

/* The ids are from the device tables of intel/compute-runtime. FF05 and FF20 are no products:
 * older drivers give them to a GPU that they simulate. */
static const struct {
    const char *name, *aliases, *ids;
} architectures[] = {
    {"intel_gpu_skl", "", "1902 1912 1916 191B 191D 191E 1926 1927 193B"},
    {"intel_gpu_kbl", "", "5902 5912 5916 5917 591B 591E 5926 5927"},
    {"intel_gpu_cfl", "", "3E90 3E91 3E92 3E98 3E9B"},
    {"intel_gpu_icllp", "icl", "8A51 8A52 8A53 8A56 8A5A 8A5C FF05"},
    {"intel_gpu_tgllp", "tgl", "9A40 9A49 9A59 9A60 9A68 9A70 9A78 FF20"},
    {"intel_gpu_rkl", "", "4C80 4C8A 4C8B 4C8C 4C90 4C9A"},
    {"intel_gpu_adl_s", "rpl_s",
     "4680 4682 4688 468A 468B 4690 4692 4693 A780 A781 A782 A783 A788 A789 A78A A78B"},
    {"intel_gpu_adl_p", "",
     "4626 4628 462A 46A0 46A1 46A3 46A6 46A8 46AA 46B0 46B1 46B3 46C0 46C1 46C3 "
     "A720 A721 A7A0 A7A1 A7A8 A7A9 A7AA A7AB A7AC A7AD"},
    {"intel_gpu_adl_n", "", "46D0 46D1 46D2 46D3 46D4"},
    {"intel_gpu_dg1", "", "4905 4906 4907 4908 4909"},
    {"intel_gpu_acm_g10", "dg2_g10",
     "4F80 4F81 4F82 4F83 4F84 5690 5691 5692 56A0 56A1 56A2 56AF 56BE 56BF 56C0 56C2"},
    {"intel_gpu_acm_g11", "dg2_g11",
     "4F87 4F88 5693 5694 5695 56A5 56A6 56B0 56B1 56BA 56BB 56BC 56BD 56C1"},
    {"intel_gpu_acm_g12", "dg2_g12", "4F85 4F86 5696 5697 56A3 56A4 56B2 56B3"},
    {"intel_gpu_pvc", "", "0B69 0B6E 0BD0 0BD5 0BD6 0BD7 0BD8 0BD9 0BDA 0BDB"},
    {"intel_gpu_pvc_vg", "", "0BD4"},
    {"intel_gpu_mtl_u", "mtl_s arl_s arl_u", "7D40 7D45 7D41 7D67"},
    {"intel_gpu_mtl_h", "", "7D55 7DD5"},
    {"intel_gpu_arl_h", "", "7D51 7DD1"},
    {"intel_gpu_bmg_g21", "", "E202 E209 E20B E20C E20D E210 E211 E212 E215 E216"},
    {"intel_gpu_bmg_g31", "", "E220 E221 E222 E223"},
    {"intel_gpu_lnl_m", "", "6420 64A0 64B0"},
};

LocalDevice *local_devices_add(GPtrArray *devices, Backend backend)
{
    LocalDevice *added = local_device_new();
    added->device.backend = backend;
    ARRAY_EACH (LocalDevice, earlier, devices)
        added->index += earlier->device.backend == backend;
    g_ptr_array_add(devices, added);
    return added;
}

Backend backend_named(const char *spelling)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(spelling, -1), "-", '_');
    const char *bare = text_or(text_after(lower, "ext_oneapi_"), lower);
    BACKENDS_EACH (backend)
        if (text_equal(bare, backend_names[backend]))
            return backend;
    return BACKEND_UNKNOWN;
}

DeviceType device_type_named(const char *spelling)
{
    for (DeviceType type = DEVICE_CPU; type < DEVICE_TYPE_COUNT; type++)
        if (g_ascii_strcasecmp(spelling, device_type_names[type]) == 0)
            return type;
    return g_ascii_strcasecmp(spelling, "acc") == 0 ? DEVICE_FPGA : DEVICE_UNKNOWN;
}

Adapter adapter_chosen_by(const char *value)
{
    if (!value)
        return ADAPTER_UNKNOWN;
    return text_equal(value, "0") ? ADAPTER_V1 : ADAPTER_V2;
}

bool backend_needs_urinfo(Backend backend)
{
    return backend && !backends[backend].loader_remedy;
}

char *device_kind(const Device *device)
{
    return g_strconcat(text_or(backend_names[device->backend], "*"), ":",
                       text_or(device_type_names[device->type], "*"), NULL);
}

bool device_same_kind(const Device *a, const Device *b)
{
    return a->backend == b->backend && a->type == b->type;
}

const char *device_architecture_of_id(gint64 pci_id)
{
    g_autofree char *id = g_strdup_printf("%04" G_GINT64_MODIFIER "X", pci_id);
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (strstr(architectures[i].ids, id))
            return architectures[i].name;
    return NULL;
}

const char *device_architecture_short(const char *architecture)
{
    return text_or(text_after(architecture, "intel_gpu_"), architecture);
}

char *device_architecture_name(const char *spelling)
{
    const char *bare = device_architecture_short(spelling);
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
        g_auto(GStrv) aliases = g_strsplit(architectures[i].aliases, " ", -1);
        if (strv_has(aliases, bare) ||
            text_equal(bare, device_architecture_short(architectures[i].name)))
            return g_strdup(architectures[i].name);
    }
    if (!*spelling || text_equal(spelling, "unknown"))
        return NULL;
    return g_strdup(spelling);
}

GStrv device_architectures(void)
{
    GStrv names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        strv_add(&names, architectures[i].name);
    return names;
}

void device_complete(Device *device, const Device *more)
{
    if (!device->backend)
        device->backend = more->backend;
    if (!device->type)
        device->type = more->type;
    if (!device->adapter)
        device->adapter = more->adapter;
    text_set_if_unknown(&device->name, more->name);
    text_set_if_unknown(&device->platform, more->platform);
    text_set_if_unknown(&device->driver, more->driver);
    text_set_if_unknown(&device->architecture, more->architecture);
    device->simulated |= more->simulated;
}

char *device_describe(const Device *device)
{
    if (!device->backend && !device->type && !device->name)
        return NULL;
    GString *text = g_string_new(text_or(backend_names[device->backend], "*"));
    if (device->type)
        g_string_append_printf(text, ":%s", device_type_names[device->type]);
    if (device->name) {
        g_autofree char *plain = pattern_replace("^Intel\\(R\\) |\\((?:R|TM)\\)", device->name, "");
        g_string_append_printf(text, " %s", plain);
    } else if (device->platform) {
        g_string_append_printf(text, " of %s", device->platform);
    }
    if (device->architecture)
        g_string_append_printf(text, " (%s)", device_architecture_short(device->architecture));
    if (device->simulated)
        g_string_append(text, ", simulated");
    return g_string_free(text, FALSE);
}

typedef struct {
    gint64 build;
    gint64 revision; /* -1 when the version leaves it out */
} IntelDriver;

/* Intel's OpenCL says 24.52.32224.5 where its Level Zero says 1.6.32224+5, or 1.6.32224.500000 in
 * releases that print the revision as a fraction. Either may stop after the build. */
static bool read_intel_driver(const char *version, IntelDriver *driver)
{
    Match match;
    if (!pattern_match("^(?:1\\.\\d|\\d\\d\\.\\d\\d)\\.0?(\\d{5})(?:[.+](\\d{1,6}))?$", version,
                       &match))
        return false;
    *driver = (IntelDriver){.build = match_number(&match, 1), .revision = -1};
    if (match_has(&match, 2))
        driver->revision = match_number(&match, 2);
    return true;
}

static bool is_fraction_of(gint64 fraction, gint64 revision)
{
    const gint64 least_of_six_digits = 100000;
    while (revision > 0 && revision < least_of_six_digits)
        revision *= 10;
    return fraction == revision;
}

bool device_same_driver(const char *a, const char *b)
{
    IntelDriver first;
    IntelDriver second;
    if (!read_intel_driver(a, &first) || !read_intel_driver(b, &second))
        return text_equal(a, b);
    if (first.build != second.build)
        return false;
    if (first.revision < 0 || second.revision < 0 || first.revision == second.revision)
        return true;
    return is_fraction_of(first.revision, second.revision) ||
           is_fraction_of(second.revision, first.revision);
}

/* Returns what follows the text in the name, less the underscores after it, or NULL. */
static const char *after_spelled(const char *name, const char *text)
{
    g_autofree char *spelled = pattern_replace("[^A-Za-z0-9]", text, "_");
    const char *rest = text_after(name, spelled);
    if (!rest || (*rest && *rest != '_'))
        return NULL;
    return rest + strspn(rest, "_");
}

bool device_is_named_in(const Device *device, const char *test_case)
{
    Match match;
    if (!device->platform ||
        !pattern_match("^.*[/?](?:UR_BACKEND_[A-Z0-9_]+?__)?", test_case, &match))
        return false;
    const char *rest = after_spelled(match_rest(&match), device->platform);
    if (!rest)
        return false;
    bool names_only_platform = pattern_match("^(?:ID\\d|$)", rest, NULL);
    return names_only_platform || (device->name && after_spelled(rest, device->name));
}

bool device_is_pocl(const Device *device)
{
    return text_has(device->platform, "Portable Computing");
}

static bool contradicts(const char *wanted, const char *other)
{
    return wanted && !text_equal(wanted, other);
}

bool device_differs(const Device *wanted, const Device *other)
{
    /* A matching name does not vouch for the architecture, but a probe may not know the latter. */
    bool architecture_counts = other->architecture || !wanted->name;
    /* Without its name, an OpenCL device is told from the others by its platform. */
    bool platform_counts = !wanted->name && wanted->backend == BACKEND_OPENCL;
    if (platform_counts && contradicts(wanted->platform, other->platform))
        return true;
    return (wanted->backend && wanted->backend != other->backend) ||
           (wanted->type && wanted->type != other->type) ||
           contradicts(wanted->name, other->name) ||
           (architecture_counts && contradicts(wanted->architecture, other->architecture));
}
