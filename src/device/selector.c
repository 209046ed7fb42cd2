#include "device/selector.h"

#include "base/pattern.h"
#include "base/text.h"

/* Reads level_zero_v2 and the like, which only lit knows. */
static bool read_backend(const char *word, Device *device)
{
    Match match;
    bool has_adapter = pattern_match("(?i)^level_zero_v(?:1|(2))$", word, &match);
    Backend backend = has_adapter ? BACKEND_LEVEL_ZERO : backend_named(word);
    if (has_adapter)
        device->adapter = match_has(&match, 1) ? ADAPTER_V2 : ADAPTER_V1;
    if (backend)
        device->backend = backend;
    return backend;
}

static bool read_detail(const char *word, Device *device, gint64 *index)
{
    if (device_type_named(word))
        device->type = device_type_named(word);
    else if (text_after(word, "arch-"))
        text_take(&device->architecture, device_architecture_name(text_after(word, "arch-")));
    else if (pattern_match("^\\d{1,4}(\\.[\\d*]+)*$", word, NULL))
        *index = g_ascii_strtoll(word, NULL, 10);
    else
        return text_equal(word, "*");
    return true;
}

void selector_read(const char *text, Device *device, gint64 *index)
{
    g_autofree char *first =
        pattern_capture("(?:^|[;,])\\s*+['\"]?+(?!host\\b)([\\w*][\\w:.*-]*)", text);
    g_auto(GStrv) words = g_strsplit(text_or(first, ""), ":", 4);
    gint64 number = -1;
    STRV_EACH (word, words)
        if (!read_backend(*word, device))
            read_detail(*word, device, &number);
    if (!device->type && backends[device->backend].only_gpus)
        device->type = DEVICE_GPU;
    if (index)
        *index = number;
}

bool selector_check(const char *text, GError **error)
{
    g_autoptr(Device) device = device_new();
    g_autofree char *backend = pattern_capture("^([\\w-]+):", text);
    if (backend && !read_backend(backend, device))
        return fail(error, ERROR_USAGE, "unknown backend in '%s'; use " BACKENDS_IN_WORDS, text);
    if (!pattern_match("^[^!;][^;]*(?<!:)$", text, NULL))
        return fail(error, ERROR_USAGE,
                    "'%s' does not name one device; `cirepro devices` lists selectors", text);
    return true;
}

static bool answers_to(const Device *device, const char *part_of_name)
{
    if (g_ascii_strcasecmp(part_of_name, "pocl") == 0 && device_is_pocl(device))
        return true;
    return text_has_nocase(device->name, part_of_name) ||
           text_has_nocase(device->platform, part_of_name);
}

bool selector_accepts(const char *text, const LocalDevice *local)
{
    g_autoptr(Device) wanted = device_new();
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    const char *detail = text;
    gint64 index = -1;
    if (parts[0] && (read_backend(parts[0], wanted) || text_equal(parts[0], "*")))
        detail = text_or(parts[1], "*");
    const Device *device = &local->device;
    bool is_part_of_name = !read_detail(detail, wanted, &index);
    if (is_part_of_name && !answers_to(device, detail))
        return false;
    return !device_differs(wanted, device) && (index < 0 || index == local->index);
}

/* Each agreement outweighs all those after it. */
static int closeness(const Device *wanted, const Device *device)
{
    const bool agreements[] = {
        wanted->backend == device->backend,
        wanted->type == device->type,
        wanted->architecture && text_equal(wanted->architecture, device->architecture),
        text_equal(wanted->name, device->name),
        text_equal(wanted->platform, device->platform),
        device_same_driver(wanted->driver, device->driver),
    };
    int score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(agreements); i++)
        score = 2 * score + agreements[i];
    return score;
}

LocalDevice *selector_choose(const GPtrArray *devices, const Device *wanted, const char *selector)
{
    LocalDevice *best = NULL;
    ARRAY_EACH (LocalDevice, local, devices) {
        if (selector && !selector_accepts(selector, local))
            continue;
        if (!best || closeness(wanted, &local->device) > closeness(wanted, &best->device))
            best = local;
    }
    return best;
}

static bool names_only(const GPtrArray *devices, const char *selector, const LocalDevice *meant)
{
    ARRAY_EACH (LocalDevice, local, devices)
        if (selector_accepts(selector, local) != (local == meant))
            return false;
    return true;
}

void selector_label(GPtrArray *devices)
{
    ARRAY_EACH (LocalDevice, local, devices) {
        const Device *device = &local->device;
        const char *backend = backend_names[device->backend];
        const char *type = text_or(device_type_names[device->type], "*");
        g_autofree char *word =
            pattern_capture("^(?:Intel\\(R\\) )?([A-Za-z]\\w{2,})", device->name);
        g_autofree char *architecture = g_strconcat(
            "arch-", device_architecture_short(text_or(device->architecture, "?")), NULL);
        text_take(&local->selector, g_strdup_printf("%s:%" G_GINT64_FORMAT, backend, local->index));
        /* Numbers come last: sycl-ls and the ICD loader count differently. */
        STRV_EACH (detail, WORDS(type, architecture, text_or(word, "*"))) {
            g_autofree char *selector = g_strconcat(backend, ":", *detail, NULL);
            if (names_only(devices, selector, local)) {
                text_set(&local->selector, selector);
                break;
            }
        }
    }
}
