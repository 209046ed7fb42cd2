/* Completes each failure's device from lit's targets and the sycl-ls listing. */
#include "log/scanner.h"

#include "device/selector.h"

/* The selectors that a step's tests were aimed at. */
static GStrv targets_of(const Scanner *scanner, gint64 step_number)
{
    const TestStep *step = step_number ? scanner->log->steps->pdata[step_number - 1] : NULL;
    const char *given = step ? text_or(map_get(step->lit, "sycl_devices"),
                                       map_get(step->environment, "ONEAPI_DEVICE_SELECTOR"))
                             : NULL;
    GStrv targets = g_strsplit_set(
        given && !text_equal(given, "all") ? given : text_or(scanner->targeted, ""), ";, ", 64);
    STRV_EACH (nothing, WORDS("", "host", "all"))
        strv_remove(targets, *nothing);
    return targets;
}

/* Takes what the targets that fit the device agree on; a list of several names none of them. */
static void complete_from_targets(char *const *targets, Device *device)
{
    g_autoptr(Device) agreed = NULL;
    STRV_EACH (target, targets) {
        g_autoptr(Device) one = device_new();
        selector_read(*target, one, NULL);
        if ((device->backend && !text_equal(device->backend, one->backend)) ||
            (device->type && one->type && !text_equal(device->type, one->type)))
            continue;
        if (!agreed)
            agreed = device_copy(one);
        if (device_differs(agreed, one))
            return;
        if (!text_equal(agreed->adapter, one->adapter))
            text_set(&agreed->adapter, NULL);
    }
    if (agreed)
        device_complete(device, agreed);
}

static void complete_from_listing(const Scanner *scanner, Device *device)
{
    g_autofree char *selector = g_strconcat(text_or(device->backend, "*"), ":", device->type, NULL);
    const char *noted = map_get(scanner->architectures, selector);
    if (!device->architecture && noted && !strchr(noted, ','))
        device->architecture = device_architecture_name(noted);

    const Device *found = NULL;
    ARRAY_EACH (LocalDevice, listed, scanner->sycl_ls->devices) {
        Device wanted = {.backend = device->backend,
                         .type = device->type,
                         .architecture = listed->device.architecture ? device->architecture : NULL};
        if (device_differs(&wanted, &listed->device))
            continue;
        if (found && device_differs(found, &listed->device))
            return;
        found = &listed->device;
    }
    if (found)
        device_complete(device, found);
    if (found && text_has(found->platform, "Level-Zero V2"))
        text_set_if_unknown(&device->adapter, "v2");
}

static void complete(const Scanner *scanner, gint64 step, Device *device)
{
    g_auto(GStrv) targets = targets_of(scanner, step);
    complete_from_targets(targets, device);
    if (device->backend || device->type)
        complete_from_listing(scanner, device);
}

void devices_resolve(Scanner *scanner)
{
    Log *log = scanner->log;
    ARRAY_EACH (Failure, failure, log->failures) {
        if (failure->runner == RUNNER_BUILD || failure->runner == RUNNER_CONFIGURE)
            continue;
        complete(scanner, failure->step, &failure->device);
        if (!log->device.backend && !log->device.type)
            device_complete(&log->device, &failure->device);
    }
    if (log->device.backend || log->device.type)
        return;
    g_auto(GStrv) targets = targets_of(scanner, log->steps->len);
    const GPtrArray *listed = scanner->sycl_ls->devices;
    if (*targets && !log->failures->len)
        selector_read(*targets, &log->device, NULL);
    else if (!*targets && listed->len == 1)
        device_complete(&log->device, &((LocalDevice *)listed->pdata[0])->device);
    complete(scanner, log->steps->len, &log->device);
}
