/* Completes each failure's device from lit's targets and the sycl-ls listing. */
#include "device/selector.h"
#include "device/sycl_ls.h"
#include "failure/command_key.h"
#include "failure/test_name.h"
#include "log/scanner.h"

#define MOST_TARGETS 64
#define MOST_NAMES 1000

struct DeviceReader {
    Scanner *scanner;
    SyclLs *sycl_ls;
    char *targeted;      /* lit's list of devices */
    GStrv architectures; /* SELECTOR=ARCHITECTURE */
};

static const TestStep *step_of(const DeviceReader *reader, gint64 number)
{
    if (!number)
        return NULL;
    return reader->scanner->log->steps->pdata[number - 1];
}

static GStrv split_targets(const char *list)
{
    GStrv targets = g_strsplit_set(text_or(list, ""), ";, ", MOST_TARGETS);
    STRV_EACH (nothing, WORDS("", "host", "all"))
        strv_remove(targets, *nothing);
    return targets;
}

/* The selectors that a step's tests were aimed at. The list may be empty, but is never NULL. */
static GStrv targets_of(const DeviceReader *reader, gint64 step_number)
{
    const TestStep *step = step_of(reader, step_number);
    if (!step)
        return split_targets(reader->targeted);
    const char *given =
        text_or(map_get(step->lit, "sycl_devices"), map_get(step->environment, SELECTOR_VARIABLE));
    if (given && !text_equal(given, "all"))
        return split_targets(given);
    GStrv adapters = intel_llvm_adapters_tested(reader->scanner->log, step);
    if (adapters)
        return adapters;
    return split_targets(reader->targeted);
}

/* The devices that lit repeats each test on. Given `all`, it takes those that sycl-ls lists. */
static GStrv lit_devices_of(const DeviceReader *reader, gint64 step_number)
{
    const TestStep *step = step_of(reader, step_number);
    const char *given = reader->targeted;
    if (step && text_equal(map_get(step->lit, "test-mode"), "build-only"))
        return NULL;
    if (step)
        given = text_or(map_get(step->lit, "sycl_devices"), given);

    GStrv devices = NULL;
    g_auto(GStrv) named = split_targets(given);
    STRV_EACH (target, named)
        if (pattern_match(LIT_DEVICE, *target, NULL))
            strv_add_once(&devices, *target);
    if (!text_equal(given, "all"))
        return devices;
    ARRAY_EACH (LocalDevice, listed, reader->sycl_ls->devices) {
        g_autofree char *target = device_kind(&listed->device);
        if (listed->device.type)
            strv_add_once(&devices, target);
    }
    return devices;
}

/* With no variable in the command, the loader chose, and only version 2 says so in its name.
 * Runtimes from before Unified Runtime have no adapters to choose from. */
static Adapter adapter_of_platform(const char *platform)
{
    if (text_has(platform, "Level-Zero V2"))
        return ADAPTER_V2;
    return text_has(platform, "Unified Runtime over Level-Zero") ? ADAPTER_V1 : ADAPTER_UNKNOWN;
}

/* Takes what the targets that fit the device agree on; a list of several names none of them. */
static void complete_from_targets(char *const *targets, Device *device)
{
    g_autoptr(Device) agreed = NULL;
    STRV_EACH (target, targets) {
        g_autoptr(Device) one = device_new();
        selector_read(*target, one, NULL);
        if ((device->backend && device->backend != one->backend) ||
            (device->type && one->type && device->type != one->type))
            continue;
        if (!agreed)
            agreed = device_copy(one);
        if (device_differs(agreed, one))
            return;
        if (agreed->adapter != one->adapter)
            agreed->adapter = ADAPTER_UNKNOWN;
    }
    if (agreed)
        device_complete(device, agreed);
}

