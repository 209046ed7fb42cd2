#include "study/explanation.h"

static const Field explanation_fields[] = {
    {FIELD(Explanation, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names)},
    {FIELD(Explanation, finding, FIELD_TEXT)},
    {FIELD(Explanation, needed, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, not_needed, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, undecided, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, tried, FIELD_LIST), .schema = &setting_schema},
    {FIELD(Explanation, remaining, FIELD_LIST), .schema = &difference_schema},
    {FIELD(Explanation, runs_per_trial, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Explanation, recipe, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Explanation, explanation, explanation_fields, 1);
