/* `cirepro doctor` shows the doctor's checks as a table. */
#include "doctor/doctor.h"

#include "cli/cli.h"
#include "report/table.h"

static void print_checkups(const GPtrArray *checkups)
{
    static const Style styles[] = {
        [HEALTH_OK] = STYLE_GREEN, [HEALTH_WARNING] = STYLE_YELLOW, [HEALTH_PROBLEM] = STYLE_RED};
    g_autoptr(Table) table = table_new();
    ARRAY_EACH (Checkup, checkup, checkups) {
        table_add(table, styles[checkup->status], health_names[checkup->status]);
        table_row(table, STYLE_PLAIN, WORDS(checkup->name, checkup->detail));
        g_autofree char *remedy = g_strconcat("to mend: ", checkup->remedy, NULL);
        if (checkup->remedy)
            table_row(table, STYLE_PLAIN, WORDS("", "", remedy));
    }
    table_print(table, "");
}

static bool is_ready(const GPtrArray *checkups)
{
    ARRAY_EACH (Checkup, checkup, checkups)
        if (checkup->status == HEALTH_PROBLEM)
            return false;
    return true;
}

int command_doctor(const Options *options, GError **error)
{
    g_autoptr(GPtrArray) checkups = doctor_examine(options->recipe, &options->overrides, error);
    if (!checkups)
        return FAILED;
    if (options->json)
        output_json(json_pack("{s:b, s:o}", "ready", is_ready(checkups), "checks",
                              schema_list_to_json(&checkup_schema, checkups)));
    else
        print_checkups(checkups);
    return is_ready(checkups) ? 0 : STATUS_UNANSWERED;
}
