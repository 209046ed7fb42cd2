#include "base/ui.h"
#include "cli/cli.h"
#include "report/table.h"
#include "study/launch.h"

static json_t *list_here(GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(Inventory) inventory = probe_devices(environment, error);
    if (!inventory)
        return NULL;
    json_t *listing = schema_to_json(&inventory_schema, inventory);
    json_t *devices = json_array();
    ARRAY_EACH (LocalDevice, local, inventory->devices) {
        json_t *device = schema_to_json(&device_schema, &local->device);
        json_object_set_new(device, "selector", json_text(local->selector));
        json_array_append_new(devices, device);
    }
    json_object_set_new(listing, "devices", devices);
    return listing;
}

static bool add_host(json_t *all, const char *host, const char *program, GError **error)
{
    g_autoptr(json_t) listing =
        text_equal(host, "local")
            ? list_here(error)
            : launch_list_devices(&(Place){.host = (char *)host, .program = (char *)program},
                                  error);
    size_t index = 0;
    json_t *device = NULL;
    json_array_foreach (json_object_get(listing, "devices"), index, device)
        json_object_set_new(device, "host", json_text(host));
    STRV_EACH (key, WORDS("devices", "problems"))
        json_array_extend(json_object_get(all, *key), json_object_get(listing, *key));
    return listing;
}

static void print_listing(const json_t *listing, bool with_hosts)
{
    char **columns =
        WORDS("host", "selector", "backend", "type", "architecture", "driver", "name") +
        !with_hosts;
    const json_t *devices = json_object_get(listing, "devices");
    g_autoptr(Table) table = table_new();
    table_row(table, STYLE_BOLD, columns);
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (devices, index, item) {
        STRV_EACH (column, columns)
            table_add(table, STYLE_PLAIN, text_or(json_text_at(item, *column), "-"));
        table_end_row(table);
    }
    if (json_array_size(devices))
        table_print(table, "");
    else
        output(stdout, "No device was found. `cirepro doctor` says what is missing.\n");
    json_array_foreach (json_object_get(listing, "problems"), index, item)
        ui_note("%s", text_or(json_string_value(item), ""));
}

int command_devices(const Options *options, GError **error)
{
    g_autoptr(json_t) all = json_pack("{s:[], s:[]}", "devices", "problems");
    STRV_EACH (host, (options->hosts ? options->hosts : WORDS("local")))
        if (!add_host(all, *host, options->remote_cirepro, error))
            return FAILED;
    if (options->json)
        output_json(g_steal_pointer(&all));
    else
        print_listing(all, options->hosts);
    return 0;
}

int command_probe(const Options *options, G_GNUC_UNUSED GError **error)
{
    probe_serve(options->arguments[0]);
}