static void complete_from_listing(const DeviceReader *reader, Device *device)
{
    g_autofree char *selector = device_kind(device);
    const char *noted = map_get(reader->architectures, selector);
    if (!device->architecture && noted && !strchr(noted, ','))
        device->architecture = device_architecture_name(noted);

    const Device *found = NULL;
    ARRAY_EACH (LocalDevice, listed, reader->sycl_ls->devices) {
        Device wanted = {.backend = device->backend,
                         .type = device->type,
                         .platform = device->platform,
                         .architecture = listed->device.architecture ? device->architecture : NULL};
        if (device_differs(&wanted, &listed->device))
            continue;
        if (found && device_differs(found, &listed->device))
            return;
        found = &listed->device;
    }
    if (!found)
        return;
    device_complete(device, found);
    if (!device->adapter)
        device->adapter = adapter_of_platform(found->platform);
}

/* The listing was made without the tests' variables, so one of those outranks it. */
static Adapter adapter_of_variables(const TestStep *step)
{
    if (!step)
        return ADAPTER_UNKNOWN;
    g_autofree char *choice = pattern_capture("(?:^|,)\\w+_USE_LEVEL_ZERO_V2=([01])(?:,|$)",
                                              map_get(step->lit, "extra_environment"));
    return adapter_chosen_by(choice);
}

static void complete(const DeviceReader *reader, gint64 step, Device *device)
{
    g_auto(GStrv) targets = targets_of(reader, step);
    complete_from_targets(targets, device);
    if (!*targets)
        complete_from_targets(WORDS(reader->scanner->stated_device), device);
    if (device->backend == BACKEND_LEVEL_ZERO && !device->adapter)
        device->adapter = adapter_of_variables(step_of(reader, step));
    if (device->backend || device->type)
        complete_from_listing(reader, device);
}

/* A case that has a device in its name ran on that one, whatever else CI had. */
static void complete_from_name(const DeviceReader *reader, Failure *failure)
{
    const char *name =
        text_or(failure->what.test_case, failure->fault.cases ? *failure->fault.cases : NULL);
    ARRAY_EACH (LocalDevice, listed, reader->sycl_ls->devices) {
        if (listed->device.backend != failure->what.device.backend ||
            !device_is_named_in(&listed->device, name))
            continue;
        text_set(&failure->what.device.platform, listed->device.platform);
        device_complete(&failure->what.device, &listed->device);
        return;
    }
}

static bool is_targeted(char *const *targets, const LocalDevice *listed)
{
    STRV_EACH (target, targets)
        if (selector_accepts(*target, listed))
            return true;
    return !*targets;
}

static void add_device_of_name(GPtrArray *visible, const char *name)
{
    g_autoptr(Device) named = device_new();
    test_name_read_device(name, named);
    ARRAY_EACH (Device, device, visible)
        if (text_equal(device->platform, named->platform))
            return;
    if (named->platform && visible->len < MOST_TARGETS)
        g_ptr_array_add(visible, g_steal_pointer(&named));
}

/* Without a listing, the cases' names still show each OpenCL platform. */
static void add_named_devices(const Log *log, gint64 step_number)
{
    ARRAY_EACH (Failure, failure, log->failures)
        if (failure->what.step == step_number && failure->what.name)
            add_device_of_name(log->visible_devices, failure->what.name);
    for (guint i = 0; log->visible_devices->len && i < MOST_NAMES && log->passed[i]; i++)
        add_device_of_name(log->visible_devices, log->passed[i]);
}

/* A case on the second device shows that there was a first, whatever a listing left out. */
static void add_unnamed_devices(const Log *log, gint64 step_number)
{
    ARRAY_EACH (Failure, failure, log->failures) {
        gint64 index = case_place_of_device(failure->what.test_case);
        while (failure->what.step == step_number && index && log->visible_devices->len <= index)
            g_ptr_array_add(log->visible_devices,
                            device_copy(&(Device){.backend = failure->what.device.backend}));
    }
}

/* A mask hides some of the listed devices, and the log does not say which. */
static void list_visible(const DeviceReader *reader, gint64 step_number)
{
    const TestStep *step = step_of(reader, step_number);
    if (!step ||
        pattern_match_any("^(?:ZE_AFFINITY_MASK|\\w+_VISIBLE_DEVICES)=.", step->environment))
        return;
    GPtrArray *visible = reader->scanner->log->visible_devices;
    g_auto(GStrv) targets = targets_of(reader, step_number);
    ARRAY_EACH (LocalDevice, listed, reader->sycl_ls->devices)
        if (is_targeted(targets, listed))
            g_ptr_array_add(visible, device_copy(&listed->device));
    if (!visible->len)
        add_named_devices(reader->scanner->log, step_number);
    add_unnamed_devices(reader->scanner->log, step_number);

    /* The end-to-end suite shows each test one device at a time. */
    if (visible->len == 1 || map_get(step->lit, "sycl_devices") || reader->targeted)
        g_ptr_array_set_size(visible, 0);
}

