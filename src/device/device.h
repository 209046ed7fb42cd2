/* A compute device, as CI's log, sycl-ls or a driver describes it, and the names that backends,
 * types and Intel's GPUs go by. A field that is NULL or zero is unknown. */
#pragma once

#include "base/schema.h"

#define SELECTOR_VARIABLE "ONEAPI_DEVICE_SELECTOR"
#define ADAPTER_VARIABLE "UR_LOADER_USE_LEVEL_ZERO_V2"
#define MASK_VARIABLE "ZE_AFFINITY_MASK"
#define ICD_VARIABLE "OCL_ICD_VENDORS"
#define LEVEL_ZERO_DRIVERS "ZE_ENABLE_ALT_DRIVERS" /* the only ones that its loader may use */

typedef enum {
    BACKEND_UNKNOWN,
    BACKEND_LEVEL_ZERO,
    BACKEND_OPENCL,
    BACKEND_CUDA,
    BACKEND_HIP,
    BACKEND_NATIVE_CPU,
    BACKEND_COUNT
} Backend;
extern const char *const backend_names[BACKEND_COUNT];
#define BACKENDS_IN_WORDS "level_zero, opencl, cuda, hip or native_cpu"

#define BACKENDS_EACH(backend) for (Backend backend = 1; (backend) < BACKEND_COUNT; (backend)++)

typedef struct {
    bool only_gpus;
    const char *old_name;       /* in selectors until 2023 */
    const char *platform_mark;  /* in the name of its platform, if it has only one */
    const char *errors;         /* a pattern for how it, and no other, words an error */
    const char *mask;           /* the variable that hides devices by their numbers */
    const char *loader_remedy;  /* how to get its loader; NULL if only urinfo lists its devices */
    const char *adapter_option; /* builds Unified Runtime's adapter */
    const char *target;         /* what the end-to-end suite compiles for */
    struct {
        const char *llvm_target; /* as in --print-targets */
        const char *compiler;
        const char *header; /* Its installer may leave the compiler off PATH. */
        const char *remedy;
    } sdk;
} BackendTraits;
extern const BackendTraits backends[BACKEND_COUNT];

typedef enum { DEVICE_UNKNOWN, DEVICE_CPU, DEVICE_GPU, DEVICE_FPGA, DEVICE_TYPE_COUNT } DeviceType;
extern const char *const device_type_names[DEVICE_TYPE_COUNT];

/* Unified Runtime has two adapters for Level Zero. */
typedef enum { ADAPTER_UNKNOWN, ADAPTER_V1, ADAPTER_V2, ADAPTER_COUNT } Adapter;
extern const char *const adapter_names[ADAPTER_COUNT];

typedef struct {
    Backend backend;
    DeviceType type;
    char *name;
    char *platform;
    char *driver;
    char *architecture; /* as sycl-ls spells it: intel_gpu_tgllp */
    Adapter adapter;
    bool simulated; /* Its driver compiles and checks kernels, but never runs them. */
} Device;
SCHEMA_DECLARE(Device, device)

/* A device that is present on a machine. */
typedef struct {
    Device device;
    gint64 index;       /* within its backend */
    char *selector;     /* what to give --device */
    GStrv pin;          /* variables that hide the other devices from a program */
    bool cannot_launch; /* Its driver allows no work-group of any size. */
} LocalDevice;
SCHEMA_DECLARE(LocalDevice, local_device)

/* Appends an empty device of a backend to a list of LocalDevices, which keeps owning it. */
LocalDevice *local_devices_add(GPtrArray *devices, Backend backend);

/* Read the spellings of any era. */
Backend backend_named(const char *spelling);
DeviceType device_type_named(const char *spelling);

/* Reads a value of ADAPTER_VARIABLE, which may be NULL. */
Adapter adapter_chosen_by(const char *value);

/* Whether the backend is one that no loader lists. */
bool backend_needs_urinfo(Backend backend);

/* A device's kind is its backend and type. Returns BACKEND:TYPE, with `*` for what is unknown. */
char *device_kind(const Device *device);
bool device_same_kind(const Device *a, const Device *b);

/* Returns the architecture of the Intel GPU that has this PCI id, or NULL. */
const char *device_architecture_of_id(gint64 pci_id);

/* Returns sycl-ls's name for an architecture that may be given by a short name or an alias. */
char *device_architecture_name(const char *spelling);

/* Points into the name, past any "intel_gpu_". */
const char *device_architecture_short(const char *architecture);

/* Returns the architectures whose PCI ids are known, oldest first. */
GStrv device_architectures(void);

/* Fills the unknown fields of device from another description of it. */
void device_complete(Device *device, const Device *more);

/* Returns words such as "level_zero:gpu Iris Xe Graphics (tgllp)", or NULL if nothing is known. */
char *device_describe(const Device *device);

/* Says whether two versions name one driver, though OpenCL and Level Zero number it differently. */
bool device_same_driver(const char *a, const char *b);

/* Says whether a googletest name holds the device's platform and, if it holds any device's name,
 * this one's. Unified Runtime writes them with `_` for all but letters and digits. */
bool device_is_named_in(const Device *device, const char *test_case);

bool device_is_pocl(const Device *device);

/* Says whether something that is known of the wanted device, its driver aside, is not so for the
 * other. */
bool device_differs(const Device *wanted, const Device *other);
