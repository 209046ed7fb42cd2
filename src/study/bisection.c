#include "study/bisection.h"

#include "base/text.h"

const char *const bisect_mark_names[MARK_COUNT] = {
    [MARK_SKIP] = "skip", [MARK_GOOD] = "good", [MARK_BAD] = "bad"};

static const Field step_fields[] = {
    {FIELD(BisectStep, candidate, FIELD_TEXT)},
    {FIELD(BisectStep, mark, FIELD_ENUM), FIELD_NAMES(bisect_mark_names)},
    {FIELD(BisectStep, runs, FIELD_COUNT)},
    {FIELD(BisectStep, reproductions, FIELD_COUNT)},
    {FIELD(BisectStep, reason, FIELD_TEXT)},
    {FIELD(BisectStep, prebuilt, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(BisectStep, bisect_step, step_fields, 0);

static const Field bisection_fields[] = {
    {FIELD(Bisection, first_bad, FIELD_TEXT)},
    {FIELD(Bisection, subject, FIELD_TEXT)},
    {FIELD(Bisection, last_good, FIELD_TEXT)},
    {FIELD(Bisection, range, FIELD_WORDS)},
    {FIELD(Bisection, reason, FIELD_TEXT)},
    {FIELD(Bisection, confidence, FIELD_REAL)},
    {FIELD(Bisection, runs_per_step, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Bisection, steps, FIELD_LIST), .schema = &bisect_step_schema},
    {FIELD(Bisection, rung, FIELD_ENUM), FIELD_NAMES(rung_names)},
    {FIELD(Bisection, reverted, FIELD_WORDS)},
    {FIELD(Bisection, held, FIELD_OBJECT), .schema = &failure_schema},
    {0},
};
SCHEMA_DEFINE(Bisection, bisection, bisection_fields, 1);

const BisectStep *bisection_step_at(const Bisection *bisection, const char *candidate)
{
    ARRAY_EACH (BisectStep, step, bisection->steps)
        if (text_equal(step->candidate, candidate))
            return step;
    return NULL;
}