void devices_resolve(const DeviceReader *reader)
{
    Log *log = reader->scanner->log;
    ARRAY_EACH (Failure, failure, log->failures) {
        if (test_phase(&failure->what) != PHASE_TEST)
            continue;
        complete_from_name(reader, failure);
        complete(reader, failure->what.step, &failure->what.device);
        if (test_runner(&failure->what) == RUNNER_LIT && !log->targets)
            log->targets = lit_devices_of(reader, failure->what.step);
        if (log->device.backend || log->device.type)
            continue;
        device_complete(&log->device, &failure->what.device);
        if (log->device.backend)
            list_visible(reader, failure->what.step);
    }
    if (log->device.backend || log->device.type)
        return;
    g_auto(GStrv) targets = targets_of(reader, log->steps->len);
    const GPtrArray *listed = reader->sycl_ls->devices;
    if (*targets && !log->failures->len)
        selector_read(*targets, &log->device, NULL);
    else if (!*targets && listed->len == 1)
        device_complete(&log->device, &((LocalDevice *)listed->pdata[0])->device);
    complete(reader, log->steps->len, &log->device);
}

/* The lines in which lit's configuration tells of devices. */
static bool read_note(DeviceReader *reader, const Line *line)
{
    Match match;
    if (!text_after(line->text, "lit") && !text_after(line->text, "llvm-lit"))
        return false;
    /* Some suites print their devices as sycl-ls does. */
    if (pattern_match("^[\\w.-]+: .*? note: +(?=\\[\\w+:)", line->text, &match)) {
        /* Another suite of the job may have passed before this one began. */
        if (reader->scanner->log->failures->len &&
            !scanner_trusts(reader->scanner, reader->sycl_ls->devices->len))
            return false;
        return sycl_ls_feed(reader->sycl_ls, match_rest(&match));
    }
    if (!pattern_match(
            "^[\\w.-]+: .*? note: (?:(Targeted devices|Backend)[^:]*|Architectures for (\\S+)): ",
            line->text, &match))
        return false;
    if (!scanner_trusts(reader->scanner, reader->targeted && match_has(&match, 1)))
        return true;
    g_autofree char *selector = match_group(&match, 2);
    if (!selector)
        text_set(&reader->targeted, match_rest(&match));
    else if (!strchr(selector, '=') && strv_count(reader->architectures) < MOST_TARGETS)
        map_set(&reader->architectures, selector, match_rest(&match));
    return true;
}
static bool feed(void *state, const Line *line)
{
    DeviceReader *reader = state;
    SyclLs *sycl_ls = reader->sycl_ls;
    if (read_note(reader, line))
        return true;
    bool counts = sycl_ls->after_device_line || sycl_ls->verbose ||
                  reader->scanner->step.lists_devices ||
                  scanner_trusts(reader->scanner, sycl_ls->devices->len);
    return counts && sycl_ls_feed(sycl_ls, line->text);
}

bool devices_were_listed(const DeviceReader *reader)
{
    return reader->sycl_ls->devices->len;
}

static ReaderMode mode(const void *state)
{
    const SyclLs *sycl_ls = ((const DeviceReader *)state)->sycl_ls;
    return sycl_ls->after_device_line || sycl_ls->verbose ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *scanner)
{
    return g_memdup2(&(DeviceReader){scanner, sycl_ls_new()}, sizeof(DeviceReader));
}

static void free_reader(void *state)
{
    DeviceReader *reader = state;
    sycl_ls_free(reader->sycl_ls);
    g_free(reader->targeted);
    g_strfreev(reader->architectures);
    g_free(reader);
}

const Reader device_reader = {
    .first_bytes = "[Pl",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
};
