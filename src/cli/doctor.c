#include "replay/doctor.h"

#include "cli/cli.h"
#include "report/table.h"

int command_doctor(const Options *options, GError **error)
{
    static const Style styles[] = {
        [HEALTH_OK] = STYLE_GREEN, [HEALTH_WARNING] = STYLE_YELLOW, [HEALTH_PROBLEM] = STYLE_RED};
    g_autoptr(Recipe) recipe =
        strv_count(options->arguments) ? cli_load_recipe(options, error) : NULL;
    g_autoptr(GPtrArray) checks =
        recipe || !strv_count(options->arguments) ? doctor_examine(recipe, error) : NULL;
    if (!checks)
        return FAILED;
    bool ready = true;
    g_autoptr(Table) table = table_new();
    ARRAY_EACH (Checkup, check, checks) {
        ready &= check->status != HEALTH_PROBLEM;
        table_add(table, styles[check->status], health_names[check->status]);
        table_row(table, STYLE_PLAIN, WORDS(check->name, check->detail));
        g_autofree char *remedy = g_strconcat("to mend: ", check->remedy, NULL);
        if (check->remedy)
            table_row(table, STYLE_PLAIN, WORDS("", "", remedy));
    }
    if (options->json)
        output_json(json_pack("{s:b, s:o}", "ready", ready, "checks",
                              schema_list_to_json(&checkup_schema, checks)));
    else
        table_print(table, "");
    return ready ? 0 : STATUS_UNANSWERED;
}
