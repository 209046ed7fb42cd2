#include "device/sycl_ls.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_DEVICES 256

SyclLs *sycl_ls_new(void)
{
    SyclLs *reader = g_new0(SyclLs, 1);
    reader->devices = g_ptr_array_new_with_free_func(local_device_free);
    reader->listing = g_ptr_array_new();
    return reader;
}

void sycl_ls_free(SyclLs *reader)
{
    g_ptr_array_unref(reader->devices);
    g_ptr_array_unref(reader->listing);
    g_free(reader->platform);
    g_free(reader);
}

/* Adds a device to the listing. If an earlier listing had it, that one is taken again. */
static Device *list_device(SyclLs *reader, const Device *seen)
{
    ARRAY_EACH (LocalDevice, known, reader->devices) {
        if (!device_differs(seen, &known->device) &&
            text_equal(seen->driver, known->device.driver) &&
            !g_ptr_array_find(reader->listing, known, NULL)) {
            g_ptr_array_add(reader->listing, known);
            return &known->device;
        }
    }
    if (reader->devices->len >= MOST_DEVICES)
        return NULL;
    LocalDevice *added = local_devices_add(reader->devices, seen->backend);
    device_complete(&added->device, seen);
    g_ptr_array_add(reader->listing, added);
    return &added->device;
}

static void start_listing(SyclLs *reader)
{
    g_ptr_array_set_size(reader->listing, 0);
    reader->described = 0;
    reader->verbose = false;
    reader->current = NULL;
}

/* Reads "<platform>, <device> <version> [<driver>]", or the 2021 form without a device name. */
static void read_description(const char *text, Device *device)
{
    Match match;
    device->driver = pattern_capture("\\[([^\\[\\]]*)\\]$", text);
    if (!pattern_match("^(.+?), (.+?) +(?:OpenCL \\d.*|\\S+) +\\[[^\\[\\]]*\\]$", text, &match))
        return;
    device->platform = match_group(&match, 1);
    device->name = match_group(&match, 2);
    g_autofree char *id = pattern_capture("\\[0x([0-9a-f]{4})\\]", device->name);
    if (id)
        device->architecture = g_strdup(device_architecture_of_id(g_ascii_strtoll(id, NULL, 16)));
}

static bool read_device_line(SyclLs *reader, const char *line)
{
    static const char of_sycl_ls[] =
        "^\\[(\\w+):(?|([a-z]+)(?::\\d+)?\\](?:\\[\\w+:\\d+\\])?(?: :)?|\\d+\\] (\\w+) ?:) ";
    /* Unified Runtime's urinfo prints the form above too, unless it is given --no-linear-ids. */
    static const char of_urinfo[] =
        "^\\[adapter\\(\\d+,(\\w+)\\):platform\\(\\d+\\):device\\(\\d+,(\\w+)\\)\\] ";
    Match match;
    if (!pattern_match(of_sycl_ls, line, &match) && !pattern_match(of_urinfo, line, &match))
        return false;
    g_autofree char *backend = match_group(&match, 1);
    g_autofree char *type = match_group(&match, 2);
    if (!backend_named(backend))
        return text_equal(backend, "host");

    if (!reader->after_device_line)
        start_listing(reader);
    g_autoptr(Device) seen = device_new();
    seen->backend = backend_named(backend);
    seen->type = device_type_named(type);
    read_description(match_rest(&match), seen);
    list_device(reader, seen);
    return true;
}

static Backend backend_of_platform(const char *platform)
{
    BACKENDS_EACH (backend)
        if (backends[backend].platform_mark && text_has(platform, backends[backend].platform_mark))
            return backend;
    return BACKEND_OPENCL;
}

/* Verbose blocks come in the order of the one-line list, which old versions leave out. */
static void start_block(SyclLs *reader, const char *type)
{
    reader->current = NULL;
    if (!device_type_named(type))
        return;
    if (reader->described < reader->listing->len) {
        reader->current = &((LocalDevice *)reader->listing->pdata[reader->described])->device;
    } else {
        Device seen = {.backend = backend_of_platform(reader->platform),
                       .type = device_type_named(type),
                       .platform = reader->platform};
        reader->current = list_device(reader, &seen);
    }
    reader->described++;
}

static void read_property(SyclLs *reader, const char *key, const char *value)
{
    Device *device = reader->current;
    if (text_equal(key, "Type")) {
        start_block(reader, value);
    } else if (!device) {
        if (text_equal(key, "Name"))
            text_set(&reader->platform, value);
    } else if (text_equal(key, "Name")) {
        text_set(&device->name, value);
    } else if (text_equal(key, "Driver")) {
        text_set(&device->driver, value);
    } else if (text_equal(key, "DeviceID") && device->type == DEVICE_GPU) {
        text_set_if_unknown(&device->architecture,
                            device_architecture_of_id(g_ascii_strtoll(value, NULL, 10)));
    } else if (text_equal(key, "Architecture") && !text_equal(value, "unknown")) {
        text_take(&device->architecture, device_architecture_name(value));
    }
}

static bool read_verbose_line(SyclLs *reader, const char *line)
{
    Match match;
    if (text_after(line, "Platform [#")) {
        reader->verbose = true;
        reader->current = NULL;
        return true;
    }
    if (!reader->verbose)
        return false;
    if (!pattern_match("^(\\w[\\w :#\\[\\]]*?) *:(?: +|$)", line, &match)) {
        start_listing(reader);
        return false;
    }
    g_autofree char *key = match_group(&match, 1);
    read_property(reader, key, match_rest(&match));
    return true;
}

bool sycl_ls_feed(SyclLs *reader, const char *line)
{
    if (!*line)
        return false;
    reader->after_device_line =
        line[0] == '[' && g_ascii_islower(line[1]) && read_device_line(reader, line);
    return reader->after_device_line || read_verbose_line(reader, line);
}

GPtrArray *sycl_ls_parse(const char *output)
{
    g_autoptr(SyclLs) reader = sycl_ls_new();
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    STRV_EACH (line, lines)
        sycl_ls_feed(reader, g_strstrip(*line));
    return g_ptr_array_ref(reader->devices);
}
