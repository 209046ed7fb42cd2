/* `cirepro devices` lists the devices of this machine and of others. */
#include "base/ui.h"
#include "cli/cli.h"
#include "device/simulatable.h"
#include "placement/visible_devices.h"
#include "remote/launch.h"
#include "report/table.h"

static json_t *list_here(const Overrides *overrides, GError **error)
{
    g_autoptr(VisibleDevices) visible = visible_devices_list(overrides, error);
    if (!visible)
        return NULL;
    json_t *devices = json_array();
    ARRAY_EACH (LocalDevice, local, visible->inventory->devices) {
        json_t *device = schema_to_json(&device_schema, &local->device);
        json_object_set_new(device, "selector", json_text(local->selector));
        json_array_append_new(devices, device);
    }
    json_t *problems = json_array();
    ARRAY_EACH (Trouble, trouble, visible->inventory->troubles)
        json_array_append_new(problems, json_text(trouble->text));
    json_t *simulates = json_array();
    STRV_EACH (architecture, visible->simulates)
        json_array_append_new(simulates, json_text(*architecture));
    return json_pack("{s:o, s:o, s:o}", "devices", devices, "problems", problems, "simulates",
                     simulates);
}

static json_t *list_on(const char *host, const Options *options, GError **error)
{
    if (text_equal(host, "local"))
        return list_here(&options->overrides, error);
    if (options->overrides.toolchain || options->overrides.driver) {
        fail(error, ERROR_USAGE, "--toolchain and --driver list only this machine's devices");
        return NULL;
    }
    return launch_list_devices(
        &(CellHost){.host = (char *)host, .program = options->remote_cirepro}, error);
}

static bool add_host(json_t *all, const char *host, const Options *options, GError **error)
{
    g_autoptr(json_t) listing = list_on(host, options, error);
    if (!listing)
        return false;
    size_t index = 0;
    json_t *device = NULL;
    json_array_foreach (json_object_get(listing, "devices"), index, device)
        json_object_set_new(device, "host", json_text(host));
    STRV_EACH (key, WORDS("devices", "problems"))
        json_array_extend(json_object_get(all, *key), json_object_get(listing, *key));
    if (text_equal(host, "local"))
        json_object_set(all, "simulates", json_object_get(listing, "simulates"));
    return true;
}

static void print_devices(const json_t *devices, bool with_hosts)
{
    if (!json_array_size(devices)) {
        output(stdout, "No device was found. `cirepro doctor` says what is missing.\n");
        return;
    }
    g_auto(GStrv) columns = NULL;
    if (with_hosts)
        strv_add(&columns, "host");
    strv_extend(&columns, WORDS("selector", "backend", "type", "architecture", "driver", "name"));
    g_autoptr(Table) table = table_new();
    table_row(table, STYLE_BOLD, columns);
    size_t index = 0;
    const json_t *device = NULL;
    json_array_foreach (devices, index, device) {
        STRV_EACH (column, columns)
            table_add(table, STYLE_PLAIN, text_or(json_text_at(device, *column), "-"));
        if (json_is_true(json_object_get(device, "simulated")))
            table_add(table, STYLE_YELLOW, "simulated");
        table_end_row(table);
    }
    table_print(table, "");
}

static void print_simulations(const json_t *architectures)
{
    g_auto(GStrv) names = NULL;
    size_t index = 0;
    const json_t *name = NULL;
    json_array_foreach (architectures, index, name)
        strv_add(&names, json_string_value(name));
    g_autofree char *list = strv_join(", ", names);
    if (names)
        output(stdout, "\nWith --simulate, the driver here stands in for %s.\n", list);
    else
        output(stdout, "\nNo driver here can simulate a GPU. To get one, %s.\n",
               HOW_TO_GET_A_SIMULATOR);
}

static void print_listing(const json_t *listing, bool with_hosts)
{
    print_devices(json_object_get(listing, "devices"), with_hosts);
    if (json_object_get(listing, "simulates"))
        print_simulations(json_object_get(listing, "simulates"));
    size_t index = 0;
    const json_t *problem = NULL;
    json_array_foreach (json_object_get(listing, "problems"), index, problem)
        ui_note("%s", text_or(json_string_value(problem), ""));
}

int command_devices(const Options *options, GError **error)
{
    g_auto(GStrv) hosts = g_strdupv(options->hosts);
    if (!hosts)
        strv_add(&hosts, "local");
    g_autoptr(json_t) all = json_pack("{s:[], s:[]}", "devices", "problems");
    STRV_EACH (host, hosts)
        if (!add_host(all, *host, options, error))
            return FAILED;
    if (options->json)
        output_json(g_steal_pointer(&all));
    else
        print_listing(all, options->hosts != NULL);
    return 0;
}

int command_probe(const Options *options, G_GNUC_UNUSED GError **error)
{
    probe_serve(options->arguments[0]);
}
