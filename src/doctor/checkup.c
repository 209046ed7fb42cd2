#include "doctor/checkup.h"

const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_WARNING] = "warning", [HEALTH_PROBLEM] = "problem"};

static const Field checkup_fields[] = {
    {FIELD(Checkup, name, FIELD_TEXT)},
    {FIELD(Checkup, status, FIELD_ENUM), FIELD_NAMES(health_names)},
    {FIELD(Checkup, detail, FIELD_TEXT)},
    {FIELD(Checkup, remedy, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Checkup, checkup, checkup_fields, 0);

void checkups_add(GPtrArray *checkups, const char *name, const char *detail, bool well,
                  Health otherwise, const char *remedy)
{
    Checkup *checkup = checkup_new();
    checkup->name = g_strdup(name);
    checkup->detail = g_strdup(detail);
    if (!well) {
        checkup->status = otherwise;
        checkup->remedy = g_strdup(remedy);
    }
    g_ptr_array_add(checkups, checkup);
}
