#include "recipe/conditions.h"

#include "base/text.h"
#include "failure/failure.h"

const char *const load_names[LOAD_COUNT] = {
    [LOAD_CPU] = "cpu", [LOAD_MEMORY] = "memory", [LOAD_NONE] = "none"};
const char *const cores_names[CORES_COUNT] = {[CORES_ONE] = "one", [CORES_ALL] = "all"};
const char *const heap_names[HEAP_COUNT] = {[HEAP_POISONED] = "poisoned", [HEAP_NORMAL] = "normal"};

static const Field conditions_fields[] = {
    {FIELD(Conditions, after, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Conditions, beside, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS},
    {FIELD(Conditions, load, FIELD_ENUM), FIELD_NAMES(load_names)},
    {FIELD(Conditions, cores, FIELD_ENUM), FIELD_NAMES(cores_names)},
    {FIELD(Conditions, heap, FIELD_ENUM), FIELD_NAMES(heap_names)},
    {0},
};
SCHEMA_DEFINE(Conditions, conditions, conditions_fields, 0);

GStrv conditions_neighbours(const Conditions *conditions)
{
    GStrv names = NULL;
    strv_extend(&names, conditions->after);
    strv_extend(&names, conditions->beside);
    return names;
}
